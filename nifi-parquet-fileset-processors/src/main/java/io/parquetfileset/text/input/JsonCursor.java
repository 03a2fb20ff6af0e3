package io.parquetfileset.text.input;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.parquetfileset.rows.ByteSink;
import io.parquetfileset.rows.UnfitException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/**
 * Goes through JSON, and adds its tokens to one array: an object's are its start, each key and value, and its end.
 * Besides RFC 8259 it takes NaN and Infinity, as Python writes them. Not thread-safe.
 */
final class JsonCursor {
    static final int MAX_DEPTH = 50;

    /** In one row. */
    private static final int MAX_TOKENS = Blocks.MAX_ROW_BYTES / 8;

    private static final int TRUE = 0x65757274;
    private static final int FALS = 0x736C6166;
    private static final int NULL = 0x6C6C756E;

    private final ByteSink text;
    private final byte[] bytes;
    private final int size;
    private int firstOfRow;

    /** Of the row, at any depth. */
    private int keysSeen;

    /** For each key of the last row, by its place there: its token, and where it stood with its quotes and colon. */
    private long[] lastKeys = new long[64];

    long[] tokens;
    int count;
    int at;
    int lines;
    int objects;

    /** Adds a zero to the text, which spares every loop a test for the end. */
    JsonCursor(ByteSink text) {
        this.text = text;
        size = text.size();
        text.put(0);
        bytes = text.array();
        tokens = new long[Math.min(size / 8, 60_000) + 16];
    }

    static boolean isSpace(byte next) {
        return next == ' ' || next == '\n' || next == '\r' || next == '\t';
    }

    /** Passes over white space, and returns the byte after it; at the end, 0. */
    byte peek() {
        byte next = bytes[at];
        while (next <= ' ' && isSpace(next)) {
            lines += next == '\n' ? 1 : 0;
            next = bytes[++at];
        }
        return next;
    }

    boolean hasMore() {
        return peek() != 0 || at < size;
    }

    /** Returns the token of the object that comes next. An {@link UnfitException} leaves {@link #at} on the fault. */
    long row() {
        if (peek() != '{') {
            throw unexpected("an object, in braces");
        }
        firstOfRow = count;
        keysSeen = 0;
        object(1);
        return tokens[firstOfRow];
    }

    /** Whatever else follows on its line shows that the object was closed too early. */
    void requireEndOfRow() {
        while (bytes[at] == ' ' || bytes[at] == '\t' || bytes[at] == ',') {
            at++;
        }
        if (at < size && !isSpace(bytes[at]) && bytes[at] != '{' && TextContent.markLength(bytes, at) == 0) {
            throw unexpected("the end of the line");
        }
    }

    private void add(long token) {
        if (count == tokens.length) {
            if (count - firstOfRow > MAX_TOKENS) {
                throw new UnfitException(
                        String.format(Locale.ROOT, "it has more than the limit of %,d keys and values", MAX_TOKENS));
            }
            // By the look of the text so far, this is the last time.
            tokens = Arrays.copyOf(tokens, Math.clamp(count * 9L / 8 * size / (at + 1), count + count / 4, 2 * count));
        }
        tokens[count++] = token;
    }

    private void object(int depth) {
        int start = at++;
        int index = open(depth);
        objects++;
        if (peek() != '}') {
            do {
                add(key());
                value(depth);
            } while (takeComma('}'));
        }
        close(Token.OBJECT, index, start);
    }

    /** Most rows have the keys of the last. Those are recognised without a search for their end, and get the same token. */
    private long key() {
        byte quote = peek();
        int slot = 2 * keysSeen++;
        if (slot == lastKeys.length) {
            lastKeys = Arrays.copyOf(lastKeys, 2 * slot);
        }
        int length = Token.length(lastKeys[slot + 1]);
        if (length > 0 && Words.equal(bytes, at, Token.start(lastKeys[slot + 1]), length)) {
            at += length;
            return lastKeys[slot];
        }
        if (quote != '"') {
            throw unexpected("a key, in double quotes");
        }
        int start = at;
        int line = lines;
        long key = string();
        if (peek() != ':') {
            throw unexpected("a colon");
        }
        at++;
        lastKeys[slot] = key;
        lastKeys[slot + 1] =
                lines == line && at - start <= ByteSink.SLACK ? Token.of(Token.CELL, start, at) : Token.NULL;
        return key;
    }

    private void array(int depth) {
        int start = at++;
        int index = open(depth);
        if (peek() != ']') {
            do {
                value(depth);
            } while (takeComma(']'));
        }
        close(Token.ARRAY, index, start);
    }

    private int open(int depth) {
        if (depth > MAX_DEPTH) {
            throw new UnfitException("it is nested deeper than the limit of %d levels".formatted(MAX_DEPTH));
        }
        add(Token.NULL);
        return count - 1;
    }

    private void close(int kind, int index, int start) {
        tokens[index] = Token.of(kind, index, count);
        add(Token.of(Token.END, start, ++at));
    }

