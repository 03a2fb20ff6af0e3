package io.parquetfileset.processors;

import static io.parquetfileset.testing.Flow.json;
import static io.parquetfileset.testing.Flow.jsons;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.parquetfileset.tasks.MemoryBudgets;
import io.parquetfileset.testing.Duck;
import io.parquetfileset.testing.Flow;
import io.parquetfileset.testing.LibraryFiles;
import io.parquetfileset.testing.Scarcity;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.SortingColumn;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Partitions, modes and the settings of files. */
class WriteTest {
    @TempDir
    Path folder;

    @TempDir
    Path scratch;

    private Flow load(String mode, String load, String... rows) {
        return Flow.writer(
                        folder,
                        "Partition By",
                        "y",
                        "Write Mode",
                        mode,
                        "Load Identifier",
                        load,
                        "Max FlowFiles Per Commit",
                        "1")
                .run(jsons(rows));
    }

    private List<String> values() {
        return Flow.read(folder, "Columns", "v").stream()
                .map(line -> line.replaceAll("\\D", ""))
                .sorted()
                .toList();
    }

    @Test
    void awkwardKeysComeBackAsThemselves() {
        String[] rows = Stream.of(
                        "null", "''", "'__HIVE_DEFAULT_PARTITION__'", "'NULL'", "'007'", "'../x'", "'a+b größe'")
                .map(key -> json("{'v':1,'k':" + key + "}"))
                .toArray(String[]::new);
        Flow.writer(folder, "Partition By", "k")
                .run(String.join("\n", rows))
                .succeeded()
                .one("success")
                .assertAttributeEquals("fileset.partitions.written", "7");
        assertThat(Flow.read(folder)).containsExactlyInAnyOrder(rows);
        assertThat(Flow.read(folder, "Row Filter", "k IS NULL")).containsExactly(rows[0]);
        assertThat(Flow.read(folder, "Row Filter", "k = ''")).containsExactly(rows[1]);
        assertThat(Duck.query("SELECT count(*) FROM '" + folder + "/*/*.parquet'"))
                .containsExactly("7");
    }

    @Test
    void textThatLooksLikeANumberStaysText() {
        Flow.writer(folder, "Partition By", "k").run(json("{'v':1,'k':'7'}")).succeeded();
        assertThat(Flow.read(folder)).containsExactly(json("{'v':1,'k':'7'}"));
    }

    @Test
    void overwriteTouchesOnlyItsPartitionsAndSparesItsLoad() throws IOException {
        load("Append", "-", "{'y':2018,'v':1}", "{'y':2018,'v':2}", "{'y':2018,'v':3}", "{'y':2018,'v':4}");
        Files.writeString(folder.resolve("y=2018/notes.txt"), "Keep this note.");
        load("Overwrite Partitions", "a", "{'y':2018,'v':5}").succeeded();
        Files.delete(folder.resolve("y=2018/notes.txt"));
        load("Overwrite Partitions", "b", "{'y':2019,'v':6}").succeeded();
        assertThat(values()).containsExactly("5", "6");
        load("Overwrite Partitions", "c", "{'y':2019,'v':7}", "{'y':2019,'v':8}", "{'y':2019,'v':9}")
                .succeeded();
        assertThat(values()).containsExactly("5", "7", "8", "9");
    }

    @Test
    void failAndSkipRespectOtherLoadsOnly() {
        load("Fail If Partition Exists", "a", "{'y':1,'v':1}", "{'y':1,'v':2}").succeeded();
        assertThat(load("Fail If Partition Exists", "b", "{'y':2,'v':3} {'y':1,'v':4}")
                        .error())
                .contains("y=1] already has");
        load("Skip Existing Partitions", "b", "{'y':2,'v':5} {'y':1,'v':6}", "{'y':2,'v':7}")
                .succeeded();
        assertThat(values()).containsExactly("1", "2", "5", "7");
        assertThat(Flow.writer(folder, "Write Mode", "Overwrite Partitions").invalidity())
                .contains("Load Identifier");
    }

    @Test
    void overwriteRefusesRowsFromItsOwnTarget() {
        assertThat(Flow.writer(folder, "Write Mode", "Overwrite Partitions", "Load Identifier", "a")
                        .run(json("{'v':1}").getBytes(UTF_8), Map.of("fileset.source.directory", folder + "/y=1"))
                        .error())
                .contains("could delete rows");
    }

