package io.parquetfileset.write;

import io.parquetfileset.rows.Batch;
import io.parquetfileset.rows.Rows;
import io.parquetfileset.scan.ContentScan;
import io.parquetfileset.scan.Query;
import io.parquetfileset.tasks.Resources;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/** The rows of a FlowFile that is a Parquet file. */
public final class ParquetInputReader implements Input.Reader {
    private final ContentScan scan;
    private final Rows.Cursor<Batch> batches;

    public ParquetInputReader(InputStream content, Resources resources) throws IOException {
        scan = new ContentScan(
                content,
                Query.everything(resources),
                "To write CSV or JSON, set Input Format to Automatic; for Avro, also set a Record Reader.");
        batches = scan.rows().batches();
    }

    @Override
    public Input.@Nullable Chunk next() throws IOException {
        Batch batch = batches.next();
        return batch == null ? null : new Input.Vectors(scan.rows().schema(), batch, null);
    }

    @Override
    public boolean namesAllColumns() {
        return true;
    }

    @Override
    public void close() throws IOException {
        batches.close();
        scan.close();
    }
}
