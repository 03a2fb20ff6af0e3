package io.parquetfileset.text.input;

import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import io.parquetfileset.rows.Moments;
import io.parquetfileset.rows.TimeFormat;
import io.parquetfileset.schema.Column;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.DateType;
import io.parquetfileset.schema.ColumnType.DecimalType;
import io.parquetfileset.schema.ColumnType.ListType;
import io.parquetfileset.schema.ColumnType.MapType;
import io.parquetfileset.schema.ColumnType.NullType;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.ColumnType.TextType;
import io.parquetfileset.schema.ColumnType.TimestampType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Names;
import io.parquetfileset.schema.Resolution;
import io.parquetfileset.schema.Widening;
import io.parquetfileset.text.input.ColumnPlan.Basis;
import io.parquetfileset.text.input.Survey.Kind;
import io.parquetfileset.write.Input;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gives each column its type: the target's, else the declared one, else the one that a {@link Survey} shows. */
final class Planner {
    /** An object with this many keys, of which it usually has under a tenth, is a map. */
    private static final int MAP_KEYS = 200;

    /**
     * What is known of a column besides its values.
     *
     * @param fixed the target's type
     * @param current the type that earlier inputs of this commit gave it, which may still widen
     */
    private record Known(
            String path,
            ColumnType fixed,
            ColumnType declared,
            ColumnType current,
            @Nullable TimeFormat format) {
        @Nullable
        ColumnType settled() {
            return Stream.of(fixed, declared, current instanceof TextType ? current : ColumnType.NULL)
                    .filter(type -> !(type instanceof NullType))
                    .findFirst()
                    .orElse(null);
        }

        Known inside(UnaryOperator<ColumnType> part) {
            return new Known(path, part.apply(fixed), part.apply(declared), part.apply(current), null);
        }
    }

    private final Input.Expected expected;
    private final TextOptions options;
    private final boolean csv;
    private final boolean surveyed;
    private final Spellings spellings;
    private final List<String> warnings = new ArrayList<>();

    /** The first of two rounds only notes the spellings, since any column may settle them for the others. */
    private boolean noting;

    /** Unless all of the text was {@code surveyed}, what that would have to decide is {@link Misjudged}. */
    Planner(Input.Expected expected, TextOptions options, Syntax syntax, boolean surveyed) {
        this.expected = expected;
        this.options = options;
        this.surveyed = surveyed;
        csv = syntax.columns() != null;
        spellings = new Spellings(options.decimalMark(), syntax.mayGroupByPoints());
    }

    /** May be called once. */
    ColumnPlan.Struct plan(Survey table) {
        List<String> names = List.copyOf(table.fields.keySet());
        Names seen = new Names(names);
        if (!surveyed
                && !csv
                && (!expected.isRelated(names)
                        || expected.pathColumns().stream().anyMatch(name -> seen.find(name) < 0))) {
            throw new Misjudged();
        }
        Known known = new Known("", expected.fixed(), expected.settled(), expected.current(), null);
        noting = true;
        struct(table, known);
        noting = false;
        return struct(table, known);
    }

    List<String> warnings() {
        return warnings;
    }

    private ColumnPlan plan(Survey survey, Known known) {
        ColumnType settled = known.settled();
        long values = survey.values();
        boolean objects = values > 0 && survey.count(Kind.OBJECT) == values && survey.count(Kind.BLANK) == 0;
        boolean arrays = values > 0 && survey.count(Kind.ARRAY) == values && survey.count(Kind.BLANK) == 0;
        ColumnType shape = settled != null ? settled : known.current();
        boolean free = shape instanceof NullType;
        if (csv) {
            return scalar(survey, known);
        }
        if (shape instanceof MapType || (free && objects && hasKeysAsData(survey))) {
            return new ColumnPlan.Entries(
                    known.path(),
                    new ColumnPlan.Scalar(
                            known.path(),
                            shape instanceof MapType map ? map.key() : ColumnType.STRING,
                            Basis.GIVEN,
                            null,
                            '.',
                            null),
                    plan(
                            survey.allValues(),
                            known.inside(type -> type instanceof MapType map ? map.value() : ColumnType.NULL)));
        }
        if (shape instanceof StructType || (free && objects)) {
            return struct(survey, known);
        }
        if (shape instanceof ListType || (free && arrays)) {
            return new ColumnPlan.Elements(
                    known.path(),
                    plan(
                            requireNonNullElseGet(survey.element, Survey::new),
                            known.inside(type -> type instanceof ListType list ? list.element() : ColumnType.NULL)));
        }
        return scalar(survey, known);
    }

