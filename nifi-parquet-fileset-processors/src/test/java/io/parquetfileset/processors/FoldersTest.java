package io.parquetfileset.processors;

import static io.parquetfileset.testing.Flow.json;
import static io.parquetfileset.testing.Flow.jsons;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.storage.local.LocalStorage;
import io.parquetfileset.testing.Duck;
import io.parquetfileset.testing.Flow;
import io.parquetfileset.testing.Inputs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.apache.nifi.csv.CSVReader;
import org.apache.nifi.util.MockFlowFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A folder is what it really is: with its links, its ancestors and its layout. */
class FoldersTest {
    @TempDir
    Path folder;

    private void files(String... paths) throws IOException {
        for (int i = 0; i < paths.length; i++) {
            Duck.write(folder.resolve(paths[i]), "SELECT " + i + " AS id");
        }
    }

    private void link(String name, String target) throws IOException {
        Files.createDirectories(folder.resolve(name).getParent());
        Files.createSymbolicLink(folder.resolve(name), Path.of(target));
    }

    private static Flow compact(Path directory) {
        return new Flow(CompactParquetFileSet.class, directory).run();
    }

    @ParameterizedTest
    @CsvSource({
        "t/_delta_log/0.json, t/day=1, Delta",
        "t/metadata/v1.metadata.json, t/data, Iceberg",
        "t/.hoodie/x, t/day=1, Hudi",
        "t/_spark_metadata/0, t, Spark streaming"
    })
    void noFolderOfATableIsReadOrChanged(String sign, String directory, String format) throws IOException {
        files(directory + "/a.parquet", directory + "/b.parquet", sign);
        link("plain/k=1", "../" + directory);
        List<String> before = Flow.files(folder);
        for (Path way : List.of(folder.resolve(directory), folder.resolve("plain/k=1"), folder.resolve("plain"))) {
            assertThat(Flow.reader(way).run().error()).contains(format);
            assertThat(compact(way).error()).contains(format);
            assertThat(Flow.writer(way).run(json("{'id':1}")).error()).contains(format);
        }
        assertThat(Flow.writer(folder.resolve(directory + "/new"))
                        .run(json("{'id':1}"))
                        .error())
                .contains(format);
        assertThat(Flow.files(folder)).isEqualTo(before);
    }

    @Test
    void aLinkedFileCountsOnceAndCompactionLeavesTheLinksWorking() throws IOException {
        files("set/v2/a.parquet", "set/v2/b.parquet", "set/v2/c.parquet", "outside/d.parquet", "outside/e.parquet");
        link("set/latest", "v2");
        link("set/newest.parquet", "v2/c.parquet");
        link("set/x", "../outside");
        link("set/y", "../outside");
        Path set = folder.resolve("set");
        List<String> rows = Flow.read(set);
        assertThat(rows).hasSize(5).doesNotHaveDuplicates();
        compact(set).one("success").assertAttributeEquals("fileset.files.read", "2");
        assertThat(Flow.read(set)).containsExactlyInAnyOrderElementsOf(rows);
        assertThat(Flow.read(set, "File Filter", "latest/*")).hasSize(3);
        assertThat(Flow.read(set, "File Filter", "**/y/*.parquet")).hasSize(2);
        assertThat(Flow.files(folder.resolve("outside"))).containsExactly("d.parquet", "e.parquet");
    }

    @Test
    void linksThatLeadInCirclesEnd() throws IOException {
        files("set/a/1.parquet", "set/b/2.parquet", "beside/3.parquet");
        link("set/a/up", "..");
        link("set/b/up", "..");
        link("set/b/higher", "../..");
        link("set/a/b", "../b");
        link("set/b/a", "../a");
        assertThat(Flow.read(folder.resolve("set"))).containsExactly(jsons("{'id':0}", "{'id':1}"));
    }

