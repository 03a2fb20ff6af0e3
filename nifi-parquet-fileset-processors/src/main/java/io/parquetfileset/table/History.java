package io.parquetfileset.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Json;
import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.RangeReader;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.tasks.Workers;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The commits that have replaced files below one root, in order. A commit claims the next number in the log, which is
 * its commit point; from before that until it is finished, it has a mark in {@code open}. Readers leave out the commits
 * that are open, so they see each whole or not at all. Anyone may finish one, at any time. Thread-safe.
 */
record History(Storage root) {
    private static final Pattern OPEN_MARK = Pattern.compile("(\\d{1,18})-([0-9a-f]{16})");

    /**
     * What a commit builds on: everything up to {@code number} is finished, except in the folders that are held up.
     *
     * @param heldUp for each such folder, why
     */
    record Base(long number, Map<String, String> heldUp) {
        /** Fails if any of these folders is held up. */
        void requireFree(Collection<String> folders) throws UnfinishedCommitException {
            for (String folder : folders) {
                if (heldUp.get(folder) instanceof String reason) {
                    throw new UnfinishedCommitException(reason);
                }
            }
        }
    }

    /** What came of an attempt to commit. */
    sealed interface Outcome {}

    record Committed(List<FileChange> changes) implements Outcome {}

    /** Nothing was done, since another commit came first. It is the last that {@code seen} includes. */
    record Conflict(LogEntry other, Base seen) implements Outcome {}

    /** Some of the new files had been removed, so the old ones have stayed. */
    record RolledBack() implements Outcome {}

    String location() {
        return root.describe("");
    }

    NumberedLog log() {
        return new NumberedLog(root, Bookkeeping.LOG, Bookkeeping.STAGING);
    }

    /** For a reader, before it lists. One who may not look into the log sees none. */
    Snapshot.Version version() throws IOException {
        long last;
        try {
            last = log().last();
        } catch (AccessDeniedException e) {
            return Snapshot.Version.START;
        }
        if (last == 0) {
            return Snapshot.Version.START;
        }
        List<Long> unfinished = new ArrayList<>();
        for (Matcher mark : openMarks(last)) {
            long number = Long.parseLong(mark.group(1));
            if (mark.group(2).equals(idOf(number))) {
                unfinished.add(number);
            }
        }
        return new Snapshot.Version(last, idOf(last), unfinished);
    }

    /** Whether the version is one of this history, and not of one that has been deleted. */
    boolean knows(Snapshot.Version version) throws IOException {
        return version.number() == 0 || version.id().equals(idOf(version.number()));
    }

    /** From the start of the entry, which can be long. Empty if there is none. */
    private String idOf(long number) throws IOException {
        if (!(root.stat(log().path(number)) instanceof Entry file)) {
            return "";
        }
        byte[] start = new byte[(int) Math.min(64, file.size())];
        try (RangeReader reader = root.open(file)) {
            reader.read(0, start, 0, start.length);
        }
        return new String(start, UTF_8).replaceFirst("(?s).*?\"id\":\"(\\w+).*", "$1");
    }

    private List<Matcher> openMarks(long last) throws IOException {
        return root.names(Bookkeeping.OPEN).stream()
                .map(OPEN_MARK::matcher)
                .filter(mark -> mark.matches() && Long.parseLong(mark.group(1)) <= last)
                .sorted(Comparator.comparingLong(mark -> Long.parseLong(mark.group(1))))
                .toList();
    }

    static String openMark(long number, String id) {
        return Bookkeeping.OPEN + "/" + number + "-" + id;
    }

    LogEntry entry(long number) throws IOException {
        String what = "The log entry [" + root.describe(log().path(number)) + "]";
        if (!(log().read(number) instanceof String json)) {
            throw new FileSetException(what + " is gone, so what it replaced is not known. Restore it.");
        }
        return LogEntry.parse(json, what);
    }

    String rolledBackMark(long number) {
        return log().path(number).replace(".json", ".rolled-back");
    }

    /** Null if the commit was rolled back. */
    @Nullable
    LogEntry inEffect(long number) throws IOException {
        return root.has(rolledBackMark(number), false) ? null : entry(number);
    }

    /** Finishes the commits that are open. Call it before looking at the files that a commit will replace. */
    Base begin(int threads) throws IOException {
        long last = log().last();
        Map<String, String> heldUp = new HashMap<>();
        for (Matcher mark : openMarks(last)) {
            long number = Long.parseLong(mark.group(1));
            LogEntry entry = entry(number);
            if (!entry.id().equals(mark.group(2))) {
                root.delete(openMark(number, mark.group(2)));
                continue;
            }
            try {
                log().force(number);
                new Replacement(this, number, entry, threads).finish(true);
            } catch (IOException e) {
                String reason = FileSetException.explain(unfinished(number, entry, e));
                entry.folders().forEach(folder -> heldUp.put(folder, reason));
            }
        }
        return new Base(last, heldUp);
    }

    /** Commits the entry, unless one that has come since {@code base} is in conflict with it. */
    Outcome commit(Base base, LogEntry entry, Predicate<LogEntry> conflicts, int threads) throws IOException {
        String json = Json.write(entry);
        for (long number = base.number() + 1; ; number++) {
            if (log().read(number) == null) {
                String mark = openMark(number, entry.id());
                root.writeText(mark, "");
                root.force(List.of(mark, Bookkeeping.OPEN, Bookkeeping.FOLDER));
                try {
                    if (log().claim(number, json)) {
                        return new Replacement(this, number, entry, threads).finish(false);
                    }
                } catch (IOException | RuntimeException e) {
                    throw unfinished(number, entry, e);
                }
                root.delete(mark);
            }
            LogEntry other = entry(number);
            if (conflicts.test(other)) {
                return new Conflict(other, new Base(number, base.heldUp()));
            }
        }
    }

    private UnfinishedCommitException unfinished(long number, LogEntry entry, Exception cause) {
        return new UnfinishedCommitException(
                root,
                entry.folders(),
                "Mend the cause, or delete the staged files that [%s] names, which rolls it back"
                        .formatted(root.describe(log().path(number))),
                cause);
    }

    /** The number of the commit with this identifier, if it lies between these two; else 0. */
    long numberOf(String id, long after, long last) throws IOException {
        for (long number = after + 1; number <= last; number++) {
            if (id.equals(idOf(number))) {
                return number;
            }
        }
        return 0;
    }

    /** Deletes what a commit has kept. */
    void purge(long number, int threads) throws IOException {
        if (log().read(number) == null || !(inEffect(number) instanceof LogEntry entry)) {
            return;
        }
        if (entry.redacted() instanceof List<LogEntry.Group> redacted) {
            Workers.forEach(
                    redacted.stream().flatMap(group -> group.added().stream()).toList(),
                    root.parallelism(threads),
                    file -> KeptFiles.purge(root, file.entry()));
            Workers.forEach(
                    entry.allGroups().flatMap(group -> group.removed().stream()).toList(),
                    root.parallelism(threads),
                    file -> KeptFiles.purgeStandIn(root, file.entry()));
        } else {
            Workers.forEach(entry.removed(), root.parallelism(threads), file -> KeptFiles.purge(root, file.entry()));
        }
    }
}
