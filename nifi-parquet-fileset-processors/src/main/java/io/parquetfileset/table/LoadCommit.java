package io.parquetfileset.table;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.tasks.Resources;
import io.parquetfileset.tasks.Workers;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** One attempt to put a load's staged files in their partitions, in one commit. */
final class LoadCommit {
    private final WritableFolder folder;
    private final Storage storage;
    private final HistoryPlace place;
    private final History.Base base;
    private final PartitionContents contents;
    private final Map<PartitionContents.Partition, List<NewFile>> files;
    private final LoadRules rules;
    private final Resources resources;

    /** From the history's root. */
    private final Set<String> folders;

    LoadCommit(
            WritableFolder folder,
            HistoryPlace place,
            History.Base base,
            PartitionContents contents,
            Map<PartitionContents.Partition, List<NewFile>> files,
            LoadRules rules,
            Resources resources)
            throws UnfinishedCommitException {
        this.folder = folder;
        this.place = place;
        this.base = base;
        this.contents = contents;
        this.files = files;
        this.rules = rules;
        this.resources = resources;
        storage = folder.storage();
        folders = files.keySet().stream()
                .map(partition -> place.path(partition.folder()))
                .collect(toSet());
        requireFree(base.heldUp());
    }

    private void requireFree(Map<String, String> heldUp) throws UnfinishedCommitException {
        for (String each : folders) {
            if (heldUp.get(each) instanceof String reason) {
                throw new UnfinishedCommitException(reason);
            }
        }
    }

    /** Those of the files that are still staged, and whole. */
    Set<String> stagedFiles() throws IOException {
        Set<String> staged = ConcurrentHashMap.newKeySet();
        Workers.forEach(files.values().stream().flatMap(List::stream).toList(), storage.parallelism(1), file -> {
            if (storage.stat(file.staged()) instanceof Entry there && there.size() == file.size()) {
                staged.add(file.staged());
            }
        });
        return staged;
    }

    /** Returns no changes if another commit came first, or this one was rolled back. */
    List<FileChange> run(LogEntry.LoadSteps steps) throws IOException {
        // An append that was cut short came before this load, and must not appear after it.
        requireFree(folder.finishAppends(place.history(), folders, Set.of(), resources.threads()));
        Map<PartitionContents.Partition, PartitionContents.State> states = inspect();
        Set<String> withBookkeeping = states.entrySet().stream()
                .filter(each -> each.getValue().hiddenNames().contains(Bookkeeping.FOLDER)
                        && !each.getKey().folder().isEmpty())
                .map(each -> place.path(each.getKey().folder()))
                .collect(toSet());
        withBookkeeping.add(place.prefix());
        if (withBookkeeping.size() > 1 || !place.prefix().isEmpty()) {
            requireFree(folder.finishAppends(place.history(), Set.of(), withBookkeeping, resources.threads()));
            states = inspect();
        }
        if (states.values().stream().anyMatch(state -> !state.others().isEmpty())) {
            // A file that is replaced while its staged copy is left would be published a second time.
            requireFree(folder.finishAppends(place.history(), folders, withBookkeeping, resources.threads()));
        }
        History.Outcome outcome = place.history()
                .commit(
                        base,
                        entry(states, steps),
                        other -> !Collections.disjoint(other.folders(), folders)
                                || (other.load() != null && other.load().name().equals(steps.name())),
                        resources.threads());
        return outcome instanceof History.Committed(List<FileChange> changes)
                ? changes.stream()
                        .map(change -> new FileChange(
                                change.added(),
                                requireNonNull(place.below(change.path())),
                                change.rows(),
                                change.bytes()))
                        .toList()
                : List.of();
    }

    private Map<PartitionContents.Partition, PartitionContents.State> inspect() throws IOException {
        Map<PartitionContents.Partition, PartitionContents.State> states = new ConcurrentHashMap<>();
        Workers.forEach(
                List.copyOf(files.keySet()),
                storage.parallelism(resources.threads()),
                partition -> states.put(partition, contents.of(partition, resources)));
        return states;
    }

    private LogEntry entry(Map<PartitionContents.Partition, PartitionContents.State> states, LogEntry.LoadSteps steps)
            throws IOException {
        List<LogEntry.Group> groups = new ArrayList<>();
        Set<String> hidden = new TreeSet<>();
        Set<String> markers = new TreeSet<>();
        List<String> discarded = new ArrayList<>();
        List<String> replaced = new ArrayList<>();
        files.forEach((partition, staged) -> {
            PartitionContents.State state = requireNonNull(states.get(partition));
            String path = place.path(partition.folder());
            List<NewFile> added =
                    staged.stream().map(file -> file.under(place.prefix())).toList();
            if (!rules.admit(state, storage.describe(partition.folder()))) {
                added.forEach(file -> discarded.add(file.staged()));
                groups.add(new LogEntry.Group(path, List.of(), List.of()));
                return;
            }
            groups.add(new LogEntry.Group(
                    path,
                    added,
                    state.others().stream()
                            .map(file -> file.under(place.prefix()))
                            .toList()));
            Stream.of(PartitionContents.SUCCESS_MARKER, rules.marker())
                    .filter(name -> name != null && state.hiddenNames().contains(name))
                    .forEach(name -> hidden.add(Entry.join(path, requireNonNull(name))));
            if (rules.marker() != null) {
                markers.add(Entry.join(path, rules.marker()));
            }
            if (!state.others().isEmpty()) {
                replaced.add(partition.folder());
            }
        });
        Workers.forEach(replaced, storage.parallelism(1), new Summaries(storage)::removeAround);
        long now = folder.clock().millis();
        return new LogEntry(
                LogEntry.VERSION,
                Bookkeeping.newId(),
                now,
                now + rules.keep().toMillis(),
                false,
                groups,
                List.copyOf(hidden),
                List.copyOf(markers),
                steps,
                discarded,
                null);
    }
}
