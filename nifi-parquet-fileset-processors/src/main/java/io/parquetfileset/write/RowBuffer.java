package io.parquetfileset.write;

import io.parquetfileset.parquet.EncodedGroup;
import io.parquetfileset.parquet.FileLayout;
import io.parquetfileset.parquet.WriteOptions;
import io.parquetfileset.rows.Batch;
import io.parquetfileset.rows.ByteSink;
import io.parquetfileset.rows.MemoryBudget;
import io.parquetfileset.storage.InOrder;
import io.parquetfileset.storage.SpillFile;
import io.parquetfileset.storage.StopSignal;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.PriorityQueue;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * Holds all rows of a commit until they can be written a partition at a time. Its heap does not grow with the rows or
 * the partitions: workers sort runs of rows, and a run that does not fit the shared budget goes to the spill file.
 */
final class RowBuffer implements Closeable {
    private static final long RUN_WEIGHT = 16 << 20;
    private static final int MERGE_BYTES = 16 << 20;
    /** Small partitions travel together, so that a worker has enough to do. */
    private static final int PARCEL_BYTES = 1 << 20;

    /** Rows of one partition for one row group; {@code last} if it has no more. */
    record Block(int partition, int start, int rows, boolean first, boolean last) {}

    /** Blocks, their bytes, and about the heap that they take as vectors. */
    record Parcel(List<Block> blocks, ByteSink data, long weight) {}

    interface ParcelConsumer {
        void accept(Parcel parcel, boolean last) throws IOException;
    }

    private final SortKeys keys;
    private final Path spillDirectory;
    private final List<SortedRun> runs = new ArrayList<>();
    private final InOrder<SortedRun> sorting;
    private final List<MemoryBudget.Lease> leases = new ArrayList<>();
    private boolean closed;
    private List<SortedRun.Assigned> waiting = new ArrayList<>();
    private long waitingWeight;
    private long totalWeight;
    private int sequence;
    private @Nullable SpillFile spill;

    RowBuffer(FileLayout layout, WriteOptions options, int threads, Path spillDirectory) {
        keys = new SortKeys(layout.schema(), options.sortBy());
        this.spillDirectory = spillDirectory;
        sorting = new InOrder<>(threads, runs::add);
    }

    boolean isEmpty() {
        return totalWeight == 0;
    }

    void add(Batch batch, int[] partitions) throws IOException {
        long weight = batch.weight() + 16L * batch.size() + 64L * batch.columns().length;
        waiting.add(new SortedRun.Assigned(batch, partitions));
        waitingWeight += weight;
        totalWeight += weight;
        if (waitingWeight >= RUN_WEIGHT) {
            MemoryBudget.Lease lease = MemoryBudget.ENCODING.reserve(3 * waitingWeight);
            sorting.submit(sortWaiting(), lease::close);
        }
    }

    private Callable<SortedRun> sortWaiting() {
        List<SortedRun.Assigned> input = waiting;
        int number = sequence++;
        waiting = new ArrayList<>();
        waitingWeight = 0;
        return () -> {
            SortedRun run = new SortedRun(input, keys, number);
            SpillFile file = keepOrSpill(run.heapBytes());
            if (file != null) {
                run.spillTo(file);
            }
            return run;
        };
    }

    /** Null if the budget has room for the bytes. */
    private synchronized @Nullable SpillFile keepOrSpill(int bytes) throws IOException {
        // An interrupted thread closes without waiting for the workers.
        if (closed) {
            throw new ClosedChannelException();
        }
        if (MemoryBudget.BUFFERING.tryReserve(bytes) instanceof MemoryBudget.Lease lease) {
            leases.add(lease);
            return null;
        }
        if (spill == null) {
            spill = new SpillFile(spillDirectory);
        }
        return spill;
    }

    /** Merges the runs and hands on every row, partition by partition. */
    void drain(StopSignal stop, ParcelConsumer consumer) throws IOException {
        sorting.finishWith(sortWaiting(), () -> {});
        int readAhead = Math.clamp(MERGE_BYTES / runs.size(), 4 << 10, 256 << 10);
        long total = runs.stream().mapToLong(SortedRun::bytes).sum();
        double expansion = Math.clamp((double) totalWeight / Math.max(1, total), 1, 12);
        PriorityQueue<SortedRun> merge = new PriorityQueue<>();
        for (SortedRun run : runs) {
            if (run.advance(readAhead)) {
                merge.add(run);
            }
        }
        boolean first = true;
        while (!merge.isEmpty()) {
            stop.check();
            List<Block> blocks = new ArrayList<>();
            ByteSink data = new ByteSink((int) Math.min(
                    total,
                    first
                            ? PARCEL_BYTES + PARCEL_BYTES / 8
                            : (long) (EncodedGroup.MAX_WEIGHT / expansion) + (64 << 10)));
            while (!merge.isEmpty() && data.size() < PARCEL_BYTES && blocks.size() < 256) {
                int partition = merge.element().partition();
                int start = data.size();
                int rows = 0;
                while (!merge.isEmpty()
                        && merge.element().partition() == partition
                        && (data.size() - start) * expansion < EncodedGroup.MAX_WEIGHT) {
                    SortedRun run = merge.remove();
                    run.copyData(data);
                    rows += run.rows();
                    if (run.advance(readAhead)) {
                        merge.add(run);
                    }
                }
                boolean last = merge.isEmpty() || merge.element().partition() != partition;
                blocks.add(new Block(partition, start, rows, first, last));
                first = last;
            }
            consumer.accept(new Parcel(blocks, data, (long) (data.size() * expansion)), merge.isEmpty());
        }
    }

    @Override
    public void close() throws IOException {
        sorting.close();
        synchronized (this) {
            closed = true;
            leases.forEach(MemoryBudget.Lease::close);
            if (spill != null) {
                spill.close();
            }
        }
    }
}
