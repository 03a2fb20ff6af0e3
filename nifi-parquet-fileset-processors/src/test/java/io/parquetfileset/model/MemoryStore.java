package io.parquetfileset.model;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.parquetfileset.schema.Json;
import io.parquetfileset.storage.ChangedFileException;
import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.RangeReader;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.tasks.Workers;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Files in memory, with a node's view of them in which every call is a step that may fail. As an object store, it moves
 * a file by a copy with a new time and then a delete. A listing comes in two pages.
 */
final class MemoryStore {
    /** Nothing that a node does after this has any effect. */
    static final class Crash extends Error {
        private static final long serialVersionUID = 1L;
    }

    private record Stored(byte[] bytes, long modified) {}

    private final NavigableMap<String, Stored> files = new ConcurrentSkipListMap<>();
    private final AtomicLong time = new AtomicLong(System.currentTimeMillis());
    private final Scheduler scheduler;
    private final Random random;
    private final boolean objectStore;

    /** Whether a commit is shown the commits before it without their files, so that it finds no conflict. */
    private final boolean blindsCommits;

    MemoryStore(Scheduler scheduler, Random random, boolean blindsCommits) {
        this.scheduler = scheduler;
        this.random = random;
        this.blindsCommits = blindsCommits;
        objectStore = random.nextBoolean();
    }

    long now() {
        return time.incrementAndGet();
    }

    /** A view whose calls are no steps, so that nothing changes between them. */
    Storage frozen() {
        return new Member(-1).at("");
    }

    Stream<Entry> paths(Predicate<String> wanted) {
        return files.entrySet().stream()
                .filter(file -> wanted.test(file.getKey()))
                .map(file -> new Entry(
                        file.getKey(),
                        false,
                        file.getValue().bytes().length,
                        file.getValue().modified()));
    }

    /** One life of one process. It crashes, or the store goes down for it, about once in {@code stepsPerFault}; 0 for never. */
    final class Member {
        private final int stepsPerFault;
        private int downFor;
        private boolean crashed;

        Member(int stepsPerFault) {
            this.stepsPerFault = stepsPerFault;
        }

        Storage at(String root) {
            return new View(this, root);
        }

        private <T> T step(Callable<T> action) throws IOException {
            if (stepsPerFault >= 0) {
                scheduler.step();
            }
            boolean fails = scheduler.isActor() && (crashed || downFor > 0);
            boolean begins = !fails && scheduler.isActor() && stepsPerFault > 0 && random.nextInt(stepsPerFault) == 0;
            T result = null;
            if (!fails && (!begins || random.nextBoolean())) {
                FutureTask<T> task = new FutureTask<>(action);
                task.run();
                result = begins ? null : Workers.result(task);
            }
            if (begins) {
                crashed = random.nextBoolean();
                downFor = 1 << random.nextInt(6);
            }
            if (!fails && !begins) {
                return result;
            }
            downFor--;
            if (crashed) {
                throw new Crash();
            }
            throw new IOException("The store is down");
        }
    }

    private final class View implements Storage {
        private final Member node;
        private final String root;

        View(Member node, String root) {
            this.node = node;
            this.root = root;
        }

        private String key(String path) {
            return Entry.join(root, path);
        }

        private NavigableMap<String, Stored> below(String folder) {
            return key(folder).isEmpty() ? files : files.subMap(key(folder) + "/", true, key(folder) + "0", false);
        }

        @Override
        public String describe(String path) {
            return "memory://" + Entry.join("store", key(path));
        }

        @Override
        public boolean remote() {
            return false;
        }

        @Override
        public Storage parent() {
            return root.isEmpty() ? null : new View(node, Entry.parentOf(root));
        }

        @Override
        public Storage resolved(String path) {
            return new View(node, key(path));
        }

        private Entry entry(String path) {
            return files.get(key(path)) instanceof Stored file
                    ? new Entry(path, false, file.bytes().length, file.modified())
                    : below(path).isEmpty() ? null : new Entry(path, true, 0, 0);
        }

        @Override
        public Entry stat(String path) throws IOException {
            return node.step(() -> entry(path));
        }

        @Override
        public List<Entry> list(String folder, Predicate<String> wanted) throws IOException {
            int skipped = key(folder).isEmpty() ? 0 : key(folder).length() + 1;
            List<Entry> entries = new ArrayList<>();
            for (boolean firstPage : List.of(true, false)) {
                entries.addAll(node.step(() -> below(folder).keySet().stream()
                        .map(key -> key.substring(skipped).split("/", 2)[0])
                        .distinct()
                        .filter(name -> (name.hashCode() % 2 == 0) == firstPage && wanted.test(name))
                        .map(name -> entry(Entry.join(folder, name)))
                        .filter(Objects::nonNull)
                        .toList()));
            }
            return entries;
        }

        private Stored stored(String path) throws NoSuchFileException {
            if (!(files.get(key(path)) instanceof Stored file)) {
                throw new NoSuchFileException(describe(path));
            }
            return file;
        }

        @Override
        public RangeReader open(Entry file) {
            return new RangeReader() {
                @Override
                public void read(long position, byte[] into, int offset, int length) throws IOException {
                    Stored now = node.step(() -> stored(file.path()));
                    if (now.modified() != file.modified() || now.bytes().length != file.size()) {
                        throw new ChangedFileException();
                    }
                    System.arraycopy(
                            isConflictCheck() ? withoutFiles(now.bytes()) : now.bytes(),
                            (int) position,
                            into,
                            offset,
                            length);
                }

                @Override
                public void close() {}
            };
        }

        private boolean isConflictCheck() {
            return blindsCommits
                    && StackWalker.getInstance()
                            .walk(frames -> frames.map(StackWalker.StackFrame::getMethodName)
                                    .collect(joining(" ")))
                            .contains(" entry commit ");
        }

        private static byte[] withoutFiles(byte[] entry) throws IOException {
            ObjectNode json = (ObjectNode) Json.MAPPER.readTree(entry);
            json.remove("load");
            json.putArray("groups");
            return (json + " ".repeat(entry.length)).getBytes(UTF_8);
        }

        @Override
        public OutputStream create(String path) {
            return new ByteArrayOutputStream() {
                @Override
                public void close() throws IOException {
                    node.step(() -> files.put(key(path), new Stored(toByteArray(), now())));
                }
            };
        }

        @Override
        public void force(Collection<String> paths) {}

        private Stored copy(String from) throws NoSuchFileException {
            return objectStore ? new Stored(stored(from).bytes(), now()) : stored(from);
        }

        @Override
        public void move(String from, String to) throws IOException {
            node.step(() -> {
                files.put(key(to), copy(from));
                return objectStore ? null : files.remove(key(from));
            });
            if (objectStore) {
                delete(from);
            }
        }

        @Override
        public boolean moveIfAbsent(String from, String to) throws IOException {
            boolean moved = node.step(() -> files.putIfAbsent(key(to), copy(from)) == null);
            if (moved) {
                delete(from);
            }
            return moved;
        }

        @Override
        public void delete(String path) throws IOException {
            node.step(() -> files.remove(key(path)));
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof View view && node.equals(view.node) && root.equals(view.root);
        }

        @Override
        public int hashCode() {
            return root.hashCode();
        }
    }
}
