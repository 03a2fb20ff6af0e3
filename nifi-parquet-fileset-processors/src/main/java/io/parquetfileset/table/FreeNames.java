package io.parquetfileset.table;

import static java.util.Objects.requireNonNull;

import io.parquetfileset.storage.Storage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Says which names a new file may take in one folder. Thread-safe. */
final class FreeNames {
    private final Storage folder;
    private volatile @Nullable List<HistoryPlace> histories;

    /** Without {@code histories}, they are found when a name is first asked for. */
    FreeNames(Storage folder, @Nullable List<HistoryPlace> histories) {
        this.folder = folder;
        this.histories = histories;
    }

    /** False where a file of this name is kept, or may be about to be. */
    boolean allow(String path) throws IOException {
        for (HistoryPlace place : histories()) {
            // A file gets there before it leaves here, so looking in this order misses none.
            if (folder.has(path, false) || place.history().root().has(KeptFiles.folderOf(place.path(path)), true)) {
                return false;
            }
        }
        return true;
    }

    private synchronized List<HistoryPlace> histories() throws IOException {
        if (histories == null) {
            List<HistoryPlace> inUse = new ArrayList<>();
            for (HistoryPlace place : HistoryPlace.around(folder)) {
                if (place.history().version().number() > 0) {
                    inUse.add(place);
                }
            }
            histories = inUse;
        }
        return requireNonNull(histories);
    }
}
