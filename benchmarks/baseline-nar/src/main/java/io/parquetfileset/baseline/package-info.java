/**
 * The benchmark's stand-ins for NiFi's FetchParquet and PutParquet. Like them, they go through parquet-avro, NiFi's
 * AvroTypeUtil and Hadoop's local file system, a file for each FlowFile.
 */
package io.parquetfileset.baseline;
