package io.parquetfileset.rows;

import java.math.BigInteger;

/** Unscaled decimals as {@link Bytes} and Parquet hold them: big-endian two's complement, of any length. No bytes are zero. */
public final class WideDecimals {
    private WideDecimals() {}

    public static byte[] of(long unscaled) {
        return BigInteger.valueOf(unscaled).toByteArray();
    }

    public static BigInteger unscaled(Bytes decimals, int at) {
        return decimals.length(at) == 0
                ? BigInteger.ZERO
                : new BigInteger(decimals.array(), decimals.start(at), decimals.length(at));
    }

    /** The value, if it {@link #fitsLong}. */
    public static long toLong(Bytes decimals, int at) {
        int length = Math.min(8, decimals.length(at));
        return length == 0
                ? 0
                : ByteSink.getBigEndian(decimals.array(), decimals.end(at) - length) >> (64 - 8 * length);
    }

    /** Whether all but its last eight bytes just repeat the sign. */
    public static boolean fitsLong(Bytes decimals, int at) {
        int extra = decimals.length(at) - 8;
        long sign = toLong(decimals, at) >> 63;
        for (int i = 0; i < extra; i += 8) {
            int unused = 8 * Math.max(0, i + 8 - extra);
            if (ByteSink.getBigEndian(decimals.array(), decimals.start(at) + i) >> unused != sign) {
                return false;
            }
        }
        return true;
    }

    /** The byte that lies {@code fromEnd} before the value's end, however short the value is. */
    public static byte signExtended(Bytes decimals, int at, int fromEnd) {
        if (fromEnd <= decimals.length(at)) {
            return decimals.array()[decimals.end(at) - fromEnd];
        }
        return decimals.length(at) == 0 ? 0 : (byte) (decimals.array()[decimals.start(at)] >> 7);
    }

    static int compare(Bytes a, int i, Bytes b, int j) {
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
}
