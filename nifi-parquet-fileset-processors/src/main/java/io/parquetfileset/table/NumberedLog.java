package io.parquetfileset.table;

import static java.util.Objects.requireNonNullElse;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.Storage;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Documents numbered from 1 without gaps. Of the writers that claim one number, on any nodes, exactly one gets it. No
 * call lists them, so none grows with their count by more than its logarithm. Thread-safe.
 *
 * @param staging the folder for drafts
 */
record NumberedLog(Storage storage, String folder, String staging) {
    private static final int IN_A_FOLDER = 10_000;

    /** The last number that was seen in each log, from which the search for its end starts. */
    private static final Cache<NumberedLog, Long> HINTS =
            Caffeine.newBuilder().maximumSize(10_000).executor(Runnable::run).build();

    String path(long number) {
        return "%s/%d/%d.json".formatted(folder, number / IN_A_FOLDER, number);
    }

    /** A number that was the last at some moment during the call; 0 for none. */
    long last() throws IOException {
        long hint = requireNonNullElse(HINTS.getIfPresent(this), 0L);
        return lastFrom(hint > 0 && has(hint) ? hint : 0);
    }

    /** As {@link #last}, where {@code known} is there, or is 0. */
    long lastFrom(long known) throws IOException {
        long present = known;
        long step = 1;
        while (has(present + step)) {
            present += step;
            step *= 2;
        }
        for (step /= 2; step > 0; step /= 2) {
            present += has(present + step) ? step : 0;
        }
        if (present > known) {
            HINTS.put(this, present);
        }
        return present;
    }

    private boolean has(long number) throws IOException {
        return storage.has(path(number), false);
    }

    @Nullable
    String read(long number) throws IOException {
        return storage.stat(path(number)) instanceof Entry file ? storage.readText(file) : null;
    }

    /** Stores the text durably under that number, unless another is there. After a fault it may be stored or not. */
    boolean claim(long number, String text) throws IOException {
        String draft = staging + "/" + Bookkeeping.newId() + ".draft";
        storage.writeText(draft, text);
        storage.force(List.of(draft));
        boolean moved = storage.moveIfAbsent(draft, path(number));
        if (!moved) {
            storage.delete(draft);
        }
        // A client that retries a request can be refused by its own first try.
        if (!moved && !text.equals(read(number))) {
            return false;
        }
        force(number);
        return true;
    }

    void force(long number) throws IOException {
        storage.force(
                number % IN_A_FOLDER <= 1
                        ? Bookkeeping.foldersAbove(Stream.of(path(number)))
                        : List.of(Entry.parentOf(path(number))));
    }

    /** From the end, so that what an interrupted call leaves is still a log. */
    void delete() throws IOException {
        for (long number = last(); number > 0; number--) {
            storage.delete(path(number));
            if (number == 1 || number % IN_A_FOLDER == 0) {
                Bookkeeping.prune(storage, Entry.parentOf(path(number)));
            }
        }
        Bookkeeping.prune(storage, folder);
    }
}
