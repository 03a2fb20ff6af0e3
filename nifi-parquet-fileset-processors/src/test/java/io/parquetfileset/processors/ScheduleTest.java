package io.parquetfileset.processors;

import static io.parquetfileset.testing.Flow.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.parquetfileset.testing.Duck;
import io.parquetfileset.testing.Flow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.nifi.components.state.Scope;
import org.apache.nifi.util.MockFlowFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The reader without input. */
class ScheduleTest {
    @TempDir
    Path folder;

    @TempDir
    Path elsewhere;

    private Path file(String name, int id) throws IOException {
        return Duck.write(folder.resolve(name), "SELECT " + id + " AS id");
    }

    private static List<Integer> ids(Flow flow) {
        return flow.tick().lines().stream()
                .map(line -> Integer.valueOf(line.replaceAll("\\D", "")))
                .toList();
    }

    private static Map<String, String> state(Flow flow) throws IOException {
        return flow.runner.getStateManager().getState(Scope.CLUSTER).toMap();
    }

    private Flow restarted(Flow before, String... properties) throws IOException {
        Flow after = Flow.reader(folder, properties);
        after.runner.getStateManager().setState(state(before), Scope.CLUSTER);
        return after;
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aFileWithAnOlderTimeIsReadOnceAcrossARestart(boolean inDirectory) throws IOException {
        String[] properties = inDirectory ? new String[] {"Tracking Directory", elsewhere.toString()} : new String[0];
        file("b.parquet", 1);
        Flow flow = Flow.reader(folder, properties);
        assertThat(ids(flow)).containsExactly(1);
        Files.setLastModifiedTime(file("a.parquet", 2), FileTime.fromMillis(0));
        flow = restarted(flow, properties);
        assertThat(ids(flow)).containsExactly(2);
        assertThat(ids(flow)).isEmpty();
        assertThat(ids(restarted(flow)))
                .as("after Tracking Directory is cleared")
                .isEmpty();
        assertThat(state(flow).containsKey("files.0")).isEqualTo(!inDirectory);
    }

    @Test
    void aChangedFileIsNewAndOneThatComesBackIsNot() throws IOException {
        Path first = file("a.parquet", 1);
        file("b.parquet", 2);
        Flow flow = Flow.reader(folder);
        assertThat(ids(flow)).containsExactly(1, 2);
        Files.setLastModifiedTime(file("b.parquet", 3), FileTime.fromMillis(5000));
        Files.move(first, elsewhere.resolve("a"));
        assertThat(ids(flow)).containsExactly(3);
        Files.move(elsewhere.resolve("a"), first);
        assertThat(ids(restarted(flow))).isEmpty();
    }

    @Test
    void aVolumeThatWasAwayIsNotReadAgainAndFilesThatPassThroughDoNotPileUp() throws IOException {
        Path model = Files.move(file("a.parquet", 1), elsewhere.resolve("model"));
        Flow flow = Flow.reader(folder);
        for (int round = 0; round < 4; round++) {
            Path volume = Files.createDirectories(folder.resolve("v" + round));
            for (int i = 0; i < 1200; i++) {
                Files.createLink(volume.resolve(i + ".parquet"), model);
            }
            assertThat(ids(flow)).hasSize(1200);
            Path away = Files.move(volume, elsewhere.resolve("v" + round));
            assertThat(ids(flow)).isEmpty();
            Files.move(away, volume);
            flow = restarted(flow);
            assertThat(ids(flow)).isEmpty();
            Files.move(volume, away);
        }
        assertThat(state(flow).get("files.0")).hasSizeLessThan(2200 * 11);
    }

    @Test
    void changingTheSelectionOrClearingTheStateStartsAfresh() throws IOException {
        file("a.parquet", 1);
        Flow flow = Flow.reader(folder).tick();
        assertThat(ids(restarted(flow, "Threads", "1"))).isEmpty();
        assertThat(ids(restarted(flow, "Row Filter", "id > 0"))).containsExactly(1);
        flow.runner.getStateManager().clear(Scope.CLUSTER);
        assertThat(ids(flow)).containsExactly(1);
    }

    @Test
    void youngUnmarkedAndEmptyFilesWait() throws IOException {
        Path young = file("x/y/a.parquet", 1);
        Files.setLastModifiedTime(Files.createFile(folder.resolve("x/open.parquet")), FileTime.fromMillis(0));
        Flow flow = Flow.reader(folder, "Minimum File Age", "1 hour", "Completion Marker", "_SUCCESS");
        Files.createFile(folder.resolve("x/_SUCCESS"));
        Files.setLastModifiedTime(file("z/a.parquet", 2), FileTime.fromMillis(0));
        assertThat(ids(flow)).isEmpty();
        Files.setLastModifiedTime(young, FileTime.fromMillis(0));
        Files.setLastModifiedTime(file("x/open.parquet", 3), FileTime.fromMillis(0));
        assertThat(ids(flow)).containsExactly(3, 1);
        Files.delete(folder.resolve("x/_SUCCESS"));
        assertThat(ids(flow)).as("files that are held back are not forgotten").isEmpty();
        Files.createFile(folder.resolve("_SUCCESS"));
        assertThat(ids(flow)).containsExactly(2);
    }

    @Test
    void aRunThatCannotStartMarksNothing() throws IOException {
        file("a.parquet", 1);
        Path other = Duck.write(folder.resolve("b.parquet"), "SELECT 'x' AS id");
        Flow flow = Flow.reader(folder);
        assertThat(ids(flow)).isEmpty();
        assertThat(flow.logged()).contains("Column [id] is INT32");
        Files.delete(other);
        assertThat(ids(flow)).containsExactly(1);
        assertThat(Flow.reader(folder, "Row Limit", "1").tick().logged()).contains("Row Limit would leave");
    }

    @Test
    void oneTickDrainsARunAndAStoppedOneGoesOnWhereItWas() throws IOException {
        Path file = Duck.write(folder.resolve("a.parquet"), "FROM range(6144) r(id)", "ROW_GROUP_SIZE 2048");
        String[] properties = {"Files To Read", "All Files", "Work Unit Size", "1 B"};
        Flow flow = Flow.reader(folder, properties);
        assertThat(ids(flow)).hasSize(6144).isEqualTo(ids(flow));
        Map<String, String> stopped = new HashMap<>(state(flow));
        stopped.put(
                "run",
                json(
                        "{'version':1,'id':'r','file':'%s','size':%d,'modified':%d,'nextGroup':2,'fragments':2,'rows':4096,'filesRead':1,'filesFailed':0,'bytesRead':1}"
                                .formatted(
                                        file,
                                        Files.size(file),
                                        Files.getLastModifiedTime(file).toMillis())));
        flow.runner.getStateManager().setState(stopped, Scope.CLUSTER);
        assertThat(ids(flow)).hasSize(2048).startsWith(4096);
        flow.one("success").assertAttributeEquals("fragment.count", "3");
    }

    @Test
    void aRunKeepsItsColumnsAcrossARestart() throws IOException {
        Duck.write(folder.resolve("a.parquet"), "SELECT 1 AS id, 'x' AS größe");
        file("b.parquet", 2);
        Flow flow = Flow.reader(folder, "Max Files Per Work Unit", "1").stopAfterOneUnit(true);
        flow.one("success");
        assertThat(restarted(flow).tick().lines()).containsExactly(json("{'id':2,'größe':null}"));
    }

    @Test
    void aNewFileMayLackASelectedColumnAndALoopedFailureIsReadAgain() throws IOException {
        Duck.write(folder.resolve("a.parquet"), "SELECT 1 AS id, 'x' AS x");
        Flow flow = Flow.reader(folder, "Columns", "id,x").tick();
        file("b.parquet", 2);
        Files.writeString(folder.resolve("c.parquet"), "not yet");
        assertThat(flow.tick().lines()).containsExactly(json("{'id':2,'x':null}"));
        MockFlowFile failure = flow.one("failure");
        flow.runner.enqueue(failure.toByteArray(), failure.getAttributes());
        assertThat(flow.tick().error()).contains("c.parquet");
        flow.runner.assertQueueEmpty();
    }
}
