package io.parquetfileset.table;

import static java.util.Objects.requireNonNull;

import io.parquetfileset.pattern.PathText;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.tasks.Workers;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One commit that puts files in the place of others with the same rows, in some folders of one history. Folders whose
 * files another commit changes first are left out of it. Paths are from {@link #root}. Thread-safe.
 */
public final class Rewrite implements AutoCloseable {
    /** A folder in its history. */
    public record Place(Storage root, String path) {
        /** {@code folder} is a path in {@code source}; {@code known} spares looking twice at one parent. */
        public static Place of(Storage source, String folder, Map<List<Object>, Place> known) throws IOException {
            String top = folder;
            while (PathText.keyOf(Entry.nameOf(top)) != null) {
                top = Entry.parentOf(top);
            }
            Place above = known.get(List.of(source, top));
            if (above == null) {
                HistoryPlace place = HistoryPlace.forWriting(source.resolved(top));
                above = new Place(place.history().root(), place.prefix());
                known.put(List.of(source, top), above);
            }
            return new Place(
                    above.root,
                    Entry.join(above.path, folder.substring(top.length()).replaceFirst("^/", "")));
        }
    }

    /** {@code again} has the folders whose files have changed, and {@code changes} what was done in the others. */
    public record Result(Set<String> again, List<FileChange> changes) {}

    private final WritableFolder root;
    private final History history;
    private final int threads;
    private final ChangedFolders changed;
    private final Map<String, Transaction> transactions = new ConcurrentSkipListMap<>();

    private History.Base base;

    /** Finishes what is unfinished in these folders, and lists them. */
    public Rewrite(WritableFolder root, Set<String> folders, int threads) throws IOException {
        this.root = root;
        this.threads = threads;
        history = new History(root.storage());
        changed = new ChangedFolders(root, folders, threads);
        base = changed.base();
    }

    /** Those of the files that are still there, as they now are. Fails if the folder cannot be changed now. */
    public List<Entry> present(String folder, List<Entry> files) throws IOException {
        if (changed.obstacle(folder) instanceof String reason) {
            throw new FileSetException(reason);
        }
        root.storage().requireFolder(folder);
        return changed.present(folder, files);
    }

    /** Whether another commit has come since the folders were listed, which may be why a file cannot be read. */
    public boolean isOutdated() throws IOException {
        return history.log().lastFrom(base.number()) > base.number();
    }

    /** Takes over a transaction that has rewritten files of this folder. */
    public void include(String folder, Transaction transaction) throws IOException {
        transaction.force();
        transactions.put(folder, transaction);
    }

    /** {@code marker} is a file that, like {@code _SUCCESS}, is absent meanwhile. */
    public Result commit(Duration keep, @Nullable String marker) throws IOException {
        Set<String> again = ConcurrentHashMap.newKeySet();

        // Another tool may have changed a file after it was read, and then both would stay.
        Workers.forEach(List.copyOf(transactions.keySet()), root.storage().parallelism(threads), folder -> {
            List<Entry> originals = originals(folder).map(OldFile::entry).toList();
            if (ChangedFolders.among(root.storage().listIfPresent(folder), originals)
                            .size()
                    < originals.size()) {
                leaveOut(folder, again);
            } else {
                changed.removeSummariesOf(folder);
            }
        });
        while (!transactions.isEmpty()) {
            LogEntry entry = entry(keep, marker);
            Set<String> touched = entry.touched();
            transactions.values().forEach(transaction -> transaction.keepFiles(true));
            History.Outcome outcome =
                    history.commit(base, entry, other -> !Collections.disjoint(other.touched(), touched), threads);
            if (outcome instanceof History.Committed(List<FileChange> changes)) {
                return new Result(again, changes);
            }
            transactions.values().forEach(transaction -> transaction.keepFiles(false));
            Set<String> taken = outcome instanceof History.Conflict conflict
                    ? conflict.other().touched()
                    : touched;
            base = outcome instanceof History.Conflict conflict ? conflict.seen() : base;
            for (String folder : transactions.keySet()) {
                if (originals(folder).anyMatch(file -> taken.contains(file.path()))) {
                    leaveOut(folder, again);
                }
            }
        }
        return new Result(again, List.of());
    }

    private Stream<OldFile> originals(String folder) {
        return requireNonNull(transactions.get(folder)).rewrites().stream().flatMap(group -> group.removed().stream());
    }

    private void leaveOut(String folder, Set<String> again) {
        again.add(folder);
        requireNonNull(transactions.remove(folder)).close();
    }

    private LogEntry entry(Duration keep, @Nullable String marker) {
        long now = root.clock().millis();
        return new LogEntry(
                LogEntry.VERSION,
                Bookkeeping.newId(),
                now,
                now + keep.toMillis(),
                true,
                transactions.values().stream()
                        .flatMap(transaction -> transaction.rewrites().stream())
                        .toList(),
                changed.markersIn(transactions.keySet(), marker),
                List.of(),
                null,
                List.of(),
                null);
    }

    @Override
    public void close() {
        transactions.values().forEach(Transaction::close);
    }
}
