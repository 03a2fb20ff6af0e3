package io.parquetfileset.write;

import io.parquetfileset.parquet.Footer;
import io.parquetfileset.pattern.PathRenderer;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Widening;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.table.Commit;
import io.parquetfileset.table.FolderLock;
import io.parquetfileset.table.Ledger;
import io.parquetfileset.table.Summaries;
import io.parquetfileset.table.TargetSchema;
import io.parquetfileset.table.UnfinishedCommitException;
import io.parquetfileset.tasks.StopSignal;
import io.parquetfileset.tasks.Workers;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CancellationException;

/** Writes some inputs to one target in one commit. An input is written whole, or not at all. */
public final class PartitionedWrite {
    public sealed interface Outcome {}

    public record Written(long rows) implements Outcome {}

    public record Failed(String reason) implements Outcome {}

    /** The commit had no room for the input, which should be offered again. */
    public record Deferred() implements Outcome {}

    public record Result(Map<Input, Outcome> outcomes, int files, int partitions) {}

    private final Storage storage;
    private final Ledger ledger;
    private final TargetSchema target;
    private final WriteSettings settings;
    private final StopSignal stop;
    private final Map<Input, Outcome> outcomes = new HashMap<>();
    private final Set<String> folders = new HashSet<>();
    private int files;

    public PartitionedWrite(Storage storage, Ledger ledger, TargetSchema target, WriteSettings settings) {
        this.storage = storage;
        this.ledger = ledger;
        this.target = target;
        this.settings = settings;
        stop = settings.resources().stop();
    }

    /**
     * May be called once. After an {@link UnfinishedCommitException} the inputs must be retried. After any other
     * exception, this call has written none of them.
     */
    public Result write(List<? extends Input> inputs) throws IOException {
        boolean appending = settings.mode() == WriteSettings.Mode.APPEND;
        try (FolderLock unused = appending ? null : new FolderLock(storage, stop)) {
            Map<String, Ledger.Receipt> earlier = ledger.recover(
                    inputs.stream().map(Input::key).toList(),
                    !appending,
                    settings.resources().threads());
            List<Input> fresh = new ArrayList<>();
            for (Input input : inputs) {
                if (earlier.get(input.key()) instanceof Ledger.Receipt receipt) {
                    outcomes.put(input, new Written(receipt.rows()));
                    folders.addAll(receipt.folders());
                    findInvalidAgain(input);
                } else {
                    fresh.add(input);
                }
            }
            try {
                boolean done = fresh.isEmpty();
                while (!done) {
                    done = attempt(fresh);
                }
            } catch (UnfinishedCommitException | CancellationException e) {
                throw e;
            } catch (IOException | RuntimeException e) {
                Failed failed = new Failed(
                        "Cannot write to [%s]: %s".formatted(storage.describe(""), FileSetException.explain(e)));
                fresh.forEach(
                        input -> outcomes.merge(input, failed, (own, common) -> own instanceof Failed ? own : common));
            }
        }
        try {
            target.announce(List.copyOf(folders));
        } catch (IOException | FileSetException e) {
            throw new UnfinishedCommitException(storage, e);
        }
        return new Result(outcomes, files, folders.size());
    }

    /** The invalid rows of an input that is already written were lost with its session. */
    private void findInvalidAgain(Input input) throws IOException {
        if (!input.routesInvalid()) {
            return;
        }
        // What the partitions hold by now is of no concern here.
        WriteSettings appending = new WriteSettings(
                settings.template(),
                WriteSettings.Mode.APPEND,
                null,
                settings.newColumns(),
                settings.keepPartitionColumns(),
                settings.options(),
                settings.zone(),
                settings.resources());
        try {
            StructType fixed = target.load();
            try (Pass pass = new Pass(storage, appending, fixed, fixed)) {
                pass.read(input, false);
            }
        } catch (IOException | FileSetException e) {
            throw new UnfinishedCommitException(storage, e);
        }
    }

