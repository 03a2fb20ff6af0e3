package io.parquetfileset.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.parquetfileset.schema.Json;
import io.parquetfileset.services.KerberosStorageCredentials;
import io.parquetfileset.services.S3StorageCredentials;
import io.parquetfileset.testing.Duck;
import io.parquetfileset.testing.Flow;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What only a real NiFi can show: the NAR's class loading, its engines, and processors that run side by side. */
class RealNiFiIT {
    /** The longest stretch of the SAS's signature that reads the same whether it is URL-encoded or not. */
    private static final String SIGNATURE = Arrays.stream(
                    Servers.azureSas().replaceFirst(".*sig=", "").split("%..", -1))
            .max(Comparator.comparingInt(String::length))
            .orElseThrow();

    private static Path work;
    private static Servers servers;
    private static Servers.Hdfs hdfs;
    private static int s3;
    private static String azure;
    private static NiFi nifi;

    @BeforeAll
    static void start() throws IOException {
        work = Checks.work("nifi");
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
        assertThat(Files.readString(nifi.log())).doesNotContain(Servers.S3_SECRET, Servers.AZURE_KEY, SIGNATURE);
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

    @Test
    void noSecretReachesBulletinsAttributesProvenanceOrTheLog() throws IOException {
        Group group = nifi.group("secrets");
        String wrong = "V3JvbmdTZWNyZXQx";
        Map<String, String> wrongKeys = new HashMap<>(Servers.s3Credentials(s3));
        wrongKeys.put("Secret Access Key", wrong);
        Function<String, String> azureKey = key -> group.service(
                "AzureBlobCredentials", Map.of("Account Name", Servers.AZURE_ACCOUNT, "Account Key", key));
        String sas = "https://" + Servers.AZURE_ACCOUNT + ".blob.localhost/container?" + Servers.azureSas();
        String blobs = "abfs://" + azure + "/secrets";
        record Attempt(String directory, String property, String value, boolean works) {}
        Step source = group.add("GenerateFlowFile", Map.of("generate-ff-custom-text", "k\n1"))
                .configure(Map.of("schedulingPeriod", "1 day"));
        String csv = group.service("CSVReader", Map.of());
        List<FlowQueue> ends = new ArrayList<>();
        for (Attempt attempt : List.of(
                new Attempt(
                        "s3://bucket/secrets",
                        "Storage Credentials",
                        group.service("S3StorageCredentials", Servers.s3Credentials(s3)),
                        true),
                new Attempt(
                        "s3://bucket/secrets",
                        "Storage Credentials",
                        group.service("S3StorageCredentials", wrongKeys),
                        false),
                new Attempt(blobs + "/key", "Storage Credentials", azureKey.apply(Servers.AZURE_KEY), true),
                new Attempt(blobs + "/key", "Storage Credentials", azureKey.apply(wrong), false),
                new Attempt(blobs + "/sas", "SAS URI", sas, true),
                new Attempt(blobs + "/sas", "SAS URI", sas.replaceFirst("sig=.*", "sig=" + wrong), false))) {
            String outcome = attempt.works() ? "success" : "failure";
            String other = attempt.works() ? "failure" : "success";
            Step writer = group.add(
                            "WriteParquetPartitioned",
                            Map.of(
                                    "Directory",
                                    attempt.directory(),
                                    attempt.property(),
                                    attempt.value(),
                                    "Record Reader",
                                    csv))
                    .drop(other)
                    .configure(Map.of("penaltyDuration", "0 sec"));
            Step reader = group.add(
                            "ReadParquetFileSet",
                            Map.of("Directory", attempt.directory(), attempt.property(), attempt.value()))
                    .drop(other, "original", "incomplete");
            source.connect("success", writer);
            writer.connect(outcome, reader);
            ends.add(reader.keep(outcome));
        }
        group.start();
        nifi.await("every attempt", () -> ends.stream().allMatch(end -> end.size() == 1));
        group.stop();
        String attributes =
                ends.stream().map(end -> end.first().attributes().toString()).collect(joining());
        nifi.await("provenance", () -> group.provenance().containsAll(List.of("SEND", "RECEIVE")));
        assertThat(group.bulletins())
                .anyMatch(message -> message.contains("SignatureDoesNotMatch"))
                .anyMatch(message -> message.contains("403"));
        assertThat(attributes + group.bulletins() + group.provenance() + Files.readString(nifi.log()))
                .doesNotContain(Servers.S3_SECRET, Servers.AZURE_KEY, wrong, SIGNATURE);
    }

    private static String text(Path folder) throws IOException {
        return Files.readString(folder.resolve(Flow.files(folder).getFirst()));
    }

    @Test
    void theExamplesThatNeedNoServerRun() throws IOException {
        assertThat(Checks.duck("SELECT count(*) FROM read_json('"
                        + Examples.runOnSampleOrders(nifi, "read-folder", work.resolve("read-folder")) + "/*')"))
                .isEqualTo("300");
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

    @Test
    void aMetastoreServesTablesAndSchemasFromInsideTheNar() throws IOException {
        Group group = nifi.group("metastore");
        String catalog = group.service(
                "HiveMetastoreCatalog",
                Map.of(
                        "Metastore URIs",
                        "thrift://127.0.0.1:"
                                + servers.metastore(work.resolve("warehouse"), null)
                                        .getFirst()));
        Step source = group.add("GenerateFlowFile", Map.of("generate-ff-custom-text", "zip,city\n00184,Rome"))
                .configure(Map.of("schedulingPeriod", "1 day"));
        Step create = group.add(
                        "WriteParquetPartitioned",
                        Map.of(
                                "Catalog",
                                catalog,
                                "Table",
                                "places",
                                "Create Table",
                                "true",
                                "Partition By",
                                "city",
                                "Record Reader",
                                group.service("CSVReader", Map.of())))
                .drop("failure");
        Step append = group.add(
                        "WriteParquetPartitioned",
                        Map.of(
                                "Catalog",
                                catalog,
                                "Table",
                                "places",
                                "Record Reader",
                                group.service(
                                        "CSVReader",
                                        Map.of(
                                                "schema-access-strategy",
                                                "schema-name",
                                                "schema-registry",
                                                catalog,
                                                "schema-name",
                                                "places",
                                                "Skip Header Line",
                                                "true"))))
                .drop("failure");
        Step read = group.add(
                        "ReadParquetFileSet", Map.of("Catalog", catalog, "Table", "places", "Output Format", "CSV"))
                .drop("failure", "original", "incomplete");
        source.connect("success", create);
        create.connect("success", append);
        append.connect("success", read);
        FlowQueue rows = read.keep("success");
        group.start();
        assertThat(rows.first().text()).isEqualTo("zip,city\n00184,Rome\n00184,Rome\n");
        group.stop();
        assertThat(read.verify()).anyMatch(finding -> finding.contains("zip STRING, city STRING"));
    }

    @Test
    void aScheduledReaderBesideAWriterDeliversEachRowOnce() throws IOException {
        Path folder = Files.createDirectory(work.resolve("live"));
        Group group = nifi.group("live");
        Step source = group.add("GenerateFlowFile", Map.of("generate-ff-custom-text", "k,id\na,${UUID()}\nb,${UUID()}"))
                .configure(Map.of("schedulingPeriod", "10 millis"));
        Step writer = group.add(
                        "WriteParquetPartitioned",
                        Map.of(
                                "Directory",
                                folder.toString(),
                                "Record Reader",
                                group.service("CSVReader", Map.of()),
                                "Partition By",
                                "k"))
                .drop("failure");
        Step reader = group.add("ReadParquetFileSet", Map.of("Directory", folder.toString(), "Output Format", "CSV"))
                .drop("failure", "original", "incomplete");
        Step saver = group.add(
                        "PutFile", Map.of("Directory", work.resolve("live-out").toString()))
                .drop("failure");
        FlowQueue waiting = source.connect("success", writer);
        FlowQueue written = writer.keep("success");
        reader.connect("success", saver);
        FlowQueue saved = saver.keep("success");
        group.start();
        saved.await(3);
        written.await(300);
        source.stop();
        nifi.await("the writer to finish", () -> waiting.size() == 0);
        String expected = Checks.fingerprint("read_parquet('" + folder + "/k=*/*')");
        nifi.await(
                "every row",
                () -> Checks.fingerprint(Checks.csv(work + "/live-out/[!.]*")).equals(expected));
        group.stop();
        assertThat(expected).startsWith(2 * written.size() + "/");
        assertThat(group.bulletins()).isEmpty();
    }

    @Test
    void readAndWriteRunOnTheStatelessEngine() throws IOException {
        Path source = Duck.write(
                work.resolve("stateless/a.parquet"),
                "SELECT id, id % 3 AS k FROM range(6144) r(id)",
                "ROW_GROUP_SIZE 2048");
        Group group = nifi.group("stateless");
        Step trigger = group.add(
                "GetFile",
                Map.of(
                        "Input Directory",
                        Files.createDirectory(work.resolve("trigger")).toString()));
        Step reader = group.add(
                        "ReadParquetFileSet",
                        Map.of("Directory", source.toString(), "Output Format", "Parquet", "Work Unit Size", "1 B"))
                .drop("failure", "incomplete");
        Step writer = group.add(
                        "WriteParquetPartitioned",
                        Map.of("Directory", work + "/stateless-out", "Input Format", "Parquet", "Partition By", "k"))
                .drop("success", "failure");
        trigger.connect("success", reader);
        reader.connect("success", writer);
        reader.connect(
                "original",
                group.add("PutFile", Map.of("Directory", work + "/stateless-done"))
                        .drop("success", "failure"));
        nifi.rest()
                .update(
                        "/process-groups/" + group.id(),
                        "",
                        Map.of("component", Map.of("id", group.id(), "executionEngine", "STATELESS")));
        Files.createFile(work.resolve("trigger/go"));
        group.start();
        nifi.await(
                "the run to end",
                () -> Files.exists(work.resolve("stateless-done/go"))
                        && work.resolve("stateless-out/_fileset/done").toFile().exists());
        group.stop();
        assertThat(Checks.fingerprint("read_parquet('" + work + "/stateless-out/k=*/*')"))
                .isEqualTo(Checks.fingerprint("'" + source + "'"));
    }
}
