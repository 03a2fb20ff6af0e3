package io.parquetfileset.rows;

import io.parquetfileset.schema.ColumnType.DecimalType;
import io.parquetfileset.schema.Names;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.Temporal;
import java.time.temporal.TemporalAccessor;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Reads numbers, dates and times from text, in the one way that paths, filters and input rows all share. */
public final class Texts {
    private static final int LONGEST_NUMBER = 2 * DecimalType.MAX_PRECISION;
    private static final DateTimeFormatter MOMENT = new DateTimeFormatterBuilder()
            .parseCaseInsensitive()
            .append(DateTimeFormatter.ISO_LOCAL_DATE)
            .optionalStart()
            .appendLiteral('T')
            .append(DateTimeFormatter.ISO_LOCAL_TIME)
            .optionalStart()
            .parseLenient()
            .appendOffset("+HH", "Z")
            .toFormatter(Locale.ROOT)
            .withResolverStyle(ResolverStyle.STRICT);

    private Texts() {}

    public static @Nullable BigDecimal number(String text) {
        if (text.isEmpty() || text.length() > LONGEST_NUMBER || text.charAt(0) > '9') {
            return null;
        }
        try {
            BigDecimal number = new BigDecimal(text);
            // Rescaling 1e999999999 would take for ever.
            return Math.abs((long) number.scale()) > LONGEST_NUMBER ? null : number;
        } catch (NumberFormatException e) {
            return null;
        }
    }

    /** Digits whose spelling matters, as in a postcode or a telephone number. */
    public static boolean isLabel(String text) {
        return text.length() > 1
                && (text.charAt(0) == '+' || (text.charAt(0) == '0' && Character.isDigit(text.charAt(1))));
    }

    /** NaN or an infinity, as other tools spell them. */
    public static @Nullable Double special(String text) {
        return switch (Names.fold(text)) {
            case "nan" -> Double.NaN;
            case "infinity", "+infinity", "inf", "+inf" -> Double.POSITIVE_INFINITY;
            case "-infinity", "-inf" -> Double.NEGATIVE_INFINITY;
            default -> null;
        };
    }

    public static @Nullable Boolean bool(String text) {
        return text.equalsIgnoreCase("true") ? Boolean.TRUE : text.equalsIgnoreCase("false") ? Boolean.FALSE : null;
    }

    /** ISO-8601, with a space allowed for the T: a LocalDate, a LocalDateTime or, given an offset, an Instant. */
    public static @Nullable Temporal moment(String text) {
        if (text.length() < 10 || text.indexOf('-', 4) < 0) {
            return null;
        }
        try {
            // A formatter takes ten times as long over a plain date.
            if (isPlainDate(text)) {
                return LocalDate.of(
                        Integer.parseInt(text, 0, 4, 10),
                        Integer.parseInt(text, 5, 7, 10),
                        Integer.parseInt(text, 8, 10, 10));
            }
            TemporalAccessor parsed = MOMENT.parse(text.replace(' ', 'T'));
            if (parsed.isSupported(ChronoField.OFFSET_SECONDS)) {
                return OffsetDateTime.from(parsed).toInstant();
            }
            return parsed.isSupported(ChronoField.HOUR_OF_DAY) ? LocalDateTime.from(parsed) : LocalDate.from(parsed);
        } catch (DateTimeException e) {
            return null;
        }
    }

    private static boolean isPlainDate(String text) {
        boolean plain = text.length() == 10;
        for (int i = 0; plain && i < 10; i++) {
            char next = text.charAt(i);
            plain = (i == 4 || i == 7) ? next == '-' : next >= '0' && next <= '9';
        }
        return plain;
    }

    public static @Nullable LocalTime time(String text) {
        try {
            return LocalTime.parse(text);
        } catch (DateTimeException e) {
            return null;
        }
    }

    /** A result of {@link #moment} as a clock reading in {@code zone}. */
    public static LocalDateTime local(Temporal moment, ZoneId zone) {
        return switch (moment) {
            case Instant instant -> LocalDateTime.ofInstant(instant, zone);
            case LocalDate date -> date.atStartOfDay();
            default -> (LocalDateTime) moment;
        };
    }

    /** A result of {@link #moment} as an instant; one without an offset is taken to be in {@code zone}. */
    public static Instant instant(Temporal moment, ZoneId zone) {
        return moment instanceof Instant instant
                ? instant
                : local(moment, zone).atZone(zone).toInstant();
    }
}