    @Test
    void aSummaryDoesNotOutliveTheFilesThatItNames() throws IOException {
        Path compacted = Inputs.copy("summary", folder.resolve("compacted"));
        compact(compacted).succeeded();
        assertThat(Flow.files(compacted)).hasSize(1).doesNotContain("_metadata");

        Path partition = Inputs.copy("summary", folder.resolve("set/k=1"));
        Files.move(partition.resolve("_metadata"), folder.resolve("set/_metadata"));
        Flow.writer(partition, "Write Mode", "Overwrite Partitions", "Load Identifier", "a")
                .run(json("{'v':3}"))
                .succeeded();
        assertThat(folder.resolve("set/_metadata")).doesNotExist();
    }

    @Test
    void twoWritersAppendWithoutAFailure() throws InterruptedException, ExecutionException {
        try (ExecutorService threads = Executors.newCachedThreadPool()) {
            List<Future<List<String>>> writers = IntStream.range(0, 3)
                    .mapToObj(writer -> threads.submit(() -> Flow.writer(folder, "Max FlowFiles Per Commit", "1")
                            .run(IntStream.range(0, 300)
                                    .mapToObj(i -> json("{'v':" + (1000 * writer + i) + "}"))
                                    .toArray(String[]::new))
                            .errors()))
                    .toList();
            for (Future<List<String>> errors : writers) {
                assertThat(errors.get()).isEmpty();
            }
        }
        assertThat(Flow.read(folder)).hasSize(900).doesNotHaveDuplicates();
    }

    @Test
    void aFileThatMovesWhileItIsOpenedIsGoneAndNotChanged() throws IOException {
        Storage storage = new LocalStorage(folder.toString());
        AtomicBoolean moving = new AtomicBoolean(true);
        storage.writeText("a", "text");
        Entry file = storage.stat("a");
        CompletableFuture<Void> mover = CompletableFuture.runAsync(() -> {
            while (moving.get()) {
                assertThat(folder.resolve("a")
                                .toFile()
                                .renameTo(folder.resolve("b").toFile()))
                        .isTrue();
                assertThat(folder.resolve("b")
                                .toFile()
                                .renameTo(folder.resolve("a").toFile()))
                        .isTrue();
            }
        });
        try {
            for (int i = 0; i < 5000; i++) {
                assertThat(storage.readText(file)).isIn("text", null);
            }
        } finally {
            moving.set(false);
            mover.join();
        }
    }

    @Test
    void anotherLayoutFailsAndNamesBoth() throws IOException {
        String row = json("{'month':1,'quantity':2,'v':3}");
        Flow.writer(folder.resolve("ours"), "Partition By", "month").run(row).succeeded();
        Duck.write(folder.resolve("theirs/month=1/a.parquet"), "SELECT 2 AS quantity");
        for (String set : List.of("ours", "theirs")) {
            assertThat(Flow.writer(folder.resolve(set), "Partition By", "quantity")
                            .run(row)
                            .error())
                    .contains("[month]", "[quantity]");
            assertThat(Flow.writer(folder.resolve(set)).run(row).error()).contains("[month]", "no key");
            Flow.writer(folder.resolve(set), "Partition By", "month").run(row).succeeded();
        }
        assertThat(Flow.writer(folder.resolve("ours/month=2"), "Partition By", "quantity")
                        .run(row)
                        .error())
                .contains("[month]", "[month, quantity]");
        assertThat(Flow.writer(folder.resolve("theirs/quantity=2")).run(row).error())
                .contains("[month]", "[quantity]");
        Flow.writer(folder.resolve("ours/month=2")).run(json("{'v':'4'}")).succeeded();
        assertThat(Flow.read(folder.resolve("ours"), "Row Filter", "month = 2"))
                .containsExactly(json("{'quantity':null,'v':4,'month':2}"));
    }

    @Test
    void aFolderWithoutFilesStartsAfresh() throws IOException {
        Flow writer = Flow.writer(folder, "Partition By", "a")
                .run(json("{'a':1,'v':1}"), json("{'a':1,'v':2}"))
                .succeeded();
        for (String file : Flow.files(folder)) {
            Files.delete(folder.resolve(file));
        }
        writer.set("Partition By", "b").run(json("{'b':1,'v':'x'}")).succeeded();
        assertThat(Flow.read(folder)).containsExactly(json("{'v':'x','b':1}"));
    }

