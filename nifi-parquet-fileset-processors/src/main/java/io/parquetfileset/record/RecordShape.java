package io.parquetfileset.record;

import io.parquetfileset.parquet.AvroSchemas;
import io.parquetfileset.rows.Batch;
import io.parquetfileset.rows.Boxing;
import io.parquetfileset.rows.Bytes;
import io.parquetfileset.rows.Lists;
import io.parquetfileset.rows.Longs;
import io.parquetfileset.rows.Moments;
import io.parquetfileset.rows.Printer;
import io.parquetfileset.rows.Structs;
import io.parquetfileset.rows.Texts;
import io.parquetfileset.rows.Values;
import io.parquetfileset.rows.Vector;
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
import io.parquetfileset.schema.ColumnType.TextType;
import io.parquetfileset.schema.ColumnType.TimeType;
import io.parquetfileset.schema.ColumnType.TimestampType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.text.JsonPrinters;
import io.parquetfileset.text.ScalarText;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.temporal.Temporal;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.nifi.serialization.SimpleRecordSchema;
import org.apache.nifi.serialization.record.DataType;
import org.apache.nifi.serialization.record.MapRecord;
import org.apache.nifi.serialization.record.Record;
import org.apache.nifi.serialization.record.RecordFieldType;
import org.apache.nifi.serialization.record.RecordSchema;
import org.apache.nifi.serialization.record.type.ArrayDataType;
import org.apache.nifi.serialization.record.type.MapDataType;
import org.apache.nifi.serialization.record.type.RecordDataType;
import org.jspecify.annotations.Nullable;

/**
 * How one column is handed to a Record Writer so that its values survive. NiFi's own date and time types pass through
 * milliseconds and the JVM's zone, so those go as ISO-8601 text unless the writer's own schema asks for the type.
 *
 * @param type what the writer is told
 */
record RecordShape(ColumnType type, Maker maker) {
    interface Maker {
        Object make(Values values, int at);
    }

    /** What a writer's format can hold. */
    enum Dialect {
        AVRO,
        CSV,
        /** Every type, by {@link ExactTypes} and {@link ExactValues}. */
        EXACT,
        OTHER
    }

    /** A boxed value, and its entry in a record's map. */
    static final int CELL_BYTES = 90;

    private static final int CACHED_ENTRIES = 4096;

    /** Of the shape of a whole row. */
    List<Record> records(Batch batch) {
        Structs rows = new Structs(batch.columns(), batch.size());
        return IntStream.range(0, batch.size())
                .mapToObj(row -> (Record) maker.make(rows, row))
                .toList();
    }

    /** Makes each entry of a small dictionary once. */
    private static Maker cached(Maker maker) {
        Function<Values, Object[]> room = values -> new Object[values.count()];
        return (values, at) -> {
            if (!values.shared() || values.count() > CACHED_ENTRIES) {
                return maker.make(values, at);
            }

            Object[] made = values.derive(maker, Object[].class, room);
            Object value = made[at] != null ? made[at] : maker.make(values, at);
            made[at] = value;
            return value;
        };
    }

    @Nullable
    Object of(Vector vector, int row) {
        int at = vector.position(row);
        return at == Vector.NULL ? null : maker.make(vector.values(), at);
    }

