package io.parquetfileset.rows;

import io.parquetfileset.schema.Column;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.Names;
import io.parquetfileset.schema.Resolution;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The types that a user gives some columns, and for dates and times how they are spelled. Immutable. */
public final class DeclaredTypes {
    public static final DeclaredTypes NONE = new DeclaredTypes(StructType.EMPTY, Map.of());

    private final StructType columns;
    private final Map<String, TimeFormat> formats;
    private final Names names;

    DeclaredTypes(StructType columns, Map<String, TimeFormat> formats) {
        this.columns = columns;
        this.formats = formats;
        names = new Names(columns);
    }

    /** Such as {@code zip STRING, sold DATE 'dd.MM.yyyy'}. {@code unit} is for timestamps that name none. */
    public static DeclaredTypes parse(String text, Resolution unit) {
        return text.isBlank() ? NONE : new TypeParser(text, unit).columns();
    }

    /** The same, with each type passed through {@code change}. */
    public DeclaredTypes with(UnaryOperator<ColumnType> change) {
        return new DeclaredTypes(
                new StructType(columns.columns().stream()
                        .map(column -> new Column(column.name(), change.apply(column.type())))
                        .toList()),
                formats);
    }

    /** In the order in which they were given. */
    public StructType columns() {
        return columns;
    }

    public @Nullable ColumnType type(String column) {
        return names.find(column) < 0 ? null : columns.type(names.find(column));
    }

    public @Nullable TimeFormat format(String column) {
        return names.find(column) < 0 ? null : formats.get(columns.name(names.find(column)));
    }
}
