package io.parquetfileset.table;

import io.parquetfileset.filter.RowFilter;
import io.parquetfileset.parquet.ReadOptions;
import io.parquetfileset.tasks.Resources;

/** What an index needs to know of a query: the rows that are wanted, and how footers are read. */
public record FileQuery(RowFilter filter, ReadOptions options, Resources resources) {
    public static FileQuery all(Resources resources) {
        return new FileQuery(RowFilter.NONE, ReadOptions.DEFAULT, resources);
    }
}
