package io.parquetfileset.table;

import io.parquetfileset.filter.RowFilter;
import io.parquetfileset.parquet.ReadOptions;

/** What an index needs to know of a query: the rows that are wanted, and how footers are read. */
public record FileQuery(RowFilter filter, ReadOptions options, int threads) {
    public static FileQuery all(int threads) {
        return new FileQuery(RowFilter.NONE, ReadOptions.DEFAULT, threads);
    }
}
