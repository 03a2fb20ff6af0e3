package io.parquetfileset.rows;

import io.parquetfileset.schema.FileSetException;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.Temporal;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Locale;

/** How a user says that a column spells its dates or times. Thread-safe. */
public sealed interface TimeFormat {
    /** A LocalDate, LocalTime, LocalDateTime or Instant; else an {@link UnfitException}. */
    Temporal read(String text);

    /** A number of units since 1970. */
    enum Epoch implements TimeFormat {
        EPOCH_SECONDS(0),
        EPOCH_MILLIS(3),
        EPOCH_MICROS(6),
        EPOCH_NANOS(9);

        private static final BigDecimal LAST_SECOND =
                BigDecimal.valueOf(Instant.parse("9999-12-31T23:59:59Z").getEpochSecond());

        private final int digits;

        Epoch(int digits) {
            this.digits = digits;
        }

        @Override
        public Temporal read(String text) {
            BigDecimal seconds = Texts.number(text.strip()) instanceof BigDecimal number
                    ? number.movePointLeft(digits).stripTrailingZeros()
                    : null;
            if (seconds == null || seconds.scale() > 9 || seconds.abs().compareTo(LAST_SECOND) > 0) {
                throw UnfitException.because(text, "is not a time in " + this + " before the year 10000");
            }
            return Instant.ofEpochSecond(
                    seconds.longValue(),
                    seconds.remainder(BigDecimal.ONE).movePointRight(9).longValue());
        }
    }

    /** A pattern of {@link DateTimeFormatter}, with English names. */
    final class Spelled implements TimeFormat {
        private static final ZonedDateTime SAMPLE = ZonedDateTime.of(2026, 11, 23, 17, 45, 56, 0, ZoneOffset.UTC);

        private final String pattern;
        private final DateTimeFormatter formatter;

        Spelled(String pattern) {
            this.pattern = pattern;
            try {
                formatter = new DateTimeFormatterBuilder()
                        .parseCaseInsensitive()
                        .appendPattern(pattern)
                        .parseDefaulting(ChronoField.ERA, 1)
                        .toFormatter(Locale.ENGLISH)
                        .withResolverStyle(ResolverStyle.STRICT);
                requireComplete();
            } catch (IllegalArgumentException | DateTimeException | UnfitException e) {
                throw new FileSetException(
                        "The pattern [%s] does not give a whole date or time. Write it as in dd.MM.yyyy HH:mm:ss, where MM is the month and HH the hour."
                                .formatted(pattern));
            }
        }

        /** The formatter passes over what it cannot resolve, such as hh without AM or PM, which would drop it silently. */
        private void requireComplete() {
            ZonedDateTime read = switch (read(formatter.format(SAMPLE))) {
                case LocalDate date -> date.atStartOfDay(ZoneOffset.UTC);
                case LocalTime time -> time.atDate(LocalDate.EPOCH).atZone(ZoneOffset.UTC);
                case Temporal moment -> Texts.instant(moment, ZoneOffset.UTC).atZone(ZoneOffset.UTC);
            };
            if (!formatter.format(read).equals(formatter.format(SAMPLE))) {
                throw new DateTimeException(pattern);
            }
        }

        @Override
        public Temporal read(String text) {
            try {
                TemporalAccessor parsed = formatter.parse(text.strip());
                LocalDate date = parsed.query(TemporalQueries.localDate());
                LocalTime time = parsed.query(TemporalQueries.localTime());
                if (date == null || time == null) {
                    return date != null ? date : LocalTime.from(parsed);
                }
                return parsed.query(TemporalQueries.zone()) == null ? date.atTime(time) : Instant.from(parsed);
            } catch (DateTimeException e) {
                throw UnfitException.because(text, "does not match the pattern " + pattern);
            }
        }
    }
}
