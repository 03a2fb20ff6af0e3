package io.parquetfileset.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.parquetfileset.schema.Json;
import io.parquetfileset.services.KerberosStorageCredentials;
import io.parquetfileset.services.S3StorageCredentials;
import io.parquetfileset.testing.Flow;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The flows in examples/flows, in a real NiFi and on real servers. */
class ExamplesIT {
    private static Path work;
    private static Servers servers;
    private static Servers.Hdfs hdfs;
    private static int s3;
    private static String azure;
    private static NiFi nifi;

    @BeforeAll
    static void start() throws IOException {
        work = Checks.work("examples");
        servers = new Servers(work);
        hdfs = servers.hdfs(true);
        s3 = servers.s3();
        azure = servers.azurite();
        nifi = NiFi.withProduct(work.resolve("nifi"))
                .withJvmOptions(List.of("-Djava.security.krb5.conf=" + hdfs.krb5()))
                .start();
    }

    @AfterAll
    static void stop() throws IOException {
        nifi.close();
        servers.close();
        assertThat(Files.readString(nifi.log())).doesNotContain(Servers.S3_SECRET, Servers.AZURE_KEY);
    }

    @ParameterizedTest
    @ValueSource(strings = {"s3", "azure", "hdfs"})
    void theWalkthroughRunsOn(String store) throws IOException {
        String directory =
                Map.of("s3", "s3://bucket", "azure", "wasbs://" + azure, "hdfs", hdfs.url() + "/private")
                                .get(store) + "/suppliers";
        Checks.assertWalkthrough(
                Walkthrough.run(nifi, work.resolve("on-" + store), 0.03, directory, flow -> {
                    Map<String, String> properties = switch (store) {
                        case "s3" ->
                            Map.of(
                                    "Storage Credentials",
                                    flow.service("S3StorageCredentials", Servers.s3Credentials(s3)));
                        case "azure" ->
                            Map.of(
                                    "Storage Credentials",
                                    flow.service(
                                            "AzureBlobCredentials",
                                            Map.of(
                                                    "Account Name",
                                                    Servers.AZURE_ACCOUNT,
                                                    "Account Key",
                                                    Servers.AZURE_KEY)));
                        default ->
                            Map.of(
                                    "Storage Credentials",
                                    flow.service("KerberosStorageCredentials", hdfs.credentials()),
                                    "Impersonated User",
                                    "analyst");
                    };
                    Stream.of("Split by supplier", "Query")
                            .forEach(name -> flow.step(name).configure(Map.of("properties", properties)));
                }),
                300);
    }

    private static String text(Path folder) throws IOException {
        return Files.readString(folder.resolve(Flow.files(folder).getFirst()));
    }

    @Test
    void theExamplesThatNeedNoServerRun() throws IOException {
        assertThat(Checks.duck("SELECT count(*) || ' ' || count(*) FILTER (city = 'Köln') FROM read_json('"
                        + Examples.runOnSampleOrders(nifi, "read-folder", work.resolve("read-folder"))
                        + "/*/orders.jsonl', hive_partitioning = false)"))
                .isEqualTo("300 100");
        JsonNode description = Json.MAPPER.readTree(
                text(Examples.runOnSampleOrders(nifi, "catalog-lookup", work.resolve("catalog-lookup"))));
        assertThat(description.get("rowCount").asInt()).isEqualTo(100);
        assertThat(description.at("/partitions/0/location").asText()).endsWith("sales/orders/city=Milpitas");
        Path reloaded = Examples.runOnSampleOrders(nifi, "nightly-reload", work.resolve("nightly-reload"));
        assertThat(Checks.duck(
                        "SELECT count(*) || ' ' || count(*) FILTER (city = 'Milpitas') || ' ' || count(DISTINCT filename) FROM read_parquet('"
                                + reloaded + "/city=*/*', filename = true)"))
                .isEqualTo("202 2 3");
    }

    @Test
    void theChangeFeedIsAppliedByKeyAndRetentionKeepsThirtyDays() throws IOException {
        assertThat(Checks.duck("SELECT list(concat_ws(' ', id, name, country) ORDER BY id)::VARCHAR FROM '"
                        + Examples.runOnSampleOrders(nifi, "change-feed", work.resolve("change-feed"))
                        + "/*=*/*.parquet'"))
                .isEqualTo("[1 Ada FR, 3 Cem TR]");
        Path events = Examples.runOnSampleOrders(nifi, "retention", work.resolve("retention"));
        assertThat(Checks.duck("SELECT count(*) || ' ' || max(id) FROM '" + events + "/*=*/*.parquet'"))
                .isEqualTo("31 30");
        try (Stream<Path> folders = Files.list(events)) {
            assertThat(folders.filter(folder -> folder.toString().contains("day=")))
                    .hasSize(31);
        }
    }

    @Test
    void eachFileThatIsNamedByDateReplacesTheOneBefore() throws IOException {
        Path input = Files.createDirectories(work.resolve("nights"));
        Path orders = work.resolve("reloaded");
        Group flow = nifi.importFlow(
                Examples.definition("nightly-reload"),
                Map.of("input", input.toString(), "directory", orders.toString()));
        flow.start();
        List<String> nights = List.of("2027-01-03", "2027-01-04", "2027-01-04");
        for (int i = 0; i < nights.size(); i++) {
            Examples.deliver(input, "orders-" + nights.get(i) + ".csv", ("id,city\n" + i + ",Rome\n").getBytes(UTF_8));
            flow.queue("compacted").await(i + 1);
            assertThat(Checks.duck("SELECT list(id)::VARCHAR FROM read_parquet('" + orders + "/city=*/*')"))
                    .isEqualTo("[" + i + "]");
        }
        flow.stop();
    }

