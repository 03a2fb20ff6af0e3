package io.parquetfileset.sort;

import io.parquetfileset.parquet.EncodedGroup;
import io.parquetfileset.parquet.FileLayout;
import io.parquetfileset.rows.Batch;
import io.parquetfileset.rows.ByteSink;
import io.parquetfileset.rows.KeptBatches;
import io.parquetfileset.tasks.InOrder;
import io.parquetfileset.tasks.MemoryBudget;
import io.parquetfileset.tasks.Resources;
import io.parquetfileset.tasks.SpillFile;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.util.ArrayList;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * Holds all rows of a commit until they can be written a partition at a time. Its heap does not grow with the rows or
 * the partitions: workers sort segments of rows, and a segment that does not fit the shared budget goes to the spill file.
 */
public final class RowBuffer implements Closeable {
    /** In place of a partition's number, for a row that is not written. */
    public static final int NO_PARTITION = -1;

    private static final long MIN_SEGMENT_WEIGHT = 4 << 20;
    private static final long MAX_SEGMENT_WEIGHT = 16 << 20;
    private static final int ROWS_PER_BLOCK = 16;
    private static final int MERGE_BYTES = 16 << 20;
    /** Small partitions travel together, so that a worker has enough to do. */
    private static final int TASK_WEIGHT = 2 << 20;

    /** Rows of one partition for one row group; {@code last} if it has no more. */
    public record PartitionSlice(int partition, List<Block> blocks, boolean first, boolean last) {}

    public interface TaskConsumer {
        void accept(List<PartitionSlice> task, boolean last) throws IOException;
    }

    private final SortKeys keys;
    private final Resources resources;
    private final List<SortedSegment> segments = new ArrayList<>();
    private final InOrder<SortedSegment> sorting;
    private final MemoryBudget.Lease kept;
    private long keptBytes;
    private final Queue<ByteSink> spare = new ConcurrentLinkedQueue<>();
    private boolean closed;
    private List<SegmentSorter.Assigned> waiting = new ArrayList<>();
    private KeptBatches waitingBatches = new KeptBatches();
    private long waitingWeight;
    private long waitingRows;
    private int partitionCount;

    private int sequence;
    private @Nullable SpillFile spill;

    public RowBuffer(FileLayout layout, Resources resources) {
        keys = new SortKeys(layout.schema(), layout.options().sortBy());
        this.resources = resources;
        sorting = new InOrder<>(resources.threads(), resources.memory().encoding(), segments::add);
        kept = resources.memory().buffering().holder().lease();
    }

    public void add(Batch batch, int[] partitions) throws IOException {
        waiting.add(new SegmentSorter.Assigned(waitingBatches.add(batch), partitions));

        waitingRows += batch.size();
        waitingWeight = waitingBatches.weight() + 16 * waitingRows;
        for (int partition : partitions) {
            partitionCount = Math.max(partitionCount, partition + 1);
        }
        if (enoughForASegment() || (waitingWeight >= MIN_SEGMENT_WEIGHT && !sorting.affords(3 * waitingWeight))) {
            sorting.require(3 * waitingWeight);
            sorting.submit(sortWaiting());
        }
    }

    /** Small segments are sorted within the processor's cache. They grow where their blocks would be tiny, or they too many. */
    private boolean enoughForASegment() {
        return waitingWeight >= MAX_SEGMENT_WEIGHT
                || (waitingWeight >= MIN_SEGMENT_WEIGHT * (1 + sequence / 100)
                        && waitingRows >= (long) ROWS_PER_BLOCK * partitionCount);
    }

    private Callable<SortedSegment> sortWaiting() {
        List<SegmentSorter.Assigned> input = waiting;
        int number = sequence++;
        long weight = waitingWeight;
        waiting = new ArrayList<>();
        waitingWeight = 0;
        waitingBatches = new KeptBatches();
        waitingRows = 0;
        return () -> {
            ByteSink scratch = spare.poll() instanceof ByteSink used
                    ? used
                    : new ByteSink((int) Math.min(weight, MAX_SEGMENT_WEIGHT));
            ByteSink entries = new SegmentSorter(input, keys).entries(scratch);
            if (scratch.array().length <= MAX_SEGMENT_WEIGHT + ByteSink.SLACK) {
                spare.add(scratch);
            }
            return new SortedSegment(entries, number, keepOrSpill(entries.size()));
        };
    }

    /** Null if the budget has room for the bytes. */
    private synchronized @Nullable SpillFile keepOrSpill(int bytes) throws IOException {
        // An interrupted thread closes without waiting for the workers.
        if (closed) {
            throw new ClosedChannelException();
        }
        if (kept.tryGrow(keptBytes + bytes)) {
            keptBytes += bytes;
            return null;
        }
        if (spill == null) {
            spill = new SpillFile(resources.spillDirectory());
        }
        return spill;
    }

    /** Merges the segments and hands on every row, partition by partition, in tasks that {@code encoding} has the memory for. */
    public void drain(InOrder<?> encoding, TaskConsumer consumer) throws IOException {
        sorting.require(3 * waitingWeight);
        sorting.finishWith(sortWaiting());
        int readAhead = Math.clamp(MERGE_BYTES / segments.size(), 4 << 10, 256 << 10);
        spare.clear();
        PriorityQueue<SortedSegment> merge = new PriorityQueue<>();
        for (SortedSegment segment : segments) {
            if (segment.advance(readAhead)) {
                merge.add(segment);
            }
        }
        boolean first = true;
        while (!merge.isEmpty()) {
            resources.stop().check();
            List<PartitionSlice> slices = new ArrayList<>();
            long weight = 0;
            while (!merge.isEmpty() && weight < TASK_WEIGHT && slices.size() < 256) {
                int partition = merge.element().partition();
                List<Block> blocks = new ArrayList<>();
                long limit = weight + EncodedGroup.MAX_WEIGHT;
                boolean last;
                do {
                    SortedSegment segment = merge.remove();
                    encoding.require(
                            EncodedGroup.footprint(weight + segment.weight(), segment.weight() / segment.rows()));
                    blocks.add(segment.take(readAhead));
                    weight += blocks.getLast().weight();
                    if (segment.advance(readAhead)) {
                        merge.add(segment);
                    }
                    last = merge.isEmpty() || merge.element().partition() != partition;
                } while (!last && hasRoom(encoding, weight + merge.element().weight(), limit));
                slices.add(new PartitionSlice(partition, blocks, first, last));
                first = last;
            }
            consumer.accept(slices, merge.isEmpty());
        }
    }

    private static boolean hasRoom(InOrder<?> encoding, long weight, long limit) throws IOException {
        return weight <= limit
                && (weight <= EncodedGroup.MIN_WEIGHT || encoding.affords(EncodedGroup.footprint(weight, 0)));
    }

    @Override
    public void close() throws IOException {
        sorting.close();
        synchronized (this) {
            closed = true;
            kept.close();
            if (spill != null) {
                spill.close();
            }
        }
    }
}
