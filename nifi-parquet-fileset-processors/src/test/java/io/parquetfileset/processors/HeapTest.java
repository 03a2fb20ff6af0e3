package io.parquetfileset.processors;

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
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Shapes that would not fit the tests' 1 GB heap if they were held as they come, and the limits on those that cannot. */
class HeapTest {
    @TempDir
    Path folder;

    @AfterEach
    void allMemoryComesBack() {
        MemoryBudgets memory = MemoryBudgets.SHARED;
        Assertions.assertTimeoutPreemptively(Duration.ofSeconds(30), () -> {
            while (memory.decoding().used()
                            + memory.encoding().used()
                            + memory.buffering().used()
                    > 0) {
                Thread.sleep(20);
            }
        });
    }

    private static String columns(int count, String value) {
        return IntStream.range(0, count)
                .mapToObj(c -> value.replace("#", "" + c) + " AS c" + c)
                .collect(joining(", "));
    }

    private Path asParquet(Path source, String... properties) throws IOException {
        return Files.write(
                folder.resolve("copy.parquet"),
                Flow.reader(source, properties)
                        .set("Output Format", "Parquet", "Work Unit Size", "10 GB")
                        .run()
                        .succeeded()
                        .one("success")
                        .toByteArray());
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "id % 5000 < 3", "id BETWEEN 30000 AND 30010 OR id > 59000"})
    void columnsWhosePagesDoNotFitAreReadThroughTheSpillFile(String condition) throws IOException {
        String filter = condition.replace("id % 5000", "rare");
        Path source = Duck.write(
                folder.resolve("wide.parquet"),
                """
                SELECT i AS id, i %% 5000 AS rare, %s, CASE WHEN i %% 3 > 0 THEN md5(i::VARCHAR) END AS text, 'v' || i %% 7 AS word, (i / 7)::DECIMAL(30,4) AS wide,
                CASE WHEN i %% 9 > 0 THEN list_transform(range(i %% 4), lambda x: {a: nullif(x, 1), b: CASE WHEN x < 2 THEN ['p' || i, NULL] END}) END AS nested
                FROM range(60000) r(i)""".formatted(columns(40, "(hash(i, #) % 40000) / 7")),
                "DICTIONARY_SIZE_LIMIT 50000");
        String[] properties = filter.isEmpty() ? new String[0] : new String[] {"Row Filter", filter};
        Path blocked = Files.createFile(folder.resolve("not-a-folder"));
        try (Scarcity unused = Scarcity.of(MemoryBudgets.SHARED.decoding(), MemoryBudgets.SHARED.encoding())) {
            assertThat(Duck.difference(
                            "FROM '" + source + "'" + (filter.isEmpty() ? "" : " WHERE " + filter),
                            "FROM '" + asParquet(source, properties) + "'"))
                    .isEmpty();
            assertThat(Flow.reader(source, properties)
                            .set("Spill Directory", blocked.toString())
                            .run()
                            .error())
                    .contains("Spill Directory");
        }
    }

    @Test
    void largeValuesAmongSmallOnesAreReadAndWritten() throws IOException {
        Path source = Duck.write(
                folder.resolve("skewed.parquet"),
                "SELECT i, CASE WHEN i BETWEEN 5000 AND 5005 THEN repeat(chr(97 + i::INT % 26), 50000000) ELSE 'v' || i END AS text FROM range(20000) r(i)");
        String lengths = "SELECT i, md5(text) FROM '%s'";
        Flow.parquetWriter(folder.resolve("out")).run(source).succeeded();
        assertThat(Duck.difference(lengths.formatted(source), lengths.formatted(asParquet(folder.resolve("out")))))
                .isEmpty();
        assertThat(Flow.read(source, "Row Filter", "i IN (4999, 5006)"))
                .containsExactly(Flow.jsons("{'i':4999,'text':'v4999'}", "{'i':5006,'text':'v5006'}"));
    }

    @Test
    void aRowPastTheLimitIsRefused() throws IOException {
        Path source = Duck.write(folder.resolve("a.parquet"), "SELECT 1 AS id, " + columns(3, "repeat('#', 25000000)"));
        assertThat(Flow.reader(source).run().error()).contains("A row takes more than the limit of 64 MB");
        assertThat(Flow.parquetWriter(folder.resolve("out")).run(source).error())
                .contains("limit of 64 MB");
        assertThat(Flow.read(source, "Columns", "id")).hasSize(1);
    }

    @Test
    void theFewRowsThatAFilterLeavesDoNotHoldOnToTheOthers() throws IOException {
        Path one = Duck.write(
                folder.resolve("one.parquet"),
                "SELECT i % 80 AS k, " + columns(10, "repeat('x', 2000) || i") + " FROM range(8000) r(i)");
        Path set = Files.createDirectory(folder.resolve("set"));
        for (int i = 0; i < 10; i++) {
            Files.copy(one, set.resolve(i + ".parquet"));
        }
        assertThat(Duck.query("SELECT count(*) FROM '" + asParquet(set, "Row Filter", "k = 7") + "'"))
                .containsExactly("1000");
    }

    @Test
    void aFileWithVeryManyChunksHasThemAllInItsFooter() throws IOException {
        Path source = Duck.write(
                folder.resolve("a.parquet"), "SELECT i, " + columns(1500, "i % 5 + #") + " FROM range(300) r(i)");
        Flow.parquetWriter(
                        folder.resolve("out"), "Row Group Size", "90 KB", "Sort By", "i", "Bloom Filter Columns", "i")
                .run(source)
                .succeeded();
        Path file =
                folder.resolve("out").resolve(Flow.files(folder.resolve("out")).getFirst());
        assertThat(LibraryFiles.footer(file).getBlocks().stream()
                        .map(BlockMetaData::getColumns)
                        .mapToInt(List::size)
                        .sum())
                .isGreaterThan(20_000);
        assertThat(Duck.difference(
                        "SELECT i, c0, c1499 FROM '" + source + "'",
                        "SELECT i, c0, c1499 FROM '" + folder + "/out/*.parquet'"))
                .isEmpty();
        assertThat(Flow.read(folder.resolve("out"), "Columns", "c7", "Row Filter", "i IN (1, 298)"))
                .containsExactly("{\"c7\":8}", "{\"c7\":10}");
    }

    private static String keyed(int lines) {
        return IntStream.range(0, lines)
                .mapToObj(i -> Flow.json("{'id':" + i + ",'scores':{'u" + i + "':1}}"))
                .collect(joining("\n"));
    }

    @Test
    void recordsThatEachHaveAKeyOfTheirOwnAreWritten() {
        Flow.writer(folder).run(keyed(4000)).succeeded();
        assertThat(Flow.read(folder, "Columns", "id", "Row Filter", "scores.u3999 = 1"))
                .containsExactly("{\"id\":3999}");
    }

    @Test
    void aTargetGrowsOnlyUpToTheLimit() {
        Flow writer = Flow.writer(folder)
                .run(IntStream.range(0, 4095).mapToObj(c -> "\"c" + c + "\":1").collect(joining(",", "{", "}")))
                .succeeded();
        writer.run(Flow.jsons("{'c0':2,'last':1}", "{'c0':3,'surplus':1}", "{'c0':4}"));
        assertThat(writer.error()).contains("limit of 4,096", "MAP");
        assertThat(Flow.read(folder, "Columns", "c0")).hasSize(3);
    }
}