    /** {@code wanted} is the type in the writer's own schema, if it has one. */
    static RecordShape of(ColumnType type, @Nullable DataType wanted, Dialect dialect, ZoneId zone) {
        RecordFieldType asked = wanted == null ? null : wanted.getFieldType();
        if (dialect == Dialect.CSV && (ColumnType.isNested(type) || type instanceof BinaryType)) {
            return text(
                    ColumnType.isNested(type)
                            ? JsonPrinters.of(type, new ScalarText(zone, null))
                            : Printer.of(type, zone));
        }
        if (dialect == Dialect.EXACT && !ColumnType.isNested(type)) {
            return new RecordShape(
                    type,
                    Moments.isTemporal(type)
                            ? cached((values, at) -> ExactValues.of((Temporal) Boxing.value(type, values, at)))
                            : of(type, null, Dialect.OTHER, zone).maker());
        }
        return switch (type) {
            case StructType struct ->
                struct(struct, wanted instanceof RecordDataType record ? record.getChildSchema() : null, dialect, zone);
            case ListType list ->
                list(of(
                        list.element(),
                        wanted instanceof ArrayDataType array ? array.getElementType() : null,
                        dialect,
                        zone));
            case MapType map ->
                map(
                        dialect == Dialect.EXACT ? map.key() : ColumnType.STRING,
                        ColumnType.isNested(map.key())
                                ? JsonPrinters.of(map.key(), new ScalarText(zone, null))
                                : Printer.of(map.key(), zone),
                        of(
                                map.value(),
                                wanted instanceof MapDataType declared ? declared.getValueType() : null,
                                dialect,
                                zone));
            case IntType integer
            when integer.exceedsLong() ->
                new RecordShape(type, (values, at) -> new BigDecimal((BigInteger) Boxing.value(type, values, at)));
            case IntType integer
            when integer.fitsInt() -> new RecordShape(type, (values, at) -> (int) ((Longs) values).get(at));
            case DecimalType decimal
            when decimal.scale() > 6 ->
                new RecordShape(type, (values, at) -> new PlainDecimal((BigDecimal) Boxing.value(type, values, at)));
            case BinaryType unused ->
                new RecordShape(type, (values, at) -> {
                    byte[] bytes = ((Bytes) values).copy(at);
                    return IntStream.range(0, bytes.length)
                            .mapToObj(i -> bytes[i])
                            .toArray(Byte[]::new);
                });
            case DateType unused
            when dialect == Dialect.AVRO && (asked == null || asked == RecordFieldType.DATE) ->
                new RecordShape(type, (values, at) -> Boxing.value(type, values, at));
            case DateType unused
            when asked == RecordFieldType.DATE ->
                new RecordShape(type, (values, at) -> date((LocalDate) Boxing.value(type, values, at)));
            case TimeType unused
            when asked == RecordFieldType.TIME ->
                new RecordShape(
                        type,
                        (values, at) -> new java.sql.Time(((LocalTime) Boxing.value(type, values, at))
                                .atDate(LocalDate.EPOCH)
                                .atZone(ZoneId.systemDefault())
                                .toInstant()
                                .toEpochMilli()));
            case TimestampType unused
            when asked == RecordFieldType.TIMESTAMP ->
                new RecordShape(
                        type,
                        (values, at) -> timestamp(
                                Texts.instant((Temporal) Boxing.value(type, values, at), ZoneId.systemDefault())));
            case TextType unused -> new RecordShape(type, cached((values, at) -> Boxing.text((Bytes) values, at)));
            default ->
                type instanceof IntType
                                || type instanceof FloatType
                                || type instanceof DecimalType
                                || type instanceof BoolType
                        ? new RecordShape(type, (values, at) -> Boxing.value(type, values, at))
                        : text(Printer.of(type, zone));
        };
    }

    /** NiFi's text writers call toString, which for a small decimal has an exponent. */
    private static final class PlainDecimal extends BigDecimal {
        private static final long serialVersionUID = 1L;

        PlainDecimal(BigDecimal value) {
            super(value.unscaledValue(), value.scale());
        }

        @Override
        public String toString() {
            return toPlainString();
        }
    }

    private static RecordShape text(Printer printer) {
        return new RecordShape(ColumnType.STRING, cached(printer::text));
    }

    @SuppressWarnings("JavaUtilDate") // NiFi's writers take them.
    private static java.sql.Date date(LocalDate date) {
        java.sql.Date legacy = java.sql.Date.valueOf(date);
        if (!LocalDate.ofInstant(Instant.ofEpochMilli(legacy.getTime()), ZoneId.systemDefault())
                .equals(date)) {
            throw wouldChange(date);
        }
        return legacy;
    }

