package io.parquetfileset.processors;

import static io.parquetfileset.testing.Flow.json;
import static io.parquetfileset.testing.Flow.jsons;
import static org.assertj.core.api.Assertions.assertThat;

import io.parquetfileset.testing.Duck;
import io.parquetfileset.testing.Flow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FileSelectionTest {
    @TempDir
    Path folder;

    private void files(String... paths) throws IOException {
        for (int i = 0; i < paths.length; i++) {
            Duck.write(folder.resolve(paths[i]), "SELECT " + i + " AS id");
        }
    }

    private List<String> ids(String... properties) {
        return Flow.reader(folder, properties).set("Columns", "id").run().succeeded().lines().stream()
                .map(line -> line.replaceAll("\\D", ""))
                .toList();
    }

    @Test
    void foldersAreColumnsOfTheTypeThatLosesNothing() throws IOException {
        files("n=7/d=2024-01-02/z=007/e=1e5/t=NULL/p=100%/u=a%20%C3%B6+b/h=__HIVE_DEFAULT_PARTITION__/a.parquet");
        assertThat(Flow.read(folder))
                .containsExactly(
                        json(
                                "{'id':0,'n':7,'d':'2024-01-02','z':'007','e':'1e5','t':'NULL','p':'100%','u':'a ö+b','h':null}"));
    }

    @Test
    void filtersFindFolders() throws IOException {
        files(
                "tag=a+b/day=06/a.parquet",
                "tag=NULL/day=12/a.parquet",
                "tag=__HIVE_DEFAULT_PARTITION__/day=07/a.parquet");
        assertThat(ids("Row Filter", "tag = 'a+b'")).containsExactly("0");
        assertThat(ids("Row Filter", "day = 6")).containsExactly("0");
        assertThat(ids("Row Filter", "tag IS NULL")).containsExactly("2");
        assertThat(Flow.read(folder, "Row Filter", "TAG = 'NULL'", "Columns", "tag"))
                .containsExactly(json("{'tag':'NULL'}"));
    }

    @Test
    void aPrunedFolderIsNeverListed() throws IOException {
        files("s=1/a.parquet", "s=2/a.parquet", "s=10/a.parquet", "s=100/a.parquet");
        // Listing this folder would refuse the run.
        Files.createDirectories(folder.resolve("s=100/_delta_log"));
        Flow flow = Flow.reader(folder, "File Filter", "s={key}/*", "Row Filter", "key BETWEEN 2 AND 10")
                .run();
        assertThat(flow.lines()).containsExactly(jsons("{'id':2,'key':10}", "{'id':1,'key':2}"));
        assertThat(flow.total("fileset.files.read")).isEqualTo(2);
    }

    @Test
    void boundNumbersPruneAsNumbers() throws IOException {
        files("s=10/a.parquet", "s=100/a.parquet", "s=2/a.parquet", "s=15/a.parquet");
        assertThat(Flow.reader(folder, "Row Filter", "s BETWEEN :a AND :b", "a", "10", "b", "20")
                        .run()
                        .total("fileset.files.read"))
                .isEqualTo(2);
        assertThat(ids("File Filter", "s={s:string}", "Row Filter", "s BETWEEN '10' AND '20'"))
                .containsExactlyInAnyOrder("0", "1", "2", "3");
    }

    @Test
    void capturesDeclareTypesAndJoinDateParts() throws IOException {
        files("2024/02/eu-west_1.50.parquet", "2024/03/us_2.00.parquet", "2025/01/us_3.00.parquet");
        Flow flow = Flow.reader(
                        folder,
                        "File Filter",
                        "{day:yyyy}/{day:MM}/{region}_{rate:decimal(3,2)}.parquet",
                        "Row Filter",
                        "day < DATE '2024-03-01'")
                .run();
        assertThat(flow.lines()).containsExactly(json("{'id':0,'day':'2024-02-01','region':'eu-west','rate':1.50}"));
        assertThat(flow.total("fileset.files.read")).isEqualTo(1);
        assertThat(Flow.reader(folder, "File Filter", "2025/*/{n:int}_*").run().error())
                .contains("value [us] does not fit INT32");
    }

    @Test
    void theStoredValueWinsAndTheYearPrunes() throws IOException {
        Duck.write(folder.resolve("2024/a.parquet"), "SELECT DATE '2024-07-04' AS shipped");
        Duck.write(folder.resolve("2025/a.parquet"), "SELECT DATE '2025-07-04' AS shipped");
        Flow flow = Flow.reader(folder, "File Filter", "{shipped:yyyy}", "Row Filter", "shipped = '2024-07-04'")
                .run();
        assertThat(flow.lines()).containsExactly(json("{'shipped':'2024-07-04'}"));
        assertThat(flow.total("fileset.files.read")).isEqualTo(1);
    }

    @Test
    void hiddenNamesAreSkipped() throws IOException {
        files("_k=1/a.parquet", ".a.parquet", "_temporary/a.parquet", "a.parquet._COPYING_", "x_$folder$");
        assertThat(ids()).containsExactly("0");
    }

    @ParameterizedTest
    @CsvSource({"_delta_log/0.json, Delta", "metadata/v1.metadata.json, Iceberg"})
    void tablesAreRefused(String sign, String format) throws IOException {
        files("data/a.parquet", sign);
        assertThat(new Flow(CompactParquetFileSet.class, folder).run().error()).contains(format, "deleted rows");
        assertThat(Flow.reader(folder).run().error()).containsAnyOf(format, "Cannot read the table");
    }

    @Test
    void aFilterThatMatchesNothingShowsOneThatWould() throws IOException {
        files("x/y/a.parquet");
        Flow flow = Flow.reader(folder, "File Filter", "*.parquet").run().succeeded();
        assertThat(flow.total("record.count")).isZero();
        assertThat(flow.logged()).contains("x/y/a.parquet", "**/*.parquet");
        assertThat(flow.verify())
                .singleElement()
                .asString()
                .startsWith("FAILED")
                .contains("**/*.parquet");
        assertThat(Flow.reader(folder).verify())
                .containsExactly("SUCCESSFUL 1 file matches: x/y/a.parquet", "SUCCESSFUL 1 column: id INT32");
    }

    @Test
    void usersTextStaysTextAndInside() throws IOException {
        files("t=a/[x].parquet", "t=b/x.parquet");
        assertThat(ids("File", "t=a/[x].parquet")).containsExactly("0");
        assertThat(Flow.reader(folder, "File Filter", "t=${t}/*")
                        .run(Map.of("t", "*"))
                        .lines())
                .isEmpty();
        assertThat(Flow.reader(folder, "File Filter", "${glob}")
                        .run(Map.of("glob", "*/x.*"))
                        .lines())
                .hasSize(1);
        assertThat(Flow.reader(folder, "File", "${f}").run(Map.of("f", "../x")).error())
                .contains("stays inside Directory");
        assertThat(Flow.reader(folder + "/${sub}").run().error()).contains("${sub} in Directory came out empty");
        assertThat(Flow.reader(folder + "/t=a/${sub}").run(Map.of("sub", "..")).error())
                .contains("wider folder");
        assertThat(Flow.reader(folder + "/t=${t:replace('}', 'b')}")
                        .run(Map.of("t", "}"))
                        .lines())
                .hasSize(1);
        assertThat(Flow.reader(folder.resolve("none")).run().error()).contains("none] does not exist");
    }

    @Test
    void aYearAsANumberIsNotTakenForMilliseconds() throws IOException {
        Duck.write(folder.resolve("2024/a.parquet"), "SELECT 2024 AS y");
        assertThat(Flow.read(folder, "File Filter", "{y:yyyy}", "Row Filter", "y = 2024"))
                .hasSize(1);
    }
}