    /** False if another writer changed the schema meanwhile. */
    private boolean attempt(List<Input> inputs) throws IOException {
        StructType fixed = target.load();
        StructType schema = fixed;
        List<Input> live = new ArrayList<>(inputs);
        while (true) {
            try (Pass pass = new Pass(storage, settings, fixed, schema)) {
                boolean allRead = readAll(pass, live);
                if (!allRead && !schema.equals(fixed)) {
                    // The schema that this pass began with may owe something to an input that has now failed.
                    schema = fixed;
                } else if (pass.spoiled()) {
                    schema = pass.schema();
                } else {
                    return !(pass.buffered() instanceof Pass.BufferedRows buffered) || commit(buffered, live);
                }
            }
        }
    }

    /** Removes from {@code live} the inputs that cannot be written, and says whether there were none. */
    private boolean readAll(Pass pass, List<Input> live) throws Pass.BufferException {
        List<Input> kept = new ArrayList<>();
        boolean full = false;
        for (Input input : live) {
            Outcome outcome = new Deferred();
            try {
                outcome = full ? outcome : new Written(pass.read(input, true));
            } catch (CancellationException | Pass.BufferException e) {
                throw e;
            } catch (IOException | RuntimeException e) {
                // A Record Reader wraps the stop in its own exceptions.
                stop.check();
                full = e instanceof Partitions.TooMany;
                outcome = full && !input.equals(live.getFirst()) ? outcome : new Failed(FileSetException.explain(e));
            }
            outcomes.put(input, outcome);
            if (outcome instanceof Written) {
                kept.add(input);
            }
        }
        return !live.retainAll(new HashSet<>(kept));
    }

    private boolean commit(Pass.BufferedRows buffered, List<Input> inputs) throws IOException {
        if (!(Widening.typed(buffered.schema) instanceof StructType typed)) {
            throw new FileSetException(
                    "Every value is null, so no column has a type yet. Give the Record Reader a schema.");
        }

        try (Commit commit = ledger.begin()) {
            FileStager stager = new FileStager(
                    buffered.layout,
                    commit,
                    new Footer.WriterEntries(
                            buffered.partitionColumns,
                            settings.load(),
                            settings.template().fileHoldsColumn()),
                    Map.of(),
                    partition -> {
                        PathRenderer.Place place = buffered.partitions.place(partition);
                        return new FileStager.Destination(
                                place.folder(),
                                place.file(),
                                buffered.partitions.existing(partition).stream()
                                        .anyMatch(file -> file.name().equals(place.file())));
                    },
                    settings.resources());

            Map<String, Long> rows = new HashMap<>();
            for (Input input : inputs) {
                if (outcomes.get(input) instanceof Written written) {
                    rows.put(input.key(), written.rows());
                }
            }
            stager.stage(
                    buffered.buffer,
                    rows.values().stream().mapToLong(Long::longValue).sum(),
                    storage.parallelism(1));
            stager.partitions().stream()
                    .forEach(
                            partition -> buffered.partitions.existing(partition).forEach(commit::delete));
            List<String> filled = stager.partitions().stream()
                    .mapToObj(partition -> buffered.partitions.place(partition).folder())
                    .distinct()
                    .toList();
            target.admit(filled, buffered.dependsOnZone);
            // The staged files show other writers that the folder is in use, so they come before its record.
            if (!target.extend(typed, buffered.dependsOnZone)) {
                return false;
            }
            Summaries summaries = new Summaries(storage);
            Workers.forEach(
                    stager.partitions().stream()
                            .filter(partition ->
                                    !buffered.partitions.existing(partition).isEmpty())
                            .mapToObj(partition ->
                                    buffered.partitions.place(partition).folder())
                            .toList(),
                    storage.parallelism(1),
                    summaries::removeAround);
            commit.publish(rows, settings.resources().threads());
            files = stager.files();
            folders.addAll(filled);
        }
        return true;
    }
}
