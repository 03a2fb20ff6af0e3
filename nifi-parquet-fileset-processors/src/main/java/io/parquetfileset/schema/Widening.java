package io.parquetfileset.schema;

import static java.util.Objects.requireNonNullElse;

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
import java.util.function.ToIntFunction;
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

    /** As {@link #common}, but decimals stay within the 38 digits that other tools read. A value beyond those then does not fit. */
    public static @Nullable ColumnType commonToWrite(ColumnType a, ColumnType b) {
        ColumnType common = common(a, b);
        return common instanceof DecimalType decimal && isUnusual(common) && !isUnusual(a) && !isUnusual(b)
                ? new DecimalType(DecimalType.USUAL_PRECISION, decimal.scale())
                : common;
    }

    private static boolean isUnusual(ColumnType type) {
        return type instanceof DecimalType decimal && decimal.precision() > DecimalType.USUAL_PRECISION;
    }

    /** As {@link #common}, but text takes over at the depth where the two disagree. Fields go by their exact names. */
    public static ColumnType commonOrText(ColumnType a, ColumnType b) {
        if (a instanceof ListType x && b instanceof ListType y) {
            return new ListType(commonOrText(x.element(), y.element()));
        }
        if (a instanceof StructType x && b instanceof StructType y) {
            return merged(
                    x,
                    y,
                    new Names(x)::exactly,
                    (index, field) -> index < 0 ? field.type() : commonOrText(x.type(index), field.type()));
        }
        return requireNonNullElse(common(a, b), ColumnType.STRING);
    }

    /** How one field of the second struct goes into the first. */
    public interface FieldRule {
        /** {@code index} is that of its counterpart, or -1. Null leaves the first struct as it is. */
        @Nullable
        ColumnType typeOf(int index, Column field);
    }

    /** The fields of {@code a} in their spelling, and then those that only {@code b} has. */
    public static StructType merged(StructType a, StructType b, FieldRule rule) {
        Names known = new Names(a);
        Names given = new Names(b);
        return merged(a, b, name -> known.counterpart(name, given), rule);
    }

    private static StructType merged(StructType a, StructType b, ToIntFunction<String> counterparts, FieldRule rule) {
        List<Column> fields = new ArrayList<>(a.columns());
        for (Column field : b.columns()) {
            int index = counterparts.applyAsInt(field.name());
            ColumnType type = rule.typeOf(index, field);
            if (type != null && index < 0) {
                fields.add(new Column(field.name(), type));
            } else if (type != null) {
                fields.set(index, new Column(a.name(index), type));
            }
        }
        return new StructType(fields);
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
        List<Column> conflicts = new ArrayList<>();
        StructType merged = merged(a, b, (index, field) -> {
            ColumnType type = index < 0 ? field.type() : common(a.type(index), field.type());
            if (type == null) {
                conflicts.add(field);
            }
            return type;
        });
        return conflicts.isEmpty() ? merged : null;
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
