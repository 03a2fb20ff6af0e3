package io.parquetfileset.table;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Json;
import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.Storage;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One writer's view of the appends to one folder: which inputs are already in it. Appends wait for nobody. Thread-safe. */
public final class Ledger {
    /** A manifest that has been pending this long has lost its writer, and anyone finishes it. */
    private static final Duration ABANDONED = Duration.ofMinutes(10);

    private static final Duration KEEP_UNCLAIMED = Duration.ofDays(30);

    /** What is known of an input that has been appended before. */
    public sealed interface Earlier {}

    public record Appended(long rows, List<FileChange> changes) implements Earlier {}

    /** Its commit cannot be finished yet. */
    public record Unfinished(String reason) implements Earlier {}

    /** Its commit has lost some of its files, so it can be neither confirmed nor written again. */
    public record PartlyLost(String reason) implements Earlier {}

    private static final class Pending {
        final Manifest manifest;

        /** The inputs whose success is not yet known to be recorded. */
        final Set<String> waiting;

        final boolean own;
        boolean finished;

        Pending(Manifest manifest, boolean own) {
            this.manifest = manifest;
            this.own = own;
            waiting = new HashSet<>(manifest.inputs().keySet());
        }
    }

    private final Storage storage;
    private final InstantSource clock;
    private final Receipts receipts;
    private final Map<String, Pending> pending = new HashMap<>();
    /** The drafts of manifests whose move reported a fault, and so may still take effect, by their pending path. */
    private final Map<String, String> inDoubt = new ConcurrentHashMap<>();

    private boolean started;
    private volatile boolean foldersForced;

    Ledger(Storage storage, InstantSource clock) {
        this.storage = storage;
        this.clock = clock;
        receipts = new Receipts(storage, clock);
    }

    /**
     * Finishes the appends that hold any of these inputs, and says what is known of them. An input that is not in the
     * result is to be written.
     *
     * @param keys for each input, whether it has had success here before, and so is not merely retried
     */
    public synchronized Map<String, Earlier> recover(Map<String, Boolean> keys, int threads) throws IOException {
        Map<String, Earlier> found = new HashMap<>();
        List<Manifest> holding = new ArrayList<>();
        settleDoubts(keys.keySet());
        for (Entry file : listPending()) {
            Pending known = requireNonNull(pending.get(file.path()));
            List<String> retried = keys.keySet().stream()
                    .filter(known.manifest.inputs()::containsKey)
                    .toList();
            try {
                if (!retried.isEmpty()) {
                    finish(file.path(), known, threads);
                    holding.add(known.manifest);
                }
            } catch (UnfinishedCommitException e) {
                retried.forEach(key -> found.put(key, new Unfinished(FileSetException.explain(e))));
            }
        }
        if (!started || keys.containsValue(true)) {
            receipts.refresh();
            started = true;
        }
        holding.addAll(receipts.holding(keys));
        for (Manifest manifest : holding) {
            if (manifest.intent() instanceof Manifest.Intent intent) {
                judge(manifest, intent, keys.keySet(), found, threads);
                continue;
            }
            Whereabouts files = Whereabouts.of(storage, manifest.moves(), threads);
            if (files.missing().isEmpty() && !files.present().isEmpty()) {
                manifest.mark(storage, threads);
            }
            for (String key : manifest.inputs().keySet()) {
                if (keys.get(key) instanceof Boolean sentAgain
                        && !(found.get(key) instanceof Unfinished || found.get(key) instanceof Appended)
                        && judge(manifest, key, files, sentAgain) instanceof Earlier earlier) {
                    found.put(key, earlier);
                }
            }
        }
        return found;
    }

    /** Repeats the move that would commit any of these inputs, so that it cannot land after they were written again. */
    private void settleDoubts(Set<String> keys) throws IOException {
        for (Map.Entry<String, String> doubt : Map.copyOf(inDoubt).entrySet()) {
            Pending own = pending.get(doubt.getKey());
            if (own != null && Collections.disjoint(own.manifest.inputs().keySet(), keys)) {
                continue;
            }
            try {
                if (own != null && !storage.has(doubt.getKey(), false)) {
                    storage.move(doubt.getValue(), doubt.getKey());
                }
            } catch (NoSuchFileException | FileAlreadyExistsException landedOrSwept) {
                // The listing shows which.
            }
            inDoubt.remove(doubt.getKey());
        }
    }

