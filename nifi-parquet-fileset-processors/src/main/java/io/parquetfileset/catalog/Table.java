package io.parquetfileset.catalog;

import io.parquetfileset.pattern.PathFacts;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.table.TableFormats;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A named file set.
 *
 * @param schema the stored columns, then the partition columns; null where the files speak for themselves
 * @param exists false for a table that is yet to be created
 * @param lake for a Delta or Iceberg table, whose own metadata then has the schema
 * @param bucketed whether its readers expect each row in the file that a hash of it names
 */
public record Table(
        String name,
        String location,
        @Nullable StructType schema,
        List<String> partitionColumns,
        boolean exists,
        boolean bucketed,
        @Nullable Lake lake) {
    /** {@code metadata} is the location of Iceberg's current metadata file. */
    public record Lake(TableFormats.Format format, @Nullable String metadata) {}

    Table(
            String name,
            String location,
            @Nullable StructType schema,
            List<String> partitionColumns,
            boolean exists,
            boolean bucketed) {
        this(name, location, schema, partitionColumns, exists, bucketed, null);
    }

    static Table of(String name, String location, Lake lake) {
        return new Table(name, location, null, List.of(), true, false, lake);
    }

    /** A folder of the table, with what is true of every row in it. {@code name} is as in {@code city=Milpitas/day=1}. */
    public record Partition(String name, String location, PathFacts facts) {}

    public Table existing() {
        if (!exists) {
            throw new FileSetException(
                    "Table [%s] does not exist. Check its name, or have the writer make it with Create Table."
                            .formatted(name));
        }
        return this;
    }

    /** The parts of {@code database.table} or {@code table}, which are safe to use as the names of folders. */
    static List<String> parts(String name) {
        if (!name.matches("[\\p{L}\\d][\\p{L}\\d_-]*(\\.[\\p{L}\\d][\\p{L}\\d_-]*)?")) {
            throw new FileSetException(
                    "Table [%s] is not of the form database.table, in letters, digits, _ and -.".formatted(name));
        }
        return List.of(name.split("\\.", -1));
    }
}
