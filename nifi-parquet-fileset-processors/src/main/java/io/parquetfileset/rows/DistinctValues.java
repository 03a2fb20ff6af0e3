package io.parquetfileset.rows;

import java.util.Arrays;

/** Numbers the distinct longs, or the distinct byte strings, in order of first sight. Not thread-safe. */
public final class DistinctValues {
    private static final long MIX = 0x9E3779B97F4A7C15L;
    private final Values values;
    /** Open addressing: each slot holds a hash in its upper half and the value's number plus one in its lower. */
    private long[] slots;

    public DistinctValues(Values empty, int expected) {
        values = empty;
        slots = new long[Integer.highestOneBit(Math.max(8, expected)) * 4];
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
        Longs known = (Longs) values;
        int hash = (int) (((value ^ (value >>> 32)) * MIX) >>> 32);
        int mask = slots.length - 1;
        for (int at = hash & mask; ; at = (at + 1) & mask) {
            long slot = slots[at];
            if (slot == 0) {
                known.add(value);
                return claim(at, hash);
            }
            if (known.get((int) slot - 1) == value) {
                return (int) slot - 1;
            }
        }
    }

    /** The array must have {@link ByteSink#SLACK}. */
    public int number(byte[] array, int start, int length) {
        Bytes known = (Bytes) values;
        long mixed = length;
        int end = start + length;
        int next = start;
        for (; next + 8 <= end; next += 8) {
            mixed = Long.rotateLeft((mixed ^ ByteSink.getLong(array, next)) * MIX, 29);
        }
        long tail = ByteSink.getLong(array, next) & ((1L << (8 * (end - next))) - 1);
        mixed = (mixed * 31 + tail) * MIX;
        int hash = (int) (((mixed ^ (mixed >>> 32)) * MIX) >>> 32);
        int mask = slots.length - 1;
        for (int at = hash & mask; ; at = (at + 1) & mask) {
            long slot = slots[at];
            if (slot == 0) {
                known.addPadded(array, start, length);
                return claim(at, hash);
            }
            int number = (int) slot - 1;
            if ((int) (slot >>> 32) == hash
                    && known.length(number) == length
                    && same(known.array(), known.start(number), array, start, length)) {
                return number;
            }
        }
    }

    private static boolean same(byte[] a, int aStart, byte[] b, int bStart, int length) {
        return length < 8
                ? ((ByteSink.getLong(a, aStart) ^ ByteSink.getLong(b, bStart)) & ((1L << (8 * length)) - 1)) == 0
                : Arrays.equals(a, aStart, aStart + length, b, bStart, bStart + length);
    }

    private int claim(int at, int hash) {
        slots[at] = (long) hash << 32 | values.count;
        if (2 * values.count > slots.length) {
            grow();
        }
        return values.count - 1;
    }

    private void grow() {
        long[] old = slots;
        slots = new long[4 * old.length];
        int mask = slots.length - 1;
        for (long slot : old) {
            if (slot != 0) {
                int at = (int) (slot >>> 32) & mask;
                while (slots[at] != 0) {
                    at = (at + 1) & mask;
                }
                slots[at] = slot;
            }
        }
    }
}
