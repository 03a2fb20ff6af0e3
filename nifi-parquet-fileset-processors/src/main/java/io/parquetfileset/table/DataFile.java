package io.parquetfileset.table;

import static java.util.Objects.requireNonNullElseGet;

import io.parquetfileset.pattern.PathFacts;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.FileSource;
import java.io.IOException;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/** A selected file, and what its path says. {@code real} is where it lies, if a link led to it. */
public record DataFile(
        FileSource source,
        Entry entry,
        PathFacts facts,
        @Nullable String real,
        @Nullable Overlay overlay) {
    public DataFile(FileSource source, Entry entry, PathFacts facts, @Nullable String real) {
        this(source, entry, facts, real, null);
    }

    public DataFile(FileSource source, Entry entry, PathFacts facts) {
        this(source, entry, facts, null);
    }
    /** By {@link #uri}. */
    public static final Comparator<DataFile> ORDER = ((Comparator<DataFile>) (a, b) -> a.source.equals(b.source)
                    ? a.entry.path().compareTo(b.entry.path())
                    : a.uri().compareTo(b.uri()))
            .thenComparing(DataFile::entry, OldFile.BY_AGE);

    public DataFile with(Entry other) {
        return new DataFile(source, other, facts, real, overlay);
    }

    /** Whether a table has deleted some of its rows. */
    public boolean hasDeletes() {
        return overlay != null && overlay.hasDeletes();
    }

    public String uri() {
        return source.describe(entry.path());
    }

    /** The path below Directory, or the whole location where Directory is the file. */
    public String label() {
        return entry.path().isEmpty() ? uri() : entry.path();
    }

    /** Whether a commit has replaced it, and still keeps it. */
    public boolean isKept() throws IOException {
        return new KeptFiles(source).has(entry);
    }

    /** Equal for the same file, by whichever link it was found. */
    public long identity() {
        return Hashes.of(requireNonNullElseGet(real, this::uri) + "\n" + OldFile.versionOf(entry));
    }

    /** For the user: that this file cannot be read, and why. */
    public String explain(Throwable fault) {
        return "Cannot read [%s]: %s"
                .formatted(
                        uri(),
                        fault instanceof OutOfMemoryError
                                ? "it needs more heap than is free. Select fewer columns, lower Threads, or give NiFi more heap."
                                : FileSetException.explain(fault));
    }
}
