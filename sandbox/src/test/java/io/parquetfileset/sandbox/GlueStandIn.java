package io.parquetfileset.sandbox;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.parquetfileset.sandbox.Front.Reply;
import io.parquetfileset.sandbox.Front.Request;
import io.parquetfileset.schema.Json;
import io.parquetfileset.testing.Duck;
import io.parquetfileset.testing.Flow;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/**
 * Glue's database {@code default}, by its API reference and at its most awkward: short and empty pages, batches that are
 * limited and done in part, and throttling. DuckDB evaluates its expressions.
 */
final class GlueStandIn implements AutoCloseable {
    private static final int PAGE = 40;

    final Front front = new Front(null, this::answer);
    final Map<String, ObjectNode> tables = new ConcurrentHashMap<>();
    final Map<String, Map<JsonNode, ObjectNode>> partitions = new ConcurrentHashMap<>();

    /** How many partitions GetPartitions has sent. */
    final AtomicInteger listed = new AtomicInteger();

    private final String warehouse;
    private final Set<String> putOff = new HashSet<>();
    private int calls;

    private static final class Refusal extends RuntimeException {
        private static final long serialVersionUID = 1L;

        Refusal(String code) {
            super(code + "Exception");
        }
    }

    GlueStandIn(String warehouse) throws IOException {
        this.warehouse = warehouse;
    }

    private static void require(boolean condition, String code) {
        if (!condition) {
            throw new Refusal(code);
        }
    }

    private synchronized Reply answer(Request request) throws IOException {
        try {
            require(
                    request.header("authorization")
                            .matches(".*Credential=" + Servers.S3_KEY + "/\\d+/us-east-1/glue/.*"),
                    "UnrecognizedClient");
            require(++calls % 23 != 0, "Throttling");
            return Reply.of(
                    200,
                    act(request.header("x-amz-target").replace("AWSGlue.", ""), Json.MAPPER.readTree(request.body()))
                            .toString());
        } catch (Refusal e) {
            return Reply.of(400, Flow.json("{'__type':'%s','Message':'No'}".formatted(e.getMessage())));
        }
    }

    private ObjectNode act(String action, JsonNode request) {
        ObjectNode reply = Json.MAPPER.createObjectNode();
        if (action.equals("GetDatabases")) {
            return reply;
        }
        require(
                request.path(action.equals("GetDatabase") ? "Name" : "DatabaseName")
                        .asText()
                        .equals("default"),
                "EntityNotFound");
        String name = request.path("TableName")
                .asText(request.path("Name")
                        .asText(request.at("/TableInput/Name").asText()));
        require(action.matches("GetDatabase|CreateTable") || tables.containsKey(name), "EntityNotFound");
        Map<JsonNode, ObjectNode> known = partitions.computeIfAbsent(
                name, unused -> new ConcurrentSkipListMap<>(Comparator.comparing(JsonNode::toString)));
        switch (action) {
            case "GetDatabase" ->
                reply.putObject("Database").put("Name", "default").put("LocationUri", warehouse + "/");
            case "GetTable" -> reply.set("Table", tables.get(name));
            case "CreateTable" ->
                require(
                        tables.putIfAbsent(name, ((ObjectNode) request.get("TableInput")).put("VersionId", "0"))
                                == null,
                        "AlreadyExists");
            case "UpdateTable" -> {
                require(request.path("VersionId").equals(tables.get(name).get("VersionId")), "ConcurrentModification");
                tables.put(name, ((ObjectNode) request.get("TableInput")).put("VersionId", Integer.toString(calls)));
            }
            case "GetPartitions" -> page(request, tables.get(name), List.copyOf(known.values()), reply);
            case "BatchGetPartition" -> {
                require(request.get("PartitionsToGet").size() <= 1000, "Validation");
                ArrayNode found = reply.putArray("Partitions");
                for (JsonNode key : request.get("PartitionsToGet")) {
                    if (found.size() == PAGE) {
                        reply.withArrayProperty("UnprocessedKeys").add(key);
                    } else if (known.get(key.get("Values")) instanceof JsonNode partition) {
                        found.add(partition);
                    }
                }
            }
            case "BatchCreatePartition" ->
                batch(
                        name + action,
                        request.get("PartitionInputList"),
                        100,
                        "Values",
                        "PartitionValues",
                        reply,
                        input -> require(
                                known.putIfAbsent(input.get("Values"), (ObjectNode) input) == null, "AlreadyExists"));
            case "BatchDeletePartition" ->
                batch(
                        name + action,
                        request.get("PartitionsToDelete"),
                        25,
                        "Values",
                        "PartitionValues",
                        reply,
                        key -> require(known.remove(key.get("Values")) != null, "EntityNotFound"));
            case "BatchUpdatePartition" ->
                batch(
                        name + action,
                        request.get("Entries"),
                        100,
                        "PartitionValueList",
                        "PartitionValueList",
                        reply,
                        entry -> require(
                                known.replace(entry.get("PartitionValueList"), (ObjectNode) entry.get("PartitionInput"))
                                        != null,
                                "EntityNotFound"));
            default -> throw new Refusal("UnknownOperation");
        }
        return reply;
    }

    /** One item in three fails the first time. */
    private void batch(
            String call,
            JsonNode items,
            int limit,
            String key,
            String keyInError,
            ObjectNode reply,
            Consumer<JsonNode> action) {
        require(items.size() <= limit, "Validation");
        for (JsonNode item : items) {
            try {
                require(
                        item.get(key).toString().hashCode() % 3 != 0 || !putOff.add(call + item.get(key)),
                        "InternalService");
                action.accept(item);
            } catch (Refusal e) {
                ObjectNode error = reply.withArrayProperty("Errors").addObject().set(keyInError, item.get(key));
                error.putObject("ErrorDetail").put("ErrorCode", e.getMessage());
            }
        }
    }

    private void page(JsonNode request, JsonNode table, List<ObjectNode> all, ObjectNode reply) {
        String expression = request.path("Expression").asText();
        require(request.path("MaxResults").asInt() <= 1000 && expression.length() <= 2048, "Validation");
        ArrayNode page = reply.putArray("Partitions");
        int from = request.path("NextToken").asInt(-PAGE);
        List<ObjectNode> matching = expression.isEmpty() || from < 0 ? all : matching(table, all, expression);
        matching.subList(Math.max(0, from), Math.min(matching.size(), from + PAGE))
                .forEach(page::add);
        listed.addAndGet(page.size());
        if (from + PAGE < matching.size()) {
            reply.put("NextToken", Integer.toString(from + PAGE));
        }
    }

    /** For tables with one key. */
    private static List<ObjectNode> matching(JsonNode table, List<ObjectNode> all, String expression) {
        JsonNode key = table.at("/PartitionKeys/0");
        List<String> values = all.stream()
                .map(partition -> partition.at("/Values/0").asText())
                .toList();
        require(
                key.get("Type").asText().equals("string") || !values.contains("__HIVE_DEFAULT_PARTITION__"),
                "InvalidInput");
        List<String> chosen = Duck.query(
                "SELECT spelling FROM (SELECT spelling, spelling::%s AS %s FROM unnest(['%s']) t(spelling)) WHERE %s"
                        .formatted(
                                key.get("Type").asText(),
                                key.get("Name").asText(),
                                String.join("','", values),
                                expression));
        return all.stream()
                .filter(partition -> chosen.contains(partition.at("/Values/0").asText()))
                .toList();
    }

    @Override
    public void close() {
        front.close();
    }
}
