package io.parquetfileset.table;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.tasks.Workers;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What one processor knows of a folder that it changes. All of it can be found again from the store. Thread-safe. */
public final class WritableFolder {
    private static final Duration TIDY_INTERVAL = Duration.ofMinutes(1);
    private static final Duration KEEP_STAGED = Duration.ofDays(3);
    private static final Duration ROOT_TRUSTED = Duration.ofMinutes(1);

    private final Storage storage;
    private final InstantSource clock;
    private final Ledger ledger;
    private final DataProbe probe;
    private final Cache<String, Load> loads =
            Caffeine.newBuilder().maximumSize(16).executor(Runnable::run).build();
    private final Cache<Storage, Ledger> otherLedgers =
            Caffeine.newBuilder().maximumSize(64).executor(Runnable::run).build();
    private final Lock upsertTurn = new ReentrantLock(true);
    private final AtomicLong tidiedAt = new AtomicLong();
    private @Nullable HistoryPlace place;
    private long placedAt;

    public WritableFolder(Storage storage, InstantSource clock) {
        this.storage = storage;
        this.clock = clock;
        ledger = new Ledger(storage, clock);
        probe = new DataProbe(storage);
    }

    public Storage storage() {
        return storage;
    }

    public Ledger ledger() {
        return ledger;
    }

    public DataProbe probe() {
        return probe;
    }

    InstantSource clock() {
        return clock;
    }

    /** Of two upserts at once, one would start again, and a large one for ever; so a processor's tasks take turns. */
    public Lock upsertTurn() {
        return upsertTurn;
    }

    public Transaction begin() {
        return new Transaction(storage, "");
    }

    public Load load(String identifier) {
        return loads.get(identifier, unused -> new Load(this, identifier));
    }

    synchronized HistoryPlace place() throws IOException {
        if (place == null || clock.millis() - placedAt > ROOT_TRUSTED.toMillis()) {
            place = HistoryPlace.forWriting(storage);
            placedAt = clock.millis();
        }
        return place;
    }

    /**
     * Finishes the appends that may have put files in these folders, whichever folder above them each was written to.
     * Paths are from the history's root. Returns the folders that are held up, each with the reason.
     *
     * @param withBookkeeping those of the folders that were seen to have a {@code _fileset} of their own
     */
    Map<String, String> finishAppends(History history, Set<String> folders, Set<String> withBookkeeping, int threads)
            throws IOException {
        Set<String> levels = Bookkeeping.foldersAbove(folders.stream());
        levels.addAll(withBookkeeping);
        Map<String, String> heldUp = new ConcurrentHashMap<>();
        Storage root = history.root();
        Workers.forEach(List.copyOf(levels), root.parallelism(1), level -> {
            if (level.isEmpty() || root.has(Entry.join(level, Bookkeeping.FOLDER), true)) {
                Storage folder = root.resolved(level);
                BiConsumer<String, String> note = (path, reason) -> heldUp.put(Entry.join(level, path), reason);
                (folder.equals(storage) ? ledger : otherLedgers.get(folder, same -> new Ledger(same, clock)))
                        .finishAll(threads)
                        .forEach(note);
                if (!level.isEmpty()) {
                    // It had a history of its own before it was known to be a partition.
                    new History(folder).begin(threads).heldUp().forEach(note);
                }
            }
        });
        return heldUp;
    }

    /** At most once a minute: finishes the commits that have lost their writer, and deletes what has expired. */
    public void tidy(Consumer<String> warnings) {
        long now = clock.millis();
        long last = tidiedAt.get();
        if (now - last < TIDY_INTERVAL.toMillis() || !tidiedAt.compareAndSet(last, now)) {
            return;
        }
        try {
            Set<String> pending = ledger.tidy(last == 0, warnings);
            boolean anyHeldUp = false;
            for (HistoryPlace around : HistoryPlace.around(storage)) {
                anyHeldUp |= tidy(around, warnings);
            }
            for (Entry file : anyHeldUp ? List.<Entry>of() : storage.listIfPresent(Bookkeeping.STAGING)) {
                Duration keep = file.name().startsWith(Transaction.OF_A_LOAD) ? LoadLog.KEEP : KEEP_STAGED;
                if (now - file.modified() > keep.toMillis()
                        && !pending.contains(file.name().split("[-.]", 2)[0])) {
                    storage.delete(file.path());
                }
            }
        } catch (IOException | FileSetException ignored) {
            // Tidying is no reason to fail a write, and is tried again.
        }
    }

    /** Returns whether a commit there cannot be finished. */
    private boolean tidy(HistoryPlace around, Consumer<String> warnings) throws IOException {
        try {
            Set<String> reasons = Set.copyOf(around.history().begin(1).heldUp().values());
            reasons.forEach(warnings);
            Expiry.sweep(around.history().root(), clock.millis());
            return !reasons.isEmpty();
        } catch (AccessDeniedException notOurs) {
            return false;
        }
    }

    /** A message for each load that has waited longer than {@code timeout} for a part, and whether any waits at all. */
    public boolean reportOverdueLoads(Duration timeout, Consumer<String> errors) throws IOException {
        boolean anyWaiting = false;
        for (String name : storage.names(Bookkeeping.WAITING)) {
            anyWaiting |= new LoadLog(storage, name).reportIfOverdue(clock.millis() - timeout.toMillis(), errors);
        }
        return anyWaiting;
    }
}
