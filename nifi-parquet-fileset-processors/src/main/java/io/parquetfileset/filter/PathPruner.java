package io.parquetfileset.filter;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.parquetfileset.pattern.Buckets;
import io.parquetfileset.pattern.DateParts;
import io.parquetfileset.pattern.PathFacts;
import io.parquetfileset.pattern.PathText;
import io.parquetfileset.rows.Texts;
import io.parquetfileset.rows.Values;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.BinaryType;
import io.parquetfileset.schema.ColumnType.TextType;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.temporal.Temporal;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Says whether rows under a path might match. Where a column's type is not known, a path is ruled out only
 * if it fails as text and as whatever else it could be read as.
 */
public final class PathPruner {
    private final Condition condition;
    private final Function<String, @Nullable ColumnType> types;
    private final ZoneId zone;

    PathPruner(Condition condition, Function<String, @Nullable ColumnType> types, ZoneId zone) {
        this.condition = condition;
        this.types = types;
        this.zone = zone;
    }

    public boolean mightMatch(PathFacts facts) {
        return mightMatch(condition, facts);
    }

    private boolean mightMatch(Condition part, PathFacts facts) {
        switch (part) {
            case Condition.Junction junction -> {
                for (Condition each : junction.parts()) {
                    if (mightMatch(each, facts) != junction.all()) {
                        return !junction.all();
                    }
                }
                return junction.all();
            }
            case Condition.Leaf leaf -> {
                for (PathFacts.Fact fact :
                        facts.about(leaf.path().size() == 1 ? leaf.path().getFirst() : String.join(".", leaf.path()))) {
                    if (!allows(fact, leaf)) {
                        return false;
                    }
                    if (fact instanceof PathFacts.Value) {
                        break;
                    }
                }
                return true;
            }
            case Condition.Unknown unused -> {
                return false;
            }
            case Condition.CompareColumns unused -> {
                return true;
            }
        }
    }

    private boolean allows(PathFacts.Fact fact, Condition.Leaf leaf) {
        if (fact instanceof PathFacts.Bucket bucket) {
            return bucketAllows(bucket, leaf);
        }
        // An empty value is null in a column that is not text.
        String text = fact instanceof PathFacts.Value value ? value.text() : "period";
        return switch (leaf) {
            case Condition.IsNull isNull -> isNull.negated() ? text != null : text == null || text.isEmpty();
            case Condition.Leaf unused when text == null -> false;
            case Condition.Compare compare -> allows(fact, compare.operator(), compare.literal());
            case Condition.In in ->
                in.negated()
                        ? in.literals().stream().allMatch(literal -> allows(fact, Operator.EQUAL.not(), literal))
                        : in.literals().stream().anyMatch(literal -> allows(fact, Operator.EQUAL, literal));
            case Condition.Like like -> {
                byte[] bytes = text.getBytes(UTF_8);
                boolean printsOtherwise = fact instanceof PathFacts.Period
                        || (PathText.infer(text).equals(ColumnType.STRING)
                                && (Texts.number(text) != null
                                        || Texts.moment(text) != null
                                        || Texts.bool(text) != null));
                yield printsOtherwise || like.pattern().matches(bytes, 0, bytes.length) != like.negated();
            }
        };
    }

    private boolean allows(PathFacts.Fact fact, Operator operator, Literal literal) {
        if (fact instanceof PathFacts.Period period) {
            return periodAllows(period.span(), operator, literal);
        }
        String text = requireNonNull(((PathFacts.Value) fact).text());
        ColumnType type =
                types.apply(fact.column()) instanceof ColumnType known ? known : ((PathFacts.Value) fact).declared();
        if (literal.quoted() && (type == null || type instanceof TextType || type instanceof BinaryType)) {
            boolean asText = operator.accepts(
                    Arrays.compareUnsigned(text.getBytes(UTF_8), literal.text().getBytes(UTF_8)));
            if (asText || type != null) {
                return asText;
            }
        }
        Integer sign = TextComparison.byMeaning(text, literal, zone);
        if (sign == null) {
            // A UUID column matches in any letter case.
            return text.length() == 36
                    && literal.quoted()
                    && operator.accepts(text.compareToIgnoreCase(literal.text()));
        }
        // A float column takes the literal at its own width, where near numbers become equal.
        boolean mayRoundEqual = sign != 0
                && literal.number() != null
                && text.indexOf('.') >= 0
                && Texts.number(text) instanceof BigDecimal number
                && number.floatValue() == literal.number().floatValue();
        return operator.accepts(sign) || (mayRoundEqual && operator.equal());
    }

    private boolean periodAllows(DateParts.Span span, Operator operator, Literal literal) {
        LocalDateTime start = span.start();
        // A number with as many digits as epoch milliseconds have is taken for them; a shorter one may be a year.
        boolean millis = literal.number() != null
                && !literal.quoted()
                && literal.number().scale() == 0
                && literal.number().precision() > 10
                && literal.number().precision() < 14;
        Temporal moment =
                millis ? Instant.ofEpochMilli(requireNonNull(literal.number()).longValue()) : literal.moment();
        if (start == null || moment == null) {
            return true;
        }
        LocalDateTime last = span.end().minusNanos(1);
        LocalDateTime local = Texts.local(moment, zone);
        // Around a change of the clocks, instants and clock readings are ordered differently.
        Instant instant = Texts.instant(moment, zone);
        return operator.acceptsAnyBetween(start.compareTo(local), last.compareTo(local))
                || operator.acceptsAnyBetween(
                        start.atZone(zone).toInstant().compareTo(instant),
                        last.atZone(zone).withLaterOffsetAtOverlap().toInstant().compareTo(instant));
    }

    private boolean bucketAllows(PathFacts.Bucket bucket, Condition.Leaf leaf) {
        if (leaf instanceof Condition.IsNull isNull) {
            return isNull.negated() == (bucket.bucket() >= 0);
        }
        ColumnType type = types.apply(bucket.column());
        List<Values> points = type != null && Buckets.supports(type)
                ? ValueTests.of(leaf, type, zone).points()
                : null;
        return type == null
                || points == null
                || points.stream().anyMatch(point -> Buckets.of(type, point, 0, bucket.buckets()) == bucket.bucket());
    }
}
