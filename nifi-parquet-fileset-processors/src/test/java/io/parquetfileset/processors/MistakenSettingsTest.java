package io.parquetfileset.processors;

import static io.parquetfileset.testing.Flow.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.parquetfileset.services.DirectoryCatalog;
import io.parquetfileset.services.HiveMetastoreCatalog;
import io.parquetfileset.testing.Duck;
import io.parquetfileset.testing.Flow;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.nifi.controller.ControllerService;
import org.apache.nifi.csv.CSVReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A mistake in a setting widens nothing, empties nothing in silence, and shows in Verify. */
class MistakenSettingsTest {
    @TempDir
    Path folder;

    private void files(String... paths) throws IOException {
        for (int i = 0; i < paths.length; i++) {
            Duck.write(folder.resolve(paths[i]), "SELECT " + i + " AS id");
        }
    }

    private static String refusal(Flow flow) {
        assertThat(flow.verify().getLast()).startsWith("FAILED");
        return flow.verify().getLast();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "mnth = '1998-02' | The closest names are [month",
                "id = 1 | would choose every folder",
                "month = '1998-02' OR id = 1 | would choose every folder"
            })
    void aFilterThatChoosesNoFoldersCompactsNothing(String filter, String message) throws IOException {
        files("month=1998-01/a.parquet", "month=1998-01/b.parquet");
        Flow flow = new Flow(CompactParquetFileSet.class, folder, "Row Filter", filter);
        assertThat(flow.run().error()).contains(message);
        assertThat(refusal(flow)).contains(message);
        assertThat(Flow.files(folder)).hasSize(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "4x2"})
    void aValueOfTheWrongTypeFailsForAPathColumnToo(String id) throws IOException {
        files("supplier=1/a.parquet", "supplier=2/a.parquet");
        String message = "is INT64, so the Row Filter cannot compare it with [" + id + "]";
        Flow flow = Flow.reader(folder, "Row Filter", "supplier = :id", "id", "${id}");
        assertThat(flow.run(Map.of("id", id)).error()).contains(message);
        assertThat(flow.run(Map.of("id", "3")).total("record.count")).isZero();
        assertThat(refusal(flow.set("id", id))).contains(message);
    }

    @Test
    void aColumnThatOnlySomeFilesHaveIsNoMistake() throws IOException {
        files("k=1/a.parquet");
        Duck.write(folder.resolve("k=2/a.parquet"), "SELECT 1 AS late");
        assertThat(Flow.read(folder, "Row Filter", "k = 3 AND late = 1")).isEmpty();
        assertThat(Flow.reader(folder, "Row Filter", "k = 3 AND lte = 1").run().error())
                .contains("[lte]", "late");
    }

    @Test
    void allFilesWithoutAScheduleRunsOnce() throws IOException {
        files("a.parquet");
        Flow flow = Flow.reader(folder, "Files To Read", "All Files");
        flow.runner.setIncomingConnection(false);
        flow.runner.setNonLoopConnection(false);
        flow.runner.run(20, false);
        assertThat(flow.lines()).hasSize(1);
        assertThat(flow.logged().lines()).singleElement().asString().contains("Set a Run Schedule");

        flow.runner.setRunSchedule(400);
        flow.runner.run(2);
        assertThat(flow.lines()).hasSize(3);
    }

    @Test
    void deliveredFilesStayDeliveredWhateverTheFileFilter() throws IOException {
        files("a/x.parquet", "b/x.parquet");
        Flow flow = Flow.reader(folder);
        assertThat(flow.tick().lines()).hasSize(2);
        for (String filter : List.of("a/*.parquet", "**/*.parquet")) {
            flow.runner.run(1, true);
            assertThat(flow.set("File Filter", filter).tick().lines()).isEmpty();
        }
        Duck.write(folder.resolve("c/x.parquet"), "SELECT 9 AS id");
        assertThat(flow.tick().lines()).containsExactly(json("{'id':9}"));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "month=${ship_date} | Did you mean [month={ship_date}]",
                "{ship_date:yyyy-mm} | Did you mean MM",
                "{t:yyyy}/{t:mm}/{t:dd}/{t:HH} | Did you mean MM",
                "{t:yyyy-MM-dd-HH-MM} | Did you mean mm",
                "month=ship_date | Did you mean [month={ship_date}]",
                "year/month | Did you mean [year, month]",
                "day={t:yyyy-MM-dd}, region | Did you mean [day={t:yyyy-MM-dd}/region={region}]"
            })
    void aPartitionByThatCannotBeMeantIsInvalid(String partitionBy, String message) {
        assertThat(Flow.writer(folder, "Partition By", partitionBy).invalidity())
                .contains(message);
    }

    @Test
    void aColumnsNameIsNoFixedFolder() {
        assertThat(Flow.writer(folder, "Partition By", "k={k}/month=shipped")
                        .run(json("{'k':1,'shipped':2}"))
                        .error())
                .contains("month={shipped}");
        Flow.writer(folder, "Partition By", "source=web/k={k}")
                .run(json("{'k':1,'shipped':2}"))
                .succeeded();
    }

    @Test
    void verifyOnTheWriterSaysWhatTheRunWouldSay() throws IOException {
        Flow.writer(folder, "Partition By", "city")
                .run(json("{'city':'Rome','price':1}"))
                .succeeded();
        assertThat(Flow.writer(folder, "Partition By", "city", "Sort By", "price")
                        .verify())
                .hasSize(3)
                .allMatch(step -> step.startsWith("SUCCESSFUL"));
        assertThat(refusal(Flow.writer(folder, "Partition By", "cty"))).contains("[city]", "[cty]");
        assertThat(refusal(Flow.writer(folder, "Partition By", "city={cty}"))).contains("[cty] in Partition By");
        assertThat(refusal(Flow.writer(folder, "Partition By", "city", "Sort By", "prize")))
                .contains("[prize] in Sort By", "price");
        assertThat(refusal(new Flow(CompactParquetFileSet.class, folder, "Sort By", "prize")))
                .contains("[prize] in Sort By");
        assertThat(refusal(Flow.writer(folder.resolve("new"), "Partition By", "cty")
                        .service(
                                "Record Reader",
                                new CSVReader(),
                                "schema-access-strategy",
                                "schema-text-property",
                                "schema-text",
                                json("{'type':'record','name':'r','fields':[{'name':'city','type':'string'}]}"))))
                .contains("[cty] in Partition By", "city");
        assertThat(folder.toFile().list()).containsExactlyInAnyOrder("_fileset", "city=Rome");
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void verifyFindsAFolderThatCannotBeWritten() {
        assertThat(refusal(Flow.writer("/proc/lake"))).contains("Cannot write to [/proc/lake]");
        assertThat(refusal(Flow.writer(folder, "Spill Directory", "/proc/spill")))
                .contains("[/proc/spill]", "Spill Directory");
    }

    @Test
    void verifyOnAReaderGivesTheReasonForNoFiles() throws IOException {
        assertThat(new Flow(DescribeParquetFileSet.class, folder).run().error()).contains("has no files");
        files("k=1/a.parquet");
        assertThat(refusal(Flow.reader(folder, "Completion Marker", "_DONE"))).contains("Completion Marker [_DONE]");
        assertThat(refusal(Flow.reader(folder, "Minimum File Age", "1 hour"))).contains("Minimum File Age");
        Flow describe = new Flow(DescribeParquetFileSet.class, folder, "Row Filter", "k = 2");
        assertThat(List.of(describe.run().error(), refusal(describe)))
                .allMatch(text -> text.contains("rules out every file"));
        Flow limited = Flow.reader(folder, "Row Limit", "1");
        assertThat(limited.verify()).allMatch(step -> step.startsWith("SUCCESSFUL"));
        assertThat(refusal(limited.tick())).contains("Row Limit would leave");
    }

    @Test
    void verifyOnAServiceConnects() throws IOException {
        int closed;
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            closed = socket.getLocalPort();
        }
        assertThat(verify(new HiveMetastoreCatalog(), "Metastore URIs", "thrift://127.0.0.1:" + closed))
                .startsWith("FAILED No metastore answers");
        assertThat(verify(new DirectoryCatalog(), "Directory", folder + "/none"))
                .startsWith("FAILED")
                .contains("does not exist");
        assertThat(verify(new DirectoryCatalog(), "Directory", folder.toString()))
                .startsWith("SUCCESSFUL");
    }

    private static String verify(ControllerService service, String property, String value) {
        return Flow.verify(service, Map.of(property, value));
    }

    @Test
    void theWriterNamesTheSettingForContentThatIsNotParquet() {
        assertThat(Flow.parquetWriter(folder).run(json("{'some':'json text'}")).error())
                .contains("Input Format")
                .doesNotContain("File Filter");
    }
}
