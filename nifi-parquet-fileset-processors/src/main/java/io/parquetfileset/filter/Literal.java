package io.parquetfileset.filter;

import io.parquetfileset.rows.Texts;
import java.math.BigDecimal;
import java.time.temporal.Temporal;
import org.jspecify.annotations.Nullable;

/**
 * A value in a filter, with each reading that it allows. Quoted text and bound values allow every reading that they
 * parse as, and the column's type picks one; a bare number or a DATE literal allows only its own.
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
}
