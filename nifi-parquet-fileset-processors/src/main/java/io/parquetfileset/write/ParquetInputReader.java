package io.parquetfileset.write;

import io.parquetfileset.parquet.ReadOptions;
import io.parquetfileset.pattern.PathFacts;
import io.parquetfileset.rows.Batch;
import io.parquetfileset.scan.FullScan;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.FileSource;
import io.parquetfileset.storage.RangeReader;
import io.parquetfileset.table.DataFile;
import io.parquetfileset.tasks.ContentCopy;
import io.parquetfileset.tasks.Resources;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a Parquet file that arrives as a stream. Its footer comes last, so it is first copied to private scratch space. */
public final class ParquetInputReader implements Input.Reader {
    private final ContentCopy copy;
    private final FullScan scan;

    public ParquetInputReader(InputStream content, long size, Resources resources) throws IOException {
        copy = new ContentCopy(content, size, resources);
        try {
            scan = new FullScan(
                    List.of(new DataFile(new Content(copy), new Entry("", false, size, 0), PathFacts.NONE)),
                    StructType.EMPTY,
                    ReadOptions.DEFAULT,
                    resources);
        } catch (IOException | RuntimeException e) {
            copy.close();
            throw e;
        }
    }

    @Override
    public Input.@Nullable Chunk next() throws IOException {
        Batch batch = scan.next();
        return batch == null ? null : new Input.Vectors(scan.schema(), batch, null);
    }

    @Override
    public boolean namesAllColumns() {
        return true;
    }

    @Override
    public void close() throws IOException {
        scan.close();
        copy.close();
    }

    private record Content(ContentCopy copy) implements FileSource, RangeReader {
        @Override
        public String describe(String path) {
            return "the FlowFile's content";
        }

        @Override
        public String adviceOnOtherFormats() {
            return "To write CSV or JSON, set Input Format to Automatic; for Avro, also set a Record Reader.";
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
            copy.read(position, into, offset, length);
        }

        @Override
        public void close() {}
    }
}
