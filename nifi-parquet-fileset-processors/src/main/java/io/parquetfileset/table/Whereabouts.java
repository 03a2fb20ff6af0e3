package io.parquetfileset.table;

import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.tasks.Workers;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * What has become of the files of an append that is finished.
 *
 * @param present the names of those whose rows are in the folder, as they are or compacted
 * @param overwritten those that a load has replaced since, or that have lost every row to an upsert or a deletion
 * @param missing those that were removed in some other way, before or after they were published
 */
record Whereabouts(Map<NewFile, String> present, List<NewFile> overwritten, List<NewFile> missing) {
    /** How far back a replacing commit is looked for: the time for which an append is known, and some. */
    private static final Duration SEARCHED = Duration.ofDays(31);

    static Whereabouts of(Storage storage, List<NewFile> files, int threads) throws IOException {
        Whereabouts found = new Whereabouts(new ConcurrentHashMap<>(), new ArrayList<>(), new ArrayList<>());
        Workers.forEach(files, storage.parallelism(threads), file -> {
            if (file.find(storage) instanceof Entry there) {
                found.present.put(file, there.path());
            }
        });
        Map<HistoryPlace, Removals> removals = new LinkedHashMap<>();
        for (HistoryPlace place :
                found.present.size() < files.size() ? HistoryPlace.around(storage) : List.<HistoryPlace>of()) {
            removals.put(place, new Removals(place.history()));
        }
        for (NewFile file : files) {
            if (!found.present.containsKey(file)) {
                found.trace(file, removals);
            }
        }
        return found;
    }

    private void trace(NewFile file, Map<HistoryPlace, Removals> removals) throws IOException {
        for (Map.Entry<HistoryPlace, Removals> each : removals.entrySet()) {
            Fate fate = each.getValue().fateOf(file.under(each.getKey().prefix()));
            if (fate != Fate.MISSING) {
                if (fate == Fate.OVERWRITTEN) {
                    overwritten.add(file);
                } else {
                    present.put(file, file.unique());
                }
                return;
            }
        }
        missing.add(file);
    }

    private enum Fate {
        PRESENT,
        OVERWRITTEN,
        MISSING
    }

    /** The files that a history has removed, read from its end for as long as one is being looked for. */
    private static final class Removals {
        private record Removal(OldFile file, boolean rewrite, List<NewFile> successors) {}

        private final History history;
        private final Map<String, List<Removal>> byPath = new HashMap<>();
        private long newest;
        private long unread;
        private long newestTime;

        Removals(History history) throws IOException {
            this.history = history;
            newest = history.version().number();
            unread = newest;
        }

        /** Of a file that is not in its place. */
        Fate fateOf(NewFile file) throws IOException {
            Removal removal = removalOf(file);
            if (removal == null || !removal.rewrite() || removal.successors().isEmpty()) {
                return removal == null ? Fate.MISSING : Fate.OVERWRITTEN;
            }
            NewFile successor = removal.successors().getFirst();
            // Until the rewrite has published it, it is staged.
            return history.root().has(successor.staged(), false) || successor.find(history.root()) != null
                    ? Fate.PRESENT
                    : fateOf(successor);
        }

        private @Nullable Removal removalOf(NewFile file) throws IOException {
            for (long last = newest == 0 ? 0 : history.log().lastFrom(newest); newest < last; ) {
                note(++newest);
            }
            while (true) {
                for (String path :
                        file.wanted() == null ? List.of(file.unique()) : List.of(file.unique(), file.wanted())) {
                    for (Removal removal : byPath.getOrDefault(path, List.of())) {
                        if (path.equals(file.unique()) || mayBe(file, removal.file())) {
                            return removal;
                        }
                    }
                }
                if (unread == 0) {
                    return null;
                }
                unread = note(unread) ? unread - 1 : 0;
            }
        }

        /** A file that is no longer kept is known only by its size and rows. */
        private boolean mayBe(NewFile file, OldFile removed) throws IOException {
            KeptFiles kept = new KeptFiles(history.root());
            return kept.has(removed.entry())
                    ? file.isAt(kept, removed.entry())
                    : file.size() == 0 || (removed.size() == file.size() && removed.rows() == file.rows());
        }

        /** False once the entries are too old to matter. */
        private boolean note(long number) throws IOException {
            if (!(history.inEffect(number) instanceof LogEntry entry)) {
                return true;
            }
            for (LogEntry.Group group : entry.groups()) {
                for (OldFile file : group.removed()) {
                    byPath.computeIfAbsent(file.path(), unused -> new ArrayList<>())
                            .add(new Removal(file, entry.rewrite(), group.added()));
                }
            }
            newestTime = Math.max(newestTime, entry.time());
            return newestTime - entry.time() < SEARCHED.toMillis();
        }
    }
}
