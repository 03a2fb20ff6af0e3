package io.parquetfileset.storage.local;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.storage.ChangedFileException;
import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.RangeReader;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.tasks.SpillFile;
import io.parquetfileset.tasks.Workers;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Local disk, on NIO. */
public final class LocalStorage implements Storage {
    /** Forcing waits for the disk, not for a core, and file systems join concurrent requests. */
    private static final int FORCING_THREADS = 32;

    private static final boolean WINDOWS = File.separatorChar == '\\';

    private final String root;

    public LocalStorage(String root) {
        this.root = text(
                path(root.startsWith("/") || WINDOWS ? root : text(Path.of("").toAbsolutePath()) + "/" + root)
                        .toAbsolutePath()
                        .normalize());
    }

    /** Names go through a URI unless they are ASCII, which makes them UTF-8 on disk whatever the JVM's locale. */
    private static Path path(String absolute) {
        if (WINDOWS || isAscii(absolute)) {
            return Path.of(absolute);
        }
        return Path.of(URI.create("file://"
                + URLEncoder.encode(absolute, UTF_8).replace("+", "%20").replace("%2F", "/")));
    }

    private static String text(Path path) {
        String text = path.toString();
        return WINDOWS || isAscii(text)
                ? text.replace(File.separatorChar, '/')
                : path.toUri().getPath().replaceFirst("/$", "");
    }

    private static boolean isAscii(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) > 127) {
                return false;
            }
        }
        return true;
    }

    private Path resolve(String path) {
        return path(describe(path));
    }

    @Override
    public String describe(String path) {
        return root.endsWith("/") ? root + path : Entry.join(root, path);
    }

    @Override
    public boolean remote() {
        return false;
    }

    @Override
    public @Nullable Entry stat(String path) throws IOException {
        return entry(path, resolve(path));
    }

    private static @Nullable Entry entry(String path, Path file) throws IOException {
        try {
            BasicFileAttributes own = Files.readAttributes(file, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
            if (own.isSymbolicLink() && !Files.exists(file)) {
                // A broken link is listed, so that reading it fails in plain sight.
                return new Entry(path, false, 1, 0).asLinked();
            }
            BasicFileAttributes attributes =
                    own.isSymbolicLink() ? Files.readAttributes(file, BasicFileAttributes.class) : own;
            return attributes.isOther()
                    ? null
                    : new Entry(
                            path,
                            attributes.isDirectory(),
                            attributes.size(),
                            attributes.lastModifiedTime().toMillis(),
                            null,
                            own.isSymbolicLink());
        } catch (NoSuchFileException e) {
            return null;
        }
    }

    @Override
    public boolean has(String path, boolean folder) {
        return folder ? Files.isDirectory(resolve(path)) : Files.isRegularFile(resolve(path));
    }

    @Override
    public @Nullable Storage parent() {
        return resolve("").getParent() instanceof Path parent ? new LocalStorage(text(parent)) : null;
    }

    @Override
    public Storage resolved(String path) throws IOException {
        Path wanted = resolve(path);
        Path existing = wanted;
        while (!Files.exists(existing) && existing.getParent() instanceof Path parent) {
            existing = parent;
        }
        return new LocalStorage(text(existing.toRealPath().resolve(existing.relativize(wanted))));
    }

    @Override
    public void requireFolder(String path) throws IOException {
        String folder = path;
        while (!folder.isEmpty() && !Files.exists(resolve(folder), LinkOption.NOFOLLOW_LINKS)) {
            folder = Entry.parentOf(folder);
        }
        Path existing = resolve(folder);
        if (folder.isEmpty()) {
            return;
        }
        if (!Files.isDirectory(existing)) {
            throw Storage.notAFolder(describe(folder));
        }
        if (!Files.isWritable(existing)) {
            throw new FileSetException(
                    "The folder [%s] cannot be written. Give NiFi's user that right.".formatted(describe(folder)));
        }
        if (!WINDOWS && !Files.getAttribute(existing, "unix:dev").equals(Files.getAttribute(resolve(""), "unix:dev"))) {
            throw new FileSetException(
                    "The folder [%s] is on another volume, so files cannot be moved there. Name it as Directory."
                            .formatted(describe(folder)));
        }
    }

    @Override
    public boolean allowsFinalDot() {
        return !WINDOWS;
    }

    @Override
    public List<Entry> list(String folder, Predicate<String> wanted) throws IOException {
        List<Entry> entries = new ArrayList<>();
        try (DirectoryStream<Path> children = Files.newDirectoryStream(resolve(folder))) {
            for (Path child : children) {
                String name = Entry.nameOf(text(child));
                Entry entry = wanted.test(name) ? entry(Entry.join(folder, name), child) : null;
                if (entry != null) {
                    entries.add(entry);
                }
            }
        } catch (DirectoryIteratorException e) {
            throw e.getCause();
        }
        return entries;
    }

    @Override
    public RangeReader open(Entry file) throws IOException {
        Path path = resolve(file.path());
        FileChannel channel = FileChannel.open(path);
        try {
            Entry now = entry(file.path(), path);
            if (!file.isStill(now)) {
                throw now == null ? new NoSuchFileException(describe(file.path())) : new ChangedFileException();
            }
        } catch (IOException e) {
            channel.close();
            throw e;
        }
        return new RangeReader() {
            @Override
            public void read(long position, byte[] into, int offset, int length) throws IOException {
                SpillFile.readFully(channel, position, into, offset, length);
            }

            @Override
            public void close() throws IOException {
                channel.close();
            }
        };
    }

    @Override
    public OutputStream create(String path) throws IOException {
        Path file = resolve(path);
        try {
            return Files.newOutputStream(file);
        } catch (NoSuchFileException e) {
            Files.createDirectories(file.getParent());
            return Files.newOutputStream(file);
        }
    }

    @Override
    public void force(Collection<String> paths) throws IOException {
        Workers.forEach(List.copyOf(paths), paths.size() <= 4 ? 1 : FORCING_THREADS, path -> {
            Path file = resolve(path);
            // Windows cannot open a folder, and journals its entries by itself.
            if (!(WINDOWS && Files.isDirectory(file))) {
                try (FileChannel channel =
                        FileChannel.open(file, WINDOWS ? StandardOpenOption.WRITE : StandardOpenOption.READ)) {
                    channel.force(true);
                }
            }
        });
    }

    @Override
    public void move(String from, String to) throws IOException {
        inFolder(from, to, target -> Files.move(resolve(from), target, StandardCopyOption.ATOMIC_MOVE));
    }

    @Override
    public boolean moveIfAbsent(String from, String to) throws IOException {

        // A rename would replace the file of a writer that got there first; a link cannot.
        try {
            inFolder(from, to, target -> Files.createLink(target, resolve(from)));
        } catch (FileAlreadyExistsException e) {
            return false;
        }
        delete(from);
        return true;
    }

    /** Makes the folder if the move needs it, and again if a deletion removes it while it is still empty. */
    private void inFolder(String from, String to, Workers.Action<Path> move) throws IOException {
        Path target = resolve(to);
        Path folder = requireNonNull(target.getParent());
        for (int attempt = 1; ; attempt++) {
            try {
                if (!Files.isDirectory(folder)) {
                    Files.createDirectories(folder);
                }
                move.run(target);
                return;
            } catch (NoSuchFileException e) {
                if (attempt == 3 || !has(from, false)) {
                    throw e;
                }
            }
        }
    }

    @Override
    public void delete(String path) throws IOException {
        Files.deleteIfExists(resolve(path));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof LocalStorage local && root.equals(local.root);
    }

    @Override
    public int hashCode() {
        return root.hashCode();
    }
}
