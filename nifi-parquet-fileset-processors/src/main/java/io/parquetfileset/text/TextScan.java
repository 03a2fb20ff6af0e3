package io.parquetfileset.text;

import io.parquetfileset.rows.Boxing;
import io.parquetfileset.rows.ByteSink;
import io.parquetfileset.rows.Bytes;

/** Looks through text for bytes that need escaping, eight at a time, and checks on the way that it is UTF-8. */
final class TextScan {
    private static final long ONES = 0x0101010101010101L;
    private static final long HIGH_BITS = 0x8080808080808080L;

    private TextScan() {}

    /** True if the value has no control character, no double quote and no {@code special}. */
    static boolean isPlain(Bytes bytes, int at, char special) {
        byte[] array = bytes.array();
        int end = bytes.end(at);
        long specials = special * ONES;
        long found = 0;
        long high = 0;
        int next = bytes.start(at);
        for (; end - next >= 16; next += 16) {
            long first = ByteSink.getLong(array, next);
            long second = ByteSink.getLong(array, next + 8);
            found |= marks(first, specials) | marks(second, specials);
            high |= first | second;
        }
        long firstWithin = end - next >= 8 ? -1 : (1L << (8 * (end - next))) - 1;
        long secondWithin = (1L << (8 * Math.max(0, end - next - 8))) - 1;
        long first = ByteSink.getLong(array, next);
        long second = ByteSink.getLong(array, next + 8);
        found |= (marks(first, specials) & firstWithin) | (marks(second, specials) & secondWithin);
        high |= (first & firstWithin) | (second & secondWithin);
        if ((high & HIGH_BITS) != 0) {
            Boxing.text(bytes, at);
        }
        return (found & HIGH_BITS) == 0;
    }

    /**
     * Subtracting sets a byte's high bit only by borrowing, which the first byte that is too small begins. Flipping bit 1
     * moves the double quote next to the control characters, so that one subtraction finds both.
     */
    private static long marks(long word, long specials) {
        return (((word ^ 2 * ONES) - '!' * ONES) | ((word ^ specials) - ONES)) & ~word;
    }
}
