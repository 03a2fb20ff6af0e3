package io.parquetfileset.processors;

import java.util.concurrent.TimeUnit;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.processor.ProcessContext;
import org.jspecify.annotations.Nullable;

/**
 * Keeps All Files from delivering the same rows without end under NiFi's default Run Schedule of 0 sec. A processor
 * cannot ask for its schedule, so this goes by how soon it is triggered again. For one thread at a time.
 */
final class RepeatGuard {
    private static final long AT_ONCE = TimeUnit.MILLISECONDS.toNanos(250);
    private static final long BETWEEN_BULLETINS = TimeUnit.MINUTES.toNanos(4);

    private @Nullable Long lastEnd;
    private @Nullable Long lastBulletin;

    /** One can be a CRON tick that the run just missed; after two, there is no schedule. */
    private int triggersAtOnce;

    void runEnded() {
        lastEnd = System.nanoTime();
        triggersAtOnce = 0;
    }

    boolean allowsRun(ProcessContext context, ComponentLog log) {
        long now = System.nanoTime();
        if (triggersAtOnce < 2 && (lastEnd == null || now - lastEnd > AT_ONCE)) {
            return true;
        }
        if (lastBulletin == null || now - lastBulletin > BETWEEN_BULLETINS) {
            lastBulletin = now;
            log.error(
                    "All files have been read, and would be read again at once. Set a Run Schedule such as 1 day, or set Files To Read to New Files.");
        }
        lastEnd = now;
        triggersAtOnce = Math.min(2, triggersAtOnce + 1);
        if (triggersAtOnce == 2) {
            context.yield();
        }
        return false;
    }
}
