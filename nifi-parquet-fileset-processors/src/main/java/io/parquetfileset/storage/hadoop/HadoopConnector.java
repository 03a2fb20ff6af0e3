package io.parquetfileset.storage.hadoop;

import io.parquetfileset.storage.Entry;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.security.UserGroupInformation;
import org.jspecify.annotations.Nullable;

/** What differs between the stores that are reached through Hadoop's FileSystem. */
public interface HadoopConnector {
    /** The user that every call runs as, logged in again if that is due. */
    UserGroupInformation user() throws IOException;

    /** A file system that nobody else has. Called as {@link #user}. */
    FileSystem open() throws IOException;

    /** What to check after a fault. */
    String remedy();

    default boolean allowsFinalDot() {
        return true;
    }

    /** The store's mark of this version of a file, where it has one that spares a request. */
    default @Nullable String tag(FileStatus status) {
        return null;
    }

    /** For a file that was listed with a tag. */
    default @Nullable FileStatus statusOf(org.apache.hadoop.fs.Path path, Entry file) {
        return null;
    }

    /** The HTTP status behind a fault, or 0. */
    default int httpStatus(Exception fault) {
        return 0;
    }

    /** As {@link Storage#listRecursively}. */
    default @Nullable Map<String, List<Entry>> listRecursively(
            FileSystem fileSystem,
            org.apache.hadoop.fs.Path parent,
            List<String> siblings,
            Function<FileStatus, Entry> entry)
            throws IOException {
        return null;
    }
}
