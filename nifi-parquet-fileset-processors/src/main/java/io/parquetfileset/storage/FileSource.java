package io.parquetfileset.storage;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Somewhere that files can be read from. Thread-safe. */
public interface FileSource {
    /** Where a path is, for people. It never holds a secret. */
    String describe(String path);

    /** The reverse of {@link #describe}: null for a location that lies outside this source. */
    default @Nullable String pathOf(String location) {
        String root = describe("");
        String prefix = root.endsWith("/") ? root : root + "/";
        return location.equals(root) ? "" : location.startsWith(prefix) ? location.substring(prefix.length()) : null;
    }

    /** What to do about a file here that is not Parquet. */
    default String adviceOnOtherFormats() {
        return "Leave it out with a File Filter such as **/*.parquet.";
    }

    /** True where each call is a network request, so that few large reads and many at once are best. */
    boolean remote();

    /** How many calls are worth having under way at once, given {@code threads} for the work itself. */
    default int parallelism(int threads) {
        return remote() ? 64 : threads;
    }

    /** Opens a file as it was listed. If it has been replaced since, opening or reading fails. */
    RangeReader open(Entry file) throws IOException;
}
