package io.parquetfileset.text.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.parquetfileset.rows.ByteSink;

/** A cell of CSV or a token of JSON, packed into a long: its kind, and where its bytes lie in the block. */
final class Token {
    /** Also the whole token, so that a fresh array holds nulls. */
    static final int NULL = 0;

    /** A cell of CSV, which may be of any type. */
    static final int CELL = 1;

    /** A string of JSON, without its quotes and escapes. */
    static final int STRING = 2;

    static final int NUMBER = 3;
    static final int BOOLEAN = 4;

    /** A quoted cell that is empty or a Null Text: text in a text column, and null in any other. */
    static final int QUOTED_NULL = 5;

    /** For these two, the start is the token's own index among the block's, and the length leads to their end's. */
    static final int OBJECT = 6;

    static final int ARRAY = 7;

    /** Ends an object or an array, and covers all of its bytes. */
    static final int END = 8;

    private Token() {}

    static long of(int kind, int start, int end) {
        return (long) start << 34 | (long) (end - start) << 4 | kind;
    }

    static int kind(long token) {
        return (int) token & 15;
    }

    static int start(long token) {
        return (int) (token >>> 34);
    }

    static int length(long token) {
        return (int) (token >>> 4) & 0x3FFF_FFFF;
    }

    static int end(long token) {
        return start(token) + length(token);
    }

    static boolean isNested(long token) {
        return kind(token) >= OBJECT;
    }

    static String text(byte[] bytes, long token) {
        return new String(bytes, start(token), length(token), UTF_8);
    }

    /** Exactly true or false, in any letter case, and not a string of JSON. */
    static boolean isBoolean(byte[] bytes, long token) {
        long lower = ByteSink.getLong(bytes, start(token)) | 0x2020202020L;
        return (kind(token) == CELL || kind(token) == BOOLEAN)
                && (length(token) == 4
                        ? (int) lower == 0x65757274
                        : length(token) == 5 && (lower & 0xFFFFFFFFFFL) == 0x65736C6166L);
    }

    static boolean isBlank(byte[] bytes, long token) {
        for (int i = start(token); i < end(token); i++) {
            if (bytes[i] != ' ' && bytes[i] != '\t') {
                return false;
            }
        }
        return true;
    }
}
