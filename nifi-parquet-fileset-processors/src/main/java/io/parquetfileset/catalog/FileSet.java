package io.parquetfileset.catalog;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.parquetfileset.filter.PathPruner;
import io.parquetfileset.filter.RowFilter;
import io.parquetfileset.parquet.WriteOptions;
import io.parquetfileset.pattern.PathFacts;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.storage.Access;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.storage.Stores;
import io.parquetfileset.table.DataFile;
import io.parquetfileset.table.FolderIndex;
import io.parquetfileset.tasks.StopSignal;
import io.parquetfileset.tasks.Workers;
import java.io.IOException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A folder, or a catalog's table, and the way to its files. */
public record FileSet(
        Storage directory,
        Access access,
        @Nullable Catalog catalog,
        @Nullable Table table) {
    public static FileSet at(String directory, Access access) {
        return new FileSet(Stores.at(directory, access), access, null, null);
    }

    /** Without credentials in {@code access}, the catalog's own serve. */
    public static FileSet named(String name, Catalog shared, Access access) throws IOException {
        Catalog catalog = access.impersonatedUser() instanceof String user ? shared.as(user) : shared;
        Table table = catalog.find(name);
        Access own = access.credentials() != null
                ? access
                : new Access(catalog.access().credentials(), access.impersonatedUser(), access.hadoopResources());
        return new FileSet(Stores.at(table.location(), own), own, catalog, table);
    }

    public boolean exists() throws IOException {
        return table != null ? table.exists() : directory.stat("") != null;
    }

    /** The table's own schema, where the catalog keeps one. */
    public @Nullable StructType schema() {
        return table == null ? null : table.schema();
    }

    /** Of a catalog's partitions, it has just those that are {@code wanted} and that the filter does not rule out. */
    public FolderIndex index(RowFilter filter, ZoneId zone, Predicate<PathFacts> wanted) throws IOException {
        if (catalog == null || table == null) {
            return FolderIndex.of(directory);
        }
        return FolderIndex.of(
                directory,
                partitions(catalog, table, filter, zone, wanted).stream()
                        .map(partition ->
                                new FolderIndex.Root(Stores.at(partition.location(), access), partition.facts()))
                        .toList(),
                table.schema());
    }

    private static List<Table.Partition> partitions(
            Catalog catalog, Table table, RowFilter filter, ZoneId zone, Predicate<PathFacts> wanted)
            throws IOException {
        PathPruner pruner = filter.pruner(requireNonNullElse(table.schema(), StructType.EMPTY), zone);
        return catalog.partitions(table.existing(), filter, wanted.and(pruner::mightMatch));
    }

    /** Fails for a table whose files only its own engine can make. */
    public void requireChangeable() {
        if (table != null && table.lake() != null) {
            throw new FileSetException(
                    "Table [%s] is a Delta or Iceberg table, which can only be read.".formatted(table.name()));
        }
        if (table != null && table.bucketed()) {
            throw new FileSetException(
                    "Table [%s] is bucketed, and its readers would miss rows in files that are not. Change it with the engine that made it."
                            .formatted(table.name()));
        }
    }

    /** How new files are encoded here. Fails as {@link #requireChangeable} does. */
    public WriteOptions encoding(WriteOptions asked) {
        requireChangeable();
        return catalog instanceof Catalog.Registry ? asked.withOlderReaders() : asked;
    }

    /** The type that a column gets if it is given this one. */
    public ColumnType typeFor(ColumnType type) {
        return catalog instanceof Catalog.Registry registry ? registry.typeFor(type) : type;
    }

    /** Of a table whose catalog keeps its schema. */
    public void redefine(StructType schema) throws IOException {
        Table known = requireNonNull(table);
        if (!new TableSchema((Catalog.Registry) requireNonNull(catalog), known, known.partitionColumns())
                .extend(schema, false)) {
            throw new FileSetException(
                    "Table [%s] has just been changed by another writer. Try again.".formatted(known.name()));
        }
    }

    /*     * After a deletion by this filter: tells the catalog which partitions have changed, and has it forget those that are left
     * without files. The folders are locations.
     */
    public void noteDeletion(RowFilter filter, ZoneId zone, Set<String> changed, Set<String> emptied, StopSignal stop)
            throws IOException {
        if (!(catalog instanceof Catalog.Registry registry)
                || table == null
                || (changed.isEmpty() && emptied.isEmpty())) {
            return;
        }
        List<Table.Partition> candidates = partitions(registry, table, filter, zone, any -> true);
        registry.noteChanged(
                table,
                holding(candidates, changed).stream().map(Table.Partition::name).toList());
        if (table.partitionColumns().isEmpty()) {
            return;
        }
        List<Table.Partition> gone = withFiles(holding(candidates, emptied), false, stop);
        registry.unregister(table, gone);
        // An append that came between has found its partition still registered.
        registry.register(
                table,
                withFiles(gone, true, stop).stream()
                        .map(partition -> directory.pathOf(
                                Stores.at(partition.location(), access).describe("")))
                        .filter(Objects::nonNull)
                        .toList());
    }

    private List<Table.Partition> holding(List<Table.Partition> partitions, Set<String> folders) throws IOException {
        NavigableSet<String> real = new TreeSet<>();
        for (String folder : folders) {
            real.add(realLocation(folder));
        }
        List<Table.Partition> found = new ArrayList<>();
        for (Table.Partition partition : partitions) {
            String location = realLocation(partition.location());
            if (real.ceiling(location) instanceof String folder && folder.startsWith(location)) {
                found.add(partition);
            }
        }
        return found;
    }

    private String realLocation(String folder) throws IOException {
        return Stores.at(folder, access).resolved("").describe("") + "/";
    }

    private List<Table.Partition> withFiles(List<Table.Partition> partitions, boolean wanted, StopSignal stop)
            throws IOException {
        List<Table.Partition> found = Collections.synchronizedList(new ArrayList<>());
        Workers.forEach(partitions, directory.parallelism(1), partition -> {
            if ((FolderIndex.of(Stores.at(partition.location(), access)).anyFile(stop) != null) == wanted) {
                found.add(partition);
            }
        });
        return found;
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
        DataFile sample = FolderIndex.of(directory).anyFile(stop);
        return sample == null
                ? null
                : sample.facts().values().stream().map(PathFacts.Value::column).toList();
    }
}