    @Test
    void daysAreFoundInTheZoneThatTheyWereWrittenIn(@TempDir Path scratch) throws IOException {
        Path source = Duck.write(
                scratch.resolve("a.parquet"),
                "SELECT TIMESTAMPTZ '2024-01-01 00:30:00Z' + to_hours(i) AS ts FROM range(96) r(i)");
        String days = "day={ts:yyyy-MM-dd}";
        Flow.parquetWriter(folder, "Partition By", days, "Time Zone", "Europe/Berlin")
                .run(source)
                .succeeded();
        assertThat(Flow.parquetWriter(folder, "Partition By", days).run(source).error())
                .contains("Europe/Berlin", "UTC");
        Flow reader =
                Flow.reader(folder, "File Filter", days, "Row Filter", "ts >= '2024-01-02' AND ts < '2024-01-03'");
        assertThat(reader.run().lines()).hasSize(24);
        assertThat(reader.total("fileset.files.read")).isEqualTo(2);
        Files.move(folder.resolve("_fileset"), scratch.resolve("gone"));
        assertThat(reader.run().lines()).as("where no zone is recorded").hasSize(24);
    }

    @Test
    void rowsThatShareNoColumnWithTheFolderFail() {
        Flow writer = Flow.writer(folder).service("Record Reader", new CSVReader());
        assertThat(writer.run("id,price\n1,2.5\n", "7,3.5\n8,4.5\n").error()).contains("shares no column", "[7, 3.5]");
        assertThat(writer.run("7,3.5\n8,4.5\n").error()).contains("shares no column");
        assertThat(Flow.read(folder)).containsExactly(json("{'id':1,'price':2.5}"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "hdfs:/warehouse/t",
                "s3:/bucket/x",
                "s3a//bucket/x",
                " s3://bucket/x",
                "s3:bucket",
                "abfss:\\\\c@a",
                "~/lake",
                "C:\\lake"
            })
    void aMistypedUrlIsNoLocalFolder(String location) {
        assertThat(Flow.writer("${to}")
                        .run(json("{'v':1}").getBytes(UTF_8), Map.of("to", location))
                        .error())
                .containsPattern("is not a URL|is not a path|names no server");
        assertThat(Path.of(location)).doesNotExist();
    }

    @Test
    void aWorkUnitCannotClaimAnotherPathValueOrPassTheReadersFilters() throws IOException {
        files("tenant=b/x.parquet");
        MockFlowFile unit = new Flow(ListParquetFileSet.class, folder).run().one("success");
        byte[] forged = unit.getContent()
                .replace(json("'tenant':'b'"), json("'tenant':'a'"))
                .getBytes(UTF_8);
        assertThat(forged).isNotEqualTo(unit.toByteArray());
        assertThat(Flow.reader(folder, "Row Filter", "tenant = :tenant", "tenant", "a")
                        .run(forged, unit.getAttributes())
                        .succeeded()
                        .lines())
                .isEmpty();
        assertThat(Flow.reader(folder).run(forged, unit.getAttributes()).lines())
                .containsExactly(json("{'id':0,'tenant':'b'}"));
        assertThat(Flow.reader(folder, "File Filter", "tenant=a/*").run(unit).error())
                .contains("does not select");
        assertThat(Flow.reader(folder, "File", "tenant=a/x.parquet").run(unit).error())
                .contains("does not select");
    }

    @Test
    void aWorkUnitKeepsWhatItsListerCaptured() throws IOException {
        files("month=2024-01/region=eu-1/x.parquet");
        MockFlowFile unit = new Flow(
                        ListParquetFileSet.class, folder, "File Filter", "month={month:yyyy-MM}/region={region}-1")
                .run()
                .one("success");
        assertThat(Flow.reader(folder).run(unit).lines())
                .containsExactly(json("{'id':0,'month':'2024-01-01','region':'eu'}"));
    }
}
