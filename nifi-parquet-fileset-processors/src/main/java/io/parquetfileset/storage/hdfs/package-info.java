/** HDFS over RPC or HTTP. */
package io.parquetfileset.storage.hdfs;
