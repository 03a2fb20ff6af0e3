package io.parquetfileset.record;

import io.parquetfileset.rows.Boxing;
import io.parquetfileset.rows.Fitting;
import java.nio.ByteBuffer;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.nifi.serialization.record.DataType;
import org.apache.nifi.serialization.record.Record;
import org.apache.nifi.serialization.record.RecordField;
import org.apache.nifi.serialization.record.RecordSchema;
import org.apache.nifi.serialization.record.type.ArrayDataType;
import org.apache.nifi.serialization.record.type.MapDataType;
import org.apache.nifi.serialization.record.type.RecordDataType;
import org.jspecify.annotations.Nullable;

/** Turns the values of NiFi's records into plain Java ones, without NiFi's coercion. */
final class RecordValues {

    static final int BOXED_BYTES = 32;

    private final boolean parsedFromText;
    private final ZoneId jvmZone = ZoneId.systemDefault();

    RecordValues(boolean parsedFromText) {
        this.parsedFromText = parsedFromText;
    }

    @SuppressWarnings("JavaUtilDate") // NiFi's readers make them.
    @Nullable
    Object plain(@Nullable Object value, @Nullable DataType type) {
        if (value == null || value instanceof String || value instanceof Number || value instanceof Boolean) {
            return value;
        }
        return switch (value) {
            case ExactValues.Moment moment -> moment.exact();
            case ExactValues.KeyedMap map ->
                new Boxing.Entries(
                        map.keySet().stream().<@Nullable Object>map(map::keyOf).toList(),
                        map.values().stream()
                                .<@Nullable Object>map(item -> plain(
                                        item, type instanceof MapDataType declared ? declared.getValueType() : null))
                                .toList());
            // Its own conversion is slow, and is needed only for the old calendar and old zone rules.
            case java.sql.Date date ->
                date.getTime() > 0
                        ? LocalDate.ofInstant(Instant.ofEpochMilli(date.getTime()), jvmZone)
                        : date.toLocalDate();
            case Timestamp timestamp -> instant(timestamp);
            case java.sql.Time time -> time.toLocalTime().withNano(Math.floorMod(time.getTime(), 1000) * 1_000_000);
            case java.util.Date date -> date.toInstant();
            case OffsetDateTime moment -> moment.toInstant();
            case ZonedDateTime moment -> moment.toInstant();
            case Record record ->
                fields(
                        record,
                        type instanceof RecordDataType declared && declared.getChildSchema() != null
                                ? declared.getChildSchema()
                                : record.getSchema());
            case Map<?, ?> map -> {
                Map<String, @Nullable Object> entries = new LinkedHashMap<>();
                map.forEach((key, item) -> entries.put(
                        String.valueOf(key),
                        plain(item, type instanceof MapDataType declared ? declared.getValueType() : null)));
                yield entries;
            }
            case ByteBuffer buffer -> {
                byte[] bytes = new byte[buffer.remaining()];
                buffer.duplicate().get(bytes);
                yield bytes;
            }
            case Object[] items when RecordTypes.isBytes(type) || items instanceof Byte[] -> bytes(items);
            case Object[] items -> elements(Arrays.asList(items), type);
            case Collection<?> items -> elements(items, type);
            case CharSequence text -> text.toString();
            case Character character -> character.toString();
            default -> value;
        };
    }

    private Object instant(Timestamp timestamp) {
        ZonedDateTime shown = timestamp.toInstant().atZone(jvmZone);
        // NiFi's readers move every instant of the hour that the clocks repeat to its second pass.
        if (!shown.equals(shown.withEarlierOffsetAtOverlap())) {
            return new Fitting.Damaged(
                    shown.toLocalDateTime(),
                    "is in the hour that %s repeats, and the Record Reader has lost which one it was; read it as a string, or run NiFi with -Duser.timezone=UTC"
                            .formatted(shown.getZone()));
        }
        // From text, NiFi sets the fields of a calendar that is Julian and knows no local mean time.
        return (parsedFromText && shown.getYear() <= 1900
                        ? timestamp.toLocalDateTime().atZone(shown.getZone())
                        : shown)
                .toInstant();
    }

    private List<@Nullable Object> elements(Collection<?> items, @Nullable DataType type) {
        List<@Nullable Object> elements = new ArrayList<>(items.size());
        items.forEach(item ->
                elements.add(plain(item, type instanceof ArrayDataType array ? array.getElementType() : null)));
        return elements;
    }

    /** Elements that are not bytes stay a list, which then does not fit. */
    private Object bytes(Object[] items) {
        byte[] bytes = new byte[items.length];
        for (int i = 0; i < items.length; i++) {
            if (!(items[i] instanceof Number number) || number.doubleValue() != number.byteValue()) {
                return elements(Arrays.asList(items), null);
            }
            bytes[i] = number.byteValue();
        }
        return bytes;
    }

    private Map<String, @Nullable Object> fields(Record record, RecordSchema schema) {
        Map<String, Object> given = record.toMap();
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        if (schema.getFieldCount() == 0) {
            given.forEach((name, value) -> fields.put(name, plain(value, null)));
        }
        for (RecordField field : schema.getFields()) {
            Object value = field(given, field, schema);
            // As a map, it must not have the keys of all other records.
            if (value != null || given.containsKey(field.getFieldName())) {
                fields.put(field.getFieldName(), value);
            }
        }
        return fields;
    }

    /** By the field's name, an alias, or a name that differs only in letter case or outer blanks; else its default. */
    @Nullable
    Object field(Map<String, Object> given, RecordField field, RecordSchema schema) {
        Object value = given.get(field.getFieldName());
        if (value == null && !given.containsKey(field.getFieldName())) {
            for (Map.Entry<String, Object> other : given.entrySet()) {
                boolean alike = other.getKey().length() >= field.getFieldName().length()
                        && other.getKey().strip().equalsIgnoreCase(field.getFieldName())
                        && schema.getField(other.getKey()).isEmpty();
                value = value == null && (alike || field.getAliases().contains(other.getKey()))
                        ? other.getValue()
                        : value;
            }
        }
        return plain(value != null ? value : field.getDefaultValue(), field.getDataType());
    }

    /** About the heap that a plain value takes besides its own object. */
    static long weight(@Nullable Object value) {
        return switch (value) {
            case String text -> text.length();
            case byte[] bytes -> bytes.length;
            case Map<?, ?> fields -> weight(fields.values());
            case Boxing.Entries entries -> weight(entries.keys()) + weight(entries.values());
            case Collection<?> items ->
                items.stream().mapToLong(item -> BOXED_BYTES + weight(item)).sum();
            case null, default -> 0;
        };
    }
}
