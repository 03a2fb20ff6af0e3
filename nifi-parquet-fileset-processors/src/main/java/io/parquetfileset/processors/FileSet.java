package io.parquetfileset.processors;

import static java.util.Objects.requireNonNullElse;

import io.parquetfileset.catalog.Catalog;
import io.parquetfileset.catalog.Table;
import io.parquetfileset.filter.PathPruner;
import io.parquetfileset.filter.RowFilter;
import io.parquetfileset.pattern.PathFacts;
import io.parquetfileset.pattern.PathPattern;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.Names;
import io.parquetfileset.services.TableCatalog;
import io.parquetfileset.storage.Access;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.storage.Stores;
import io.parquetfileset.table.DataFile;
import io.parquetfileset.table.Lister;
import io.parquetfileset.table.Selection;
import io.parquetfileset.tasks.StopSignal;
import java.io.IOException;
import java.time.ZoneId;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The file set that a processor's properties name: a folder, or a catalog's table. */
record FileSet(
        Storage directory,
        Access access,
        @Nullable Catalog catalog,
        @Nullable Table table) {
    static FileSet of(Settings settings) throws IOException {
        Access access = LocationProperties.access(settings);
        if (!settings.isSet(LocationProperties.CATALOG)) {
            return new FileSet(Stores.at(settings.strict(LocationProperties.DIRECTORY), access), access, null, null);
        }
        Catalog catalog = settings.context()
                .getProperty(LocationProperties.CATALOG)
                .asControllerService(TableCatalog.class)
                .handle()
                .catalog();
        Table table = catalog.find(settings.strict(LocationProperties.TABLE));
        Access own = access.credentials() != null
                ? access
                : new Access(catalog.access().credentials(), access.impersonatedUser(), access.hadoopResources());
        return new FileSet(Stores.at(table.location(), own), own, catalog, table);
    }

    /** The table's own schema, where the catalog keeps one. */
    @Nullable
    StructType schema() {
        return table == null ? null : table.schema();
    }

    /** The folders that may hold rows which match the filter. */
    List<Selection.Root> roots(RowFilter filter, ZoneId zone, Predicate<PathFacts> wanted) throws IOException {
        if (catalog == null || table == null) {
            return List.of(new Selection.Root(directory, PathFacts.NONE));
        }
        StructType schema = requireNonNullElse(table.schema(), StructType.EMPTY);
        Names names = new Names(schema);
        PathPruner pruner =
                filter.pruner(column -> names.find(column) < 0 ? null : schema.type(names.find(column)), zone);
        return catalog.partitions(table.existing(), wanted.and(pruner::mightMatch)).stream()
                .map(partition -> new Selection.Root(Stores.at(partition.location(), access), partition.facts()))
                .toList();
    }

    /** The partition columns that a table already has. Null for a mere folder, and for a table without them yet. */
    @Nullable
    List<String> partitionColumns(StopSignal stop) throws IOException {
        if (table == null || !table.exists()) {
            return null;
        }
        if (table.schema() != null) {
            return table.partitionColumns();
        }
        DataFile sample = Lister.anyFile(Selection.of(directory, PathPattern.ALL), stop);
        return sample == null
                ? null
                : sample.facts().values().stream().map(PathFacts.Value::column).toList();
    }
}