    private static Timestamp timestamp(Instant instant) {
        Timestamp legacy = Timestamp.from(instant);
        LocalDateTime local = legacy.toLocalDateTime();
        if (!Timestamp.valueOf(local).toInstant().equals(instant)
                || !local.atZone(ZoneId.systemDefault()).toInstant().equals(instant)) {
            throw wouldChange(instant);
        }
        return legacy;
    }

    private static FileSetException wouldChange(Temporal value) {
        return new FileSetException(
                "NiFi's record types would change [%s] in this JVM's calendar and zone. Make the field a string in the Record Writer's schema, or use a built-in Output Format."
                        .formatted(value));
    }

    private static RecordShape list(RecordShape element) {
        return new RecordShape(new ListType(element.type()), (values, at) -> {
            Lists lists = (Lists) values;
            return IntStream.range(lists.start(at), lists.end(at))
                    .mapToObj(i -> element.of(lists.elements(), i))
                    .toArray();
        });
    }

    private static RecordShape map(ColumnType keyType, Printer keys, RecordShape value) {
        RecordShape key = text(keys);
        return new RecordShape(new MapType(keyType, value.type()), (values, at) -> {
            Lists lists = (Lists) values;
            Structs pairs = (Structs) lists.elements().values();
            Map<String, @Nullable Object> map =
                    keyType instanceof TextType ? new LinkedHashMap<>() : new ExactValues.KeyedMap();
            for (int i = lists.start(at); i < lists.end(at); i++) {
                int pair = lists.elements().position(i);
                String text = String.valueOf(key.of(pairs.field(0), pair));
                map.put(text, value.of(pairs.field(1), pair));
                if (map instanceof ExactValues.KeyedMap keyed) {
                    keyed.noteKey(text, Boxing.get(keyType, pairs.field(0), pair));
                }
            }
            if (map.size() < lists.end(at) - lists.start(at)) {
                throw new FileSetException(
                        "A map repeats a key, which a NiFi record cannot hold. Turn Use Old Data Format on, or use a built-in Output Format.");
            }
            return map;
        });
    }

    static RecordShape struct(StructType struct, @Nullable RecordSchema wanted, Dialect dialect, ZoneId zone) {
        return struct(
                struct,
                wanted,
                dialect,
                zone,
                told -> dialect == Dialect.EXACT
                        ? new SimpleRecordSchema(ExactTypes.fields(told))
                        : RecordTypes.schema(told));
    }

    /** {@code schemas} gives the one that the records carry. */
    static RecordShape struct(
            StructType struct,
            @Nullable RecordSchema wanted,
            Dialect dialect,
            ZoneId zone,
            Function<StructType, RecordSchema> schemas) {
        // NiFi's Avro writer silently drops a nested field whose name it had to change.
        String[] names = (dialect == Dialect.AVRO && wanted == null ? AvroSchemas.names(struct) : struct.names())
                .toArray(String[]::new);
        RecordShape[] shapes = new RecordShape[names.length];
        Arrays.setAll(
                shapes,
                i -> of(
                        struct.type(i),
                        wanted == null ? null : wanted.getDataType(names[i]).orElse(null),
                        dialect,
                        zone));
        RecordSchema schema = schemas.apply(new StructType(IntStream.range(0, names.length)
                .mapToObj(i -> new Column(names[i], shapes[i].type()))
                .toList()));
        return new RecordShape(
                new StructType(IntStream.range(0, names.length)
                        .mapToObj(i -> new Column(struct.name(i), shapes[i].type()))
                        .toList()),
                (values, at) -> {
                    Map<String, @Nullable Object> fields = LinkedHashMap.newLinkedHashMap(names.length);
                    for (int i = 0; i < names.length; i++) {
                        fields.put(names[i], shapes[i].of(((Structs) values).field(i), at));
                    }
                    return new MapRecord(schema, fields);
                });
    }
}
