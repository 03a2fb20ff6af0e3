package io.parquetfileset.catalog;

import io.parquetfileset.filter.RowFilter;
import io.parquetfileset.pattern.PathFacts;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.storage.Access;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Finds tables. Thread-safe. */
public interface Catalog extends AutoCloseable {
    /** Makes a call that needs no table, and says what answered. */
    String greet() throws IOException;

    @Override
    default void close() {}
    /** The table, or where it would be. */
    Table find(String name) throws IOException;

    /** The same catalog, as this user sees it. It is not to be closed. */
    default Catalog as(String user) {
        return this;
    }

    /** Where the rows lie that {@code wanted} does not rule out. Those that fail the filter may be left out too. */
    default List<Table.Partition> partitions(Table table, RowFilter filter, Predicate<PathFacts> wanted)
            throws IOException {
        return List.of(new Table.Partition("", table.location(), PathFacts.NONE));
    }

    /** How the catalog reaches its own files, for a processor that has no credentials. */
    default Access access() {
        return Access.NONE;
    }

    /** A catalog that keeps schemas and partitions itself, and so must be told of changes. */
    interface Registry extends Catalog {
        /** Creates the table or adds to its columns, unless it is no longer as {@code table} says. */
        void define(Table table, StructType schema, List<String> partitionColumns) throws IOException;

        /** Those of the table's folders whose rows would not be found as its partitions, each with the reason. */
        Map<String, String> refusals(Table table, List<String> folders) throws IOException;

        /** Says that the rows in these folders have changed, so that no engine answers from old statistics. */
        void noteChanged(Table table, List<String> folders) throws IOException;

        /** As {@link #noteChanged}, and makes partitions of the folders that are none yet. */
        void register(Table table, List<String> folders) throws IOException;

        /** Forgets these partitions, and leaves their files alone. Those that are not known are no fault. */
        void unregister(Table table, List<Table.Partition> partitions) throws IOException;

        /** The type that a column has once it is defined with this one. */
        ColumnType typeFor(ColumnType type);
    }
}
