package io.parquetfileset.record;

import io.parquetfileset.rows.Texts;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.temporal.ChronoField;
import java.time.temporal.Temporal;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The objects that NiFi expects for dates, times and maps, which also keep what those would lose: digits, the days that
 * the Julian calendar skipped, clock readings that the JVM's zone skips or repeats, and keys that are not text.
 */
@SuppressWarnings("JavaUtilDate") // NiFi's processors and JDBC take no others.
final class ExactValues {
    /** From here on, {@code java.util} and {@code java.time} agree on every calendar and zone. */
    private static final int FIRST_AGREED_YEAR = 1901;

    interface Moment {
        Temporal exact();
    }

    private static final class ExactDate extends java.sql.Date implements Moment {
        private static final long serialVersionUID = 1L;
        private final LocalDate date;

        ExactDate(LocalDate date) {
            super(millis(date.atStartOfDay()));
            this.date = date;
        }

        @Override
        public LocalDate toLocalDate() {
            return date;
        }

        @Override
        public Temporal exact() {
            return date;
        }
    }

    private static final class ExactTime extends java.sql.Time implements Moment {
        private static final long serialVersionUID = 1L;
        private final LocalTime time;

        ExactTime(LocalTime time) {
            super(millis(time.atDate(LocalDate.EPOCH)));
            this.time = time;
        }

        @Override
        public LocalTime toLocalTime() {
            return time;
        }

        @Override
        public Temporal exact() {
            return time;
        }
    }

    private static final class ExactTimestamp extends Timestamp implements Moment {
        private static final long serialVersionUID = 1L;

        @SuppressWarnings("serial") // It is an Instant or a LocalDateTime.
        private final Temporal moment;

        ExactTimestamp(Temporal moment) {
            super(moment instanceof Instant instant ? instant.toEpochMilli() : millis((LocalDateTime) moment));
            setNanos(moment.get(ChronoField.NANO_OF_SECOND));
            this.moment = moment;
        }

        @Override
        public LocalDateTime toLocalDateTime() {
            return Texts.local(moment, ZoneId.systemDefault());
        }

        @Override
        public Temporal exact() {
            return moment;
        }
    }

    /** A map by the text of its keys. */
    static final class KeyedMap extends LinkedHashMap<String, @Nullable Object> {
        private static final long serialVersionUID = 1L;

        private final transient Map<String, @Nullable Object> keys = new HashMap<>();

        void noteKey(String text, @Nullable Object key) {
            keys.put(text, key);
        }

        /** The key that has this text. */
        @Nullable
        Object keyOf(String text) {
            return keys.getOrDefault(text, text);
        }
    }

    private ExactValues() {}

    private static long millis(LocalDateTime reading) {
        return reading.getYear() < FIRST_AGREED_YEAR
                ? Timestamp.valueOf(reading).getTime()
                : reading.atZone(ZoneId.systemDefault()).toInstant().toEpochMilli();
    }

    static Object of(Temporal moment) {
        return switch (moment) {
            case LocalDate date -> new ExactDate(date);
            case LocalTime time -> new ExactTime(time);
            default -> new ExactTimestamp(moment);
        };
    }
}