    private static boolean hasKeysAsData(Survey survey) {
        long keys = survey.fields.size();
        return survey.entries != null || (keys >= MAP_KEYS && 10 * survey.members <= keys * survey.count(Kind.OBJECT));
    }

    private ColumnPlan.Struct struct(Survey survey, Known known) {
        if (survey.entries != null) {
            throw new FileSetException(
                    "Column [%s] is a STRUCT in the target, and here has thousands of keys. Write such rows where it is a MAP."
                            .formatted(known.path()));
        }
        Map<String, Survey> fields = new LinkedHashMap<>(survey.fields);
        Names seen = new Names(List.copyOf(fields.keySet()));
        // Keys that the target has may yet come.
        if (!surveyed && !csv && known.fixed() instanceof StructType target) {
            target.names().stream().filter(name -> seen.find(name) < 0).forEach(name -> fields.put(name, new Survey()));
        }
        Names names = new Names(List.copyOf(fields.keySet()));
        Function<String, ColumnType> fixed = fieldTypes(known.fixed(), names);
        Function<String, ColumnType> declared = fieldTypes(known.declared(), names);
        Function<String, ColumnType> current = fieldTypes(known.current(), names);
        boolean closed =
                expected.ignoresNewColumns() && known.fixed() instanceof StructType target && target.size() > 0;
        Names needed = new Names(
                known.path().isEmpty()
                        ? expected.neededColumns().stream()
                                .map(Names::fold)
                                .distinct()
                                .toList()
                        : List.of());
        List<ColumnPlan> plans = new ArrayList<>();
        List<Column> columns = new ArrayList<>();
        fields.forEach((name, field) -> {
            String path = known.path().isEmpty() ? name : known.path() + "." + name;
            TimeFormat format = known.path().isEmpty() ? expected.declared().format(name) : null;
            plans.add(
                    closed && fixed.apply(name) instanceof NullType && needed.find(name) < 0
                            ? new ColumnPlan.Scalar(path, ColumnType.NULL, Basis.IGNORED, null, '.', null)
                            : plan(
                                    field,
                                    new Known(
                                            path,
                                            fixed.apply(name),
                                            declared.apply(name),
                                            current.apply(name),
                                            format)));
            columns.add(new Column(name, plans.getLast().type()));
        });
        return new ColumnPlan.Struct(known.path(), new StructType(columns), names, plans);
    }

    private static Function<String, ColumnType> fieldTypes(ColumnType type, Names given) {
        StructType struct = type instanceof StructType fields ? fields : StructType.EMPTY;
        Names own = new Names(struct);
        return name -> own.counterpart(name, given) < 0 ? ColumnType.NULL : struct.type(own.counterpart(name, given));
    }

    private ColumnPlan.Scalar scalar(Survey survey, Known known) {
        ColumnType settled = known.settled();
        TimeFormat format = settled != null && Moments.isTemporal(settled) ? known.format() : null;
        if (noting) {
            // A column that had to be text still shows how the file spells, as it did when it was first read.
            spellings.note(
                    format == null ? survey : new Survey(),
                    settled instanceof TextType && known.declared() instanceof NullType ? null : settled);
            return new ColumnPlan.Scalar(known.path(), ColumnType.NULL, Basis.IGNORED, null, '.', null);
        }
        char mark = surveyed && spellings.mark() == 0
                ? '.'
                : surveyed || spellings.settlesMarkOf(survey) ? spellings.mark() : 0;
        ColumnType type = settled;
        Basis basis = ColumnType.isNumeric(known.declared()) ? Basis.DECLARED_NUMBER : Basis.GIVEN;
        if (type instanceof TextType && known.fixed() instanceof NullType && known.declared() instanceof NullType) {
            // For its warning, since this may be the second reading.
            infer(survey, known.path(), mark);
        }
        if (type == null) {
            ColumnType own = infer(survey, known.path(), mark);
            boolean blanks = survey.values() == 0;
            type = blanks && !(known.current() instanceof NullType)
                    ? known.current()
                    : requireNonNullElse(Widening.commonToWrite(known.current(), own), known.current());
            basis = blanks && type instanceof TextType ? Basis.BLANKS : Basis.INFERRED;
        }
        String doubt = ColumnType.isNumeric(type)
                ? spellings.doubtOfNumbers(known.path(), survey)
                : format == null && (type instanceof DateType || type instanceof TimestampType)
                        ? spellings.doubtOfDates(known.path(), survey)
                        : null;
        if (doubt != null) {
            throw surveyed ? new FileSetException(doubt) : new Misjudged();
        }
        return new ColumnPlan.Scalar(known.path(), type, basis, format, mark, spellings.dayFirst(survey));
    }

