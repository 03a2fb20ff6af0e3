package io.parquetfileset.parquet;

import io.parquetfileset.filter.RowRanges;
import io.parquetfileset.rows.Batch;
import io.parquetfileset.rows.Vector;
import io.parquetfileset.tasks.MemoryBudget;
import io.parquetfileset.tasks.Resources;
import java.io.Closeable;
import java.io.IOException;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Every column of one row group, as the file stores it. For one thread. */
public final class StoredRows implements Closeable {
    private final MemoryBudget.Lease lease;
    private final GroupMemory memory;
    private final RowGroupReader reader;
    private final int columns;
    private final long rows;
    private boolean started;

    public StoredRows(Footer footer, int group, ParquetInput input, Resources resources) {
        lease = resources.memory().decoding().holder().lease();
        memory = new GroupMemory(lease, resources.spillDirectory());
        reader = new RowGroupReader(footer, group, input, memory);
        columns = footer.schema().size();
        rows = footer.groups().get(group).rows();
    }

    /** Null at the end. */
    public @Nullable Batch next() throws IOException {
        if (!started) {
            started = true;
            reader.select(IntStream.range(0, columns).toArray(), RowRanges.all(rows));
        }
        return reader.next(count -> {
            Vector[] vectors = new Vector[columns];
            for (int column = 0; column < columns; column++) {
                vectors[column] = reader.read(column);
            }
            return new Batch(vectors, count);
        });
    }

    @Override
    public void close() throws IOException {
        try (lease) {
            memory.close();
        }
    }
}
