package io.parquetfileset.tasks;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** The NAR's one pool of threads. It has no limit of its own: each caller bounds what it has under way. */
public final class Workers {
    /** How often a waiting thread looks whether its processor has been stopped. */
    static final long POLL_MILLIS = 100;

    private static final ExecutorService POOL =
            new ThreadPoolExecutor(0, Integer.MAX_VALUE, 20, TimeUnit.SECONDS, new SynchronousQueue<>(), task -> {
                Thread thread = Thread.ofPlatform()
                        .daemon()
                        .name("Parquet File Set Worker")
                        .inheritInheritableThreadLocals(false)
                        .unstarted(task);
                thread.setContextClassLoader(Workers.class.getClassLoader());
                return thread;
            });

    public interface Action<T> {
        void run(T item) throws IOException;
    }

    private Workers() {}

    public static void execute(Runnable task) {
        POOL.execute(StopDeadline.inherited(task));
    }

    /** Runs the action on every item, on this thread and others. After a fault no more start, and none is left running. */
    public static <T> void forEach(List<T> items, int parallelism, Action<T> action) throws IOException {
        AtomicInteger next = new AtomicInteger();
        Callable<Boolean> drain = () -> {
            try {
                for (int i = next.getAndIncrement(); i < items.size(); i = next.getAndIncrement()) {
                    StopDeadline.check();
                    action.run(items.get(i));
                }
                return true;
            } finally {
                next.set(items.size());
            }
        };
        List<FutureTask<Boolean>> tasks = new ArrayList<>();
        do {
            tasks.add(new FutureTask<>(drain));
        } while (tasks.size() < Math.min(parallelism, items.size()));
        tasks.stream().skip(1).forEach(Workers::execute);
        tasks.forEach(FutureTask::run);
        tasks.forEach(Workers::settle);
        for (FutureTask<Boolean> task : tasks) {
            result(task);
        }
    }

    /** Waits for a task, up to the {@link StopDeadline}, and gives its result or throws what it threw. */
    public static <T extends @Nullable Object> T result(Future<T> task) throws IOException {
        try {
            return await(task);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("Interrupted");
        } catch (ExecutionException e) {
            switch (e.getCause()) {
                case IOException fault -> throw fault;
                case RuntimeException fault -> throw fault;
                case Error fault -> throw fault;
                case null, default -> throw new IOException(e);
            }
        }
    }

    private static <T extends @Nullable Object> T await(Future<T> task)
            throws InterruptedException, ExecutionException {
        while (true) {
            try {
                return task.get(POLL_MILLIS, TimeUnit.MILLISECONDS);
            } catch (TimeoutException notYet) {
                StopDeadline.check();
            }
        }
    }

    /** Waits for a task to end, however it ends, unless this thread is interrupted or its deadline passes. */
    static void settle(Future<?> task) {
        try {
            if (task.isDone() || !StopDeadline.hasPassed()) {
                await(task);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (ExecutionException | CancellationException ignored) {
            // The caller asks for the result if it wants the fault.
        }
    }
}
