package io.parquetfileset.rows;

import io.parquetfileset.schema.ColumnType.StructType;
import java.io.IOException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Rows that can be prepared on many threads and then taken in order on one. */
public interface Rows {
    StructType schema();

    /** May be called once. */
    <T> Cursor<T> map(Function<Batch, T> prepare);

    interface Cursor<T> extends AutoCloseable {
        /** What was made of the next batch, or null at the end. */
        @Nullable
        T next() throws IOException;

        @Override
        void close();
    }
}
