package io.parquetfileset.rows;

import java.util.Arrays;

/**
 * Values of any length, end to end: text, binary, UUIDs, intervals, {@link WideDecimals} and {@link WideInstants}.
 */
public final class Bytes extends Values {
    private final ByteSink data;
    private int[] offsets;
    private int longest;

    public Bytes(int capacity, int byteCapacity) {
        data = new ByteSink(byteCapacity);
        offsets = new int[capacity + 1];
    }

    /** Takes over values that already lie end to end. */
    public Bytes(ByteSink data, int[] offsets, int count) {
        this.data = data;
        this.offsets = offsets;
        this.count = count;
        for (int i = 0; i < count; i++) {
            longest = Math.max(longest, offsets[i + 1] - offsets[i]);
        }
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

    /** No value is longer. */
    public int longest() {
        return longest;
    }

    public byte[] copy(int index) {
        return Arrays.copyOfRange(array(), start(index), end(index));
    }

    public void copyTo(int index, ByteSink out) {
        int start = offsets[index];
        out.putPadded(data.array(), start, offsets[index + 1] - start);
    }

    public int compare(int index, Bytes other, int otherIndex) {
        // Most values differ within their first two words.
        int common = Math.min(16, Math.min(length(index), other.length(otherIndex)));
        for (int i = 0; i < common; i += 8) {
            int unused = 8 * Math.max(0, i + 8 - common);
            long own = ByteSink.getBigEndian(array(), start(index) + i) >>> unused;
            long theirs = ByteSink.getBigEndian(other.array(), other.start(otherIndex) + i) >>> unused;
            if (own != theirs) {
                return Long.compareUnsigned(own, theirs);
            }
        }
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
    public void addAll(Vector from, int first, int end) {
        Bytes source = (Bytes) from.values();
        int[] positions = from.positions();
        if (positions != null) {
            for (int row = first; row < end; row++) {
                source.copyTo(positions[row], data);
                endValue();
            }
            return;
        }
        if (count + end - first >= offsets.length) {
            offsets = Arrays.copyOf(offsets, 2 * count + end - first + 1);
        }
        int shift = data.size() - source.offsets[first];
        for (int i = 1; i <= end - first; i++) {
            offsets[count + i] = source.offsets[first + i] + shift;
        }
        data.put(source.array(), source.offsets[first], source.offsets[end] - source.offsets[first]);
        count += end - first;
        longest = Math.max(longest, source.longest);
    }

    @Override
    public long weight() {
        return data.size() + 4L * count;
    }

    @Override
    void truncate(int newCount) {
        count = newCount;
        longest = newCount == 0 ? 0 : longest;
        data.resize(offsets[newCount]);
    }

    @Override
    Values copyOf(Vector rows) {
        Bytes copy = new Bytes(rows.size(), Math.toIntExact(rows.weight() - 4L * rows.size()));
        copy.addAll(rows, 0, rows.size());
        return copy;
    }
}
