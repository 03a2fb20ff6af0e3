package io.parquetfileset.filter;

import com.fasterxml.jackson.core.JsonProcessingException;
import io.parquetfileset.filter.FilterLexer.Kind;
import io.parquetfileset.rows.Texts;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Json;
import io.parquetfileset.schema.Names;
import java.math.BigDecimal;
import java.time.temporal.Temporal;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The Row Filter's grammar, by recursive descent. Bound values enter as literals, never as filter text. */
final class FilterParser {
    private static final int MAX_DEPTH = 200;
    private static final Set<String> RESERVED = Set.of("and", "or", "not", "in", "is", "like", "between");

    /** A column, a literal, or with neither, NULL. */
    private record Operand(
            @Nullable List<String> path, @Nullable Literal literal) {}

    private final FilterLexer lexer;
    private final UnaryOperator<String> parameters;
    private final Set<List<String>> paths = new LinkedHashSet<>();

    FilterParser(String text, UnaryOperator<String> parameters) {
        lexer = new FilterLexer(text);
        this.parameters = parameters;
    }

    Condition parse() {
        Condition condition = junction(false, 0);
        if (lexer.kind() != Kind.END) {
            throw lexer.expected("AND, OR or the end");
        }
        return condition;
    }

    /** The columns named, once parsed. */
    Set<List<String>> paths() {
        return paths;
    }

    private Condition junction(boolean all, int depth) {
        List<Condition> parts = new ArrayList<>();
        do {
            parts.add(all ? unary(depth) : junction(true, depth));
        } while (lexer.accept(all ? "AND" : "OR"));
        return parts.size() == 1 ? parts.getFirst() : new Condition.Junction(all, parts);
    }

    private Condition unary(int depth) {
        if (depth > MAX_DEPTH) {
            throw lexer.malformed("it is nested deeper than the limit of " + MAX_DEPTH);
        }
        if (lexer.accept("NOT")) {
            return unary(depth + 1).not();
        }
        if (lexer.accept("(")) {
            Condition inner = junction(false, depth + 1);
            lexer.expect(")");
            return inner;
        }
        Operand left = operand();
        Operator operator = lexer.kind() == Kind.SYMBOL ? Operator.of(lexer.text()) : null;
        if (operator != null) {
            lexer.take();
            return compare(left, operator, operand());
        }
        boolean is = lexer.accept("IS");
        boolean negated = lexer.accept("NOT");
        Condition condition = is ? is(left) : keywordTest(left, negated);
        return negated ? condition.not() : condition;
    }

    private Condition is(Operand left) {
        if (lexer.isAt("TRUE") || lexer.isAt("FALSE")) {
            return new Condition.Junction(
                    true, List.of(new Condition.IsNull(column(left), true), compare(left, Operator.EQUAL, operand())));
        }
        lexer.expect("NULL");
        return left.path() != null
                ? new Condition.IsNull(left.path(), false)
                : left.literal() == null ? Condition.TRUE : Condition.FALSE;
    }

    private Condition keywordTest(Operand left, boolean afterNot) {
        if (lexer.accept("BETWEEN")) {
            Condition low = compare(left, Operator.AT_LEAST, operand());
            lexer.expect("AND");
            return new Condition.Junction(true, List.of(low, compare(left, Operator.AT_MOST, operand())));
        }
        if (lexer.accept("IN")) {
            return in(left);
        }
        boolean ignoresCase = lexer.accept("ILIKE");
        if (ignoresCase || lexer.accept("LIKE")) {
            String pattern = text();
            int escape =
                    lexer.accept("ESCAPE") ? text().codePoints().findFirst().orElse(-1) : -1;
            return new Condition.Like(column(left), new LikePattern(pattern, escape, ignoresCase), false);
        }
        if (afterNot || !(lexer.kind() == Kind.END || lexer.isAt(")") || lexer.isAt("AND") || lexer.isAt("OR"))) {
            throw lexer.expected("a comparison, BETWEEN, IN, LIKE or IS NULL");
        }
        return compare(left, Operator.EQUAL, new Operand(null, Literal.of(true)));
    }

    private Condition in(Operand left) {
        List<Literal> literals = new ArrayList<>();
        List<Condition> others = new ArrayList<>();
        for (Operand item : lexer.kind() == Kind.PARAMETER ? boundItems(lexer.take()) : writtenItems()) {
            if (item.literal() != null && left.path() != null) {
                literals.add(item.literal());
            } else {
                others.add(compare(left, Operator.EQUAL, item));
            }
        }
        if (!literals.isEmpty()) {
            others.add(new Condition.In(column(left), literals, false));
        }
        return new Condition.Junction(false, others);
    }

