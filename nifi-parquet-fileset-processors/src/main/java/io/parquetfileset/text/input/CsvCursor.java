package io.parquetfileset.text.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.parquetfileset.parquet.Limits;
import io.parquetfileset.rows.ByteSink;
import java.util.Arrays;
import java.util.List;

/** Goes through the rows of RFC 4180, and adds their cells to one array. Not thread-safe. */
final class CsvCursor {
    private final ByteSink text;
    private final byte[] bytes;
    private final int size;
    private final char separator;
    private final boolean padded;
    private final byte[][] nullTexts;

    long[] cells;
    int count;
    int at;
    int lines;

    /** Of the last row: the cell, from 1, that goes on after its closing quote; else 0. */
    int strayAfterQuote;

    /** Whether the text ended within quotes. */
    boolean unclosed;

    /** Adds a line end to the text, which spares every loop a test for the end. */
    CsvCursor(ByteSink text, CsvDialect dialect, List<String> nullTexts) {
        this.text = text;
        size = text.size();
        text.put('\n');
        bytes = text.array();
        separator = dialect.separator();
        padded = dialect.padded();
        this.nullTexts = nullTexts.stream().map(each -> each.getBytes(UTF_8)).toArray(byte[][]::new);
        cells = new long[Math.min(size / 7, 60_000) + 16];
    }

    boolean hasMore() {
        return at < size;
    }

    /** Returns how many cells the row has added, which is at most one past the limit on columns. */
    int nextRow() {
        int first = count;
        int next = at;
        strayAfterQuote = 0;
        do {
            while (padded && bytes[next] == ' ') {
                next++;
            }
            long cell;
            if (bytes[next] == separator) {
                cell = Token.NULL;
            } else if (bytes[next] == '"') {
                cell = quoted(next + 1, count - first + 1);
                next = at;
            } else {
                int start = next;
                next = endOfCell(start);
                cell = next == start || (nullTexts.length > 0 && isNullText(start, next))
                        ? Token.NULL
                        : Token.of(Token.CELL, start, next);
            }
            if (count - first <= Limits.COLUMNS) {
                add(cell);
            }
        } while (bytes[next++] == separator);
        at = bytes[next - 1] == '\r' && bytes[next] == '\n' ? next + 1 : next;
        lines++;
        return count - first;
    }

    void add(long cell) {
        if (count == cells.length) {
            // By the look of the rows so far, this is the last time.
            cells = Arrays.copyOf(cells, Math.clamp(count * 9L / 8 * size / (at + 1), count + count / 4, 8 * count));
        }
        cells[count++] = cell;
    }

    private int endOfCell(int from) {
        int next = from;
        while (true) {
            long word = ByteSink.getLong(bytes, next);
            long marks = Words.equalTo(word, separator) | Words.below(word, '\r' + 1);
            if (marks == 0) {
                next += 8;
                continue;
            }
            next += Words.first(marks);
            if (bytes[next] == separator || bytes[next] == '\n' || bytes[next] == '\r') {
                return next;
            }
            next++;
        }
    }

    /** Leaves {@link #at} on what ends the cell. */
    private long quoted(int start, int number) {
        int end = start;
        boolean doubled = false;
        while (end < size) {
            long word = ByteSink.getLong(bytes, end);
            long marks = Words.equalTo(word, '"') | Words.equalTo(word, '\n');
            end += Words.first(marks);
            if (marks == 0 || end >= size) {
                continue;
            }
            if (bytes[end] == '"' && bytes[end + 1] != '"') {
                break;
            }
            doubled |= bytes[end] == '"';
            lines += bytes[end] == '"' ? 0 : 1;
            end += bytes[end] == '"' ? 2 : 1;
        }
        if (end >= size) {
            unclosed = true;
            at = size;
            return Token.NULL;
        }
        at = bytes[end + 1] == separator ? end + 1 : endOfCell(end + 1);
        if (at > end + 1 && strayAfterQuote == 0 && !Token.isBlank(bytes, Token.of(Token.CELL, end + 1, at))) {
            strayAfterQuote = number;
        }
        return doubled
                ? undoubled(start, end)
                : Token.of(end == start || isNullText(start, end) ? Token.QUOTED_NULL : Token.CELL, start, end);
    }

    private long undoubled(int start, int end) {
        int copy = text.size();
        int from = start;
        while (from < end) {
            int quote = Words.indexOf(bytes, from, end, '"');
            text.putPadded(bytes, from, Math.min(end, quote + 1) - from);
            from = quote + 2;
        }
        return Token.of(Token.CELL, copy, text.size());
    }

    private boolean isNullText(int start, int end) {
        for (byte[] each : nullTexts) {
            if (each.length == end - start && Arrays.equals(bytes, start, end, each, 0, each.length)) {
                return true;
            }
        }
        return false;
    }

    /** Whether the row that began at {@code start} has nothing but blanks and separators. */
    boolean wasEmpty(int start) {
        for (int i = start; i < at; i++) {
            if (bytes[i] != separator && bytes[i] != ' ' && bytes[i] != '\t' && bytes[i] != '\n' && bytes[i] != '\r') {
                return false;
            }
        }
        return true;
    }
}
