/** Lists, reads, creates, publishes and deletes files. Each store has a subpackage, which {@link io.parquetfileset.storage.Stores} finds by scheme. */
package io.parquetfileset.storage;
