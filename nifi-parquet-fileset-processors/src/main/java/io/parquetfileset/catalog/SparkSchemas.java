package io.parquetfileset.catalog;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.Json;
import io.parquetfileset.schema.Names;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Spark keeps its own copy of a table's schema in the table's parameters, and believes only that. */
final class SparkSchemas {
    static final String KEY = "spark.sql.sources.schema";

    /** The longest value that every metastore's database takes. */
    private static final int PART_LENGTH = 4000;

    private SparkSchemas() {}

    /** The table's parameters, once it has these columns. */
    static Map<String, String> updated(Metastore.Definition table, List<Metastore.Field> columns) throws IOException {
        Map<String, String> parameters = new HashMap<>(table.parameters());
        String text = parameters.containsKey(KEY)
                ? requireNonNull(parameters.get(KEY))
                : IntStream.range(0, Integer.parseInt(parameters.getOrDefault(KEY + ".numParts", "0")))
                        .mapToObj(part -> parameters.get(KEY + ".part." + part))
                        .collect(joining());
        if (text.isEmpty()) {
            return parameters;
        }
        List<Metastore.Field> kept =
                Stream.concat(table.columns().stream(), table.keys().stream()).toList();
        JsonNode old = Json.MAPPER.readTree(text);
        ObjectNode schema = Json.MAPPER.createObjectNode().put("type", "struct");
        ArrayNode fields = schema.putArray("fields");
        Stream.concat(columns.stream(), table.keys().stream())
                .forEach(column -> fields.add(
                        kept.contains(column) && fieldOf(old, column.name()) instanceof JsonNode same
                                ? same
                                : field(column.name(), HiveTypes.parse(column.type()), fieldOf(old, column.name()))));
        String json = Json.write(schema);
        parameters.keySet().removeIf(name -> name.equals(KEY) || name.startsWith(KEY + ".part."));
        int parts = Math.ceilDiv(json.length(), PART_LENGTH);
        parameters.put(KEY + ".numParts", Integer.toString(parts));
        for (int part = 0; part < parts; part++) {
            parameters.put(
                    KEY + ".part." + part,
                    json.substring(part * PART_LENGTH, Math.min(json.length(), (part + 1) * PART_LENGTH)));
        }
        return parameters;
    }

    private static @Nullable JsonNode fieldOf(JsonNode struct, String name) {
        return struct.path("fields")
                .valueStream()
                .filter(field -> field.path("name").asText().equalsIgnoreCase(name))
                .findFirst()
                .orElse(null);
    }

    /** A field that was there keeps its spelling and its comment. */
    private static JsonNode field(String name, ColumnType type, @Nullable JsonNode old) {
        ObjectNode field = Json.MAPPER
                .createObjectNode()
                .put("name", old == null ? name : old.path("name").asText())
                .put("nullable", true);
        field.set("type", type(type, old == null ? field.missingNode() : old.path("type")));
        field.putObject("metadata")
                .setAll(
                        old != null && old.at("/metadata/comment").isTextual()
                                ? Map.of("comment", old.at("/metadata/comment"))
                                : Map.of());
        return field;
    }

    private static JsonNode type(ColumnType type, JsonNode old) {
        ObjectNode node = Json.MAPPER.createObjectNode();
        switch (type) {
            case ColumnType.ListType list ->
                node.put("type", "array")
                        .put("containsNull", true)
                        .set("elementType", type(list.element(), old.path("elementType")));
            case ColumnType.MapType map -> {
                node.put("type", "map")
                        .put("valueContainsNull", true)
                        .set("keyType", type(map.key(), old.path("keyType")));
                node.set("valueType", type(map.value(), old.path("valueType")));
            }
            case StructType struct -> {
                ArrayNode fields = node.put("type", "struct").putArray("fields");
                struct.columns()
                        .forEach(
                                column -> fields.add(field(column.name(), column.type(), fieldOf(old, column.name()))));
            }
            default -> {
                String hive = HiveTypes.name(type, Names::fold);
                return node.textNode(Map.of("tinyint", "byte", "smallint", "short", "int", "integer", "bigint", "long")
                        .getOrDefault(hive, hive));
            }
        }
        return node;
    }
}
