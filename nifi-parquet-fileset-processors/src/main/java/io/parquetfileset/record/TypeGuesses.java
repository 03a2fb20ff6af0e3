package io.parquetfileset.record;

import io.parquetfileset.rows.Fitting;
import io.parquetfileset.rows.Texts;
import io.parquetfileset.schema.Column;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.FloatType;
import io.parquetfileset.schema.ColumnType.IntType;
import io.parquetfileset.schema.ColumnType.ListType;
import io.parquetfileset.schema.ColumnType.NullType;
import io.parquetfileset.schema.ColumnType.StructType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Corrects the types of an inferred schema by the values themselves. */
final class TypeGuesses {
    private TypeGuesses() {}

    /** The same object where the value changes nothing. */
    @SuppressWarnings("ReferenceEquality") // Comparing whole types for every value would be slow.
    static ColumnType refine(ColumnType type, @Nullable Object value) {
        if (value == null) {
            return type;
        }
        return switch (type) {
            case NullType unused -> Fitting.holdsNothing(value) ? type : ColumnType.STRING;
            case IntType unused -> value instanceof String text && Texts.isLabel(text) ? ColumnType.STRING : type;
            case FloatType unused -> {
                boolean mayLose = value instanceof String text
                        ? text.length() > 15
                        : !(value instanceof Double || value instanceof Integer);
                yield (value instanceof String text && Texts.isLabel(text)) || (mayLose && !Fitting.fits(type, value))
                        ? ColumnType.STRING
                        : type;
            }
            case ListType list
            when value instanceof List<?> items -> {
                ColumnType element = list.element();
                for (Object item : items) {
                    element = refine(element, item);
                }
                yield element == list.element() ? type : new ListType(element);
            }
            case StructType struct
            when value instanceof Map<?, ?> fields -> {
                List<Column> changed = null;
                for (int i = 0; i < struct.size(); i++) {
                    ColumnType field = refine(struct.type(i), fields.get(struct.name(i)));
                    if (field != struct.type(i)) {
                        changed = changed == null ? new ArrayList<>(struct.columns()) : changed;
                        changed.set(i, new Column(struct.name(i), field));
                    }
                }
                yield changed == null ? type : new StructType(changed);
            }
            default -> type;
        };
    }
}
