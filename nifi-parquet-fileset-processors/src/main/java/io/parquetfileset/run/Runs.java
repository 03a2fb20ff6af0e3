package io.parquetfileset.run;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.parquetfileset.schema.Json;
import java.io.IOException;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What one processor keeps of its runs between triggers. All of it can be made again from cursors and state. Thread-safe. */
public final class Runs {
    private static final int PAUSED = 4;

    /** Unfinished runs, by the cursor at which they go on. */
    private final Cache<String, Run> paused =
            Caffeine.newBuilder().maximumSize(PAUSED).executor(Runnable::run).build();

    private final Lock scheduledTurn = new ReentrantLock();
    private volatile RepeatGuard repeats = new RepeatGuard();
    private volatile @Nullable Schedule schedule;

    /** Keeps the run, and returns its cursor. */
    public String pause(Run run) {
        String cursor = Json.write(run.progress());
        paused.put(cursor, run);
        return cursor;
    }

    public boolean anyPaused() {
        return paused.estimatedSize() > 0;
    }

    public boolean isPaused(@Nullable String cursor) {
        return cursor != null && paused.asMap().containsKey(cursor);
    }

    public @Nullable Run resume(@Nullable String cursor) {
        return cursor == null ? null : paused.asMap().remove(cursor);
    }

    /** Held by the one thread that runs on the schedule. */
    public Lock scheduledTurn() {
        return scheduledTurn;
    }

    public RepeatGuard repeats() {
        return repeats;
    }

    /** As it is in memory, unless another node has saved since or a user has cleared the state. */
    public Schedule schedule(Supplier<Schedule.Settings> settings, StateStore store) throws IOException {
        Schedule current = schedule instanceof Schedule loaded && loaded.isCurrent()
                ? loaded
                : new Schedule(settings.get(), store);
        schedule = current;
        return current;
    }

    public void forgetSchedule() {
        schedule = null;
    }

    public void forget() {
        paused.invalidateAll();
        repeats = new RepeatGuard();
        schedule = null;
    }
}
