package io.parquetfileset.text.input;

import com.fasterxml.jackson.core.JsonProcessingException;
import io.parquetfileset.rows.UnfitException;
import io.parquetfileset.rows.Vector;
import io.parquetfileset.schema.Json;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The tokens of a block of JSON. */
final class JsonTokens extends Tokens {
    private final int size;
    private final long[] tokens;
    private final int objects;

    /** Each row's object. */
    private long[] roots = new long[64];

    JsonTokens(JsonLayout layout, Blocks.Block block) {
        super(block.bytes());
        size = text.size();
        JsonCursor cursor = new JsonCursor(text);
        if (layout == JsonLayout.ARRAY) {
            try {
                readArray(cursor, block);
            } catch (UnfitException e) {
                throw new TextFault(
                        cursor.lines,
                        "is invalid: %s. Mend it, or check that the file is whole.".formatted(e.getMessage()));
            }
        } else {
            while (cursor.hasMore()) {
                readLine(cursor);
            }
        }
        tokens = cursor.tokens;
        objects = cursor.objects;
        lines = cursor.lines;
    }

    /** Every block but the first begins just after a row. One array may follow another. */
    private void readArray(JsonCursor cursor, Blocks.Block block) {
        boolean inside = !block.first();
        while (cursor.hasMore() || (inside && block.last())) {
            byte next = cursor.peek();
            if (inside ? next != ',' && next != ']' : next != '[') {
                throw cursor.unexpected(inside ? "a comma or ]" : "nothing more");
            }
            cursor.at++;
            inside = next != ']';
            if (next == ',' || (next == '[' && cursor.peek() != ']')) {
                cursor.peek();
                int line = cursor.lines;
                int start = cursor.at;
                addRow(cursor.row(), line, start, cursor.at);
            }
        }
    }

    /** What is not an object is one malformed row, up to the next line that starts with a brace. */
    private void readLine(JsonCursor cursor) {
        int ignored = cursor.peek() == ',' ? 1 : TextContent.markLength(text.array(), cursor.at);
        if (ignored > 0) {
            cursor.at += ignored;
            return;
        }
        int start = cursor.at;
        int line = cursor.lines;
        int count = cursor.count;
        try {
            long root = cursor.row();
            int end = cursor.at;
            cursor.requireEndOfRow();
            addRow(root, line, start, end);
        } catch (UnfitException e) {
            byte[] bytes = text.array();
            int end = start;
            do {
                end = Math.min(size, Words.indexOf(bytes, end, size, '\n') + 1);
            } while (end < size && bytes[end] != '{');
            malformed.put(
                    rows,
                    cursor.lines == line
                            ? e
                            : new UnfitException(
                                    e.getMessage() + ", %d lines further on".formatted(cursor.lines - line)));
            cursor.count = count;
            cursor.at = end;
            cursor.lines = line + Words.count(bytes, start, end, '\n');
            addRow(Token.NULL, line, start, end);
        }
    }

    private void addRow(long root, int line, int start, int end) {
        roots = rows < roots.length ? roots : Arrays.copyOf(roots, 4 * rows);
        roots[rows] = root;
        endRow(line, start, end);
    }

    /** The index of the token after the value at {@code index}. */
    static int after(long[] tokens, int index) {
        return Token.isNested(tokens[index]) ? Token.end(tokens[index]) + 1 : index + 1;
    }

    @Override
    void survey(Survey table) {
        Survey.Look look = new Survey.Look(text.array());
        for (int row = 0; row < rows; row++) {
            look.line = line(row);
            survey(roots[row], table, look);
        }
    }

    private void survey(long token, Survey survey, Survey.Look look) {
        survey.add(token, look);
        if (Token.kind(token) == Token.OBJECT) {
            for (int at = Token.start(token) + 1; at < Token.end(token); at = after(tokens, at + 1)) {
                survey(tokens[at + 1], survey.member(look.key(tokens[at])), look);
            }
        } else if (Token.kind(token) == Token.ARRAY) {
            for (int at = Token.start(token) + 1; at < Token.end(token); at = after(tokens, at)) {
                survey(tokens[at], survey.element(), look);
            }
        }
    }

    /** Every object has a place for each field of its struct, however few it holds. */
    @Override
    int rowsAtATime(ColumnPlan.Struct table) {
        long cells = (long) (objects + malformed.size()) * table.widestStruct();
        return Math.clamp((long) rows * CELLS_AT_A_TIME / Math.max(1, cells), 1, Math.max(1, rows));
    }

    @Override
    Vector[] read(ColumnPlan.Struct table, int from, int to, CellReader reader) {
        return new JsonReader(text.array(), tokens, reader)
                .fields(
                        table,
                        Arrays.copyOfRange(roots, from, to),
                        IntStream.range(0, to - from).toArray());
    }

    @Override
    Map<String, @Nullable Object> values(int row) {
        Map<String, @Nullable Object> values = new LinkedHashMap<>();
        try {
            ((Map<?, ?>) Json.values(source(row))).forEach((key, value) -> values.put(key.toString(), value));
        } catch (JsonProcessingException e) {
            values.put(UNPARSED, source(row));
        }
        return values;
    }
}
