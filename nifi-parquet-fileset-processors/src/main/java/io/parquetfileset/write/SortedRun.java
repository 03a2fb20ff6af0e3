package io.parquetfileset.write;

import static java.util.Objects.requireNonNull;

import io.parquetfileset.rows.Batch;
import io.parquetfileset.rows.ByteSink;
import io.parquetfileset.storage.SpillFile;
import java.io.IOException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Buffered rows in order of partition and sort key, in memory or in the spill file, with a cursor over them. They lie
 * as entries: partition, row count, key length and data length, then key and data. With a key, an entry is one row.
 */
final class SortedRun implements Comparable<SortedRun> {
    private static final int HEADER = 16;
    private static final int ENTRY_BYTES = 32 << 10;

    /** Rows waiting for a run, with the partition of each. */
    record Assigned(Batch batch, int[] partitions) {}

    private final int sequence;
    private byte[] array;
    private int end;
    private int at;
    private int next;
    private @Nullable SpillFile file;
    private long filePosition;
    private long fileEnd;

    SortedRun(List<Assigned> input, SortKeys keys, int sequence) {
        this.sequence = sequence;
        int capacity = input.stream().mapToInt(each -> each.batch().size()).sum();
        ByteSink rows = new ByteSink((int)
                input.stream().mapToLong(each -> each.batch().weight() * 2 / 3).sum());
        int[] starts = new int[capacity + 1];
        int[] keyEnds = new int[capacity];
        int[] partitions = new int[capacity];
        int count = 0;
        for (Assigned each : input) {
            for (int row = 0; row < each.batch().size(); row++) {
                if (each.partitions()[row] == Partitions.NONE) {
                    continue;
                }
                partitions[count] = each.partitions()[row];
                if (!keys.isEmpty()) {
                    keys.write(each.batch(), row, rows);
                }
                keyEnds[count] = rows.size();
                RowCodec.write(each.batch().columns(), row, rows);
                starts[++count] = rows.size();
            }
        }
        int[] order = byPartition(partitions, count);
        byte[] bytes = rows.array();
        if (!keys.isEmpty()) {
            Comparator<Integer> byKey = (a, b) -> partitions[a] != partitions[b]
                    ? Integer.compare(partitions[a], partitions[b])
                    : Arrays.compareUnsigned(bytes, starts[a], keyEnds[a], bytes, starts[b], keyEnds[b]);
            order = Arrays.stream(order)
                    .boxed()
                    .sorted(byKey)
                    .mapToInt(Integer::intValue)
                    .toArray();
        }
        long entries = keys.isEmpty()
                ? Math.min(count, Arrays.stream(partitions).max().orElse(0) + 1L + rows.size() / ENTRY_BYTES)
                : count;
        ByteSink out = new ByteSink((int) (rows.size() + HEADER * entries));
        int first = 0;
        while (first < count) {
            first = writeEntry(order, first, partitions, starts, keyEnds, bytes, out);
        }
        array = out.array();
        end = out.size();
    }

    /** A counting sort, which keeps the rows of a partition in their order. */
    private static int[] byPartition(int[] partitions, int count) {
        int[] firsts = new int[Arrays.stream(partitions).max().orElse(0) + 2];
        for (int row = 0; row < count; row++) {
            firsts[partitions[row] + 1]++;
        }
        for (int i = 1; i < firsts.length; i++) {
            firsts[i] += firsts[i - 1];
        }
        int[] order = new int[count];
        for (int row = 0; row < count; row++) {
            order[firsts[partitions[row]]++] = row;
        }
        return order;
    }

    /** Returns the place in {@code order} of the next entry's first row. */
    private static int writeEntry(
            int[] order, int first, int[] partitions, int[] starts, int[] keyEnds, byte[] rows, ByteSink out) {
        int partition = partitions[order[first]];
        int keyLength = keyEnds[order[first]] - starts[order[first]];
        int header = out.size();
        out.reserve(HEADER);
        out.resize(header + HEADER);
        int next = first;
        do {
            int row = order[next++];
            out.putPadded(rows, starts[row], starts[row + 1] - starts[row]);
        } while (keyLength == 0
                && next < order.length
                && partitions[order[next]] == partition
                && out.size() - header < ENTRY_BYTES);
        ByteSink.setInt(out.array(), header, partition);
        ByteSink.setInt(out.array(), header + 4, next - first);
        ByteSink.setInt(out.array(), header + 8, keyLength);
        ByteSink.setInt(out.array(), header + 12, out.size() - header - HEADER - keyLength);
        return next;
    }

    int heapBytes() {
        return array.length;
    }

    long bytes() {
        return file == null ? end : fileEnd - filePosition;
    }

    void spillTo(SpillFile spill) throws IOException {
        file = spill;
        filePosition = spill.append(array, end);
        fileEnd = filePosition + end;
        array = new byte[0];
        end = 0;
    }

    /** Moves to the next entry, the first at first, reading up to {@code readAhead} bytes of a spilled run. */
    boolean advance(int readAhead) throws IOException {
        at = next;
        if (at == end && filePosition == fileEnd) {
            return false;
        }
        require(HEADER, readAhead);
        int length = HEADER + keyLength() + dataLength();
        require(length, readAhead);
        next = at + length;
        return true;
    }

    private void require(int length, int readAhead) throws IOException {
        int kept = end - at;
        if (kept >= length) {
            return;
        }
        int size = (int) Math.min(Math.max(length, readAhead), kept + fileEnd - filePosition);
        byte[] room = array.length >= size + ByteSink.SLACK ? array : new byte[size + ByteSink.SLACK];
        System.arraycopy(array, at, room, 0, kept);
        requireNonNull(file).read(filePosition, room, kept, size - kept);
        filePosition += size - kept;
        array = room;
        at = 0;
        end = size;
    }

    int partition() {
        return ByteSink.getInt(array, at);
    }

    int rows() {
        return ByteSink.getInt(array, at + 4);
    }

    private int keyLength() {
        return ByteSink.getInt(array, at + 8);
    }

    int dataLength() {
        return ByteSink.getInt(array, at + 12);
    }

    void copyData(ByteSink out) {
        out.putPadded(array, at + HEADER + keyLength(), dataLength());
    }

    /** By the current entries; earlier input first among equals. */
    @Override
    public int compareTo(SortedRun other) {
        int order = Integer.compare(partition(), other.partition());
        if (order == 0 && keyLength() > 0) {
            order = Arrays.compareUnsigned(
                    array,
                    at + HEADER,
                    at + HEADER + keyLength(),
                    other.array,
                    other.at + HEADER,
                    other.at + HEADER + other.keyLength());
        }
        return order != 0 ? order : Integer.compare(sequence, other.sequence);
    }
}
