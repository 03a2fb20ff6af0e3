package io.parquetfileset.catalog;

import io.parquetfileset.pattern.PathFacts;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.FileSetException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A named file set.
 *
 * @param schema the stored columns, then the partition columns; null where the files speak for themselves
 * @param exists false for a table that is yet to be created
 * @param bucketed whether its readers expect each row in the file that a hash of it names
 */
public record Table(
        String name,
        String location,
        @Nullable StructType schema,
        List<String> partitionColumns,
        boolean exists,
        boolean bucketed) {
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
