package io.parquetfileset.processors;

import static io.parquetfileset.testing.Flow.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.parquetfileset.testing.Duck;
import io.parquetfileset.testing.Flow;
import io.parquetfileset.testing.LibraryFiles;
import io.parquetfileset.testing.RandomTable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.nifi.util.MockFlowFile;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.hadoop.CodecFactory;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Work units, failures and what is fetched. */
class RunTest {
    @TempDir
    Path folder;

    private Path numbers(String name, int from, int to) throws IOException {
        return Duck.write(
                folder.resolve(name),
                "FROM range(%d, %d) r(id)".formatted(from, to),
                "ROW_GROUP_SIZE 2048",
                "COMPRESSION uncompressed");
    }

    private static List<String> rows(int from, int to) {
        return IntStream.range(from, to).mapToObj(id -> "{\"id\":" + id + "}").toList();
    }

    private static List<String> attribute(Flow flow, String name) {
        return flow.all("success").stream()
                .map(flowFile -> flowFile.getAttribute(name))
                .toList();
    }

    @Test
    void largeFilesAreSplitAndSmallOnesGrouped() throws IOException {
        numbers("a.parquet", 0, 6144);
        numbers("b.parquet", 6144, 6150);
        numbers("c.parquet", 6150, 6160);
        Flow flow = Flow.reader(folder, "Work Unit Size", "20 KB").run(Map.of("fragment.count", "9"));
        assertThat(flow.lines()).isEqualTo(rows(0, 6160));
        assertThat(attribute(flow, "fragment.index")).containsExactly("0", "1", "2");
        assertThat(attribute(flow, "fragment.count")).containsExactly(null, null, "3");
        assertThat(flow.total("fileset.files.read")).isEqualTo(3);
        assertThat(Stream.concat(flow.all("success").stream(), flow.all("original").stream())
                        .flatMap(flowFile -> flowFile.getAttributes().keySet().stream()))
                .noneMatch(name -> name.contains("cursor"));
        assertThat(attribute(flow.set("Row Filter", "id = 5 OR id = 2050").run(), "fragment.count"))
                .containsExactly(null, "2");
        assertThat(Flow.read(folder, "Work Unit Size", "20 KB", "Row Limit", "3000"))
                .isEqualTo(rows(0, 3000));
    }

    @Test
    void backPressureHoldsARunAndARestartGoesOnFromItsCursor() throws IOException {
        numbers("a.parquet", 0, 6144);
        numbers("b.parquet", 6144, 6150);
        Flow flow = Flow.reader(folder, "Work Unit Size", "20 KB");
        flow.runner.setRelationshipUnavailable("success");
        flow.runner.enqueue("");
        for (int stops = 1; stops <= 3; stops++) {
            flow.runner.run(1, true);
            assertThat(flow.all("success")).hasSize(stops);
        }
        assertThat(flow.lines()).isEqualTo(rows(0, 6150));
        assertThat(flow.total("record.count")).isEqualTo(6150);
    }

    @Test
    void oneFileForEachFlowFileCarriesItsPathAndEmptyOnesCanBeNamed() throws IOException {
        numbers("k=a/x.parquet", 0, 1);
        numbers("k=b/y.parquet", 0, 0);
        Files.createFile(folder.resolve("k=b/z.parquet"));
        Flow flow = Flow.reader(folder, "Max Files Per Work Unit", "1", "Ignore Empty Files", "false")
                .run();
        assertThat(attribute(flow, "filename")).containsExactly("x.jsonl", "y.parquet", "z.parquet");
        assertThat(attribute(flow, "k")).containsExactly("a", "b", "b");
        assertThat(flow.lines()).containsExactly(json("{'id':0,'k':'a'}"));
    }

    @Test
    void aBadFileCostsOnlyItselfAndCanBeFedBackOnceMended() throws IOException {
        numbers("a.parquet", 0, 10);
        Path late = numbers("b.parquet", 10, 5000);
        Path cut = numbers("c.parquet", 5000, 5010);
        numbers("e.parquet", 5010, 5020);
        Files.writeString(folder.resolve("d.txt"), "not Parquet at all");
        Files.write(cut, Arrays.copyOf(Files.readAllBytes(cut), 60));
        LibraryFiles.editFooter(
                late, footer -> footer.row_groups.getLast().columns.getFirst().meta_data.data_page_offset += 9);
        Flow flow = Flow.reader(folder).run();
        assertThat(flow.lines())
                .isEqualTo(Stream.concat(rows(0, 10).stream(), rows(5010, 5020).stream())
                        .toList());
        assertThat(flow.errors())
                .satisfiesExactly(
                        error -> assertThat(error).contains("b.parquet", "corrupt"),
                        error -> assertThat(error).contains("c.parquet", "cut short"),
                        error -> assertThat(error).contains("d.txt", "not Parquet"));
        flow.one("incomplete").assertAttributeEquals("fileset.files.failed", "3");
        MockFlowFile failure = flow.all("failure").getFirst();
        assertThat(flow.run(failure).error()).contains("b.parquet");
        assertThat(Flow.reader(Files.createDirectory(folder.resolve("other")))
                        .run(failure)
                        .error())
                .contains("not under this processor's Directory");
        numbers("b.parquet", 10, 5000);
        assertThat(flow.run(failure).lines()).isEqualTo(rows(10, 5000));
    }

