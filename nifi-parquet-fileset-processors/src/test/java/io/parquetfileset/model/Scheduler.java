package io.parquetfileset.model;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Semaphore;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.function.Executable;

/** Runs actors one at a time, and switches between them at random steps, so that a seed decides their interleaving. */
final class Scheduler {
    private final Random random;
    private final int stepsBetweenSwitches;
    private final Map<Thread, Semaphore> turns = new LinkedHashMap<>();
    private final List<Throwable> faults = new ArrayList<>();

    /** Those that sit out some switches, as a node does in a long pause. */
    private final Map<Thread, Integer> pauses = new HashMap<>();

    private volatile Thread running;

    Scheduler(Random random) {
        this.random = random;
        stepsBetweenSwitches = 1 << random.nextInt(7);
    }

    /** Whether this is an actor's own thread, and not a worker that decodes for it. */
    boolean isActor() {
        return Thread.currentThread().equals(running);
    }

    void step() {
        if (isActor() && random.nextInt(stepsBetweenSwitches) == 0) {
            pause(random.nextInt(30) == 0 ? random.nextInt(2000 / stepsBetweenSwitches) : 0);
        }
    }

    void pause(int switches) {
        if (isActor()) {
            Semaphore own = turns.get(running);
            pauses.put(running, switches);
            handOver();
            own.acquireUninterruptibly();
        }
    }

    /** An actor that takes these steps with pauses between them. They are all planned at once. */
    Executable inTurns(int count, IntFunction<Executable> plans) {
        List<Executable> steps = IntStream.range(0, count).mapToObj(plans).toList();
        return () -> {
            for (Executable step : steps) {
                pause(random.nextInt(20));
                step.execute();
            }
        };
    }

    private void handOver() {
        pauses.replaceAll((thread, left) -> left - 1);
        List<Thread> awake = turns.keySet().stream()
                .filter(thread -> pauses.getOrDefault(thread, 0) <= 0)
                .toList();
        List<Thread> choice = awake.isEmpty() ? List.copyOf(turns.keySet()) : awake;
        running = choice.isEmpty() ? null : choice.get(random.nextInt(choice.size()));
        if (running != null) {
            turns.get(running).release();
        }
    }

    /** Returns when all have ended, and throws what the first to fail threw. */
    void run(List<Executable> actors) throws Throwable {
        for (Executable actor : actors) {
            Semaphore turn = new Semaphore(0);
            turns.put(
                    Thread.ofVirtual().start(() -> {
                        turn.acquireUninterruptibly();
                        try {
                            actor.execute();
                        } catch (Throwable fault) {
                            faults.add(fault);
                        }
                        turns.remove(running);
                        handOver();
                    }),
                    turn);
        }
        List<Thread> threads = List.copyOf(turns.keySet());
        handOver();
        for (Thread thread : threads) {
            thread.join();
        }
        if (!faults.isEmpty()) {
            throw faults.getFirst();
        }
    }
}
