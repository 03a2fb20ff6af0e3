package io.parquetfileset.storage.hadoop;

import io.parquetfileset.storage.Access;
import io.parquetfileset.storage.ChangedFileException;
import io.parquetfileset.storage.Clients;
import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.KerberosLogin;
import io.parquetfileset.storage.Location;
import io.parquetfileset.storage.RangeReader;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.tasks.StopDeadline;
import io.parquetfileset.tasks.Workers;
import java.io.Closeable;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Predicate;
import org.apache.hadoop.fs.CreateFlag;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/** A store that is reached through Hadoop's FileSystem. Every call, on whatever thread, runs as the connector's user. */
public record HadoopStorage(Location location, Access access, HadoopConnector connector) implements Storage {
    private static final Clients<FileSystem> CLIENTS = new Clients<>();
    private static final Duration FIRST_CONTACT = Duration.ofSeconds(25);

    private interface Call<T> {
        T run(FileSystem fileSystem) throws IOException;
    }

    @Override
    public String describe(String path) {
        return location.describe(path);
    }

    @Override
    public boolean remote() {
        return true;
    }

    @Override
    public int parallelism(int threads) {
        return 16;
    }

    @Override
    public @Nullable Storage parent() {
        return location.parent() instanceof Location parent ? new HadoopStorage(parent, access, connector) : null;
    }

    @Override
    public Storage resolved(String path) {
        return new HadoopStorage(location.below(path), access, connector);
    }

    @Override
    public boolean allowsFinalDot() {
        return connector.allowsFinalDot();
    }

    private Path resolve(String path) {
        return new Path(null, null, "/" + location.resolve(path));
    }

    private Clients<FileSystem>.Lease lease() throws IOException {
        return StopDeadline.remote(() -> CLIENTS.lease(List.of(location.root(), access), this::connect));
    }

    /** A file system starts happily with wrong settings, and its own retries then outlast anyone's patience. */
    private FileSystem connect() throws IOException {
        CompletableFuture<FileSystem> connected = new CompletableFuture<>();
        Workers.execute(() -> {
            try {
                KerberosLogin.runAs(connector.user(), () -> {
                    FileSystem fileSystem = connector.open();
                    try {
                        fileSystem.exists(resolve(""));
                        connected.complete(fileSystem);
                    } finally {
                        if (connected.state() != Future.State.SUCCESS) {
                            fileSystem.close();
                        }
                    }
                    return fileSystem;
                });
            } catch (IOException | RuntimeException | LinkageError e) {
                connected.completeExceptionally(e);
            }
        });
        try {
            return Workers.result(connected.orTimeout(FIRST_CONTACT.toSeconds(), TimeUnit.SECONDS));
        } catch (IOException | RuntimeException e) {
            connected.completeExceptionally(e);
            throw access.explain(
                    describe(""),
                    connected.exceptionNow() instanceof TimeoutException
                            ? new IOException("No answer within " + FIRST_CONTACT.toSeconds() + " seconds")
                            : e,
                    connector.remedy());
        }
    }

    private <T> T call(String path, Call<T> call) throws IOException {
        return StopDeadline.remote(() -> {
            try (Clients<FileSystem>.Lease lease = lease()) {
                return call(path, lease, call);
            }
        });
    }

    private <T> T call(String path, Clients<FileSystem>.Lease lease, Call<T> call) throws IOException {
        return StopDeadline.remote(() -> asUser(path, lease.client, call));
    }

    private void release(String path, Clients<FileSystem>.Lease lease, Closeable stream) throws IOException {
        StopDeadline.release(() -> {
            try (lease) {
                return asUser(path, lease.client, unused -> {
                    stream.close();
                    return path;
                });
            }
        });
    }

    private <T> T asUser(String path, FileSystem fileSystem, Call<T> call) throws IOException {
        try {
            return KerberosLogin.runAs(connector.user(), () -> call.run(fileSystem));
        } catch (FileNotFoundException e) {
            throw new NoSuchFileException(describe(path));
        } catch (IOException | RuntimeException e) {
            IOException fault = access.explain(describe(path), e, connector.remedy());
            throw isRefusal(e) ? new AccessDeniedException(null, null, fault.getMessage()) : fault;
        }
    }

    private boolean isRefusal(Exception fault) {
        return fault instanceof org.apache.hadoop.security.AccessControlException
                || fault instanceof AccessDeniedException
                || connector.httpStatus(fault) == 403;
    }

    private Entry entry(String path, FileStatus status) {
        return new Entry(
                path,
                status.isDirectory(),
                status.getLen(),
                status.getModificationTime(),
                connector.tag(status),
                false);
    }

    @Override
    public @Nullable Entry stat(String path) throws IOException {
        try {
            return entry(path, call(path, fileSystem -> fileSystem.getFileStatus(resolve(path))));
        } catch (NoSuchFileException e) {
            return null;
        }
    }

