/**
 * Lists, reads, creates, publishes and deletes files, and runs such work in parallel. Local disk is on NIO; all else is
 * on Hadoop's FileSystem. May use {@code schema} for its exception.
 */
package io.parquetfileset.storage;