    @Test
    void aTakenNameGetsASuffixThatPatternsSeeThrough() throws IOException {
        Flow.writer(folder, "File", "{city}.parquet", "Max FlowFiles Per Commit", "1")
                .run(jsons("{'city':'St. Paul','v':1} {'city':'Rome','v':2}", "{'city':'St. Paul','v':3}"))
                .succeeded();
        assertThat(Flow.files(folder)).hasSize(3).contains("St. Paul.parquet", "Rome.parquet");
        assertThat(Flow.read(folder, "File Filter", "{city}.parquet", "Row Filter", "city = 'St. Paul'"))
                .hasSize(2);
        Flow.writer(folder, "File", "{city}.parquet", "Write Mode", "Overwrite Partitions", "Load Identifier", "a")
                .run(json("{'city':'St. Paul','v':4}"))
                .succeeded();
        assertThat(values()).containsExactly("2", "4");
    }

    @Test
    void datePartsAndBucketsAreWrittenAndPruned() throws IOException {
        Path source = Duck.write(
                scratch.resolve("a.parquet"),
                "SELECT id, TIMESTAMPTZ '2024-01-31 20:00:00Z' + to_hours(id % 8) AS ts FROM range(400) r(id)");
        String pattern = "{ts:yyyy}/{ts:MM}/b={id:bucket(4)}";
        Flow.parquetWriter(folder, "Partition By", pattern, "Time Zone", "Europe/Berlin")
                .run(source)
                .succeeded();
        assertThat(Flow.files(folder)).hasSize(8);
        Flow flow = Flow.reader(
                        folder,
                        "File Filter",
                        pattern,
                        "Time Zone",
                        "Europe/Berlin",
                        "Row Filter",
                        "id IN (3, 3) AND ts >= TIMESTAMP '2024-02-01 00:00'")
                .run();
        assertThat(flow.lines()).containsExactly(json("{'id':3,'ts':'2024-02-01T00:00:00+01:00'}"));
        assertThat(flow.total("fileset.files.read")).isEqualTo(1);
        assertThat(Flow.parquetWriter(scratch.resolve("x"), "Partition By", "ts")
                        .run(source)
                        .error())
                .contains("day={ts:yyyy-MM-dd}");
        assertThat(Flow.parquetWriter(scratch.resolve("x"), "Partition By", "id={id:bucket(4)}")
                        .run(source)
                        .error())
                .contains("id_part");
    }

    @Test
    void isoTextAndEpochMillisecondsServeAsDates() throws IOException {
        Flow.writer(folder, "Partition By", "{a:yyyy-MM-dd}/{b:yyyy}", "File", "f")
                .run(json("{'a':'2024-01-01T23:30:00-05:00','b':1700000000000}"))
                .succeeded();
        assertThat(Flow.files(folder)).containsExactly("2024-01-02/2023/f");
    }

    @Test
    void filesFollowTheirSettings() throws IOException {
        Path source = Duck.write(
                scratch.resolve("a.parquet"),
                "SELECT 1 AS k, id, md5(id::VARCHAR) AS text, CASE WHEN id % 9 > 0 THEN id % 50 END AS n FROM range(30000) r(id)");
        Flow.parquetWriter(
                        folder,
                        "Partition By",
                        "k",
                        "Keep Partition Columns",
                        "true",
                        "Sort By",
                        "n DESC, text",
                        "Column Compression",
                        "TEXT=zstd",
                        "Bloom Filter Columns",
                        "id",
                        "Row Group Size",
                        "60 KB",
                        "Max File Size",
                        "200 KB")
                .run(source)
                .succeeded();
        assertThat(Flow.files(folder)).hasSizeBetween(3, 9);
        for (String name : Flow.files(folder)) {
            assertThat(Files.size(folder.resolve(name))).isLessThanOrEqualTo(200 << 10);
            assertThat(LibraryFiles.rawFooter(folder.resolve(name)).row_groups).allSatisfy(group -> {
                assertThat(group.total_compressed_size).isLessThanOrEqualTo(60 << 10);
                assertThat(group.sorting_columns)
                        .containsExactly(new SortingColumn(3, true, false), new SortingColumn(2, false, false));
                assertThat(group.columns)
                        .hasSize(4)
                        .allMatch(column -> column.isSetColumn_index_offset()
                                && column.isSetOffset_index_offset()
                                && column.meta_data.isSetStatistics());
                assertThat(group.columns.get(1).meta_data.isSetBloom_filter_offset())
                        .isTrue();
                assertThat(group.columns.get(2).meta_data.codec).isEqualTo(CompressionCodec.ZSTD);
            });
        }
        assertThat(Duck.query("SELECT id FROM '" + folder + "/*/*.parquet'"))
                .isEqualTo(Duck.query("SELECT id FROM '" + source + "' ORDER BY n DESC NULLS LAST, text"));
        assertThat(Flow.parquetWriter(folder, "Partition By", "k", "Sort By", "txet")
                        .run(source)
                        .error())
                .contains("[txet] in Sort By", "text");
    }

