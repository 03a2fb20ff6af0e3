package io.parquetfileset.filter;

import io.parquetfileset.rows.DistinctValues;
import io.parquetfileset.rows.Fitting;
import io.parquetfileset.rows.Ordering;
import io.parquetfileset.rows.Sieve;
import io.parquetfileset.rows.UnfitException;
import io.parquetfileset.rows.Values;
import io.parquetfileset.rows.Vector;
import io.parquetfileset.schema.ColumnType;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Accepts some values of one scalar type. Where they are too many to keep, it accepts all that lie between them. Immutable. */
public final class ValueSet implements ValueTest {
    private static final int MAX_BYTES = 1 << 19;

    /** Asking a Bloom filter for more costs more than reading the column. */
    private static final int MAX_POINTS = 1000;

    /** For one thread. */
    public static final class Builder {
        private final ColumnType type;
        private DistinctValues distinct;
        private boolean range;

        public Builder(ColumnType type) {
            this.type = type;
            distinct = new DistinctValues(Values.of(type, 16), 16);
        }

        public void add(Vector vector) {
            int[] present = IntStream.range(0, vector.size())
                    .filter(row -> vector.position(row) != Vector.NULL)
                    .toArray();
            if (range && present.length > 0) {
                addExtremes(vector.take(present, present.length));
            } else {
                Arrays.stream(present).forEach(row -> distinct.number(vector.values(), vector.position(row)));
            }
            if (distinct.values().count() > 2 && distinct.values().weight() > MAX_BYTES) {
                Vector all = new Vector(distinct.values());
                distinct = new DistinctValues(Values.of(type, 16), 16);
                range = true;
                addExtremes(all);
            }
        }

        private void addExtremes(Vector vector) {
            Arrays.stream(Ordering.extremes(type, vector)).forEach(at -> distinct.number(vector.values(), at));
        }

        public ValueSet build() {
            Ordering ordering = Ordering.of(type);
            Values values = distinct.values();
            Values sorted = Values.of(type, values.count());
            IntStream.range(0, values.count())
                    .boxed()
                    .sorted((a, b) -> ordering.compare(values, a, values, b))
                    .forEach(at -> sorted.addCopy(values, at));
            return new ValueSet(type, sorted, range);
        }
    }

    private final ColumnType type;
    private final Ordering ordering;
    private final Values sorted;
    private final boolean range;
    private final Sieve sieve;
    private final @Nullable List<Values> points;

    private ValueSet(ColumnType type, Values sorted, boolean range) {
        this.type = type;
        this.sorted = sorted;
        this.range = range;
        ordering = Ordering.of(type);
        sieve = new Sieve(type, sorted.count());
        IntStream.range(0, sorted.count()).forEach(at -> sieve.add(sorted, at));
        points = range || sorted.count() > MAX_POINTS
                ? null
                : IntStream.range(0, sorted.count())
                        .mapToObj(at -> {
                            Values point = Values.of(type, 1);
                            point.addCopy(sorted, at);
                            return point;
                        })
                        .toList();
    }

    /** Whether any lies from {@code values[least]} to {@code values[greatest]}. */
    private boolean hasAnyBetween(Values values, int least, int greatest) {
        if (range) {
            return ordering.compare(sorted, 0, values, greatest) <= 0
                    && ordering.compare(sorted, sorted.count() - 1, values, least) >= 0;
        }
        int low = 0;
        for (int high = sorted.count(); low < high; ) {
            int middle = (low + high) >>> 1;
            if (ordering.compare(sorted, middle, values, least) < 0) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low < sorted.count() && ordering.compare(sorted, low, values, greatest) <= 0;
    }

    @Override
    public boolean accepts(Values values, int at) {
        return (range || sieve.mightHave(values, at)) && hasAnyBetween(values, at, at);
    }

    @Override
    public boolean mightAcceptWithin(Values bounds) {
        return hasAnyBetween(bounds, 0, 1);
    }

    @Override
    public @Nullable List<Values> points() {
        return points;
    }

    /** For a value that a folder's name gives. That of a timestamp may be just its day. */
    boolean mightAccept(String text, ZoneId zone) {
        try {
            Values value = Fitting.single(type, text, zone).values();
            return type instanceof ColumnType.TimestampType || (value.count() > 0 && accepts(value, 0));
        } catch (UnfitException e) {
            return true;
        }
    }
}
