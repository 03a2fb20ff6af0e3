package io.parquetfileset.storage.s3;

import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.storage.Access;
import io.parquetfileset.storage.AwsSession;
import io.parquetfileset.storage.Clients;
import io.parquetfileset.storage.Credentials;
import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.Location;
import io.parquetfileset.storage.RangeReader;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.tasks.StopDeadline;
import io.parquetfileset.tasks.Workers;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.S3Exception;

/**
 * S3, on AWS's own client. A file system layer would add requests to every call to keep up the look of folders; here a
 * read is one GET, and a listing can cover many folders.
 */
public record S3Storage(
        Location location, Access access, @Nullable Queue<String> laterDeletions) implements Storage {
    private static final Clients<S3Connector> CLIENTS = new Clients<>();

    interface Request<T> {
        T send(S3Client s3, String bucket, String key) throws IOException;
    }

    public S3Storage {
        if (location.authority().isEmpty()) {
            throw new FileSetException(
                    "[%s] names no bucket. Write s3://bucket/folder.".formatted(location.describe("")));
        }
        if (access.credentials() == null
                ? access.hadoopResources().isEmpty()
                : !(access.credentials() instanceof Credentials.S3)) {
            throw new FileSetException(
                    "[%s] needs an S3StorageCredentials service in Storage Credentials, or fs.s3a settings in Hadoop Configuration Resources."
                            .formatted(location.describe("")));
        }
    }

    public S3Storage(Location location, Access access) {
        this(location, access, null);
    }

    /** Such a bucket lists its keys in no order, and takes no Content-MD5. */
    static boolean isDirectoryBucket(String bucket) {
        return bucket.endsWith("--x-s3");
    }

    @Override
    public String describe(String path) {
        return location.describe(path);
    }

    @Override
    public boolean remote() {
        return true;
    }

    <T> T send(String path, Request<T> request) throws IOException {
        return StopDeadline.remote(() -> sendNow(path, request));
    }

    private <T> T sendNow(String path, Request<T> request) throws IOException {
        String bucket = location.authority();
        // A setting that is added may be the one that asks for encryption.
        List<Long> edited = access.hadoopResources().stream()
                .map(file -> new File(file).lastModified())
                .toList();
        try (Clients<S3Connector>.Lease lease =
                CLIENTS.lease(List.of(access, bucket, edited), () -> new S3Connector(access, bucket))) {
            return request.send(lease.client.s3, bucket, location.resolve(path));
        } catch (AwsServiceException e) {
            String code = AwsSession.codeOf(e);
            if (!(e instanceof S3Exception)) {
                throw access.explain(
                        describe(path),
                        new IOException(code + " " + e.getMessage()),
                        "Check the role, and whom it trusts.");
            }
            if (e.statusCode() == 404 && !code.equals("NoSuchBucket")) {
                throw new NoSuchFileException(describe(path));
            }
            if (e.statusCode() == 412) {
                throw new FileAlreadyExistsException(describe(path));
            }
            IOException fault = access.explain(
                    describe(path),
                    new IOException(code + " " + e.getMessage()),
                    e.statusCode() == 404
                            ? "Check the bucket's name."
                            : e.statusCode() >= 500 || e.statusCode() == 409
                                    ? "Try again later."
                                    : "Check the keys, the role and Region in Storage Credentials, and the bucket's policy.");
            throw e.statusCode() == 403 ? new AccessDeniedException(null, null, fault.getMessage()) : fault;
        } catch (SdkException e) {
            throw access.explain(describe(path), e, "Check the credentials, Endpoint and Region, and the network.");
        }
    }

    /** Whoever may list only some prefixes is told that a missing object is forbidden. */
    <T> T sendAbout(String path, Request<T> request) throws IOException {
        // It may have been made between the refusal and the listing, and a mark may come and go more than once.
        for (int attempt = 1; ; attempt++) {
            try {
                return send(path, request);
            } catch (AccessDeniedException denied) {
                if (attempt == 3 || isDirectoryBucket(location.authority())) {
                    throw denied;
                }
                if (!location.resolve(path).equals(listing().firstKey(path, location.resolve(path)))) {
                    throw new NoSuchFileException(describe(path));
                }
            }
        }
    }

    @Override
    public @Nullable Entry stat(String path) throws IOException {
        // The root is most often a folder, and only a listing's reply says why it was refused.
        if (path.isEmpty()) {
            try {
                return listing().isFolder(path) ? new Entry(path, true, 0, 0) : head(path);
            } catch (AccessDeniedException mayStillRead) {
                try {
                    if (head(path) instanceof Entry file) {
                        return file;
                    }
                } catch (AccessDeniedException e) {
                    mayStillRead.addSuppressed(e);
                }
                throw mayStillRead;
            }
        }
        Entry file = head(path);
        return file != null || !listing().isFolder(path) ? file : new Entry(path, true, 0, 0);
    }

    @Override
    public boolean has(String path, boolean folder) throws IOException {
        return folder ? listing().isFolder(path) : head(path) != null;
    }

    @Override
    public @Nullable Storage parent() {
        return location.parent() instanceof Location parent ? new S3Storage(parent, access) : null;
    }

    @Override
    public Storage resolved(String path) {
        return new S3Storage(location.below(path), access);
    }

    /** A key can be an object and a prefix at once. */
    @Override
    public void requireFolder(String path) {}

    private @Nullable Entry head(String path) throws IOException {
        try {
            HeadObjectResponse object = location.resolve(path).isEmpty()
                    ? null
                    : sendAbout(
                            path,
                            (s3, bucket, key) -> s3.headObject(request -> request.bucket(bucket)
                                    .key(key)
                                    .overrideConfiguration(call -> call.apiCallTimeout(AwsSession.DEADLINE))));
            return object == null ? null : file(path, object.contentLength(), object.lastModified());
        } catch (NoSuchFileException e) {
            return null;
        }
    }

    /** Listings may have milliseconds, but other replies never do. */
    static Entry file(String path, long size, Instant modified) {
        return new Entry(path, false, size, modified.getEpochSecond() * 1000);
    }

    private S3Listing listing() {
        return new S3Listing(this, location);
    }

    @Override
    public List<Entry> list(String folder, Predicate<String> wanted) throws IOException {
        return listing().list(folder, wanted);
    }

    @Override
    public @Nullable Map<String, List<Entry>> listRecursively(List<String> siblings) throws IOException {
        return isDirectoryBucket(location.authority()) ? null : listing().listRecursively(siblings);
    }

    @Override
    public RangeReader open(Entry file) {
        return new S3RangeReader(this, file);
    }

    @Override
    public OutputStream create(String path) {
        return new S3Upload(this, path);
    }

    /** An object is durable once its upload has been answered. */
    @Override
    public void force(Collection<String> paths) {}

    @Override
    public void move(String from, String to) throws IOException {
        try {
            sendAbout(
                    from,
                    (s3, bucket, key) -> s3.copyObject(request -> request.sourceBucket(bucket)
                            .sourceKey(key)
                            .destinationBucket(bucket)
                            .destinationKey(location.resolve(to))));
        } catch (IOException e) {
            // Another tool's file can be too large for one request.
            if (!(FileSetException.explain(e).contains("InvalidRequest")
                    && head(from) instanceof Entry source
                    && source.size() > S3Upload.MAX_BYTES)) {
                throw e;
            }
            new S3Upload(this, to).copy(location.resolve(from), source.size());
        }
        delete(from);
    }

    /** Not every store can make a copy conditional, so the bytes are streamed down and up again. */
    @Override
    public boolean moveIfAbsent(String from, String to) throws IOException {
        if (head(to) != null) {
            return false;
        }
        Entry source = head(from);
        if (source == null) {
            throw new NoSuchFileException(describe(from));
        }
        if (!new S3Upload(this, to).copyIfAbsent(location.resolve(from), source.size())) {
            return false;
        }
        delete(from);
        return true;
    }

    @Override
    public <T> void changeEach(List<T> items, int parallelism, Change<T> change) throws IOException {
        Queue<String> deletions = new ConcurrentLinkedQueue<>();
        S3Storage patient = new S3Storage(location, access, deletions);
        Workers.forEach(items, parallelism, item -> change.make(patient, item));
        BatchedDeletions.delete(this, List.copyOf(deletions));
    }

    @Override
    public void delete(String path) throws IOException {
        if (laterDeletions != null) {
            laterDeletions.add(path);
            return;
        }
        send(
                path,
                (s3, bucket, key) -> s3.deleteObject(request -> request.bucket(bucket)
                        .key(key)
                        .overrideConfiguration(call -> call.apiCallTimeout(AwsSession.DEADLINE))));
    }
}
