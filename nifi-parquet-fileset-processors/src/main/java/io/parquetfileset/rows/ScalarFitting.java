package io.parquetfileset.rows;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.BinaryType;
import io.parquetfileset.schema.ColumnType.BoolType;
import io.parquetfileset.schema.ColumnType.DateType;
import io.parquetfileset.schema.ColumnType.DecimalType;
import io.parquetfileset.schema.ColumnType.FloatType;
import io.parquetfileset.schema.ColumnType.IntType;
import io.parquetfileset.schema.ColumnType.IntervalType;
import io.parquetfileset.schema.ColumnType.TextType;
import io.parquetfileset.schema.ColumnType.TimeType;
import io.parquetfileset.schema.ColumnType.TimestampType;
import io.parquetfileset.schema.ColumnType.UuidType;
import io.parquetfileset.schema.Json;
import io.parquetfileset.schema.Resolution;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.Temporal;
import java.util.Arrays;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Turns one Java object into the stored form of a scalar type, or fails: nothing is rounded, cut or wrapped. */
final class ScalarFitting {
    private static final Pattern INTERVAL = Pattern.compile("P(\\d+)M(\\d+)DT([\\d.]+)S");

    private ScalarFitting() {}

    static long toLong(ColumnType type, Object value, ZoneId zone) {
        return switch (type) {
            case IntType integer -> integer(integer, value);
            case DecimalType decimal -> unscaled(decimal, value).longValueExact();
            case FloatType floating -> Double.doubleToRawLongBits(floating(floating, value));
            case BoolType unused ->
                need(
                                value instanceof Boolean flag
                                        ? flag
                                        : Texts.bool(value.toString().strip()))
                        ? 1
                        : 0;
            case DateType unused -> {
                Temporal moment = Moments.of(value);
                yield Math.toIntExact(
                        (moment instanceof LocalDate date ? date : dateOfMidnight(Texts.local(moment, zone)))
                                .toEpochDay());
            }
            case TimeType time ->
                divideExactly(
                        (value instanceof LocalTime local
                                        ? local
                                        : need(Texts.time(value.toString().strip())))
                                .toNanoOfDay(),
                        time.unit().nanos());
            case TimestampType timestamp -> {
                Instant instant = instant(timestamp, value, zone);
                Resolution unit = timestamp.unit();
                // Borrowing a second keeps the earliest values from overflowing on the way.
                long borrow = instant.getEpochSecond() < 0 ? 1 : 0;
                yield Math.addExact(
                        Math.multiplyExact(instant.getEpochSecond() + borrow, unit.perSecond()),
                        divideExactly(instant.getNano(), unit.nanos()) - borrow * unit.perSecond());
            }
            default -> throw unfit();
        };
    }

    static byte[] toBytes(ColumnType type, Object value, ZoneId zone) {
        return switch (type) {
            case TextType unused -> value instanceof byte[] bytes ? requireUtf8(bytes) : utf8(text(value));
            case DecimalType decimal -> unscaled(decimal, value).unscaledValue().toByteArray();
            case TimestampType timestamp -> WideInstants.of(instant(timestamp, value, zone));
            case UuidType unused -> {
                UUID uuid = value instanceof UUID given ? given : UUID.fromString(value.toString());
                check(uuid.toString().equalsIgnoreCase(value.toString()));
                yield ByteBuffer.allocate(16)
                        .putLong(uuid.getMostSignificantBits())
                        .putLong(uuid.getLeastSignificantBits())
                        .array();
            }
            case IntervalType unused -> {
                Matcher parts = INTERVAL.matcher(value.toString());
                check(parts.matches());
                yield ByteBuffer.allocate(12)
                        .order(ByteOrder.LITTLE_ENDIAN)
                        .putInt(Integer.parseUnsignedInt(parts.group(1)))
                        .putInt(Integer.parseUnsignedInt(parts.group(2)))
                        .putInt(Integer.parseUnsignedInt(
                                new BigDecimal(parts.group(3)).movePointRight(3).toPlainString()))
                        .array();
            }
            case BinaryType binary
            when value instanceof byte[] bytes && (binary.length() == 0 || binary.length() == bytes.length) -> bytes;
            default -> throw unfit();
        };
    }

    static String text(Object value) {
        return switch (value) {
            case String text -> text;
            case BigDecimal decimal -> decimal.toPlainString();
            case LocalTime time -> DateTimeFormatter.ISO_LOCAL_TIME.format(time);
            case byte[] bytes -> Base64.getEncoder().encodeToString(bytes);
            case Map<?, ?> unused -> Json.write(plain(value));
            case List<?> unused -> Json.write(plain(value));
            case Boxing.Entries unused -> Json.write(plain(value));
            default -> value.toString();
        };
    }

    /** The value with only what JSON has: objects, arrays, numbers, booleans and text. */
    static @Nullable Object plain(@Nullable Object value) {
        Map<String, @Nullable Object> object = new LinkedHashMap<>();
        switch (value) {
            case null -> {
                return null;
            }
            case List<?> list -> {
                return list.stream().map(ScalarFitting::plain).toList();
            }
            case Map<?, ?> map -> map.forEach((key, item) -> object.put(text(key), plain(item)));
            case Boxing.Entries entries -> {
                for (int i = 0; i < entries.keys().size(); i++) {
                    object.put(
                            text(requireNonNullElse(entries.keys().get(i), "null")),
                            plain(entries.values().get(i)));
                }
            }
            default -> {
                return value instanceof Number || value instanceof Boolean ? value : text(value);
            }
        }
        return object;
    }

