package io.parquetfileset.text.input;

import io.parquetfileset.rows.ByteSink;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** JSON objects, one after another or in an array. */
enum JsonLayout implements Syntax {
    SEQUENCE,
    ARRAY;

    @Override
    public int endOfRows(byte[] bytes, int size, boolean first) {
        int between = this == SEQUENCE ? betweenLines(bytes, size) : 0;
        return between > 0 ? between : byDepth(bytes, size, first);
    }

    /** No string holds a line end, and no two objects inside another lack a comma, so this can only be between rows. */
    private static int betweenLines(byte[] bytes, int size) {
        for (int at = size - 1; at > 1; at--) {
            if (bytes[at] == '{' && bytes[at - 1] == '\n') {
                int before = at - 2;
                while (before > 0 && JsonCursor.isSpace(bytes[before])) {
                    before--;
                }
                if (bytes[before] == '}') {
                    return at;
                }
            }
        }
        return 0;
    }

    private int byDepth(byte[] bytes, int size, boolean first) {
        int depth = this == ARRAY && first ? -1 : 0;
        int end = 0;
        int at = 0;
        while (at < size) {
            byte next = bytes[at++];
            if (next == '"') {
                at = afterString(bytes, at, size);
            } else if ((next | 0x20) == '{') {
                depth++;
            } else if ((next | 0x20) == '}' && --depth == 0 && next == '}') {
                end = at;
            }
        }
        return end;
    }

    private static int afterString(byte[] bytes, int from, int size) {
        int at = from;
        while (at < size) {
            long word = ByteSink.getLong(bytes, at);
            long marks = Words.equalTo(word, '"') | Words.equalTo(word, '\\');
            at += Words.first(marks);
            if (marks != 0 && bytes[at] == '"') {
                break;
            }
            at += marks == 0 ? 0 : 2;
        }
        return at + 1;
    }

    @Override
    public Tokens tokenize(Blocks.Block block) {
        return new JsonTokens(this, block);
    }

    @Override
    public @Nullable List<String> columns() {
        return null;
    }

    @Override
    public boolean mayGroupByPoints() {
        return false;
    }
}
