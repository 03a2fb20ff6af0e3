package io.parquetfileset.write;

import io.parquetfileset.rows.Batch;
import io.parquetfileset.schema.ColumnType.StructType;
import java.io.Closeable;
import java.io.IOException;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Decides, in one {@link Pass}, which of the rows that fit are staged. The others count as written too. For one thread. */
public interface RowScreen extends Closeable {
    RowScreen ALL = new RowScreen() {};

    /** The columns that it reads, also if the target ignores them. */
    default List<String> columnNames() {
        return List.of();
    }

    /** Whether some rows may lack the columns of the path, since they are never staged. */
    default boolean leavesOutUnplacedRows() {
        return false;
    }

    /** The columns to fit rows of the {@code incoming} schema to: the target's, and then any that only it reads. */
    default StructType columns(StructType target, StructType incoming) {
        return target;
    }

    /** The rows of the next batch that are to be staged; null for all. {@code invalid} takes those that cannot be written. */
    default int @Nullable [] select(StructType columns, Batch batch, Partitions.Rejection invalid) throws IOException {
        return null;
    }

    /** After {@link #select}, once all of the batch's invalid rows are known. */
    default void accept(Batch batch, BitSet invalid) throws IOException {}

    /** At the end of each input that has any columns. */
    default void requireColumnsIn(StructType target, StructType incoming) {}

    /** At the end of a pass that is not spoiled: false if it should have left out other rows, so that another must follow. */
    default boolean confirm() throws IOException {
        return true;
    }

    @Override
    default void close() throws IOException {}
}
