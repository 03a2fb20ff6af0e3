package io.parquetfileset.processors;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.parquetfileset.parquet.FileLayout;
import io.parquetfileset.parquet.Footer;
import io.parquetfileset.parquet.ParquetOutput;
import io.parquetfileset.parquet.WriteOptions;
import io.parquetfileset.rows.DeclaredTypes;
import io.parquetfileset.scan.ContentScan;
import io.parquetfileset.scan.Query;
import io.parquetfileset.schema.Column;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.tasks.Resources;
import io.parquetfileset.tasks.Workers;
import io.parquetfileset.text.ScalarText;
import io.parquetfileset.text.TextOutput;
import io.parquetfileset.write.SingleFile;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/**
 * Writes and reads a few rows in memory, once and in the background, so that the first FlowFile after a start does not wait
 * for two thousand classes to load.
 */
final class Rehearsal {
    private static final AtomicBoolean STARTED = new AtomicBoolean();
    private static final int ROWS = 16;

    private Rehearsal() {}

    static void start() {
        if (!STARTED.getAndSet(true)) {
            Workers.execute(new FutureTask<>(Rehearsal::perform));
        }
    }

    /** Returns the rows as JSON Lines. No codec is used, so that a fault of its native code is met by a run, which reports it. */
    static String perform() throws IOException {
        Resources resources = Resources.of(1);
        StructType schema =
                new StructType(List.of(new Column("n", ColumnType.INT64), new Column("text", ColumnType.STRING)));
        WriteOptions plain = new WriteOptions(
                CompressionCodecName.UNCOMPRESSED,
                Map.of(),
                List.of(),
                List.of(),
                Long.MAX_VALUE,
                Long.MAX_VALUE,
                false);
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        try (SingleFile writer = new SingleFile(
                schema, DeclaredTypes.NONE, ZoneOffset.UTC, new FileLayout(schema, plain), file, resources)) {
            for (long row = 0; row < ROWS; row++) {
                writer.add(new Object[] {row, "same"}, 0);
            }
            writer.finish(
                    ParquetOutput.entries("", new Footer.WriterEntries(schema.select(new int[] {0}), null, 0, false)));
        }
        ByteArrayOutputStream lines = new ByteArrayOutputStream();
        try (ContentScan scan =
                new ContentScan(new ByteArrayInputStream(file.toByteArray()), Query.everything(resources), "")) {
            TextOutput.jsonLines(new ScalarText(ZoneOffset.UTC, null)).write(scan.rows(), lines);
        }
        return lines.toString(UTF_8);
    }
}
