package io.parquetfileset.lake;

import static io.parquetfileset.testing.Flow.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.parquetfileset.processors.DescribeParquetFileSet;
import io.parquetfileset.processors.ListParquetFileSet;
import io.parquetfileset.services.IcebergRestCatalog;
import io.parquetfileset.testing.Duck;
import io.parquetfileset.testing.Flow;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.hadoop.HadoopCatalog;
import org.apache.iceberg.mapping.MappingUtil;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.rest.RESTCatalogAdapter;
import org.apache.iceberg.rest.responses.ConfigResponse;
import org.apache.iceberg.rest.responses.ConfigResponseParser;
import org.apache.iceberg.rest.responses.ErrorResponse;
import org.apache.iceberg.rest.responses.ErrorResponseParser;
import org.apache.iceberg.rest.responses.LoadTableResponse;
import org.apache.iceberg.rest.responses.LoadTableResponseParser;
import org.apache.nifi.util.MockFlowFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class IcebergTest {
    @TempDir
    Path folder;

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("seeds", 9));
    }

    private static List<Long> ids(Flow flow) {
        return flow.succeeded().lines().stream()
                .map(line -> Long.valueOf(line.replaceFirst("\\D*(\\d+).*", "$1")))
                .sorted()
                .toList();
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void aRandomTableGivesTheRowsOfIcebergsOwnReader(int seed) throws IOException {
        RandomIcebergTable random = new RandomIcebergTable(folder.resolve("made"), 1 + seed % 3, seed);
        for (int step = 0; step < 16; step++) {
            random.change();
        }
        // Iceberg's reader takes the schema of the last snapshot.
        random.append(5);
        String n = random.nameOf(3);
        Map<String, List<String>> expected = new HashMap<>();
        for (Map.Entry<String, Expression> filter : Map.<String, Expression>of(
                        "TRUE",
                        Expressions.alwaysTrue(),
                        "id IN (3, 50, 99)",
                        Expressions.in("id", 3L, 50L, 99L),
                        "city = 'San José' OR " + n + " IS NULL",
                        Expressions.or(Expressions.equal("city", "San José"), Expressions.isNull(n)),
                        "seen > TIMESTAMP '2027-01-04 23:59:59.999999' AND " + random.nameOf(5) + " >= 2.5",
                        Expressions.and(
                                Expressions.greaterThan("seen", "2027-01-04T23:59:59.999999Z"),
                                Expressions.greaterThanOrEqual(random.nameOf(5), new BigDecimal("2.50"))))
                .entrySet()) {
            expected.put(filter.getKey(), random.rows(filter.getValue()));
        }
        Path moved = Files.move(folder.resolve("made"), folder.resolve("moved"));
        expected.forEach((filter, rows) -> assertThat(Flow.reader(moved, "Row Filter", filter)
                        .run()
                        .succeeded()
                        .lines())
                .as(filter)
                .containsExactlyInAnyOrderElementsOf(rows));
        MockFlowFile unit = new Flow(ListParquetFileSet.class, moved).run().one("success");
        assertThat(Flow.reader(moved).run(unit).succeeded().lines())
                .containsExactlyInAnyOrderElementsOf(expected.get("TRUE"));
        assertThat(new Flow(DescribeParquetFileSet.class, moved)
                        .run()
                        .one("success")
                        .getContent())
                .contains("\"rowCount\":" + expected.get("TRUE").size() + ",");
    }

    @Test
    void aScheduleGivesEachAppendedRowOnceAndSaysWhatItCannotFollow() throws IOException {
        RandomIcebergTable random = new RandomIcebergTable(folder, 2, 0);
        Flow reader = Flow.reader(folder);
        assertThat(ids(reader.tick())).isEmpty();
        List<Long> first = random.append(5);
        long firstSnapshot = random.table.currentSnapshot().snapshotId();
        assertThat(ids(reader.tick())).isEqualTo(first);
        random.append(2);
        random.rewrite();
        random.append(1);
        assertThat(ids(reader.tick())).containsExactly(5L, 6L, 7L);
        assertThat(ids(reader.tick())).isEmpty();
        assertThat(Flow.reader(folder, "Row Filter", "id = 7").run().total("fileset.files.read"))
                .isEqualTo(1);
        assertThat(ids(Flow.reader(folder, "Table Version", "" + firstSnapshot).run()))
                .isEqualTo(first);

        random.deleteByKey(1);
        random.append(1);
        assertThat(reader.tick().logged()).contains("updates or deletes rows");
        assertThat(ids(reader.set("Changed Rows", "Skip").tick())).containsExactly(8L);

        random.append(1);
        random.append(1);
        random.table.expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();
        assertThat(reader.tick().logged()).contains("have expired");
        assertThat(Flow.reader(folder, "Table Version", "" + firstSnapshot)
                        .run()
                        .error())
                .contains("may have expired");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRunThatIsStoppedHalfWayEndsOnItsSnapshot(boolean scheduled) throws IOException {
        RandomIcebergTable random = new RandomIcebergTable(folder, 2, 0);
        random.append(2);
        random.append(2);
        Flow reader = Flow.reader(folder, "Max Files Per Work Unit", "1");
        List<Long> read = new ArrayList<>(ids(reader.stopAfterOneUnit(scheduled)));
        assertThat(read).hasSize(2);
        random.append(2);
        random.rewrite();
        read.addAll(ids(reader.stopAfterOneUnit(scheduled)));
        assertThat(read).containsExactlyInAnyOrder(0L, 1L, 2L, 3L);
        if (scheduled) {
            assertThat(ids(reader.tick())).containsExactly(4L, 5L);
        } else {
            assertThat(reader.total("record.count")).isEqualTo(4);
        }
    }

    @Test
    void anImportedFileNeedsANameMappingAndGetsItsPartitionsValue() throws IOException {
        Table table = new RandomIcebergTable(folder, 2, 0).table;
        table.updateSpec().addField("city").commit();
        Path file = Duck.write(folder.resolve("old/a.parquet"), "SELECT 1 AS id, 2 AS n");
        DataFiles.Builder imported = DataFiles.builder(table.spec())
                .withPath("file:" + file)
                .withFileSizeInBytes(Files.size(file))
                .withRecordCount(1)
                .withPartitionPath("city=Bern");
        table.newAppend()
                .appendFile(imported.withFormat(FileFormat.PARQUET).build())
                .commit();
        assertThat(Flow.reader(folder).run().error()).contains("no name mapping");
        table.updateProperties()
                .set("schema.name-mapping.default", NameMappingParser.toJson(MappingUtil.create(table.schema())))
                .commit();
        table.updateSchema().renameColumn("n", "count").commit();
        assertThat(Flow.read(folder, "Columns", "id, city, count"))
                .containsExactly(json("{'id':1,'city':'Bern','count':2}"));
        table.newAppend()
                .appendFile(imported.withPath("file:" + folder + "/b.orc")
                        .withFormat(FileFormat.ORC)
                        .build())
                .commit();
        assertThat(Flow.reader(folder).run().error()).contains("is ORC");
    }

    @Test
    void aUuidNeedsNoAnnotation() throws IOException {
        Table table = new org.apache.iceberg.hadoop.HadoopTables()
                .create(
                        new org.apache.iceberg.Schema(org.apache.iceberg.types.Types.NestedField.optional(
                                1, "id", org.apache.iceberg.types.Types.UUIDType.get())),
                        "file:" + folder);
        org.apache.iceberg.Schema bare =
                new org.apache.iceberg.Schema(org.apache.iceberg.types.Types.NestedField.optional(
                        1, "id", org.apache.iceberg.types.Types.FixedType.ofLength(16)));
        org.apache.iceberg.io.DataWriter<org.apache.iceberg.data.Record> writer =
                new org.apache.iceberg.data.GenericFileWriterFactory.Builder(table)
                        .dataSchema(bare)
                        .build()
                        .newDataWriter(
                                org.apache.iceberg.io.OutputFileFactory.builderFor(table, 0, 0)
                                        .build()
                                        .newOutputFile(),
                                table.spec(),
                                null);
        try (writer) {
            writer.write(org.apache.iceberg.data.GenericRecord.create(bare)
                    .copy("id", java.util.HexFormat.of().parseHex("00112233445566778899aabbccddeeff")));
        }
        table.newAppend().appendFile(writer.toDataFile()).commit();
        assertThat(Flow.read(folder)).containsExactly(json("{'id':'00112233-4455-6677-8899-aabbccddeeff'}"));
    }

    /** Iceberg's reference adapter, behind a check of the token that it gives to {@code client}. */
    private static HttpServer serve(RESTCatalogAdapter adapter) throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            String path = exchange.getRequestURI().getRawPath().substring(1);
            List<ErrorResponse> errors = new ArrayList<>();
            String reply = "";
            if (new String(exchange.getRequestBody().readAllBytes(), UTF_8).contains("client_secret=right-secret")) {
                reply = json("{'access_token':'right-token','token_type':'bearer'}");
            } else if (!"Bearer right-token".equals(exchange.getRequestHeaders().getFirst("Authorization"))) {
                errors.add(ErrorResponse.builder()
                        .responseCode(401)
                        .withType("NotAuthorizedException")
                        .withMessage("Who are you?")
                        .build());
            } else {
                try {
                    reply = path.equals("v1/config")
                            ? ConfigResponseParser.toJson(
                                    adapter.get(path, ConfigResponse.class, Map.of(), errors::add))
                            : LoadTableResponseParser.toJson(
                                    adapter.get(path, LoadTableResponse.class, Map.of(), errors::add));
                } catch (RuntimeException e) {
                    assertThat(errors).as(e.toString()).isNotEmpty();
                }
            }
            byte[] body = (errors.isEmpty() ? reply : ErrorResponseParser.toJson(errors.getFirst())).getBytes(UTF_8);
            exchange.sendResponseHeaders(
                    errors.isEmpty() ? 200 : errors.getFirst().code(), body.length);
            exchange.getResponseBody().write(body);
            exchange.close();
        });
        server.start();
        return server;
    }

    @Test
    void aRestCatalogNamesATableWhoseFilesMayLieElsewhere() throws IOException {
        try (HadoopCatalog catalog = new HadoopCatalog(new Configuration(), "file:" + folder.resolve("warehouse"))) {
            Table table = catalog.createTable(
                    TableIdentifier.of("sales", "orders"),
                    RandomIcebergTable.SCHEMA,
                    PartitionSpec.unpartitioned(),
                    Map.of("write.data.path", "file:" + folder.resolve("elsewhere")));
            List<Long> ids = new RandomIcebergTable(table, 2, 0).append(3);
            assertThat(Flow.reader(folder.resolve("warehouse/sales/orders"))
                            .run()
                            .error())
                    .contains("outside its folder");
            HttpServer server = serve(new RESTCatalogAdapter(catalog));
            try {
                BiFunction<Flow, Map<String, String>, Flow> through = (flow, login) -> {
                    Map<String, String> properties = new HashMap<>(login);
                    properties.put(
                            "URI", "http://127.0.0.1:" + server.getAddress().getPort());
                    return flow.service("Catalog", new IcebergRestCatalog(), properties);
                };
                Map<String, String> token = Map.of("Token", "right-token");
                for (Map<String, String> login :
                        List.of(token, Map.of("Client ID", "client", "Client Secret", "right-secret"))) {
                    assertThat(ids(through.apply(Flow.reader(null, "Table", "sales.orders"), login)
                                    .run()))
                            .isEqualTo(ids);
                }
                Flow refused = through.apply(Flow.reader(null, "Table", "sales.orders"), Map.of("Token", "wrong-token"))
                        .run();
                assertThat(refused.error()).contains("Who are you?");
                assertThat(refused.everythingSaid()).doesNotContain("wrong-token");
                assertThat(through.apply(Flow.reader(null, "Table", "sales.none"), token)
                                .run()
                                .error())
                        .contains("does not exist");
                assertThat(through.apply(Flow.writer(null, "Table", "sales.orders"), token)
                                .run("{\"id\":1}")
                                .error())
                        .contains("can only be read");
            } finally {
                server.stop(0);
            }
        }
    }
}
