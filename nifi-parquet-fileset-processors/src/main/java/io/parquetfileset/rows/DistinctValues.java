package io.parquetfileset.rows;

import java.util.Arrays;

/** Numbers the distinct longs, or the distinct byte strings, in order of first sight. Not thread-safe. */
public final class DistinctValues {
    private static final long MIX = 0x9E3779B97F4A7C15L;

    private final Values values;

    /** Open addressing: each slot holds a value's number plus one. */
    private int[] slots;

    /** By number: the long itself, a string of under eight bytes with its length, or else a negative hash. */
    private long[] keys;

    private int shift;

    public DistinctValues(Values empty, int expected) {
        values = empty;
        slots = new int[Integer.highestOneBit(Math.max(8, expected)) * 8];
        keys = new long[slots.length / 4];
        shift = Long.numberOfLeadingZeros(slots.length - 1);
    }

    public Values values() {
        return values;
    }

    public int number(Values from, int at) {
        return from instanceof Bytes bytes
                ? number(bytes.array(), bytes.start(at), bytes.length(at))
                : number(((Longs) from).get(at));
    }

    private int number(long value) {
        int at = home(value);
        for (; slots[at] != 0; at = (at + 1) & (slots.length - 1)) {
            if (keys[slots[at] - 1] == value) {
                return slots[at] - 1;
            }
        }
        ((Longs) values).add(value);
        return claim(at, value);
    }

    /** The array must have {@link ByteSink#SLACK}. */
    public int number(byte[] array, int start, int length) {
        long key = keyOf(array, start, length);
        int at = slotOf(key, array, start, length);
        if (slots[at] != 0) {
            return slots[at] - 1;
        }
        ((Bytes) values).addPadded(array, start, length);
        return claim(at, key);
    }

    /** As {@link #number}, but -1 for a value that has not been seen. Any threads may call it while none adds a value. */
    public int find(byte[] array, int start, int length) {
        return slots[slotOf(keyOf(array, start, length), array, start, length)] - 1;
    }

    static long keyOf(byte[] array, int start, int length) {
        return length < 8
                ? (ByteSink.getLong(array, start) & ((1L << (8 * length)) - 1)) | (long) length << 56
                : hash(array, start, length);
    }

    /** Where the value is, or would go. */
    private int slotOf(long key, byte[] array, int start, int length) {
        int at = home(key);
        while (slots[at] != 0
                && !(keys[slots[at] - 1] == key && (length < 8 || same(slots[at] - 1, array, start, length)))) {
            at = (at + 1) & (slots.length - 1);
        }
        return at;
    }

    private int home(long key) {
        return (int) (spread(key) >>> shift);
    }

    /** Its high bits depend on all of the key's. */
    static long spread(long key) {
        return (key ^ (key >>> 32)) * MIX;
    }

    private static long hash(byte[] array, int start, int length) {
        int last = start + length - 8;
        long mixed = length;
        for (int at = start; at < last; at += 8) {
            mixed = Long.rotateLeft((mixed ^ ByteSink.getLong(array, at)) * MIX, 29);
        }
        return Long.rotateLeft((mixed ^ ByteSink.getLong(array, last)) * MIX, 29) | Long.MIN_VALUE;
    }

    private boolean same(int number, byte[] array, int start, int length) {
        Bytes known = (Bytes) values;
        if (known.length(number) != length) {
            return false;
        }
        int own = known.start(number);
        long different =
                ByteSink.getLong(known.array(), own + length - 8) ^ ByteSink.getLong(array, start + length - 8);
        for (int i = 0; i < length - 8; i += 8) {
            different |= ByteSink.getLong(known.array(), own + i) ^ ByteSink.getLong(array, start + i);
        }
        return different == 0;
    }

    private int claim(int at, long key) {
        keys[values.count - 1] = key;
        slots[at] = values.count;
        if (values.count == keys.length) {
            grow();
        }
        return values.count - 1;
    }

    private void grow() {
        slots = new int[4 * slots.length];
        shift -= 2;
        keys = Arrays.copyOf(keys, slots.length / 4);
        for (int number = 0; number < values.count; number++) {
            int at = home(keys[number]);
            while (slots[at] != 0) {
                at = (at + 1) & (slots.length - 1);
            }
            slots[at] = number + 1;
        }
    }
}
