/** What the stores that are reached through Hadoop's FileSystem share. */
package io.parquetfileset.storage.hadoop;
