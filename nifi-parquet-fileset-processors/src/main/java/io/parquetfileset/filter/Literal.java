package io.parquetfileset.filter;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.parquetfileset.rows.Texts;
import io.parquetfileset.schema.ColumnType;
import java.math.BigDecimal;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.temporal.Temporal;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A value in a filter, with each reading that it allows. Quoted text and bound values allow every reading that they
 * parse as, and the column's type picks one; a bare number or a DATE literal allows only its own. It compares
 * itself with text; a {@link Probe} compares it with typed values.
 */
record Literal(
        String text,
        boolean quoted,
        @Nullable BigDecimal number,
        @Nullable Temporal moment,
        @Nullable Boolean bool) {
    static Literal quoted(String text) {
        return new Literal(
                text, true, Texts.number(text.strip()), Texts.moment(text.strip()), Texts.bool(text.strip()));
    }

    static Literal of(boolean value) {
        return new Literal(Boolean.toString(value), false, null, null, value);
    }

    /** The sign of {@code other} minus this, by their UTF-8 bytes, as a column of text is ordered. */
    int signBySpelling(String other) {
        return Arrays.compareUnsigned(other.getBytes(UTF_8), text.getBytes(UTF_8));
    }

    /** The sign of {@code other} minus this, as numbers, moments, booleans or times. Null unless both have such a reading. */
    @Nullable
    Integer signByMeaning(String other, ZoneId zone) {
        if (number != null && Texts.number(other.strip()) instanceof BigDecimal theirs) {
            return theirs.compareTo(number);
        }
        if (moment != null && Texts.moment(other.strip()) instanceof Temporal theirs) {
            return Texts.instant(theirs, zone).compareTo(Texts.instant(moment, zone));
        }
        if (bool != null && Texts.bool(other) instanceof Boolean theirs) {
            return theirs.compareTo(bool);
        }
        if (other.indexOf(':') >= 0
                && Texts.time(other) instanceof LocalTime theirs
                && Texts.time(text) instanceof LocalTime own) {
            return theirs.compareTo(own);
        }
        if (Texts.special(other) == null && Texts.special(text) == null) {
            return null;
        }
        return floating(other) instanceof Double theirs && floating(text) instanceof Double own
                ? theirs.compareTo(own)
                : null;
    }

    private static @Nullable Double floating(String text) {
        return Texts.number(text) instanceof BigDecimal number
                ? Double.valueOf(number.doubleValue())
                : Texts.special(text);
    }

    /** Whether the value that a path spells might stand in that relation to this, as {@code type} or, without one, as any. */
    boolean mightHoldFor(String value, Operator operator, @Nullable ColumnType type, ZoneId zone) {
        if (quoted && (type == null || type instanceof ColumnType.TextType || type instanceof ColumnType.BinaryType)) {
            boolean asText = operator.accepts(signBySpelling(value));
            if (asText || type != null) {
                return asText;
            }
        }
        Integer sign = signByMeaning(value, zone);
        if (sign == null) {
            // A UUID column matches in any letter case.
            return value.length() == 36 && quoted && operator.accepts(value.compareToIgnoreCase(text));
        }
        // A float column takes the literal at its own width, where near numbers become equal.
        boolean mayRoundEqual = sign != 0
                && number != null
                && value.indexOf('.') >= 0
                && Texts.number(value) instanceof BigDecimal theirs
                && theirs.floatValue() == number.floatValue();
        return operator.accepts(sign) || (mayRoundEqual && operator.equal());
    }
}
