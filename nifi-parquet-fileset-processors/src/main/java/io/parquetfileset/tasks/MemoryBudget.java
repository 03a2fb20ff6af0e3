package io.parquetfileset.tasks;

import java.io.InterruptedIOException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A share of the heap, which tasks reserve from before they fill it. Thread-safe. */
public final class MemoryBudget {

    private final int kilobytes;
    private final Semaphore free;

    public MemoryBudget(long bytes) {
        kilobytes = (int) Math.min(Integer.MAX_VALUE, bytes / 1024);
        free = new Semaphore(kilobytes, true);
    }

    /** Waits for {@code bytes}, or for the whole budget if that is less. */
    public Lease reserve(long bytes) throws InterruptedIOException {
        int wanted = (int) Math.min(kilobytes, bytes / 1024);
        try {
            free.acquire(wanted);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("Interrupted while waiting for memory");
        }
        return new Lease(wanted);
    }

    /** Takes {@code bytes} if they are free now and nobody is waiting. */
    public @Nullable Lease tryReserve(long bytes) {
        int wanted = (int) Math.min(Integer.MAX_VALUE, bytes / 1024);
        return !free.hasQueuedThreads() && free.tryAcquire(wanted) ? new Lease(wanted) : null;
    }

    /** Memory that is taken until closed. Closing twice does no harm. */
    public final class Lease implements AutoCloseable {
        private final AtomicInteger held;

        private Lease(int held) {
            this.held = new AtomicInteger(held);
        }

        @Override
        public void close() {
            free.release(held.getAndSet(0));
        }
    }
}
