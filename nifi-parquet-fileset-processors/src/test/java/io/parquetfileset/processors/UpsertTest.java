package io.parquetfileset.processors;

import static org.assertj.core.api.Assertions.assertThat;

import io.parquetfileset.tasks.MemoryBudgets;
import io.parquetfileset.tasks.Workers;
import io.parquetfileset.testing.Duck;
import io.parquetfileset.testing.Flow;
import io.parquetfileset.testing.Scarcity;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.nifi.util.MockFlowFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UpsertTest {
    @TempDir
    Path folder;

    private List<String> rows(String columns) {
        return Flow.read(folder, "Columns", columns, "Output Format", "CSV").stream()
                .filter(line -> !line.equals(columns))
                .sorted()
                .toList();
    }

    @Test
    void aKeyIsReplacedWhereverItLiesAndTheLaterRowWins() throws IOException {
        Flow flow = Flow.upserter(folder, "id", "Partition By", "city", "Completion Marker", "_SUCCESS");
        flow.run("id,name,city\n1,a,Rome\n2,b,Rome\n3,c,Oslo\n").succeeded();
        String untouched = Flow.files(folder).get(1);

        flow.run("id,name,city\n1,x,Bern\n4,d,Rome\n1,y,Bern\n", "id,name,city\n4,e,Rome\n")
                .succeeded();

        assertThat(flow.all("success"))
                .map(flowFile -> flowFile.getAttribute("record.count"))
                .containsExactly("3", "1");
        assertThat(rows("id,name,city")).containsExactly("1,y,Bern", "2,b,Rome", "3,c,Oslo", "4,e,Rome");
        assertThat(Flow.files(folder)).contains(untouched, "city=Bern/_SUCCESS", "city=Rome/_SUCCESS");
    }

    @Test
    void anOlderRowNeitherReplacesNorDeletesANewerOne() {
        Flow flow = Flow.upserter(folder, "id", "Latest By", "v", "Delete When", "op = 'D'");
        flow.run("id,v,op\n1,5,I\n2,5,I\n3,5,I\n4,,I\n5,5,I\n").succeeded();
        flow.run("id,v,op\n1,4,U\n2,4,D\n3,5,U\n4,1,U\n5,,U\n6,2,U\n6,1,I\n7,1,I\n7,2,D\n8,1,D\n")
                .succeeded();
        assertThat(rows("id,v,op")).containsExactly("1,5,I", "2,5,I", "3,5,U", "4,1,U", "5,5,I", "6,2,U");
        assertThat(flow.run("id,v,op\n1,,D\n").error()).contains("column [v]: a row that deletes needs a value");
    }

    @Test
    void aFlowFileThatFailsLeavesNoMarkOnTheRowsOfTheNext() {
        Flow flow = Flow.upserter(folder, "id", "Latest By", "v", "Delete When", "op = 'D'");
        flow.run("id,v,op\n2,5,I\n").succeeded();
        flow.run("id,v,op\n1,,D\n", "id,v,op\n2,1,U\n");
        assertThat(flow.all("failure")).hasSize(1);
        assertThat(rows("id,v,op")).containsExactly("2,5,I");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRowThatDeletesNeedsOnlyItsKeyAndItsMarkNeedNotBeStored(boolean byRecordReader) {
        Flow.textWriter(folder, "Partition By", "city")
                .run("id,city\n1,Rome\n2,Rome\n3,Oslo\n")
                .succeeded();
        Flow flow = (byRecordReader ? Flow.writer(folder) : Flow.textWriter(folder))
                .set(
                        "Write Mode",
                        "Upsert",
                        "Key Columns",
                        "id",
                        "Partition By",
                        "city",
                        "Delete When",
                        "gone",
                        "New Columns",
                        "Ignore");

        flow.run(Flow.json("{'id':3,'gone':true}")).succeeded();
        flow.run(Flow.json("{'id':4,'city':'Bern'} {'id':1,'gone':true}")).succeeded();

        assertThat(Flow.read(folder))
                .containsExactlyInAnyOrder(Flow.jsons("{'id':2,'city':'Rome'}", "{'id':4,'city':'Bern'}"));
        assertThat(flow.run(Flow.json("{'id':2,'gone':false}")).error()).contains("[city] in Partition By");
        assertThat(flow.run(Flow.json("{'id':2,'city':'Oslo','gon':true}")).error())
                .contains("[gone] in Delete When", "Column Types");
        flow.set("Column Types", "gone BOOLEAN")
                .run(Flow.json("{'id':2,'city':'Oslo'}"))
                .succeeded();
        assertThat(rows("id,city")).containsExactly("2,Oslo", "4,Bern");
    }

    @Test
    void aNullKeyIsInvalidAndAnInvalidRowReplacesNothing() {
        Flow flow = Flow.upserter(folder, "id, line");
        flow.run("id,line,n\n1,1,1\n2,1,2\n").succeeded();
        assertThat(flow.run("id,line,n\n1,1,7\n2,,8\n").error())
                .contains("Line 3", "column [line]: a key may not be null");
        assertThat(flow.run("ID,lin,n\n1,1,7\n").error()).contains("[line] in Key Columns");

        flow.set("Invalid Records", "Route")
                .run("id,line,n\n1,1,7\n1,1,8\n,1,8\n2,1,two\n")
                .succeeded();

        assertThat(flow.one("invalid").getContent().lines()).hasSize(2);
        flow.one("success").assertAttributeEquals("record.count", "2");
        assertThat(rows("id,line,n")).containsExactly("1,1,8", "2,1,2");
    }

    @Test
    void aFailedFlowFileLeavesTheKeysOfTheOthersInItsCommitAlone() {
        Flow flow = Flow.upserter(folder, "id");
        flow.run("id,n\n1,1\n2,2\n").succeeded();
        flow.run("id,n\n1,5\n", "id,n\n1,6\n2,6\n,6\n", "id,n\n3,7\n");
        assertThat(flow.errors()).hasSize(1);
        assertThat(rows("id,n")).containsExactly("1,5", "2,2", "3,7");
    }

    @Test
    void aRetriedFlowFileDoesNotUndoALaterOne() {
        MockFlowFile first = Flow.upserter(folder, "id").run("id,n\n1,1\n").one("success");
        Flow.upserter(folder, "id").run("id,n\n1,2\n").succeeded();
        Flow.upserter(folder, "id").run(first).one("success").assertAttributeEquals("record.count", "1");
        assertThat(rows("id,n")).containsExactly("1,2");
    }

    @Test
    void keysThatWereAppendedTwiceOrStoredNarrowerAreFound() throws IOException {
        Duck.write(
                folder.resolve("k=07/a.parquet"),
                "SELECT range::SMALLINT AS id, 0.5::DECIMAL(30,1) AS d, 'old' AS n FROM range(3)");
        Duck.write(folder.resolve("k=7/b.parquet"), "SELECT 1::BIGINT AS id, 0.50::DECIMAL(31,2) AS d, 'old' AS n");
        Flow.upserter(folder, "k,id,d", "Partition By", "k")
                .run("k,id,d,n\n7,1,0.5,new\n")
                .succeeded();
        assertThat(rows("id,n")).containsExactly("0,old", "1,new", "2,old");
    }

    @ParameterizedTest
    @ValueSource(strings = {"k", "part={k}"})
    void foldersThatTheKeysRuleOutAreNotOpened(String partitionBy) throws IOException {
        Flow flow = Flow.upserter(folder, "k,id", "Partition By", partitionBy);
        flow.run("k,id,n\n1,1,a\n2,1,b\n3,1,c\n").succeeded();
        Path broken = Files.writeString(
                folder.resolve(Flow.files(folder).get(1)).resolveSibling("broken.parquet"), "PAR1 and no more");

        flow.run("k,id,n\n1,1,x\n3,1,y\n").succeeded();

        assertThat(flow.run("k,id,n\n2,1,z\n").error()).contains("broken.parquet");
        Files.delete(broken);
        assertThat(rows("k,n")).containsExactly("1,x", "2,b", "3,y");
    }

    @Test
    void aScheduledReaderGetsTheNewRowsAlone() {
        Flow reader = Flow.reader(folder, "Columns", "id,n");
        Flow flow = Flow.upserter(folder, "id");
        flow.run("id,n\n1,a\n2,b\n").succeeded();
        assertThat(reader.tick().lines()).hasSize(2);
        flow.run("id,n\n1,x\n3,y\n").succeeded();
        flow.run("id,n\n3,z\n").succeeded();
        assertThat(reader.tick().lines()).containsExactlyInAnyOrder(Flow.jsons("{'id':1,'n':'x'}", "{'id':3,'n':'z'}"));
        assertThat(reader.tick().lines()).isEmpty();
    }

    @Test
    void keysThatDoNotFitTheHeapAreMatchedInRounds(@TempDir Path inputs) throws IOException {
        String rows = "SELECT md5((range %% %d)::VARCHAR) AS id, range %% 7 + %d AS v, range AS n FROM range(%d)";
        Path before = Duck.write(inputs.resolve("before.parquet"), rows.formatted(150_000, 3, 150_000));
        Path changes = Duck.write(inputs.resolve("changes.parquet"), rows.formatted(200_000, 0, 300_000));
        Flow flow = Flow.upserter(folder, "id", "Latest By", "v").run(before).succeeded();
        try (Scarcity unused = Scarcity.of(MemoryBudgets.SHARED.encoding(), MemoryBudgets.SHARED.buffering())) {
            flow.run(changes).succeeded();
        }
        assertThat(Duck.difference(
                        "FROM '" + folder + "/*.parquet'",
                        "SELECT id, v, n FROM (SELECT *, 0 AS turn FROM '%s' UNION ALL SELECT *, 1 FROM '%s') QUALIFY row_number() OVER (PARTITION BY id ORDER BY v DESC, turn DESC, n DESC) = 1"
                                .formatted(before, changes)))
                .isEmpty();
    }

    @Test
    void writersOnOneFolderLeaveEachKeyOnce() throws IOException {
        Workers.forEach(List.of(0, 1, 2), 3, writer -> {
            Flow flow = Flow.upserter(folder, "id", "Latest By", "v", "Partition By", "k");
            for (int round = 0; round < 10; round++) {
                flow.run("id,v,k\n%d,%d,%d\n-1,%2$d,%3$d\n".formatted(round, 3 * round + writer, writer))
                        .succeeded();
            }
        });
        assertThat(rows("id,v"))
                .containsExactlyInAnyOrderElementsOf(Stream.concat(
                                Stream.of("-1,29"), IntStream.range(0, 10).mapToObj(id -> id + "," + (3 * id + 2)))
                        .toList());
    }
}
