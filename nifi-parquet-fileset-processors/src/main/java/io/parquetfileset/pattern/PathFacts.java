package io.parquetfileset.pattern;

import static java.util.stream.Collectors.joining;

import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.TimestampType;
import io.parquetfileset.schema.Resolution;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a path says about columns. Immutable; the paths below one folder share that folder's facts. */
public final class PathFacts {
    public static final PathFacts NONE = new PathFacts(null, null);

    public sealed interface Fact {
        String column();
    }

    /** The column's whole value, as text. */
    public record Value(
            String column, @Nullable String text, @Nullable ColumnType declared) implements Fact {}

    public record Period(String column, DateParts.Span span) implements Fact {}

    public record Bucket(String column, int buckets, int bucket) implements Fact {}

    private final @Nullable PathFacts earlier;
    private final @Nullable Fact fact;

    private PathFacts(@Nullable PathFacts earlier, @Nullable Fact fact) {
        this.earlier = earlier;
        this.fact = fact;
    }

    public PathFacts with(Fact more) {
        return new PathFacts(this, more);
    }

    PathFacts withParts(String column, int[] parts) {
        DateParts.Span span = new DateParts.Span(parts);
        for (Fact known : about(column)) {
            if (known instanceof Period period) {
                span = period.span().with(parts);
            }
        }
        return with(new Period(column, span));
    }

    /** In path order. */
    public List<Fact> all() {
        List<Fact> all = new ArrayList<>(4);
        for (PathFacts link = this; link != null && link.fact != null; link = link.earlier) {
            all.add(link.fact);
        }
        return all.reversed();
    }

    /** The facts about one column, in path order. The exact spelling is preferred to another letter case. */
    public List<Fact> about(String column) {
        List<Fact> found = new ArrayList<>(2);
        boolean exact = false;
        for (Fact each : all()) {
            if (each.column().equalsIgnoreCase(column)) {
                found.add(each);
                exact |= each.column().equals(column);
            }
        }
        if (exact && found.size() > 1) {
            found.removeIf(each -> !each.column().equals(column));
        }
        return found;
    }

    /** The columns that the path gives, in path order. Where it gives one twice, the outer whole value stands. */
    public Collection<Value> values() {
        Map<String, Value> values = new LinkedHashMap<>();
        Set<String> whole = new HashSet<>();
        for (Fact each : all()) {
            if (each instanceof Value value && whole.add(value.column())) {
                values.put(value.column(), value);
            } else if (each instanceof Period(String column, DateParts.Span span) && !whole.contains(column)) {
                values.put(
                        column,
                        span.hasTime()
                                ? new Value(
                                        column, span.lowest().toString(), new TimestampType(Resolution.MICROS, true))
                                : new Value(column, span.lowest().toLocalDate().toString(), ColumnType.DATE));
            }
        }
        return values.values();
    }

    /** Equal for two paths that say the same. */
    @Override
    public String toString() {
        return all().stream()
                .map(each -> each instanceof Period period
                        ? period.column() + Arrays.toString(period.span().values())
                        : each.toString())
                .collect(joining("/"));
    }
}
