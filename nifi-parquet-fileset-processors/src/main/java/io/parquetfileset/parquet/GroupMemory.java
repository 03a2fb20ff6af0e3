package io.parquetfileset.parquet;

import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.tasks.MemoryBudget;
import io.parquetfileset.tasks.SpillFile;
import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Counts the heap that reading one row group takes: what its columns hold, and the batch that is being decoded. For
 * one thread at a time.
 */
public final class GroupMemory implements Closeable {
    /** Six times what a batch is meant to take. */
    public static final long HEAVY_BATCH = 12 << 20;

    /** The rows of this batch are far larger than the footer suggests, and must be read again in smaller batches. */
    public static final class HeavyBatch extends FileSetException {
        private static final long serialVersionUID = 1L;

        private HeavyBatch() {
            super("A batch of rows is too large");
        }
    }

    private final MemoryBudget.Lease lease;
    private final Path spillDirectory;
    private @Nullable SpillFile spill;
    private long held;
    private long batchBytes;
    private boolean oneRow;

    /** Closing this leaves the lease open. */
    public GroupMemory(MemoryBudget.Lease lease, Path spillDirectory) {
        this.lease = lease;
        this.spillDirectory = spillDirectory;
    }

    /** Before the bytes are allocated. */
    void hold(long more) throws InterruptedIOException {
        held += more;
        lease.require(held + batchBytes);
    }

    void release(long bytes) {
        held -= bytes;
        if (bytes > 0) {
            lease.shrink(held + batchBytes);
        }
    }

    void startBatch(int rows) {
        if (batchBytes > HEAVY_BATCH) {
            lease.shrink(held);
        }
        batchBytes = 0;
        oneRow = rows == 1;
    }

    /** Where it can be foreseen, before the bytes are allocated. */
    void addToBatch(long more) throws InterruptedIOException {
        batchBytes += more;
        if (batchBytes > HEAVY_BATCH && !oneRow) {
            throw new HeavyBatch();
        }
        Limits.requireRow(batchBytes);
        lease.require(held + batchBytes);
    }

    long batchBytes() {
        return batchBytes;
    }

    /** Whether a column should move to the spill file. */
    boolean isShort() {
        return lease.isStretched();
    }

    SpillFile spill() throws IOException {
        spill = spill != null ? spill : new SpillFile(spillDirectory);
        return spill;
    }

    @Override
    public void close() throws IOException {
        if (spill != null) {
            spill.close();
            spill = null;
        }
    }
}
