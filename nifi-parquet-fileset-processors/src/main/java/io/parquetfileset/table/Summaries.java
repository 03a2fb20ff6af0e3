package io.parquetfileset.table;

import io.parquetfileset.parquet.FooterReader;
import io.parquetfileset.pattern.PathText;
import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.Storage;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Removes {@code _metadata} files, which name a folder's files and row groups and so go stale when those change. */
final class Summaries {
    static final String NAME = "_metadata";

    private final Storage storage;
    private final Set<String> seen = ConcurrentHashMap.newKeySet();

    Summaries(Storage storage) {
        this.storage = storage;
    }

    /** In this folder and in all above it, up to the top of the partitioned set. Each is looked at once. */
    void removeAround(String folder) throws IOException {
        for (String path = folder; seen.add(path); path = Entry.parentOf(path)) {
            remove(storage, path);
            if (path.isEmpty()) {
                removeAbove(storage.resolved(""));
            }
        }
    }

    private static void removeAbove(Storage partition) throws IOException {
        if (PathText.keyOf(Entry.nameOf(partition.describe(""))) != null
                && partition.parent() instanceof Storage parent) {
            try {
                remove(parent, "");
            } catch (AccessDeniedException notOurs) {
                return;
            }
            removeAbove(parent);
        }
    }

    private static void remove(Storage storage, String folder) throws IOException {
        String path = Entry.join(folder, NAME);
        if (storage.has(path, false)
                && storage.stat(path) instanceof Entry file
                && FooterReader.isParquet(storage, file)) {
            storage.delete(path);
        }
    }
}
