package io.parquetfileset.format;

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
        long found = 0;
        long high = 0;
        for (int i = bytes.start(at); i < end; i += 8) {
            long word = ByteSink.getLong(array, i);
            long within = end - i >= 8 ? HIGH_BITS : HIGH_BITS >>> (64 - 8 * (end - i));
            // Subtracting sets a byte's high bit only by borrowing, which the first byte that is too small begins.
            found |= ((word - ' ' * ONES) | ((word ^ '"' * ONES) - ONES) | ((word ^ special * ONES) - ONES))
                    & ~word
                    & within;
            high |= word & within;
        }
        if (high != 0) {
            Boxing.text(bytes, at);
        }
        return found == 0;
    }
}
