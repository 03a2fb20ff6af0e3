package io.parquetfileset.write;

import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.RangeReader;
import io.parquetfileset.storage.Storage;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;

/** Real storage whose n-th step fails: just before it happens, or just after. It may then stay down, as after a crash. */
final class FaultyStorage implements Storage {
    enum Fault {
        BEFORE,
        AFTER,
        CRASH_BEFORE,
        CRASH_AFTER
    }

    private interface Step<T> {
        T run() throws IOException;
    }

    private final Storage real;
    private final int failAt;
    private final Fault fault;
    private final AtomicInteger steps;
    private final AtomicBoolean down;

    FaultyStorage(Storage real, int failAt, Fault fault) {
        this(real, failAt, fault, new AtomicInteger(), new AtomicBoolean());
    }

    private FaultyStorage(Storage real, int failAt, Fault fault, AtomicInteger steps, AtomicBoolean down) {
        this.steps = steps;
        this.down = down;
        this.real = real;
        this.failAt = failAt;
        this.fault = fault;
    }

    int steps() {
        return steps.get();
    }

    boolean failed() {
        return steps.get() > failAt;
    }

    private <T> T step(Step<T> step) throws IOException {
        boolean now = steps.getAndIncrement() == failAt;
        if (!now && !down.get()) {
            return step.run();
        }
        if (!down.get() && (fault == Fault.AFTER || fault == Fault.CRASH_AFTER)) {
            step.run();
        }
        down.compareAndSet(false, fault == Fault.CRASH_BEFORE || fault == Fault.CRASH_AFTER);
        throw new IOException("No space left on device");
    }

    @Override
    public String describe(String path) {
        return real.describe(path);
    }

    @Override
    public Storage parent() {
        return real.parent();
    }

    @Override
    public Storage resolved(String path) throws IOException {
        return path.isEmpty() ? this : new FaultyStorage(real.resolved(path), failAt, fault, steps, down);
    }

    @Override
    public boolean remote() {
        return false;
    }

    @Override
    public Entry stat(String path) throws IOException {
        return step(() -> real.stat(path));
    }

    @Override
    public List<Entry> list(String folder, Predicate<String> wanted) throws IOException {
        return step(() -> real.list(folder, wanted));
    }

    @Override
    public RangeReader open(Entry file) throws IOException {
        return step(() -> real.open(file));
    }

    @Override
    public void force(Collection<String> paths) throws IOException {
        step(() -> {
            real.force(paths);
            return null;
        });
    }

    @Override
    public void delete(String path) throws IOException {
        step(() -> {
            real.delete(path);
            return null;
        });
    }

    /** In two steps, as on an object store. */
    @Override
    public void move(String from, String to) throws IOException {
        step(() -> {
            real.move(copy(from), to);
            return null;
        });
        delete(from);
    }

    @Override
    public boolean moveIfAbsent(String from, String to) throws IOException {
        boolean moved = step(() -> real.moveIfAbsent(copy(from), to));
        if (moved) {
            delete(from);
        }
        return moved;
    }

    private String copy(String path) throws IOException {
        String copy = "_fileset/copy-" + UUID.randomUUID();
        Files.copy(Path.of(describe(path)), Path.of(describe(copy)));
        return copy;
    }

    @Override
    public OutputStream create(String path) throws IOException {
        return new FilterOutputStream(step(() -> real.create(path))) {
            @Override
            public void write(byte[] bytes, int start, int length) throws IOException {
                out.write(bytes, start, length / 2);
                step(() -> {
                    out.write(bytes, start + length / 2, length - length / 2);
                    return null;
                });
            }

            @Override
            public void close() throws IOException {
                out.close();
                step(() -> null);
            }
        };
    }
}
