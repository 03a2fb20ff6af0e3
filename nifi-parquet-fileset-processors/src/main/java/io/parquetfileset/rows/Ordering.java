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
            return (a, i, b, j) -> WideDecimals.compare((Bytes) a, i, (Bytes) b, j);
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
        long first = ByteSink.getBigEndian(bytes.array(), bytes.start(at));
        if (!signed) {
            return (length >= 8 ? first : first & ~(-1L >>> (8 * length))) ^ Long.MIN_VALUE;
        }
        return WideDecimals.fitsLong(bytes, at)
                ? WideDecimals.toLong(bytes, at)
                : first < 0 ? Long.MIN_VALUE : Long.MAX_VALUE;
    }
}
