package io.parquetfileset.table;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.parquetfileset.storage.Storage;
import java.time.InstantSource;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The folders that one processor has lately changed. Thread-safe. */
public final class WritableFolders {
    private final Cache<Storage, WritableFolder> folders =
            Caffeine.newBuilder().maximumSize(1000).executor(Runnable::run).build();
    private final InstantSource clock;
    private final Set<String> held = ConcurrentHashMap.newKeySet();

    public WritableFolders(InstantSource clock) {
        this.clock = clock;
    }

    public WritableFolder of(Storage storage) {
        return folders.get(storage, same -> new WritableFolder(same, clock));
    }

    /** The UUIDs of FlowFiles whose rows may be in a folder, and for which failure would therefore be untrue. */
    public Set<String> held() {
        return held;
    }

    /** Keeps those that know of a commit which may yet take effect. */
    public void clear() {
        folders.asMap().values().removeIf(folder -> !folder.ledger().hasDoubts());
    }
}
