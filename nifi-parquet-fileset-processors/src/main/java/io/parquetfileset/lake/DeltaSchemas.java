package io.parquetfileset.lake;

import io.delta.kernel.expressions.Literal;
import io.delta.kernel.expressions.Predicate;
import io.delta.kernel.internal.util.ColumnMapping;
import io.delta.kernel.internal.util.ColumnMapping.ColumnMappingMode;
import io.delta.kernel.types.ArrayType;
import io.delta.kernel.types.DataType;
import io.delta.kernel.types.StructField;
import io.delta.kernel.types.VariantType;
import io.parquetfileset.filter.FieldPath;
import io.parquetfileset.filter.Pushdown;
import io.parquetfileset.parquet.TableField;
import io.parquetfileset.schema.Column;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Names;
import io.parquetfileset.schema.Resolution;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Delta's types and predicates, beside ours. */
final class DeltaSchemas {
    private DeltaSchemas() {}

    static ColumnType typeOf(DataType type) {
        return switch (type) {
            case io.delta.kernel.types.StructType struct ->
                new StructType(struct.fields().stream()
                        .map(field -> new Column(field.getName(), typeOf(field.getDataType())))
                        .toList());
            case ArrayType array -> new ColumnType.ListType(typeOf(array.getElementType()));
            case io.delta.kernel.types.MapType map ->
                new ColumnType.MapType(typeOf(map.getKeyType()), typeOf(map.getValueType()));
            case io.delta.kernel.types.DecimalType decimal ->
                new ColumnType.DecimalType(decimal.getPrecision(), decimal.getScale());
            case io.delta.kernel.types.StringType unused -> ColumnType.STRING;
            case VariantType unused -> new ColumnType.TextType("JSON");
            default ->
                switch (type.toString()) {
                    case "boolean" -> ColumnType.BOOLEAN;
                    case "byte" -> new ColumnType.IntType(8, true);
                    case "short" -> new ColumnType.IntType(16, true);
                    case "integer" -> ColumnType.INT32;
                    case "long" -> ColumnType.INT64;
                    case "float" -> ColumnType.FLOAT;
                    case "double" -> ColumnType.DOUBLE;
                    case "binary" -> ColumnType.BINARY;
                    case "date" -> ColumnType.DATE;
                    case "timestamp" -> new ColumnType.TimestampType(Resolution.MICROS, true);
                    case "timestamp_ntz" -> new ColumnType.TimestampType(Resolution.MICROS, false);
                    default -> throw new FileSetException("Its type [%s] is not supported.".formatted(type));
                };
        };
    }

    static String storedName(StructField field, ColumnMappingMode mode) {
        return mode == ColumnMappingMode.NONE ? field.getName() : ColumnMapping.getPhysicalName(field);
    }

    static TableField fieldOf(StructField field, ColumnMappingMode mode) {
        return fieldOf(
                field.getName(),
                mode == ColumnMappingMode.ID ? ColumnMapping.getColumnId(field) : null,
                Set.of(Names.fold(storedName(field, mode))),
                field.getDataType(),
                mode);
    }

    private static TableField fieldOf(
            String name, @Nullable Integer id, Set<String> storedNames, DataType type, ColumnMappingMode mode) {
        Function<DataType, TableField> part = inner -> fieldOf("", null, Set.of(), inner, mode);
        return new TableField(
                name,
                id,
                storedNames,
                typeOf(type),
                switch (type) {
                    case io.delta.kernel.types.StructType struct ->
                        struct.fields().stream()
                                .map(field -> fieldOf(field, mode))
                                .toList();
                    case ArrayType array -> List.of(part.apply(array.getElementType()));
                    case io.delta.kernel.types.MapType map ->
                        List.of(part.apply(map.getKeyType()), part.apply(map.getValueType()));
                    default -> List.of();
                });
    }

    /** For the files' statistics. Partition values are tested by our own rules for dates and zones. */
    static final class Predicates extends Pushdown<Predicate> {
        private final Set<String> partitionColumns;

        /** In lower case. */
        Predicates(Set<String> partitionColumns) {
            this.partitionColumns = partitionColumns;
        }

        private io.delta.kernel.expressions.@Nullable Column columnOf(FieldPath field) {
            return partitionColumns.contains(Names.fold(field.names().getFirst()))
                    ? null
                    : new io.delta.kernel.expressions.Column(field.names().toArray(String[]::new));
        }

        @Override
        protected @Nullable Predicate compare(FieldPath field, String operator, Object value) {
            io.delta.kernel.expressions.Column column = columnOf(field);
            Literal literal = switch (value) {
                case Long number -> Literal.ofLong(number);
                case String text -> Literal.ofString(text);
                // Some writers' statistics have passed through a double.
                case BigDecimal number
                when field.type() instanceof ColumnType.DecimalType type && type.precision() <= 15 ->
                    Literal.ofDecimal(number, type.precision(), type.scale());
                case LocalDate date -> Literal.ofDate(Math.toIntExact(date.toEpochDay()));
                case Instant instant -> Literal.ofTimestamp(ChronoUnit.MICROS.between(Instant.EPOCH, instant));
                case LocalDateTime local ->
                    Literal.ofTimestampNtz(ChronoUnit.MICROS.between(Instant.EPOCH, local.toInstant(ZoneOffset.UTC)));
                default -> null;
            };
            return column == null || literal == null ? null : new Predicate(operator, column, literal);
        }

        @Override
        protected @Nullable Predicate isNull(FieldPath field, boolean negated) {
            io.delta.kernel.expressions.Column column = columnOf(field);
            return column == null || field.type().toString().equals("JSON")
                    ? null
                    : new Predicate(negated ? "IS_NOT_NULL" : "IS_NULL", column);
        }

        @Override
        protected Predicate join(boolean all, Predicate left, Predicate right) {
            return all
                    ? new io.delta.kernel.expressions.And(left, right)
                    : new io.delta.kernel.expressions.Or(left, right);
        }
    }
}
