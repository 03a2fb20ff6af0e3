package io.parquetfileset.tasks;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;

/**
 * Runs tasks on workers, a bounded number at a time, and hands on their results in order on the submitting thread.
 * The memory that was asked for since the last task is the next one's, until its result has been handed on.
 */
public final class InOrder<T> implements AutoCloseable {
    private record Running<T>(FutureTask<T> task, MemoryBudget.Lease lease) {}

    private final Deque<Running<T>> running = new ArrayDeque<>();
    private final int window;
    private final MemoryBudget.Holder memory;
    private final Workers.Action<T> consumer;
    private MemoryBudget.Lease next;

    public InOrder(int window, MemoryBudget budget, Workers.Action<T> consumer) {
        this.window = window;
        this.consumer = consumer;
        memory = budget.holder();
        next = memory.lease();
    }

    /** Whether the next task may take {@code bytes}, if need be once the earlier ones have ended. It waits for nobody else. */
    public boolean affords(long bytes) throws IOException {
        while (!next.tryGrow(bytes)) {
            if (running.isEmpty()) {
                return false;
            }
            consumeOldest();
        }
        return true;
    }

    /** For a task that cannot be made smaller. */
    public void require(long bytes) throws IOException {
        if (!affords(bytes)) {
            next.require(bytes);
        }
    }

    public void submit(Callable<T> task) throws IOException {
        // An overdraft must not outlast this call, since the caller may go on to wait for others.
        if (next.isOverdrawn()) {
            finishWith(task);
            return;
        }
        while (running.size() >= window
                || (!running.isEmpty() && running.getFirst().task().isDone())) {
            consumeOldest();
        }
        Workers.execute(track(task));
    }

    /** Runs the last task on this thread, which spares small jobs a hand-over, and consumes every result. */
    public void finishWith(Callable<T> task) throws IOException {
        track(task).run();
        finish();
    }

    private FutureTask<T> track(Callable<T> task) {
        running.add(new Running<>(new FutureTask<>(task), next));
        next = memory.lease();
        return running.getLast().task();
    }

    public void finish() throws IOException {
        while (!running.isEmpty()) {
            consumeOldest();
        }
    }

    private void consumeOldest() throws IOException {
        Running<T> oldest = running.removeFirst();
        try (MemoryBudget.Lease unused = oldest.lease()) {
            consumer.run(Workers.result(oldest.task()));
        }
    }

    /** Waits for what is still running and drops its results. */
    @Override
    public void close() {
        next.close();
        for (Running<T> each : running) {
            Workers.settle(each.task());
            each.lease().close();
        }
        running.clear();
    }
}
