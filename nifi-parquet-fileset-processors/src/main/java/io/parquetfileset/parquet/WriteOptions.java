package io.parquetfileset.parquet;

import io.parquetfileset.schema.Names;
import java.util.List;
import java.util.Map;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/**
 * How files are encoded. Columns are named as users typed them.
 *
 * @param forOlderReaders whether decimals are bytes of a fixed length, as Hive 2 and 3 and parquet-avro need them, and
 *     dictionaries have the name of their encoding that Impala knew before 4
 */
public record WriteOptions(
        CompressionCodecName codec,
        Map<String, CompressionCodecName> columnCodecs,
        List<String> bloomFilterColumns,
        List<SortKey> sortBy,
        long rowGroupBytes,
        long fileBytes,
        boolean forOlderReaders) {
    public static final WriteOptions DEFAULT =
            new WriteOptions(CompressionCodecName.SNAPPY, Map.of(), List.of(), List.of(), 64L << 20, 512L << 20, false);

    public WriteOptions withOlderReaders() {
        return new WriteOptions(codec, columnCodecs, bloomFilterColumns, sortBy, rowGroupBytes, fileBytes, true);
    }

    /** Nulls come last in either direction. */
    public record SortKey(String column, boolean descending) {}

    /** Fails if an option names a column that is not there. */
    public void requireColumns(Names columns) {
        columnCodecs.keySet().forEach(name -> columns.require(name, "Column Compression"));
        bloomFilterColumns.forEach(name -> columns.require(name, "Bloom Filter Columns"));
        sortBy.forEach(key -> columns.require(key.column(), "Sort By"));
    }
}
