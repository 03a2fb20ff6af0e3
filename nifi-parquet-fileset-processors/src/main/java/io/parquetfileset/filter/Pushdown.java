package io.parquetfileset.filter;

import static java.util.Objects.requireNonNull;

import io.parquetfileset.rows.Boxing;
import io.parquetfileset.rows.Fitting;
import io.parquetfileset.rows.Texts;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Names;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.temporal.Temporal;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Says a filter in another library's terms, for it to skip files by. What cannot be said exactly is left out, so the result
 * holds for every row that the filter keeps. Null stands for all rows.
 */
public abstract class Pushdown<E> {
    private static final int MOST_PARTS = 200;

    /** {@code operator} is one of {@code = < <= > >=}, and {@code value} is of the field's type, as {@link Boxing} gives it. */
    protected abstract @Nullable E compare(FieldPath field, String operator, Object value);

    protected abstract @Nullable E isNull(FieldPath field, boolean negated);

    /** AND if {@code all}, else OR. */
    protected abstract E join(boolean all, E left, E right);

    public final @Nullable E of(RowFilter filter, StructType schema, ZoneId zone) {
        return of(filter.condition, schema, zone);
    }

    private @Nullable E of(Condition condition, StructType schema, ZoneId zone) {
        if (condition instanceof Condition.Junction junction) {
            return joinEach(junction.all(), junction.parts(), part -> of(part, schema, zone));
        }
        FieldPath field;
        try {
            field = condition instanceof Condition.Leaf leaf
                    ? FieldPath.resolve(leaf.path(), schema, new Names(schema))
                    : null;
        } catch (FileSetException notOfTheTable) {
            return null;
        }
        if (field == null || ColumnType.isNested(field.type())) {
            return null;
        }
        return switch (condition) {
            case Condition.IsNull test -> isNull(field, test.negated());
            case Condition.Compare test -> compare(field, test.operator(), test.literal(), zone);
            case Condition.In test
            when !test.negated() ->
                joinEach(false, test.literals(), literal -> compare(field, Operator.EQUAL, literal, zone));
            default -> null;
        };
    }

    private <T> @Nullable E joinEach(boolean all, List<T> parts, Function<T, @Nullable E> translation) {
        E joined = null;
        for (T part : parts.size() > MOST_PARTS ? List.<T>of() : parts) {
            E next = translation.apply(part);
            if (next == null && !all) {
                return null;
            }
            joined = joined == null ? next : next == null ? joined : join(all, joined, next);
        }
        return joined;
    }

    /** Not for floats, since statistics leave out NaN, which is above all numbers here. */
    private @Nullable E compare(FieldPath field, Operator operator, Literal literal, ZoneId zone) {
        Object value = switch (field.type()) {
            case ColumnType.IntType unused -> literal.number();
            case ColumnType.DecimalType unused -> literal.number();
            case ColumnType.TextType text when text.equals(ColumnType.STRING) && literal.quoted() -> literal.text();
            case ColumnType.DateType unused when literal.moment() instanceof LocalDate date -> date;
            case ColumnType.TimestampType type
            when literal.moment() instanceof Temporal moment ->
                type.instant() ? Texts.instant(moment, zone) : Texts.local(moment, zone);
            default -> null;
        };
        if (value == null || (operator.below() && operator.above()) || !Fitting.fits(field.type(), value)) {
            return null;
        }
        return compare(
                field,
                (operator.below() ? "<" : operator.above() ? ">" : "") + (operator.equal() ? "=" : ""),
                requireNonNull(Boxing.get(field.type(), Fitting.single(field.type(), value, zone), 0)));
    }
}
