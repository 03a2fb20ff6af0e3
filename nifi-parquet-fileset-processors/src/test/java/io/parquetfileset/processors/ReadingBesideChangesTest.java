package io.parquetfileset.processors;

import static io.parquetfileset.testing.Flow.json;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.parquetfileset.schema.Json;
import io.parquetfileset.storage.local.LocalStorage;
import io.parquetfileset.table.WritableFolder;
import io.parquetfileset.testing.Duck;
import io.parquetfileset.testing.Flow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.nifi.util.MockFlowFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Readers get each row once while their folder is compacted, reloaded or deleted from. */
class ReadingBesideChangesTest {
    @TempDir
    Path folder;

    private void append(int from, int to, String... properties) {
        Flow.writer(folder, "Partition By", "k")
                .set(properties)
                .run(IntStream.range(from, to)
                        .mapToObj(id -> json("{'id':%d,'k':%d}".formatted(id, id % 2)))
                        .collect(joining()))
                .succeeded();
    }

    private void tenAppends() {
        IntStream.range(0, 10).forEach(i -> append(1000 * i, 1000 * i + 1000));
    }

    private void compact(String... properties) {
        new Flow(CompactParquetFileSet.class, folder, properties).run().succeeded();
    }

    private static List<Integer> ids(Flow flow) {
        return flow.succeeded().lines().stream()
                .map(line -> Json.read(line, JsonNode.class, "row").get("id").asInt())
                .sorted()
                .toList();
    }

    private static List<Integer> upTo(int end) {
        return IntStream.range(0, end).boxed().toList();
    }

    private Flow stoppedAfter(int units) {
        Flow reader = Flow.reader(folder, "Max Files Per Work Unit", "1");
        reader.runner.setRelationshipUnavailable("success");
        reader.runner.enqueue("");
        IntStream.range(0, units).forEach(unit -> reader.runner.run(1, true));
        reader.runner.setRelationshipAvailable("success");
        return reader;
    }

