package io.parquetfileset.processors;

import static io.parquetfileset.testing.Flow.json;
import static io.parquetfileset.testing.Flow.jsons;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.parquetfileset.schema.Json;
import io.parquetfileset.testing.Duck;
import io.parquetfileset.testing.Flow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.apache.nifi.util.MockFlowFile;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Loads that overwrite, and FlowFiles that come again. */
class LoadsTest {
    @TempDir
    Path folder;

    private Flow appender() {
        return Flow.writer(folder, "Partition By", "k");
    }

    private Flow loader(String... properties) {
        return appender()
                .set("Write Mode", "Overwrite Partitions", "Load Identifier", "${fragment.identifier}")
                .set(properties);
    }

    /** Each part comes to a writer of its own, as on another node. */
    private Flow part(String load, int index, String rows, String... properties) {
        return loader(properties)
                .run(
                        json(rows).getBytes(UTF_8),
                        Map.of("fragment.identifier", load, "fragment.index", "" + index, "fragment.count", "2"));
    }

    private void assertValues(Integer... values) {
        assertThat(Flow.read(folder, "Columns", "v").stream().map(line -> Integer.valueOf(line.replaceAll("\\D", ""))))
                .containsExactlyInAnyOrder(values);
        assertThat(Duck.query("SELECT v FROM '" + folder + "/**/*.parquet'").stream()
                        .map(Integer::valueOf))
                .containsExactlyInAnyOrder(values);
    }

    @BeforeEach
    void oldRows() {
        appender().run(json("{'k':1,'v':1} {'k':2,'v':2}")).succeeded();
    }

    @Test
    void theOldRowsStayUntilTheFailedPartIsReplayed() {
        part("a", 0, "{'k':1,'v':10}").one("success").assertAttributeEquals("fileset.load.complete", "false");
        assertThat(part("a", 1, "{'k':1,'v':'x'}").error()).contains("[v]");
        assertValues(1, 2);
        part("a", 1, "{'k':1,'v':11}").one("success").assertAttributeEquals("fileset.load.complete", "true");
        assertValues(10, 11, 2);
    }

    @Test
    void aLoadThatIsSentAgainCountsOnceAlsoAfterACompaction() {
        for (int round = 0; round < 3; round++) {
            part("a", 0, "{'k':1,'v':10}").succeeded();
            part("a", 1, "{'k':1,'v':11}").succeeded();
            assertValues(10, 11, 2);
            new Flow(CompactParquetFileSet.class, folder).run().succeeded();
        }
        assertThat(part("a", 1, "{'k':1,'v':12}").error()).contains("has come before with other content");
        assertThat(part("a", 2, "{'k':1,'v':12}").error()).contains("has all of its parts");
        assertValues(10, 11, 2);
    }

    @Test
    void aLoadOfUnknownSizeIsPublishedAsItComesAndEachPartOnce() {
        for (int value : List.of(10, 11, 10)) {
            loader("Load Identifier", "a")
                    .run(json("{'k':1,'v':" + value + "}").getBytes(UTF_8), Map.of("filename", "rows"))
                    .succeeded();
        }
        assertValues(10, 11, 2);
    }

    @Test
    void aPartThatComesAfterTheNextLoadIsRefused() {
        part("monday", 0, "{'k':1,'v':10}").succeeded();
        part("tuesday", 0, "{'k':1,'v':20}").succeeded();
        part("tuesday", 1, "{'k':2,'v':21}").succeeded();
        assertThat(part("monday", 1, "{'k':2,'v':11}").error())
                .contains("load [tuesday], which began after load [monday]");
        assertValues(20, 21);
    }

    private void deletePartition(String name) throws IOException {
        for (String file : Flow.files(folder.resolve(name))) {
            Files.delete(folder.resolve(name).resolve(file));
        }
    }

