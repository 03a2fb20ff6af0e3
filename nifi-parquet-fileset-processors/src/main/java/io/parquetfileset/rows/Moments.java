package io.parquetfileset.rows;

import io.parquetfileset.schema.ColumnType;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.temporal.Temporal;
import java.util.regex.Pattern;

/** Reads a value that is meant as a date or a timestamp. A bare number counts only where it can mean one thing. */
public final class Moments {
    /** Before this, a number of milliseconds could as well be seconds, days or a date's own digits. */
    private static final long FIRST_MILLIS =
            Instant.parse("1973-01-01T00:00:00Z").toEpochMilli();

    private static final long END_MILLIS =
            Instant.parse("+10000-01-01T00:00:00Z").toEpochMilli();
    private static final Pattern DIGITS_OF_A_TIME =
            Pattern.compile("(19|20)\\d\\d(0[1-9]|1[0-2])(0[1-9]|[12]\\d|3[01])([01]\\d|2[0-3])([0-5]\\d){1,2}");

    private Moments() {}

    public static boolean isTemporal(ColumnType type) {
        return type instanceof ColumnType.DateType
                || type instanceof ColumnType.TimestampType
                || type instanceof ColumnType.TimeType;
    }

    /** A LocalDate, a LocalDateTime or an Instant; else an {@link UnfitException}. */
    public static Temporal of(Object value) {
        if (value instanceof LocalDate || value instanceof Instant || value instanceof LocalDateTime) {
            return (Temporal) value;
        }
        if (value instanceof Long number) {
            return ofNumber(number);
        }
        String text = value.toString().strip();
        if (Texts.moment(text) instanceof Temporal moment) {
            return moment;
        }
        if (Texts.number(text) instanceof BigDecimal number
                && number.compareTo(BigDecimal.valueOf(number.longValue())) == 0) {
            return ofNumber(number.longValue());
        }
        throw UnfitException.because(value, "is not an ISO-8601 date or timestamp");
    }

    private static Temporal ofNumber(long number) {
        if (number >= 1000_01_01 && number <= 9999_12_31) {
            try {
                return LocalDate.of((int) number / 1_00_00, (int) number / 1_00 % 100, (int) number % 100);
            } catch (DateTimeException e) {
                throw UnfitException.because(number, "has eight digits, but is not a date in the form yyyyMMdd");
            }
        }
        // From 2001 to 2286, milliseconds have 13 digits, which no date and time has.
        boolean spellsATime = (number < 1_000_000_000_000L || number >= 10_000_000_000_000L)
                && DIGITS_OF_A_TIME.matcher(Long.toString(number)).matches();
        if (number < FIRST_MILLIS || number >= END_MILLIS || spellsATime) {
            throw UnfitException.because(
                    number,
                    "could be seconds, days, microseconds or the digits of a time; a number counts only as yyyyMMdd, or as epoch milliseconds from 1973 on, so give it as ISO-8601 text, or name its unit in Column Types, as in TIMESTAMP EPOCH_SECONDS");
        }
        return Instant.ofEpochMilli(number);
    }
}
