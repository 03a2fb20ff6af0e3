package io.parquetfileset.write;

import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.table.WritableFolder;
import io.parquetfileset.tasks.Workers;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Reports the loads that stay incomplete, on a timer, since a writer without input is never called. Thread-safe. */
public final class LoadWatch {
    private static final Duration LONGEST_PAUSE = Duration.ofMinutes(4);
    private static final Duration SHORTEST_PAUSE = Duration.ofMillis(200);

    private final Consumer<String> errors;

    /** Each folder with the token of the timer that watches it. */
    private final Map<WritableFolder, Object> watched = new ConcurrentHashMap<>();

    private volatile boolean stopped;

    public LoadWatch(Consumer<String> errors) {
        this.errors = errors;
    }

    /** Looks at the folder for as long as a load waits there. */
    public void watch(WritableFolder folder, Duration timeout) {
        Object token = new Object();
        if (watched.putIfAbsent(folder, token) == null) {
            lookLater(folder, timeout, token);
        }
    }

    private void lookLater(WritableFolder folder, Duration timeout, Object token) {
        long pause = Math.clamp(timeout.toMillis(), SHORTEST_PAUSE.toMillis(), LONGEST_PAUSE.toMillis());
        CompletableFuture.delayedExecutor(pause, TimeUnit.MILLISECONDS, Workers::execute)
                .execute(() -> {
                    // Leaving first lets a load that begins during the look start a timer of its own.
                    if (watched.remove(folder, token)
                            && anyWaits(folder, timeout)
                            && !stopped
                            && watched.putIfAbsent(folder, token) == null) {
                        lookLater(folder, timeout, token);
                    }
                });
    }

    private boolean anyWaits(WritableFolder folder, Duration timeout) {
        try {
            return folder.reportOverdueLoads(timeout, errors);
        } catch (IOException | FileSetException tryAgain) {
            return true;
        }
    }

    public void stop() {
        stopped = true;
        watched.clear();
    }
}
