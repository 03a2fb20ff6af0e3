package io.parquetfileset.filter;

import io.parquetfileset.rows.Texts;
import java.math.BigDecimal;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.temporal.Temporal;
import org.jspecify.annotations.Nullable;

/** Compares text, as in a folder's name, with a literal that is a number, a date or a boolean. */
final class TextComparison {
    private TextComparison() {}

    /** Null unless both have a reading of the same kind. */
    static @Nullable Integer byMeaning(String text, Literal literal, ZoneId zone) {
        if (literal.number() != null && Texts.number(text.strip()) instanceof BigDecimal number) {
            return number.compareTo(literal.number());
        }
        if (literal.moment() != null && Texts.moment(text.strip()) instanceof Temporal moment) {
            return Texts.instant(moment, zone).compareTo(Texts.instant(literal.moment(), zone));
        }
        if (literal.bool() != null && Texts.bool(text) instanceof Boolean bool) {
            return bool.compareTo(literal.bool());
        }
        return Texts.special(text) == null && text.indexOf(':') < 0 && Texts.special(literal.text()) == null
                ? null
                : byRareMeaning(text, literal);
    }

    private static @Nullable Integer byRareMeaning(String text, Literal literal) {
        if (Texts.time(text) instanceof LocalTime time && Texts.time(literal.text()) instanceof LocalTime other) {
            return time.compareTo(other);
        }
        Double a = floating(text);
        Double b = floating(literal.text());
        return a == null || b == null ? null : a.compareTo(b);
    }

    private static @Nullable Double floating(String text) {
        return Texts.number(text) instanceof BigDecimal number
                ? Double.valueOf(number.doubleValue())
                : Texts.special(text);
    }
}
