package io.parquetfileset.rows;

import java.util.Arrays;

/**
 * Values of any length, end to end: text, binary, UUIDs, intervals, wide decimals in big-endian two's complement,
 * and INT96 timestamps as big-endian epoch seconds (8 bytes) and nanoseconds (4).
 */
public final class Bytes extends Values {
    private final ByteSink data;
    private int[] offsets;
    private int longest;

    public Bytes(int capacity, int byteCapacity) {
        data = new ByteSink(byteCapacity);
        offsets = new int[capacity + 1];
    }

    /** The bytes of all values, followed by {@link ByteSink#SLACK}. */
    public byte[] array() {
        return data.array();
    }

    /** Value {@code i} lies between entries {@code i} and {@code i + 1}. */
    public int[] offsets() {
        return offsets;
    }

    public int start(int index) {
        return offsets[index];
    }

    public int end(int index) {
        return offsets[index + 1];
    }

    public int length(int index) {
        return offsets[index + 1] - offsets[index];
    }

    public int longest() {
        return longest;
    }

    public byte[] copy(int index) {
        return Arrays.copyOfRange(array(), start(index), end(index));
    }

    public int compare(int index, Bytes other, int otherIndex) {
        return Arrays.compareUnsigned(
                array(), start(index), end(index), other.array(), other.start(otherIndex), other.end(otherIndex));
    }

    /** Where to write the next value, which {@link #endValue} then closes. */
    public ByteSink sink() {
        return data;
    }

    public void endValue() {
        if (count + 1 == offsets.length) {
            offsets = Arrays.copyOf(offsets, 2 * count + 4);
        }
        longest = Math.max(longest, data.size() - offsets[count]);
        offsets[++count] = data.size();
    }

    public void add(byte[] value) {
        data.put(value);
        endValue();
    }

    /** Adds a value from an array that has slack. */
    public void addPadded(byte[] from, int start, int length) {
        data.putPadded(from, start, length);
        endValue();
    }

    @Override
    public long weight() {
        return data.size() + 4L * count;
    }

    @Override
    void truncate(int newCount) {
        count = newCount;
        data.resize(offsets[newCount]);
    }
}
