package io.parquetfileset.sort;

import io.parquetfileset.rows.ByteSink;
import io.parquetfileset.rows.Bytes;
import io.parquetfileset.rows.Lists;
import io.parquetfileset.rows.Longs;
import io.parquetfileset.rows.Structs;
import io.parquetfileset.rows.Values;
import io.parquetfileset.rows.Vector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Packs chosen rows of one column of some batches into compact bytes, for buffering and spilling. That is one
 * byte with {@link #HAS_NULLS} and a width; then a bit for each row, if some are null; then a zigzag number of that width
 * for each value, which is the value or its length; then the bytes, elements or fields. Not thread-safe.
 */
final class BlockWriter {
    static final int HAS_NULLS = 0x10;

    private static final long BATCH_BITS = -1L << 32;

    /** The arrays behind one column, by batch, so that a value is two loads away. */
    private static final class Column {
        final Values kind;
        final int[] @Nullable [] positions;
        final long[][] longs;
        final byte[][] data;
        final int[][] offsets;
        final Column[] children;
        boolean indirect;

        Column(List<Vector> vectors) {
            kind = vectors.getFirst().values();
            positions = new int[vectors.size()][];
            longs = new long[kind instanceof Longs ? vectors.size() : 0][];
            data = new byte[kind instanceof Bytes ? vectors.size() : 0][];
            offsets = new int[kind instanceof Bytes || kind instanceof Lists ? vectors.size() : 0][];
            children =
                    new Column[kind instanceof Structs structs ? structs.fieldCount() : kind instanceof Lists ? 1 : 0];
            for (int i = 0; i < positions.length; i++) {
                positions[i] = vectors.get(i).positions();
                indirect |= positions[i] != null;
                switch (vectors.get(i).values()) {
                    case Longs values -> longs[i] = values.array();
                    case Bytes values -> {
                        data[i] = values.array();
                        offsets[i] = values.offsets();
                    }
                    case Lists values -> offsets[i] = values.offsets();
                    case Structs unused -> {}
                }
            }
            Arrays.setAll(
                    children,
                    child -> new Column(vectors.stream()
                            .map(vector -> vector.values() instanceof Lists lists
                                    ? lists.elements()
                                    : ((Structs) vector.values()).field(child))
                            .toList()));
        }
    }

    private final Column root;
    private final ByteSink out;
    private final List<long[]> picksByDepth = new ArrayList<>();
    private long[] numbers = new long[0];
    private long weight;

    BlockWriter(List<Vector> vectors, ByteSink out) {
        this.out = out;
        root = new Column(vectors);
    }

    /** Names a row for {@link #write}. */
    static long pick(int batch, int row) {
        return (long) batch << 32 | row;
    }

    static int batch(long pick) {
        return (int) (pick >>> 32);
    }

    /** Returns about the heap that the rows take as a vector. */
    long write(long[] picks, int from, int count) {
        weight = 0;
        write(root, picks, from, count, 0);
        return weight;
    }

    private void write(Column column, long[] picks, int from, int rows, int depth) {
        int header = out.size();
        out.put(0);
        long[] values = picks;
        int first = from;
        int count = rows;
        if (column.indirect) {
            values = room(depth, rows);
            first = 0;
            count = resolve(column, picks, from, rows, values);
        }
        int width = 0;
        if (column.kind instanceof Structs) {
            for (Column field : column.children) {
                write(field, values, first, count, depth + 1);
            }
        } else {
            numbers = count <= numbers.length ? numbers : new long[2 * count];
            width = column.kind instanceof Longs
                    ? longs(column, values, first, count)
                    : sequences(column, values, first, count, depth + 1);
        }
        out.array()[header] = (byte) (count < rows ? HAS_NULLS | width : width);
    }

    /** Turns picks of rows into picks of their values, writes which are not null, and returns how many those are. */
    private int resolve(Column column, long[] picks, int from, int rows, long[] values) {
        byte[] mask = out.reserve(rows / 8 + 8);
        int count = 0;
        for (int base = 0; base < rows; base += 64) {
            long bits = 0;
            for (int i = 0, end = Math.min(64, rows - base); i < end; i++) {
                long pick = picks[from + base + i];
                int[] positions = column.positions[batch(pick)];
                int position = positions == null ? (int) pick : positions[(int) pick];
                int present = ~position >>> 31;
                values[count] = (pick & BATCH_BITS) | position;
                count += present;
                bits |= (long) present << i;
            }
            ByteSink.setLong(mask, out.size() + base / 8, bits);
        }
        if (count < rows) {
            out.resize(out.size() + (rows + 7) / 8);
            weight += 4L * rows;
        }
        return count;
    }

    private int longs(Column column, long[] values, int first, int count) {
        long bits = 0;
        for (int i = 0; i < count; i++) {
            long pick = values[first + i];
            long value = column.longs[batch(pick)][(int) pick];
            numbers[i] = (value << 1) ^ (value >> 63);
            bits |= numbers[i];
        }
        weight += 8L * count;
        return packNumbers(count, bits);
    }

    private int sequences(Column column, long[] values, int first, int count, int depth) {
        long bits = 0;
        long total = 0;
        for (int i = 0; i < count; i++) {
            long pick = values[first + i];
            int[] offsets = column.offsets[batch(pick)];
            int length = offsets[(int) pick + 1] - offsets[(int) pick];
            numbers[i] = 2L * length;
            bits |= 2L * length;
            total += length;
        }
        weight += 4L * count;
        int width = packNumbers(count, bits);
        if (column.kind instanceof Bytes) {
            bytes(column, values, first, count, total);
        } else {
            elements(column, values, first, count, Math.toIntExact(total), depth);
        }
        return width;
    }

    private void bytes(Column column, long[] values, int first, int count, long total) {
        byte[] array = out.reserve(total);
        int at = out.size();
        for (int i = 0; i < count; i++) {
            long pick = values[first + i];
            int length = (int) (numbers[i] >>> 1);
            ByteSink.copyPadded(column.data[batch(pick)], column.offsets[batch(pick)][(int) pick], array, at, length);
            at += length;
        }
        out.resize(at);
        weight += total;
    }

    private void elements(Column column, long[] values, int first, int count, int total, int depth) {
        // Each element is the one after the last, but for a jump where a list starts. Summing those steps needs no
        // branch.
        long[] elements = room(depth, total + 1);
        Arrays.fill(elements, 0, total + 1, 1);
        long following = 0;
        int at = 0;
        for (int i = 0; i < count; i++) {
            long pick = values[first + i];
            long start = (pick & BATCH_BITS) | column.offsets[batch(pick)][(int) pick];
            elements[at] += start - following;
            following = start + (numbers[i] >>> 1);
            at += (int) (numbers[i] >>> 1);
        }
        long element = -1;
        for (int i = 0; i < total; i++) {
            element += elements[i];
            elements[i] = element;
        }
        write(column.children[0], elements, 0, total, depth + 1);
    }

    private int packNumbers(int count, long bits) {
        int width = (71 - Long.numberOfLeadingZeros(bits)) >>> 3;
        byte[] array = out.reserve((long) width * count);
        int at = out.size();
        for (int i = 0; i < count; i++, at += width) {
            ByteSink.setLong(array, at, numbers[i]);
        }
        out.resize(at);
        return width;
    }

    private long[] room(int depth, int size) {
        while (picksByDepth.size() <= depth) {
            picksByDepth.add(new long[0]);
        }
        if (picksByDepth.get(depth).length < size) {
            picksByDepth.set(depth, new long[size + size / 2]);
        }
        return picksByDepth.get(depth);
    }
}