    private static Flow resumed(Flow reader) {
        while (!reader.runner.isQueueEmpty()) {
            reader.runner.run(1, false);
        }
        return reader;
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 4, 10, 14})
    void aStoppedReadGoesOnAcrossACompaction(int units) {
        tenAppends();
        Flow reader = stoppedAfter(units);
        compact("Sort By", "id DESC");
        assertThat(ids(resumed(reader))).isEqualTo(upTo(10_000));
        assertThat(reader.total("record.count")).isEqualTo(10_000);
    }

    private void delete(String filter) {
        Flow.deleter(folder, filter, "Row Group Size", "1 KB").run().one("success");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aReadThatIsInTheMiddleOfAFileGoesOnAcrossDeletions(boolean stopped) {
        append(0, 6000, "Row Group Size", "2 KB", "File", "data.parquet");
        append(6000, 8000);
        Flow reader = Flow.reader(folder, "Work Unit Size", "1 B");
        reader.runner.setRelationshipUnavailable("success");
        reader.runner.enqueue("");
        reader.runner.run(3, stopped);
        assertThat(ids(reader)).hasSizeBetween(3, 2000);

        delete("id BETWEEN 100 AND 2999 OR id >= 6000 AND k = 1");
        compact("Sort By", "id DESC");
        delete("id IN (0, 5000, 6000)");
        reader.runner.setRelationshipAvailable("success");
        reader.runner.run(1, false, stopped);

        // One unit may have been read ahead.
        assertThat(ids(resumed(reader)))
                .doesNotHaveDuplicates()
                .containsAll(ids(Flow.reader(folder).run()))
                .doesNotContain(101, 5000, 6000, 7001);
        reader.one("original");
    }

    @Test
    void queuedWorkUnitsAndAScheduledReaderThatIsBehindGetWhatADeletionLeaves() {
        Flow scheduled = Flow.reader(folder);
        append(0, 10);
        assertThat(ids(scheduled.tick())).hasSize(10);
        append(10, 20);
        List<MockFlowFile> units = new Flow(ListParquetFileSet.class, folder, "Max Files Per Work Unit", "1")
                .run()
                .all("success");
        compact();
        delete("k = 1 OR id IN (2, 12)");
        delete("id = 14");

        Flow reader = Flow.reader(folder);
        units.forEach(unit -> reader.runner.enqueue(unit.toByteArray(), unit.getAttributes()));
        assertThat(ids(reader.run())).containsExactly(0, 4, 6, 8, 10, 16, 18);
        assertThat(ids(scheduled.tick())).containsExactly(10, 16, 18);
        assertThat(ids(scheduled.tick())).isEmpty();
    }

    @Test
    void aStoppedReadKeepsAFileThatWasPublishedOnceMore() throws IOException {
        tenAppends();
        Flow reader = stoppedAfter(4);
        Files.setLastModifiedTime(
                folder.resolve(Flow.files(folder).getLast()),
                FileTime.from(Instant.now().plusSeconds(1)));
        assertThat(ids(resumed(reader))).isEqualTo(upTo(10_000));
    }

    @Test
    void aStoppedReadSeesNothingOfALaterLoad() {
        tenAppends();
        Flow reader = stoppedAfter(4);
        append(20_000, 20_002, "Write Mode", "Overwrite Partitions", "Load Identifier", "a");
        assertThat(ids(resumed(reader))).isEqualTo(upTo(10_000));
        assertThat(ids(Flow.reader(folder).run())).containsExactly(20_000, 20_001);
    }

    @Test
    void aStoppedReadWhoseFilesWereNotKeptIsIncomplete() {
        tenAppends();
        Flow reader = stoppedAfter(4);
        compact("Keep Replaced Files", "0 sec");
        resumed(reader).one("incomplete");
        assertThat(reader.lines()).hasSize(2000);
        assertThat(reader.errors()).isNotEmpty().allMatch(error -> error.contains("Keep Replaced Files"));
    }

    @Test
    void aStoppedReadWhoseFilesAnotherToolRewroteIsIncomplete() throws IOException {
        tenAppends();
        Flow reader = stoppedAfter(4);
        List<String> old = Flow.files(folder);
        Duck.write(folder.resolve("k=1/merged.parquet"), "SELECT id FROM '" + folder + "/k=1/*.parquet'");
        for (String file : old.subList(10, 20)) {
            Files.delete(folder.resolve(file));
        }
        assertThat(resumed(reader).one("incomplete").getAttribute("fileset.error"))
                .contains("changed");
        assertThat(reader.lines()).hasSize(2000);
    }

    @Test
    void queuedWorkUnitsAreReadAfterACompaction() {
        tenAppends();
        List<MockFlowFile> units = new Flow(ListParquetFileSet.class, folder, "Max Files Per Work Unit", "3")
                .run()
                .all("success");
        compact();
        Flow reader = Flow.reader(folder);
        units.forEach(unit -> reader.runner.enqueue(unit.toByteArray(), unit.getAttributes()));
        assertThat(ids(reader.run())).isEqualTo(upTo(10_000));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "data.parquet"})
    void aScheduledReaderGetsEachRowOnceBesideCompactions(String file) {
        Flow reader = Flow.reader(folder);
        List<Integer> delivered = new ArrayList<>();
        for (int i = 0; i < 17; i++) {
            append(20 * i, 20 * i + 20, file.isEmpty() ? new String[0] : new String[] {"File", file});
            if (i % 5 == 4) {
                compact("Sort By", "id DESC");
            }
            if (i % 3 != 2) {
                delivered.addAll(ids(reader.tick()));
            }
        }
        assertThat(delivered).containsExactlyInAnyOrderElementsOf(upTo(340));
        assertThat(reader.logged()).isEmpty();
    }

    @Test
    void compactionDoesNotMakeOldRowsWaitForMinimumFileAge() throws IOException {
        append(0, 2);
        append(2, 4);
        for (String file : Flow.files(folder)) {
            Files.setLastModifiedTime(folder.resolve(file), FileTime.fromMillis(5000));
        }
        compact();
        append(4, 6);
        assertThat(ids(Flow.reader(folder, "Minimum File Age", "1 hour").run())).isEqualTo(upTo(4));
        assertThat(ids(Flow.reader(folder, "Minimum File Age", "1 hour").tick()))
                .isEqualTo(upTo(4));
    }

    @Test
    void replacedFilesAreHiddenFromOtherToolsAndDeletedInTime() throws IOException {
        append(0, 2);
        append(2, 4);
        compact("Keep Replaced Files", "2 hours");
        assertThat(Duck.query("SELECT count(*) FROM '" + folder + "/**/*.parquet'"))
                .containsExactly("4");
        for (int hours : List.of(1, 3)) {
            new WritableFolder(
                            new LocalStorage(folder.toString()),
                            InstantSource.offset(InstantSource.system(), Duration.ofHours(hours)))
                    .tidy(warning -> {});
            assertThat(Flow.files(folder.resolve("_fileset/replaced"))).hasSize(hours == 1 ? 4 : 0);
        }
        assertThat(ids(Flow.reader(folder).run())).isEqualTo(upTo(4));
    }
}
