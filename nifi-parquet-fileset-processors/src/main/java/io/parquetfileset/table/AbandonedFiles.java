package io.parquetfileset.table;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.tasks.Resources;
import io.parquetfileset.tasks.Workers;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Removes the files that a write has staged and then left, as in a crash, since they are copies of rows. Nothing but its
 * silence tells such a write from a slow one.
 */
public final class AbandonedFiles {
    private static final Duration SILENCE = Duration.ofMinutes(10);
    private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

    private AbandonedFiles() {}

    /**
     * Says which files are left although they may be abandoned, and what will become of them; null if there are none.
     *
     * @param own starts the names of files that are known to be abandoned
     * @param patience how long to wait for a write to end, or to show that it is alive
     */
    public static @Nullable String remove(WritableFolder folder, String own, Duration patience, Resources resources)
            throws IOException {
        Storage storage = folder.storage();
        Map<String, Set<Entry>> silent = byTransaction(storage);
        if (silent.isEmpty()) {
            return null;
        }
        // From here on, a file that was staged before belongs to no commit that has been made.
        boolean appended = folder.ledger().finishAll(resources.threads()).isEmpty();
        boolean allFinished =
                new History(storage).begin(resources.threads()).heldUp().isEmpty() && appended;
        LoadLog.waitingFiles(storage).keySet().forEach(file -> silent.remove(transactionOf(file.staged())));
        long abandonedBefore = folder.clock().millis() - SILENCE.toMillis();
        for (Map.Entry<String, Set<Entry>> files : Map.copyOf(silent).entrySet()) {
            if (allFinished
                    && (files.getKey().startsWith(own)
                            || files.getValue().stream().allMatch(file -> file.modified() < abandonedBefore))) {
                Workers.forEach(
                        List.copyOf(files.getValue()), storage.parallelism(1), file -> storage.delete(file.path()));
            }
        }
        Set<String> present = new HashSet<>(silent.keySet());
        for (long end = System.nanoTime() + patience.toNanos(); ; LockSupport.parkNanos(POLL_NANOS)) {
            resources.stop().check();
            Map<String, Set<Entry>> now = byTransaction(storage);
            present.retainAll(now.keySet());
            silent.entrySet().removeIf(files -> !files.getValue().equals(now.get(files.getKey())));
            if (present.isEmpty() || System.nanoTime() - end >= 0) {
                break;
            }
        }
        return silent.keySet().stream()
                .findFirst()
                .map(name ->
                        "A write that is slow, or was cut off, has staged [%s-*], which may hold copies of the rows. Those files are removed once they are %d minutes old."
                                .formatted(storage.describe(Bookkeeping.STAGING + "/" + name), SILENCE.toMinutes()))
                .orElse(null);
    }

    private static Map<String, Set<Entry>> byTransaction(Storage storage) throws IOException {
        return storage.listIfPresent(Bookkeeping.STAGING).stream()
                .filter(file -> file.name().endsWith(".staged"))
                .collect(groupingBy(file -> transactionOf(file.path()), HashMap::new, toSet()));
    }

    private static String transactionOf(String staged) {
        return Entry.nameOf(staged).replaceFirst("-\\d+\\.staged$", "");
    }
}
