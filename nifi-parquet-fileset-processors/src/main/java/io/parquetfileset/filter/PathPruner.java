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
import io.parquetfileset.schema.ColumnType.DateType;
import io.parquetfileset.schema.ColumnType.NullType;
import io.parquetfileset.schema.ColumnType.TextType;
import io.parquetfileset.schema.ColumnType.TimestampType;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.Temporal;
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

    private final Function<String, @Nullable ColumnType> stored;
    private final @Nullable ZoneId folderZone;

    PathPruner(Condition condition, Function<String, @Nullable ColumnType> types, ZoneId zone) {
        this(condition, types, zone, column -> ColumnType.NULL, null);
    }

    private PathPruner(
            Condition condition,
            Function<String, @Nullable ColumnType> types,
            ZoneId zone,
            Function<String, @Nullable ColumnType> stored,
            @Nullable ZoneId folderZone) {
        this.stored = stored;
        this.folderZone = folderZone;
        this.condition = condition;
        this.types = types;
        this.zone = zone;
    }

    /**
     * For files that may store a finer time than their path has, as {@code date=2024-01-01} beside a timestamp
     * {@code date}.
     *
     * @param storedTypes a column's type in the files; NULL where they lack it, and null where that is not known
     * @param pathZone the zone in which the paths were made; null for any
     */
    public PathPruner forFilesWith(Function<String, @Nullable ColumnType> storedTypes, @Nullable ZoneId pathZone) {
        return new PathPruner(condition, types, zone, storedTypes, pathZone);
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
            case Condition.Among among ->
                fact instanceof PathFacts.Period || among.values().mightAccept(text, zone);
            case Condition.Compare compare -> allows(fact, compare.operator(), compare.literal());
            case Condition.In in ->
                in.negated()
                        ? in.literals().stream().allMatch(literal -> allows(fact, Operator.EQUAL.not(), literal))
                        : in.literals().stream().anyMatch(literal -> allows(fact, Operator.EQUAL, literal));
            case Condition.Like like -> {
                byte[] bytes = text.getBytes(UTF_8);
                boolean printsOtherwise = fact instanceof PathFacts.Period
                        || finerSpan(fact) != null
                        || (PathText.infer(text).equals(ColumnType.STRING)
                                && (Texts.number(text) != null
                                        || Texts.moment(text) != null
                                        || Texts.bool(text) != null));
                yield printsOtherwise || like.pattern().matches(bytes, 0, bytes.length) != like.negated();
            }
        };
    }

    private boolean allows(PathFacts.Fact fact, Operator operator, Literal literal) {
        Temporal moment = moment(literal);
        if (moment != null && finerSpan(fact) instanceof DateParts.Span span) {
            ColumnType type = stored.apply(fact.column());
            return storedAllows(type, span, operator, moment) || (type == null && pathAllows(fact, operator, literal));
        }
        return pathAllows(fact, operator, literal);
    }

    /** The time within which the files' values lie, unless the path is known to give the whole value. */
    private DateParts.@Nullable Span finerSpan(PathFacts.Fact fact) {
        ColumnType type = stored.apply(fact.column());
        if (fact instanceof PathFacts.Period period) {
            return type instanceof NullType || period.span().start() == null ? null : period.span();
        }
        String text = requireNonNull(((PathFacts.Value) fact).text());
        boolean finer = type == null
                || type instanceof TimestampType
                || (type instanceof DateType && !PathText.infer(text).equals(ColumnType.DATE));
        return finer ? DateParts.spanOf(text) : null;
    }

    private boolean storedAllows(@Nullable ColumnType type, DateParts.Span span, Operator operator, Temporal moment) {
        if (type instanceof DateType || (type instanceof TimestampType timestamp && !timestamp.instant())) {
            return clockAllows(span, operator, moment);
        }
        // Text is compared as it is spelled, whatever its offset.
        boolean zoneKnown = folderZone != null && type instanceof TimestampType;
        return instantAllows(
                span,
                zoneKnown ? requireNonNull(folderZone) : ZoneOffset.ofHours(type instanceof TextType ? 18 : 14),
                zoneKnown ? requireNonNull(folderZone) : ZoneOffset.ofHours(type instanceof TextType ? -18 : -12),
                operator,
                moment);
    }

    /** Where the path's value is the column's. */
    private boolean pathAllows(PathFacts.Fact fact, Operator operator, Literal literal) {
        if (fact instanceof PathFacts.Period(String unused, DateParts.Span span)) {
            Temporal moment = moment(literal);
            // Around a change of the clocks, instants and clock readings are ordered differently.
            return span.start() == null
                    || moment == null
                    || clockAllows(span, operator, moment)
                    || instantAllows(span, zone, zone, operator, moment);
        }
        String text = requireNonNull(((PathFacts.Value) fact).text());
        ColumnType type =
                types.apply(fact.column()) instanceof ColumnType known ? known : ((PathFacts.Value) fact).declared();
        return literal.mightHoldFor(text, operator, type, zone);
    }

    private static @Nullable Temporal moment(Literal literal) {
        // A number with as many digits as epoch milliseconds have is taken for them; a shorter one may be a year.
        boolean millis = literal.number() != null
                && !literal.quoted()
                && literal.number().scale() == 0
                && literal.number().precision() > 10
                && literal.number().precision() < 14;
        return millis ? Instant.ofEpochMilli(requireNonNull(literal.number()).longValue()) : literal.moment();
    }

    private boolean clockAllows(DateParts.Span span, Operator operator, Temporal moment) {
        LocalDateTime local = Texts.local(moment, zone);
        return operator.acceptsAnyBetween(
                requireNonNull(span.start()).compareTo(local),
                span.end().minusNanos(1).compareTo(local));
    }

    private boolean instantAllows(DateParts.Span span, ZoneId east, ZoneId west, Operator operator, Temporal moment) {
        Instant instant = Texts.instant(moment, zone);
        return operator.acceptsAnyBetween(
                requireNonNull(span.start()).atZone(east).toInstant().compareTo(instant),
                span.end()
                        .minusNanos(1)
                        .atZone(west)
                        .withLaterOffsetAtOverlap()
                        .toInstant()
                        .compareTo(instant));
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
