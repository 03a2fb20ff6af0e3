package io.parquetfileset.text.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.parquetfileset.rows.ByteSink;
import io.parquetfileset.rows.UnfitException;
import io.parquetfileset.rows.Vector;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.util.Arrays;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The rows of one block, as {@link Token}s. One thread makes them; afterwards they are only read. */
abstract sealed class Tokens permits CsvTokens, JsonTokens {
    static final int CELLS_AT_A_TIME = 1 << 20;

    /** The field of an invalid row that holds its text, where that could not be taken apart. */
    static final String UNPARSED = "_text";

    /** The block, and after it the cells that had escapes, without them. */
    final ByteSink text;

    /** Why some rows are not rows of this table. They hold only nulls. */
    final NavigableMap<Integer, UnfitException> malformed = new TreeMap<>();

    int rows;

    /** The line ends that have been passed. */
    int lines;

    /** For each row its line, its start and its end. */
    private int[] places = new int[3 * 64];

    Tokens(ByteSink text) {
        this.text = text;
        requireUtf8(text.array(), text.size());
    }

    static void requireUtf8(byte[] bytes, int size) {
        if (Words.isAscii(bytes, size)) {
            return;
        }
        CharsetDecoder decoder = UTF_8.newDecoder();
        ByteBuffer in = ByteBuffer.wrap(bytes, 0, size);
        CharBuffer out = CharBuffer.allocate(Math.min(8192, size + 2));
        CoderResult result;
        do {
            result = decoder.decode(in, out.clear(), true);
        } while (result.isOverflow());
        if (result.isError()) {
            throw new TextFault(Words.count(bytes, 0, in.position(), '\n'), TextContent.undecodable(UTF_8));
        }
    }

    final void endRow(int line, int start, int end) {
        if (3 * rows == places.length) {
            places = Arrays.copyOf(places, 4 * places.length);
        }
        places[3 * rows] = line;
        places[3 * rows + 1] = start;
        places[3 * rows + 2] = end;
        rows++;
    }

    /** Where the row starts, from 0 for the block's first line. */
    final int line(int row) {
        return places[3 * row];
    }

    private int start(int row) {
        return places[3 * row + 1];
    }

    final String source(int row) {
        return new String(text.array(), start(row), places[3 * row + 2] - start(row), UTF_8).strip();
    }

    /** Adds what the rows show to {@code table}, which has a field for each column. */
    abstract void survey(Survey table);

    /** How many rows to make vectors of at a time, so that their nulls stay within a few megabytes. */
    abstract int rowsAtATime(ColumnPlan.Struct table);

    /** A vector for each of the table's fields. */
    abstract Vector[] read(ColumnPlan.Struct table, int from, int to, CellReader reader);

    /** The values of a row that is not malformed, as the text has them. */
    abstract Map<String, @Nullable Object> values(int row);
}
