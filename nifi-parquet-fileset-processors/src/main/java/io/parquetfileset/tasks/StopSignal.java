package io.parquetfileset.tasks;

import java.util.concurrent.CancellationException;

/** Tells long work that its processor has been stopped. */
public interface StopSignal {
    StopSignal NEVER = () -> false;

    boolean stopped();

    /** Throws {@link CancellationException} once stopped. */
    default void check() {
        if (stopped()) {
            throw new CancellationException("The processor was stopped");
        }
    }
}
