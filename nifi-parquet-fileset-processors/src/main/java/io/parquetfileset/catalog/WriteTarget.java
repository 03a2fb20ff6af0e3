package io.parquetfileset.catalog;

import static java.util.Objects.requireNonNullElse;

import io.parquetfileset.parquet.WriteOptions;
import io.parquetfileset.pattern.PathTemplate;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Names;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.table.DataProbe;
import io.parquetfileset.table.FolderSchema;
import io.parquetfileset.table.TableFormats;
import io.parquetfileset.table.TargetSchema;
import io.parquetfileset.tasks.Resources;
import io.parquetfileset.tasks.StopSignal;
import java.io.IOException;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where the writer's rows go, in which folders, and whose schema they must fit. */
public record WriteTarget(
        Storage storage,
        PathTemplate template,
        WriteOptions options,
        @Nullable TargetSchema table) {
    /** A table that exists decides its own folders. */
    public static WriteTarget of(
            FileSet set, PathTemplate asked, WriteOptions encoding, boolean createTable, StopSignal stop)
            throws IOException {
        WriteOptions options = set.encoding(encoding);
        Table table =
                set.table() == null || createTable ? set.table() : set.table().existing();
        List<String> known = set.partitionColumns(stop);
        List<String> plain = asked.hiveColumns();
        TableFormats.requirePlain(set.directory());
        // A folder's files cannot tell which pattern made them, so there a pattern stands.
        if (table == null || (table.schema() == null && plain == null)) {
            return new WriteTarget(set.directory(), asked, options, null);
        }
        if (plain == null
                || (known != null && asked.hasFolders() && !folded(plain).equals(folded(known)))) {
            throw new FileSetException(
                    known == null
                            ? "A metastore's table needs plain columns in Partition By, not a pattern."
                            : "Table [%s] is partitioned by %s. Clear Partition By, or make it agree."
                                    .formatted(table.name(), known));
        }
        List<String> columns = requireNonNullElse(known, plain);
        return set.catalog() instanceof Catalog.Registry registry
                ? new WriteTarget(
                        set.directory(),
                        asked.inFolders(folded(columns)),
                        options,
                        new TableSchema(registry, table, columns))
                : new WriteTarget(set.directory(), asked.inFolders(columns), options, null);
    }

    public TargetSchema schema(DataProbe probe, ZoneId zone, Resources resources) {
        return table != null ? table : new FolderSchema(storage, probe, template, zone, resources);
    }

    private static List<String> folded(List<String> names) {
        return names.stream().map(Names::fold).toList();
    }
}