    @Override
    public List<Entry> list(String folder, Predicate<String> wanted) throws IOException {
        return call(folder, fileSystem -> {
            List<Entry> entries = new ArrayList<>();
            // On Azure's blob endpoint a folder can come twice, as its marker and as a prefix.
            Set<String> folders = new HashSet<>();
            org.apache.hadoop.fs.RemoteIterator<FileStatus> children = fileSystem.listStatusIterator(resolve(folder));
            while (children.hasNext()) {
                FileStatus status = children.next();
                String name = status.getPath().getName();
                if (!(status.isDirectory() && folders.contains(name)) && wanted.test(name)) {
                    entries.add(entry(Entry.join(folder, name), status));
                    if (status.isDirectory()) {
                        folders.add(name);
                    }
                }
            }
            return entries;
        });
    }

    @Override
    public @Nullable Map<String, List<Entry>> listRecursively(List<String> siblings) throws IOException {
        String parent = Entry.parentOf(siblings.getFirst());
        int skipped = location.path().isEmpty() ? 1 : location.path().length() + 2;
        return call(
                        parent,
                        fileSystem -> Optional.ofNullable(connector.listRecursively(
                                fileSystem,
                                resolve(parent),
                                siblings,
                                status ->
                                        entry(status.getPath().toUri().getPath().substring(skipped), status))))
                .orElse(null);
    }

    @Override
    public RangeReader open(Entry file) throws IOException {
        String path = file.path();
        Clients<FileSystem>.Lease lease = lease();
        try {
            FileStatus status =
                    connector.statusOf(lease.client.makeQualified(resolve(path)), file) instanceof FileStatus listed
                            ? listed
                            : call(path, lease, fileSystem -> fileSystem.getFileStatus(resolve(path)));
            if (!file.isStill(entry(path, status))) {
                throw new ChangedFileException();
            }
            FSDataInputStream in = call(
                    path,
                    lease,
                    fileSystem -> Workers.result(fileSystem
                            .openFile(status.getPath())
                            .withFileStatus(status)
                            .opt("fs.azure.buffered.pread.disable", "true")
                            .build()));
            return new RangeReader() {
                @Override
                public void read(long position, byte[] into, int offset, int length) throws IOException {
                    boolean same = call(path, lease, unused -> {
                        try {
                            in.readFully(position, into, offset, length);
                            return true;
                        } catch (IOException e) {
                            if (connector.httpStatus(e) == 412) {
                                return false;
                            }
                            throw e;
                        }
                    });
                    if (!same) {
                        throw stat(path) == null ? new NoSuchFileException(describe(path)) : new ChangedFileException();
                    }
                }

                @Override
                public void close() throws IOException {
                    release(path, lease, in);
                }
            };
        } catch (IOException | RuntimeException e) {
            lease.close();
            throw e;
        }
    }

    @Override
    public OutputStream create(String path) throws IOException {
        Clients<FileSystem>.Lease lease = lease();
        try {
            FSDataOutputStream out = call(
                    path,
                    lease,
                    fileSystem -> location.scheme().equals("hdfs")
                            ? fileSystem.create(
                                    resolve(path),
                                    org.apache.hadoop.fs.permission.FsPermission.getFileDefault(),
                                    EnumSet.of(CreateFlag.CREATE, CreateFlag.OVERWRITE, CreateFlag.SYNC_BLOCK),
                                    65_536,
                                    fileSystem.getDefaultReplication(resolve(path)),
                                    fileSystem.getDefaultBlockSize(resolve(path)),
                                    null)
                            : fileSystem.create(resolve(path)));
            return new OutputStream() {
                @Override
                public void write(int value) throws IOException {
                    write(new byte[] {(byte) value}, 0, 1);
                }

                @Override
                public void write(byte[] bytes, int start, int length) throws IOException {
                    call(path, lease, unused -> {
                        out.write(bytes, start, length);
                        return path;
                    });
                }

                @Override
                public void close() throws IOException {
                    release(path, lease, out);
                }
            };
        } catch (IOException | RuntimeException e) {
            lease.close();
            throw e;
        }
    }

    /** Closing has done it: HDFS is asked to sync each block, and the other stores answer only once the data is safe. */
    @Override
    public void force(Collection<String> paths) {}

    @Override
    public void move(String from, String to) throws IOException {
        if (!moveIfAbsent(from, to)) {
            throw new java.nio.file.FileAlreadyExistsException(describe(to));
        }
    }

    @Override
    public boolean moveIfAbsent(String from, String to) throws IOException {
        return call(from, fileSystem -> {
            // Renaming onto a folder would move the file into it.
            if (fileSystem.exists(resolve(to))) {
                return false;
            }
            fileSystem.mkdirs(resolve(to).getParent());
            boolean moved = fileSystem.rename(resolve(from), resolve(to));
            if (!moved && !fileSystem.exists(resolve(to))) {
                throw fileSystem.exists(resolve(from))
                        ? new IOException("It cannot be renamed to " + describe(to))
                        : new FileNotFoundException();
            }
            return moved;
        });
    }

    @Override
    public void delete(String path) throws IOException {
        call(path, fileSystem -> {
            if (!fileSystem.delete(resolve(path), false) && fileSystem.exists(resolve(path))) {
                throw new IOException("It cannot be deleted");
            }
            return path;
        });
    }
}
