/** S3, on AWS's own client. */
package io.parquetfileset.storage.s3;
