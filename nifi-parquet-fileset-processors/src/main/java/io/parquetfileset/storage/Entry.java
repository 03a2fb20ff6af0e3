package io.parquetfileset.storage;

import com.fasterxml.jackson.annotation.JsonIgnore;
import org.jspecify.annotations.Nullable;

/**
 * A file or folder.
 *
 * @param path relative to its storage's root, with {@code /} between names
 * @param tag the store's mark of this version, where it spares a request. It is not stored, and has no part in equality
 * @param linked whether a symbolic link gives it this name or another. The same goes for this
 */
public record Entry(
        String path,
        boolean folder,
        long size,
        long modified,
        @JsonIgnore @Nullable String tag,
        @JsonIgnore boolean linked) {
    private static final long ANY_TIME = Long.MIN_VALUE;

    public Entry(String path, boolean folder, long size, long modified) {
        this(path, folder, size, modified, null, false);
    }

    /** For a file that is never changed, and that someone else has listed: it is opened whatever its time is. */
    public Entry ofAnyTime() {
        return new Entry(path, folder, size, ANY_TIME);
    }

    /** Whether {@code now} is still the file that this was listed as. */
    public boolean isStill(@Nullable Entry now) {
        return (modified == ANY_TIME && now != null) ? equals(now.ofAnyTime()) : equals(now);
    }

    public Entry asLinked() {
        return new Entry(path, folder, size, modified, tag, true);
    }

    /** The same file, by its path from another root. */
    public Entry at(String otherPath) {
        return new Entry(otherPath, folder, size, modified, tag, linked);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Entry entry
                && path.equals(entry.path)
                && folder == entry.folder
                && size == entry.size
                && modified == entry.modified;
    }

    @Override
    public int hashCode() {
        return path.hashCode();
    }

    public String name() {
        return nameOf(path);
    }

    public static String nameOf(String path) {
        return path.substring(path.lastIndexOf('/') + 1);
    }

    public static String parentOf(String path) {
        return path.substring(0, Math.max(0, path.lastIndexOf('/')));
    }

    public static String join(String folder, String name) {
        return folder.isEmpty() ? name : name.isEmpty() ? folder : folder + "/" + name;
    }
}
