package io.parquetfileset.text.input;

import java.util.List;
import java.util.function.Predicate;

/**
 * CSV below its header.
 *
 * @param header the header's cells as they stand, up to its last name; empty without one
 * @param declared whether the user has given a column its type, and so knows what it holds
 */
record Csv(
        CsvDialect dialect,
        List<String> columns,
        List<String> header,
        List<String> nullTexts,
        Predicate<String> declared)
        implements Syntax {
    @Override
    public int endOfRows(byte[] bytes, int size, boolean first) {
        int end = dialect.endOfRows(bytes, size);
        // The last row may be a total, so one that only empty rows follow waits for the next block.
        int filled = size;
        while (filled > 0 && (JsonCursor.isSpace(bytes[filled - 1]) || bytes[filled - 1] == dialect.separator())) {
            filled--;
        }
        return filled > end || filled == 0 ? end : dialect.endOfRows(bytes, filled);
    }

    @Override
    public Tokens tokenize(Blocks.Block block) {
        return new CsvTokens(this, block);
    }

    @Override
    public boolean mayGroupByPoints() {
        return dialect.separator() == ';' || dialect.separator() == '\t';
    }
}
