package io.parquetfileset.processors;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.parquetfileset.testing.Duck;
import io.parquetfileset.testing.Flow;
import io.parquetfileset.testing.Formats;
import io.parquetfileset.testing.LibraryFiles;
import io.parquetfileset.testing.RandomTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.parquet.column.ParquetProperties;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Seeded tables of random shape, against DuckDB. */
class RandomRowsTest {
    @TempDir
    Path folder;

    static IntStream seeds() {
        return IntStream.rangeClosed(1, Integer.getInteger("seeds", 20));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void everyFormatAgreesWithDuckDb(int seed) throws IOException {
        String codec = List.of("snappy", "gzip", "zstd", "lz4_raw", "brotli", "uncompressed")
                .get(seed % 6);
        Path file = Duck.write(
                folder.resolve("a.parquet"),
                new RandomTable(seed, 300).select(),
                "COMPRESSION " + codec,
                "PARQUET_VERSION V" + (1 + seed % 2));
        Formats.assertAgreesWithDuckDb(Formats.readInEveryFormat(file, folder), "FROM '" + file + "'");
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void filtersAgreeWithDuckDbWithSkippingAndWithout(int seed) throws IOException {
        RandomTable table = new RandomTable(100 + seed, 5000);
        Path duck = Duck.write(folder.resolve("duck.parquet"), table.select(), "ROW_GROUP_SIZE 2048");
        Path paged = LibraryFiles.copy(
                duck,
                folder.resolve("paged.parquet"),
                writer -> writer.withPageRowCountLimit(130)
                        .withDictionaryPageSize(2000)
                        .withRowGroupRowCountLimit(2600)
                        .withBloomFilterEnabled(seed % 3 == 0)
                        .withMaxBloomFilterBytes(8192)
                        .withWriterVersion(
                                seed % 2 == 0
                                        ? ParquetProperties.WriterVersion.PARQUET_2_0
                                        : ParquetProperties.WriterVersion.PARQUET_1_0));
        Path ours = folder.resolve("ours");
        Flow.parquetWriter(ours, "Bloom Filter Columns", "id, c0", "Sort By", table.flatColumn())
                .run(duck)
                .succeeded();
        List<String> all = Flow.read(duck);
        for (int i = 0; i < 6; i++) {
            String filter = table.filter(duck, i % 3);
            List<String> expected =
                    Duck.query("SELECT id FROM '" + duck + "' WHERE " + filter + " ORDER BY id").stream()
                            .map(id -> all.get(Integer.parseInt(id)))
                            .toList();
            assertThat(Flow.read(duck, "Row Filter", filter)).as(filter).isEqualTo(expected);
            assertThat(Flow.read(paged, "Row Filter", filter)).as(filter).isEqualTo(expected);
            // Nothing is known of row numbers in advance, so nothing can be skipped.
            assertThat(Flow.read(paged, "Row Filter", filter + " OR _row_number < 0"))
                    .as(filter)
                    .isEqualTo(expected);
            assertThat(Flow.read(ours, "Row Filter", filter).stream().sorted().toList())
                    .as(filter)
                    .isEqualTo(expected.stream().sorted().toList());
        }
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void whatIsWrittenComesBackWithItsTypes(int seed) throws IOException {
        RandomTable table = new RandomTable(200 + seed, 150);
        Path source = Duck.write(folder.resolve("source.parquet"), table.select());
        String key = table.flatColumn();
        boolean timestamp = Duck.query("SELECT typeof(%s) FROM '%s' LIMIT 1".formatted(key, source))
                .getFirst()
                .startsWith("TIMESTAMP");
        Path target = folder.resolve("target");
        Flow.parquetWriter(
                        target,
                        "Partition By",
                        timestamp ? "h={" + key + ":yyyy-MM-dd'T'HH}" : key,
                        "Compression",
                        List.of("SNAPPY", "ZSTD", "GZIP", "LZ4_RAW", "BROTLI", "UNCOMPRESSED")
                                .get(seed % 6))
                .run(source)
                .succeeded();
        String columns = Flow.read(source, "Output Format", "CSV").getFirst();
        assertThat(Flow.read(target, "Columns", columns)).containsExactlyInAnyOrderElementsOf(Flow.read(source));
        Path back = Files.write(
                folder.resolve("back.parquet"),
                Flow.reader(target, "Columns", columns, "Output Format", "Parquet")
                        .run()
                        .one("success")
                        .toByteArray());
        assertThat(Duck.query("SELECT column_type FROM (DESCRIBE FROM '" + back + "')"))
                .isEqualTo(Duck.query("SELECT column_type FROM (DESCRIBE FROM '" + source + "')"));
        assertThat(Duck.difference("FROM '" + back + "'", "FROM '" + source + "'"))
                .isEmpty();
        String stored = Arrays.stream(columns.split(","))
                .filter(name -> !name.equals(key))
                .collect(joining(","));
        assertThat(Duck.difference(
                        "SELECT " + stored + " FROM '" + target + "/*/*.parquet'",
                        "SELECT " + stored + " FROM '" + source + "'"))
                .isEmpty();
        for (int i = 0; i < 4; i++) {
            String filter = table.filter(source, i % 2);
            assertThat(Flow.read(target, "Columns", columns, "Row Filter", filter))
                    .as(filter)
                    .containsExactlyInAnyOrderElementsOf(Flow.read(source, "Row Filter", filter));
        }
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void compactionChangesNoRowAndNoType(int seed) throws IOException {
        String rare =
                "to_days(id::INT) + to_milliseconds(id) AS i, id::UTINYINT AS u, id::SMALLINT AS s, to_json([id]) AS j,"
                        + " make_timestamp_ns(id * 1000000007) AS ns, make_timestamp(id * 1000)::TIMESTAMP_MS AS ms,"
                        + " (['a', 'b'][id % 2 + 1])::ENUM('a', 'b') AS e, '12:00:00+00'::TIMETZ AS tz, NULL AS nothing";
        String rows = "SELECT *, " + rare + " FROM (" + new RandomTable(300 + seed, 240).select() + ")";
        for (int part = 0; part < 3; part++) {
            Path file = Duck.write(
                    folder.resolve(part + ".parquet"),
                    rows + " WHERE id % 3 = " + part,
                    "PARQUET_VERSION V" + (1 + seed % 2),
                    seed % 3 == 0 ? "FIELD_IDS 'auto'" : "KV_METADATA {seed: '" + seed + "'}");
            assertThat(file).isNotEmptyFile();
        }
        String all = "FROM '" + folder + "/*.parquet'";
        Supplier<List<List<String>>> seen = () -> Stream.of(
                        "SELECT t::VARCHAR " + all + " t ORDER BY id",
                        "SELECT t::VARCHAR FROM (DESCRIBE " + all + ") t",
                        "SELECT DISTINCT (name, type, repetition_type, converted_type, logical_type, field_id)::VARCHAR AS e FROM parquet_schema('"
                                + folder + "/*.parquet') ORDER BY e")
                .map(Duck::query)
                .toList();
        List<List<String>> before = seen.get();
        new Flow(CompactParquetFileSet.class, folder, "Sort By", seed % 2 == 0 ? "id" : "s DESC")
                .run()
                .one("success")
                .assertAttributeEquals("record.count", "240");
        assertThat(Flow.files(folder)).hasSize(1);
        assertThat(seen.get()).isEqualTo(before);
    }
}
