package io.parquetfileset.storage;

import io.parquetfileset.tasks.Workers;
import java.io.IOException;
import java.time.Duration;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** The open clients of one kind. Each is closed once idle, or when others need its room, but never while in use. */
public final class Clients<C extends AutoCloseable> {
    public interface Opener<C> {
        C open() throws IOException;
    }

    private final int limit;
    private final Duration idle;
    private final Map<Object, Slot> slots = new LinkedHashMap<>(16, 0.75f, true);
    private boolean sweeping;

    public Clients() {
        this(32, Duration.ofMinutes(1));
    }

    public Clients(int limit, Duration idle) {
        this.limit = limit;
        this.idle = idle;
    }

    private final class Slot {
        private @Nullable C client;
        private int users;
        private long lastUsed;

        synchronized C client(Opener<C> opener) throws IOException {
            if (client == null) {
                client = opener.open();
            }
            return client;
        }

        synchronized void close() {
            try {
                if (client != null) {
                    client.close();
                }
            } catch (Exception ignored) {
                // Nobody is using it, so there is nothing to lose and nobody to tell.
            }
        }
    }

    /** A client that stays open until this is closed. */
    public final class Lease implements AutoCloseable {
        public final C client;
        private final Slot slot;
        private final AtomicBoolean released = new AtomicBoolean();

        private Lease(C client, Slot slot) {
            this.client = client;
            this.slot = slot;
        }

        @Override
        public void close() {
            if (!released.getAndSet(true)) {
                release(slot);
            }
        }
    }

    public Lease lease(Object key, Opener<C> opener) throws IOException {
        Slot slot;
        synchronized (this) {
            slot = slots.computeIfAbsent(key, unused -> new Slot());
            slot.users++;
        }
        try {
            return new Lease(slot.client(opener), slot);
        } catch (IOException | RuntimeException e) {
            release(slot);
            throw e;
        }
    }

    private synchronized void release(Slot slot) {
        slot.users--;
        slot.lastUsed = System.nanoTime();
        if (slots.size() > limit || !sweeping) {
            sweep();
        }
    }

    /** Those in use are closed once they have been idle for the usual time. */
    public synchronized void closeIdle() {
        slots.values().removeIf(slot -> {
            if (slot.users == 0) {
                Workers.execute(slot::close);
            }
            return slot.users == 0;
        });
    }

    private synchronized void sweep() {
        for (Iterator<Slot> oldestFirst = slots.values().iterator(); oldestFirst.hasNext(); ) {
            Slot slot = oldestFirst.next();
            if (slot.users == 0 && (slots.size() > limit || System.nanoTime() - slot.lastUsed >= idle.toNanos())) {
                oldestFirst.remove();
                Workers.execute(slot::close);
            }
        }
        if (!sweeping && !slots.isEmpty()) {
            sweeping = true;
            CompletableFuture.delayedExecutor(idle.toMillis(), TimeUnit.MILLISECONDS, Workers::execute)
                    .execute(() -> {
                        synchronized (this) {
                            sweeping = false;
                            sweep();
                        }
                    });
        }
    }
}
