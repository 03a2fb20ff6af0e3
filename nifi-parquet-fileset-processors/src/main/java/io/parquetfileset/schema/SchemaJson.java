package io.parquetfileset.schema;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.parquetfileset.schema.ColumnType.BinaryType;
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
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Types as JSON. This is a stored format: see docs/stored-formats.md. */
public final class SchemaJson {
    private static final Pattern SCALAR = Pattern.compile("([A-Z_]+)(\\d*)(?:\\((\\w+)(?:,(\\d+))?\\))?");

    private SchemaJson() {}

    public static JsonNode write(ColumnType type) {
        JsonNodeFactory json = JsonNodeFactory.instance;
        return switch (type) {
            case StructType struct -> {
                ArrayNode columns = json.arrayNode();
                struct.columns()
                        .forEach(column ->
                                columns.addObject().put("name", column.name()).set("type", write(column.type())));
                yield columns;
            }
            case ListType list -> json.objectNode().set("element", write(list.element()));
            case MapType map ->
                json.objectNode().<ObjectNode>set("key", write(map.key())).set("value", write(map.value()));
            default -> json.textNode(type.toString());
        };
    }

    public static StructType readStruct(JsonNode columns) {
        List<Column> read = new ArrayList<>();
        columns.forEach(column -> read.add(new Column(column.path("name").asText(), read(column.path("type")))));
        return new StructType(read);
    }

    private static ColumnType read(JsonNode type) {
        if (type.isArray()) {
            return readStruct(type);
        }
        if (type.has("element")) {
            return new ListType(read(type.get("element")));
        }
        return type.has("key") ? new MapType(read(type.get("key")), read(type.path("value"))) : scalar(type.asText());
    }

    private static ColumnType scalar(String text) {
        Matcher parts = SCALAR.matcher(text);
        String name = parts.matches() ? parts.group(1) : "";
        return switch (name) {
            case "NULL" -> ColumnType.NULL;
            case "BOOLEAN" -> ColumnType.BOOLEAN;
            case "INT", "UINT" -> new IntType(Integer.parseInt(parts.group(2)), name.equals("INT"));
            case "FLOAT" -> new FloatType(parts.group(2).isEmpty() ? 32 : 16);
            case "DOUBLE" -> ColumnType.DOUBLE;
            case "DECIMAL" -> new DecimalType(Integer.parseInt(parts.group(3)), Integer.parseInt(parts.group(4)));
            case "DATE" -> ColumnType.DATE;
            case "TIME", "LOCAL_TIME" -> new TimeType(Resolution.valueOf(parts.group(3)), name.equals("TIME"));
            case "TIMESTAMP", "LOCAL_TIMESTAMP" ->
                new TimestampType(Resolution.valueOf(parts.group(3)), name.equals("TIMESTAMP"));
            case "STRING", "ENUM", "JSON" -> new TextType(name);
            case "BINARY" -> new BinaryType(parts.group(3) == null ? 0 : Integer.parseInt(parts.group(3)));
            case "UUID" -> new UuidType();
            case "INTERVAL" -> new IntervalType();
            default -> throw new FileSetException("[%s] is not a known column type.".formatted(text));
        };
    }
}
