package io.parquetfileset.table;

import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.tasks.StopSignal;
import java.io.IOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Says whether a folder has data. It remembers one file, so that the answer mostly takes one call. Thread-safe. */
public final class DataProbe {
    /** Staged files that are this young may belong to a first commit that is under way. */
    private static final Duration UNDER_WAY = Duration.ofMinutes(10);

    private final Storage storage;
    private volatile @Nullable String known;

    DataProbe(Storage storage) {
        this.storage = storage;
    }

    /** Whether the folder has a file, or is about to. */
    boolean hasData(StopSignal stop) throws IOException {
        if (known instanceof String path && storage.has(path, false)) {
            return true;
        }
        Entry root = storage.stat("");
        if (root == null) {
            return false;
        }
        if (!root.folder()) {
            throw new FileSetException("Directory [%s] is a file. Name a folder.".formatted(storage.describe("")));
        }
        // Files go from staging to their folder, so looking in that order misses none.
        long since = System.currentTimeMillis() - UNDER_WAY.toMillis();
        boolean staged = storage.listIfPresent(Bookkeeping.STAGING).stream()
                .anyMatch(file -> file.name().endsWith(".staged")
                        && (file.modified() > since || file.name().startsWith(Transaction.OF_A_LOAD)));
        DataFile file = FolderIndex.of(storage).anyFile(stop);
        known = file == null ? null : file.entry().path();
        return staged || file != null;
    }
}
