package io.parquetfileset.sort;

import io.parquetfileset.rows.Batch;
import io.parquetfileset.rows.ByteSink;
import io.parquetfileset.rows.Bytes;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Puts rows in order of partition and sort key, as the entries of a {@link SortedSegment}. With a key, an entry is one row, so
 * that segments can be merged.
 */
final class SegmentSorter {
    private static final int BLOCK_ROWS = 1024;

    /** Rows waiting for a segment, with the partition of each. */
    record Assigned(Batch batch, int[] partitions) {}

    private final List<Assigned> input;

    /** The rows in their order, as {@link BlockWriter#pick} names them. */
    private final long[] picks;

    /** Partition {@code p} lies between entries {@code p} and {@code p + 1}; before the first lie the rows without one. */
    private final int[] partitionStarts;

    private final Bytes sortKeys = new Bytes(0, 0);

    /** Where each row's key is among {@link #sortKeys}; null without keys. */
    private final int @Nullable [] keyOfRow;

    SegmentSorter(List<Assigned> input, SortKeys keys) {
        this.input = input;
        int greatest = RowBuffer.NO_PARTITION;
        for (Assigned each : input) {
            for (int partition : each.partitions()) {
                greatest = Math.max(greatest, partition);
            }
        }
        partitionStarts = new int[greatest + 3];
        picks = new long
                [input.stream().mapToInt(each -> each.partitions().length).sum()];
        sortByPartition();
        keyOfRow = keys.isEmpty() ? null : sortByKey(keys);
    }

    /** A counting sort, which keeps the rows of a partition in their order. */
    private void sortByPartition() {
        for (Assigned each : input) {
            for (int partition : each.partitions()) {
                partitionStarts[partition + 2]++;
            }
        }
        for (int i = 1; i < partitionStarts.length; i++) {
            partitionStarts[i] += partitionStarts[i - 1];
        }
        for (int batch = 0; batch < input.size(); batch++) {
            int[] partitions = input.get(batch).partitions();
            for (int row = 0; row < partitions.length; row++) {
                picks[partitionStarts[partitions[row] + 1]++] = BlockWriter.pick(batch, row);
            }
        }
    }

    private int[] sortByKey(SortKeys keys) {
        for (long pick : picks) {
            keys.write(input.get(BlockWriter.batch(pick)).batch(), (int) pick, sortKeys.sink());
            sortKeys.endValue();
        }
        Integer[] order = IntStream.range(0, picks.length).boxed().toArray(Integer[]::new);
        for (int partition = 0; partition < partitionStarts.length - 2; partition++) {
            Arrays.sort(
                    order,
                    partitionStarts[partition],
                    partitionStarts[partition + 1],
                    (a, b) -> sortKeys.compare(a, sortKeys, b));
        }
        long[] unsorted = picks.clone();
        Arrays.setAll(picks, row -> unsorted[order[row]]);
        return Arrays.stream(order).mapToInt(Integer::intValue).toArray();
    }

    /**
     * Packs a whole column before the next, since picking values from all columns at once misses the processor's cache
     * for nearly every one. Then deals the pieces out to the entries. {@code columns} is overwritten.
     */
    ByteSink entries(ByteSink columns) {
        int[] starts = entryStarts();
        int count = starts.length - 1;
        int width = input.isEmpty() ? 0 : input.getFirst().batch().columns().length;
        int[] edges = new int[count * width + 1];
        long[] weights = new long[count];
        columns.resize(0);
        for (int column = 0; column < width; column++) {
            int index = column;
            BlockWriter writer = new BlockWriter(
                    input.stream().map(each -> each.batch().column(index)).toList(), columns);
            for (int entry = 0; entry < count; entry++) {
                weights[entry] += writer.write(picks, starts[entry], starts[entry + 1] - starts[entry]);
                edges[column * count + entry + 1] = columns.size();
            }
        }
        ByteSink out = new ByteSink(columns.size() + sortKeys.sink().size() + SortedSegment.HEADER * count);
        int partition = 0;
        for (int entry = 0; entry < count; entry++) {
            while (partitionStarts[partition + 1] <= starts[entry]) {
                partition++;
            }
            int header = out.size();
            out.resize(header + SortedSegment.HEADER);
            if (keyOfRow != null) {
                sortKeys.copyTo(keyOfRow[starts[entry]], out);
            }
            int block = out.size();
            for (int piece = entry; piece < count * width; piece += count) {
                out.putPadded(columns.array(), edges[piece], edges[piece + 1] - edges[piece]);
            }
            SortedSegment.writeHeader(out, header, partition, starts[entry + 1] - starts[entry], weights[entry], block);
        }
        return out;
    }

    /** The first row of each entry, and then the end of the last. */
    private int[] entryStarts() {
        int step = keyOfRow == null ? BLOCK_ROWS : 1;
        IntStream.Builder starts = IntStream.builder();
        for (int partition = 0; partition < partitionStarts.length - 2; partition++) {
            for (int row = partitionStarts[partition]; row < partitionStarts[partition + 1]; row += step) {
                starts.add(row);
            }
        }
        return starts.add(picks.length).build().toArray();
    }
}
