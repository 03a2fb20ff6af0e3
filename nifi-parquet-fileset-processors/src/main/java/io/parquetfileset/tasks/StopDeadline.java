package io.parquetfileset.tasks;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;

/**
 * Ends a stopped processor's work wherever it is, a little after the stop. Work that sees its {@link StopSignal} ends
 * sooner, and has that time to clean up or to finish a commit. What is cut off here is left as a crash would leave it.
 *
 * <p>The deadline belongs to the thread, and passes to the {@link Workers} that it starts, since stores and catalogs
 * are shared by many processors and cannot know whom they serve.
 */
public final class StopDeadline {
    private static final Duration GRACE = Duration.ofMillis(2500);
    private static final ThreadLocal<@Nullable StopDeadline> CURRENT = new ThreadLocal<>();

    private static final Duration LAST_STEP = Duration.ofMillis(1500);

    private final StopSignal stop;
    private final Duration grace;

    /** By {@link System#nanoTime}; null until the stop is noticed. */
    private volatile @Nullable Long end;

    private StopDeadline(StopSignal stop, Duration grace) {
        this.grace = grace;
        this.stop = stop;
    }

    public static void during(StopSignal stop, Runnable work) {
        runUnder(new StopDeadline(stop, GRACE), work);
    }

    /** Gives a last step, which must not be left out, a little time of its own, even if the deadline has passed. */
    public static void lastly(StopSignal stop, Runnable step) {
        runUnder(new StopDeadline(stop, LAST_STEP), step);
    }

    /** The task, under this thread's deadline on whichever thread it runs. */
    static Runnable inherited(Runnable task) {
        StopDeadline deadline = CURRENT.get();
        return () -> runUnder(deadline, task);
    }

    private static void runUnder(@Nullable StopDeadline deadline, Runnable work) {
        StopDeadline outer = CURRENT.get();
        CURRENT.set(deadline);
        try {
            work.run();
        } finally {
            CURRENT.set(outer);
        }
    }

    static boolean hasPassed() {
        if (!(CURRENT.get() instanceof StopDeadline deadline)) {
            return false;
        }
        if (deadline.end instanceof Long end) {
            return System.nanoTime() - end > 0;
        }
        if (deadline.stop.stopped()) {
            deadline.end = System.nanoTime() + deadline.grace.toNanos();
        }
        return false;
    }

    /** Throws {@link CancellationException} once this thread's deadline has passed. */
    public static void check() {
        StopSignal passed = StopDeadline::hasPassed;
        passed.check();
    }

    /**
     * Makes a call over the network. Nothing can interrupt that, so it runs on a worker, which is left behind at the
     * deadline. The call may then still take effect, and a result that needs closing is closed.
     */
    public static <T extends @Nullable Object> T remote(Callable<T> call) throws IOException {
        check();
        CompletableFuture<T> reply = new CompletableFuture<>();
        FutureTask<Boolean> task = new FutureTask<>(() -> {
            try {
                T result = call.call();
                if (!reply.complete(result) && result instanceof AutoCloseable unwanted) {
                    unwanted.close();
                }
                return true;
            } catch (Throwable fault) {
                return reply.completeExceptionally(fault);
            }
        });
        if (CURRENT.get() == null) {
            task.run();
        } else {
            Workers.execute(() -> runUnder(null, task));
        }
        try {
            return Workers.result(reply);
        } catch (CancellationException | InterruptedIOException e) {
            if (reply.cancel(false)) {
                task.cancel(true);
            } else if (reply.state() == Future.State.SUCCESS) {
                return reply.resultNow();
            }
            throw e;
        }
    }

    /** As {@link #remote}, for a call that frees something, and so is made even past the deadline, when nobody waits for it. */
    public static void release(Callable<?> call) throws IOException {
        if (hasPassed()) {
            Workers.execute(() -> runUnder(null, new FutureTask<>(call)));
            check();
        }
        remote(call);
    }
}
