package io.parquetfileset.text.input;

import io.parquetfileset.parquet.Limits;
import io.parquetfileset.rows.ByteSink;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * What the first rows of a file look like in one dialect: where its table begins, and how well they bear that out.
 *
 * @param titles how many rows stand above the table
 * @param score how many of the table's rows have the commonest number of cells
 */
record CsvLayout(CsvDialect dialect, List<Row> rows, int titles, int score) {
    private static final int SAMPLE_ROWS = 64;
    private static final int MAX_TITLES = 20;

    /** A row that is not empty. {@code end} and {@code lines} count from the start of the text to its end. */
    record Row(List<String> cells, boolean wellQuoted, boolean afterEmptyRow, int end, int lines) {
        long filled() {
            return cells.stream().filter(cell -> !cell.isBlank()).count();
        }

        boolean hasAny(Predicate<String> known) {
            return cells.stream().map(String::strip).anyMatch(known);
        }
    }

    private enum Kind {
        NUMBER,
        MOMENT,
        TEXT
    }

    /** {@code known} are the names that the target or the user has for columns. */
    static CsvLayout of(ByteSink head, boolean whole, CsvDialect dialect, boolean header, Predicate<String> known) {
        List<Row> rows = sample(head, whole, dialect);
        int width = rows.stream()
                .map(row -> row.cells().size())
                .filter(size -> size > 1)
                .collect(Collectors.groupingBy(size -> size, LinkedHashMap::new, Collectors.counting()))
                .entrySet()
                .stream()
                .max(Map.Entry.comparingByValue())
                .map(Map.Entry::getKey)
                .orElse(0);
        int titles = header ? titles(rows, width, known) : 0;
        int score = (int) rows.stream()
                .skip(titles)
                .filter(row -> row.cells().size() == width && row.wellQuoted())
                .count();
        CsvLayout layout = new CsvLayout(dialect, rows, titles, score);
        // Otherwise the titles may be the header and the first values of a single column.
        boolean borneOut = titles == 0
                || layout.first().hasAny(known)
                || (layout.isRegular()
                        && !layout.startsWithData()
                        && (score > titles || layout.first().afterEmptyRow()));
        return borneOut
                ? layout
                : new CsvLayout(dialect, rows, 0, rows.getFirst().cells().size() > 1 ? score : 0);
    }

    private static List<Row> sample(ByteSink head, boolean whole, CsvDialect dialect) {
        ByteSink text = new ByteSink(head.size() + 1);
        text.put(head.array(), 0, head.size());
        CsvCursor cursor = new CsvCursor(text, dialect, List.of());
        List<Row> rows = new ArrayList<>();
        boolean afterEmptyRow = false;
        while (cursor.hasMore() && rows.size() < SAMPLE_ROWS) {
            int start = cursor.at;
            cursor.count = 0;
            int count = cursor.nextRow();
            if (cursor.unclosed || (!whole && !cursor.hasMore() && count <= Limits.COLUMNS)) {
                break;
            }
            boolean empty = cursor.wasEmpty(start);
            if (!empty) {
                rows.add(new Row(
                        Arrays.stream(cursor.cells, 0, count)
                                .mapToObj(cell -> Token.text(text.array(), cell))
                                .toList(),
                        cursor.strayAfterQuote == 0,
                        afterEmptyRow,
                        Math.min(cursor.at, head.size()),
                        cursor.lines));
            }
            afterEmptyRow = empty;
        }
        return rows;
    }

    private static int titles(List<Row> rows, int width, Predicate<String> known) {
        long fullest = rows.stream().mapToLong(Row::filled).max().orElse(0);
        int titles = 0;
        while (titles < Math.min(MAX_TITLES, rows.size() - 1)) {
            Row row = rows.get(titles);
            boolean otherWidth = row.cells().size() != width;
            boolean setApart = rows.stream().skip(titles + 1L).limit(4).anyMatch(Row::afterEmptyRow);
            String first = row.cells().getFirst();
            boolean title = first.isBlank()
                    ? row.filled() == 1 && fullest > 2
                    : (row.filled() == 1 && fullest > 1)
                            || 3 * row.filled() <= fullest
                            || (setApart && (2 * row.filled() <= fullest || (otherWidth && width > 0)))
                            || (first.startsWith("#") && otherWidth && width > 0);
            if (!title || (row.hasAny(known) && !otherWidth)) {
                break;
            }
            titles++;
        }
        return titles;
    }

    /** The header, or without one the first row of data. */
    Row first() {
        return rows.get(titles);
    }

    /** Whether most rows have the same number of cells, and more than one. */
    boolean isRegular() {
        return 2 * score > rows.size() - titles;
    }

    /** Whether there is a blank after each separator of the header. */
    boolean isPadded() {
        return score > 0
                && dialect.separator() != '\t'
                && first().cells().size() > 1
                && first().cells().stream().skip(1).allMatch(cell -> cell.startsWith(" "));
    }

    /** Whether the first row has numbers or dates just where the next one has. Years and positions may be names. */
    boolean startsWithData() {
        List<String> first = first().cells();
        List<String> next = rows.get(Math.min(titles + 1, rows.size() - 1)).cells();
        List<String> typed = first.stream()
                .filter(cell -> kind(cell) != Kind.TEXT)
                .map(String::strip)
                .toList();
        boolean years = typed.stream().allMatch(cell -> cell.matches("(19|20)\\d\\d"));
        boolean positions = typed.size() > 1
                && typed.equals(IntStream.range(0, typed.size())
                        .mapToObj(Integer::toString)
                        .toList());
        return !years
                && !positions
                && IntStream.range(0, Math.min(first.size(), next.size()))
                        .allMatch(i -> first.get(i).isBlank()
                                || next.get(i).isBlank()
                                || kind(first.get(i)) == kind(next.get(i)));
    }

    private static Kind kind(String cell) {
        ByteSink text = new ByteSink(cell.length());
        text.put(cell);
        long token = Token.of(Token.CELL, 0, text.size());
        NumberScanner number = new NumberScanner();
        if (number.scan(text.array(), token, '.') || number.scan(text.array(), token, ',')) {
            return Kind.NUMBER;
        }
        return new MomentScanner().scan(text.array(), token) ? Kind.MOMENT : Kind.TEXT;
    }
}
