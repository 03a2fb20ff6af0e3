package io.parquetfileset.table;

import io.parquetfileset.filter.RowFilter;
import io.parquetfileset.parquet.ReadOptions;
import io.parquetfileset.tasks.Resources;
import org.jspecify.annotations.Nullable;

/**
 * What an index needs to know of a query: the rows that are wanted, and how footers are read.
 *
 * @param snapshot the replacing commits to include; null for those that are finished now
 */
public record FileQuery(
        RowFilter filter,
        ReadOptions options,
        Resources resources,
        @Nullable Snapshot snapshot) {
    public static FileQuery all(Resources resources) {
        return new FileQuery(RowFilter.NONE, ReadOptions.DEFAULT, resources, null);
    }

    public FileQuery at(@Nullable Snapshot other) {
        return new FileQuery(filter, options, resources, other);
    }
}
