package io.parquetfileset.processors;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.parquetfileset.tasks.MemoryBudgets;
import io.parquetfileset.testing.Duck;
import io.parquetfileset.testing.Flow;
import io.parquetfileset.testing.Scarcity;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Inputs that span several chunks, runs, pages and work units. */
class LargeInputTest {
    private static final String MIXED = """
        SELECT i, i % 7 AS k, CASE WHEN i % 5 > 0 THEN hash(i) % 100000 END AS n, CASE WHEN i % 1000 = 0 THEN repeat('é', 3000) || i ELSE 'v' || i % 50 END AS text,
          CASE WHEN i % 9 > 0 THEN list_transform(range(i % 4), lambda x: {a: nullif(x, 1), b: CASE WHEN x < 2 THEN ['p' || i, NULL] END}) END AS nested,
          MAP {'k' || i % 3: i * 0.5} AS map, CASE WHEN i > 290000 THEN i END AS late FROM range(300000) r(i)""";

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({"false,false", "true,false", "true,true"})
    void nestedRowsAndNullsSurviveManyRuns(boolean spill, boolean sorted) throws IOException {
        Path source = Duck.write(folder.resolve("source.parquet"), MIXED);
        Flow writer = Flow.parquetWriter(folder.resolve("out"), "Partition By", "k");
        try (Scarcity unused = spill ? Scarcity.of(MemoryBudgets.SHARED.buffering()) : Scarcity.of()) {
            (sorted ? writer.set("Sort By", "i DESC") : writer).run(source).succeeded();
        }
        String written = "read_parquet('" + folder + "/out/k=*/*', file_row_number = true)";
        assertThat(Duck.difference("FROM '" + source + "'", "SELECT i, k, n, text, nested, map, late FROM " + written))
                .isEmpty();
        assertThat(Duck.query(
                        "SELECT DISTINCT step FROM (SELECT i - lag(i) OVER (PARTITION BY k ORDER BY file_row_number) AS step FROM "
                                + written + ") WHERE step NOTNULL"))
                .containsExactly(sorted ? "-7" : "7");
    }

    @Test
    void invalidRecordsOfLaterChunksComeOutInOrder() {
        Flow writer =
                Flow.writer(folder, "Invalid Records", "Route", "Threads", "4").run(Flow.json("{'v':-1,'w':0}"));
        writer.run(IntStream.rangeClosed(1, 60_000)
                        .mapToObj(i -> Flow.json("{'v':" + (i % 7000 == 0 ? "0.5" : i) + ",'w':0}"))
                        .collect(joining()))
                .succeeded();
        assertThat(writer.one("invalid")
                        .getContent()
                        .lines()
                        .map(line -> line.replaceFirst(".*\"_record_number\":(\\d+).*", "$1")))
                .containsExactlyElementsOf(IntStream.rangeClosed(1, 8)
                        .mapToObj(i -> Integer.toString(7000 * i))
                        .toList());
        assertThat(Duck.query("SELECT count(DISTINCT v) FROM '" + folder + "/*.parquet'"))
                .containsExactly("59993");
    }

    @Test
    void aUnitThatStartedEarlyGivesItsMemoryBackWhenTheRunIsHeld() throws IOException {
        Duck.write(folder.resolve("a.parquet"), "FROM range(6144) r(id)", "ROW_GROUP_SIZE 2048");
        Flow reader = Flow.reader(folder, "Work Unit Size", "1 B", "Threads", "2");
        reader.runner.setRelationshipUnavailable("original");
        reader.runner.enqueue("");
        reader.runner.run(1, false);
        List<String> lines = new ArrayList<>(reader.lines());
        assertThat(lines).hasSize(2048);

        Assertions.assertTimeoutPreemptively(Duration.ofSeconds(30), () -> {
            while (MemoryBudgets.SHARED.decoding().used() > 0) {
                Thread.sleep(20);
            }
        });
        reader.runner.setRelationshipAvailable("original");
        lines.addAll(reader.run().lines());
        assertThat(lines)
                .isEqualTo(IntStream.range(0, 6144)
                        .mapToObj(id -> "{\"id\":" + id + "}")
                        .toList());
    }

    @Test
    void manySmallFoldersAreCompactedAndABadOneIsLeft() throws IOException {
        String rows = IntStream.range(0, 70)
                .mapToObj(k -> Flow.json("{'v':1,'k':" + k + "}"))
                .collect(joining());
        Flow.writer(folder, "Partition By", "k", "Max FlowFiles Per Commit", "1")
                .run(rows, rows)
                .succeeded();
        Path bad = Files.writeString(folder.resolve("k=40/bad.parquet"), "PAR1 and nothing more");
        new Flow(CompactParquetFileSet.class, folder)
                .run()
                .one("failure")
                .assertAttributeEquals("fileset.partitions.written", "69");
        Files.delete(bad);
        assertThat(Flow.files(folder)).hasSize(71);
        assertThat(Flow.read(folder)).hasSize(140);
    }

    @Test
    void nestedCellsAreQuotedOnlyWhereTheyMustBe() throws IOException {
        Duck.write(
                folder.resolve("a.parquet"),
                "SELECT []::INT[] AS a, [1] AS b, [1, NULL] AS c, ['x\"\ny'] AS d, MAP {1: true} AS e, ''::BLOB AS f");
        assertThat(Flow.read(folder, "Output Format", "CSV").getLast())
                .isEqualTo(Flow.json("[],[1],'[1,null]','[''x\\''\\ny'']','{''1'':true}',''"));
    }

    @ParameterizedTest
    @ValueSource(strings = {",", ";"})
    void aLargeFlowFileThatIsRetriedIsWrittenOnceEvenIfItWouldNowFail(String separator) throws IOException {
        byte[] csv = ("k,text\n" + "1,some text to make it large\n".repeat(200_000)).getBytes(UTF_8);
        Map<String, String> same = Map.of("uuid", "11111111-2222-3333-4444-555555555555");
        Flow.textWriter(folder).run(csv, same).succeeded();
        Flow.textWriter(folder, "Separator", separator)
                .run(csv, same)
                .one("success")
                .assertAttributeEquals("record.count", "200000");
        assertThat(Duck.query("SELECT count(*) FROM '" + folder + "/*.parquet'"))
                .containsExactly("200000");
        try (Stream<Path> staged = Files.list(folder.resolve("_fileset/staging"))) {
            assertThat(staged).isEmpty();
        }
    }
}
