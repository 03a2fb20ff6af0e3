package io.parquetfileset.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import io.parquetfileset.testing.Duck;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** What only a real NiFi can show: the NAR's class loading, its engines, and processors that run side by side. */
class RealNiFiIT {
    private static Path work;
    private static Servers servers;
    private static NiFi nifi;

    @BeforeAll
    static void start() throws IOException {
        work = Checks.work("nifi");
        servers = new Servers(work);
        nifi = NiFi.withProduct(work.resolve("nifi")).start();
    }

    @AfterAll
    static void stop() {
        nifi.close();
        servers.close();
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
