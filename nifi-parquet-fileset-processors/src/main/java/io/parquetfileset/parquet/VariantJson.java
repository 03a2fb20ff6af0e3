package io.parquetfileset.parquet;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonGenerator;
import io.parquetfileset.rows.Boxing;
import io.parquetfileset.rows.Bytes;
import io.parquetfileset.rows.Fitting;
import io.parquetfileset.rows.Lists;
import io.parquetfileset.rows.Structs;
import io.parquetfileset.rows.Values;
import io.parquetfileset.rows.Vector;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import org.apache.parquet.variant.Variant;
import org.jspecify.annotations.Nullable;

/** Writes variants as JSON, and puts shredded ones together on the way. What JSON has no type for is text, as in JSON Lines. */
final class VariantJson {
    private static final String VALUE = "value";
    private static final String TYPED = "typed_value";

    private final JsonGenerator json;
    private final byte[] metadata;

    private VariantJson(JsonGenerator json, byte[] metadata) {
        this.json = json;
        this.metadata = metadata;
    }

    static boolean hasShape(StructType stored) {
        return stored.names().contains("metadata")
                && List.of("metadata", VALUE, TYPED).containsAll(stored.names());
    }

    static Bytes of(StructType type, Structs variants) throws IOException {
        Bytes texts = new Bytes(variants.count(), 32 * variants.count());
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        for (int at = 0; at < variants.count(); at++) {
            text.reset();
            try (JsonGenerator json =
                    Json.MAPPER.createGenerator(text).enable(JsonGenerator.Feature.WRITE_BIGDECIMAL_AS_PLAIN)) {
                new VariantJson(json, requireNonNull(bytes(type, variants, "metadata", at)))
                        .shredded(type, variants, at);
            }
            texts.add(text.toByteArray());
        }
        return texts;
    }

    private static int position(StructType type, Structs group, String field, int at) {
        int index = at == Vector.NULL ? -1 : type.names().indexOf(field);
        return index < 0 ? Vector.NULL : group.field(index).position(at);
    }

    private static byte @Nullable [] bytes(StructType type, Structs group, String field, int at) {
        int position = position(type, group, field, at);
        return position == Vector.NULL
                ? null
                : ((Bytes) group.field(type.names().indexOf(field)).values()).copy(position);
    }

    /** {@code group} has a {@code value}, a {@code typed_value} or, for an object with further fields, both. */
    private void shredded(StructType type, Structs group, int at) throws IOException {
        Variant rest = bytes(type, group, VALUE, at) instanceof byte[] value ? new Variant(value, metadata) : null;
        int typedAt = position(type, group, TYPED, at);
        if (typedAt == Vector.NULL) {
            write(rest);
            return;
        }
        int typed = type.names().indexOf(TYPED);
        Values values = group.field(typed).values();
        switch (type.type(typed)) {
            case StructType fields -> object(fields, (Structs) values, typedAt, rest);
            case ColumnType.ListType list -> {
                Lists lists = (Lists) values;
                json.writeStartArray();
                for (int i = lists.start(typedAt); i < lists.end(typedAt); i++) {
                    shredded(
                            (StructType) list.element(),
                            (Structs) lists.elements().values(),
                            lists.elements().position(i));
                }
                json.writeEndArray();
            }
            default -> scalar(Boxing.value(type.type(typed), values, typedAt));
        }
    }

    private interface Member {
        void write() throws IOException;
    }

    /** In the order of their names, as in a variant that is not shredded. */
    private void object(StructType fields, Structs values, int at, @Nullable Variant rest) throws IOException {
        Map<String, Member> members = new TreeMap<>();
        for (int i = 0; rest != null && i < rest.numObjectElements(); i++) {
            Variant.ObjectField field = rest.getFieldAtIndex(i);
            members.put(field.key, () -> write(field.value));
        }
        for (int i = 0; i < fields.size(); i++) {
            StructType type = (StructType) fields.type(i);
            Structs group = (Structs) values.field(i).values();
            int own = values.field(i).position(at);
            members.remove(fields.name(i));
            if (position(type, group, VALUE, own) != Vector.NULL || position(type, group, TYPED, own) != Vector.NULL) {
                members.put(fields.name(i), () -> shredded(type, group, own));
            }
        }
        json.writeStartObject();
        for (Map.Entry<String, Member> member : members.entrySet()) {
            json.writeFieldName(member.getKey());
            member.getValue().write();
        }
        json.writeEndObject();
    }

    private void write(@Nullable Variant variant) throws IOException {
        if (variant == null) {
            json.writeNull();
            return;
        }
        switch (variant.getType()) {
            case NULL -> json.writeNull();
            case OBJECT -> object(StructType.EMPTY, new Structs(new Vector[0], 0), 0, variant);
            case ARRAY -> {
                json.writeStartArray();
                for (int i = 0; i < variant.numArrayElements(); i++) {
                    write(variant.getElementAtIndex(i));
                }
                json.writeEndArray();
            }
            case BOOLEAN -> scalar(variant.getBoolean());
            case BYTE, SHORT, INT, LONG -> scalar(variant.getLong());
            case FLOAT -> scalar(variant.getFloat());
            case DOUBLE -> scalar(variant.getDouble());
            case DECIMAL4, DECIMAL8, DECIMAL16 -> scalar(variant.getDecimal());
            case STRING -> scalar(variant.getString());
            case UUID -> scalar(variant.getUUID());
            case BINARY -> {
                ByteBuffer binary = variant.getBinary();
                byte[] bytes = new byte[binary.remaining()];
                binary.get(bytes);
                scalar(bytes);
            }
            case DATE -> scalar(LocalDate.ofEpochDay(variant.getInt()));
            case TIME -> scalar(LocalTime.ofNanoOfDay(variant.getLong() * 1000));
            case TIMESTAMP_TZ -> scalar(Instant.EPOCH.plus(variant.getLong(), ChronoUnit.MICROS));
            case TIMESTAMP_NANOS_TZ -> scalar(Instant.EPOCH.plusNanos(variant.getLong()));
            case TIMESTAMP_NTZ -> scalar(LocalDate.EPOCH.atStartOfDay().plus(variant.getLong(), ChronoUnit.MICROS));
            case TIMESTAMP_NANOS_NTZ -> scalar(LocalDate.EPOCH.atStartOfDay().plusNanos(variant.getLong()));
        }
    }

    private void scalar(Object value) throws IOException {
        switch (value) {
            case Boolean flag -> json.writeBoolean(flag);
            case Long number -> json.writeNumber(number);
            case Float number -> json.writeNumber(number);
            case Double number -> json.writeNumber(number);
            case BigDecimal number -> json.writeNumber(number);
            case byte[] bytes -> json.writeString(Base64.getEncoder().encodeToString(bytes));
            default -> json.writeString(Fitting.text(value));
        }
    }
}
