package io.parquetfileset.scan;

import io.parquetfileset.parquet.ReadOptions;
import io.parquetfileset.rows.Batch;
import io.parquetfileset.rows.Rows;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.table.DataFile;
import io.parquetfileset.table.Inspected;
import io.parquetfileset.table.Listing;
import io.parquetfileset.tasks.Resources;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Every stored row of some files, for a rewrite. It fails unless it has given as many as their footers count. */
public final class FullScan implements AutoCloseable {
    private final UnitScan scan;
    private final Rows.Cursor<Batch> batches;
    private final long expected;

    /** The columns come in the order of {@code first}, and then as the files add them. */
    public FullScan(List<DataFile> files, StructType first, ReadOptions options, Resources resources)
            throws IOException {
        Plan plan = new Plan(Listing.of(files), Query.everything(options, resources), first, false, Plan.Coverage.ALL);
        plan.requireReadable();
        expected = plan.files().stream().mapToLong(Inspected::rows).sum();
        scan = new UnitScan(plan, plan.units().stream().flatMap(List::stream).toList(), Long.MAX_VALUE);
        batches = scan.batches();
    }

    public StructType schema() {
        return scan.schema();
    }

    /** By the footers. */
    public long rows() {
        return expected;
    }

    /** Null at the end. */
    public @Nullable Batch next() throws IOException {
        Batch batch = scan.nextOrFail(batches);
        if (batch == null && scan.rows() != expected) {
            throw new FileSetException(
                    "A file is corrupt: the footers count %d rows, but %d were read.".formatted(expected, scan.rows()));
        }
        return batch;
    }

    @Override
    public void close() {
        batches.close();
    }
}
