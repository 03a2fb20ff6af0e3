/**
 * Decodes and encodes one Parquet file. parquet-java supplies the metadata, the file layout, statistics, indexes, Bloom
 * filters and the value readers; plain and dictionary pages are moved in bulk here, a vector at a time.
 */
package io.parquetfileset.parquet;
