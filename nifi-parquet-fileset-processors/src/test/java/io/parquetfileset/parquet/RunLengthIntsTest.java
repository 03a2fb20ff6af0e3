package io.parquetfileset.parquet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.parquetfileset.rows.ByteSink;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.parquet.bytes.HeapByteBufferAllocator;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridDecoder;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridEncoder;
import org.junit.jupiter.api.Test;

class RunLengthIntsTest {
    /** Runs of every length around the eight at which one is worth storing, between mixed values. */
    private static int[] values(Random random, int width) {
        IntStream.Builder values = IntStream.builder();
        for (int part = random.nextInt(12); part >= 0; part--) {
            int value = (int) (random.nextLong() >>> (64 - width));
            for (int times = random.nextBoolean() ? 1 : 1 + random.nextInt(random.nextInt(8) == 0 ? 700 : 18);
                    times > 0;
                    times--) {
                values.add(value);
            }
        }
        return values.build().toArray();
    }

    private static RunLengthInts reader(byte[] bytes, int width) {
        return new RunLengthInts(
                new Slice(Arrays.copyOf(bytes, bytes.length + ByteSink.SLACK), 0, bytes.length), width);
    }

    private static byte[] written(int width, int... values) {
        ByteSink out = new ByteSink(0);
        RunLengthInts.write(values, 0, values.length, width, out);
        return out.toArray();
    }

    @Test
    void parquetJavaReadsWhatItWritesAtEveryWidth() throws IOException {
        Random random = new Random(1);
        for (int round = 0; round < 3100; round++) {
            int width = 1 + round % 31;
            int[] values = values(random, width);
            RunLengthBitPackingHybridDecoder theirs =
                    new RunLengthBitPackingHybridDecoder(width, new ByteArrayInputStream(written(width, values)));
            int[] read = new int[values.length];
            for (int i = 0; i < read.length; i++) {
                read[i] = theirs.readInt();
            }
            assertThat(read).as("round %d", round).isEqualTo(values);
        }
    }

    @Test
    void readsWhatParquetJavaWritesInPiecesOfAnySize() throws IOException {
        Random random = new Random(2);
        for (int round = 0; round < 3200; round++) {
            int width = 1 + round % 32;
            int[] values = values(random, width);
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            try (RunLengthBitPackingHybridEncoder theirs =
                    new RunLengthBitPackingHybridEncoder(width, 64, 1 << 20, new HeapByteBufferAllocator())) {
                for (int value : values) {
                    theirs.writeInt(value);
                }
                theirs.toBytes().writeAllTo(bytes);
            }
            RunLengthInts ours = reader(bytes.toByteArray(), width);
            int[] read = new int[values.length];
            int done = 0;
            while (done < read.length) {
                int count = 1 + random.nextInt(Math.min(40, read.length - done));
                ours.read(read, done, count);
                done += count;
            }
            assertThat(read).as("round %d", round).isEqualTo(values);
        }
    }

    @Test
    void dataThatIsCutShortIsCorrupt() {
        for (int[] values : List.of(IntStream.range(0, 16).toArray(), new int[16])) {
            byte[] whole = written(9, values);
            for (int length = 0; length < whole.length; length++) {
                RunLengthInts cut = reader(Arrays.copyOf(whole, length), 9);
                assertThatThrownBy(() -> cut.read(new int[16], 0, 16))
                        .hasMessageContaining("ends before its values do");
            }
        }
        assertThatThrownBy(() -> reader(new byte[4], 33)).hasMessageContaining("impossible bit width");
    }

    @Test
    void aRunIsSteppedOverOnlyIfItHoldsAllThatIsAskedFor() {
        RunLengthInts levels = reader(written(1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 0, 1), 1);
        assertThat(levels.skipRunOf(0, 2)).isFalse();
        assertThat(levels.skipRunOf(1, 11)).isFalse();
        assertThat(levels.skipRunOf(1, 9)).isTrue();
        int[] rest = new int[3];
        levels.read(rest, 0, 3);
        assertThat(rest).containsExactly(1, 0, 1);
    }

    @Test
    void repetitionLevelsCountTheRowsThatTheyStart() {
        assertThat(reader(written(2, 0, 1, 2, 0, 0, 1), 2).rowsStarted(6)).isEqualTo(3);
        assertThat(reader(written(2, 1, 0, 0), 2).rowsStarted(3)).isEqualTo(-1);
    }
}
