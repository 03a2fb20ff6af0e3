package io.parquetfileset.text.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.parquetfileset.parquet.Limits;
import io.parquetfileset.rows.Bytes;
import io.parquetfileset.rows.DistinctValues;
import io.parquetfileset.rows.Fitting;
import io.parquetfileset.rows.Texts;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.BoolType;
import io.parquetfileset.schema.ColumnType.DateType;
import io.parquetfileset.schema.ColumnType.DecimalType;
import io.parquetfileset.schema.ColumnType.FloatType;
import io.parquetfileset.schema.ColumnType.IntType;
import io.parquetfileset.schema.ColumnType.TimestampType;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.Temporal;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the values of one column, or of a field within it, look like. Each block has its own, and they are merged in
 * order. Not thread-safe.
 */
final class Survey {
    /** An object with more keys than this is a map, and they are no longer told apart. */
    private static final int MAX_KEYS = 4096;

    /** A cell to show in a message, on a line that counts from 0. */
    record Example(String text, long line) {
        static @Nullable Example earlier(@Nullable Example own, @Nullable Example later, long linesBefore) {
            return own != null || later == null ? own : new Example(later.text, later.line + linesBefore);
        }

        @Override
        public String toString() {
            return "[%s] on line %d".formatted(text, line + 1);
        }
    }

    /** Cells of one kind: how many, and the first. */
    static final class Tally {
        long count;

        @Nullable
        Example first;

        private void add(long token, Look look) {
            if (count++ == 0) {
                first = look.example(token);
            }
        }

        private void merge(Tally later, long linesBefore) {
            count += later.count;
            first = Example.earlier(first, later.first, linesBefore);
        }
    }

    enum Kind {
        BLANK,
        BOOLEAN,
        /** The same whichever the decimal mark is. */
        NUMBER,
        ONLY_WITH_POINT,
        ONLY_WITH_COMMA,
        /** Such as 1.200 and 1,200. */
        DOUBTFUL_POINT,
        DOUBTFUL_COMMA,
        NOT_A_NUMBER,
        /** The same whichever comes first. */
        MOMENT,
        ONLY_DAY_FIRST,
        ONLY_MONTH_FIRST,
        DOUBTFUL_ORDER,
        SHORT_YEAR,
        OTHER,
        OBJECT,
        ARRAY
    }

    /** What a type must hold of the numbers, read with one decimal mark. */
    static final class Range {
        int wholeDigits;
        int scale;
        boolean fraction;
        boolean beyondLong;
        boolean beyondDouble;

        private void add(NumberScanner number) {
            wholeDigits = Math.max(wholeDigits, number.wholeDigits());
            scale = Math.max(scale, number.scale);
            fraction |= !number.integer;
            beyondLong |= number.integer
                    && !number.isLong()
                    && number.toDecimal().unscaledValue().bitLength() > 63;
            beyondDouble = beyondDouble
                    || (Double.isNaN(number.toDouble()) && !Fitting.fits(ColumnType.DOUBLE, number.toObject()));
        }

        private void merge(Range other) {
            wholeDigits = Math.max(wholeDigits, other.wholeDigits);
            scale = Math.max(scale, other.scale);
            fraction |= other.fraction;
            beyondLong |= other.beyondLong;
            beyondDouble |= other.beyondDouble;
        }
    }

    /** What one thread looks at one block with. */
    static final class Look {
        private final byte[] bytes;
        private final NumberScanner number = new NumberScanner();
        private final MomentScanner moment = new MomentScanner();
        private final DistinctValues distinctKeys = new DistinctValues(new Bytes(16, 256), 16);
        private final List<String> keys = new ArrayList<>();
        int line;

        Look(byte[] bytes) {
            this.bytes = bytes;
        }

        String key(long token) {
            int index = distinctKeys.number(bytes, Token.start(token), Token.length(token));
            if (index == keys.size()) {
                keys.add(Token.text(bytes, token));
            }
            return keys.get(index);
        }

        private Example example(long token) {
            return new Example(
                    Token.isNested(token)
                            ? Token.kind(token) == Token.OBJECT ? "{...}" : "[...]"
                            : new String(bytes, Token.start(token), Math.min(80, Token.length(token)), UTF_8),
                    line);
        }
    }

    private static final Tally NONE = new Tally();

    private final Map<Kind, Tally> tallies = new EnumMap<>(Kind.class);
    final Range withPoint = new Range();
    final Range withComma = new Range();

    /** Whether some numbers are text by their look: {@code 007}, or a string of JSON. */
    boolean numbersAsText;

    boolean hasTime;
    boolean withOffset;
    boolean withoutOffset;

    /** Of the objects: all their members, and each key's values, or once the keys are too many all values. */
    long members;

    final Map<String, Survey> fields = new LinkedHashMap<>(2);

    @Nullable
    Survey entries;

    @Nullable
    Survey element;

    /** Whether the inferred type would have been the same with this value, which {@code number} has scanned if it is one. */
    static boolean allows(ColumnType inferred, long token, @Nullable Object value, NumberScanner number) {
        boolean quoted = Token.kind(token) == Token.STRING;
        return value == null
                || switch (inferred) {
                    case IntType unused -> !quoted && number.integer;
                    case DecimalType decimal ->
                        !quoted && number.scale <= decimal.scale() && (decimal.scale() > 0 || number.integer);
                    case FloatType unused -> !quoted;
                    case BoolType unused -> !quoted;
                    case DateType unused -> value instanceof LocalDate;
                    case TimestampType timestamp ->
                        value instanceof Temporal && (value instanceof Instant) == timestamp.instant();
                    default -> false;
                };
    }

