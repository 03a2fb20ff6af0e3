package io.parquetfileset.rows;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.BoolType;
import io.parquetfileset.schema.ColumnType.DateType;
import io.parquetfileset.schema.ColumnType.DecimalType;
import io.parquetfileset.schema.ColumnType.FloatType;
import io.parquetfileset.schema.ColumnType.IntType;
import io.parquetfileset.schema.ColumnType.IntervalType;
import io.parquetfileset.schema.ColumnType.ListType;
import io.parquetfileset.schema.ColumnType.MapType;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.ColumnType.TextType;
import io.parquetfileset.schema.ColumnType.TimeType;
import io.parquetfileset.schema.ColumnType.TimestampType;
import io.parquetfileset.schema.ColumnType.UuidType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Resolution;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Values as Java objects, for the places that are not hot or that NiFi's record API dictates. {@link Fitting} goes
 * the other way.
 */
public final class Boxing {
    /** A map's entries, in order. Keys may repeat, as they may in a file. */
    public record Entries(List<@Nullable Object> keys, List<@Nullable Object> values) {}

    private Boxing() {}

    /**
     * A Boolean, Long (BigInteger for UINT64), Float, Double, BigDecimal, LocalDate, LocalTime, LocalDateTime, Instant,
     * String (also for an interval), byte[], UUID, List, {@link Entries}, or for a struct a Map by field name.
     */
    public static @Nullable Object get(ColumnType type, Vector vector, int row) {
        int at = vector.position(row);
        return at == Vector.NULL ? null : value(type, vector.values(), at);
    }

    public static Object value(ColumnType type, Values values, int at) {
        return switch (values) {
            case Longs longs -> ofLong(type, longs.get(at));
            case Bytes bytes -> ofBytes(type, bytes, at);
            case Structs structs -> {
                Map<String, @Nullable Object> fields = new LinkedHashMap<>();
                StructType struct = (StructType) type;
                for (int i = 0; i < struct.size(); i++) {
                    fields.put(struct.name(i), get(struct.type(i), structs.field(i), at));
                }
                yield fields;
            }
            case Lists lists
            when type instanceof MapType map ->
                new Entries(
                        range(map.key(), lists.elements().field(0), lists, at),
                        range(map.value(), lists.elements().field(1), lists, at));
            case Lists lists -> range(((ListType) type).element(), lists.elements(), lists, at);
        };
    }

    private static List<@Nullable Object> range(ColumnType type, Vector elements, Lists lists, int at) {
        List<@Nullable Object> range = new ArrayList<>();
        for (int i = lists.start(at); i < lists.end(at); i++) {
            range.add(get(type, elements, i));
        }
        return range;
    }

    private static Object ofLong(ColumnType type, long value) {
        return switch (type) {
            case IntType integer when integer.exceedsLong() -> new BigInteger(Long.toUnsignedString(value));
            case BoolType unused -> value != 0;
            case FloatType floating when floating.bits() < 64 -> (float) Double.longBitsToDouble(value);
            case FloatType unused -> Double.longBitsToDouble(value);
            case DecimalType decimal -> BigDecimal.valueOf(value, decimal.scale());
            case DateType unused -> LocalDate.ofEpochDay(value);
            case TimeType time ->
                LocalTime.ofNanoOfDay(Math.multiplyExact(value, time.unit().nanos()));
            case TimestampType timestamp -> {
                Resolution unit = timestamp.unit();
                Instant instant = Instant.ofEpochSecond(
                        Math.floorDiv(value, unit.perSecond()), Math.floorMod(value, unit.perSecond()) * unit.nanos());
                yield timestamp.instant() ? instant : LocalDateTime.ofInstant(instant, ZoneOffset.UTC);
            }
            default -> value;
        };
    }

    private static Object ofBytes(ColumnType type, Bytes bytes, int at) {
        if (type instanceof TextType) {
            return text(bytes, at);
        }
        ByteBuffer value = ByteBuffer.wrap(bytes.array(), bytes.start(at), bytes.length(at));
        return switch (type) {
            case DecimalType decimal -> new BigDecimal(WideDecimals.unscaled(bytes, at), decimal.scale());
            case TimestampType unused ->
                Instant.ofEpochSecond(WideInstants.second(bytes, at), WideInstants.nano(bytes, at));
            case UuidType unused -> new UUID(value.getLong(), value.getLong());
            case IntervalType unused -> {
                value.order(ByteOrder.LITTLE_ENDIAN);
                yield "P" + Integer.toUnsignedString(value.getInt()) + "M" + Integer.toUnsignedString(value.getInt())
                        + "DT"
                        + BigDecimal.valueOf(Integer.toUnsignedLong(value.getInt()), 3)
                                .stripTrailingZeros()
                                .toPlainString()
                        + "S";
            }
            default -> bytes.copy(at);
        };
    }

    /** Decodes UTF-8, and refuses bytes that are not, since any text made of them would be a wrong value. */
    public static String text(Bytes bytes, int at) {
        String text = new String(bytes.array(), bytes.start(at), bytes.length(at), UTF_8);
        if (text.indexOf('\uFFFD') >= 0 && !Arrays.equals(text.getBytes(UTF_8), bytes.copy(at))) {
            throw new FileSetException(
                    "A text value is not valid UTF-8. Leave its column out with Columns, turn Binary As String off, or use Parquet output.");
        }
        return text;
    }
}
