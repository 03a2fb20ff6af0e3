package io.parquetfileset.table;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;

import io.parquetfileset.storage.Entry;
import io.parquetfileset.tasks.Workers;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One commit that rewrites files one for one, whole or not at all, and may add new ones. What has been staged for it
 * outlasts an attempt that another commit forestalls. Paths are from the history's root. Any threads may stage for it.
 */
public final class Revision implements AutoCloseable {
    public enum Kind {
        /** Starts again if any rows have come or gone since {@link #settle}, other than by an append. */
        UPSERT,
        /** Keeps nothing of the files that it replaces. */
        DELETION,
        RETYPING
    }

    /**
     * What all the commits of one change have in common.
     *
     * @param stagedAs starts the names of their staged files
     * @param marker a file to put in each folder that gets new rows, and that like {@code _SUCCESS} is absent meanwhile
     */
    public record Rules(
            Kind kind,
            String stagedAs,
            Duration keep,
            @Nullable String marker,
            int threads) {}

    /** What is left of a file; the last two are as in {@link StandIn}. */
    public record Successor(
            @Nullable NewFile file,
            List<Integer> rowGroups,
            @Nullable String commit) {}

    private final WritableFolder root;
    private final History history;
    private final Rules rules;
    private final Map<String, LogEntry.Group> replaced = new ConcurrentSkipListMap<>();
    private final Map<String, LogEntry.Group> redacted = new ConcurrentSkipListMap<>();
    private volatile Transaction transaction;
    private History.@Nullable Base settled;

    Revision(WritableFolder root, Rules rules) {
        this.root = root;
        this.rules = rules;
        history = new History(root.storage());
        transaction = new Transaction(root.storage(), rules.stagedAs());
    }

    public WritableFolder root() {
        return root;
    }

    /** For the successors. */
    public Transaction transaction() {
        return transaction;
    }

    /** Before the files are listed: finishes what has been committed to this folder. */
    void settle(String folder) throws IOException {
        root.finishAppends(history, Set.of(), Set.of(folder), rules.threads());
        History.Base base = history.begin(rules.threads());
        if (rules.kind() == Kind.UPSERT) {
            // Those may hold any key.
            base.requireFree(base.heldUp().keySet().stream()
                    .filter(each -> new HistoryPlace(history, folder).below(each) != null)
                    .toList());
        }
        settled = base;
    }

    /** Whether any commit has come since {@link #settle}, which explains a file that has gone. */
    public boolean isOutdated() throws IOException {
        long before = requireNonNull(settled).number();
        return history.log().lastFrom(before) > before;
    }

    /** Whether it has a successor for the file, which is {@code kept} or else in its place. */
    public boolean covers(Entry file, boolean kept) {
        return (kept ? redacted : replaced).containsKey(KeptFiles.pathOf(file));
    }

    /** Without a successor, a reader that has yet to read a kept file fails. */
    public void replace(OldFile original, boolean kept, @Nullable Successor successor) {
        NewFile file = successor == null ? null : successor.file();
        StandIn standIn = successor == null || rules.kind() != Kind.DELETION
                ? null
                : new StandIn(
                        StandIn.VERSION,
                        file == null ? null : Entry.nameOf(file.unique()),
                        file == null ? 0 : file.size(),
                        successor.rowGroups(),
                        successor.commit());
        (kept ? redacted : replaced)
                .put(
                        KeptFiles.pathOf(original.entry()),
                        new LogEntry.Group(
                                Entry.parentOf(original.path()),
                                file == null ? List.of() : List.of(file),
                                List.of(original),
                                standIn));
    }

