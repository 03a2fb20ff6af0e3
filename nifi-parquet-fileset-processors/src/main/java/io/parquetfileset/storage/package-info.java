/**
 * Lists, reads, creates, publishes and deletes files, and runs such work in parallel. Local disk is on NIO, S3 on AWS's
 * client, and all else on Hadoop's FileSystem.
 */
package io.parquetfileset.storage;