    @Test
    void aLoadThatIsSentAgainBringsBackWhatWasDeletedOrSaysThatItCannot() throws IOException {
        for (int round = 0; round < 2; round++) {
            deletePartition("k=2");
            part("a", 0, "{'k':1,'v':10}").succeeded();
            part("a", 1, "{'k':2,'v':11}").succeeded();
            assertValues(10, 11);
        }
        for (int round = 0; round < 2; round++) {
            deletePartition("k=2");
            for (int value : List.of(20, 21)) {
                loader("Load Identifier", "b")
                        .run(json("{'k':2,'v':" + value + "}").getBytes(UTF_8), Map.of("filename", "rows"))
                        .succeeded();
            }
            assertValues(10, 20, 21);
        }
        part("c", 0, "{'k':1,'v':30} {'k':2,'v':31}", "Load Size", "1").succeeded();
        deletePartition("k=2");
        assertThat(part("c", 0, "{'k':1,'v':30} {'k':2,'v':31}", "Load Size", "1")
                        .error())
                .contains("has lost some of its files");
        part("d", 0, "{'k':2,'v':40}", "Load Size", "1").succeeded();
        assertThat(part("c", 0, "{'k':1,'v':30} {'k':2,'v':31}", "Load Size", "1")
                        .error())
                .contains("load [d]");
        assertValues(30, 40);
    }

    @Test
    void aPartThatWasSkippedIsWrittenOnceItsPartitionIsGone() throws IOException {
        part("a", 0, "{'k':2,'v':10}", "Write Mode", "Skip Existing Partitions").succeeded();
        assertValues(1, 2);
        deletePartition("k=2");
        part("a", 0, "{'k':2,'v':10}", "Write Mode", "Skip Existing Partitions").succeeded();
        assertValues(1, 10);
    }

    @Test
    void fragmentsThatChooseTheirDirectoryOrWereMergedDoNotWait() {
        Flow writer = Flow.writer(
                folder + "/k=${k}", "Write Mode", "Overwrite Partitions", "Load Identifier", "${fragment.identifier}");
        for (String k : List.of("1", "2")) {
            writer.run(
                            json("{'v':1" + k + "}").getBytes(UTF_8),
                            Map.of("k", k, "fragment.identifier", "a", "fragment.index", k, "fragment.count", "2"))
                    .succeeded();
        }
        assertValues(11, 12);
        loader().run(
                        json("{'k':1,'v':20}").getBytes(UTF_8),
                        Map.of("fragment.identifier", "b", "fragment.count", "2", "merge.count", "2"))
                .succeeded();
        assertValues(20, 12);
    }

