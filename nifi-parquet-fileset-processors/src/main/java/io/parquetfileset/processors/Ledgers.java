package io.parquetfileset.processors;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.table.DataProbe;
import io.parquetfileset.table.Ledger;
import java.time.InstantSource;

/** What a processor knows of each folder that it has lately written to. */
final class Ledgers {
    private final Cache<Storage, Ledger> ledgers =
            Caffeine.newBuilder().maximumSize(1000).executor(Runnable::run).build();

    Ledger of(Storage storage) {
        return ledgers.get(storage, same -> new Ledger(same, InstantSource.system()));
    }

    private final Cache<Storage, DataProbe> probes =
            Caffeine.newBuilder().maximumSize(1000).executor(Runnable::run).build();

    DataProbe probe(Storage storage) {
        return probes.get(storage, DataProbe::new);
    }

    void clear() {
        probes.invalidateAll();
        ledgers.invalidateAll();
    }
}