    @Test
    void theGlueExampleLandsJsonInATableOnS3() throws IOException {
        Path input = Files.createDirectories(work.resolve("for-glue"));
        try (GlueStandIn glue = new GlueStandIn("s3://bucket/lake")) {
            Group flow = nifi.importFlow(
                    Examples.definition("json-to-glue"),
                    Map.of(
                            "input",
                            input.toString(),
                            "table",
                            "default.events",
                            "s3 endpoint",
                            "http://127.0.0.1:" + s3,
                            "glue endpoint",
                            glue.front.url(),
                            "key",
                            Servers.S3_KEY,
                            "secret",
                            Servers.S3_SECRET));
            flow.start();
            String[] rows = Flow.jsons("{'n':1,'day':'2024-01-01'}", "{'n':2,'day':'2024-01-02'}");
            Examples.deliver(input, "a.json", String.join("\n", rows).getBytes(UTF_8));
            flow.queue("written").await(1);
            flow.stop();
            assertThat(glue.partitions.get("events")).hasSize(2);
            assertThat(Flow.reader("s3://bucket/lake/events")
                            .service("Storage Credentials", new S3StorageCredentials(), Servers.s3Credentials(s3))
                            .run()
                            .lines())
                    .containsExactly(rows);
        }
    }

    @Test
    void theEventsExampleKeepsDriftingJsonOnS3() throws IOException {
        Path input = Files.createDirectories(work.resolve("events"));
        Group flow = nifi.importFlow(
                Examples.definition("json-events-to-s3"),
                Map.of(
                        "input",
                        input.toString(),
                        "endpoint",
                        "http://127.0.0.1:" + s3,
                        "key",
                        Servers.S3_KEY,
                        "secret",
                        Servers.S3_SECRET));
        flow.start();
        Examples.deliver(
                input,
                "a.json",
                Flow.json("{'created':'2024-01-01T10:00:00Z','n':1}").getBytes(UTF_8));
        flow.queue("written").await(1);
        Examples.deliver(
                input,
                "b.json",
                Flow.json(
                                "{'created':'2024-01-02T10:00:00Z','n':2,'new':true} {'created':'2024-01-02T11:00:00Z','n':'two'}")
                        .getBytes(UTF_8));
        assertThat(flow.queue("invalid").first().text()).contains("value [two] does not fit INT64");
        assertThat(Flow.reader("s3://bucket/events", "Columns", "day,n,new")
                        .service("Storage Credentials", new S3StorageCredentials(), Servers.s3Credentials(s3))
                        .run()
                        .lines())
                .containsExactly(
                        Flow.jsons("{'day':'2024-01-01','n':1,'new':null}", "{'day':'2024-01-02','n':2,'new':true}"));
        flow.stop();
    }

    @Test
    void thePickUpExampleReadsKerberosHdfsAsAnotherUser() throws IOException {
        System.setProperty("java.security.krb5.conf", hdfs.krb5().toString());
        String directory = hdfs.url() + "/private/orders";
        Flow.writer(directory, "Impersonated User", "analyst")
                .service("Storage Credentials", new KerberosStorageCredentials(), hdfs.credentials())
                .run("{\"id\":1}")
                .succeeded();
        Group flow = nifi.importFlow(
                Examples.definition("hdfs-pick-up"),
                Map.of(
                        "directory",
                        hdfs.webUrl() + "/private/orders",
                        "principal",
                        "nifi@SANDBOX.TEST",
                        "keytab",
                        hdfs.keytab().toString(),
                        "service",
                        "hdfs/localhost@SANDBOX.TEST",
                        "output",
                        work + "/picked"));
        flow.start();
        assertThat(flow.queue("saved").first().text()).isEqualTo("{\"id\":1}\n");
        flow.stop();
    }

    @Test
    void theWideExampleGivesElevenPlainColumnsFromAzure() throws IOException {
        ByteArrayOutputStream zipped = new ByteArrayOutputStream();
        try (Writer csv = new OutputStreamWriter(new GZIPOutputStream(zipped), UTF_8)) {
            for (String prefix : List.of("c", "größe ", "")) {
                csv.write(IntStream.range(0, 3600).mapToObj(i -> prefix + i).collect(joining(",", "", "\r\n")));
            }
        }
        Path input = Files.createDirectories(work.resolve("wide"));
        Examples.deliver(input, "wide.csv.gz", zipped.toByteArray());
        Group flow = nifi.importFlow(
                Examples.definition("wide-csv-to-polybase"),
                Map.of(
                        "input",
                        input.toString(),
                        "directory",
                        "abfss://" + azure + "/wide",
                        "account",
                        Servers.AZURE_ACCOUNT,
                        "key",
                        Servers.AZURE_KEY,
                        "output",
                        work + "/polybase"));
        flow.start();
        assertThat(flow.queue("saved").first().text())
                .isEqualTo(Stream.of("größe ", "")
                        .map(prefix -> IntStream.range(0, 11)
                                .mapToObj(i -> prefix + 300 * i)
                                .collect(joining("|", "", "\n")))
                        .collect(joining()));
        flow.stop();
    }
}
