package io.parquetfileset.pattern;

import io.parquetfileset.schema.ColumnType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One element of a path pattern. */
sealed interface Token {
    record Literal(String text) implements Token {}

    /** {@code ?} or {@code [...]}: one character, in or outside the ranges, which are pairs of code points. */
    record OneOf(List<Integer> ranges, boolean negated) implements Token {
        boolean accepts(int character) {
            for (int i = 0; i < ranges.size(); i += 2) {
                if (character >= ranges.get(i) && character <= ranges.get(i + 1)) {
                    return !negated;
                }
            }
            return negated;
        }
    }

    enum Mark implements Token {
        STAR,
        GLOBSTAR,
        SLASH
    }

    /** A place in the path that stands for a column. */
    sealed interface Capture extends Token {
        String column();
    }

    record Whole(String column, @Nullable ColumnType declared) implements Capture {}

    record Dated(String column, DateParts parts) implements Capture {}

    record Bucketed(String column, int buckets) implements Capture {}
}