    /** Whether only this ledger knows of a commit that may yet take effect. */
    boolean hasDoubts() {
        return !inDoubt.isEmpty();
    }

    private @Nullable Earlier judge(Manifest manifest, String key, Whereabouts files, boolean sentAgain) {
        // A retry must not bring back rows that a load has replaced since.
        boolean gone = files.present().isEmpty()
                && !manifest.moves().isEmpty()
                && (sentAgain || !files.missing().isEmpty());
        if (gone) {
            return null;
        }
        return files.missing().isEmpty()
                ? new Appended(requireNonNull(manifest.inputs().get(key)), changes(manifest, files.present()))
                : new PartlyLost(
                        "Its commit to [%s] has lost %d of its %d files, such as [%s]. To write it again, first delete the others, such as [%s]."
                                .formatted(
                                        storage.describe(""),
                                        files.missing().size(),
                                        manifest.moves().size(),
                                        files.missing().getFirst().unique(),
                                        files.present().values().iterator().next()));
    }

    private void judge(
            Manifest manifest, Manifest.Intent intent, Set<String> keys, Map<String, Earlier> found, int threads)
            throws IOException {
        History history = new History(storage);
        History.Base base = history.begin(threads);
        long number = history.numberOf(intent.id(), intent.after(), base.number());
        if (number > 0 && history.inEffect(number) instanceof LogEntry entry) {
            if (storage.has(History.openMark(number, entry.id()), false)) {
                base.requireFree(base.heldUp().keySet());
            }
            manifest.inputs().forEach((key, rows) -> {
                if (keys.contains(key)) {
                    found.put(key, new Appended(rows, entry.changes(file -> file.unique())));
                }
            });
        }
    }

    /** Before a replacing commit is tried: records its inputs, so that a retry can find out whether it was made. */
    void announce(Manifest.Intent intent, Map<String, Long> inputs, int threads) throws IOException {
        Manifest manifest = new Manifest(Manifest.VERSION, inputs, List.of(), null, null, intent);
        String draft = Bookkeeping.STAGING + "/" + intent.id() + ".manifest";
        storage.writeText(draft, Json.write(manifest));
        storage.force(List.of(draft));
        commit(intent.id(), draft, manifest, threads);
    }

    /** Once it is certain that the announced commit was not made. */
    synchronized void withdraw(Manifest.Intent intent) throws IOException {
        storage.delete(pendingPath(intent.id()));
        pending.remove(pendingPath(intent.id()));
    }

    /** Has a retry of this input do its work again. */
    synchronized void forget(String key) throws IOException {
        for (Pending known : List.copyOf(pending.values())) {
            if (known.manifest.intent() instanceof Manifest.Intent intent
                    && known.manifest.inputs().containsKey(key)) {
                withdraw(intent);
            }
        }
    }

    private static String pendingPath(String id) {
        return Bookkeeping.PENDING + "/" + id + ".json";
    }

    private static List<FileChange> changes(Manifest manifest, Map<NewFile, String> names) {
        return manifest.moves().stream()
                .map(file -> new FileChange(true, names.getOrDefault(file, file.unique()), file.rows(), file.size()))
                .toList();
    }

    private List<Entry> listPending() throws IOException {
        List<Entry> files = new ArrayList<>();
        for (Entry file : storage.listIfPresent(Bookkeeping.PENDING)) {
            if (!pending.containsKey(file.path()) && Manifest.read(storage, file) instanceof Manifest manifest) {
                pending.put(file.path(), new Pending(manifest, false));
            }
            if (pending.containsKey(file.path())) {
                files.add(file);
            }
        }
        return files;
    }

