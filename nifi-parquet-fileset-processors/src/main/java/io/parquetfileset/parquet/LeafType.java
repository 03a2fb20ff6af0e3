package io.parquetfileset.parquet;

import io.parquetfileset.rows.ByteSink;
import io.parquetfileset.rows.Bytes;
import io.parquetfileset.rows.Longs;
import io.parquetfileset.rows.Values;
import io.parquetfileset.rows.WideDecimals;
import io.parquetfileset.rows.WideInstants;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.BinaryType;
import io.parquetfileset.schema.ColumnType.DateType;
import io.parquetfileset.schema.ColumnType.DecimalType;
import io.parquetfileset.schema.ColumnType.FloatType;
import io.parquetfileset.schema.ColumnType.IntType;
import io.parquetfileset.schema.ColumnType.IntervalType;
import io.parquetfileset.schema.ColumnType.NullType;
import io.parquetfileset.schema.ColumnType.TextType;
import io.parquetfileset.schema.ColumnType.TimeType;
import io.parquetfileset.schema.ColumnType.TimestampType;
import io.parquetfileset.schema.ColumnType.UuidType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Resolution;
import java.util.UUID;
import java.util.function.LongUnaryOperator;
import java.util.function.UnaryOperator;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.TimeUnit;
import org.apache.parquet.format.Type;
import org.jspecify.annotations.Nullable;

/**
 * What a stored primitive means. Pages decode to {@link Longs} or {@link Bytes} by physical type, and {@code convert}
 * turns those into the representation of {@code type}, in place where it can.
 *
 * @param ordered whether the format defines statistics for it that follow our order
 * @param verbatim whether a value's stored form can be had back from it, as a Bloom filter needs
 */
record LeafType(ColumnType type, UnaryOperator<Values> convert, boolean ordered, boolean verbatim, boolean understood) {

    static LeafType of(SchemaElement element, ReadOptions options, LegacyCalendar calendar) {
        Type physical = element.type;
        if (physical == Type.FIXED_LEN_BYTE_ARRAY && element.type_length <= 0) {
            throw Limits.corrupt("column [" + element.name + "] has no length");
        }
        if (physical == Type.INT96) {
            // Any 12 bytes have at most 29 digits.
            return options.int96AsTimestamp()
                    ? new LeafType(
                            new TimestampType(Resolution.INT96, true),
                            values -> Int96.decode((Bytes) values, calendar),
                            false,
                            false,
                            true)
                    : new LeafType(new DecimalType(29, 0), values -> values, false, false, true);
        }
        ColumnType annotated = element.logicalType != null && element.logicalType.getSetField() != null
                ? logical(element.logicalType)
                : converted(element);
        if (annotated == null || !canHold(element, annotated)) {
            boolean bare = element.logicalType == null && element.converted_type == null;
            return new LeafType(stored(element, bare && options.binaryAsString()), values -> values, bare, bare, bare);
        }
        boolean inBytes = physical == Type.BYTE_ARRAY || physical == Type.FIXED_LEN_BYTE_ARRAY;
        return switch (annotated) {
            case IntType integer
            when !integer.signed() && physical == Type.INT32 ->
                new LeafType(integer, eachLong(value -> value & (-1L >>> (64 - integer.bits()))), true, true, true);
            case DecimalType decimal
            when inBytes ->
                new LeafType(decimal, decimal.fitsLong() ? LeafType::unscaled : values -> values, true, false, true);
            case FloatType half -> new LeafType(half, LeafType::halves, true, false, true);
            case DateType date when calendar.dates() -> new LeafType(date, eachLong(calendar::day), false, false, true);
            case TimestampType timestamp
            when calendar.dates() && timestamp.instant() -> {
                long perSecond = timestamp.unit().perSecond();
                yield new LeafType(
                        timestamp,
                        eachLong(value -> calendar.second(Math.floorDiv(value, perSecond)) * perSecond
                                + Math.floorMod(value, perSecond)),
                        false,
                        false,
                        true);
            }
            default ->
                new LeafType(
                        annotated,
                        values -> values,
                        !(annotated instanceof IntervalType || annotated instanceof NullType),
                        true,
                        true);
        };
    }

    /** Writers leave out a UUID's annotation, and are wrong on whether a timestamp is an instant. A table knows better. */
    LeafType meaning(ColumnType ofTable, SchemaElement element, LegacyCalendar calendar) {
        return switch (ofTable) {
            case UuidType uuid when canHold(element, uuid) -> new LeafType(uuid, values -> values, true, true, true);
            case TimestampType wanted
            when element.type == Type.INT96 ->
                new LeafType(
                        wanted,
                        values -> inUnits(Int96.decode((Bytes) values, calendar), wanted.unit()),
                        false,
                        false,
                        true);
            case TimestampType wanted
            when type instanceof TimestampType own ->
                new LeafType(new TimestampType(own.unit(), wanted.instant()), convert, ordered, verbatim, understood);
            default -> this;
        };
    }

    private static Values inUnits(Bytes instants, Resolution unit) {
        Longs longs = new Longs(instants.count());
        for (int i = 0; i < instants.count(); i++) {
            long second = WideInstants.second(instants, i);
            int nano = WideInstants.nano(instants, i);
            if (nano % unit.nanos() != 0) {
                throw new FileSetException("A timestamp has more digits than the table's type.");
            }
            longs.add(Math.addExact(Math.multiplyExact(second, unit.perSecond()), nano / unit.nanos()));
        }
        return longs;
    }

