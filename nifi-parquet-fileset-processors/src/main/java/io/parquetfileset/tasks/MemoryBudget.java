package io.parquetfileset.tasks;

import java.io.InterruptedIOException;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * A share of the heap, which work reserves from before it fills it. Thread-safe.
 *
 * <p>What only makes work faster is granted while there is room, and refused at once otherwise. What work cannot do
 * without is an overdraft. Small overdrafts are granted at once, so that nobody waits for a holder whose store has
 * stalled. Large ones take turns, one holder at a time; whoever has the turn must not wait for another holder.
 */
public final class MemoryBudget {
    private final long capacity;
    private long used;
    private long smallOverdrafts;
    private @Nullable Holder inTurn;

    public MemoryBudget(long capacity) {
        this.capacity = capacity;
    }

    /** For one scan, one sort or one stream of row groups. */
    public Holder holder() {
        return new Holder();
    }

    public synchronized long used() {
        return used;
    }

    /** The largest overdraft that need not wait for the turn. */
    private long small() {
        return capacity / 8;
    }

    /** Leases that together never get all of the budget. */
    public final class Holder {
        private long held;
        private int largeLeases;
        private final AtomicInteger waiting = new AtomicInteger();

        private Holder() {}

        public Lease lease() {
            return new Lease(this, false);
        }

        /** For work that is ahead of its time: it waits rather than overdraw, until it {@link Lease#becomeDue}s. */
        public Lease leaseAhead() {
            return new Lease(this, true);
        }

        /** How many of its threads are waiting for memory. */
        public int waiting() {
            return waiting.get();
        }
    }

    /** Memory that is taken until closed. It starts empty, and sizes are totals. Closing twice does no harm. */
    public final class Lease implements AutoCloseable {
        private final Holder holder;
        private volatile long bytes;
        private volatile long overdraft;
        private boolean ahead;
        private boolean large;
        private boolean closed;

        private Lease(Holder holder, boolean ahead) {
            this.holder = holder;
            this.ahead = ahead;
        }

        /** Never waits. */
        public boolean tryGrow(long total) {
            if (total <= bytes) {
                return true;
            }
            synchronized (MemoryBudget.this) {
                long more = Math.max(0, total - bytes);
                boolean fits = !closed && more <= Math.min(capacity - used, capacity / 8 * 7 - holder.held);
                add(fits ? more : 0);
                return fits;
            }
        }

        /** Overdraws if it must. A wait ends in a {@link CancellationException} on closing, or at the {@link StopDeadline}. */
        public void require(long total) throws InterruptedIOException {
            if (total <= bytes) {
                return;
            }
            synchronized (MemoryBudget.this) {
                while (!tryGrow(total) && !tryOverdraw(total - bytes)) {
                    await();
                }
            }
        }

        private boolean tryOverdraw(long more) {
            if (closed) {
                throw new CancellationException("The work was given up");
            }
            long after = overdraft + more;
            boolean small = after <= small() / 32 || (after <= small() && smallOverdrafts + more <= capacity / 2);
            if (ahead || (!large && !small && inTurn != null && inTurn != holder)) {
                return false;
            }
            setOverdraft(after, large || !small);
            add(more);
            return true;
        }

        private void await() throws InterruptedIOException {
            StopDeadline.check();
            holder.waiting.incrementAndGet();
            try {
                MemoryBudget.this.wait(Workers.POLL_MILLIS);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new InterruptedIOException("Interrupted while waiting for memory");
            } finally {
                holder.waiting.decrementAndGet();
            }
        }

        @SuppressWarnings("NonAtomicVolatileUpdate") // It changes only under the budget's lock, and is read without.
        private void add(long more) {
            bytes += more;
            holder.held += more;
            used += more;
        }

        private void setOverdraft(long amount, boolean nowLarge) {
            smallOverdrafts += (nowLarge ? 0 : amount) - (large ? 0 : overdraft);
            holder.largeLeases += (nowLarge ? 1 : 0) - (large ? 1 : 0);
            if (nowLarge != large) {
                inTurn = holder.largeLeases > 0 ? holder : null;
            }
            overdraft = amount;
            large = nowLarge;
        }

        public boolean isOverdrawn() {
            return overdraft > 0;
        }

        /** Whether to give back whatever can be done without, before others have to wait. */
        public boolean isStretched() {
            return overdraft > small() / 4 * 3;
        }

        public void becomeDue() {
            synchronized (MemoryBudget.this) {
                if (ahead) {
                    ahead = false;
                    MemoryBudget.this.notifyAll();
                }
            }
        }

        public void shrink(long total) {
            synchronized (MemoryBudget.this) {
                long less = Math.max(0, bytes - total);
                long left = Math.max(0, overdraft - less);
                setOverdraft(left, large && left > small());
                add(-less);
                MemoryBudget.this.notifyAll();
            }
        }

        @Override
        public void close() {
            synchronized (MemoryBudget.this) {
                closed = true;
                shrink(0);
            }
        }
    }
}