    private void finish(String path, Pending known, int threads) throws UnfinishedCommitException {
        try {
            if (!known.finished) {
                known.manifest.finish(storage, threads);
            }
            known.finished = true;
        } catch (IOException e) {
            throw known.manifest.unfinished(storage, path, e);
        }
    }

    /**
     * Finishes every append, as must be done before a file that one of them published is replaced. Returns the folders
     * of those that cannot be finished, each with the reason.
     */
    synchronized Map<String, String> finishAll(int threads) throws IOException {
        Map<String, String> heldUp = new HashMap<>();
        for (Entry file : listPending()) {
            Pending known = requireNonNull(pending.get(file.path()));
            try {
                finish(file.path(), known, threads);
            } catch (UnfinishedCommitException e) {
                known.manifest.folders().forEach(folder -> heldUp.put(folder, FileSetException.explain(e)));
            }
        }
        return heldUp;
    }

    /** Takes the manifest past the commit point, and publishes its files. */
    List<FileChange> commit(String id, String draft, Manifest manifest, int threads) throws UnfinishedCommitException {
        String path = pendingPath(id);
        Pending own = new Pending(manifest, true);
        synchronized (this) {
            pending.put(path, own);
        }
        try {
            try {
                storage.move(draft, path);
            } catch (IOException | RuntimeException e) {
                inDoubt.put(path, draft);
                throw e;
            }
            storage.force(foldersForced ? List.of(Bookkeeping.PENDING) : Bookkeeping.foldersAbove(Stream.of(path)));
            foldersForced = true;
            Map<NewFile, String> names = manifest.apply(storage, threads);
            if (names.size() < manifest.moves().size()) {
                // Another writer has lent a hand, or someone has removed them.
                Whereabouts files = Whereabouts.of(storage, manifest.moves(), threads);
                if (!files.missing().isEmpty()) {
                    throw new NoSuchFileException(
                            storage.describe(files.missing().getFirst().staged()), null, "It was removed");
                }
                Bookkeeping.forcePresent(storage, Bookkeeping.foldersAbove(files.present().values().stream()));
                manifest.mark(storage, threads);
                names = files.present();
            }
            synchronized (this) {
                own.finished = true;
            }
            return changes(manifest, names);
        } catch (IOException | RuntimeException e) {
            throw manifest.unfinished(storage, path, e);
        }
    }

    /** Call once the success of these inputs is recorded, so that they will not be retried. */
    public synchronized void acknowledge(Collection<String> keys) {
        for (Map.Entry<String, Pending> each : List.copyOf(pending.entrySet())) {
            Pending known = each.getValue();
            if (known.waiting.removeAll(Set.copyOf(keys)) && known.waiting.isEmpty()) {
                retire(each.getKey(), known);
            }
        }
    }

    private void retire(String path, Pending known) {
        try {
            if (known.finished) {
                receipts.add(path, known.manifest);
            }
        } catch (IOException ignored) {
            // It has nothing left to do, and is retired once it is old.
        }
        pending.remove(path);
    }

    /**
     * Finishes the appends that have lost their writer, or with {@code all} every one, and forgets what is old. Returns
     * the identifiers of the commits that are still pending.
     */
    synchronized Set<String> tidy(boolean all, Consumer<String> warnings) throws IOException {
        List<Entry> files = listPending();
        for (Entry file : files) {
            Pending known = requireNonNull(pending.get(file.path()));
            long age = clock.millis() - file.modified();
            try {
                if (all || age > ABANDONED.toMillis()) {
                    finish(file.path(), known, 1);
                }
            } catch (UnfinishedCommitException e) {
                warnings.accept(FileSetException.explain(e));
            }
            if (known.finished && age > (known.manifest.inputs().isEmpty() ? ABANDONED : KEEP_UNCLAIMED).toMillis()) {
                retire(file.path(), known);
            }
        }
        // A manifest that is only about to be published is remembered, though not yet listed.
        Set<String> listed = files.stream().map(Entry::path).collect(toSet());
        pending.entrySet().removeIf(each -> !listed.contains(each.getKey()) && !each.getValue().own);
        receipts.sweep();
        return files.stream().map(file -> file.name().replace(".json", "")).collect(toSet());
    }
}
