package io.parquetfileset.table;

import static java.util.Objects.requireNonNull;

import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.tasks.Workers;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Carries out one entry of a {@link History}. Safe to repeat, and to run beside others who do the same. */
final class Replacement {
    private final History history;
    private final Storage root;
    private final long number;
    private final LogEntry entry;
    private final int parallelism;
    private final String openMark;

    Replacement(History history, long number, LogEntry entry, int threads) {
        this.history = history;
        this.number = number;
        this.entry = entry;
        root = history.root();
        parallelism = root.parallelism(entry.groups().size() < 16 ? 1 : threads);
        openMark = History.openMark(number, entry.id());
    }

    /** {@code again} if someone may have begun it before. */
    History.Outcome finish(boolean again) throws IOException {
        if (again && root.has(history.rolledBackMark(number), false)) {
            return rollBack();
        }
        Workers.forEach(entry.hidden(), parallelism, root::delete);
        List<NewFile> added = entry.added();
        Map<NewFile, Entry> published = new ConcurrentHashMap<>();
        FreeNames kept = new FreeNames(root, List.of(new HistoryPlace(history, "")));
        root.changeEach(added, parallelism, (store, file) -> {
            if (file.publish(store, again, kept) instanceof String name && !again && root.remote()) {
                published.put(file, file.entry().at(name));
            } else if (file.find(root) instanceof Entry there) {
                published.put(file, there);
            }
        });
        if (published.size() < added.size()) {
            // While it is open no later commit touches its files, so only then does a missing one mean that it is lost.
            if (!root.has(openMark, false)) {
                putMarkers(entry.hidden());
                return root.has(history.rolledBackMark(number), false)
                        ? new History.RolledBack()
                        : committed(published);
            }
            if (!hasErasedAny()) {
                return rollBack();
            }
        }
        // The new files must last before the old ones go.
        Bookkeeping.forcePresent(root, Bookkeeping.foldersAbove(added.stream().map(NewFile::unique)));
        if (entry.redacted() instanceof List<LogEntry.Group> redacted) {
            Workers.forEach(redacted, parallelism, this::redact);
            Workers.forEach(entry.groups(), parallelism, group -> {
                if (published.keySet().containsAll(group.added())) {
                    KeptFiles.erase(root, group.removed().getFirst().entry(), false, requireNonNull(group.standIn()));
                }
            });
        } else {
            KeptFiles.keepAll(root, entry.removed().stream().map(OldFile::entry).toList(), again, parallelism);
        }
        Workers.forEach(entry.discarded(), parallelism, root::delete);
        putMarkers(Stream.concat(entry.hidden().stream(), entry.markers().stream())
                .distinct()
                .toList());
        Bookkeeping.forcePresent(root, entry.folders());
        if (entry.load() instanceof LogEntry.LoadSteps load) {
            LoadLog.notePublished(root, load, entry.time());
        }
        boolean keeps = !entry.removed().isEmpty() || entry.erases();
        if (keeps) {
            Expiry.ofCommit(root, number, entry.keepUntil());
        }
        close();
        if (keeps && entry.keepUntil() <= entry.time()) {
            history.purge(number, parallelism);
        }
        return committed(published);
    }

    /** From then on, there is no way back. */
    private boolean hasErasedAny() throws IOException {
        for (OldFile file : entry.erases() ? entry.removed() : List.<OldFile>of()) {
            if (KeptFiles.hasStandIn(root, file.entry())) {
                return true;
            }
        }
        return false;
    }

    /** What is left of a kept file is kept at once, as if it had been published and replaced. */
    private void redact(LogEntry.Group group) throws IOException {
        Entry original = group.removed().getFirst().entry();
        for (NewFile file : group.added()) {
            new NewFile(file.staged(), null, KeptFiles.pathOf(file.entry()), file.size(), file.rows())
                    .publish(root, true, new FreeNames(root, List.of()));
        }
        if (group.standIn() instanceof StandIn standIn) {
            KeptFiles.erase(root, original, true, standIn);
        } else {
            KeptFiles.purge(root, original);
        }
        Bookkeeping.forcePresent(root, Set.of(Entry.parentOf(KeptFiles.pathOf(original))));
    }

    private History.Outcome committed(Map<NewFile, Entry> published) {
        return new History.Committed(
                entry.changes(file -> published.get(file) instanceof Entry there ? there.path() : file.unique()));
    }

    private History.Outcome rollBack() throws IOException {
        root.writeText(history.rolledBackMark(number), "");
        history.log().force(number);
        Workers.forEach(entry.removed(), parallelism, file -> KeptFiles.restore(root, file.entry()));
        Workers.forEach(
                entry.allGroups().flatMap(group -> group.added().stream()).toList(), parallelism, file -> {
                    root.delete(file.staged());
                    root.delete(file.find(root) instanceof Entry there ? there.path() : file.unique());
                });
        putMarkers(entry.hidden());
        Bookkeeping.forcePresent(root, entry.folders());
        close();
        return new History.RolledBack();
    }

    private void putMarkers(List<String> markers) throws IOException {
        Workers.forEach(markers, parallelism, marker -> root.writeText(marker, ""));
    }

    /** A mark that came back after a power cut would have the commit finished again, after later ones. */
    private void close() throws IOException {
        root.delete(openMark);
        root.force(List.of(Bookkeeping.OPEN));
    }
}