    private static ColumnType stored(SchemaElement element, boolean asString) {
        return switch (element.type) {
            case BOOLEAN -> ColumnType.BOOLEAN;
            case INT32 -> ColumnType.INT32;
            case INT64 -> ColumnType.INT64;
            case FLOAT -> ColumnType.FLOAT;
            case DOUBLE -> ColumnType.DOUBLE;
            case BYTE_ARRAY -> asString ? ColumnType.STRING : ColumnType.BINARY;
            case FIXED_LEN_BYTE_ARRAY, INT96 -> asString ? ColumnType.STRING : new BinaryType(element.type_length);
        };
    }

    private static @Nullable ColumnType logical(LogicalType logical) {
        return switch (logical.getSetField()) {
            case STRING, ENUM, JSON -> new TextType(logical.getSetField().name());
            case DECIMAL -> decimal(logical.getDECIMAL().precision, logical.getDECIMAL().scale);
            case DATE -> ColumnType.DATE;
            case TIME ->
                unit(logical.getTIME().unit) instanceof Resolution unit
                        ? new TimeType(unit, logical.getTIME().isAdjustedToUTC)
                        : null;
            case TIMESTAMP ->
                unit(logical.getTIMESTAMP().unit) instanceof Resolution unit
                        ? new TimestampType(unit, logical.getTIMESTAMP().isAdjustedToUTC)
                        : null;
            case INTEGER -> new IntType(logical.getINTEGER().bitWidth, logical.getINTEGER().isSigned);
            case UUID -> new UuidType();
            case FLOAT16 -> new FloatType(16);
            case UNKNOWN -> ColumnType.NULL;
            default -> null;
        };
    }

    private static DecimalType decimal(int precision, int scale) {
        if (precision < 1 || scale < 0 || scale > precision) {
            throw Limits.corrupt("a decimal column has an impossible precision or scale");
        }
        return new DecimalType(precision, scale);
    }

    private static @Nullable Resolution unit(TimeUnit unit) {
        return unit.getSetField() == null
                ? null
                : Resolution.valueOf(unit.getSetField().name());
    }

    private static @Nullable ColumnType converted(SchemaElement element) {
        ConvertedType converted = element.converted_type;
        return switch (converted) {
            case UTF8 -> ColumnType.STRING;
            case ENUM, JSON -> new TextType(converted.name());
            case DECIMAL -> decimal(element.precision, element.scale);
            case DATE -> ColumnType.DATE;
            case TIME_MILLIS, TIME_MICROS ->
                new TimeType(converted == ConvertedType.TIME_MILLIS ? Resolution.MILLIS : Resolution.MICROS, true);
            case TIMESTAMP_MILLIS, TIMESTAMP_MICROS ->
                new TimestampType(
                        converted == ConvertedType.TIMESTAMP_MILLIS ? Resolution.MILLIS : Resolution.MICROS, true);
            case INT_8, INT_16, INT_32, INT_64, UINT_8, UINT_16, UINT_32, UINT_64 ->
                new IntType(
                        Integer.parseInt(converted.name().replaceFirst(".*_", "")),
                        converted.name().startsWith("I"));
            case INTERVAL -> new IntervalType();
            case null, default -> null;
        };
    }

    private static boolean canHold(SchemaElement element, ColumnType type) {
        Type physical = element.type;
        int length = physical == Type.FIXED_LEN_BYTE_ARRAY ? element.type_length : 0;
        boolean inBytes = physical == Type.BYTE_ARRAY || length > 0;
        boolean inInteger = physical == Type.INT32 || physical == Type.INT64;
        return switch (type) {
            case NullType unused -> true;
            case TextType unused -> inBytes;
            case DecimalType decimal -> inBytes || (inInteger && decimal.fitsLong());
            case IntType integer ->
                integer.bits() == 64
                        ? physical == Type.INT64
                        : physical == Type.INT32
                                && (integer.bits() == 8 || integer.bits() == 16 || integer.bits() == 32);
            case DateType unused -> physical == Type.INT32;
            case UuidType unused -> length == 16;
            case IntervalType unused -> length == 12;
            case FloatType unused -> length == 2;
            default -> inInteger;
        };
    }

    private static UnaryOperator<Values> eachLong(LongUnaryOperator change) {
        return values -> {
            long[] array = ((Longs) values).array();
            for (int i = 0; i < values.count(); i++) {
                array[i] = change.applyAsLong(array[i]);
            }
            return values;
        };
    }

    private static Values unscaled(Values values) {
        Bytes bytes = (Bytes) values;
        Longs longs = new Longs(bytes.count());
        for (int i = 0; i < bytes.count(); i++) {
            if (!WideDecimals.fitsLong(bytes, i)) {
                throw Limits.corrupt("a decimal has more digits than its column");
            }
            longs.add(WideDecimals.toLong(bytes, i));
        }
        return longs;
    }

    private static Values halves(Values values) {
        Bytes bytes = (Bytes) values;
        Longs longs = new Longs(bytes.count());
        for (int i = 0; i < bytes.count(); i++) {
            longs.add(Double.doubleToRawLongBits(
                    Float.float16ToFloat((short) ByteSink.getInt(bytes.array(), bytes.start(i)))));
        }
        return longs;
    }
}
