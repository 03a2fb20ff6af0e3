package io.parquetfileset.text.input;

import io.parquetfileset.rows.Moments;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.text.input.Survey.Kind;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What all the columns of a text together say of its decimal mark, and of the order of day and month. */
final class Spellings {
    private final @Nullable Character givenMark;
    private final boolean mayGroupByPoints;
    private Survey.@Nullable Example point;
    private Survey.@Nullable Example comma;

    /** The punctuation of the dates that have the day first, and of those that have the month first. */
    private final Set<String> dayFirst = new HashSet<>();

    private final Set<String> monthFirst = new HashSet<>();

    Spellings(@Nullable Character givenMark, boolean mayGroupByPoints) {
        this.givenMark = givenMark;
        this.mayGroupByPoints = mayGroupByPoints;
    }

    /** {@code type} is null where it is to be inferred, and then only a column that is mostly of one spelling counts. */
    void note(Survey column, @Nullable ColumnType type) {
        boolean bothMarks = column.count(Kind.ONLY_WITH_POINT) > 0 && column.count(Kind.ONLY_WITH_COMMA) > 0;
        if (type != null
                ? ColumnType.isNumeric(type)
                : !bothMarks && !column.numbersAsText && isMostly(column, Kind.NUMBER, Kind.NOT_A_NUMBER)) {
            point = Survey.Example.earlier(point, column.tally(Kind.ONLY_WITH_POINT).first, 0);
            comma = Survey.Example.earlier(comma, column.tally(Kind.ONLY_WITH_COMMA).first, 0);
        }
        if (type != null ? Moments.isTemporal(type) : isMostly(column, Kind.MOMENT, Kind.SHORT_YEAR)) {
            dayFirst.add(punctuation(column, Kind.ONLY_DAY_FIRST));
            monthFirst.add(punctuation(column, Kind.ONLY_MONTH_FIRST));
        }
    }

    /** Empty where the column has no such date. */
    private static String punctuation(Survey column, Kind kind) {
        return column.tally(kind).first instanceof Survey.Example date
                ? date.text().replaceAll("[\\s\\d]", "").substring(0, 1)
                : "";
    }

    static boolean isMostly(Survey column, Kind first, Kind last) {
        return 2 * column.count(first, last) >= column.values();
    }

    /** 0 where nothing settles it. Between commas, one within a cell is likelier to be text than a decimal mark. */
    char mark() {
        if (givenMark != null) {
            return givenMark;
        }
        return point != null ? '.' : comma != null ? ',' : 0;
    }

    /** Why the numbers of a column cannot be read; null if they can. */
    @Nullable
    String doubtOfNumbers(String path, Survey column) {
        if (givenMark == null && point != null && comma != null && mayGroupByPoints) {
            return "The numbers have both decimal marks: %s and %s. Set Decimal Mark.".formatted(point, comma);
        }
        Survey.Example doubt = Survey.Example.earlier(
                column.tally(Kind.DOUBTFUL_COMMA).first,
                mayGroupByPoints || mark() == ',' ? column.tally(Kind.DOUBTFUL_POINT).first : null,
                0);
        return settlesMarkOf(column) || doubt == null
                ? null
                : "Column [%s] has %s, whose mark may be for decimals or for thousands. Set Decimal Mark."
                        .formatted(path, doubt);
    }

    /** Another column may hold lists such as 1,2 or positions such as 1.1, and so only confirms the usual mark. */
    boolean settlesMarkOf(Survey column) {
        return givenMark != null
                || mark() == (mayGroupByPoints ? ',' : '.')
                || column.count(mark() == ',' ? Kind.ONLY_WITH_COMMA : Kind.ONLY_WITH_POINT) > 0;
    }

    /** By the column's own dates, else by those of the others that are written alike. Null where they do not settle it. */
    @Nullable
    Boolean dayFirst(Survey column) {
        boolean day = column.count(Kind.ONLY_DAY_FIRST) > 0;
        boolean month = column.count(Kind.ONLY_MONTH_FIRST) > 0;
        if (day || month) {
            return day == month ? null : Boolean.valueOf(day);
        }
        String own = punctuation(column, Kind.DOUBTFUL_ORDER);
        return (own.isEmpty() || dayFirst.contains(own) == monthFirst.contains(own))
                ? null
                : Boolean.valueOf(dayFirst.contains(own));
    }

    /** Why the dates of a column cannot be read; null if they can. */
    @Nullable
    String doubtOfDates(String path, Survey column) {
        Survey.Example doubt = Survey.Example.earlier(
                column.tally(Kind.SHORT_YEAR).first,
                dayFirst(column) == null ? column.tally(Kind.DOUBTFUL_ORDER).first : null,
                0);
        if (doubt == null) {
            return null;
        }
        String pattern = doubt.text()
                .strip()
                .replaceFirst("^\\d+(\\W)\\d+(\\W)", "dd$1MM$2")
                .replaceFirst("^\\d+(\\W)\\p{Alpha}+", "dd$1MMM")
                .replaceFirst("\\d{4}", "yyyy")
                .replaceFirst("(?<=M\\W)\\d\\d", "yy")
                .replaceFirst("\\d+:\\d+", "HH:mm")
                .replaceFirst(":\\d\\d", ":ss");
        return "Column [%s] has %s, which could be several dates. Give its pattern in Column Types, such as %s %s '%s'."
                .formatted(
                        path,
                        doubt,
                        path.matches("\\w+") ? path : '"' + path + '"',
                        column.hasTime ? "TIMESTAMP" : "DATE",
                        pattern);
    }
}
