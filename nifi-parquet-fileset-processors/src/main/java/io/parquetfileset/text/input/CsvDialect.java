package io.parquetfileset.text.input;

/**
 * How one file parts its cells. A quote counts only at the start of a cell.
 *
 * @param padded whether blanks after a separator belong to it
 */
record CsvDialect(char separator, boolean padded) {
    private static final int USUAL_ROW = 8 << 10;

    /** As {@link Syntax#endOfRows}. It looks only at quotes, and agrees with {@link CsvCursor} on each. */
    int endOfRows(byte[] bytes, int size) {
        int near = endOfRows(bytes, size, size - USUAL_ROW);
        return near > 0 ? near : endOfRows(bytes, size, 0);
    }

    /** Quotes count from the start, but line ends are looked for only from {@code earliest} on. */
    private int endOfRows(byte[] bytes, int size, int earliest) {
        int end = 0;
        int at = 0;
        while (at < size) {
            int quote = Words.indexOf(bytes, at, size, '"');
            while (quote < size && !startsCell(bytes, quote)) {
                quote = Words.indexOf(bytes, quote + 1, size, '"');
            }
            // What follows a last carriage return is not known yet.
            for (int i = quote - 1; i >= Math.max(at, earliest); i--) {
                if (bytes[i] == '\n' || (bytes[i] == '\r' && i + 1 < size)) {
                    end = i + 1;
                    break;
                }
            }
            at = quote;
            do {
                at = Words.indexOf(bytes, at + 1, size, '"') + 1;
            } while (at < size && bytes[at] == '"');
        }
        return end;
    }

    private boolean startsCell(byte[] bytes, int quote) {
        int before = quote - 1;
        while (padded && before >= 0 && bytes[before] == ' ') {
            before--;
        }
        if (before >= 2
                && TextContent.markLength(bytes, before - 2) > 0
                && (before == 2 || bytes[before - 3] == '\n' || bytes[before - 3] == '\r')) {
            return true;
        }
        return before < 0 || bytes[before] == separator || bytes[before] == '\n' || bytes[before] == '\r';
    }
}
