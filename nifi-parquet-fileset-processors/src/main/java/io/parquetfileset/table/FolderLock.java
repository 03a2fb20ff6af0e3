package io.parquetfileset.table;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.tasks.StopSignal;
import java.io.InterruptedIOException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;

/** Lets one commit at a time, on this node, judge and change what a folder holds. Appending needs no such turn. */
public final class FolderLock implements AutoCloseable {
    private static final LoadingCache<String, ReentrantLock> LOCKS =
            Caffeine.newBuilder().weakValues().executor(Runnable::run).build(folder -> new ReentrantLock(true));
    private final ReentrantLock lock;

    public FolderLock(Storage storage, StopSignal stop) throws InterruptedIOException {
        lock = LOCKS.get(storage.describe(""));
        try {
            while (!lock.tryLock(100, TimeUnit.MILLISECONDS)) {
                stop.check();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("Interrupted");
        }
    }

    @Override
    public void close() {
        lock.unlock();
    }
}
