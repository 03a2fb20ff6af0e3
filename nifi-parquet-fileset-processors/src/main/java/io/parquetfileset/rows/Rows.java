package io.parquetfileset.rows;

import io.parquetfileset.schema.ColumnType.StructType;
import java.io.IOException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Rows that can be prepared on many threads and then taken in order on one. */
public interface Rows {
    StructType schema();

    /** The Avro schema that all their files were written with, if they say so. */
    default @Nullable String statedAvroSchema() {
        return null;
    }

    /** May be called once. {@code cellBytes} is the heap that {@code prepare} adds for each value, at a generous guess. */
    <T> Cursor<T> map(Function<Batch, T> prepare, int cellBytes);

    default Cursor<Batch> batches() {
        return map(batch -> batch, 0);
    }

    interface Cursor<T> extends AutoCloseable {
        /** What was made of the next batch, or null at the end. */
        @Nullable
        T next() throws IOException;

        @Override
        void close();
    }
}
