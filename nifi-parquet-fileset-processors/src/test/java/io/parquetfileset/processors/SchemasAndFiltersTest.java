package io.parquetfileset.processors;

import static io.parquetfileset.testing.Flow.json;
import static io.parquetfileset.testing.Flow.jsons;
import static org.assertj.core.api.Assertions.assertThat;

import io.parquetfileset.testing.Duck;
import io.parquetfileset.testing.Flow;
import io.parquetfileset.testing.Formats;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SchemasAndFiltersTest {
    @TempDir
    Path folder;

    private void files(String... selects) throws IOException {
        for (int i = 0; i < selects.length; i++) {
            Duck.write(folder.resolve(i + ".parquet"), "SELECT " + selects[i]);
        }
    }

    private List<String> read(String... properties) throws IOException {
        return Formats.readInEveryFormat(folder, folder, properties);
    }

    @Test
    void aMissingColumnOrFieldIsNull() throws IOException {
        files("1 id, [{a: 1}] s", "2 id, 'x' x, [{b: 'y', a: 5000000000}] s");
        assertThat(read())
                .containsExactly(jsons(
                        "{'id':1,'s':[{'a':1,'b':null}],'x':null}", "{'id':2,'s':[{'a':5000000000,'b':'y'}],'x':'x'}"));
    }

    @Test
    void typesWidenWithoutLoss() throws IOException {
        files(
                "1 n, 1.23::DECIMAL(17,2) d, -1 u, TIMESTAMP_MS '2024-01-01 00:00:00.001' t",
                "1.6::DOUBLE n, 0.001::DECIMAL(18,3) d, 18446744073709551615::UBIGINT u, TIMESTAMP '2024-01-01 00:00:00.000001' t");
        assertThat(read())
                .containsExactly(jsons(
                        "{'n':1.0,'d':1.230,'u':-1,'t':'2024-01-01T00:00:00.001'}",
                        "{'n':1.6,'d':0.001,'u':18446744073709551615,'t':'2024-01-01T00:00:00.000001'}"));
        assertThat(read("Row Filter", "n < 1.5 AND d = 1.23", "Columns", "u")).containsExactly(json("{'u':-1}"));
    }

    @Test
    void anIntegerThatADoubleCannotHoldFailsItsFile() throws IOException {
        files("9007199254740993 n", "1.5::DOUBLE n");
        Flow flow = Flow.reader(folder).run();
        assertThat(flow.error()).contains("0.parquet", "[9007199254740993] does not fit DOUBLE");
        assertThat(flow.lines()).containsExactly(json("{'n':1.5}"));
    }

    @Test
    void aConflictNamesTheColumnAndTwoFilesAndCanBeLeftOut() throws IOException {
        files("1 id, 1.5::DOUBLE price", "2 id, 'x' price");
        assertThat(Flow.reader(folder).run().error())
                .contains("Column [price] is DOUBLE in [0.parquet] but STRING in [1.parquet]");
        assertThat(read("Columns", "ID")).hasSize(2);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
status = 'A' | 1 2
x <> 3 | 2
x > 1e300 | 2
x = 'NaN' | 2
status <> 'A' OR status IS NULL | 3
NOT (status = 'A') |
status NOT IN ('B', NULL) |
id IN (1, 2.5, NULL) | 1
id > 1.5 AND id < 99999999999999999999999 | 2 3
2 >= id | 1 2
id NOT BETWEEN 2 AND 2 | 1 3
id = x | 3
s.n = 20 OR s.n IS NULL | 2 3
s IS NULL | 3
flag | 1
flag IS NOT TRUE | 2 3
day < TIMESTAMP '2024-01-02 00:00:01' | 1 2
day = '2024-01-03' | 3
note LIKE '5!%%' ESCAPE '!' | 1
note LIKE 'gr__e' | 3
note = 'it''s' | 2
_row_number = 0 AND _file_size > 0 AND _file_path LIKE '%0.parquet' | 1
""")
    void filtersFollowSql(String filter, String ids) throws IOException {
        files(
                "* FROM (VALUES (1, 'A', 3::DOUBLE, {n: 10}, true, DATE '2024-01-01', '5% off'), (2, 'A', 'NaN'::DOUBLE, {n: 20}, false, '2024-01-02', 'it''s'), (3, NULL, 3, NULL, NULL, '2024-01-03', 'größe')) t(id, status, x, s, flag, day, note)");
        assertThat(ids == null ? Flow.read(folder, "Row Filter", filter) : read("Columns", "id", "Row Filter", filter))
                .isEqualTo(
                        ids == null
                                ? List.of()
                                : Arrays.stream(ids.split(" "))
                                        .map(id -> "{\"id\":" + id + "}")
                                        .toList());
    }

    @Test
    void aBoundValueIsNeverFilterText() throws IOException {
        files("* FROM (VALUES (1, 'x'), (2, 'x'' OR ''1''=''1')) t(id, name)");
        assertThat(Flow.reader(folder, "Columns", "id", "Row Filter", "name = :who", "who", "${who}")
                        .run(Map.of("who", "x' OR '1'='1"))
                        .lines())
                .containsExactly("{\"id\":2}");
        assertThat(Flow.reader(folder, "Row Filter", "id = :n", "n", "${missing}")
                        .run()
                        .error())
                .contains("Column [id] is INT32", "cannot compare it with []");
    }

    @Test
    void mistakesAreNamed() throws IOException {
        files("1 price, 2 amount");
        assertThat(Flow.reader(folder, "Columns", "prise").run().error())
                .contains("Column [prise] in Columns does not exist", "[price, ");
        assertThat(Flow.reader(folder, "Row Filter", "amout = 1").run().error())
                .contains("Column [amout] in Row Filter", "[amount, ");
        assertThat(Flow.reader(folder, "Row Filter", "price = = 1").invalidity())
                .contains("at character 9", "expected a column or a value");
        assertThat(Flow.reader(folder, "Row Filter", "price = :p").invalidity()).contains("Add a property named [p]");
        assertThat(Flow.reader(folder, "Row Filter", "price = ${p}").invalidity())
                .contains("dynamic property");
        assertThat(Flow.reader(folder, "Row Filter", "(".repeat(5000) + "a").invalidity())
                .contains("limit of 200");
        assertThat(Flow.reader(folder, "Row Filter", "a".repeat(1_000_001)).invalidity())
                .contains("limit of 1000000");
        assertThat(Flow.reader(folder, "File Filter", "{a,b").invalidity()).contains("a { is never closed");
    }

    @Test
    void afterVerifyAMisspeltColumnIsInvalidAndNamesTheClosest() throws IOException {
        Duck.write(folder.resolve("set/city=Rome/a.parquet"), "SELECT 1 AS id, 2 AS amount");
        Flow flow = Flow.reader(folder.resolve("set"));
        flow.verify();
        assertThat(flow.set("Columns", "ID, city, _file_path").invalidity()).isEmpty();
        assertThat(flow.set("Columns", "amont").invalidity())
                .contains("[amont] in Columns", "closest names are [amount");
        assertThat(flow.set("Columns", "${columns}", "Row Filter", "cty = 'Rome'")
                        .invalidity())
                .contains("closest names are [city");
        assertThat(flow.set("Directory", folder.resolve("other").toString()).invalidity())
                .isEmpty();
    }

    @Test
    void aLocationThatCanNeverWorkIsInvalid() {
        assertThat(Flow.reader("gs://bucket/x").invalidity()).contains("is not one of file, hdfs");
        assertThat(Flow.writer("s3://bucket/x").invalidity()).contains("needs an S3StorageCredentials service");
        assertThat(Flow.reader("abfss://c@a.dfs.core.windows.net").invalidity())
                .contains("Set Storage Credentials or SAS URI");
        assertThat(Flow.reader("${scheme}://bucket/x").invalidity()
                        + Flow.reader("hdfs://localhost:1/x").invalidity())
                .isEmpty();
    }
}
