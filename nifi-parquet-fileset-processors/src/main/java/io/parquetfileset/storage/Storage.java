package io.parquetfileset.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.tasks.Workers;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.NoSuchFileException;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The files below one root. Paths are relative to it, and the empty path is the root itself. A missing file is a
 * {@link NoSuchFileException} on every store. Thread-safe.
 */
public interface Storage extends FileSource {

    @Nullable
    Entry stat(String path) throws IOException;

    /** Whether there is a file, or a folder, of this name. It can take fewer calls than {@link #stat}. */
    default boolean has(String path, boolean folder) throws IOException {
        return stat(path) instanceof Entry entry && entry.folder() == folder;
    }

    /** The storage whose root is the folder above this one's; null at the top. */
    @Nullable
    Storage parent();

    /** The storage whose root is where {@code path} really is, with links resolved. It need not exist yet. */
    Storage resolved(String path) throws IOException;

    /** Fails if it can be foreseen that no file can be published in this folder, which need not exist yet. */
    default void requireFolder(String path) throws IOException {
        String folder = path;
        Entry found = null;
        while (!folder.isEmpty() && (found = stat(folder)) == null) {
            folder = Entry.parentOf(folder);
        }
        if (found != null && !found.folder()) {
            throw notAFolder(describe(folder));
        }
    }

    static FileSetException notAFolder(String location) {
        return new FileSetException(
                "[%s] is a file, where a partition's folder should be. Move it away.".formatted(location));
    }

    /** False where a name must not end in a dot. */
    default boolean allowsFinalDot() {
        return true;
    }

    /** The entries of a folder whose names are {@code wanted}, in no order. */
    List<Entry> list(String folder, Predicate<String> wanted) throws IOException;

    /**
     * All that lies below some folders of one parent, by folder, where the store can list that in fewer requests than
     * one for each; else null.
     */
    default @Nullable Map<String, List<Entry>> listRecursively(List<String> siblings) throws IOException {
        return null;
    }

    /** As {@link #list}, but a missing folder has no entries. */
    default List<Entry> listIfPresent(String folder) throws IOException {
        try {
            return list(folder, name -> true);
        } catch (NoSuchFileException e) {
            return List.of();
        }
    }

    /** The names in a folder, which on local disk cost far less than its entries. A missing folder has none. */
    default List<String> names(String folder) throws IOException {
        Set<String> names = new LinkedHashSet<>();
        try {
            list(folder, name -> {
                names.add(name);
                return false;
            });
        } catch (NoSuchFileException e) {
            return List.of();
        }
        return List.copyOf(names);
    }

    /** Creates a file and its folders. It may be visible while it is written, and is durable only after {@link #force}. */
    OutputStream create(String path) throws IOException;

    /** Makes the contents of files, or the entries of folders, survive a power cut. */
    void force(Collection<String> paths) throws IOException;

    /** Moves a file to a name that nobody else would choose. It appears whole. */
    void move(String from, String to) throws IOException;

    /** As {@link #move}, but returns false if {@code to} exists, even when another writer is racing for it. */
    boolean moveIfAbsent(String from, String to) throws IOException;

    /** Deletes a file; a missing one is no fault. */
    void delete(String path) throws IOException;

    /** A step of {@link #changeEach}, which works on the storage that it is given. */
    interface Change<T> {
        void make(Storage storage, T item) throws IOException;
    }

    /**
     * Makes a change for each item, several at once. What they delete or move away may keep its name until all are done, and
     * after a fault for good, so it must have a name that nobody else would choose.
     */
    default <T> void changeEach(List<T> items, int parallelism, Change<T> change) throws IOException {
        Workers.forEach(items, parallelism, item -> change.make(this, item));
    }

    /** The text of a small file, or null if it is gone. */
    default @Nullable String readText(Entry file) throws IOException {
        try (RangeReader reader = open(file)) {
            byte[] bytes = new byte[Math.toIntExact(file.size())];
            reader.read(0, bytes, 0, bytes.length);
            return new String(bytes, UTF_8);
        } catch (NoSuchFileException e) {
            return null;
        }
    }

    default void writeText(String path, String text) throws IOException {
        try (OutputStream out = create(path)) {
            out.write(text.getBytes(UTF_8));
        }
    }
}
