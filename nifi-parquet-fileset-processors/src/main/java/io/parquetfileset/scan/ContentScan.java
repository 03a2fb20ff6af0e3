package io.parquetfileset.scan;

import io.parquetfileset.pattern.PathFacts;
import io.parquetfileset.rows.Rows;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.FileSource;
import io.parquetfileset.storage.RangeReader;
import io.parquetfileset.table.DataFile;
import io.parquetfileset.tasks.ContentCopy;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;

/** A Parquet file that arrives as a stream. Its footer comes last, so it is first copied to private scratch space. */
public final class ContentScan implements Closeable {
    private final ContentCopy copy;
    private final FullScan rows;

    /** {@code advice} is for content that is not Parquet. */
    public ContentScan(InputStream content, Query query, String advice) throws IOException {
        copy = new ContentCopy(content, query.resources());
        try {
            rows = new FullScan(
                    List.of(new DataFile(
                            new Content(copy, advice), new Entry("", false, copy.size(), 0), PathFacts.NONE)),
                    StructType.EMPTY,
                    query);
        } catch (IOException | RuntimeException e) {
            copy.close();
            throw e;
        }
    }

    /** Close their cursor before this. */
    public Rows rows() {
        return rows;
    }

    @Override
    public void close() throws IOException {
        copy.close();
    }

    private record Content(ContentCopy copy, String adviceOnOtherFormats) implements FileSource, RangeReader {
        @Override
        public String describe(String path) {
            return "the FlowFile's content";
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