    Tally tally(Kind kind) {
        return tallies.getOrDefault(kind, NONE);
    }

    /** Of the kinds from {@code first} to {@code last}. */
    long count(Kind first, Kind last) {
        long count = 0;
        for (Kind kind : EnumSet.range(first, last)) {
            count += count(kind);
        }
        return count;
    }

    long count(Kind kind) {
        return tally(kind).count;
    }

    /** Those that are neither null nor blank. */
    long values() {
        return count(Kind.BOOLEAN, Kind.ARRAY);
    }

    private Tally own(Kind kind) {
        return tallies.computeIfAbsent(kind, unused -> new Tally());
    }

    Survey field(String name) {
        return fields.computeIfAbsent(name, unused -> new Survey());
    }

    Survey member(String key) {
        members++;
        return field(key);
    }

    Survey element() {
        element = element != null ? element : new Survey();
        return element;
    }

    void add(long token, Look look) {
        if (token != Token.NULL) {
            own(kindOf(token, look)).add(token, look);
        }
    }

    private Kind kindOf(long token, Look look) {
        if (Token.isNested(token)) {
            return Token.kind(token) == Token.OBJECT ? Kind.OBJECT : Kind.ARRAY;
        }
        if (Token.kind(token) == Token.QUOTED_NULL || Token.isBlank(look.bytes, token)) {
            return Kind.BLANK;
        }
        if (asNumber(token, look) instanceof Kind number) {
            return number;
        }
        if (look.moment.scan(look.bytes, token) && asMoment(look.moment) instanceof Kind moment) {
            return moment;
        }
        if (Token.kind(token) == Token.STRING || Token.length(token) > 12 || !mayBeAWord(look.bytes, token)) {
            return Kind.OTHER;
        }
        String word = Token.text(look.bytes, token).strip();
        return Texts.bool(word) != null ? Kind.BOOLEAN : Texts.special(word) != null ? Kind.NOT_A_NUMBER : Kind.OTHER;
    }

    /** Spares most text a String: true, false, NaN and the infinities start so. */
    private static boolean mayBeAWord(byte[] bytes, long token) {
        return "tfni -+".indexOf(bytes[Token.start(token)] | 0x20) >= 0;
    }

    private @Nullable Kind asNumber(long token, Look look) {
        NumberScanner number = look.number;
        boolean point = number.scan(look.bytes, token, '.');
        if (point) {
            numbersAsText |= number.label || Token.kind(token) == Token.STRING;
            withPoint.add(number);
            if (!number.marked || Token.kind(token) == Token.NUMBER) {
                withComma.add(number);
                return Kind.NUMBER;
            }
        }
        if (!number.scan(look.bytes, token, ',')) {
            return point ? Kind.ONLY_WITH_POINT : null;
        }
        numbersAsText |= number.label || Token.kind(token) == Token.STRING;
        withComma.add(number);
        return !point ? Kind.ONLY_WITH_COMMA : number.integer ? Kind.DOUBTFUL_POINT : Kind.DOUBTFUL_COMMA;
    }

    private @Nullable Kind asMoment(MomentScanner moment) {
        boolean dayFirst = moment.isDay(true);
        boolean monthFirst = moment.isDay(false);
        if (!dayFirst && !monthFirst) {
            return null;
        }
        hasTime |= moment.hasTime;
        withOffset |= moment.hasOffset;
        withoutOffset |= !moment.hasOffset;
        if (moment.shortYear || moment.isAmbiguous()) {
            return moment.shortYear ? Kind.SHORT_YEAR : Kind.DOUBTFUL_ORDER;
        }
        return dayFirst == monthFirst ? Kind.MOMENT : dayFirst ? Kind.ONLY_DAY_FIRST : Kind.ONLY_MONTH_FIRST;
    }

    /** Adds the survey of a later block's rows, which are all objects of one table. */
    void mergeRows(Survey later, long linesBefore) {
        later.fields.forEach((name, field) -> field(name).merge(field, linesBefore));
        Limits.requireColumns(fields.size());
    }

    void merge(Survey later, long linesBefore) {
        later.tallies.forEach((kind, tally) -> own(kind).merge(tally, linesBefore));
        withPoint.merge(later.withPoint);
        withComma.merge(later.withComma);
        numbersAsText |= later.numbersAsText;
        hasTime |= later.hasTime;
        withOffset |= later.withOffset;
        withoutOffset |= later.withoutOffset;
        members += later.members;
        if (later.element != null) {
            element().merge(later.element, linesBefore);
        }
        if (entries == null && later.entries == null) {
            later.fields.forEach((name, field) -> field(name).merge(field, linesBefore));
            entries = fields.size() > MAX_KEYS ? allValues() : null;
        } else {
            entries = allValues();
            entries.merge(later.allValues(), linesBefore);
        }
        if (entries != null) {
            fields.clear();
        }
    }

    /** Of the objects' members, whatever their keys. */
    Survey allValues() {
        Survey all = entries != null ? entries : new Survey();
        fields.values().forEach(field -> all.merge(field, 0));
        return all;
    }

    /** How many surveys it is made of. */
    long size() {
        return 1
                + fields.values().stream().mapToLong(Survey::size).sum()
                + (entries == null ? 0 : entries.size())
                + (element == null ? 0 : element.size());
    }
}
