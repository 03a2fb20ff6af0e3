package io.parquetfileset.record;

import io.parquetfileset.schema.Column;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.BinaryType;
import io.parquetfileset.schema.ColumnType.BoolType;
import io.parquetfileset.schema.ColumnType.DateType;
import io.parquetfileset.schema.ColumnType.DecimalType;
import io.parquetfileset.schema.ColumnType.FloatType;
import io.parquetfileset.schema.ColumnType.IntType;
import io.parquetfileset.schema.ColumnType.ListType;
import io.parquetfileset.schema.ColumnType.MapType;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.ColumnType.TimeType;
import io.parquetfileset.schema.ColumnType.TimestampType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Resolution;
import io.parquetfileset.schema.Widening;
import java.util.List;
import java.util.UUID;
import org.apache.nifi.serialization.SimpleRecordSchema;
import org.apache.nifi.serialization.record.DataType;
import org.apache.nifi.serialization.record.RecordField;
import org.apache.nifi.serialization.record.RecordFieldType;
import org.apache.nifi.serialization.record.RecordSchema;
import org.apache.nifi.serialization.record.type.ArrayDataType;
import org.apache.nifi.serialization.record.type.ChoiceDataType;
import org.apache.nifi.serialization.record.type.DecimalDataType;
import org.apache.nifi.serialization.record.type.MapDataType;
import org.apache.nifi.serialization.record.type.RecordDataType;
import org.jspecify.annotations.Nullable;

/** Our types as NiFi's, and NiFi's as ours. */
public final class RecordTypes {
    private RecordTypes() {}

    public static RecordSchema schema(StructType struct) {
        return new SimpleRecordSchema(fields(struct));
    }

    public static List<RecordField> fields(StructType struct) {
        return struct.columns().stream()
                .map(column -> new RecordField(column.name(), dataType(column.type()), true))
                .toList();
    }

    static DataType dataType(ColumnType type) {
        return switch (type) {
            case StructType struct -> RecordFieldType.RECORD.getRecordDataType(schema(struct));
            case ListType list -> RecordFieldType.ARRAY.getArrayDataType(dataType(list.element()), true);
            case MapType map -> RecordFieldType.MAP.getMapDataType(dataType(map.value()), true);
            case BoolType unused -> RecordFieldType.BOOLEAN.getDataType();
            case IntType integer ->
                integer.exceedsLong()
                        ? RecordFieldType.DECIMAL.getDecimalDataType(20, 0)
                        : (integer.fitsInt() ? RecordFieldType.INT : RecordFieldType.LONG).getDataType();
            case FloatType floating ->
                (floating.bits() == 64 ? RecordFieldType.DOUBLE : RecordFieldType.FLOAT).getDataType();
            case DecimalType decimal ->
                RecordFieldType.DECIMAL.getDecimalDataType(decimal.precision(), decimal.scale());
            case DateType unused -> RecordFieldType.DATE.getDataType();
            case TimeType unused -> RecordFieldType.TIME.getDataType();
            case TimestampType unused -> RecordFieldType.TIMESTAMP.getDataType();
            case BinaryType unused -> RecordFieldType.ARRAY.getArrayDataType(RecordFieldType.BYTE.getDataType());
            default -> RecordFieldType.STRING.getDataType();
        };
    }

    /** In an {@code inferred} schema STRING is also what NiFi says of nulls, so it is left open until a value shows. */
    static StructType struct(RecordSchema schema, Resolution unit, boolean inferred, int depth) {
        if (depth > 50) {
            throw new FileSetException(
                    "The record schema is recursive, or nested deeper than the limit of 50 levels, which Parquet cannot store.");
        }
        return new StructType(schema.getFields().stream()
                .map(field -> new Column(field.getFieldName(), type(field.getDataType(), unit, inferred, depth)))
                .toList());
    }

    static ColumnType type(@Nullable DataType type, Resolution unit, boolean inferred, int depth) {
        if (type == null) {
            return ColumnType.NULL;
        }
        if (ExactTypes.storedAs(type) instanceof ColumnType stored) {
            return stored;
        }
        return switch (type.getFieldType()) {
            case BOOLEAN -> ColumnType.BOOLEAN;
            case BYTE -> new IntType(8, true);
            case SHORT -> new IntType(16, true);
            case INT -> inferred ? ColumnType.INT64 : ColumnType.INT32;
            case LONG -> ColumnType.INT64;
            case BIGINT -> new DecimalType(38, 0);
            case FLOAT -> inferred ? ColumnType.DOUBLE : ColumnType.FLOAT;
            case DOUBLE -> ColumnType.DOUBLE;
            case DECIMAL -> {
                DecimalDataType decimal = (DecimalDataType) type;
                int scale = Math.max(0, decimal.getScale());
                yield new DecimalType(Math.max(scale, decimal.getPrecision() + scale - decimal.getScale()), scale);
            }
            case DATE -> ColumnType.DATE;

            case TIMESTAMP -> new TimestampType(unit, true);
            // Spark refuses a folder with either of Parquet's own types for these.
            case TIME, UUID -> ColumnType.STRING;
            case STRING -> inferred ? ColumnType.NULL : ColumnType.STRING;
            case CHAR, ENUM -> ColumnType.STRING;
            case ARRAY ->
                isBytes(type)
                        ? ColumnType.BINARY
                        : new ListType(type(((ArrayDataType) type).getElementType(), unit, inferred, depth + 1));
            case MAP ->
                new MapType(ColumnType.STRING, type(((MapDataType) type).getValueType(), unit, inferred, depth + 1));
            case RECORD ->
                ((RecordDataType) type).getChildSchema() instanceof RecordSchema child
                        ? struct(child, unit, inferred, depth + 1)
                        : ColumnType.STRING;
            case CHOICE ->
                ((ChoiceDataType) type)
                        .getPossibleSubTypes().stream()
                                .map(option -> option.getFieldType() == RecordFieldType.STRING
                                        ? ColumnType.STRING
                                        : type(option, unit, inferred, depth + 1))
                                .reduce(ColumnType.NULL, Widening::commonOrText);
        };
    }

    static boolean isBytes(@Nullable DataType type) {
        return type instanceof ArrayDataType array
                && array.getElementType() != null
                && array.getElementType().getFieldType() == RecordFieldType.BYTE;
    }
}
