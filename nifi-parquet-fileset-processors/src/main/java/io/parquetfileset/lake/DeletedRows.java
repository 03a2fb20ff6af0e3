package io.parquetfileset.lake;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.tasks.Workers;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.roaringbitmap.RoaringBitmap;

/** Keeps what was lately read of tables' delete files, since many row groups and data files need the same. */
final class DeletedRows {
    record Weighed<T>(T value, long bytes) {
        static Weighed<RoaringBitmap> of(RoaringBitmap rows) {
            return new Weighed<>(rows, rows.getLongSizeInBytes());
        }
    }

    /** Of futures, so that one entry can be made while another is, and nobody waits within the cache. */
    private static final Cache<Object, FutureTask<Weighed<?>>> KEPT = Caffeine.newBuilder()
            .maximumWeight(Runtime.getRuntime().maxMemory() / 8 / 1024)
            .<Object, FutureTask<Weighed<?>>>weigher((key, task) -> 1
                    + (task.state() == Future.State.SUCCESS
                            ? (int) (task.resultNow().bytes() >> 10)
                            : 0))
            .expireAfterAccess(Duration.ofSeconds(30))
            .scheduler(com.github.benmanes.caffeine.cache.Scheduler.systemScheduler())
            .executor(Runnable::run)
            .build();

    private DeletedRows() {}

    @SuppressWarnings("unchecked") // A key stands for one kind of value.
    static <T> T get(Object key, Callable<Weighed<T>> reading) throws IOException {
        while (true) {
            FutureTask<Weighed<?>> own = new FutureTask<>(reading::call);
            FutureTask<Weighed<?>> other = KEPT.asMap().putIfAbsent(key, own);
            if (other == null) {
                own.run();
                KEPT.asMap().compute(key, (same, kept) -> own.state() == Future.State.SUCCESS ? own : null);
                return (T) Workers.result(own).value();
            }
            try {
                return (T) Workers.result(other).value();
            } catch (IOException | RuntimeException e) {
                // The run that was reading it may have been stopped.
                if (!other.isDone()) {
                    throw e;
                }
                KEPT.asMap().remove(key, other);
            }
        }
    }

    static int rowNumber(long position) {
        if (position < 0 || position > Integer.MAX_VALUE) {
            throw new FileSetException("Row %d is deleted, and a file may have only 2^31.".formatted(position));
        }
        return (int) position;
    }
}
