package io.parquetfileset.scan;

import io.parquetfileset.pattern.PathFacts;
import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.FileSource;
import java.util.Comparator;

/** A selected file, and what its path says. */
public record DataFile(FileSource source, Entry entry, PathFacts facts) {
    /** By {@link #uri}. */
    public static final Comparator<DataFile> ORDER = (a, b) -> a.source.equals(b.source)
            ? a.entry.path().compareTo(b.entry.path())
            : a.uri().compareTo(b.uri());

    public DataFile with(Entry other) {
        return new DataFile(source, other, facts);
    }

    public String uri() {
        return source.describe(entry.path());
    }

    /** The path below Directory, or the whole location where Directory is the file. */
    public String label() {
        return entry.path().isEmpty() ? uri() : entry.path();
    }
}
