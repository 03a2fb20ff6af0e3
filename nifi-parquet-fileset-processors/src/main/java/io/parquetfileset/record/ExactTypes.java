package io.parquetfileset.record;

import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.BinaryType;
import io.parquetfileset.schema.ColumnType.DecimalType;
import io.parquetfileset.schema.ColumnType.IntType;
import io.parquetfileset.schema.ColumnType.ListType;
import io.parquetfileset.schema.ColumnType.MapType;
import io.parquetfileset.schema.ColumnType.StructType;
import java.util.List;
import org.apache.nifi.serialization.SimpleRecordSchema;
import org.apache.nifi.serialization.record.DataType;
import org.apache.nifi.serialization.record.RecordField;
import org.apache.nifi.serialization.record.RecordFieldType;
import org.apache.nifi.serialization.record.type.ArrayDataType;
import org.apache.nifi.serialization.record.type.DecimalDataType;
import org.apache.nifi.serialization.record.type.MapDataType;
import org.jspecify.annotations.Nullable;

/**
 * NiFi's types, with the Parquet type that each stands for where they say less: its width, its unit, or whether it is an
 * instant. They equal the plain ones, and NiFi's processors hand them on as they are.
 */
final class ExactTypes {
    private interface Exact {
        ColumnType stored();
    }

    private static final class Scalar extends DataType implements Exact {
        private final ColumnType stored;

        Scalar(DataType plain, ColumnType stored) {
            super(plain.getFieldType(), plain.getFormat());
            this.stored = stored;
        }

        @Override
        public ColumnType stored() {
            return stored;
        }
    }

    private static final class Unsigned extends DecimalDataType implements Exact {
        Unsigned() {
            super(20, 0);
        }

        @Override
        public ColumnType stored() {
            return new ColumnType.IntType(64, false);
        }
    }

    private static final class FixedBytes extends ArrayDataType implements Exact {
        private final ColumnType stored;

        FixedBytes(ColumnType stored) {
            super(RecordFieldType.BYTE.getDataType());
            this.stored = stored;
        }

        @Override
        public ColumnType stored() {
            return stored;
        }
    }

    private static final class KeyedMap extends MapDataType implements Exact {
        private final ColumnType stored;

        KeyedMap(MapType stored) {
            super(of(stored.value()), true);
            this.stored = stored;
        }

        @Override
        public ColumnType stored() {
            return stored;
        }
    }

    private ExactTypes() {}

    static List<RecordField> fields(StructType struct) {
        return struct.columns().stream()
                .map(column -> new RecordField(column.name(), of(column.type()), true))
                .toList();
    }

    private static DataType of(ColumnType type) {
        return switch (type) {
            case StructType struct -> RecordFieldType.RECORD.getRecordDataType(new SimpleRecordSchema(fields(struct)));
            case ListType list -> RecordFieldType.ARRAY.getArrayDataType(of(list.element()), true);
            case MapType map -> new KeyedMap(map);
            case BinaryType unused -> new FixedBytes(type);
            case DecimalType unused -> RecordTypes.dataType(type);
            default ->
                type instanceof IntType integer && integer.exceedsLong()
                        ? new Unsigned()
                        : new Scalar(RecordTypes.dataType(type), type);
        };
    }

    /** Null for one of NiFi's plain types. */
    static @Nullable ColumnType storedAs(DataType type) {
        return type instanceof Exact exact ? exact.stored() : null;
    }
}
