package io.parquetfileset.write;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Widening;
import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.table.LoadRefusedException;
import io.parquetfileset.table.NewFile;
import io.parquetfileset.table.TargetSchema;
import io.parquetfileset.table.Transaction;
import io.parquetfileset.table.UnfinishedCommitException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CancellationException;

/** Writes some inputs to one target in one commit. An input is written whole, or not at all. */
public final class PartitionedWrite {
    /** {@code files} and {@code partitions} count what this call staged; {@code addedColumns} are new to a target that had some. */
    public record Result(
            Map<Input, Outcome> outcomes,
            int files,
            int partitions,
            WriteMode.Effect effect,
            List<String> addedColumns) {}

    private final Storage storage;
    private final WriteMode mode;
    private final TargetSchema target;
    private final WriteSettings settings;
    private final Map<Input, Outcome> outcomes = new HashMap<>();
    private final Map<String, String> refusedFolders = new HashMap<>();
    private int files;
    private int partitions;
    private final Set<String> addedColumns = new LinkedHashSet<>();

    public PartitionedWrite(Storage storage, WriteMode mode, TargetSchema target, WriteSettings settings) {
        this.storage = storage;
        this.mode = mode;
        this.target = target;
        this.settings = settings;
    }

    /** May be called once. After an exception, this call has written none of the inputs. */
    public Result write(List<? extends Input> given) throws IOException {
        List<Input> inputs = List.copyOf(given);
        while (true) {
            outcomes.clear();
            outcomes.putAll(mode.recover(inputs));
            List<Input> earlier = written(inputs);
            if (!stageAndCommit(inputs.stream()
                            .filter(input -> !outcomes.containsKey(input))
                            .toList())
                    || !mode.confirmNew()) {
                continue;
            }
            List<Input> written = written(inputs);
            try {
                if (mode.finish(written) instanceof WriteMode.Effect effect) {
                    findInvalidAgain(earlier);
                    target.announce(List.copyOf(effect.folders()));
                    target.noteLosses(effect.changes().stream()
                            .map(change -> Entry.parentOf(change.path()))
                            .filter(folder -> !effect.folders().contains(folder))
                            .distinct()
                            .toList());
                    return new Result(
                            outcomes,
                            files,
                            Math.max(partitions, effect.folders().size()),
                            effect,
                            List.copyOf(addedColumns));
                }
            } catch (LoadRefusedException e) {
                return without(written, new Outcome.Failed(FileSetException.explain(e)));
            } catch (IOException | FileSetException | CancellationException e) {
                return without(written, held(e));
            }
        }
    }

    private List<Input> written(List<Input> inputs) {
        return inputs.stream()
                .filter(input -> outcomes.get(input) instanceof Outcome.Written)
                .toList();
    }

    private Outcome held(Exception fault) {
        return new Outcome.Held(FileSetException.explain(
                fault instanceof UnfinishedCommitException ? fault : new UnfinishedCommitException(storage, fault)));
    }

    private Result without(List<Input> inputs, Outcome outcome) {
        inputs.forEach(input -> outcomes.put(input, outcome));
        return new Result(outcomes, 0, 0, new WriteMode.Effect(List.of(), Set.of(), false), List.of());
    }

    /** Gives each input its outcome. False if another writer came between, so that all must start again. */
    private boolean stageAndCommit(List<Input> fresh) {
        try {
            return fresh.isEmpty() || attempt(fresh);
        } catch (CancellationException e) {
            throw e;
        } catch (UnfinishedCommitException e) {
            written(fresh).forEach(input -> outcomes.put(input, held(e)));
        } catch (IOException | RuntimeException e) {
            Outcome failed = new Outcome.Failed(
                    "Cannot write to [%s]: %s".formatted(storage.describe(""), FileSetException.explain(e)));
            fresh.forEach(input ->
                    outcomes.merge(input, failed, (own, common) -> own instanceof Outcome.Failed ? own : common));
        }
        return true;
    }

