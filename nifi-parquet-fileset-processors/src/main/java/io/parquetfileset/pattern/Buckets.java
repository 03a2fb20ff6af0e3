package io.parquetfileset.pattern;

import io.parquetfileset.rows.Boxing;
import io.parquetfileset.rows.Bytes;
import io.parquetfileset.rows.Longs;
import io.parquetfileset.rows.Texts;
import io.parquetfileset.rows.Values;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.BoolType;
import io.parquetfileset.schema.ColumnType.DecimalType;
import io.parquetfileset.schema.ColumnType.FloatType;
import io.parquetfileset.schema.ColumnType.IntervalType;
import io.parquetfileset.schema.ColumnType.TimeType;
import io.parquetfileset.schema.ColumnType.TimestampType;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.Temporal;
import org.apache.commons.codec.digest.MurmurHash3;

/** Iceberg's published bucket transform. */
public final class Buckets {
    private Buckets() {}

    public static boolean supports(ColumnType type) {
        return !(ColumnType.isNested(type)
                || type instanceof FloatType
                || type instanceof BoolType
                || type instanceof IntervalType);
    }

    public static int of(ColumnType type, Values values, int at, int buckets) {
        byte[] bytes = switch (type) {
            case DecimalType unused ->
                ((BigDecimal) Boxing.value(type, values, at)).unscaledValue().toByteArray();
            case TimeType unused -> littleEndian(((LocalTime) Boxing.value(type, values, at)).toNanoOfDay() / 1000);
            case TimestampType unused -> {
                Instant instant = Texts.instant((Temporal) Boxing.value(type, values, at), ZoneOffset.UTC);
                yield littleEndian(instant.getEpochSecond() * 1_000_000 + instant.getNano() / 1000);
            }
            default -> values instanceof Longs longs ? littleEndian(longs.get(at)) : ((Bytes) values).copy(at);
        };
        return (MurmurHash3.hash32x86(bytes) & Integer.MAX_VALUE) % buckets;
    }

    private static byte[] littleEndian(long value) {
        return ByteBuffer.allocate(8)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(value)
                .array();
    }
}
