package io.parquetfileset.pattern;

import static java.util.Objects.requireNonNull;

import io.parquetfileset.schema.FileSetException;
import java.time.DateTimeException;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Matches one name against the tokens of one path segment. Captures take the shortest text that lets the rest match. */
final class SegmentMatcher {
    private final List<Token> tokens;
    private final String name;
    /** Places already found not to match, which keeps many stars from taking exponential time. */
    private final BitSet dead = new BitSet();

    private final int[] starts;

    private SegmentMatcher(List<Token> tokens, String name) {
        this.tokens = tokens;
        this.name = name;
        starts = new int[tokens.size() + 1];
    }

    /** {@code facts} with what the name adds, or null if it does not match. */
    static @Nullable PathFacts match(List<Token> tokens, String name, boolean folder, PathFacts facts) {
        SegmentMatcher matcher = new SegmentMatcher(tokens, name);
        return matcher.matches(0, 0) ? matcher.captured(folder, facts) : null;
    }

    /** {@code facts} with the column of a {@code key=value} folder. */
    static PathFacts keyValue(String name, PathFacts facts) {
        return PathText.keyOf(name) instanceof String key
                ? facts.with(new PathFacts.Value(key, PathText.decode(name.substring(name.indexOf('=') + 1)), null))
                : facts;
    }

    private boolean matches(int index, int at) {
        starts[index] = at;
        if (index == tokens.size()) {
            return at == name.length();
        }
        int place = index * (name.length() + 1) + at;
        if (dead.get(place)) {
            return false;
        }
        Token token = tokens.get(index);
        boolean found = switch (token) {
            case Token.Literal literal ->
                name.startsWith(literal.text(), at)
                        && matches(index + 1, at + literal.text().length());
            case Token.OneOf oneOf ->
                at < name.length()
                        && oneOf.accepts(name.codePointAt(at))
                        && matches(index + 1, name.offsetByCodePoints(at, 1));
            default -> stretches(token, index, at);
        };
        dead.set(place, !found);
        return found;
    }

    private boolean stretches(Token token, int index, int at) {
        boolean mayBeEmpty = token instanceof Token.Mark || (at == name.length() && name.endsWith("="));
        for (int end = index + 1 == tokens.size()
                        ? name.length()
                        : token instanceof Token.Capture ? PathText.afterMarker(name, at) : at;
                end <= name.length();
                end++) {
            if ((end > at || mayBeEmpty) && hasShape(token, at, end) && matches(index + 1, end)) {
                return true;
            }
        }
        return false;
    }

    private boolean hasShape(Token token, int from, int to) {
        if (token instanceof Token.Mark || token instanceof Token.Whole) {
            return to == name.length() || !Character.isLowSurrogate(name.charAt(to));
        }
        String text = name.substring(from, to);
        return PathText.decode(text) == null
                || (token instanceof Token.Dated dated ? dated.parts().parse(text) != null : text.matches("\\d{1,9}"));
    }

    private PathFacts captured(boolean folder, PathFacts before) {
        PathFacts facts = before;
        int value = name.indexOf('=') + 1;
        boolean valueTaken = false;
        for (int i = 0; i < tokens.size(); i++) {
            if (tokens.get(i) instanceof Token.Capture capture) {
                facts = add(capture, name.substring(starts[i], starts[i + 1]), facts);
                valueTaken |= starts[i + 1] >= value;
            }
        }
        return folder && !valueTaken ? keyValue(name, facts) : facts;
    }

    private PathFacts add(Token.Capture capture, String spelled, PathFacts facts) {
        String column = capture.column();
        String text = PathText.decode(spelled);
        return switch (capture) {
            case Token.Whole whole -> facts.with(new PathFacts.Value(column, text, whole.declared()));
            case Token.Bucketed bucketed ->
                facts.with(
                        new PathFacts.Bucket(column, bucketed.buckets(), text == null ? -1 : Integer.parseInt(text)));
            case Token.Dated dated ->
                text == null
                        ? facts.with(new PathFacts.Value(column, null, null))
                        : validDate(
                                facts.withParts(
                                        column, requireNonNull(dated.parts().parse(spelled))),
                                column);
        };
    }

    private PathFacts validDate(PathFacts facts, String column) {
        try {
            if (facts.all().getLast() instanceof PathFacts.Period period
                    && period.span().start() != null) {
                period.span().end();
            }
            return facts;
        } catch (DateTimeException e) {
            throw new FileSetException(
                    "[%s] is not part of a real date for column [%s]. Rename it, or narrow the File Filter"
                            .formatted(name, column),
                    e);
        }
    }
}
