package io.parquetfileset.schema;

import io.parquetfileset.schema.ColumnType.BinaryType;
import io.parquetfileset.schema.ColumnType.DecimalType;
import io.parquetfileset.schema.ColumnType.FloatType;
import io.parquetfileset.schema.ColumnType.IntType;
import io.parquetfileset.schema.ColumnType.ListType;
import io.parquetfileset.schema.ColumnType.MapType;
import io.parquetfileset.schema.ColumnType.NullType;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.ColumnType.TextType;
import io.parquetfileset.schema.ColumnType.TimeType;
import io.parquetfileset.schema.ColumnType.TimestampType;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The narrowest type that holds the values of two others. */
public final class Widening {
    private Widening() {}

    /** The common type, or null if there is none. A 64-bit integer beside a float gives DOUBLE: the cast checks each value. */
    public static @Nullable ColumnType common(ColumnType a, ColumnType b) {
        if (a.equals(b) || b instanceof NullType) {
            return a;
        }
        return switch (a) {
            case NullType unused -> b;
            case IntType x when b instanceof IntType y -> integers(x, y);
            case IntType unused when b instanceof FloatType -> ColumnType.DOUBLE;
            case IntType x when b instanceof DecimalType -> common(asDecimal(x), b);
            case FloatType x when b instanceof FloatType y -> x.bits() > y.bits() ? x : y;
            case FloatType unused when b instanceof IntType -> ColumnType.DOUBLE;
            case DecimalType unused when b instanceof IntType y -> common(a, asDecimal(y));
            case DecimalType x
            when b instanceof DecimalType y -> {
                int scale = Math.max(x.scale(), y.scale());
                yield new DecimalType(scale + Math.max(x.precision() - x.scale(), y.precision() - y.scale()), scale);
            }
            case TimeType x when b instanceof TimeType y -> new TimeType(finer(x.unit(), y.unit()), x.utc() && y.utc());
            case TimestampType x
            when b instanceof TimestampType y && x.instant() == y.instant() -> {
                Resolution unit = finer(x.unit(), y.unit());
                // 64 bits of nanoseconds end in 2262, which the coarser units outlast.
                yield new TimestampType(unit == Resolution.NANOS && x.instant() ? Resolution.INT96 : unit, x.instant());
            }
            case TextType unused when b instanceof TextType -> ColumnType.STRING;
            case BinaryType unused when b instanceof BinaryType -> ColumnType.BINARY;
            case ListType x
            when b instanceof ListType y -> {
                ColumnType element = common(x.element(), y.element());
                yield element == null ? null : new ListType(element);
            }
            case MapType x
            when b instanceof MapType y -> {
                ColumnType key = common(x.key(), y.key());
                ColumnType value = common(x.value(), y.value());
                yield key == null || value == null ? null : new MapType(key, value);
            }
            case StructType x when b instanceof StructType y -> structs(x, y);
            default -> null;
        };
    }

    /** The type without the parts that have held only nulls; null if that leaves nothing. */
    public static @Nullable ColumnType typed(ColumnType type) {
        return switch (type) {
            case NullType unused -> null;
            case ListType list -> typed(list.element()) instanceof ColumnType element ? new ListType(element) : null;
            case MapType map -> typed(map.value()) instanceof ColumnType value ? new MapType(map.key(), value) : null;
            case StructType struct -> {
                List<Column> columns = new ArrayList<>();
                for (Column column : struct.columns()) {
                    if (typed(column.type()) instanceof ColumnType kept) {
                        columns.add(new Column(column.name(), kept));
                    }
                }
                yield columns.isEmpty() ? null : new StructType(columns);
            }
            default -> type;
        };
    }

    private static @Nullable StructType structs(StructType a, StructType b) {
        List<Column> merged = new ArrayList<>(a.columns());
        Names known = new Names(a);
        Names given = new Names(b);
        for (Column column : b.columns()) {
            int index = known.counterpart(column.name(), given);
            if (index < 0) {
                merged.add(column);
            } else if (common(a.type(index), column.type()) instanceof ColumnType type) {
                merged.set(index, new Column(a.name(index), type));
            } else {
                return null;
            }
        }
        return new StructType(merged);
    }

    private static ColumnType integers(IntType a, IntType b) {
        if (a.signed() == b.signed()) {
            return a.bits() > b.bits() ? a : b;
        }
        int bits = a.signed() ? Math.max(a.bits(), 2 * b.bits()) : Math.max(b.bits(), 2 * a.bits());
        return bits <= 64 ? new IntType(bits, true) : new DecimalType(20, 0);
    }

    private static DecimalType asDecimal(IntType type) {
        return new DecimalType(
                BigInteger.ONE
                        .shiftLeft(type.signed() ? type.bits() - 1 : type.bits())
                        .toString()
                        .length(),
                0);
    }

    private static Resolution finer(Resolution a, Resolution b) {
        return a.compareTo(b) > 0 ? a : b;
    }
}
