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
import java.util.Map;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.io.api.Binary;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CompactionTest {
    @TempDir
    Path folder;

    private Flow compact(String... properties) {
        return new Flow(CompactParquetFileSet.class, folder, properties).run();
    }

    @Test
    void keepsEveryRowColumnTypeAndName() throws IOException {
        Flow.writer(folder, "Partition By", "k", "File", "data.parquet", "Max FlowFiles Per Commit", "1")
                .run(jsons("{'k':'1','v':2} {'k':'2','v':0}", "{'k':'1','v':1,'s':{'a':[1]}}", "{'k':'1','v':3}"))
                .succeeded();
        List<String> before = Flow.read(folder, "Columns", "k,v,s");
        compact("Sort By", "v DESC").one("success").assertAttributeEquals("fileset.files.read", "3");
        assertThat(Flow.files(folder)).hasSize(2).contains("k=2/data.parquet");
        assertThat(Flow.read(folder, "File Filter", "*/data.parquet", "Columns", "k,v,s"))
                .containsExactlyInAnyOrderElementsOf(before)
                .startsWith(json("{'k':'1','v':3,'s':null}"));
        compact().one("success").assertAttributeEquals("fileset.files.read", "0");
    }

    @Test
    void anUnreadableFileLeavesItsFolderAloneAndTheFilterOnlyChoosesFolders() throws IOException {
        for (String name : List.of("k=1/a", "k=1/b", "k=2/a", "k=2/b", "k=3/a", "k=3/b")) {
            Duck.write(folder.resolve(name + ".parquet"), "FROM range(3) r(v)");
        }
        Files.writeString(folder.resolve("k=1/c.parquet"), "PAR1 and nothing more");
        assertThat(compact("Row Filter", "k < 3 AND v = 0").error()).contains("k=1] was left as it is", "c.parquet");
        assertThat(Flow.files(folder))
                .hasSize(6)
                .contains("k=1/a.parquet", "k=1/b.parquet", "k=3/a.parquet", "k=3/b.parquet");
        assertThat(Flow.read(folder.resolve("k=2"))).hasSize(6);
    }

    @Test
    void aLoadThatIsUnderWayKeepsItsRows() {
        Flow load = Flow.writer(
                        folder,
                        "Write Mode",
                        "Overwrite Partitions",
                        "Load Identifier",
                        "a",
                        "Max FlowFiles Per Commit",
                        "1")
                .run(jsons("{'v':1}", "{'v':2}"));
        compact().one("success").assertAttributeEquals("fileset.files.written", "1");
        load.run(json("{'v':3}"));
        assertThat(Flow.read(folder)).hasSize(3);
    }

    @Test
    void filesThatAreNamedByAColumnStayApart() throws IOException {
        Flow.writer(folder, "File", "{city}.parquet", "Max FlowFiles Per Commit", "1")
                .run(jsons("{'city':'A'} {'city':'B'}", "{'city':'A'}"))
                .succeeded();
        compact().one("success").assertAttributeEquals("fileset.files.read", "2");
        Flow.writer(folder, "File", "{city}.parquet", "Write Mode", "Overwrite Partitions", "Load Identifier", "a")
                .run(json("{'city':'A'}"))
                .succeeded();
        assertThat(Flow.read(folder)).containsExactly(jsons("{'city':'A'}", "{'city':'B'}"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"total_compressed_size", "num_rows", "num_values"})
    void aFileWithAnImpossibleFooterIsCorruptAndNothingIsDeleted(String field) throws IOException {
        for (int i = 0; i < 10; i++) {
            Duck.write(folder.resolve(i + ".parquet"), "FROM range(100) r(v)");
        }
        LibraryFiles.editFooter(folder.resolve("4.parquet"), footer -> {
            RowGroup group = footer.row_groups.getFirst();
            switch (field) {
                case "num_rows" -> group.num_rows = 50;
                case "num_values" -> group.columns.getFirst().meta_data.num_values = 50;
                default -> group.columns.getFirst().meta_data.total_compressed_size = -900;
            }
        });
        List<String> before = Flow.files(folder);
        assertThat(compact().error()).contains("4.parquet", "corrupt");
        assertThat(Flow.files(folder)).isEqualTo(before);
    }

    @Test
    void footerEntriesAndIntervalsAreKept() throws IOException {
        Inputs.copy("pandas", folder.resolve("pandas"));
        Inputs.copy("interval", folder.resolve("interval"));
        FileMetaData before = LibraryFiles.rawFooter(folder.resolve("pandas/1.parquet"));
        compact().one("success").assertAttributeEquals("fileset.files.written", "2");
        FileMetaData after =
                LibraryFiles.rawFooter(folder.resolve(Flow.files(folder).getLast()));
        assertThat(after.key_value_metadata).containsAll(before.key_value_metadata);
        assertThat(after.schema).isEqualTo(before.schema);
        assertThat(Duck.query("SELECT v::VARCHAR FROM '" + folder + "/interval/*.parquet'"))
                .containsExactly("1 day", "2 days");
    }

    @Test
    void pandasFilesMergeWhateverTheirLengthUnlessTheyHaveCategories() throws IOException {
        Inputs.copy("pandas-lengths", folder.resolve("a"));
        Inputs.copy("arrow-categories", folder.resolve("b"));
        compact().one("success").assertAttributeEquals("fileset.files.read", "2");
        assertThat(Flow.files(folder.resolve("b"))).hasSize(2);
    }

    @Test
    void filesThatDisagreeStayApart() throws IOException {
        List<String> kinds =
                List.of("FIELD_IDS {v: 1}", "FIELD_IDS {v: 2}", "KV_METADATA {unit: 'm'}", "KV_METADATA {unit: 'ft'}");
        for (int i = 0; i < 8; i++) {
            Duck.write(folder.resolve(i + ".parquet"), "SELECT 1 AS v", kinds.get(i / 2));
        }
        Duck.write(folder.resolve("wider.parquet"), "SELECT 1::BIGINT AS v", kinds.getFirst());
        compact().one("success").assertAttributeEquals("fileset.files.written", "4");
        assertThat(Duck.query("SELECT type || coalesce(field_id, 0) FROM parquet_schema('%s/*') WHERE name = 'v'"
                        .formatted(folder)))
                .containsExactlyInAnyOrder("INT321", "INT322", "INT320", "INT320", "INT641");
        assertThat(Duck.query(
                        "SELECT value::VARCHAR FROM parquet_kv_metadata('%s/*') WHERE key = 'unit'".formatted(folder)))
                .containsExactlyInAnyOrder("m", "ft");
    }

    @Test
    void olderLayoutsAndSparksCalendarAreKept() throws IOException {
        for (int i = 0; i < 2; i++) {
            LibraryFiles.write(
                    folder.resolve(i + ".parquet"),
                    """
                    required int32 day (DATE) = 7; required fixed_len_byte_array(3) fixed (DECIMAL(5,2));
                    optional binary loose (DECIMAL(9,2)); repeated int32 bare;
                    required group two (LIST) { repeated int64 array; }""",
                    writer -> writer.withExtraMetaData(Map.of("org.apache.spark.version", "2.4.8")),
                    20,
                    (row, n) -> {
                        row.append("day", -300_000 - n)
                                .append("fixed", Binary.fromConstantByteArray(new byte[] {-1, -1, (byte) (n * 9)}))
                                .append("loose", Binary.fromConstantByteArray(new byte[] {(byte) (n - 9), 1}));
                        Group two = row.addGroup("two");
                        for (int item = 0; item < n % 3; item++) {
                            row.append("bare", item);
                            two.append("array", (long) n);
                        }
                    });
        }
        List<SchemaElement> schema = LibraryFiles.rawFooter(folder.resolve("0.parquet")).schema;
        String byDuck = "SELECT t::VARCHAR FROM '" + folder + "/*.parquet' t";
        List<List<String>> before = List.of(
                Flow.read(folder), Flow.read(folder, "Row Filter", "loose < 0 AND fixed < -2"), Duck.query(byDuck));
        compact().one("success").assertAttributeEquals("fileset.files.written", "1");
        assertThat(LibraryFiles.rawFooter(folder.resolve(Flow.files(folder).getFirst())).schema)
                .isEqualTo(schema);
        assertThat(List.of(
                        Flow.read(folder),
                        Flow.read(folder, "Row Filter", "loose < 0 AND fixed < -2"),
                        Duck.query(byDuck)))
                .isEqualTo(before);
    }
}