    @Test
    void rowsStaySortedWhenTheySpillAndNothingIsLeftBehind() throws IOException {
        Path source = Duck.write(
                scratch.resolve("a.parquet"),
                "SELECT id % 3 AS k, md5(id::VARCHAR) AS text, repeat('x', 100) AS padding FROM range(400000) r(id)");
        Path spill = scratch.resolve("spill");
        try (Scarcity unused = Scarcity.of(MemoryBudgets.SHARED.buffering())) {
            Flow.parquetWriter(folder, "Partition By", "k", "Sort By", "text", "Spill Directory", spill.toString())
                    .run(source)
                    .succeeded();
        }
        assertThat(spill).isEmptyDirectory();
        assertThat(Flow.files(folder)).hasSize(3);
        assertThat(Duck.query("SELECT md5(string_agg(text)) FROM '" + folder + "/k=1/*.parquet'"))
                .isEqualTo(Duck.query("SELECT md5(string_agg(text ORDER BY text)) FROM '" + source + "' WHERE k = 1"));
    }

    @Test
    void tooManyPartitionsNameTheColumn() throws IOException {
        assertThat(Flow.parquetWriter(folder, "Partition By", "id")
                        .run(Duck.write(scratch.resolve("a.parquet"), "SELECT id, 1 AS v FROM range(200001) r(id)"))
                        .error())
                .contains("[id]", "200,000");
        assertThat(Flow.files(folder)).isEmpty();
    }

    @Test
    void queuedFlowFilesShareCommits() throws IOException {
        String[] flowFiles = IntStream.range(0, 10_000)
                .mapToObj(file -> IntStream.range(0, 10)
                        .mapToObj(row -> json("{'k':" + row % 3 + ",'v':" + (10 * file + row) + "}"))
                        .collect(joining("\n")))
                .toArray(String[]::new);
        assertThat(Flow.writer(folder, "Partition By", "k").run(flowFiles).all("success"))
                .hasSize(10_000);
        assertThat(Flow.files(folder)).hasSize(30);
        assertThat(Duck.query("SELECT count(*) || ' ' || count(DISTINCT v) FROM '" + folder + "/*/*.parquet'"))
                .containsExactly("100000 100000");
    }

    @Test
    void flowFilesForOtherTargetsGetTheirOwnCommit() throws IOException {
        Flow flow = Flow.writer(folder + "/${to}", "File", "${name}");
        Stream.of("a", "b", "a")
                .forEach(to -> flow.runner.enqueue(json("{'v':1}"), Map.of("to", to, "name", "{v}.parquet")));
        assertThat(flow.run(json("{'v':1}")).error()).contains("came out empty");
        assertThat(Flow.files(folder).stream().filter(path -> !path.contains("_fileset")))
                .containsExactly("a/{v}.parquet", "b/{v}.parquet");
        assertThat(Flow.read(folder.resolve("a"))).hasSize(2);
    }

    @Test
    void aBadFlowFileLeavesNoRowAndNoColumnAndSparesTheOthers() {
        String late = IntStream.range(0, 20_000)
                        .mapToObj(i -> json("{'v':9,'extra':1,'k':'a'}"))
                        .collect(joining())
                + json("{'v':9,'k':'" + "x".repeat(300) + "'}");
        Flow flow = Flow.writer(folder, "Partition By", "k")
                .run(json("{'v':1,'k':'a'}"), late, "{broken", json("{'v':2,'k':'a'}"));
        assertThat(flow.errors())
                .satisfiesExactly(
                        error -> assertThat(error).contains("Record 20001", "limit of 255 bytes"),
                        error -> assertThat(error).contains("Record Reader cannot read"));
        assertThat(flow.all("failure").getFirst().getContent()).isEqualTo(late);
        assertThat(Flow.read(folder)).containsExactly(jsons("{'v':1,'k':'a'}", "{'v':2,'k':'a'}"));
    }

    @Test
    void aSpillThatFailsFailsEveryFlowFileOfTheCommit() throws IOException {
        String[] flowFiles = Collections.nCopies(80, json("{'text':'" + "x".repeat(1 << 20) + "'}"))
                .toArray(String[]::new);
        try (Scarcity unused = Scarcity.of(MemoryBudgets.SHARED.buffering())) {
            assertThat(Flow.writer(
                                    folder,
                                    "Sort By",
                                    "text",
                                    "Spill Directory",
                                    Files.createFile(scratch.resolve("file")).toString())
                            .run(flowFiles)
                            .errors())
                    .hasSize(80)
                    .allMatch(error -> error.contains("Spill Directory") && error.contains(scratch + "/file"));
        }
        assertThat(Flow.files(folder)).isEmpty();
    }
}
