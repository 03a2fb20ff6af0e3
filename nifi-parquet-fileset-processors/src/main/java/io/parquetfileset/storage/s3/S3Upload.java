package io.parquetfileset.storage.s3;

import io.parquetfileset.rows.ByteSink;
import io.parquetfileset.tasks.StopDeadline;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.FileAlreadyExistsException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;
import software.amazon.awssdk.services.s3.model.S3Exception;
import software.amazon.awssdk.utils.Md5Utils;

/** One PUT for a small object, and parts for a large one. Nothing appears until it is closed, and a fault aborts it. */
final class S3Upload extends OutputStream {
    static final String CONTENT_TYPE = "application/octet-stream";
    private static final int PART_BYTES = 8 << 20;
    /** The most that S3 copies in one request, which is how a staged file is published. */
    static final long MAX_BYTES = 5L << 30;

    private static final long COPIED_PART_BYTES = 1L << 30;

    private final S3Storage storage;
    private final String path;

    private final ByteSink pending = new ByteSink(0);
    private final List<CompletedPart> parts = new ArrayList<>();
    private @Nullable String upload;
    private long size;
    private boolean ended;

    S3Upload(S3Storage storage, String path) {
        this.storage = storage;
        this.path = path;
    }

    @Override
    public void write(int value) throws IOException {
        write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int start, int length) throws IOException {
        try {
            size += length;
            if (ended || size > MAX_BYTES) {
                throw new IOException(
                        ended ? "The upload has ended" : "A file on S3 is limited to 5 GB. Lower Max File Size");
            }
            int done = 0;
            while (done < length) {
                int piece = Math.min(length - done, PART_BYTES - pending.size());
                pending.put(bytes, start + done, piece);
                done += piece;
                if (pending.size() == PART_BYTES) {
                    sendPart();
                }
            }
        } catch (IOException e) {
            abort();
            throw e;
        }
    }

    private RequestBody body() {
        return RequestBody.fromContentProvider(
                () -> new ByteArrayInputStream(pending.array(), 0, pending.size()), pending.size(), CONTENT_TYPE);
    }

    /** A bucket with Object Lock takes no upload without it. */
    private @Nullable String digest() throws IOException {
        return S3Storage.isDirectoryBucket(storage.location().authority())
                ? null
                : Md5Utils.md5AsBase64(new ByteArrayInputStream(pending.array(), 0, pending.size()));
    }

    /** Makes it a copy of another key in its bucket, unless it exists. The digest costs a download, and is sent on demand. */
    boolean copyIfAbsent(String source, long bytes) throws IOException {
        try {
            storage.send(path, (s3, bucket, key) -> {
                try (Download content = new Download(s3, bucket, source)) {
                    PutObjectRequest.Builder request =
                            PutObjectRequest.builder().bucket(bucket).key(key).ifNoneMatch("*");
                    RequestBody body = RequestBody.fromContentProvider(content, bytes, CONTENT_TYPE);
                    try {
                        return s3.putObject(request.build(), body);
                    } catch (S3Exception e) {
                        if (!String.valueOf(e.getMessage()).contains("Content-MD5")) {
                            throw e;
                        }
                        return s3.putObject(
                                request.contentMD5(Md5Utils.md5AsBase64(content.newStream()))
                                        .build(),
                                body);
                    }
                }
            });
            return true;
        } catch (FileAlreadyExistsException e) {
            return false;
        }
    }

    /** Makes it a copy of another key in its bucket, and closes it. */
    void copy(String source, long bytes) throws IOException {
        try {
            for (long at = 0; at < bytes; at += COPIED_PART_BYTES) {
                int number = nextPart();
                String range = "bytes=" + at + "-" + (Math.min(at + COPIED_PART_BYTES, bytes) - 1);
                String tag = storage.send(
                        path,
                        (s3, bucket, key) -> s3.uploadPartCopy(request -> request.sourceBucket(bucket)
                                        .sourceKey(source)
                                        .copySourceRange(range)
                                        .destinationBucket(bucket)
                                        .destinationKey(key)
                                        .uploadId(upload)
                                        .partNumber(number))
                                .copyPartResult()
                                .eTag());
                parts.add(CompletedPart.builder().partNumber(number).eTag(tag).build());
            }
            close();
        } finally {
            abort();
        }
    }

    private int nextPart() throws IOException {
        if (upload == null) {
            upload = storage.send(
                    path,
                    (s3, bucket, key) -> s3.createMultipartUpload(
                                    request -> request.bucket(bucket).key(key))
                            .uploadId());
        }
        return parts.size() + 1;
    }

    private void sendPart() throws IOException {
        int number = nextPart();
        String digest = digest();
        String tag = storage.send(
                path,
                (s3, bucket, key) -> s3.uploadPart(
                                request -> request.bucket(bucket)
                                        .contentMD5(digest)
                                        .key(key)
                                        .uploadId(upload)
                                        .partNumber(number),
                                body())
                        .eTag());
        parts.add(CompletedPart.builder().partNumber(number).eTag(tag).build());
        pending.resize(0);
    }

    @Override
    public void close() throws IOException {
        if (ended) {
            return;
        }
        try {
            if (upload == null) {
                String digest = digest();
                storage.send(
                        path,
                        (s3, bucket, key) -> s3.putObject(
                                request -> request.bucket(bucket).key(key).contentMD5(digest), body()));
            } else {
                if (pending.size() > 0) {
                    sendPart();
                }
                storage.send(
                        path,
                        (s3, bucket, key) -> s3.completeMultipartUpload(request -> request.bucket(bucket)
                                .key(key)
                                .uploadId(upload)
                                .multipartUpload(all -> all.parts(parts))));
                upload = null;
            }
        } finally {
            abort();
        }
    }

    /** Drops whatever has not been completed. */
    void abort() {
        String open = upload;
        ended = true;
        upload = null;
        try {
            if (open != null) {
                StopDeadline.release(() -> storage.send(
                        path,
                        (s3, bucket, key) -> s3.abortMultipartUpload(
                                request -> request.bucket(bucket).key(key).uploadId(open))));
            }
        } catch (IOException ignored) {
            // The first fault is the one to report; a lifecycle rule removes what stays.
        }
    }
}
