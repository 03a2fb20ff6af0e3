package io.parquetfileset.rows;

import io.parquetfileset.schema.ColumnType;
import java.util.function.LongUnaryOperator;

/**
 * Rules out most values that are not among some, at two to four bytes for each of those, and so within the processor's cache
 * where a search would not be. One thread fills it; then any may ask.
 */
public final class Sieve {
    private final LongUnaryOperator rank;

    /** Wide decimals can be equal in bytes that are not. */
    private final boolean byBytes;

    private final long[] words;
    private final int shift;

    public Sieve(ColumnType type, int expected) {
        rank = Ordering.rank(type);
        byBytes = !(type instanceof ColumnType.DecimalType);
        words = new long[Integer.highestOneBit(Math.max(128, expected)) / 2];
        shift = Long.numberOfLeadingZeros(words.length - 1);
    }

    private long hash(Values values, int at) {
        return DistinctValues.spread(
                values instanceof Bytes bytes
                        ? byBytes ? DistinctValues.keyOf(bytes.array(), bytes.start(at), bytes.length(at)) : 0
                        : rank.applyAsLong(((Longs) values).get(at)));
    }

    /** Two bits of one word. */
    private static long bits(long hash) {
        return 1L << (hash >>> 20) | 1L << (hash >>> 26);
    }

    public void add(Values values, int at) {
        long hash = hash(values, at);
        words[(int) (hash >>> shift)] |= bits(hash);
    }

    public boolean mightHave(Values values, int at) {
        return passes(hash(values, at));
    }

    /** For a type that is held as bytes. The array must have {@link ByteSink#SLACK}. */
    public boolean mightHave(byte[] array, int start, int length) {
        return !byBytes || passes(DistinctValues.spread(DistinctValues.keyOf(array, start, length)));
    }

    private boolean passes(long hash) {
        return (~words[(int) (hash >>> shift)] & bits(hash)) == 0;
    }
}
