package io.parquetfileset.table;

import static java.util.Objects.requireNonNull;

import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.tasks.Workers;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One writer's view of the commits to one folder: which inputs are already in it. Thread-safe. */
public final class Ledger {
    /** Outlasts the time for which NiFi may hold a committed session in memory alone. */
    private static final Duration KEEP_DONE = Duration.ofMinutes(10);
    /** A manifest that has been pending this long has lost its writer, and anyone finishes it. */
    private static final Duration ABANDONED = Duration.ofMinutes(10);

    private static final Duration KEEP_STAGED = Duration.ofDays(3);
    private static final Duration KEEP_UNCLAIMED = Duration.ofDays(30);
    private static final Duration SWEEP_INTERVAL = Duration.ofMinutes(1);

    /** An input's rows, and the folders that its commit put files in. */
    public record Receipt(long rows, Set<String> folders) {}

    private final Storage storage;
    private final InstantSource clock;
    /** For each pending manifest, the inputs whose success is not yet known to be recorded. */
    private final Map<String, Map<String, Receipt>> pending = new HashMap<>();

    private final Set<String> finished = new HashSet<>();
    private final Set<String> own = new HashSet<>();
    private final Map<String, Receipt> done = new HashMap<>();
    private @Nullable Instant swept;
    private volatile boolean foldersForced;

    public Ledger(Storage storage, InstantSource clock) {
        this.storage = storage;
        this.clock = clock;
    }

    public Commit begin() {
        return new Commit(this, storage);
    }

    /**
     * Finishes the commits that hold any of these inputs, and returns the receipts of those inputs. With {@code everything},
     * finishes all others too, as must be done before judging what the folder holds.
     */
    public synchronized Map<String, Receipt> recover(Collection<String> keys, boolean everything, int threads)
            throws IOException {
        try {
            return look(keys, everything, threads);
        } catch (IOException e) {
            boolean mayBeWritten =
                    pending.values().stream().anyMatch(inputs -> keys.stream().anyMatch(inputs::containsKey));
            throw mayBeWritten && !(e instanceof UnfinishedCommitException)
                    ? new UnfinishedCommitException(storage, e)
                    : e;
        }
    }

    private Map<String, Receipt> look(Collection<String> keys, boolean everything, int threads) throws IOException {
        boolean first = swept == null;
        Map<String, Receipt> found = new HashMap<>();
        List<Entry> files = storage.listIfPresent(Manifest.PENDING);
        for (Entry file : files) {
            Manifest manifest = pending.containsKey(file.path()) ? null : Manifest.read(storage, file);
            if (manifest != null) {
                pending.put(file.path(), manifest.receipts());
            }
            Map<String, Receipt> inputs = pending.getOrDefault(file.path(), Map.of());
            List<String> retried = keys.stream().filter(inputs::containsKey).toList();
            if (!finished.contains(file.path())
                    && (everything || first || !retried.isEmpty() || olderThan(file.modified(), ABANDONED))) {
                finish(file, threads);
            }
            retried.forEach(key -> found.put(key, inputs.get(key)));
            if (finished.contains(file.path())
                    && olderThan(file.modified(), inputs.isEmpty() ? ABANDONED : KEEP_UNCLAIMED)) {
                retire(file.path());
            }
        }
        if (first) {
            for (Entry file : storage.listIfPresent(Manifest.DONE)) {
                if (Manifest.read(storage, file) instanceof Manifest manifest) {
                    done.putAll(manifest.receipts());
                }
            }
        }
        keys.stream().filter(done::containsKey).forEach(key -> found.put(key, done.get(key)));
        if (swept == null || olderThan(swept.toEpochMilli(), SWEEP_INTERVAL)) {
            sweep(files);
        }
        return found;
    }

    private void finish(Entry file, int threads) throws IOException {
        try {
            if (Manifest.read(storage, file) instanceof Manifest manifest) {
                storage.force(List.of(Manifest.PENDING));
                manifest.apply(storage, true, threads);
            }
            finished.add(file.path());
        } catch (NoSuchFileException e) {
            if (storage.stat(file.path()) != null) {
                throw new UnfinishedCommitException(storage, e);
            }
        } catch (IOException e) {
            throw new UnfinishedCommitException(storage, e);
        }
    }

    /** Call once the success of these inputs is recorded, so that they will not be retried. */
    public synchronized void acknowledge(Collection<String> keys) {
        keys.forEach(done::remove);
        for (String path : List.copyOf(pending.keySet())) {
            Map<String, Receipt> inputs = requireNonNull(pending.get(path));
            if (inputs.keySet().removeAll(Set.copyOf(keys)) && inputs.isEmpty()) {
                retire(path);
            }
        }
    }

    synchronized void remember(String path, Map<String, Receipt> inputs) {
        pending.put(path, new HashMap<>(inputs));
        own.add(path);
    }

    /** Makes a manifest's name durable, and the first time the folders above it too. */
    void forceFolders(String manifest) throws IOException {
        storage.force(foldersForced ? List.of(Manifest.PENDING) : Manifest.folders(Stream.of(manifest)));
        foldersForced = true;
    }

    synchronized void retire(String path) {
        try {
            storage.move(path, Manifest.DONE + "/" + clock.millis() + "-" + Entry.nameOf(path));
        } catch (IOException ignored) {
            // It has nothing left to do, and is retired once it is old.
        }
        pending.remove(path);
        finished.remove(path);
        own.remove(path);
    }

    private void sweep(List<Entry> manifests) {
        swept = clock.instant();
        Set<String> listed = manifests.stream().map(Entry::path).collect(Collectors.toSet());
        try {
            // A manifest that is only about to be published is remembered, though not yet listed.
            pending.keySet().removeIf(path -> !listed.contains(path) && !own.contains(path));
            finished.retainAll(listed);
            List<String> expired = new ArrayList<>();
            for (Entry file : storage.listIfPresent(Manifest.DONE)) {
                if (file.name().matches("\\d{1,18}-.*")
                        && olderThan(Long.parseLong(file.name().split("-", 2)[0]), KEEP_DONE)) {
                    expired.add(file.path());
                }
            }
            for (Entry file : storage.listIfPresent(Manifest.STAGING)) {
                if (olderThan(file.modified(), KEEP_STAGED)
                        && !listed.contains(Manifest.PENDING + "/" + file.name().split("[-.]", 2)[0] + ".json")) {
                    expired.add(file.path());
                }
            }
            Workers.forEach(expired, storage.parallelism(1), storage::delete);
        } catch (IOException ignored) {
            // Tidying is no reason to fail a write, and the next sweep tries again.
        }
    }

    private boolean olderThan(long millis, Duration age) {
        return clock.millis() - millis > age.toMillis();
    }
}
