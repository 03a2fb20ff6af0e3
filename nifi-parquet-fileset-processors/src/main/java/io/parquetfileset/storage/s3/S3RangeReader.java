package io.parquetfileset.storage.s3;

import io.parquetfileset.storage.ChangedFileException;
import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.RangeReader;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import software.amazon.awssdk.core.exception.RetryableException;
import software.amazon.awssdk.services.s3.model.GetObjectRequest;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;

/** An object as it was listed. Each range is one request, whose reply shows whether the object is still that one. */
record S3RangeReader(S3Storage storage, Entry file) implements RangeReader {
    @Override
    public void read(long position, byte[] into, int offset, int length) throws IOException {
        GetObjectRequest.Builder range =
                GetObjectRequest.builder().range("bytes=" + position + "-" + (position + length - 1));
        boolean same = length == 0
                || storage.sendAbout(
                        file.path(),
                        (s3, bucket, key) -> s3.getObject(
                                range.bucket(bucket).key(key).build(),
                                (reply, body) -> receive(reply, body, into, offset, length)));
        if (!same) {
            throw new ChangedFileException();
        }
    }

    private boolean receive(GetObjectResponse reply, InputStream body, byte[] into, int offset, int length) {
        try {
            if (reply.contentLength() == length && body.readNBytes(into, offset, length) < length) {
                throw new EOFException("The reply ends early");
            }
        } catch (IOException e) {
            throw RetryableException.create("The reply broke off", e);
        }
        long size = reply.contentRange() == null
                ? reply.contentLength()
                : Long.parseLong(reply.contentRange().replaceFirst(".*/", ""));
        return reply.contentLength() == length && file.isStill(S3Storage.file(file.path(), size, reply.lastModified()));
    }

    @Override
    public void close() {}
}
