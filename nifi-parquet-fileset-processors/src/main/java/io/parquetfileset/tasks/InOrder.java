package io.parquetfileset.tasks;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;

/** Runs tasks on workers, a bounded number at a time, and hands on their results in order on the submitting thread. */
public final class InOrder<T> implements AutoCloseable {
    private final Deque<FutureTask<T>> running = new ArrayDeque<>();
    private final int window;
    private final Workers.Action<T> consumer;

    public InOrder(int window, Workers.Action<T> consumer) {
        this.window = window;
        this.consumer = consumer;
    }

    /** {@code afterwards} runs when the task has ended, or if it is never started. */
    public void submit(Callable<T> task, Runnable afterwards) throws IOException {
        boolean started = false;
        try {
            while (running.size() >= window
                    || (!running.isEmpty() && running.getFirst().isDone())) {
                consumeOldest();
            }
            Workers.execute(track(task, afterwards));
            started = true;
        } finally {
            if (!started) {
                afterwards.run();
            }
        }
    }

    /** Runs the last task on this thread, which spares small jobs a hand-over, and consumes every result. */
    public void finishWith(Callable<T> task, Runnable afterwards) throws IOException {
        track(task, afterwards).run();
        finish();
    }

    private FutureTask<T> track(Callable<T> task, Runnable afterwards) {
        running.add(new FutureTask<>(() -> {
            try {
                return task.call();
            } finally {
                afterwards.run();
            }
        }));
        return running.getLast();
    }

    public void finish() throws IOException {
        while (!running.isEmpty()) {
            consumeOldest();
        }
    }

    private void consumeOldest() throws IOException {
        consumer.run(Workers.result(running.removeFirst()));
    }

    /** Waits for what is still running and drops its results. */
    @Override
    public void close() {
        running.forEach(Workers::settle);
        running.clear();
    }
}
