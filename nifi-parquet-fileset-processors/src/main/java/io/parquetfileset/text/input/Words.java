package io.parquetfileset.text.input;

import io.parquetfileset.rows.ByteSink;

/** Looks at eight bytes at a time. Only the lowest mark of a result is exact. Arrays must have slack. */
final class Words {
    static final long ONES = 0x0101010101010101L;
    static final long HIGH_BITS = 0x8080808080808080L;

    private Words() {}

    /** Marks the bytes that equal an ASCII character. */
    static long equalTo(long word, int character) {
        return below(word ^ (ONES * character), 1);
    }

    /** Marks the bytes that are less than an ASCII character. */
    static long below(long word, int character) {
        return (word - ONES * character) & ~word & HIGH_BITS;
    }

    /** Marks the bytes that are no digits, of a word from which {@code '0'} has been taken in each byte by exclusive or. */
    static long nonDigits(long values) {
        return ((values + ONES * 0x76) | values) & HIGH_BITS;
    }

    /** The number that eight digits spell, given as their values. */
    static long eightDigits(long values) {
        long pairs = (values * 10 + (values >>> 8)) & 0x00FF00FF00FF00FFL;
        long fours = (pairs * 100 + (pairs >>> 16)) & 0x0000FFFF0000FFFFL;
        return (fours * 10_000 + (fours >>> 32)) & 0xFFFFFFFFL;
    }

    /** The number that the first {@code count} spell, from none to eight. */
    static long digits(long values, int count) {
        return eightDigits(values << (32 - 4 * count) << (32 - 4 * count));
    }

    /** 8 if there is none. */
    static int first(long marks) {
        return Long.numberOfTrailingZeros(marks) >>> 3;
    }

    /** Of at least one byte, and at most the slack. */
    static boolean equal(byte[] bytes, int a, int b, int length) {
        long different = 0;
        int done = 0;
        for (; length - done > 8; done += 8) {
            different |= ByteSink.getLong(bytes, a + done) ^ ByteSink.getLong(bytes, b + done);
        }
        long last = ByteSink.getLong(bytes, a + done) ^ ByteSink.getLong(bytes, b + done);
        return (different | last << (64 - 8 * (length - done))) == 0;
    }

    /** {@code to} if there is none. */
    static int indexOf(byte[] bytes, int from, int to, int character) {
        for (int at = from; at < to; at += 8) {
            long marks = equalTo(ByteSink.getLong(bytes, at), character);
            if (marks != 0) {
                return Math.min(to, at + first(marks));
            }
        }
        return to;
    }

    static int count(byte[] bytes, int from, int to, int character) {
        int count = 0;
        for (int at = indexOf(bytes, from, to, character); at < to; at = indexOf(bytes, at + 1, to, character)) {
            count++;
        }
        return count;
    }

    /** It may be wrong to say no, by the bytes just past the end. */
    static boolean isAscii(byte[] bytes, int to) {
        long all = 0;
        for (int at = 0; at < to; at += 8) {
            all |= ByteSink.getLong(bytes, at);
        }
        return (all & HIGH_BITS) == 0;
    }
}
