package io.parquetfileset.rows;

import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.DecimalType;
import io.parquetfileset.schema.ColumnType.FloatType;
import io.parquetfileset.schema.ColumnType.IntType;
import io.parquetfileset.schema.ColumnType.TimestampType;
import java.util.function.LongUnaryOperator;

/** The order of a scalar type's values. NaN equals itself and is above all numbers; the two zeros are equal. */
public interface Ordering {
    int compare(Values a, int i, Values b, int j);

    static Ordering of(ColumnType type) {
        if (!Values.heldAsBytes(type)) {
            LongUnaryOperator rank = rank(type);
            return (a, i, b, j) ->
                    Long.compare(rank.applyAsLong(((Longs) a).get(i)), rank.applyAsLong(((Longs) b).get(j)));
        }
        if (type instanceof DecimalType || type instanceof TimestampType) {
            return (a, i, b, j) -> compareSigned((Bytes) a, i, (Bytes) b, j);
        }
        return (a, i, b, j) -> ((Bytes) a).compare(i, (Bytes) b, j);
    }

    /** For a type held in {@link Longs}: maps a value to a long that has the same order when compared as signed. */
    static LongUnaryOperator rank(ColumnType type) {
        if (type instanceof FloatType) {
            return bits -> {
                long canonical = Double.doubleToLongBits(Double.longBitsToDouble(bits) + 0.0);
                return canonical ^ ((canonical >> 63) >>> 1);
            };
        }
        return type instanceof IntType integer && integer.exceedsLong()
                ? value -> value ^ Long.MIN_VALUE
                : value -> value;
    }

    /** The positions of the least and the greatest value of a vector that has rows and no nulls. */
    static int[] extremes(ColumnType type, Vector vector) {
        int least = vector.position(0);
        int greatest = least;
        if (vector.values() instanceof Longs longs) {
            LongUnaryOperator rank = rank(type);
            long low = rank.applyAsLong(longs.get(least));
            long high = low;
            for (int row = 1; row < vector.size(); row++) {
                long value = rank.applyAsLong(longs.get(vector.position(row)));
                if (value < low) {
                    low = value;
                    least = vector.position(row);
                } else if (value > high) {
                    high = value;
                    greatest = vector.position(row);
                }
            }
            return new int[] {least, greatest};
        }
        Ordering ordering = of(type);
        Bytes values = (Bytes) vector.values();
        boolean signed = type instanceof DecimalType || type instanceof TimestampType;
        long low = roughRank(values, least, signed);
        long high = low;
        for (int row = 1; row < vector.size(); row++) {
            int at = vector.position(row);
            long rank = roughRank(values, at, signed);
            if (rank > low && rank < high) {
                continue;
            }
            low = Math.min(low, rank);
            high = Math.max(high, rank);
            if (ordering.compare(values, at, values, greatest) > 0) {
                greatest = at;
            } else if (ordering.compare(values, at, values, least) < 0) {
                least = at;
            }
        }
        return new int[] {least, greatest};
    }

    /** Never decreases as the values grow, and differs for most: a number that fits a long, or the first eight bytes. */
    private static long roughRank(Bytes bytes, int at, boolean signed) {
        int length = bytes.length(at);
        byte[] array = bytes.array();
        long first = Long.reverseBytes(ByteSink.getLong(array, bytes.start(at)));
        if (!signed) {
            return (length >= 8 ? first : first & ~(-1L >>> (8 * length))) ^ Long.MIN_VALUE;
        }
        if (length <= 8) {
            return length == 0 ? 0 : first >> (64 - 8 * length);
        }
        long last = Long.reverseBytes(ByteSink.getLong(array, bytes.end(at) - 8));
        for (int i = 0; i < length - 8; i += 8) {
            int unused = 8 * Math.max(0, i + 16 - length);
            if (Long.reverseBytes(ByteSink.getLong(array, bytes.start(at) + i)) >> unused != last >> 63) {
                return first < 0 ? Long.MIN_VALUE : Long.MAX_VALUE;
            }
        }
        return last;
    }

    /** Big-endian two's complement, of any two lengths. */
    private static int compareSigned(Bytes a, int i, Bytes b, int j) {
        if (a.length(i) == b.length(j) && a.length(i) > 0 && (a.array()[a.start(i)] ^ b.array()[b.start(j)]) >= 0) {
            return a.compare(i, b, j);
        }
        int length = Math.max(a.length(i), b.length(j));
        for (int fromEnd = length; fromEnd > 0; fromEnd--) {
            byte x = signExtended(a, i, fromEnd);
            byte y = signExtended(b, j, fromEnd);
            if (x != y) {
                return fromEnd == length ? Byte.compare(x, y) : Byte.compareUnsigned(x, y);
            }
        }
        return 0;
    }

    /** The byte that lies {@code fromEnd} before the end of a two's complement value, however short that is. */
    static byte signExtended(Bytes bytes, int at, int fromEnd) {
        if (fromEnd <= bytes.length(at)) {
            return bytes.array()[bytes.end(at) - fromEnd];
        }
        return bytes.length(at) == 0 ? 0 : (byte) (bytes.array()[bytes.start(at)] >> 7);
    }
}
