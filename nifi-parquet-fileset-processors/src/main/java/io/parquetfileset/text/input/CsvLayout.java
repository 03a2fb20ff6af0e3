package io.parquetfileset.text.input;

import io.parquetfileset.parquet.Limits;
import io.parquetfileset.rows.ByteSink;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * What the first rows of a file look like in one dialect: where its table begins, and how well they bear that out.
 *
 * @param titles how many rows stand above the table
 * @param score how many of the table's rows have the commonest number of cells
 * @param doubtful whether the first row could as well be a title as the header
 */
record CsvLayout(CsvDialect dialect, List<Row> rows, int titles, int score, boolean doubtful) {
    private static final int SAMPLE_ROWS = 64;
    private static final int MAX_TITLES = 20;
    private static final Pattern YEAR = Pattern.compile("\\s*(19|20)\\d\\d\\s*");

    /** A row that is not empty. {@code end} and {@code lines} count from the start of the text to its end. */
    record Row(List<String> cells, boolean wellQuoted, boolean afterEmptyRow, int end, int lines) {
        /** As a title is, and a column's name seldom. */
        boolean isSentence() {
            return cells.getFirst().strip().matches(".*(\\s.*\\s|[:#]|\\s\\d).*");
        }

        long filled() {
            return cells.stream().filter(cell -> !cell.isBlank()).count();
        }

        long count(Predicate<String> known) {
            return cells.stream().map(String::strip).filter(known).count();
        }

        boolean hasAny(Predicate<String> known) {
            return count(known) > 0;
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
        if (header && width == 0) {
            return ofOneColumn(dialect, rows, known);
        }
        int titles = header ? titles(rows, width, known) : 0;
        int score = (int) rows.stream()
                .skip(titles)
                .filter(row -> row.cells().size() == width && row.wellQuoted())
                .count();
        CsvLayout layout = new CsvLayout(dialect, rows, titles, score, false);
        if (header && layout.groupsNamesBelow() && layout.first().count(known) < 2) {
            Row below = rows.get(titles + 1);
            if (below.count(known) > 1 || !layout.first().hasAny(known)) {
                return new CsvLayout(dialect, rows, titles + 1, score, below.count(known) < 2);
            }
        }
        if (titles == 0 || layout.first().count(known) > 1) {
            return layout;
        }
        // The titles may be the header and the first values of a single column, or of one with remarks beside it.
        boolean table = layout.isRegular() && !layout.startsWithData();
        if (table && layout.first().afterEmptyRow()) {
            return layout;
        }
        if (table && score > titles) {
            return new CsvLayout(
                    dialect,
                    rows,
                    titles,
                    score,
                    !layout.hasNamesOverValues() && !rows.getFirst().isSentence());
        }
        return new CsvLayout(dialect, rows, 0, rows.getFirst().cells().size() > 1 ? score : 0, false);
    }

    /** Only a known name shows where such a table begins. An empty row after the first may set off a title, or be a null. */
    private static CsvLayout ofOneColumn(CsvDialect dialect, List<Row> rows, Predicate<String> known) {
        OptionalInt named = IntStream.range(0, Math.min(MAX_TITLES + 1, rows.size()))
                .filter(row -> rows.get(row).hasAny(known))
                .findFirst();
        boolean doubtful = named.isEmpty()
                && rows.size() > 2
                && rows.get(1).afterEmptyRow()
                && !rows.get(2).afterEmptyRow();
        return new CsvLayout(dialect, rows, named.orElse(doubtful ? 1 : 0), 0, doubtful);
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
            long named = row.count(known);
            if (!title
                    || (named > 0 && rows.stream().limit(MAX_TITLES).noneMatch(other -> other.count(known) > named))) {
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

    /** Whether the first row has a number or a date over another. Years and positions may be names. */
    boolean startsWithData() {
        List<String> numbers = first().cells().stream()
                .filter(cell -> kind(cell) == Kind.NUMBER)
                .map(String::strip)
                .toList();
        boolean positions = numbers.size() > 1
                && numbers.equals(IntStream.range(0, numbers.size())
                        .mapToObj(Integer::toString)
                        .toList());
        return !positions
                && anyColumn((name, below) -> kind(name) != Kind.TEXT
                        && kind(name) == kind(below)
                        && (!YEAR.matcher(name).matches() || YEAR.matcher(below).matches()));
    }

    /** As a spreadsheet's merged cells are saved: gaps in the first row, names in the next, and then values. */
    private boolean groupsNamesBelow() {
        if (rows.size() < titles + 3) {
            return false;
        }
        List<String> below = rows.get(titles + 1).cells();
        return first().cells().stream().dropWhile(String::isBlank).anyMatch(String::isBlank)
                && below.size() == first().cells().size()
                && below.stream().allMatch(cell -> !cell.isBlank() && kind(cell) == Kind.TEXT)
                && rows.get(titles + 2).cells().stream().anyMatch(cell -> !cell.isBlank() && kind(cell) != Kind.TEXT);
    }

    private boolean hasNamesOverValues() {
        return anyColumn((name, below) -> kind(name) == Kind.TEXT && !name.isBlank() && kind(below) != Kind.TEXT);
    }

    /** Tests each cell of the first row with the one below it, or with itself where there is no other row. */
    private boolean anyColumn(java.util.function.BiPredicate<String, String> test) {
        List<String> first = first().cells();
        List<String> next = rows.get(Math.min(titles + 1, rows.size() - 1)).cells();
        return IntStream.range(0, Math.min(first.size(), next.size()))
                .anyMatch(i -> test.test(first.get(i), next.get(i)));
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
