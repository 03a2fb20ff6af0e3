package io.parquetfileset.write;

import io.parquetfileset.parquet.ReadOptions;
import io.parquetfileset.pattern.PathFacts;
import io.parquetfileset.rows.Batch;
import io.parquetfileset.scan.DataFile;
import io.parquetfileset.scan.FullScan;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.FileSource;
import io.parquetfileset.storage.RangeReader;
import io.parquetfileset.storage.SpillFile;
import io.parquetfileset.storage.StopSignal;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a Parquet file that arrives as a stream. Its footer comes last, so it is first copied to private scratch space. */
public final class ParquetInputReader implements Input.Reader {
    private static final int IN_MEMORY = 1 << 20;

    private final @Nullable SpillFile spill;
    private final FullScan scan;

    public ParquetInputReader(InputStream content, long size, WriteSettings settings, StopSignal stop)
            throws IOException {
        byte[] buffer = content.readNBytes((int) Math.min(size, IN_MEMORY));
        spill = size > IN_MEMORY ? new SpillFile(settings.spillDirectory()) : null;
        try {
            for (int length = buffer.length;
                    spill != null && length > 0;
                    length = content.readNBytes(buffer, 0, buffer.length)) {
                stop.check();
                spill.append(buffer, length);
            }
            scan = new FullScan(
                    List.of(new DataFile(new Content(buffer, spill), new Entry("", false, size, 0), PathFacts.NONE)),
                    StructType.EMPTY,
                    ReadOptions.DEFAULT,
                    settings.threads(),
                    stop);
        } catch (IOException | RuntimeException e) {
            if (spill != null) {
                spill.close();
            }
            throw e;
        }
    }

    @Override
    public Input.@Nullable Chunk next() throws IOException {
        Batch batch = scan.next();
        return batch == null ? null : new Input.Vectors(scan.schema(), batch);
    }

    @Override
    public void close() throws IOException {
        scan.close();
        if (spill != null) {
            spill.close();
        }
    }

    private record Content(byte[] bytes, @Nullable SpillFile spill) implements FileSource, RangeReader {
        @Override
        public String describe(String path) {
            return "the FlowFile's content";
        }

        @Override
        public String adviceOnOtherFormats() {
            return "To write CSV, JSON or Avro, set Input Format to Record Reader.";
        }

        @Override
        public boolean remote() {
            return false;
        }

        @Override
        public RangeReader open(Entry file) {
            return this;
        }

        @Override
        public void read(long position, byte[] into, int offset, int length) throws IOException {
            if (spill != null) {
                spill.read(position, into, offset, length);
            } else {
                System.arraycopy(bytes, (int) position, into, offset, length);
            }
        }

        @Override
        public void close() {}
    }
}
