package io.parquetfileset.table;

import io.parquetfileset.pattern.FileNames;
import io.parquetfileset.storage.Entry;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/** A file that a commit replaces, as it was listed. */
public record OldFile(String path, long size, long modified, long rows) {
    /** The order of a replaced file and a later one of the same name. */
    public static final Comparator<Entry> BY_AGE =
            Comparator.comparingLong(Entry::modified).thenComparingLong(Entry::size);

    public OldFile(Entry file, long rows) {
        this(file.path(), file.size(), file.modified(), rows);
    }

    OldFile under(String prefix) {
        return new OldFile(Entry.join(prefix, path), size, modified, rows);
    }

    Entry entry() {
        return new Entry(path, false, size, modified);
    }

    /**
     * What tells a file from others that had its name. One of our own names is only ever given to one file, whose time
     * changes on an object store if two writers publish it at once.
     */
    public static String versionOf(Entry file) {
        return FileNames.isUnique(file.name()) ? Long.toString(file.size()) : file.size() + "\n" + file.modified();
    }

    static boolean isSame(Entry listed, @Nullable Entry now) {
        return now != null && !now.folder() && versionOf(listed).equals(versionOf(now));
    }
}