    @Test
    void oneLoadMayComeThroughTheTableAndThroughItsPartition() {
        loader("Load Identifier", "a").run(json("{'k':1,'v':10}")).succeeded();
        Flow.writer(folder.resolve("k=1"), "Write Mode", "Overwrite Partitions", "Load Identifier", "a")
                .run(json("{'v':11}"))
                .succeeded();
        loader("Load Identifier", "a").run(json("{'k':1,'v':12}")).succeeded();
        assertValues(10, 11, 12, 2);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void equalSplitsOfTwoFilesAreTwoParts(boolean sized) {
        for (String file : List.of("a.json", "b.json", "a.json")) {
            loader("Load Identifier", "night")
                    .set(sized ? new String[] {"Load Size", "2"} : new String[0])
                    .run(
                            json("{'k':1,'v':10}").getBytes(UTF_8),
                            Map.of("fragment.index", "0", "segment.original.filename", file))
                    .succeeded();
        }
        assertValues(10, 10, 2);
    }

    @Test
    void aLoadThatStaysIncompleteIsReportedWithoutFurtherInput() {
        Flow writer = part("a", 0, "{'k':1,'v':10}", "Load Timeout", "1 millis");
        for (int i = 0; i < 600 && writer.runner.getLogger().getErrorMessages().isEmpty(); i++) {
            LockSupport.parkNanos(50_000_000);
        }
        writer.runner.stop();
        assertThat(writer.logged()).contains("Load [a]", "Missing by fragment.index: [1]");
    }

    @Test
    void markersAndTheReportComeWithTheWholeLoad() throws IOException {
        String[] properties = {"Completion Marker", "_DONE", "Report Files", "true"};
        assertThat(part("a", 0, "{'k':1,'v':10}", properties).all("files")).isEmpty();
        assertThat(folder.resolve("k=1/_DONE")).doesNotExist();
        List<JsonNode> report = part("a", 1, "{'k':3,'v':11} {'k':3,'v':12}", properties)
                .one("files")
                .getContent()
                .lines()
                .map(line -> Json.read(line, JsonNode.class, "line"))
                .toList();
        assertThat(report.stream()
                        .map(line -> line.get("action").asText() + " "
                                + line.at("/partition/k").asText() + " " + line.get("rows")))
                .containsExactlyInAnyOrder("added 1 1", "added 3 2", "removed 1 1");
        assertThat(Path.of(report.getFirst().get("url").asText()))
                .hasSize(report.getFirst().get("bytes").asLong());
        appender().set(properties).run(json("{'k':4,'v':4}")).one("files");
        assertThat(Flow.files(folder))
                .filteredOn(file -> file.endsWith("_DONE"))
                .containsExactly("k=1/_DONE", "k=3/_DONE", "k=4/_DONE");
    }

    @Test
    void compactionOfAPartitionAndOverwritesOfItsTableTakeTurns() throws InterruptedException, ExecutionException {
        AtomicBoolean loading = new AtomicBoolean(true);
        try (ExecutorService pool = Executors.newSingleThreadExecutor()) {
            Future<?> compactions = pool.submit(() -> {
                while (loading.get()) {
                    new Flow(CompactParquetFileSet.class, folder.resolve("k=1")).run();
                }
            });
            try {
                for (int load = 10; load < 60; load += 2) {
                    part("n" + load, 0, "{'k':1,'v':" + load + "}").succeeded();
                    part("n" + load, 1, "{'k':1,'v':" + (load + 1) + "}").succeeded();
                    assertThat(Flow.read(folder.resolve("k=1"), "Columns", "v"))
                            .containsExactlyInAnyOrder(jsons("{'v':" + load + "}", "{'v':" + (load + 1) + "}"));
                }
            } finally {
                loading.set(false);
            }
            compactions.get();
        }
        assertValues(58, 59, 2);
    }

    @Test
    void aFileWhereAPartitionShouldBeFailsOnlyItsOwnFlowFile() throws IOException {
        Files.createFile(folder.resolve("k=3"));
        for (Flow writer : List.of(appender(), loader("Load Identifier", "a"))) {
            assertThat(writer.run(jsons("{'k':3,'v':3} {'k':5,'v':5}", "{'k':4,'v':4}"))
                            .error())
                    .contains("k=3");
            writer.one("success");
            assertValues(1, 2, 4);
        }
    }

    @Test
    void aLoadWhoseStagedFilesAreRemovedDeletesNothingAndAsksForThatPart() throws IOException {
        part("a", 0, "{'k':1,'v':10}").succeeded();
        for (String staged : Flow.files(folder.resolve("_fileset/staging"))) {
            Files.delete(folder.resolve("_fileset/staging/" + staged));
        }
        part("a", 1, "{'k':2,'v':11}").one("success").assertAttributeEquals("fileset.load.complete", "false");
        assertValues(1, 2);
        part("a", 0, "{'k':1,'v':10}").one("success").assertAttributeEquals("fileset.load.complete", "true");
        assertValues(10, 11);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aFlowFileThatIsRoutedBackIsWrittenAgainOnlyIfItsFilesAreGone(boolean restarted) throws IOException {
        Flow writer = appender();
        Supplier<Flow> next = () -> restarted ? appender() : writer;
        MockFlowFile written = writer.run(json("{'k':3,'v':3} {'k':4,'v':4}")).one("success");
        next.get().run(written).one("success");
        assertValues(1, 2, 3, 4);
        Files.delete(folder.resolve(Flow.files(folder).getLast()));
        assertThat(next.get().run(written).error()).contains("has lost 1 of its 2 files");
        Files.delete(folder.resolve(Flow.files(folder).getLast()));
        next.get().run(written).one("success");
        assertValues(1, 2, 3, 4);
    }

    @ParameterizedTest
    @ValueSource(strings = {"a compaction", "a deletion", "its parent's write", "its write with other content"})
    void aRetryBringsBackNoReplacedRowsWhateverNamedTheFolderBefore(String before) {
        Flow earlier = switch (before) {
            case "a compaction" -> new Flow(CompactParquetFileSet.class, folder).run();
            case "a deletion" -> Flow.deleter(folder, "v = 0").run();
            default -> appender().run(json("{'k':3,'v':30}"));
        };
        Map<String, String> attributes = new HashMap<>(earlier.one("success").getAttributes());
        if (!before.endsWith("other content")) {
            attributes.put("uuid", UUID.randomUUID().toString());
        }
        byte[] rows = json("{'k':3,'v':3}").getBytes(UTF_8);
        appender().run(rows, attributes).one("success");
        part("a", 0, "{'k':3,'v':10}").succeeded();
        part("a", 1, "{'k':3,'v':11}").succeeded();

        appender().run(rows, attributes).one("success");

        assertValues(1, 2, 10, 11);
    }
}
