package io.parquetfileset.lake;

import static java.util.stream.Collectors.toSet;

import io.parquetfileset.filter.FieldPath;
import io.parquetfileset.filter.Pushdown;
import io.parquetfileset.parquet.TableField;
import io.parquetfileset.rows.Boxing;
import io.parquetfileset.rows.Longs;
import io.parquetfileset.schema.Column;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Names;
import io.parquetfileset.schema.Resolution;
import java.nio.ByteBuffer;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.Temporal;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.mapping.MappedField;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ByteBuffers;
import org.jspecify.annotations.Nullable;

/** Iceberg's types, values and predicates, beside ours. */
final class IcebergSchemas {
    private IcebergSchemas() {}

    static StructType structOf(Schema schema) {
        return (StructType) typeOf(schema.asStruct());
    }

    static ColumnType typeOf(Type type) {
        return switch (type.typeId()) {
            case BOOLEAN -> ColumnType.BOOLEAN;
            case INTEGER -> ColumnType.INT32;
            case LONG -> ColumnType.INT64;
            case FLOAT -> ColumnType.FLOAT;
            case DOUBLE -> ColumnType.DOUBLE;
            case DATE -> ColumnType.DATE;
            case TIME -> new ColumnType.TimeType(Resolution.MICROS, false);
            case TIMESTAMP ->
                new ColumnType.TimestampType(Resolution.MICROS, ((Types.TimestampType) type).shouldAdjustToUTC());
            case TIMESTAMP_NANO ->
                new ColumnType.TimestampType(Resolution.NANOS, ((Types.TimestampNanoType) type).shouldAdjustToUTC());
            case STRING -> ColumnType.STRING;
            case UUID -> new ColumnType.UuidType();
            case FIXED, BINARY, GEOMETRY, GEOGRAPHY -> ColumnType.BINARY;
            case DECIMAL ->
                new ColumnType.DecimalType(((Types.DecimalType) type).precision(), ((Types.DecimalType) type).scale());
            case VARIANT -> new ColumnType.TextType("JSON");
            case UNKNOWN -> ColumnType.NULL;
            case LIST -> new ColumnType.ListType(typeOf(type.asListType().elementType()));
            case MAP ->
                new ColumnType.MapType(
                        typeOf(type.asMapType().keyType()),
                        typeOf(type.asMapType().valueType()));
            case STRUCT ->
                new StructType(type.asStructType().fields().stream()
                        .map(field -> new Column(field.name(), typeOf(field.type())))
                        .toList());
        };
    }

    static TableField fieldsOf(Schema schema, NameMapping mapping) {
        return TableField.root(
                schema.columns().stream().map(field -> fieldOf(field, mapping)).toList());
    }

    private static TableField fieldOf(Types.NestedField field, NameMapping mapping) {
        List<Types.NestedField> children =
                field.type().isNestedType() ? field.type().asNestedType().fields() : List.of();
        for (Types.NestedField child : children) {
            if (child.initialDefault() != null) {
                throw new FileSetException("The default value of the nested field [%s.%s] is not supported."
                        .formatted(field.name(), child.name()));
            }
        }
        return new TableField(
                field.name(),
                field.fieldId(),
                mapping.find(field.fieldId()) instanceof MappedField mapped
                        ? mapped.names().stream().map(Names::fold).collect(toSet())
                        : Set.of(),
                typeOf(field.type()),
                children.stream().map(child -> fieldOf(child, mapping)).toList());
    }

    /** A partition's value or a default, as {@link Fitting} takes it. */
    static @Nullable Object valueOf(Type type, @Nullable Object value) {
        ColumnType ours = typeOf(type);
        return switch (value) {
            case null -> null;
            case ByteBuffer bytes -> ByteBuffers.toByteArray(bytes);
            case CharSequence text -> text.toString();
            case Number number
            when number instanceof Integer || number instanceof Long -> {
                Longs stored = new Longs(1);
                stored.add(number.longValue());
                yield Boxing.value(ours, stored, 0);
            }
            default -> value;
        };
    }

    static final class Predicates extends Pushdown<Expression> {
        /** Null where a dot in a name could be taken for a step into a struct. */
        private static @Nullable String nameOf(FieldPath field) {
            return field.names().stream().anyMatch(name -> name.contains(".")) ? null : String.join(".", field.names());
        }

        @Override
        protected @Nullable Expression compare(FieldPath field, String operator, Object value) {
            Object literal = switch (value) {
                case LocalDateTime local -> DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(local);
                case Temporal moment -> moment.toString();
                default -> value;
            };
            String name = nameOf(field);
            return name == null
                    ? null
                    : switch (operator) {
                        case "<" -> Expressions.lessThan(name, literal);
                        case "<=" -> Expressions.lessThanOrEqual(name, literal);
                        case ">" -> Expressions.greaterThan(name, literal);
                        case ">=" -> Expressions.greaterThanOrEqual(name, literal);
                        default -> Expressions.equal(name, literal);
                    };
        }

        /** Iceberg takes a required field of an optional struct for one that is never null. */
        @Override
        protected @Nullable Expression isNull(FieldPath field, boolean negated) {
            String name =
                    field.names().size() > 1 || field.type().toString().matches("JSON|NULL") ? null : nameOf(field);
            return name == null ? null : negated ? Expressions.notNull(name) : Expressions.isNull(name);
        }

        @Override
        protected Expression join(boolean all, Expression left, Expression right) {
            return all ? Expressions.and(left, right) : Expressions.or(left, right);
        }
    }
}
