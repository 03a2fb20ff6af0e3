package io.parquetfileset.processors;

import static org.assertj.core.api.Assertions.assertThat;

import io.parquetfileset.rows.ByteSink;
import io.parquetfileset.storage.local.LocalStorage;
import io.parquetfileset.table.WritableFolder;
import io.parquetfileset.testing.Duck;
import io.parquetfileset.testing.Flow;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.nifi.util.MockFlowFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DeletionTest {
    @TempDir
    Path folder;

    private void append(String rows, String... properties) {
        Flow.textWriter(folder, "Partition By", "day", "Compression", "UNCOMPRESSED")
                .set(properties)
                .run("id,customer,day\n" + rows)
                .succeeded();
    }

    private void threeDays() {
        append("1,secret-anna,1\n2,bob,1\n3,secret-anna,2\n4,carl,3\n5,,3\n");
    }

    private MockFlowFile delete(String filter, String... properties) {
        return Flow.deleter(folder, filter, "Compression", "UNCOMPRESSED")
                .set(properties)
                .run()
                .one("success");
    }

    private List<String> ids() {
        return Duck.query("SELECT id FROM '" + folder + "/**/*.parquet' ORDER BY id");
    }

    private List<Path> filesWith(String text) throws IOException {
        List<Path> found = new ArrayList<>();
        try (Stream<Path> all = Files.walk(folder)) {
            for (Path file : all.filter(Files::isRegularFile).toList()) {
                if (Files.readString(file, StandardCharsets.ISO_8859_1).contains(text)) {
                    found.add(file);
                }
            }
        }
        return found;
    }

    @Test
    void wholeFilesGoOthersAreRewrittenAndTheRestIsNotTouched() throws IOException {
        threeDays();
        String untouched = Flow.files(folder).getLast();
        Files.createFile(folder.resolve("day=2/_SUCCESS"));
        Flow flow = Flow.deleter(folder, "customer = :who", "who", "${who}", "Report Files", "true");
        assertThat(flow.set("who", "secret-anna").verify().toString())
                .contains("1 files would be removed whole, and 1 written again", "2 rows would be deleted");
        assertThat(ids()).hasSize(5);

        flow.set("who", "${who}").run(Map.of("who", "secret-anna"));

        assertThat(flow.one("success").getAttributes())
                .containsEntry("record.count", "2")
                .containsEntry("fileset.files.removed", "2")
                .containsEntry("fileset.files.written", "1");
        assertThat(flow.one("files").getContent().lines())
                .hasSize(3)
                .anyMatch(line -> line.contains(Flow.json("'partition':{'day':'2'}")));
        assertThat(ids()).containsExactly("2", "4", "5");
        assertThat(Flow.files(folder)).hasSize(2).contains(untouched);
        assertThat(folder.resolve("day=2")).doesNotExist();
    }

    @Test
    void noCopyIsLeftOfWhatWasCompactedOverwrittenUpsertedOrAbandoned() throws IOException {
        threeDays();
        append("6,secret-anna,1\n7,dora,3\n");
        new Flow(CompactParquetFileSet.class, folder, "Compression", "UNCOMPRESSED")
                .run()
                .succeeded();
        append("8,eve,2\n", "Write Mode", "Overwrite Partitions", "Load Identifier", "a");
        append("2,bobby,1\n", "Write Mode", "Upsert", "Key Columns", "id");
        Path abandoned = Files.copy(
                filesWith("secret").getFirst(), folder.resolve("_fileset/staging/0123456789abcdef-0.staged"));
        Files.setLastModifiedTime(abandoned, FileTime.from(Instant.now().minusSeconds(700)));
        assertThat(filesWith("secret")).hasSizeGreaterThan(5);

        delete("customer = 'secret-anna'").assertAttributeEquals("record.count", "2");

        assertThat(filesWith("secret")).isEmpty();
        assertThat(ids()).containsExactly("2", "4", "5", "7", "8");
        new WritableFolder(
                        new LocalStorage(folder.toString()),
                        InstantSource.offset(InstantSource.system(), Duration.ofDays(2)))
                .tidy(warning -> {});
        assertThat(Flow.files(folder.resolve("_fileset/replaced"))).isEmpty();
    }

    @Test
    void successWaitsForFilesThatAWriteMayHaveAbandoned() throws IOException {
        threeDays();
        Path staged = Files.copy(
                filesWith("secret").getFirst(), folder.resolve("_fileset/staging/0123456789abcdef-0.staged"));
        Flow flow = Flow.deleter(folder, "customer = 'secret-anna'");
        flow.runner.enqueue("");
        flow.runner.run(1, false);
        assertThat(flow.all("success")).isEmpty();
        assertThat(flow.logged()).contains("0123456789abcdef");
        append("9,secret-anna,4\n", "Compression", "ZSTD");

        Files.setLastModifiedTime(staged, FileTime.from(Instant.now().minusSeconds(700)));

        flow.run().one("success").assertAttributeEquals("record.count", "2");
        assertThat(staged).doesNotExist();
        assertThat(ids()).as("a retry changes nothing twice").containsExactly("2", "4", "5", "9");
        flow.run(flow.one("success")).one("success").assertAttributeEquals("record.count", "1");
    }

    @Test
    void aWaitingLoadWithMatchingRowsIsNamed() {
        threeDays();
        append(
                "6,secret-anna,1\n",
                "Write Mode",
                "Overwrite Partitions",
                "Load Identifier",
                "tonight",
                "Load Size",
                "2");
        delete("customer = 'bob'");
        Flow flow = Flow.deleter(folder, "customer = 'secret-anna' AND day = 1");
        Map<String, String> retried = Map.of("uuid", UUID.randomUUID().toString());
        assertThat(flow.run(retried).error()).contains("load [tonight]");
        assertThat(ids()).containsExactly("3", "4", "5");

        append("7,bob,1\n", "Write Mode", "Overwrite Partitions", "Load Identifier", "tonight", "Load Size", "2");
        flow.run(retried).one("success");
        assertThat(ids()).containsExactly("3", "4", "5", "7");
    }

    @Test
    void copiesWithAnEarlierTypeOrAnotherNameGoToo() throws IOException {
        Flow.textWriter(folder, "Compression", "UNCOMPRESSED", "Column Types", "n DOUBLE")
                .run("n,name\n12345678901,secret\n2,bob\n")
                .succeeded();
        new Flow(CompactParquetFileSet.class, folder, "Column Types", "n STRING", "Compression", "UNCOMPRESSED")
                .run()
                .succeeded();
        delete("n = '12345678901'").assertAttributeEquals("record.count", "1");
        assertThat(filesWith("secret")).isEmpty();

        Flow.textWriter(folder, "Compression", "UNCOMPRESSED", "File", "new.parquet")
                .run("n,name\n3,secret\n")
                .succeeded();
        new Flow(CompactParquetFileSet.class, folder).run().succeeded();
        delete("n = '3'", "File", Flow.files(folder).getFirst()).assertAttributeEquals("record.count", "1");
        assertThat(filesWith("secret")).isEmpty();
    }

    @Test
    void aPathsTypeComesFromAllItsNames() throws IOException {
        for (String path : List.of("g=1/k=9", "g=1/k=10", "g=2/k=abc")) {
            Duck.write(folder.resolve(path + "/a.parquet"), "SELECT 1 AS id");
        }
        delete("g = 1 AND k > '5'");
        assertThat(Flow.files(folder)).containsExactly("g=1/k=10/a.parquet", "g=2/k=abc/a.parquet");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            custmer = 'bob'               | The closest names are [customer
            custmer IS NULL               | does not exist
            day = 9 AND custmer IS NULL   | does not exist
            day = 1 OR custmer = 'x'      | does not exist
            customer <> :who              | came out empty
            customer NOT IN :none         | came out empty
            'customer' <> 'bob'           | names no column
            day < 'yesterday'             | cannot compare
            _file_size > 0                | does not exist
            """)
    void aMistakenFilterDeletesNothing(String filter, String message) throws IOException {
        threeDays();
        List<String> before = Flow.files(folder);
        assertThat(Flow.deleter(
                                folder,
                                filter,
                                "who",
                                filter.contains(":who") ? "${absent}" : "x",
                                "none",
                                filter.contains(":none") ? "[ ]" : "x")
                        .run()
                        .error())
                .contains(message);
        assertThat(Flow.files(folder)).isEqualTo(before);
    }

    @Test
    void aNullNeverMatchesAComparisonEvenWhereTheStatisticsDo() {
        threeDays();
        delete("day = 3 AND customer >= 'a'").assertAttributeEquals("record.count", "1");
        delete("customer <> 5").assertAttributeEquals("record.count", "0");
        assertThat(ids()).containsExactly("1", "2", "3", "5");
    }

    /** Leaves each file's footer, and nothing that could be decoded. */
    private static void damagePages(Path file) throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        Arrays.fill(bytes, 4, bytes.length - 8 - ByteSink.getInt(bytes, bytes.length - 8), (byte) -1);
        Files.write(file, bytes);
    }

    @Test
    void filesThatMatchWholeOrNotAtAllAreNotDecoded() throws IOException {
        threeDays();
        for (String file : Flow.files(folder)) {
            damagePages(folder.resolve(file));
        }
        delete("day = 2 OR id BETWEEN 1 AND 2 OR id > 100").assertAttributeEquals("record.count", "3");
        assertThat(Flow.files(folder)).singleElement().asString().startsWith("day=3/");
    }

    @Test
    void aFileThatCannotBeReadStopsTheWholeDeletion() throws IOException {
        threeDays();
        Files.writeString(folder.resolve("day=3/broken.parquet"), "PAR1 and no more");
        assertThat(Flow.deleter(folder, "customer = 'secret-anna'").run().error())
                .contains("broken.parquet");
        Files.delete(folder.resolve("day=3/broken.parquet"));
        assertThat(ids()).hasSize(5);
        assertThat(folder.resolve("_fileset/staging")).isEmptyDirectory();
    }

    @Test
    void anotherToolsFilesKeepTheirTypesEntriesAndOrder() throws IOException {
        for (String month : List.of("2024/01", "2024/02")) {
            Duck.write(
                    folder.resolve(month + "/a.parquet"),
                    "SELECT 9999 - range::SMALLINT AS id, [range] AS items, 1.5::DECIMAL(4,1) AS d FROM range(5000)",
                    "ROW_GROUP_SIZE 2048",
                    "KV_METADATA {owner: 'x'}",
                    "FIELD_IDS {id: 7}");
        }
        delete("id BETWEEN 5000 AND 7999").assertAttributeEquals("record.count", "6000");
        String file = folder + "/2024/01/*.parquet";
        assertThat(Duck.query("SELECT id FROM '" + file + "'"))
                .isEqualTo(
                        IntStream.range(0, 2000).mapToObj(i -> "" + (9999 - i)).toList());
        assertThat(Duck.types(file)).containsExactly("id SMALLINT", "items BIGINT[]", "d DECIMAL(4,1)");
        assertThat(Duck.query("SELECT value::VARCHAR FROM parquet_kv_metadata('" + file + "') WHERE key = 'owner'"))
                .containsExactly("x");
        assertThat(Duck.query("SELECT field_id FROM parquet_schema('" + file + "') WHERE name = 'id'"))
                .containsExactly("7");
    }

    @Test
    void aPartitionCanBeTheDirectoryAndAScheduleTheTrigger() {
        threeDays();
        Flow.deleter(folder.resolve("day=1"), "TRUE").tick().one("success").assertAttributeEquals("record.count", "2");
        assertThat(ids()).containsExactly("3", "4", "5");
        assertThat(Flow.deleter(folder.resolve("absent"), "id = 1").run().error())
                .contains("Check Directory");
        assertThat(folder.resolve("absent")).doesNotExist();
    }

    @Test
    void aLinkedFileIsNotPassedOver(@TempDir Path elsewhere) throws IOException {
        Files.createSymbolicLink(
                folder.resolve("a.parquet"),
                Duck.write(elsewhere.resolve("a.parquet"), "SELECT range AS id FROM range(3)"));
        assertThat(Flow.deleter(folder, "id = 1").run().error()).contains("symbolic link");
    }
}
