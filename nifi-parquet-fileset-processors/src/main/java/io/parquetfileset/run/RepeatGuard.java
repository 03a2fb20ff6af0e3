package io.parquetfileset.run;

import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a job from being repeated without end under NiFi's default Run Schedule of 0 sec. A processor
 * cannot ask for its schedule, so this goes by how soon it is triggered again. For one thread at a time.
 */
public final class RepeatGuard {
    private static final long AT_ONCE = TimeUnit.MILLISECONDS.toNanos(250);
    private static final long BETWEEN_COMPLAINTS = TimeUnit.MINUTES.toNanos(4);

    private @Nullable Long lastEnd;
    private @Nullable Long lastComplaint;

    /** One can be a CRON tick that the run just missed; after two, there is no schedule. */
    private int triggersAtOnce;

    public void runEnded() {
        lastEnd = System.nanoTime();
        triggersAtOnce = 0;
    }

    /** Whether it is certain by now that there is no schedule. */
    public boolean hasGivenUp() {
        return triggersAtOnce == 2;
    }

    public boolean allowsRun(Runnable complaint) {
        long now = System.nanoTime();
        if (!hasGivenUp() && (lastEnd == null || now - lastEnd > AT_ONCE)) {
            return true;
        }
        if (lastComplaint == null || now - lastComplaint > BETWEEN_COMPLAINTS) {
            lastComplaint = now;
            complaint.run();
        }
        lastEnd = now;
        triggersAtOnce = Math.min(2, triggersAtOnce + 1);
        return false;
    }
}
