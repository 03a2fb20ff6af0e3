package io.parquetfileset.table;

import static java.util.stream.Collectors.toCollection;

import io.parquetfileset.schema.Json;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.tasks.Workers;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.FutureTask;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Files that are staged out of sight, and then appended, added to a load, or put in the place of others. Closing it
 * before one of those removes them. Thread-safe.
 */
public final class Transaction implements AutoCloseable {
    /** Starts the names of staged files that may wait for the rest of their load. */
    static final String OF_A_LOAD = "load-";

    private static final long EARLY_BYTES = 24 << 20;

    private final Storage storage;
    private final String namePrefix;
    private final String id = Bookkeeping.newId();
    private final List<NewFile> files = new ArrayList<>();
    private final List<LogEntry.Group> rewrites = new ArrayList<>();
    private final List<String> closed = new ArrayList<>();
    private final List<FutureTask<List<String>>> forcing = new ArrayList<>();
    private int grouped;
    private long closedBytes;
    private boolean pastReturn;

    Transaction(Storage storage, String namePrefix) {
        this.storage = storage;
        this.namePrefix = namePrefix;
    }

    /** Sixteen hexadecimal digits, which each staged file must have in its footer. */
    public String id() {
        return id;
    }

    /** A staged file that is being written. */
    public final class Output extends FilterOutputStream {
        private final int number;
        private long size;
        private long rows;

        private Output(int number, OutputStream out) {
            super(out);
            this.number = number;
        }

        /** Once it is closed. */
        public NewFile file() {
            synchronized (Transaction.this) {
                return files.get(number);
            }
        }

        public void countRows(long more) {
            rows += more;
        }

        @Override
        public void write(byte[] bytes, int start, int length) throws IOException {
            out.write(bytes, start, length);
            size += length;
        }

        @Override
        public void close() throws IOException {
            out.close();
            written(number, size, rows);
        }
    }

    /**
     * Creates a file that will be published as {@code wanted} if that is given and free, else under the name that
     * {@code unique} makes from the file's number in this transaction.
     */
    public Output stage(@Nullable String wanted, IntFunction<String> unique) throws IOException {
        int number;
        String staged;
        synchronized (this) {
            number = files.size();
            staged = Bookkeeping.STAGING + "/" + namePrefix + id + "-" + number + ".staged";
            files.add(new NewFile(staged, wanted, unique.apply(number), 0, 0));
        }
        return new Output(number, storage.create(staged));
    }

    /** Has the disk work while later files are encoded, so that less is left to wait for at the end. */
    private synchronized void written(int number, long size, long rows) {
        NewFile file = files.get(number);
        files.set(number, new NewFile(file.staged(), file.wanted(), file.unique(), size, rows));
        closed.add(file.staged());
        closedBytes += size;
        if (!storage.remote()
                && closedBytes >= EARLY_BYTES
                && (forcing.isEmpty() || forcing.getLast().isDone())) {
            List<String> early = List.copyOf(closed);
            closed.clear();
            closedBytes = 0;
            forcing.add(new FutureTask<>(() -> {
                storage.force(early);
                return early;
            }));
            Workers.execute(forcing.getLast());
        }
    }

    public synchronized List<NewFile> files() {
        return List.copyOf(files);
    }

    /** Says that the files staged since the last call hold just the rows of these, which they are to replace. */
    public synchronized void rewrite(List<OldFile> originals) {
        List<NewFile> added = List.copyOf(files.subList(grouped, files.size()));
        grouped = files.size();
        rewrites.add(new LogEntry.Group(added.getFirst().folder(), added, originals));
    }

    synchronized List<LogEntry.Group> rewrites() {
        return List.copyOf(rewrites);
    }

    /** Makes the closed files, and these others, survive a power cut. */
    synchronized void force(String... others) throws IOException {
        Set<String> unforced = files.stream().map(NewFile::staged).collect(toCollection(LinkedHashSet::new));
        for (FutureTask<List<String>> early : forcing) {
            Workers.result(early).forEach(unforced::remove);
        }
        unforced.addAll(List.of(others));
        if (!unforced.isEmpty()) {
            unforced.add(Bookkeeping.STAGING);
        }
        storage.force(unforced);
    }

    /** A step that reports a fault may still happen, so from just before the commit point the files must stay. */
    synchronized void keepFiles(boolean keep) {
        pastReturn = keep;
    }

    /** Once every staged file is closed: makes them durable and visible. {@code inputs} has the rows for each key. */
    public List<FileChange> append(Ledger ledger, Map<String, Long> inputs, @Nullable String marker, int threads)
            throws IOException {
        Manifest manifest = new Manifest(Manifest.VERSION, inputs, files(), null, marker, null);
        storage.writeText(draft(), Json.write(manifest));
        force(draft());
        keepFiles(true);
        return ledger.commit(id, draft(), manifest, threads);
    }

    private String draft() {
        return Bookkeeping.STAGING + "/" + id + ".manifest";
    }

    @Override
    public synchronized void close() {
        if (pastReturn || files.isEmpty()) {
            return;
        }
        try {
            Workers.forEach(
                    Stream.concat(files.stream().map(NewFile::staged), Stream.of(draft()))
                            .toList(),
                    storage.parallelism(1),
                    storage::delete);
        } catch (IOException ignored) {
            // They are hidden, and are swept later.
        }
    }
}
