package io.parquetfileset.table;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.parquetfileset.pattern.FileNames;
import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.tasks.Resources;
import io.parquetfileset.tasks.Workers;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;

/**
 * FlowFiles that replace partitions together, from any tasks and nodes. Each is a part, which counts once however often
 * it is sent. Parts are first staged durably, and then published: at once, or when the last has come. Thread-safe; the
 * tasks of one processor take turns at its bookkeeping, but not at staging.
 */
public final class Load {
    /**
     * A part as it is offered.
     *
     * @param key equal for the same part
     * @param label its index or name, for people
     * @param content a checksum
     * @param flowFile equal only for a retry of the same FlowFile
     */
    public record Part(String key, String label, String content, String flowFile) {}

    /** A part as it is recorded. */
    public record Receipt(String label, String content, String flowFile, long rows) {}

    /** {@code whole} if all that was asked for is in place; {@code folders} has those that it is in. */
    public record Published(boolean whole, List<FileChange> changes, Set<String> folders) {}

    private final WritableFolder folder;
    private final Storage storage;
    private final String identifier;
    private final LoadLog log;
    private volatile @Nullable PartitionContents contents;

    Load(WritableFolder folder, String identifier) {
        this.folder = folder;
        this.identifier = identifier;
        storage = folder.storage();
        log = new LoadLog(storage, DigestUtils.sha256Hex(identifier).substring(0, 32));
    }

    /** Records that the load has begun, whatever becomes of the parts at hand. */
    public synchronized void begin(LoadRules rules, int threads) throws IOException {
        folder.place().history().begin(threads);
        long began = log.begin(identifier, rules.size(), folder.clock().millis());
        if (contents == null || contents.began() != began) {
            contents = new PartitionContents(storage, identifier, began, this::beganElsewhere);
        }
        if (rules.size() > 0 && log.size() > 0 && rules.size() != log.size()) {
            throw new LoadRefusedException(
                    "Load [%s] has %d parts, but this FlowFile says %d. Give each load its own Load Identifier."
                            .formatted(identifier, log.size(), rules.size()));
        }
        if (rules.waits() && !isWhole()) {
            log.setWaiting(true);
        }
    }

    /** Whether this load also comes through another Directory above the partition, where it began at that time. */
    private boolean beganElsewhere(String partition, long time) throws IOException {
        HistoryPlace place = folder.place();
        for (String level :
                Bookkeeping.foldersAbove(Stream.of(Entry.join(place.path(partition), Bookkeeping.FOLDER)))) {
            if (new LoadLog(place.history().root().resolved(level), log.name()).beganAt(time)) {
                return true;
            }
        }
        return false;
    }

    /** When it began, which tells it from an earlier load of the same name. */
    public long began() {
        return contents().began();
    }

    public PartitionContents contents() {
        return requireNonNull(contents);
    }

    public Transaction stage() {
        return new Transaction(storage, Transaction.OF_A_LOAD);
    }

    private boolean isWhole() {
        return log.size() > 0 && log.partCount() >= log.size();
    }

    /** How many more parts it takes. */
    public synchronized int room(LoadRules rules) {
        int size = Math.max(log.size(), rules.size());
        return size == 0 ? Integer.MAX_VALUE : Math.max(0, size - log.partCount());
    }

    public LoadRefusedException full() {
        return new LoadRefusedException(
                "Load [%s] has all of its parts already, and this FlowFile is none of them. Give a new load a new Load Identifier."
                        .formatted(identifier));
    }

    /** The rows of a part that has come before; null for one that is to be written, also because its files are gone. */
    public synchronized @Nullable Long rowsOf(Part part, LoadRules rules, Resources resources) throws IOException {
        while (log.stepOf(part.key()) instanceof Long step) {
            Receipt receipt = requireNonNull(log.step(step).parts().get(part.key()));
            if (!receipt.content().equals(part.content())) {
                throw new LoadRefusedException(
                        "Part [%s] of load [%s] has come before with other content. To replace it, send the whole load with a new Load Identifier. To add rows, append them."
                                .formatted(part.label(), identifier));
            }
            boolean resent = !receipt.flowFile().equals(part.flowFile());
            if (log.unpublished().contains(step) || !isGone(step, rules, resent, resources)) {
                return receipt.rows();
            }
            // The load is not whole again before all that is gone has come.
            List<Long> gone = new ArrayList<>(List.of(step));
            for (long other : rules.waits() ? log.steps() : List.<Long>of()) {
                if (other != step && !log.unpublished().contains(other) && isGone(other, rules, resent, resources)) {
                    gone.add(other);
                }
            }
            log.add(LoadLog.Step.settling(folder.clock().millis(), List.of(), gone));
        }
        return null;
    }

