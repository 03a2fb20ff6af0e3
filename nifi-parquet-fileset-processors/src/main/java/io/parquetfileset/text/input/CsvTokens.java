package io.parquetfileset.text.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.parquetfileset.parquet.Limits;
import io.parquetfileset.rows.UnfitException;
import io.parquetfileset.rows.Vector;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The cells of a block of CSV, row after row. */
final class CsvTokens extends Tokens {
    private static final Pattern TOTAL = Pattern.compile(
            "(?iu)\\s*((grand|sub)[ -]?)?(totals?|totale|totaal|sum|summe|gesamt(summe|ergebnis)?)\\s*:?\\s*");

    /** The cells of a row that share a line of the processor's cache. */
    private static final int COLUMNS_AT_A_TIME = 8;

    private final Csv csv;
    private final int width;
    private final byte[] firstName;
    private long[] cells = {};

    /** Row {@code i} lies between entries {@code i} and {@code i + 1}. The cells that it lacks are null. */
    private int[] firstCells = new int[64];

    CsvTokens(Csv csv, Blocks.Block block) {
        super(block.bytes());
        this.csv = csv;
        width = csv.columns().size();
        firstName = (csv.header().size() > 1 ? csv.header().getFirst() : "").getBytes(UTF_8);
        CsvCursor cursor = new CsvCursor(text, csv.dialect(), csv.nullTexts());
        while (cursor.hasMore()) {
            // Files that are joined end to end each bring their mark.
            cursor.at += TextContent.markLength(text.array(), cursor.at);
            addRow(cursor);
        }
        lines = cursor.lines;
        cells = cursor.cells;
        if (block.last()) {
            refuseTotal(block.first());
        }
    }

    private void addRow(CsvCursor cursor) {
        int start = cursor.at;
        int line = cursor.lines;
        int first = cursor.count;
        int count = cursor.nextRow();
        if (cursor.unclosed) {
            throw new TextFault(
                    line,
                    "has a quote in %s that is never closed. Mend it, or check that the file is whole."
                            .formatted(name(count - 1)));
        }
        if (cursor.wasEmpty(start)) {
            cursor.count = first;
            return;
        }
        boolean usual = count == width && cursor.strayAfterQuote == 0 && !repeatsHeader(cursor.cells, first);
        if (!usual && fault(cursor, first, count) instanceof String fault) {
            malformed.put(rows, new UnfitException(fault));
            cursor.count = first;
        }
        endRow(line, start, cursor.at);
        firstCells = rows < firstCells.length ? firstCells : Arrays.copyOf(firstCells, 4 * rows);
        firstCells[rows] = cursor.count;
    }

    /** Empty cells past the last column are separators to spare, and a row need not have those that end the header. */
    private @Nullable String fault(CsvCursor cursor, int first, int count) {
        if (cursor.strayAfterQuote > 0) {
            return name(cursor.strayAfterQuote - 1)
                    + " goes on after its closing quote; a quote within quotes is written twice";
        }
        if (count > Limits.COLUMNS
                || IntStream.range(width, count)
                        .anyMatch(cell -> !Token.isBlank(text.array(), cursor.cells[first + cell]))) {
            return "it goes on after the last column, [%s]; check Separator and the quotes"
                    .formatted(csv.columns().getLast());
        }
        int needed = csv.header().isEmpty() ? width : csv.header().size();
        if (count < needed) {
            return "it ends before %s, with %d of %d cells; check Separator and the quotes"
                    .formatted(name(count), count, needed);
        }
        return repeatsHeader(cursor.cells, first) ? "it repeats the header" : null;
    }

    private String name(int index) {
        return index < width ? "column [" + csv.columns().get(index) + "]" : "cell " + (index + 1);
    }

    private boolean repeatsHeader(long[] all, int first) {
        return csv.header().size() > 1
                && Arrays.equals(
                        text.array(), Token.start(all[first]), Token.end(all[first]), firstName, 0, firstName.length)
                && IntStream.range(0, csv.header().size())
                        .allMatch(column -> Token.text(text.array(), all[first + column])
                                .equals(csv.header().get(column)));
    }

    /** A last row of a word such as Total, and then numbers. */
    private void refuseTotal(boolean firstBlock) {
        int last = rows - 1;
        while (malformed.containsKey(last)) {
            last--;
        }
        int row = last;
        if (row < (firstBlock ? 1 : 0)) {
            return;
        }
        byte[] bytes = text.array();
        int[] filled = IntStream.range(0, width)
                .filter(column -> !Token.isBlank(bytes, cell(row, column)))
                .toArray();
        NumberScanner number = new NumberScanner();
        if (filled.length > 1
                && TOTAL.matcher(Token.text(bytes, cell(row, filled[0]))).matches()
                && !csv.declared().test(csv.columns().get(filled[0]))
                && Arrays.stream(filled)
                        .skip(1)
                        .allMatch(column -> number.scan(bytes, cell(row, column), '.')
                                || number.scan(bytes, cell(row, column), ','))) {
            malformed.put(
                    row,
                    new UnfitException(
                            "it looks like a total of the rows above; if it is data, declare %s as STRING in Column Types"
                                    .formatted(name(filled[0]))));
            Arrays.fill(cells, firstCells[row], firstCells[row + 1], Token.NULL);
        }
    }

    private long cell(int row, int column) {
        int index = firstCells[row] + column;
        return index < firstCells[row + 1] ? cells[index] : Token.NULL;
    }

    @Override
    void survey(Survey table) {
        Survey.Look look = new Survey.Look(text.array());
        for (int column = 0; column < width; column++) {
            Survey survey = table.field(csv.columns().get(column));
            for (int row = 0; row < rows; row++) {
                look.line = line(row);
                survey.add(cell(row, column), look);
            }
        }
    }

    @Override
    int rowsAtATime(ColumnPlan.Struct table) {
        return Math.max(1, CELLS_AT_A_TIME / width);
    }

    @Override
    Vector[] read(ColumnPlan.Struct table, int from, int to, CellReader reader) {
        long[][] tokens = new long[Math.min(width, COLUMNS_AT_A_TIME)][to - from];
        int[] rowOf = new int[to - from];
        Arrays.setAll(rowOf, row -> row);
        Vector[] columns = new Vector[width];
        for (int first = 0; first < width; first += tokens.length) {
            int count = Math.min(tokens.length, width - first);
            gather(first, count, from, to, tokens);
            for (int i = 0; i < count; i++) {
                columns[first + i] =
                        reader.read((ColumnPlan.Scalar) table.fields().get(first + i), tokens[i], rowOf);
            }
        }
        return columns;
    }

    private void gather(int firstColumn, int count, int from, int to, long[][] into) {
        for (int row = from; row < to; row++) {
            int start = firstCells[row] + firstColumn;
            int present = firstCells[row + 1] - start;
            for (int i = 0; i < count; i++) {
                into[i][row - from] = i < present ? cells[start + i] : Token.NULL;
            }
        }
    }

    @Override
    Map<String, @Nullable Object> values(int row) {
        Map<String, @Nullable Object> values = new LinkedHashMap<>();
        for (int column = 0; column < width; column++) {
            long cell = cell(row, column);
            values.put(csv.columns().get(column), cell == Token.NULL ? null : Token.text(text.array(), cell));
        }
        return values;
    }
}
