package io.parquetfileset.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.parquetfileset.schema.ColumnType.BinaryType;
import io.parquetfileset.schema.ColumnType.BoolType;
import io.parquetfileset.schema.ColumnType.DateType;
import io.parquetfileset.schema.ColumnType.DecimalType;
import io.parquetfileset.schema.ColumnType.FloatType;
import io.parquetfileset.schema.ColumnType.IntType;
import io.parquetfileset.schema.ColumnType.ListType;
import io.parquetfileset.schema.ColumnType.MapType;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.ColumnType.TimeType;
import io.parquetfileset.schema.ColumnType.TimestampType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Schemas in Avro's JSON. */
public final class AvroSchemas {
    private static final int MAX_ATTRIBUTE_BYTES = 64_000;
    private static final JsonNodeFactory JSON = JsonNodeFactory.instance;
    private int records;

    private AvroSchemas() {}

    /** A name that Avro forbids is changed, and kept as an alias. */
    public static JsonNode of(StructType schema) {
        return new AvroSchemas().record(schema);
    }

    /** {@code mime.type}, and {@code avro.schema} where Avro allows the names and the text is short enough. */
    public static Map<String, String> attributes(String mimeType, StructType schema) {
        Map<String, String> attributes = new HashMap<>(Map.of("mime.type", mimeType));
        String text = schema.size() < MAX_ATTRIBUTE_BYTES / 40 && !hasOddName(schema)
                ? of(schema).toString()
                : "";
        if (!text.isEmpty() && text.getBytes(UTF_8).length <= MAX_ATTRIBUTE_BYTES) {
            attributes.put("avro.schema", text);
        }
        return attributes;
    }

    private static boolean hasOddName(ColumnType type) {
        return switch (type) {
            case StructType struct ->
                !names(struct).equals(struct.names())
                        || struct.columns().stream().anyMatch(column -> hasOddName(column.type()));
            case ListType list -> hasOddName(list.element());
            case MapType map -> hasOddName(map.value());
            default -> false;
        };
    }

    /** The fields' names as Avro allows them, and still distinct. */
    public static List<String> names(StructType struct) {
        Set<String> taken = new HashSet<>(struct.names());
        List<String> names = new ArrayList<>();
        for (String name : struct.names()) {
            StringBuilder allowed = new StringBuilder(name.isEmpty() || Character.isDigit(name.charAt(0)) ? "_" : "");
            name.chars().forEach(each -> allowed.append(Character.isLetterOrDigit(each) ? (char) each : '_'));
            while (!name.contentEquals(allowed) && !taken.add(allowed.toString())) {
                allowed.append('_');
            }
            names.add(allowed.toString());
        }
        return names;
    }

    private JsonNode record(StructType struct) {
        ObjectNode record =
                JSON.objectNode().put("type", "record").put("name", "row" + (records++ == 0 ? "" : records));
        ArrayNode fields = record.putArray("fields");
        List<String> names = names(struct);
        for (int i = 0; i < struct.size(); i++) {
            ObjectNode field = fields.addObject().put("name", names.get(i)).set("type", nullable(struct.type(i)));
            if (!names.get(i).equals(struct.name(i))) {
                field.putArray("aliases").add(struct.name(i));
            }
        }
        return record;
    }

    private JsonNode nullable(ColumnType type) {
        return JSON.arrayNode().add("null").add(type(type));
    }

    private JsonNode type(ColumnType type) {
        return switch (type) {
            case StructType struct -> record(struct);
            case ListType list -> JSON.objectNode().put("type", "array").set("items", nullable(list.element()));
            case MapType map -> JSON.objectNode().put("type", "map").set("values", nullable(map.value()));
            case BoolType unused -> JSON.textNode("boolean");
            case IntType integer ->
                integer.exceedsLong()
                        ? type(new DecimalType(20, 0))
                        : JSON.textNode(integer.fitsInt() ? "int" : "long");
            case FloatType floating -> JSON.textNode(floating.bits() == 64 ? "double" : "float");
            case DecimalType decimal ->
                logical("bytes", "decimal")
                        .put("precision", decimal.precision())
                        .put("scale", decimal.scale());
            case DateType unused -> logical("int", "date");
            case TimeType time when time.unit() == Resolution.MILLIS -> logical("int", "time-millis");
            case TimeType time when time.unit() == Resolution.MICROS -> logical("long", "time-micros");
            case TimestampType timestamp
            when timestamp.instant() && timestamp.unit().compareTo(Resolution.MICROS) <= 0 ->
                logical("long", "timestamp-" + Names.fold(timestamp.unit().name()));
            case BinaryType unused -> JSON.textNode("bytes");
            default -> JSON.textNode("string");
        };
    }

    private static ObjectNode logical(String base, String name) {
        return JSON.objectNode().put("type", base).put("logicalType", name);
    }
}
