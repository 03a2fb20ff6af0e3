package io.parquetfileset.rows;

import java.util.Arrays;

/**
 * Booleans as 0 and 1, integers, unscaled decimals of up to 18 digits, days, times and timestamps in their unit,
 * and floats of any width as the bits of a double.
 */
public final class Longs extends Values {
    private long[] array;

    public Longs(int capacity) {
        array = new long[capacity];
    }

    public Longs(long[] array, int count) {
        this.array = array;
        this.count = count;
    }

    public long get(int index) {
        return array[index];
    }

    public long[] array() {
        return array;
    }

    public void add(long value) {
        if (count == array.length) {
            array = Arrays.copyOf(array, 2 * count + 4);
        }
        array[count++] = value;
    }

    /** Appends {@code more} values for the caller to fill in, at the end of the returned array's used part. */
    public long[] extend(int more) {
        count += more;
        if (count > array.length) {
            array = Arrays.copyOf(array, Math.max(count, 2 * array.length));
        }
        return array;
    }

    @Override
    public void addAll(Vector from, int first, int end) {
        long[] source = ((Longs) from.values()).array;
        int[] positions = from.positions();
        int shift = count - first;
        long[] into = extend(end - first);
        if (positions == null) {
            System.arraycopy(source, first, into, first + shift, end - first);
            return;
        }
        for (int row = first; row < end; row++) {
            into[row + shift] = source[positions[row]];
        }
    }

    @Override
    public long weight() {
        return 8L * count;
    }

    @Override
    void truncate(int newCount) {
        count = newCount;
    }

    @Override
    Values copyOf(Vector rows) {
        Longs copy = new Longs(rows.size());
        copy.addAll(rows, 0, rows.size());
        return copy;
    }
}
