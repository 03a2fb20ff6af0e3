package io.parquetfileset.filter;

import io.parquetfileset.rows.Boxing;
import io.parquetfileset.rows.ByteSink;
import io.parquetfileset.rows.Bytes;
import io.parquetfileset.rows.Printer;
import io.parquetfileset.rows.Sieve;
import io.parquetfileset.rows.Values;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.BinaryType;
import io.parquetfileset.schema.ColumnType.NullType;
import io.parquetfileset.schema.ColumnType.TextType;
import io.parquetfileset.schema.FileSetException;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Makes the {@link ValueTest} of each kind of leaf. */
final class ValueTests {
    static final ValueTest NONE = new Constant(false);

    private ValueTests() {}

    static ValueTest opposite(ValueTest test) {
        return new ValueTest() {
            @Override
            public boolean accepts(Values values, int at) {
                return !test.accepts(values, at);
            }

            @Override
            public boolean mightAcceptWithin(Values bounds) {
                return test.mightRefuseWithin(bounds);
            }
        };
    }

    static ValueTest of(Condition.Leaf leaf, ColumnType type, ZoneId zone) {
        if (type instanceof NullType) {
            return NONE;
        }
        return switch (leaf) {
            case Condition.IsNull isNull -> new Constant(isNull.negated());
            case Condition.Among among -> among.values();
            case Condition.Compare compare
            when type instanceof TextType && !compare.literal().quoted() ->
                byMeaning(List.of(compare.literal()), compare.operator(), zone);
            case Condition.Compare compare ->
                new Comparison(compare.operator(), probe(compare.literal(), leaf, type, zone));
            case Condition.In in
            when type instanceof TextType && !in.literals().stream().allMatch(Literal::quoted) ->
                byMeaning(in.literals(), in.negated() ? Operator.EQUAL.not() : Operator.EQUAL, zone);
            case Condition.In in -> {
                Probe[] sorted = in.literals().stream()
                        .map(literal -> probe(literal, leaf, type, zone))
                        .sorted(Probe::order)
                        .toArray(Probe[]::new);
                Sieve sieve = new Sieve(type, sorted.length);
                exact(sorted).forEach(value -> sieve.add(value, 0));
                yield new Membership(sorted, sieve, in.negated());
            }
            case Condition.Like like
            when type instanceof TextType || type instanceof BinaryType ->
                new Likeness(like.pattern(), like.pattern().prefix(), like.negated());
            case Condition.Like like -> {
                if (ColumnType.isNested(type)) {
                    throw new FileSetException("Column [%s] is %s, so LIKE cannot test it."
                            .formatted(String.join(".", leaf.path()), type));
                }
                Printer printer = Printer.of(type, zone);
                yield (values, at) -> {
                    ByteSink text = new ByteSink(32);
                    printer.print(values, at, text);
                    return like.pattern().matches(text.array(), 0, text.size()) != like.negated();
                };
            }
        };
    }

    private static Probe probe(Literal literal, Condition.Leaf leaf, ColumnType type, ZoneId zone) {
        Probe probe = Probe.of(literal, type, zone);
        if (probe == null) {
            throw new FileSetException(
                    "Column [%s] is %s, so the Row Filter cannot compare it with [%s]. Give a value of that type."
                            .formatted(String.join(".", leaf.path()), type, literal.text()));
        }
        return probe;
    }

    /** With several literals: equal to any, or unequal to all. */
    private static ValueTest byMeaning(List<Literal> literals, Operator operator, ZoneId zone) {
        return (values, at) -> {
            String text = Boxing.text((Bytes) values, at);
            Predicate<Literal> holds = literal -> literal.quoted()
                    ? text.equals(literal.text()) == operator.equal()
                    : literal.signByMeaning(text, zone) instanceof Integer sign && operator.accepts(sign);
            return operator.equal()
                    ? literals.stream().anyMatch(holds)
                    : literals.stream().allMatch(holds);
        };
    }

    private static List<Values> exact(Probe... probes) {
        return Arrays.stream(probes).map(Probe::exact).filter(Objects::nonNull).toList();
    }

    private record Constant(boolean result) implements ValueTest {
        @Override
        public boolean accepts(Values values, int at) {
            return result;
        }

        @Override
        public boolean mightAcceptWithin(Values bounds) {
            return result;
        }

        @Override
        public boolean mightRefuseWithin(Values bounds) {
            return !result;
        }

        @Override
        public @Nullable List<Values> points() {
            return result ? null : List.of();
        }
    }

    private record Comparison(Operator operator, Probe probe) implements ValueTest {
        @Override
        public boolean accepts(Values values, int at) {
            return operator.accepts(probe.compare(values, at));
        }

        @Override
        public boolean mightAcceptWithin(Values bounds) {
            return operator.acceptsAnyBetween(probe.compare(bounds, 0), probe.compare(bounds, 1));
        }

        @Override
        public boolean mightRefuseWithin(Values bounds) {
            return new Comparison(operator.not(), probe).mightAcceptWithin(bounds);
        }

        @Override
        public @Nullable List<Values> points() {
            return operator.equals(Operator.EQUAL) ? exact(probe) : null;
        }
    }

    private record Membership(Probe[] sorted, Sieve sieve, boolean negated) implements ValueTest {
        /** The first literal that is not below the value. */
        private int ceiling(Values values, int at) {
            int low = 0;
            for (int high = sorted.length; low < high; ) {
                int middle = (low + high) >>> 1;
                if (sorted[middle].compare(values, at) > 0) {
                    low = middle + 1;
                } else {
                    high = middle;
                }
            }
            return low;
        }

        @Override
        public boolean accepts(Values values, int at) {
            int next = sieve.mightHave(values, at) ? ceiling(values, at) : sorted.length;
            return (next < sorted.length && sorted[next].compare(values, at) == 0) != negated;
        }

        @Override
        public boolean mightAcceptWithin(Values bounds) {
            int next = ceiling(bounds, 0);
            if (next == sorted.length) {
                return negated;
            }
            return negated
                    ? sorted[next].compare(bounds, 0) != 0 || sorted[next].compare(bounds, 1) != 0
                    : sorted[next].compare(bounds, 1) >= 0;
        }

        @Override
        public boolean mightRefuseWithin(Values bounds) {
            return new Membership(sorted, sieve, !negated).mightAcceptWithin(bounds);
        }

        @Override
        public @Nullable List<Values> points() {
            return negated ? null : exact(sorted);
        }
    }

    private record Likeness(LikePattern pattern, byte[] prefix, boolean negated) implements ValueTest {
        @Override
        public boolean accepts(Values values, int at) {
            Bytes bytes = (Bytes) values;
            return pattern.matches(bytes.array(), bytes.start(at), bytes.end(at)) != negated;
        }

        @Override
        public boolean mightAcceptWithin(Values bounds) {
            return negated || (againstPrefix((Bytes) bounds, 0) <= 0 && againstPrefix((Bytes) bounds, 1) >= 0);
        }

        private int againstPrefix(Bytes bytes, int at) {
            return Arrays.compareUnsigned(
                    bytes.array(),
                    bytes.start(at),
                    Math.min(bytes.end(at), bytes.start(at) + prefix.length),
                    prefix,
                    0,
                    prefix.length);
        }
    }
}
