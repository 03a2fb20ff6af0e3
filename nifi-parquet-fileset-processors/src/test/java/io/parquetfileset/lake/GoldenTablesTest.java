package io.parquetfileset.lake;

import static org.assertj.core.api.Assertions.assertThat;

import io.parquetfileset.testing.Duck;
import io.parquetfileset.testing.Flow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.nifi.util.MockFlowFile;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** The Delta Lake project's golden tables, from the folder that {@code -Ddelta.tables} names, unpacked or as tables.tar.gz. */
@EnabledIfSystemProperty(named = "delta.tables", matches = ".+")
class GoldenTablesTest {
    @TempDir
    static Path work;

    private static Path tables() throws IOException {
        Path given = Path.of(System.getProperty("delta.tables"));
        if (!Files.exists(given.resolve("tables.tar.gz"))) {
            return given;
        }
        try (TarArchiveInputStream archive =
                new TarArchiveInputStream(new GZIPInputStream(Files.newInputStream(given.resolve("tables.tar.gz"))))) {
            while (archive.getNextEntry() instanceof TarArchiveEntry entry) {
                if (entry.isFile()) {
                    Path file = entry.resolveIn(work.resolve("tables"));
                    Files.createDirectories(file.getParent());
                    Files.copy(archive, file);
                }
            }
        }
        return work.resolve("tables");
    }

    @TestFactory
    List<DynamicTest> eachGivesItsExpectedRows() throws IOException {
        try (Stream<Path> all = Files.list(tables())) {
            List<Path> tables = all.filter(table -> Files.exists(table.resolve("expected")))
                    .sorted()
                    .toList();
            assertThat(tables).isNotEmpty();
            return tables.stream()
                    .map(table -> DynamicTest.dynamicTest(table.getFileName().toString(), () -> check(table)))
                    .toList();
        }
    }

    private static void check(Path table) throws IOException {
        String expected = table.resolve("expected") + "/*.parquet";
        List<MockFlowFile> rows = Flow.reader(table.resolve("delta"), "Output Format", "Parquet")
                .run()
                .succeeded()
                .all("success");
        if (rows.isEmpty()) {
            assertThat(Duck.query("SELECT count(*) FROM '" + expected + "'"))
                    .as(table.toString())
                    .containsExactly("0");
            return;
        }
        Path ours = Files.write(
                work.resolve(table.getFileName() + ".parquet"), rows.getFirst().toByteArray());
        List<String> columns = Duck.query("SELECT '\"' || column_name || '\"' FROM (DESCRIBE FROM '" + expected + "')");
        assertThat(Duck.types(ours.toString())).as(table.toString()).hasSameSizeAs(columns);
        assertThat(Duck.difference(
                        "FROM '" + expected + "'", "SELECT " + String.join(", ", columns) + " FROM '" + ours + "'"))
                .as(table.toString())
                .isEmpty();
    }
}
