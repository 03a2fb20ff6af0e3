package io.parquetfileset.processors;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.parquetfileset.commit.Ledger;
import io.parquetfileset.storage.Storage;
import java.time.InstantSource;

/** A processor's ledger for each folder that it has lately written to. */
final class Ledgers {
    private final Cache<Storage, Ledger> ledgers =
            Caffeine.newBuilder().maximumSize(1000).executor(Runnable::run).build();

    Ledger of(Storage storage) {
        return ledgers.get(storage, same -> new Ledger(same, InstantSource.system()));
    }

    void clear() {
        ledgers.invalidateAll();
    }
}
