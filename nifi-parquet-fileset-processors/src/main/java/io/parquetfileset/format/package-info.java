/** Rows to and from JSON Lines, CSV, Parquet content and NiFi records. */
package io.parquetfileset.format;