    /** The invalid rows of an input that is already written were lost with its session. */
    private void findInvalidAgain(List<Input> inputs) throws IOException {
        for (Input input : inputs) {
            if (input.routesInvalid()) {
                StructType fixed = target.load();
                StructType schema = fixed;
                for (boolean again = true; again; ) {
                    // What the partitions hold by now is of no concern here.
                    try (Pass pass = new Pass(storage, mode, partition -> true, settings, fixed, schema)) {
                        pass.read(input, false);
                        again = pass.spoiled();
                        schema = pass.schema();
                    }
                }
            }
        }
    }

    private boolean attempt(List<Input> inputs) throws IOException {
        StructType fixed = target.load();
        StructType schema = fixed;
        List<Input> live = new ArrayList<>(inputs);
        Partitions.Admission admission = partition -> {
            if (refusedFolders.get(partition.folder()) instanceof String reason) {
                throw new FileSetException(reason);
            }
            storage.requireFolder(partition.folder());
            return mode.admits(partition);
        };
        while (true) {
            try (Pass pass = new Pass(storage, mode, admission, settings, fixed, schema)) {
                boolean allRead = readAll(pass, live);
                if (!allRead && !schema.equals(fixed)) {
                    // The schema that this pass began with may owe something to an input that has now failed.
                    schema = fixed;
                } else if (pass.spoiled() || !(live.isEmpty() || pass.screen().confirm())) {
                    schema = pass.schema();
                } else {
                    boolean committed = live.isEmpty() || commit(pass, live);
                    if (committed
                            && fixed.size() > 0
                            && pass.buffered() != null
                            && Widening.typed(pass.schema()) instanceof StructType typed) {
                        addedColumns.addAll(SchemaEvolution.added(fixed, typed, ""));
                    }
                    return committed;
                }
            }
        }
    }

    /** Removes from {@code live} the inputs that cannot be written, and says whether there were none. */
    private boolean readAll(Pass pass, List<Input> live) throws Pass.BufferException {
        boolean full = false;
        for (Input input : live) {
            Outcome outcome = new Outcome.Deferred();
            try {
                outcome = full ? outcome : new Outcome.Written(pass.read(input, true));
            } catch (CancellationException | Pass.BufferException e) {
                throw e;
            } catch (IOException | RuntimeException e) {
                // A Record Reader wraps the stop in its own exceptions.
                settings.resources().stop().check();
                full = e instanceof Partitions.TooMany;
                outcome = full && !input.equals(live.getFirst())
                        ? outcome
                        : new Outcome.Failed(FileSetException.explain(e));
            }
            outcomes.put(input, outcome);
        }
        return !live.retainAll(new HashSet<>(written(live)));
    }

    /** An input without rows still counts as a part of its load. */
    private boolean commit(Pass pass, List<Input> inputs) throws IOException {
        Pass.BufferedRows buffered = pass.buffered();
        Map<Input, Long> rows = inputs.stream()
                .collect(
                        toMap(input -> input, input -> ((Outcome.Written) requireNonNull(outcomes.get(input))).rows()));
        if (buffered == null) {
            try (Transaction nothing = mode.begin()) {
                return mode.commit(nothing, rows);
            }
        }
        return mode.confirmNew()
                && stage(
                        buffered,
                        rows.values().stream().mapToLong(Long::longValue).sum() - pass.screenedOut())
                && mode.commit(buffered.transaction, rows);
    }

    /** False if another writer changed the schema meanwhile, or if some inputs must fail so that the others can go on. */
    private boolean stage(Pass.BufferedRows buffered, long rows) throws IOException {
        if (!(Widening.typed(buffered.schema) instanceof StructType typed)) {
            throw new FileSetException("Every value is null, so no column has a type yet. Set Column Types.");
        }
        buffered.stager.finish(rows, storage.parallelism(1));
        Transaction transaction = buffered.transaction;
        List<String> filled =
                transaction.files().stream().map(NewFile::folder).distinct().toList();
        Map<String, String> refusals = target.refusals(filled);
        if (!refusals.isEmpty()) {
            refusedFolders.putAll(refusals);
            return false;
        }
        files = transaction.files().size();
        partitions = filled.size();
        target.admit(filled, buffered.dependsOnZone);
        // The staged files show other writers that the folder is in use, so they come before its record.
        return target.extend(typed, buffered.dependsOnZone);
    }
}
