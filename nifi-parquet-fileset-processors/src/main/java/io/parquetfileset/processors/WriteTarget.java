package io.parquetfileset.processors;

import static java.util.Objects.requireNonNullElse;

import io.parquetfileset.catalog.Catalog;
import io.parquetfileset.catalog.Table;
import io.parquetfileset.catalog.TableSchema;
import io.parquetfileset.pattern.PathTemplate;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Names;
import io.parquetfileset.services.Descriptors;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.table.DataProbe;
import io.parquetfileset.table.FolderSchema;
import io.parquetfileset.table.TableFormats;
import io.parquetfileset.table.TargetSchema;
import io.parquetfileset.tasks.StopSignal;
import io.parquetfileset.write.WriteSettings;
import java.io.IOException;
import java.util.List;
import org.apache.nifi.components.PropertyDescriptor;
import org.jspecify.annotations.Nullable;

/** Where the writer's rows go, in which folders, and whose schema they must fit. */
record WriteTarget(
        Storage storage, PathTemplate template, @Nullable TargetSchema table) {
    static final PropertyDescriptor CREATE_TABLE = Descriptors.flag(
                    "Create Table",
                    false,
                    "Whether a Table that does not exist is created, in its database's folder, with the rows' columns and those of Partition By.")
            .dependsOn(LocationProperties.CATALOG)
            .build();

    /** A table that exists decides its own folders. */
    static WriteTarget of(Settings settings, PathTemplate asked, StopSignal stop) throws IOException {
        FileSet set = FileSet.of(settings);
        Table table = set.table() == null || settings.flag(CREATE_TABLE)
                ? set.table()
                : set.table().existing();
        List<String> known = set.partitionColumns(stop);
        List<String> plain = asked.hiveColumns();
        TableFormats.requirePlain(set.directory());
        // A folder's files cannot tell which pattern made them, so there a pattern stands.
        if (table == null || (table.schema() == null && plain == null)) {
            return new WriteTarget(set.directory(), asked, null);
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
                        set.directory(), asked.inFolders(folded(columns)), new TableSchema(registry, table, columns))
                : new WriteTarget(set.directory(), asked.inFolders(columns), null);
    }

    TargetSchema schema(DataProbe probe, WriteSettings settings, StopSignal stop) {
        return table != null
                ? table
                : new FolderSchema(storage, probe, template, settings.zone(), settings.threads(), stop);
    }

    private static List<String> folded(List<String> names) {
        return names.stream().map(Names::fold).toList();
    }
}
