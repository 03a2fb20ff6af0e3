package io.parquetfileset.write;

import io.parquetfileset.rows.Batch;
import io.parquetfileset.rows.Boxing;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.table.Load;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The rows of one FlowFile, which may be read more than once. */
public interface Input {
    /** The same for each retry of this input, and for no other. */
    String key();

    /** Whether it has been to success from this folder, so that it is sent again on purpose. */
    boolean hasSucceededHere();

    /** What it is as a part of a load. */
    Load.Part part();

    /** Starts from the first row, and forgets the invalid rows of any earlier reading. */
    Reader open() throws IOException;

    /** Whether {@link #reject} takes rows. If not, one invalid row fails the input. */
    boolean routesInvalid();

    /** Takes one line of JSON that describes an invalid row. */
    void reject(String line) throws IOException;

    interface Reader extends Closeable {
        /** Null at the end. */
        @Nullable
        Chunk next() throws IOException;
    }

    /** Some rows, whose schema may be wider than the last chunk's where types are found from the values. */
    sealed interface Chunk {
        StructType schema();

        int size();

        /** Values as {@link Fitting} takes them. A row with more values than the schema has columns is invalid. */
        @Nullable
        Object[] row(int index);
    }

    record Vectors(StructType schema, Batch batch) implements Chunk {
        @Override
        public int size() {
            return batch.size();
        }

        @Override
        public @Nullable Object[] row(int index) {
            return IntStream.range(0, schema.size())
                    .mapToObj(i -> Boxing.get(schema.type(i), batch.column(i), index))
                    .toArray();
        }
    }

    /** {@code fromText} if a parser made the values, and so may have rounded them. */
    record Boxed(StructType schema, List<Supplier<@Nullable Object[]>> rows, boolean fromText) implements Chunk {
        @Override
        public int size() {
            return rows.size();
        }

        @Override
        public @Nullable Object[] row(int index) {
            return rows.get(index).get();
        }
    }
}