    /**
     * Null if another commit has come first, so that the files must be listed again.
     *
     * @param inputs the rows of each, by the key under which {@link Ledger#recover} will find this commit
     * @param newRows staged in the folder {@code prefix}
     */
    @Nullable
    List<FileChange> commit(Map<String, Long> inputs, @Nullable Transaction newRows, String prefix) throws IOException {
        List<LogEntry.Group> groups = new ArrayList<>(replaced.values());
        for (NewFile file : newRows == null ? List.<NewFile>of() : newRows.files()) {
            groups.add(new LogEntry.Group(file.under(prefix).folder(), List.of(file.under(prefix)), List.of()));
        }
        if (groups.isEmpty() && redacted.isEmpty()) {
            return List.of();
        }
        List<Transaction> staged = newRows == null ? List.of(transaction) : List.of(transaction, newRows);
        for (Transaction each : staged) {
            each.force();
        }
        Set<String> folders = groups.stream().map(LogEntry.Group::folder).collect(toCollection(TreeSet::new));
        ChangedFolders changed = new ChangedFolders(root, folders, rules.threads());
        for (String folder : folders) {
            if (changed.obstacle(folder) instanceof String reason) {
                throw new UnfinishedCommitException(reason);
            }
        }
        if (forgetVanished(changed)) {
            return null;
        }
        Workers.forEach(List.copyOf(folders), root.storage().parallelism(1), changed::removeSummariesOf);
        return attempt(
                entry(groups, changed.markersIn(folders, rules.marker())),
                rules.kind() == Kind.UPSERT ? requireNonNull(settled) : changed.base(),
                inputs,
                staged);
    }

    /** Returns whether any original had gone, or changed. */
    private boolean forgetVanished(ChangedFolders changed) throws IOException {
        int before = replaced.size() + redacted.size();
        Set<String> present = new HashSet<>();
        replaced.values().stream()
                .collect(groupingBy(LogEntry.Group::folder))
                .forEach((folder, groups) -> changed.present(
                                folder,
                                groups.stream()
                                        .map(group -> group.removed().getFirst().entry())
                                        .toList())
                        .forEach(file -> present.add(KeptFiles.pathOf(file))));
        replaced.keySet().retainAll(present);
        Workers.forEach(List.copyOf(redacted.keySet()), root.storage().parallelism(1), path -> {
            if (!root.storage().has(path, false)) {
                redacted.remove(path);
            }
        });
        return replaced.size() + redacted.size() < before;
    }

    private LogEntry entry(List<LogEntry.Group> groups, List<String> hidden) {
        Set<String> used = Stream.concat(groups.stream(), redacted.values().stream())
                .flatMap(LogEntry.Group::paths)
                .collect(toSet());
        long now = root.clock().millis();
        return new LogEntry(
                LogEntry.VERSION,
                Bookkeeping.newId(),
                now,
                now + rules.keep().toMillis(),
                true,
                groups,
                hidden,
                groups.stream()
                        .filter(group ->
                                rules.marker() != null && group.removed().isEmpty())
                        .map(group -> Entry.join(group.folder(), requireNonNull(rules.marker())))
                        .distinct()
                        .toList(),
                null,
                transaction.files().stream()
                        .map(NewFile::staged)
                        .filter(file -> !used.contains(file))
                        .toList(),
                rules.kind() == Kind.DELETION ? List.copyOf(redacted.values()) : null);
    }

    private @Nullable List<FileChange> attempt(
            LogEntry entry, History.Base base, Map<String, Long> inputs, List<Transaction> staged) throws IOException {
        Manifest.Intent intent = new Manifest.Intent(entry.id(), base.number());
        if (!inputs.isEmpty()) {
            root.ledger().announce(intent, inputs, rules.threads());
        }
        Set<String> touched = entry.touched();
        staged.forEach(each -> each.keepFiles(true));
        History.Outcome outcome = history.commit(
                base,
                entry,
                other -> !Collections.disjoint(other.touched(), touched)
                        || (rules.kind() == Kind.UPSERT && (other.bringsRows() || other.erases())),
                rules.threads());
        if (outcome instanceof History.Committed(List<FileChange> changes)) {
            return changes;
        }
        staged.forEach(each -> each.keepFiles(false));
        if (!inputs.isEmpty()) {
            root.ledger().withdraw(intent);
        }
        if (outcome instanceof History.RolledBack) {
            close();
            replaced.clear();
            redacted.clear();
            transaction = new Transaction(root.storage(), rules.stagedAs());
        }
        return null;
    }

    @Override
    public void close() {
        transaction.close();
    }
}