    @Test
    void aFailedPartOfALargeFileIsAllThatIsReadAgain() throws IOException {
        Path file = numbers("a.parquet", 0, 6144);
        byte[] good = Files.readAllBytes(file);
        byte[] bad = good.clone();
        Arrays.fill(bad, (int) LibraryFiles.footer(file).getBlocks().get(1).getStartingPos(), 20_000, (byte) -1);
        Files.write(file, bad);
        Flow flow = Flow.reader(folder, "Work Unit Size", "20 KB").run();
        assertThat(flow.lines()).hasSize(4096);
        Files.write(file, good);
        assertThat(flow.run(flow.one("failure")).lines()).isEqualTo(rows(2048, 4096));
    }

    @Test
    void randomDamageNeverGivesAWrongRow() throws IOException {
        Flow.parquetWriter(folder.resolve("set"), "File", "a.parquet")
                .run(Duck.write(folder.resolve("source.parquet"), new RandomTable(7, 200).select()))
                .succeeded();
        Path file = folder.resolve("set/a.parquet");
        List<String> expected = Flow.read(file);
        byte[] good = Files.readAllBytes(file);
        int pages = (int) LibraryFiles.rawFooter(file).row_groups.getFirst().total_compressed_size;
        Random random = new Random(1);
        for (int i = 0; i < 150; i++) {
            byte[] bad = good.clone();
            int at = random.nextInt(bad.length);
            bad[at] ^= (byte) (1 + random.nextInt(255));
            Files.write(file, bad);
            Flow flow = Flow.reader(file).run();
            assertThat(flow.all("original").size() + flow.errors().size()).isEqualTo(1);
            // Nothing protects a footer, so damage there may give other rows.
            if (at < pages && flow.errors().isEmpty()) {
                assertThat(flow.lines()).isEqualTo(expected);
            }
        }
    }

    @Test
    void whatIsPastALimitIsRefused() throws IOException {
        Path deep = numbers("deep.parquet", 0, 1);
        LibraryFiles.editFooter(
                deep,
                footer ->
                        footer.schema.addAll(1, Collections.nCopies(5000, new SchemaElement("g").setNum_children(1))));
        assertThat(Flow.reader(deep).run().error()).contains("limit of 200 levels");
        try (RandomAccessFile huge =
                new RandomAccessFile(folder.resolve("huge.parquet").toFile(), "rw")) {
            huge.seek(100 << 20);
            huge.writeInt(Integer.reverseBytes(99 << 20));
            huge.write(ParquetFileWriter.MAGIC);
        }
        assertThat(Flow.reader(folder.resolve("huge.parquet")).run().error())
                .contains("The footer takes 99 MB, past the limit of 64 MB");
    }

    @Test
    void lzoPagesAreRead() throws IOException {
        org.apache.parquet.compression.CompressionCodecFactory lzo =
                new CodecFactory(new Configuration(false), 1 << 16) {
                    @Override
                    protected org.apache.hadoop.io.compress.CompressionCodec getCodec(CompressionCodecName name) {
                        return new io.airlift.compress.lzo.LzoCodec();
                    }
                };
        LibraryFiles.write(
                folder.resolve("a.parquet"),
                "required int64 id;",
                writer -> writer.withCodecFactory(lzo).withCompressionCodec(CompressionCodecName.LZO),
                50_000,
                (row, id) -> row.append("id", (long) id));
        assertThat(Flow.read(folder)).isEqualTo(rows(0, 50_000));
    }

    @Test
    void onlyWhatIsNeededIsFetched() throws IOException {
        Path file = LibraryFiles.write(
                folder.resolve("a.parquet"),
                "required int64 sorted; required int64 scattered; required binary kind (STRING); required binary text (STRING);",
                writer -> writer.withPageRowCountLimit(1000)
                        .withRowGroupRowCountLimit(50_000)
                        .withDictionaryEncoding(false)
                        .withDictionaryEncoding("kind", true)
                        .withBloomFilterNDV("scattered", 50_000),
                200_000,
                (row, i) -> row.append("sorted", (long) i)
                        .append("scattered", i * 7919L % 200_003 * 2)
                        .append("kind", i % 2 == 0 ? "a" : "z")
                        .append("text", Integer.toString(i).repeat(20)));
        ToDoubleFunction<String[]> share =
                properties -> Flow.reader(file, properties).run().total("fileset.bytes.read")
                        / (double) file.toFile().length();
        assertThat(share.applyAsDouble(new String[] {"Columns", "sorted"}))
                .as("columns")
                .isLessThan(0.07);
        assertThat(share.applyAsDouble(new String[] {"Row Filter", "sorted = 123456"}))
                .as("statistics and page indexes")
                .isLessThan(0.01);
        assertThat(share.applyAsDouble(new String[] {"Row Filter", "scattered = 200001"}))
                .as("Bloom filters")
                .isLessThan(0.02);
        assertThat(share.applyAsDouble(new String[] {"Row Filter", "kind = 'm'"}))
                .as("dictionaries")
                .isLessThan(0.01);
        assertThat(Flow.read(file, "Row Filter", "sorted = 123456", "Columns", "_row_number, kind"))
                .containsExactly(json("{'_row_number':123456,'kind':'a'}"));
    }
}
