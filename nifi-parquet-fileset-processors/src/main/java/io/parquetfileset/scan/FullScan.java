package io.parquetfileset.scan;

import io.parquetfileset.rows.Batch;
import io.parquetfileset.rows.Rows;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.table.DataFile;
import io.parquetfileset.table.Inspected;
import io.parquetfileset.table.Listing;
import java.io.IOException;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Every row of some files. It fails unless it has given as many as their footers count. */
public final class FullScan implements Rows {
    private final UnitScan scan;
    private final long expected;

    /** The columns come in the order of {@code first}, and then as the files add them. {@code query} selects nothing. */
    public FullScan(List<DataFile> files, StructType first, Query query) throws IOException {
        Plan plan = new Plan(Listing.of(files), query, first, false, Plan.Coverage.ALL);
        plan.requireReadable();
        expected = plan.files().stream().mapToLong(Inspected::rows).sum();
        scan = new UnitScan(plan, plan.units().stream().flatMap(List::stream).toList(), Long.MAX_VALUE);
    }

    @Override
    public StructType schema() {
        return scan.schema();
    }

    @Override
    public @Nullable String statedAvroSchema() {
        return scan.statedAvroSchema();
    }

    /** By the footers. */
    public long rows() {
        return expected;
    }

    @Override
    public <T> Cursor<T> map(Function<Batch, T> prepare, int cellBytes) {
        Cursor<T> cursor = scan.map(prepare, cellBytes);
        return new Cursor<>() {
            @Override
            public @Nullable T next() throws IOException {
                T next = scan.nextOrFail(cursor);
                if (next == null && scan.rows() != expected) {
                    throw new FileSetException("A file is corrupt: the footers count %d rows, but %d were read."
                            .formatted(expected, scan.rows()));
                }
                return next;
            }

            @Override
            public void close() {
                cursor.close();
            }
        };
    }
}
