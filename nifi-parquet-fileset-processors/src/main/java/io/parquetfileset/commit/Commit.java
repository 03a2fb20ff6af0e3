package io.parquetfileset.commit;

import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.storage.Workers;
import java.io.IOException;
import java.io.OutputStream;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Files that are staged out of sight, then published together. Closing it unpublished removes them. Thread-safe. */
public final class Commit implements AutoCloseable {
    private static final SecureRandom RANDOM = new SecureRandom();

    private final Ledger ledger;
    private final Storage storage;
    private final String id = HexFormat.of().toHexDigits(RANDOM.nextLong());
    private final List<Manifest.Move> moves = new ArrayList<>();
    private final Set<Entry> deletes = new LinkedHashSet<>();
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
        return storage.create(staged);
    }

    /** Deletes the file after the new ones are in place, unless it has changed by then. */
    public synchronized void delete(Entry file) {
        deletes.add(file);
    }

    /** Once every staged file is closed: makes them durable and visible. {@code inputs} has the rows for each key. */
    public synchronized void publish(Map<String, Long> inputs, int threads) throws IOException {
        Manifest manifest = new Manifest(Manifest.VERSION, inputs, moves, List.copyOf(deletes));
        storage.writeText(draft(), manifest.toJson());
        storage.force(Stream.concat(moves.stream().map(Manifest.Move::staged), Stream.of(draft(), Manifest.STAGING))
                .toList());
        String pending = Manifest.PENDING + "/" + id + ".json";
        // A move that reports a fault may still happen, so from here the staged files must stay.
        pastReturn = true;
        try {
            ledger.remember(pending, manifest.receipts());
            storage.move(draft(), pending);
            storage.force(ledger.foldersToForce(pending));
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
