package io.parquetfileset.processors;

import static io.parquetfileset.testing.Flow.json;
import static io.parquetfileset.testing.Flow.jsons;
import static org.assertj.core.api.Assertions.assertThat;

import io.parquetfileset.testing.Duck;
import io.parquetfileset.testing.Flow;
import io.parquetfileset.testing.Inputs;
import io.parquetfileset.testing.LibraryFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.parquet.io.api.Binary;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Files that other tools wrote, with those tools' habits and faults. */
class OtherWritersTest {
    @TempDir
    Path folder;

    @Test
    void namesThatDifferInLetterCaseAreOneColumnUnlessOneFileHasBoth() throws IOException {
        assertThat(Flow.read(Inputs.of("case-drift"), "Row Filter", "amount > 0"))
                .containsExactly(jsons("{'id':1,'amount':10}", "{'id':2,'amount':20}"));
        Duck.write(folder.resolve("a.parquet"), "SELECT [{x: 1}] AS l");
        Duck.write(folder.resolve("b.parquet"), "SELECT [{X: 2}] AS L");
        assertThat(Flow.read(folder)).containsExactly(jsons("{'l':[{'x':1}]}", "{'l':[{'x':2}]}"));

        LibraryFiles.write(folder.resolve("two/a.parquet"), "required int32 ab;", row -> row.append("ab", 1));
        LibraryFiles.write(
                folder.resolve("two/b.parquet"),
                "required int32 AB; required int32 Ab;",
                row -> row.append("AB", 2).append("Ab", 3));
        assertThat(Flow.read(folder.resolve("two")))
                .containsExactly(jsons("{'ab':1,'AB':null,'Ab':null}", "{'ab':null,'AB':2,'Ab':3}"));
    }

    @Test
    void intervalsAreWrittenAsOtherToolsReadThem() throws IOException {
        Flow.parquetWriter(folder.resolve("set"))
                .run(Inputs.of("interval/1.parquet"))
                .succeeded();
        Files.write(
                folder.resolve("set/read.parquet"),
                Flow.reader(Inputs.of("interval/2.parquet"), "Output Format", "Parquet")
                        .run()
                        .one("success")
                        .toByteArray());
        assertThat(Duck.query("SELECT v::VARCHAR FROM '" + folder + "/set/*.parquet'"))
                .containsExactly("1 day", "2 days");
    }

    @Test
    void aListWhosePagesStartWithinRowsIsReadFromItsStart() throws IOException {
        Path set = Inputs.copy("page-starts-mid-row", folder);
        assertThat(Flow.read(set, "Row Filter", "id = 499"))
                .containsExactly(json("{'id':499,'l':[3493,3494,3495,3496]}"));
        List<String> all = Flow.read(set);
        for (int id = 0; id < 2000; id += 83) {
            assertThat(Flow.read(set, "Row Filter", "id = " + id)).containsExactly(all.get(id));
        }
        LibraryFiles.editFooter(set.resolve("0.parquet"), footer -> footer.setCreated_by("parquet-mr version 1.15.0"));
        assertThat(Flow.reader(set, "Row Filter", "id = 499").run().error()).contains("corrupt", "page index");
    }

    @Test
    void aNullCountThatCannotBeTrustedSkipsNothing() throws IOException {
        assertThat(Flow.read(Inputs.of("null-count-zero"), "Row Filter", "c IS NULL"))
                .containsExactly(json("{'c':null}"));
        Path file = Duck.write(folder.resolve("a.parquet"), "FROM range(3) r(v)");
        LibraryFiles.editFooter(
                file,
                footer -> footer.row_groups
                        .getFirst()
                        .columns
                        .getFirst()
                        .meta_data
                        .statistics
                        .setNull_count(3));
        assertThat(Flow.read(file, "Row Filter", "v = 1")).hasSize(1);
    }