    private ColumnType infer(Survey survey, String path, char mark) {
        long values = survey.values();
        if (values == 0 || survey.numbersAsText) {
            return values + survey.count(Kind.BLANK) == 0 ? ColumnType.NULL : ColumnType.STRING;
        }
        if (survey.count(Kind.BOOLEAN) == values) {
            return ColumnType.BOOLEAN;
        }
        if (survey.count(Kind.NOT_A_NUMBER) == values) {
            // These are words, unless a number follows.
            return surveyed ? ColumnType.STRING : ColumnType.NULL;
        }
        Kind otherMark = mark == ',' ? Kind.ONLY_WITH_POINT : Kind.ONLY_WITH_COMMA;
        if (survey.count(Kind.NUMBER, Kind.NOT_A_NUMBER) - survey.count(otherMark) == values) {
            return number(mark == ',' ? survey.withComma : survey.withPoint, survey.count(Kind.NOT_A_NUMBER) > 0);
        }
        boolean bothOrders = survey.count(Kind.ONLY_DAY_FIRST) > 0 && survey.count(Kind.ONLY_MONTH_FIRST) > 0;
        boolean moments = survey.count(Kind.MOMENT, Kind.SHORT_YEAR) == values;
        if (moments && !bothOrders && !(survey.withOffset && survey.withoutOffset)) {
            Resolution unit = options.timestampUnit();
            return !survey.hasTime
                    ? ColumnType.DATE
                    : new TimestampType(
                            unit == Resolution.INT96 && !survey.withOffset ? Resolution.MICROS : unit,
                            survey.withOffset);
        }
        warnOfText(survey, path, otherMark);
        return ColumnType.STRING;
    }

    private static ColumnType number(Survey.Range range, boolean special) {
        if (!range.fraction && !range.beyondLong && !special) {
            return ColumnType.INT64;
        }
        if (!range.beyondDouble && (range.fraction || special)) {
            return ColumnType.DOUBLE;
        }
        return special || range.wholeDigits + range.scale > DecimalType.USUAL_PRECISION
                ? ColumnType.STRING
                : new DecimalType(DecimalType.USUAL_PRECISION, range.scale);
    }

    private void warnOfText(Survey survey, String path, Kind otherMark) {
        boolean numbers = Spellings.isMostly(survey, Kind.NUMBER, Kind.DOUBTFUL_COMMA);
        if (!numbers && !Spellings.isMostly(survey, Kind.MOMENT, Kind.SHORT_YEAR)) {
            return;
        }
        Stream.of(
                        Kind.OTHER,
                        Kind.BOOLEAN,
                        Kind.OBJECT,
                        Kind.ARRAY,
                        numbers ? otherMark : Kind.NUMBER,
                        Kind.ONLY_MONTH_FIRST,
                        Kind.MOMENT)
                .map(kind -> survey.tally(kind).first)
                .filter(Objects::nonNull)
                .findFirst()
                .ifPresent(cell -> warnings.add(
                        "Column [%s] has mostly %s, but is written as text, since not all are alike: see %s. If such cells mean null, add them to Null Text; or declare the column in Column Types."
                                .formatted(path, numbers ? "numbers" : "dates", cell)));
    }
}
