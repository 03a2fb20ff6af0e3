package io.parquetfileset.sandbox;

import static io.parquetfileset.testing.Flow.json;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.parquetfileset.schema.Json;
import io.parquetfileset.services.GlueCatalog;
import io.parquetfileset.services.S3StorageCredentials;
import io.parquetfileset.tasks.Workers;
import io.parquetfileset.testing.Flow;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.hadoop.shaded.javax.ws.rs.core.Variant;
import org.apache.nifi.reporting.InitializationException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GlueIT extends CatalogContract {
    private static Path warehouse;
    private static GlueStandIn glue;

    @BeforeAll
    static void start() throws IOException {
        warehouse = Checks.work("glue").resolve("warehouse");
        glue = new GlueStandIn("file:" + warehouse);
    }

    @AfterAll
    static void stop() {
        glue.close();
    }

    @Override
    Path warehouse() {
        return warehouse;
    }

    @Override
    Flow on(String table, Flow flow) {
        return on(table, flow, Servers.S3_KEY);
    }

    private static Flow on(String table, Flow flow, String key) {
        S3StorageCredentials credentials = new S3StorageCredentials();
        try {
            flow.runner.addControllerService(
                    "keys",
                    credentials,
                    Map.of("Access Key ID", key, "Secret Access Key", Servers.S3_SECRET, "Endpoint", glue.front.url()));
        } catch (InitializationException e) {
            throw new IllegalStateException(e);
        }
        flow.runner.enableControllerService(credentials);
        return flow.set("Table", table)
                .service("Catalog", new GlueCatalog(), "Storage Credentials", "keys", "Endpoint", glue.front.url());
    }

    private static Map<String, String> parametersOf(JsonNode node) {
        return node.path("Parameters")
                .propertyStream()
                .collect(toMap(Map.Entry::getKey, each -> each.getValue().asText()));
    }

    private static JsonNode keyOf(String value) {
        return Json.MAPPER.createArrayNode().add(value);
    }

    @Override
    Map<String, Map<String, String>> partitions(String table) {
        return glue.partitions.get(table).values().stream()
                .collect(toMap(partition -> partition.at("/Values/0").asText(), GlueIT::parametersOf));
    }

    @Override
    Map<String, String> parameters(String table) {
        return parametersOf(glue.tables.get(table));
    }

    @Override
    String typeOfLastColumn(String table, String partition) {
        JsonNode owner = partition == null
                ? glue.tables.get(table)
                : glue.partitions.get(table).get(keyOf(partition));
        return owner.at("/StorageDescriptor/Columns").findValuesAsText("Type").getLast();
    }

    @Override
    void copy(String model, String table, Variant variant) {
        ObjectNode copy = glue.tables.get(model).deepCopy().put("Name", table).put("TableType", variant.kind());
        copy.set("Parameters", Json.MAPPER.valueToTree(variant.parameters()));
        ObjectNode storage = copy.withObjectProperty("StorageDescriptor").put("InputFormat", variant.format());
        if (variant.bucketed()) {
            storage.put("NumberOfBuckets", 4).putArray("BucketColumns").add("n");
        }
        glue.tables.put(table, copy);
    }

    @Override
    void addPartition(String table, String value, String location, Map<String, String> parameters) {
        ObjectNode partition = Json.MAPPER.createObjectNode().set("Values", keyOf(value));
        partition.set("Parameters", Json.MAPPER.valueToTree(parameters));
        partition.set(
                "StorageDescriptor",
                glue.tables
                        .get(table)
                        .withObjectProperty("StorageDescriptor")
                        .deepCopy()
                        .put("Location", location));
        glue.partitions.get(table).put(keyOf(value), partition);
    }

    @Override
    void dropPartition(String table, String value) {
        glue.partitions.get(table).remove(keyOf(value));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "INT64  | 1%d          | k > 15 AND k <= 17 AND v = 1     | 2 | 2",
                "INT64  | 1%d          | k IN (11, '12', 99)              | 2 | 2",
                "INT64  | 1%d          | k = 11 OR v = 1                  | 9 | 9",
                "DATE   | 2027-01-0%d  | k >= DATE '2027-01-07'           | 3 | 3",
                "STRING | 2027-01-0%d  | k < '2027-01-03'                 | 2 | 2",
                "STRING | 0%d          | k = 7                            | 1 | 9",
                "STRING | a%d          | k = 'a1'' OR k <> '''            | 0 | 9"
            })
    void theServerPrunesWhereItCanBeTrustedTo(String type, String values, String filter, int rows, int listed) {
        String table = "pruned" + Integer.toHexString(filter.hashCode());
        on(table, Flow.textWriter(null, "Create Table", "true", "Partition By", "k", "Column Types", "k " + type))
                .run(IntStream.rangeClosed(1, 9)
                        .mapToObj(i -> "1," + values.formatted(i))
                        .collect(joining("\n", "v,k\n", "")))
                .succeeded();
        glue.listed.set(0);
        assertThat(read(table, "Row Filter", filter)).hasSize(rows);
        assertThat(glue.listed).hasValue(listed);
    }

    @Test
    void writersThatAddOtherColumnsAtOnceKeepThemAll() throws IOException {
        create("raced", "k", json("{'n':0,'k':0}"));
        Workers.forEach(
                List.of("a", "b", "c"),
                3,
                column -> on("raced", Flow.writer(null))
                        .run(json("{'n':1,'" + column + "':1,'k':1}"))
                        .succeeded());
        assertThat(read("raced", "Row Filter", "a = 1 OR b = 1 OR c = 1")).hasSize(3);
    }

    @Test
    void aWrongKeyIsNamed() {
        Flow flow = on("people", Flow.reader(null), "other").run();
        assertThat(flow.error()).contains("UnrecognizedClientException", "Check");
        assertThat(flow.everythingSaid()).doesNotContain(Servers.S3_SECRET);
    }
}
