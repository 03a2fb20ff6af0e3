package io.parquetfileset.processors;

import static org.assertj.core.api.Assertions.assertThat;

import io.parquetfileset.rows.ByteSink;
import io.parquetfileset.testing.Duck;
import io.parquetfileset.testing.Flow;
import io.parquetfileset.testing.LibraryFiles;
import io.parquetfileset.testing.RandomTable;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Seeded damage to footers, indexes and page headers. */
class DamagedFilesTest {
    private static final int ROWS = 1200;
    private static final String FILTER = "id BETWEEN 500 AND 649";

    @TempDir
    Path folder;

    static IntStream seeds() {
        return IntStream.rangeClosed(1, Integer.getInteger("seeds", 20));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void givesEveryRowOrCallsTheFileCorrupt(int seed) throws IOException {
        Random random = new Random(seed);
        Path good = LibraryFiles.copy(
                Duck.write(folder.resolve("duck.parquet"), new RandomTable(400 + seed, ROWS).select()),
                folder.resolve("good.parquet"),
                writer -> writer.withPageRowCountLimit(100)
                        .withRowGroupRowCountLimit(1100)
                        .withBloomFilterEnabled("id", true)
                        .withMaxBloomFilterBytes(2048)
                        .withPageWriteChecksumEnabled(seed % 4 == 0)
                        .withCompressionCodec(
                                seed % 3 == 0 ? CompressionCodecName.UNCOMPRESSED : CompressionCodecName.SNAPPY)
                        .withWriterVersion(ParquetProperties.WriterVersion.fromString("v" + (1 + seed % 2))));
        for (int round = 0; round < 16; round++) {
            Path set = Files.createDirectory(folder.resolve("set" + round));
            Path bad = Files.copy(good, set.resolve("bad.parquet"));
            if (round % 4 == 0) {
                LibraryFiles.editFooter(bad, footer -> damageANumber(footer, random));
            } else {
                List<int[]> places = places(good, round % 4);
                int[] place = places.get(random.nextInt(places.size()));
                byte[] bytes = Files.readAllBytes(bad);
                bytes[place[0] + random.nextInt(place[1])] ^= (byte) (1 << random.nextInt(8));
                Files.write(bad, bytes);
            }
            check(set, bad, good, folder.resolve("written" + round));
        }
    }

    private static void check(Path set, Path bad, Path good, Path target) throws IOException {
        Flow read = Flow.reader(bad, "Output Format", "Parquet").run();
        assertCountOrCorrupt(read, "success", ROWS);

        // A bound that is damaged can still look right, so only what is delivered can be judged.
        Flow filtered = Flow.reader(bad, "Row Filter", FILTER, "Output Format", "Parquet")
                .run();
        filtered.errors().stream()
                .filter(error -> !error.contains("Row Filter"))
                .forEach(DamagedFilesTest::assertCorrupt);

        if (assertCountOrCorrupt(Flow.parquetWriter(target).run(bad), "success", ROWS)) {
            assertThat(Flow.reader(target, "Output Format", "Parquet").run().total("record.count"))
                    .isEqualTo(ROWS);
        } else {
            assertThat(Flow.files(target)).isEmpty();
        }

        Files.copy(bad, set.resolve("bad again.parquet"));
        Files.copy(good, set.resolve("good.parquet"));
        List<String> before = Flow.files(set);
        Flow compaction = new Flow(CompactParquetFileSet.class, set).run();
        if (compaction.errors().isEmpty()) {
            assertThat(Flow.files(set).stream()
                            .mapToLong(name -> Flow.reader(set.resolve(name), "Output Format", "Parquet")
                                    .run()
                                    .total("record.count"))
                            .sum())
                    .isEqualTo(3 * ROWS);
        } else {
            if (!compaction.error().contains("written back")) {
                assertCorrupt(compaction.error());
            }
            assertThat(Flow.files(set)).isEqualTo(before);
        }
    }

    private static boolean assertCountOrCorrupt(Flow flow, String relationship, int rows) {
        if (flow.errors().isEmpty()) {
            flow.one(relationship).assertAttributeEquals("record.count", Integer.toString(rows));
        } else {
            assertCorrupt(flow.error());
            assertThat(flow.all(relationship)).isEmpty();
        }
        return flow.errors().isEmpty();
    }

    private static void assertCorrupt(String error) {
        assertThat(error).contains("corrupt").doesNotContainPattern("Exception|java\\.|arraycopy|out of bounds");
    }

    /** The start and length of the footer (1), of each index and Bloom filter (2), or of each page header (3). */
    private static List<int[]> places(Path file, int kind) throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        int footer = ByteSink.getInt(bytes, bytes.length - 8);
        if (kind == 1) {
            return List.of(new int[] {bytes.length - 8 - footer, footer + 8});
        }
        List<int[]> places = new ArrayList<>();
        for (RowGroup group : LibraryFiles.rawFooter(file).row_groups) {
            for (ColumnChunk chunk : group.columns) {
                ColumnMetaData data = chunk.meta_data;
                if (kind == 2) {
                    places.add(new int[] {(int) chunk.offset_index_offset, chunk.offset_index_length});
                    places.add(new int[] {(int) chunk.column_index_offset, chunk.column_index_length});
                    places.add(new int[] {(int) data.bloom_filter_offset, Math.min(16, data.bloom_filter_length)});
                    continue;
                }
                int start =
                        (int) (data.dictionary_page_offset > 0 ? data.dictionary_page_offset : data.data_page_offset);
                for (int at = start; at < start + data.total_compressed_size; ) {
                    InputStream rest = new ByteArrayInputStream(bytes, at, bytes.length - at);
                    int body = Util.readPageHeader(rest).compressed_page_size;
                    places.add(new int[] {at, bytes.length - rest.available() - at});
                    at += places.getLast()[1] + body;
                }
            }
        }
        places.removeIf(place -> place[1] == 0);
        return places;
    }

    private static void damageANumber(FileMetaData footer, Random random) {
        RowGroup group = footer.row_groups.get(random.nextInt(footer.row_groups.size()));
        ColumnChunk chunk = group.columns.get(random.nextInt(group.columns.size()));
        ColumnMetaData data = chunk.meta_data;
        LongUnaryOperator damage =
                number -> List.of(-number, 0L, number / 2, number + 1, number - 1, number << 20, Long.MAX_VALUE)
                        .get(random.nextInt(7));
        switch (random.nextInt(10)) {
            case 0 -> footer.num_rows = damage.applyAsLong(footer.num_rows);
            case 1 -> group.num_rows = damage.applyAsLong(group.num_rows);
            case 2 -> data.num_values = damage.applyAsLong(data.num_values);
            case 3 -> data.total_compressed_size = damage.applyAsLong(data.total_compressed_size);
            case 4 -> data.total_uncompressed_size = damage.applyAsLong(data.total_uncompressed_size);
            case 5 -> data.data_page_offset = damage.applyAsLong(data.data_page_offset);
            case 6 -> data.dictionary_page_offset = damage.applyAsLong(data.dictionary_page_offset);
            case 7 -> chunk.offset_index_offset = damage.applyAsLong(chunk.offset_index_offset);
            case 8 -> chunk.column_index_length = (int) damage.applyAsLong(chunk.column_index_length);
            default -> footer.row_groups.remove(group);
        }
    }
}