    private static byte[] utf8(String text) {
        byte[] bytes = text.getBytes(UTF_8);
        for (byte each : bytes) {
            if (each == '?') {
                // Half of a surrogate pair becomes a question mark.
                check(new String(bytes, UTF_8).equals(text));
                break;
            }
        }
        return bytes;
    }

    /** Bytes that become text are text that was stored without saying so. */
    private static byte[] requireUtf8(byte[] bytes) {
        if (!Arrays.equals(new String(bytes, UTF_8).getBytes(UTF_8), bytes)) {
            throw UnfitException.because(bytes, "is not UTF-8, and so cannot become text");
        }
        return bytes;
    }

    private static long integer(IntType type, Object value) {
        if (type.exceedsLong()) {
            BigInteger big = decimal(value).toBigIntegerExact();
            check(big.signum() >= 0 && big.bitLength() <= 64);
            return big.longValue();
        }
        long number = value instanceof Long || value instanceof Integer
                ? ((Number) value).longValue()
                : decimal(value).longValueExact();
        int spare = 64 - type.bits();
        check(number == (type.signed() ? number << spare >> spare : number << spare >>> spare));
        return number;
    }

    /** The unscaled value, as a decimal without a fraction. */
    private static BigDecimal unscaled(DecimalType type, Object value) {
        BigDecimal scaled = decimal(value).setScale(type.scale(), RoundingMode.UNNECESSARY);
        check(scaled.precision() <= type.precision());
        return scaled.scaleByPowerOfTen(type.scale());
    }

    /** A float fits if it is the same number, or reads as the same digits. */
    private static double floating(FloatType type, Object value) {
        Double binary = value instanceof Double || value instanceof Float
                ? Double.valueOf(((Number) value).doubleValue())
                : value instanceof String text ? Texts.special(text.strip()) : null;
        if (binary != null && (binary.isNaN() || type.round(binary) == binary)) {
            return binary;
        }
        BigDecimal digits = decimal(value);
        double nearest = type.round(digits.doubleValue());
        if (digits.signum() == 0) {
            return value.toString().strip().startsWith("-") ? -0.0 : 0.0;
        }
        boolean surelyKept = type.bits() == 64 && digits.precision() <= 15 && Math.abs(digits.scale()) < 290;
        if (!surelyKept) {
            boolean whole = !(value instanceof Double || value instanceof Float) && digits.scale() == 0;
            MathContext shown = whole
                    ? MathContext.UNLIMITED
                    : new MathContext(digits.stripTrailingZeros().precision(), RoundingMode.HALF_EVEN);
            check(new BigDecimal(nearest).round(shown).compareTo(digits) == 0
                    || (!whole && BigDecimal.valueOf(nearest).compareTo(digits) == 0));
        }
        return nearest;
    }

    private static BigDecimal decimal(Object value) {
        return switch (value) {
            case BigDecimal decimal -> decimal;
            case Long number -> BigDecimal.valueOf(number);
            case Number number -> new BigDecimal(number.toString());
            case String text -> need(Texts.number(text.strip()));
            default -> throw unfit();
        };
    }

    private static Instant instant(TimestampType type, Object value, ZoneId zone) {
        Temporal moment = Moments.of(value);
        if (type.instant()
                && moment instanceof LocalDateTime local
                && zone.getRules().getValidOffsets(local).size() != 1) {
            throw UnfitException.because(
                    value,
                    "is in an hour that the clocks of %s skip or repeat; give it with its offset".formatted(zone));
        }
        return type.instant()
                ? Texts.instant(moment, zone)
                : Texts.local(moment, zone).toInstant(ZoneOffset.UTC);
    }

    /** A double has told the truth about the number that it was made from only if that had at most 15 digits. */
    static void requireUnrounded(double value) {
        BigDecimal digits = Double.isFinite(value) ? BigDecimal.valueOf(value).stripTrailingZeros() : BigDecimal.ZERO;
        if (digits.precision() - Math.min(0, digits.scale()) > 15) {
            throw UnfitException.because(
                    value,
                    "is a double with over 15 digits, which may have been rounded; put the number in quotes, so that it arrives as text");
        }
    }

    private static LocalDate dateOfMidnight(LocalDateTime moment) {
        check(moment.toLocalTime().equals(LocalTime.MIDNIGHT));
        return moment.toLocalDate();
    }

    private static long divideExactly(long value, long by) {
        check(value % by == 0);
        return value / by;
    }

    private static <T> T need(@Nullable T parsed) {
        if (parsed == null) {
            throw unfit();
        }
        return parsed;
    }

    private static void check(boolean fits) {
        if (!fits) {
            throw unfit();
        }
    }

    private static IllegalArgumentException unfit() {
        return new IllegalArgumentException();
    }
}
