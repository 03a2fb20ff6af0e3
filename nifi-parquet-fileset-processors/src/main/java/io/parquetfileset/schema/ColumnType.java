package io.parquetfileset.schema;

import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import java.util.List;

/** What a column's values mean, whichever way a file stores them. {@code toString} is the name that users see. */
public sealed interface ColumnType {
    ColumnType NULL = new NullType();
    ColumnType BOOLEAN = new BoolType();
    ColumnType INT32 = new IntType(32, true);
    ColumnType INT64 = new IntType(64, true);
    ColumnType FLOAT = new FloatType(32);
    ColumnType DOUBLE = new FloatType(64);
    ColumnType DATE = new DateType();
    ColumnType STRING = new TextType("STRING");
    ColumnType BINARY = new BinaryType(0);

    /** Static, since a default method would let two threads deadlock in initializing this and its records. */
    static boolean isNested(ColumnType type) {
        return type instanceof StructType || type instanceof ListType || type instanceof MapType;
    }

    static boolean isNumeric(ColumnType type) {
        return type instanceof IntType || type instanceof FloatType || type instanceof DecimalType;
    }

    /** How many columns of values a Parquet file has for the type. */
    static int leaves(ColumnType type) {
        if (type instanceof StructType struct) {
            return struct.columns().stream()
                    .mapToInt(column -> leaves(column.type()))
                    .sum();
        }
        return type instanceof ListType list
                ? leaves(list.element())
                : type instanceof MapType map ? leaves(map.entry()) : 1;
    }

    /** The type of a column that has held nothing but nulls. It merges with every type. */
    record NullType() implements ColumnType {
        @Override
        public String toString() {
            return "NULL";
        }
    }

    record BoolType() implements ColumnType {
        @Override
        public String toString() {
            return "BOOLEAN";
        }
    }

    record IntType(int bits, boolean signed) implements ColumnType {
        public boolean fitsInt() {
            return bits < 32 || (bits == 32 && signed);
        }

        /** True where values can exceed {@link Long#MAX_VALUE}. */
        public boolean exceedsLong() {
            return bits == 64 && !signed;
        }

        @Override
        public String toString() {
            return (signed ? "INT" : "UINT") + bits;
        }
    }

    record FloatType(int bits) implements ColumnType {
        /** The nearest value of this width. */
        public double round(double value) {
            return bits == 64
                    ? value
                    : bits == 32 ? (float) value : Float.float16ToFloat(Float.floatToFloat16((float) value));
        }

        @Override
        public String toString() {
            return bits == 64 ? "DOUBLE" : bits == 32 ? "FLOAT" : "FLOAT16";
        }
    }

    record DecimalType(int precision, int scale) implements ColumnType {
        public static final int MAX_PRECISION = 1000;

        /** The most that Spark, Hive and DuckDB read. */
        public static final int USUAL_PRECISION = 38;

        public DecimalType {
            if (precision < 1 || precision > MAX_PRECISION || scale < 0 || scale > precision) {
                throw new FileSetException(
                        "DECIMAL(%d,%d) is not a valid type: precision is 1 to %d, and scale is 0 to the precision."
                                .formatted(precision, scale, MAX_PRECISION));
            }
        }

        public boolean fitsLong() {
            return precision <= 18;
        }

        @Override
        public String toString() {
            return "DECIMAL(" + precision + "," + scale + ")";
        }
    }

    record DateType() implements ColumnType {
        @Override
        public String toString() {
            return "DATE";
        }
    }

    record TimeType(Resolution unit, boolean utc) implements ColumnType {
        @Override
        public String toString() {
            return (utc ? "TIME(" : "LOCAL_TIME(") + unit + ")";
        }
    }

    /** An instant, or else a reading of a clock in no particular zone. */
    record TimestampType(Resolution unit, boolean instant) implements ColumnType {
        @Override
        public String toString() {
            return (instant ? "TIMESTAMP(" : "LOCAL_TIMESTAMP(") + unit + ")";
        }
    }

    /** UTF-8 text; {@code kind} is STRING, ENUM or JSON. */
    record TextType(String kind) implements ColumnType {
        @Override
        public String toString() {
            return kind;
        }
    }

    /** Bytes; {@code length} is 0 unless it is fixed. */
    record BinaryType(int length) implements ColumnType {
        @Override
        public String toString() {
            return length == 0 ? "BINARY" : "BINARY(" + length + ")";
        }
    }

    record UuidType() implements ColumnType {
        @Override
        public String toString() {
            return "UUID";
        }
    }

    record IntervalType() implements ColumnType {
        @Override
        public String toString() {
            return "INTERVAL";
        }
    }

    record ListType(ColumnType element) implements ColumnType {
        @Override
        public String toString() {
            return "LIST<" + element + ">";
        }
    }

    record MapType(ColumnType key, ColumnType value) implements ColumnType {
        /** A map is held as a list of these. */
        public StructType entry() {
            return new StructType(List.of(new Column("key", key), new Column("value", value)));
        }

        @Override
        public String toString() {
            return "MAP<" + key + ", " + value + ">";
        }
    }

    /** A nested record, and also the schema of a whole row. */
    record StructType(List<Column> columns) implements ColumnType {
        public static final StructType EMPTY = new StructType(List.of());

        public StructType {
            columns = List.copyOf(columns);
        }

        public int size() {
            return columns.size();
        }

        public String name(int index) {
            return columns.get(index).name();
        }

        public ColumnType type(int index) {
            return columns.get(index).type();
        }

        public List<String> names() {
            return columns.stream().map(Column::name).toList();
        }

        public StructType select(int[] indexes) {
            return new StructType(Arrays.stream(indexes).mapToObj(columns::get).toList());
        }

        @Override
        public String toString() {
            return columns.stream().map(Column::toString).collect(joining(", ", "STRUCT<", ">"));
        }
    }
}
