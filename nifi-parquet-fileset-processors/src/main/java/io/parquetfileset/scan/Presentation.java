package io.parquetfileset.scan;

import static java.util.Objects.requireNonNull;

import io.parquetfileset.rows.Cast;
import io.parquetfileset.schema.Column;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.DateType;
import io.parquetfileset.schema.ColumnType.IntType;
import io.parquetfileset.schema.ColumnType.ListType;
import io.parquetfileset.schema.ColumnType.MapType;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.ColumnType.TimeType;
import io.parquetfileset.schema.ColumnType.TimestampType;
import io.parquetfileset.schema.Resolution;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import org.jspecify.annotations.Nullable;

/** The options that turn dates and times into other types, after the filter has seen them as they are. */
public record Presentation(boolean datetimeTypes, @Nullable DateTimeFormatter int96Format) {
    public static final Presentation EXACT = new Presentation(true, null);

    ColumnType type(ColumnType type) {
        return switch (type) {
            case StructType struct ->
                new StructType(struct.columns().stream()
                        .map(column -> new Column(column.name(), type(column.type())))
                        .toList());
            case ListType list -> new ListType(type(list.element()));
            case MapType map -> new MapType(type(map.key()), type(map.value()));
            case TimestampType timestamp
            when timestamp.unit() == Resolution.INT96 -> int96Format == null ? type : ColumnType.STRING;
            case TimestampType unused when !datetimeTypes -> ColumnType.INT64;
            case TimeType time
            when !datetimeTypes -> time.unit() == Resolution.MILLIS ? ColumnType.INT32 : ColumnType.INT64;
            case DateType unused when !datetimeTypes -> ColumnType.STRING;
            default -> type;
        };
    }

    Cast cast(ColumnType type, ZoneId zone) {
        return Cast.nested(
                type,
                type(type),
                (from, to) -> to instanceof IntType
                        ? Cast.NONE
                        : Cast.boxed(
                                from,
                                to,
                                zone,
                                value -> value instanceof Instant instant
                                        ? requireNonNull(int96Format).format(instant.atZone(zone))
                                        : value));
    }
}
