package io.parquetfileset.filter;

import io.parquetfileset.rows.Boxing;
import io.parquetfileset.rows.Fitting;
import io.parquetfileset.rows.Longs;
import io.parquetfileset.rows.Ordering;
import io.parquetfileset.rows.Texts;
import io.parquetfileset.rows.UnfitException;
import io.parquetfileset.rows.Values;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.BinaryType;
import io.parquetfileset.schema.ColumnType.BoolType;
import io.parquetfileset.schema.ColumnType.DateType;
import io.parquetfileset.schema.ColumnType.DecimalType;
import io.parquetfileset.schema.ColumnType.FloatType;
import io.parquetfileset.schema.ColumnType.IntType;
import io.parquetfileset.schema.ColumnType.TimeType;
import io.parquetfileset.schema.ColumnType.TimestampType;
import io.parquetfileset.schema.Resolution;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.Temporal;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/** A literal made ready to compare with the values of one type, exactly, even where that type cannot hold it. */
sealed interface Probe {
    /** The sign of the value minus the literal. */
    int compare(Values values, int at);

    /** Orders two probes of one column. */
    int order(Probe other);

    /** The literal as a value of the column's type, or null if no value equals it. */
    @Nullable
    Values exact();

    /** {@code tie} is the result for a value whose rank is {@code nearest}: not 0 if the literal is only close. */
    record OfLong(
            LongUnaryOperator rank,
            long nearest,
            int tie,
            @Nullable Values exact) implements Probe {
        @Override
        public int compare(Values values, int at) {
            long value = rank.applyAsLong(((Longs) values).get(at));
            return value == nearest ? tie : Long.compare(value, nearest);
        }

        @Override
        public int order(Probe other) {
            OfLong that = (OfLong) other;
            return nearest == that.nearest ? Integer.compare(that.tie, tie) : Long.compare(nearest, that.nearest);
        }
    }

    record OfValue(Ordering ordering, Values exact) implements Probe {
        @Override
        public int compare(Values values, int at) {
            return ordering.compare(values, at, exact, 0);
        }

        @Override
        public int order(Probe other) {
            return ordering.compare(exact, 0, ((OfValue) other).exact, 0);
        }
    }

    record OfWideDecimal(
            DecimalType type, BigDecimal number, @Nullable Values exact) implements Probe {
        @Override
        public int compare(Values values, int at) {
            return ((BigDecimal) Boxing.value(type, values, at)).compareTo(number);
        }

        @Override
        public int order(Probe other) {
            return number.compareTo(((OfWideDecimal) other).number);
        }
    }

    /** Null where the literal has no reading as this type. */
    static @Nullable Probe of(Literal literal, ColumnType type, ZoneId zone) {
        BigDecimal number = literal.number();
        Temporal moment = literal.moment();
        return switch (type) {
            case IntType unused when number != null -> units(number, type);
            case DecimalType decimal
            when number != null ->
                decimal.fitsLong()
                        ? units(number.scaleByPowerOfTen(decimal.scale()), type)
                        : new OfWideDecimal(decimal, number, fitted(type, number, zone));
            case FloatType floating when number != null -> value(type, floating.round(number.doubleValue()), zone);
            case FloatType unused -> value(type, Texts.special(literal.text()), zone);
            case BoolType unused -> value(type, literal.bool(), zone);
            case DateType unused
            when moment != null -> {
                LocalDateTime local = Texts.local(moment, zone);
                yield units(
                        BigDecimal.valueOf(local.toLocalDate().toEpochDay()
                                + (local.toLocalTime().equals(LocalTime.MIDNIGHT) ? 0 : 0.5)),
                        type);
            }
            case TimeType time
            when Texts.time(literal.text()) instanceof LocalTime local ->
                units(
                        BigDecimal.valueOf(local.toNanoOfDay(), 9)
                                .multiply(BigDecimal.valueOf(time.unit().perSecond())),
                        type);
            case TimestampType timestamp
            when moment != null && timestamp.unit() != Resolution.INT96 -> {
                Instant instant = timestamp.instant()
                        ? Texts.instant(moment, zone)
                        : Texts.local(moment, zone).toInstant(ZoneOffset.UTC);
                yield units(
                        BigDecimal.valueOf(instant.getEpochSecond())
                                .add(BigDecimal.valueOf(instant.getNano(), 9))
                                .multiply(BigDecimal.valueOf(timestamp.unit().perSecond())),
                        type);
            }
            case TimestampType unused -> value(type, moment, zone);
            case BinaryType unused when literal.quoted() -> value(ColumnType.STRING, literal.text(), zone);
            default -> literal.quoted() && Values.heldAsBytes(type) ? value(type, literal.text(), zone) : null;
        };
    }

    private static Probe units(BigDecimal units, ColumnType type) {
        LongUnaryOperator rank = Ordering.rank(type);
        boolean unsigned = type instanceof IntType integer && integer.exceedsLong();
        BigDecimal floor = units.setScale(0, RoundingMode.FLOOR);
        BigInteger ranked = floor.toBigInteger().add(BigInteger.valueOf(unsigned ? Long.MIN_VALUE : 0));
        if (ranked.bitLength() > 63) {
            return new OfLong(rank, ranked.signum() < 0 ? Long.MIN_VALUE : Long.MAX_VALUE, -ranked.signum(), null);
        }
        if (floor.compareTo(units) != 0) {
            return new OfLong(rank, ranked.longValue(), -1, null);
        }
        Longs exact = new Longs(1);
        exact.add(floor.longValue());
        return new OfLong(rank, ranked.longValue(), 0, exact);
    }

    private static @Nullable Probe value(ColumnType type, @Nullable Object value, ZoneId zone) {
        Values fitted = fitted(type, value, zone);
        return fitted == null ? null : new OfValue(Ordering.of(type), fitted);
    }

    private static @Nullable Values fitted(ColumnType type, @Nullable Object value, ZoneId zone) {
        try {
            Values values = Fitting.single(type, value, zone).values();
            return values.count() == 0 ? null : values;
        } catch (UnfitException e) {
            return null;
        }
    }
}