    /**
     * Whether someone has removed all files of a published step; it fails if only some. For a retry, files that a later
     * load has replaced count as there. A part that is {@code resent} is refused then.
     */
    private boolean isGone(long step, LoadRules rules, boolean resent, Resources resources) throws IOException {
        boolean skips = rules.ifExists() == LoadRules.IfExists.SKIP;
        List<NewFile> files = log.step(step).files();
        History history = folder.place().history();
        while (true) {
            long before = history.begin(resources.threads()).number();
            Whereabouts found = Whereabouts.of(storage, files, resources.threads());
            Set<NewFile> absent = new HashSet<>(found.missing());
            absent.addAll(resent ? found.overwritten() : List.of());
            List<NewFile> lost = new ArrayList<>();
            for (Map.Entry<PartitionContents.Partition, List<NewFile>> each :
                    byPartition(List.of(step)).entrySet()) {
                List<NewFile> away =
                        each.getValue().stream().filter(absent::contains).toList();
                if (away.isEmpty()) {
                    continue;
                }
                PartitionContents.State state = contents().of(each.getKey(), resources);
                if (state.laterLoad() != null && resent) {
                    rules.admit(state, storage.describe(each.getKey().folder()));
                }
                lost.addAll(
                        state.laterLoad() != null || (skips && !state.others().isEmpty()) ? List.of() : away);
            }
            if (lost.isEmpty()) {
                // What was skipped then may have room now.
                return files.isEmpty() && skips && resent;
            }
            // A listing beside a commit can miss both the old files and the new.
            if (history.log().lastFrom(before) == before) {
                if (lost.size() < files.size()) {
                    throw new LoadRefusedException(
                            "Load [%s] has lost some of its files, such as [%s]. Send all of it again with a new Load Identifier."
                                    .formatted(
                                            identifier,
                                            storage.describe(lost.getFirst().unique())));
                }
                return true;
            }
        }
    }

    private Map<PartitionContents.Partition, List<NewFile>> byPartition(Collection<Long> steps) {
        Map<PartitionContents.Partition, List<NewFile>> files = new LinkedHashMap<>();
        for (long number : steps) {
            LoadLog.Step step = log.step(number);
            for (int i = 0; i < step.files().size(); i++) {
                files.computeIfAbsent(
                                new PartitionContents.Partition(
                                        step.files().get(i).folder(),
                                        step.partitions().get(i)),
                                unused -> new ArrayList<>())
                        .add(step.files().get(i));
            }
        }
        return files;
    }

    /**
     * Makes the transaction's files durable as those of these parts, each with its rows. False if another task has
     * added one of the parts meanwhile, or filled the load.
     */
    public boolean add(Transaction transaction, Map<Part, Long> parts, LoadRules rules, boolean namedByColumn)
            throws IOException {
        transaction.force();
        Map<String, Receipt> receipts = new TreeMap<>();
        parts.forEach((part, rows) ->
                receipts.put(part.key(), new Receipt(part.label(), part.content(), part.flowFile(), rows)));
        List<NewFile> files = transaction.files();
        LoadLog.Step step = LoadLog.Step.staging(
                folder.clock().millis(),
                rules.size(),
                receipts,
                files,
                files.stream()
                        .map(file -> namedByColumn ? FileNames.withoutSuffix(Entry.nameOf(file.unique())) : "")
                        .toList());
        synchronized (this) {
            while (room(rules) >= parts.size() && receipts.keySet().stream().allMatch(key -> log.stepOf(key) == null)) {
                transaction.keepFiles(true);
                try {
                    if (log.add(step)) {
                        return true;
                    }
                } catch (IOException e) {
                    throw new UnfinishedCommitException(storage, e);
                }
                transaction.keepFiles(false);
            }
        }
        return false;
    }

    /**
     * Publishes what is due once these parts are staged. Returns null if the files of one of them have been removed, so
     * that it must be written again.
     */
    public synchronized @Nullable Published publish(Collection<Part> parts, LoadRules rules, Resources resources)
            throws IOException {
        List<FileChange> changes = new ArrayList<>();
        while (true) {
            resources.stop().check();
            HistoryPlace place = folder.place();
            History.Base base = place.history().begin(resources.threads());
            log.refresh();
            List<@Nullable Long> own = parts.stream()
                    .map(part -> log.stepOf(part.key()))
                    .distinct()
                    .toList();
            if (own.contains(null)) {
                return null;
            }
            boolean waits = rules.waits() || log.size() > 0;
            if (waits && !isWhole()) {
                log.setWaiting(true);
                return new Published(false, changes, Set.of());
            }
            List<Long> all =
                    waits ? log.steps() : own.stream().filter(Objects::nonNull).toList();
            List<Long> due = all.stream().filter(log.unpublished()::contains).toList();
            if (due.isEmpty()) {
                if (waits) {
                    log.setWaiting(false);
                }
                return new Published(
                        true,
                        changes,
                        byPartition(all).keySet().stream()
                                .map(PartitionContents.Partition::folder)
                                .collect(toSet()));
            }
            changes.addAll(attempt(place, base, due, rules, resources));
        }
    }

    private List<FileChange> attempt(
            HistoryPlace place, History.Base base, List<Long> due, LoadRules rules, Resources resources)
            throws IOException {
        LoadCommit commit = new LoadCommit(folder, place, base, contents(), byPartition(due), rules, resources);
        Set<String> staged = commit.stagedFiles();
        List<Long> lost = due.stream()
                .filter(step -> !log.step(step).files().stream().allMatch(file -> staged.contains(file.staged())))
                .toList();
        if (!lost.isEmpty()) {
            giveUp(place, base, lost);
            return List.of();
        }
        try {
            return commit.run(new LogEntry.LoadSteps(place.prefix(), log.name(), due));
        } catch (LoadRefusedException e) {
            if (!giveUp(place, base, due)) {
                return List.of();
            }
            log.setWaiting(false);
            throw e;
        }
    }

    /** Voids the steps, unless a commit has come since {@code base}, which may be publishing them. */
    private boolean giveUp(HistoryPlace place, History.Base base, List<Long> steps) throws IOException {
        List<NewFile> files =
                steps.stream().flatMap(step -> log.step(step).files().stream()).toList();
        if (place.history().log().lastFrom(base.number()) != base.number()
                || !log.add(LoadLog.Step.settling(folder.clock().millis(), List.of(), steps))) {
            return false;
        }
        Workers.forEach(files, storage.parallelism(1), file -> storage.delete(file.staged()));
        return true;
    }
}