    @Test
    void decimalBoundsFromParquetCppSkipNothing() throws IOException {
        List<byte[]> values = List.of(new byte[] {0, 1}, new byte[] {0, (byte) 200}, new byte[] {1, 44});
        Path file = LibraryFiles.write(
                folder.resolve("a.parquet"),
                "required fixed_len_byte_array(2) d (DECIMAL(3,0));",
                writer -> writer,
                3,
                (row, i) -> row.append("d", Binary.fromConstantByteArray(values.get(i))));
        // With every byte signed, 200 is the least.
        LibraryFiles.editFooter(
                file,
                footer -> footer.row_groups
                        .getFirst()
                        .columns
                        .getFirst()
                        .meta_data
                        .statistics
                        .setMin_value(values.get(1)));
        assertThat(Flow.read(file, "Row Filter", "d = 1"))
                .as("a writer that is believed")
                .isEmpty();
        LibraryFiles.editFooter(file, footer -> footer.setCreated_by("parquet-cpp version 1.5.1-SNAPSHOT"));
        assertThat(Flow.read(file, "Row Filter", "d = 1")).containsExactly(json("{'d':1}"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "\"date\" > TIMESTAMP '2024-01-01 05:00'",
                "\"date\" = '2024-01-01T10:00:00Z'",
                "\"date\" <> DATE '2024-01-01'",
                "\"date\" LIKE '2024-01-01T10%'"
            })
    void aFolderMayBeCoarserThanTheColumnOfItsName(String filter) {
        assertThat(Flow.read(Inputs.of("folder-coarser-than-field"), "Row Filter", filter))
                .containsExactly(json("{'id':1,'date':'2024-01-01T10:00:00Z'}"));
    }

    @Test
    void aMonthHoldsItsDaysAndAWholeDateStillPrunesExactly() throws IOException {
        Duck.write(folder.resolve("m/d=2024-01/a.parquet"), "SELECT DATE '2024-01-20' AS d");
        assertThat(Flow.read(folder.resolve("m"), "Row Filter", "d > DATE '2024-01-15'"))
                .hasSize(1);
        for (int day = 1; day <= 3; day++) {
            Duck.write(folder.resolve("d/d=2024-01-0" + day + "/a.parquet"), "SELECT 1 AS v");
        }
        assertThat(Flow.reader(folder.resolve("d"), "Row Filter", "d = '2024-01-02'")
                        .run()
                        .total("fileset.files.read"))
                .isEqualTo(1);
    }

    @Test
    void aFolderWhoseFilesDifferIsAskedTwiceAndABadNeighbourWidensNothing() throws IOException {
        Duck.write(folder.resolve("d=2024-01-01/a.parquet"), "SELECT 1 AS v");
        Duck.write(folder.resolve("d=2024-01-01/b.parquet"), "SELECT 2 AS v, TIMESTAMPTZ '2024-01-01 10:00:00Z' AS d");
        Files.writeString(Files.createDirectory(folder.resolve("d=2023-12-31")).resolve("a.parquet"), "PAR1 so far");
        assertThat(Flow.read(folder, "Row Filter", "d > TIMESTAMP '2024-01-01 05:00'", "Columns", "v"))
                .containsExactly(json("{'v':2}"));
    }

    @Test
    void aColumnOfNullsTakesTheOtherFilesType() throws IOException {
        assertThat(Flow.read(Inputs.of("all-null-typed")))
                .containsExactly(jsons("{'id':1,'c':null}", "{'id':2,'c':1.5}"));
        assertThat(Flow.read(Inputs.of("all-null-typed"), "Row Filter", "c > 1"))
                .hasSize(1);
        Duck.write(folder.resolve("a.parquet"), "SELECT NULL::DOUBLE AS n, NULL::INT AS s, {x: NULL::DATE, y: 1} AS t");
        Duck.write(folder.resolve("b.parquet"), "SELECT 9007199254740993 AS n, {a: 1} AS s, {x: 'a', y: 2} AS t");
        assertThat(Flow.read(folder))
                .containsExactly(jsons(
                        "{'n':null,'s':null,'t':{'x':null,'y':1}}",
                        "{'n':9007199254740993,'s':{'a':1},'t':{'x':'a','y':2}}"));
    }

    @Test
    void rowsWithoutColumnsAreEmptyObjectsOrAFailure() {
        assertThat(Flow.read(Inputs.of("no-columns"))).containsExactly("{}", "{}");
        assertThat(Flow.reader(Inputs.of("no-columns"), "Output Format", "Parquet")
                        .run()
                        .error())
                .contains("no columns");
    }

    @Test
    void columnsWithoutATypeComeBackAndBindNobody() throws IOException {
        Flow.parquetWriter(folder).run(Inputs.of("null-columns/0.parquet")).succeeded();
        assertThat(Flow.read(folder)).containsExactly(json("{'id':1,'c':null,'l':[]}"));
        Flow.writer(folder).run(json("{'id':2,'c':'x','l':[1.5]}")).succeeded();
        assertThat(Flow.read(folder))
                .containsExactlyInAnyOrder(jsons("{'id':1,'c':null,'l':[]}", "{'id':2,'c':'x','l':[1.5]}"));
    }

    @Test
    void prefixesCarryOverPagesInOldFiles() {
        assertThat(Flow.read(Inputs.of("delta-carry")))
                .isEqualTo(IntStream.range(0, 2000)
                        .mapToObj(i -> json("{'s':'customer-%05d'}".formatted(i)))
                        .toList());
        assertThat(Flow.read(Inputs.of("delta-carry"), "Row Filter", "_row_number = 1999"))
                .containsExactly(json("{'s':'customer-01999'}"));
    }

    @Test
    void aRepeatedNameGetsANumber() {
        assertThat(Flow.read(Inputs.of("duplicate-names"))).containsExactly(json("{'id':1,'value':10,'value_1':100}"));
        assertThat(Flow.read(Inputs.of("duplicate-names"), "Columns", "id")).containsExactly(json("{'id':1}"));
    }
}
