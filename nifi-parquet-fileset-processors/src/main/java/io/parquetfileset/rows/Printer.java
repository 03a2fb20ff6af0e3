package io.parquetfileset.rows;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.BoolType;
import io.parquetfileset.schema.ColumnType.DateType;
import io.parquetfileset.schema.ColumnType.DecimalType;
import io.parquetfileset.schema.ColumnType.FloatType;
import io.parquetfileset.schema.ColumnType.IntType;
import io.parquetfileset.schema.ColumnType.TimeType;
import io.parquetfileset.schema.ColumnType.TimestampType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Resolution;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneRules;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes values as UTF-8 text. Thread-safe. */
public interface Printer {
    void print(Values values, int at, ByteSink out);

    /** A printer for just these values, where a nested type can prepare for them once. */
    default Printer on(Values values) {
        return this;
    }

    default String text(Values values, int at) {
        ByteSink out = new ByteSink(32);
        print(values, at, out);
        return out.toString();
    }

    /** The bare text of a scalar, with no quotes or escapes. Instants are shown in {@code zone}. */
    static Printer of(ColumnType type, ZoneId zone) {
        return switch (type) {
            case IntType integer
            when !integer.exceedsLong() -> (values, at, out) -> Digits.integer(((Longs) values).get(at), out);
            case BoolType unused -> {
                Bytes words = new Bytes(2, 9);
                Stream.of("false", "true").forEach(word -> words.add(word.getBytes(UTF_8)));
                yield (values, at, out) -> words.copyTo((int) ((Longs) values).get(at), out);
            }
            case FloatType floating
            when floating.bits() == 64 ->
                (values, at, out) -> Digits.floating(Double.longBitsToDouble(((Longs) values).get(at)), out);
            case FloatType unused ->
                (values, at, out) -> Digits.floating((float) Double.longBitsToDouble(((Longs) values).get(at)), out);
            case DecimalType decimal
            when decimal.fitsLong() ->
                (values, at, out) -> Digits.decimal(((Longs) values).get(at), decimal.scale(), out);
            case DecimalType decimal -> (values, at, out) -> wideDecimal(decimal, (Bytes) values, at, out);
            case DateType unused -> (values, at, out) -> Digits.date(((Longs) values).get(at), out);
            case TimeType time -> (values, at, out) -> time(time.unit(), ((Longs) values).get(at), out);
            case TimestampType timestamp -> timestamps(timestamp, zone.getRules());
            default -> (values, at, out) -> out.put(Fitting.text(Boxing.value(type, values, at)));
        };
    }

    private static void wideDecimal(DecimalType type, Bytes bytes, int at, ByteSink out) {
        if (WideDecimals.fitsLong(bytes, at)) {
            Digits.decimal(WideDecimals.toLong(bytes, at), type.scale(), out);
        } else {
            out.put(Fitting.text(Boxing.value(type, bytes, at)));
        }
    }

    private static void time(Resolution unit, long value, ByteSink out) {
        if (value < 0 || value > 86_400 * unit.perSecond()) {
            throw new FileSetException(
                    "A time of day of %d %s lies outside the day. Turn Use Datetime Types off to read it as a number."
                            .formatted(value, unit));
        }
        Digits.time((int) (value / unit.perSecond()), (int) (value % unit.perSecond() * unit.nanos()), out);
    }

    private static Printer timestamps(TimestampType type, ZoneRules rules) {
        ZoneRules shownIn = type.instant() ? rules : null;
        if (type.unit() == Resolution.INT96) {
            return (values, at, out) -> {
                Bytes bytes = (Bytes) values;
                timestamp(WideInstants.second(bytes, at), WideInstants.nano(bytes, at), shownIn, out);
            };
        }
        long perSecond = type.unit().perSecond();
        long nanos = type.unit().nanos();
        return (values, at, out) -> {
            long value = ((Longs) values).get(at);
            long seconds = Math.floorDiv(value, perSecond);
            timestamp(seconds, (int) ((value - seconds * perSecond) * nanos), shownIn, out);
        };
    }

    private static void timestamp(long seconds, int nanos, @Nullable ZoneRules rules, ByteSink out) {
        ZoneOffset offset = rules == null
                ? ZoneOffset.UTC
                : rules.getOffset(rules.isFixedOffset() ? Instant.EPOCH : Instant.ofEpochSecond(seconds));
        long local = seconds + offset.getTotalSeconds();
        Digits.date(Math.floorDiv(local, 86_400), out);
        out.put('T');
        Digits.time(Math.floorMod(local, 86_400), nanos, out);
        if (rules != null) {
            if (offset.getTotalSeconds() == 0) {
                out.put('Z');
            } else {
                out.put(offset.getId());
            }
        }
    }
}
