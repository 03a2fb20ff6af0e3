package io.parquetfileset.processors;

import static org.assertj.core.api.Assertions.assertThat;

import io.parquetfileset.testing.Flow;
import io.parquetfileset.testing.Formats;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.nifi.json.JsonRecordSetWriter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The Apache Parquet project's test files, from the folder that {@code -Dparquet.testing} names. */
@EnabledIfSystemProperty(named = "parquet.testing", matches = ".+")
class PublicFilesTest {
    private static final Map<String, String> REFUSED = Map.of(
            "datapage_v1-corrupt-checksum.parquet",
            "checksum",
            "rle-dict-uncompressed-corrupt-checksum.parquet",
            "checksum",
            "uniform_encryption.parquet.encrypted",
            "encrypted",
            "large_string_map.brotli.parquet",
            "past the limit of 320 MB");
    /** DuckDB cannot read these, or reads them otherwise than the format says; they have their own tests. */
    private static final Set<String> WITHOUT_DUCKDB = Set.of(
            "int96_from_spark.parquet",
            "hadoop_lz4_compressed.parquet",
            "non_hadoop_lz4_compressed.parquet",
            "map_no_value.parquet");

    private static final String NO_ROWS = "column_chunk_key_value_metadata.parquet";

    @TempDir
    Path scratch;

    private static Path file(String name) {
        return Path.of(System.getProperty("parquet.testing"))
                .toAbsolutePath()
                .normalize()
                .resolve(name);
    }

    static List<String> names() throws IOException {
        return Flow.files(file("")).stream()
                .filter(name -> name.contains(".parquet"))
                .toList();
    }

    @ParameterizedTest
    @MethodSource("names")
    void givesItsRowsOrItsFailureInEveryFormat(String name) throws IOException {
        if (REFUSED.containsKey(name) || name.equals(NO_ROWS)) {
            for (String format : List.of("JSON Lines", "CSV", "Parquet", "Record Writer")) {
                Flow flow = Flow.reader(file(name))
                        .recordWriter(new JsonRecordSetWriter())
                        .set("Output Format", format)
                        .run();
                assertThat(flow.all("success")).isEmpty();
                if (name.equals(NO_ROWS)) {
                    assertThat(flow.total("record.count")).isZero();
                } else {
                    assertThat(flow.error()).contains(name, REFUSED.get(name));
                }
            }
            return;
        }
        List<String> lines = Formats.readInEveryFormat(file(name), scratch);
        if (!WITHOUT_DUCKDB.contains(name)) {
            Formats.assertAgreesWithDuckDb(
                    lines,
                    (name.startsWith("geospatial") ? "SELECT wkt, ST_AsWKB(geometry) AS geometry " : "") + "FROM '"
                            + file(name) + "'");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "delta_binary_packed",
                "delta_byte_array",
                "delta_encoding_optional_column",
                "delta_encoding_required_column"
            })
    void matchesTheSetsOwnExpectation(String name) throws IOException {
        assertThat(cells(Flow.reader(file(name + ".parquet"), "Output Format", "CSV")
                        .run()
                        .one("success")
                        .getContent()))
                .isEqualTo(cells(Files.readString(file(name + "_expect.csv"))));
    }

    private static List<List<String>> cells(String csv) throws IOException {
        return CSVParser.parse(csv, CSVFormat.RFC4180).stream()
                .skip(1)
                .map(row -> row.toList())
                .toList();
    }

    @Test
    void readsSparksInt96OverItsWholeRange() {
        assertThat(Flow.read(file("int96_from_spark.parquet"), "Output Format", "CSV").stream()
                        .skip(1)
                        .map(text -> text.isEmpty() ? null : Instant.parse(text))
                        .map(time -> time == null ? null : time.getEpochSecond() * 1_000_000 + time.getNano() / 1000))
                .containsExactly(
                        1704141296123456L,
                        1704070800000000L,
                        253402225200000000L,
                        1735599600000000L,
                        null,
                        9089380393200000000L);
    }

    @Test
    void readsAllThreeKindsOfLz4Alike() {
        assertThat(Flow.read(file("lz4_raw_compressed.parquet")))
                .hasSize(4)
                .isEqualTo(Flow.read(file("hadoop_lz4_compressed.parquet")))
                .isEqualTo(Flow.read(file("non_hadoop_lz4_compressed.parquet")));
    }

    @Test
    void readsAMapWithoutValuesAsItsKeys() {
        assertThat(Flow.read(file("map_no_value.parquet")))
                .hasSize(3)
                .first()
                .isEqualTo(
                        Flow.json("{'my_map':{'1':null,'2':null,'3':null},'my_map_no_v':[1,2,3],'my_list':[1,2,3]}"));
    }

    @Test
    void neverSkipsANaNByStatistics() {
        for (String name : List.of(
                "nan_in_stats.parquet",
                "single_nan.parquet",
                "floating_orders_nan_count.parquet",
                "float16_nonzeros_and_nans.parquet")) {
            for (String column :
                    Flow.read(file(name), "Output Format", "CSV").getFirst().split(",", -1)) {
                for (String test : List.of("> 1000", "= 'NaN'", "<> 1", "< 0", "= 0")) {
                    assertThat(Flow.read(file(name), "Row Filter", column + test))
                            .isEqualTo(Flow.read(file(name), "Row Filter", column + test + " OR _row_number < 0"));
                }
            }
        }
    }
}
