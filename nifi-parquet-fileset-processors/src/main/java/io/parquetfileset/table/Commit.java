package io.parquetfileset.table;

import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.tasks.Workers;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.FutureTask;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Files that are staged out of sight, then published together. Closing it unpublished removes them. Thread-safe. */
public final class Commit implements AutoCloseable {
    private static final long EARLY_BYTES = 24 << 20;
    private static final SecureRandom RANDOM = new SecureRandom();

    private final Ledger ledger;
    private final Storage storage;
    private final String id = HexFormat.of().toHexDigits(RANDOM.nextLong());
    private final List<Manifest.Move> moves = new ArrayList<>();
    private final Set<Entry> deletes = new LinkedHashSet<>();
    private final List<String> closed = new ArrayList<>();
    private final List<FutureTask<List<String>>> forcing = new ArrayList<>();
    private long closedBytes;
    private boolean pastReturn;

    Commit(Ledger ledger, Storage storage) {
        this.ledger = ledger;
        this.storage = storage;
    }

    /** Sixteen hexadecimal digits, which each staged file must hold near its end. */
    public String id() {
        return id;
    }

    /**
     * Creates a file that will be published as {@code wanted} if that is given and free, else under the name that
     * {@code unique} makes from the file's number in this commit.
     */
    public OutputStream stage(@Nullable String wanted, IntFunction<String> unique) throws IOException {
        String staged;
        synchronized (this) {
            staged = Manifest.STAGING + "/" + id + "-" + moves.size() + ".staged";
            moves.add(new Manifest.Move(staged, wanted, unique.apply(moves.size())));
        }
        return new FilterOutputStream(storage.create(staged)) {
            private long size;

            @Override
            public void write(byte[] bytes, int start, int length) throws IOException {
                out.write(bytes, start, length);
                size += length;
            }

            @Override
            public void close() throws IOException {
                out.close();
                forceEarly(staged, size);
            }
        };
    }

    /** Has the disk work while later files are encoded, so that less is left to wait for at the end. */
    private synchronized void forceEarly(String staged, long size) {
        closed.add(staged);
        closedBytes += size;
        if (closedBytes >= EARLY_BYTES
                && (forcing.isEmpty() || forcing.getLast().isDone())) {
            List<String> files = List.copyOf(closed);
            closed.clear();
            closedBytes = 0;
            forcing.add(new FutureTask<>(() -> {
                storage.force(files);
                return files;
            }));
            Workers.execute(forcing.getLast());
        }
    }

    /** Deletes the file after the new ones are in place, unless it has changed by then. */
    public synchronized void delete(Entry file) {
        deletes.add(file);
    }

    /** Once every staged file is closed: makes them durable and visible. {@code inputs} has the rows for each key. */
    public synchronized void publish(Map<String, Long> inputs, int threads) throws IOException {
        Manifest manifest = new Manifest(Manifest.VERSION, inputs, moves, List.copyOf(deletes));
        storage.writeText(draft(), manifest.toJson());
        Set<String> unforced =
                moves.stream().map(Manifest.Move::staged).collect(Collectors.toCollection(LinkedHashSet::new));
        for (FutureTask<List<String>> early : forcing) {
            Workers.result(early).forEach(unforced::remove);
        }
        unforced.addAll(List.of(draft(), Manifest.STAGING));
        storage.force(unforced);
        String pending = Manifest.PENDING + "/" + id + ".json";
        // A move that reports a fault may still happen, so from here the staged files must stay.
        pastReturn = true;
        try {
            ledger.remember(pending, manifest.receipts());
            storage.move(draft(), pending);
            ledger.forceFolders(pending);
            manifest.apply(storage, false, threads);
        } catch (IOException | RuntimeException e) {
            throw new UnfinishedCommitException(storage, e);
        }
        if (inputs.isEmpty()) {
            ledger.retire(pending);
        }
    }

    private String draft() {
        return Manifest.STAGING + "/" + id + ".manifest";
    }

    @Override
    public synchronized void close() {
        if (pastReturn || moves.isEmpty()) {
            return;
        }
        try {
            Workers.forEach(
                    Stream.concat(moves.stream().map(Manifest.Move::staged), Stream.of(draft()))
                            .toList(),
                    storage.parallelism(1),
                    storage::delete);
        } catch (IOException ignored) {
            // They are hidden, and the ledger sweeps them later.
        }
    }
}