    private List<Operand> writtenItems() {
        lexer.expect("(");
        List<Operand> items = new ArrayList<>();
        do {
            items.add(operand());
        } while (lexer.accept(","));
        lexer.expect(")");
        return items;
    }

    /** Each counts as quoted text, as a single bound value does. */
    private List<Operand> boundItems(String name) {
        String json = parameters.apply(name);
        try {
            if (Json.values(json) instanceof List<?> items
                    && items.stream().noneMatch(item -> item instanceof List || item instanceof Map)) {
                return items.stream()
                        .map(item -> new Operand(null, item == null ? null : Literal.quoted(item.toString())))
                        .toList();
            }
        } catch (JsonProcessingException ignored) {
            // The message says what is wanted.
        }
        throw new FileSetException(
                "After IN, the value of [:%s] must be a JSON array such as [1, 2] or [\"a\", \"b\"], but it is [%s]."
                        .formatted(name, json.length() > 80 ? json.substring(0, 80) + "..." : json));
    }

    private static Condition compare(Operand left, Operator operator, Operand right) {
        if (left.path() != null && right.path() != null) {
            return new Condition.CompareColumns(left.path(), operator, right.path());
        }
        if (left.path() != null && right.literal() != null) {
            return new Condition.Compare(left.path(), operator, right.literal());
        }
        if (right.path() != null && left.literal() != null) {
            return new Condition.Compare(right.path(), operator.mirrored(), left.literal());
        }
        Literal a = left.literal();
        Literal b = right.literal();
        if (a == null || b == null) {
            return new Condition.Unknown();
        }
        int comparison = a.number() != null && b.number() != null && !(a.quoted() && b.quoted())
                ? a.number().compareTo(b.number())
                : b.signBySpelling(a.text());
        return operator.accepts(comparison) ? Condition.TRUE : Condition.FALSE;
    }

    private List<String> column(Operand operand) {
        if (operand.path() == null) {
            throw lexer.malformed("this test needs a column on its left");
        }
        return operand.path();
    }

    private String text() {
        if (lexer.kind() != Kind.TEXT && lexer.kind() != Kind.PARAMETER) {
            throw lexer.expected("text in single quotes, or a :name");
        }
        return lexer.kind() == Kind.TEXT ? lexer.take() : parameters.apply(lexer.take());
    }

    private Operand operand() {
        if (lexer.kind() == Kind.TEXT || lexer.kind() == Kind.PARAMETER) {
            return new Operand(null, Literal.quoted(text()));
        }
        if (lexer.kind() == Kind.NUMBER || lexer.isAt("-") || lexer.isAt("+")) {
            String sign = lexer.kind() == Kind.NUMBER ? "" : lexer.take();
            BigDecimal number = lexer.kind() == Kind.NUMBER ? Texts.number(sign + lexer.text()) : null;
            if (number == null) {
                throw lexer.expected("a number");
            }
            return new Operand(null, new Literal(sign + lexer.take(), false, number, null, null));
        }
        if (lexer.accept("NULL")) {
            return new Operand(null, null);
        }
        if (lexer.isAt("TRUE") || lexer.isAt("FALSE")) {
            return new Operand(null, Literal.of(Boolean.parseBoolean(lexer.take())));
        }
        boolean typed = lexer.isAt("DATE") || lexer.isAt("TIMESTAMP") || lexer.isAt("TIME");
        List<String> path = new ArrayList<>(List.of(name()));
        if (typed && (lexer.kind() == Kind.TEXT || lexer.kind() == Kind.PARAMETER)) {
            return new Operand(null, temporal(path.getFirst(), lexer.kind() == Kind.TEXT));
        }
        while (lexer.accept(".")) {
            path.add(name());
        }
        paths.add(path);
        return new Operand(path, null);
    }

    private Literal temporal(String keyword, boolean written) {
        String text = text();
        Temporal moment = Texts.moment(text.strip());
        if (written && (keyword.equalsIgnoreCase("TIME") ? Texts.time(text) : moment) == null) {
            throw lexer.malformed("[%s] is not an ISO-8601 %s".formatted(text, Names.fold(keyword)));
        }
        return new Literal(text, false, null, moment, null);
    }

    private String name() {
        if (lexer.kind() != Kind.NAME && (lexer.kind() != Kind.WORD || RESERVED.contains(Names.fold(lexer.text())))) {
            throw lexer.expected("a column or a value");
        }
        return lexer.take();
    }
}