    private boolean takeComma(char end) {
        byte next = peek();
        if (next != ',' && next != end) {
            throw unexpected("a comma or " + end);
        }
        at += next == ',' ? 1 : 0;
        return next == ',';
    }

    private void value(int depth) {
        byte next = peek();
        if (next == '"') {
            add(string());
        } else if (next == '{') {
            object(depth + 1);
        } else if (next == '[') {
            array(depth + 1);
        } else {
            add(next <= '9' ? number() : word());
        }
    }

    private long word() {
        int word = ByteSink.getInt(bytes, at);
        if (word == NULL && at + 4 <= size) {
            at += 4;
            return Token.NULL;
        }
        int length = word == TRUE ? 4 : word == FALS && bytes[at + 4] == 'e' ? 5 : 0;
        if (length == 0) {
            return special(at);
        }
        at += length;
        return Token.of(Token.BOOLEAN, at - length, at);
    }

    private long special(int start) {
        for (String name : List.of("NaN", "Infinity", "-Infinity")) {
            if (new String(bytes, start, name.length(), ISO_8859_1).equals(name)) {
                at = start + name.length();
                return Token.of(Token.NUMBER, start, at);
            }
        }
        throw unexpected("a value");
    }

    private long number() {
        int start = at;
        int first = bytes[start] == '-' ? start + 1 : start;
        int end = bytes[first] == '0' ? first + 1 : afterDigits(first);
        if (end == first) {
            return special(start);
        }
        if (bytes[end] == '.') {
            end = afterSomeDigits(end + 1);
        }
        if ((bytes[end] | 0x20) == 'e') {
            end = afterSomeDigits(bytes[end + 1] == '-' || bytes[end + 1] == '+' ? end + 2 : end + 1);
        }
        at = end;
        return Token.of(Token.NUMBER, start, end);
    }

    private int afterSomeDigits(int from) {
        int end = afterDigits(from);
        if (end == from) {
            at = from;
            throw unexpected("a digit");
        }
        return end;
    }

    private int afterDigits(int from) {
        for (int next = from; ; next += 8) {
            long others = Words.nonDigits(ByteSink.getLong(bytes, next) ^ Words.ONES * '0');
            if (others != 0) {
                return next + Words.first(others);
            }
        }
    }

    private long string() {
        int start = at + 1;
        int end = afterPlain(start);
        if (bytes[end] != '"') {
            return escaped(start, end);
        }
        at = end + 1;
        return Token.of(Token.STRING, start, end);
    }

    private int afterPlain(int from) {
        for (int next = from; ; next += 8) {
            long word = ByteSink.getLong(bytes, next);
            long marks = Words.equalTo(word, '"') | Words.equalTo(word, '\\') | Words.below(word, ' ');
            if (marks != 0) {
                return next + Words.first(marks);
            }
        }
    }

    /** Adds the string, without its escapes, to the end of the text. */
    private long escaped(int start, int firstStop) {
        int copy = text.size();
        text.put(bytes, start, firstStop - start);
        at = firstStop;
        while (bytes[at] == '\\') {
            int simple = "\"\\/bfnrt".indexOf(bytes[at + 1]);
            if (simple >= 0) {
                text.put("\"\\/\b\f\n\r\t".charAt(simple));
                at += 2;
            } else {
                text.put(Character.toString(codePoint()));
            }
            int from = at;
            at = afterPlain(from);
            text.put(bytes, from, at - from);
        }
        if (bytes[at] != '"') {
            throw unexpected("a closing quote");
        }
        at++;
        return Token.of(Token.STRING, copy, text.size());
    }

    private int codePoint() {
        char first = unit();
        char second = Character.isHighSurrogate(first) && bytes[at] == '\\' ? unit() : 0;
        if (Character.isSurrogate(first) && !Character.isSurrogatePair(first, second)) {
            throw unexpected("both halves of a surrogate pair");
        }
        return second == 0 ? first : Character.toCodePoint(first, second);
    }

    private char unit() {
        int unit = bytes[at + 1] == 'u' ? 0 : -1;
        for (int i = 2; i < 6 && unit >= 0; i++) {
            unit = unit << 4 | Character.digit(bytes[at + i], 16);
        }
        if (unit < 0) {
            throw unexpected("one of JSON's escapes; a backslash is written twice");
        }
        at += 6;
        return (char) unit;
    }

    UnfitException unexpected(String wanted) {
        int lineStart = at;
        while (lineStart > 0 && bytes[lineStart - 1] != '\n') {
            lineStart--;
        }
        int shown = Math.min(at + 20, Words.indexOf(bytes, at, size, '\n'));
        return new UnfitException("it is not valid JSON: column %d %s, where there should be %s"
                .formatted(
                        at - lineStart + 1,
                        at >= size
                                ? "is the end of the text"
                                : shown == at
                                        ? "is the end of the line"
                                        : "has [" + new String(bytes, at, shown - at, UTF_8).strip() + "]",
                        wanted));
    }
}
