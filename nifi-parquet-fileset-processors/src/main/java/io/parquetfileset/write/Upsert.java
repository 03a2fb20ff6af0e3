package io.parquetfileset.write;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.parquetfileset.catalog.FileSet;
import io.parquetfileset.filter.RowFilter;
import io.parquetfileset.filter.ValueSet;
import io.parquetfileset.parquet.ReadOptions;
import io.parquetfileset.pattern.PathText;
import io.parquetfileset.scan.Plan;
import io.parquetfileset.scan.Query;
import io.parquetfileset.scan.RowSearch;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Names;
import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.table.DataFile;
import io.parquetfileset.table.FileChange;
import io.parquetfileset.table.FileQuery;
import io.parquetfileset.table.Inspected;
import io.parquetfileset.table.Ledger;
import io.parquetfileset.table.Listing;
import io.parquetfileset.table.NewFile;
import io.parquetfileset.table.OldFile;
import io.parquetfileset.table.Revision;
import io.parquetfileset.table.Revisions;
import io.parquetfileset.table.TargetSchema;
import io.parquetfileset.table.Transaction;
import io.parquetfileset.table.UnfinishedCommitException;
import io.parquetfileset.table.WritableFolders;
import io.parquetfileset.tasks.Resources;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SequencedMap;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Puts each row in the place of the stored one with its key, wherever in the folder that is. The files that lose rows
 * are rewritten one for one, and the new rows get files of their own, all in one commit.
 */
public final class Upsert implements WriteMode {
    /** {@code keep} is how long replaced files stay. */
    public record Rules(
            List<String> keyColumns,
            @Nullable String latestBy,
            @Nullable RowFilter deleteWhen,
            Duration keep) {
        /** Those by which rows are compared. */
        List<String> columns() {
            return Stream.concat(keyColumns.stream(), Stream.ofNullable(latestBy))
                    .toList();
        }

        public void requireColumns(Names columns) {
            keyColumns.forEach(name -> columns.require(name, "Key Columns"));
            Stream.ofNullable(latestBy).forEach(name -> columns.require(name, "Latest By"));
        }
    }

    /** Finds the target as it is now. */
    public interface Lookup {
        FileSet fileSet() throws IOException;
    }

    /** What has been decided, and for which keys. */
    private record Decision(long keys, StructType columns, KeyMatch match) {}

    private final WritableFolders folders;
    private final Storage storage;
    private final TargetSchema target;
    private final Lookup lookup;
    private final Rules rules;
    private final WriteSettings settings;
    private final Resources resources;
    private final Set<FileChange> changes = new LinkedHashSet<>();
    private @Nullable Revisions revisions;
    private @Nullable Decision decision;

    /** Whether the decision is about the last pass, whose inputs may be fewer than those of the one before. */
    private boolean decided;

    /** Whether another commit has taken away files that the decision needs. */
    private boolean outdated;

    public Upsert(
            WritableFolders folders,
            Storage storage,
            TargetSchema target,
            Lookup lookup,
            Rules rules,
            WriteSettings settings) {
        this.folders = folders;
        this.storage = storage;
        this.target = target;
        this.lookup = lookup;
        this.rules = rules;
        this.settings = settings;
        resources = settings.resources();
    }

    @Override
    public Map<Input, Outcome> recover(List<Input> inputs) throws IOException {
        resources.stop().check();
        decision = null;
        outdated = false;
        revisions = new Revisions(
                folders,
                storage,
                new Revision.Rules(Revision.Kind.UPSERT, "", rules.keep(), settings.marker(), resources.threads()));
        Map<Input, Outcome> outcomes = new HashMap<>();
        Map<String, Ledger.Appended> earlier;
        try {
            revisions.settle();
            earlier = revisions.earlier(
                    inputs.stream().collect(toMap(Input::key, Input::hasSucceededHere, Boolean::logicalOr)));
        } catch (UnfinishedCommitException e) {
            inputs.forEach(input -> outcomes.put(input, new Outcome.Held(FileSetException.explain(e))));
            return outcomes;
        }
        Set<String> keys = new HashSet<>();
        for (Input input : inputs) {
            if (earlier.get(input.key()) instanceof Ledger.Appended done) {
                outcomes.put(input, new Outcome.Written(done.rows()));
                note(done.changes());
            } else if (!keys.add(input.key())) {
                outcomes.put(input, new Outcome.Deferred());
            }
        }
        return outcomes;
    }

    private Revisions revisions() {
        return requireNonNull(revisions);
    }

    private void note(List<FileChange> fromRoot) {
        fromRoot.forEach(file -> changes.add(new FileChange(
                file.added(), requireNonNull(revisions().belowDirectory(file.path())), file.rows(), file.bytes())));
    }

    @Override
    public RowScreen screen() {
        decided = false;
        return new UpsertScreen(
                rules,
                settings,
                decision == null ? new BitSet() : decision.match().superseded(),
                this::superseded);
    }

    private BitSet superseded(KeySpool keys, KeyColumns columns, SequencedMap<String, ValueSet> values)
            throws IOException {
        long fingerprint = keys.finish();
        if (decision == null
                || decision.keys() != fingerprint
                || !decision.columns().equals(columns.needed())) {
            KeyMatch match = new KeyMatch(new BitSet(), Map.of());
            try {
                match = keys.count() == 0
                        ? match
                        : KeyMatch.of(keys, candidates(columns.needed(), values), rules, resources);
            } catch (NoSuchFileException | FileSetException e) {
                if (!noteIfOutdated()) {
                    throw e;
                }
            }
            decision = new Decision(fingerprint, columns.needed(), match);
        }
        decided = true;
        return decision.match().superseded();
    }

    private boolean noteIfOutdated() throws IOException {
        outdated = revisions().home().isOutdated();
        return outdated;
    }

    /** The files that may hold one of the keys, as far as the names of their folders tell. Null if there are none. */
    private @Nullable Plan candidates(StructType columns, SequencedMap<String, ValueSet> values) throws IOException {
        FileSet set = lookup.fileSet();
        if (!set.exists()) {
            return null;
        }
        Names keyColumns = new Names(List.copyOf(values.keySet()));
        List<ValueSet> sets = List.copyOf(values.values());
        SequencedMap<String, ValueSet> byFolderKey = new LinkedHashMap<>();
        settings.template().columnsByKey().forEach((key, column) -> {
            if (keyColumns.find(column) >= 0) {
                byFolderKey.put(key, sets.get(keyColumns.find(column)));
            }
        });
        RowFilter byName = RowFilter.among(byFolderKey);
        ReadOptions options = new ReadOptions(true, false, false, settings.zone());
        Listing listing = set.index(byName, settings.zone(), partition -> true)
                .list(new FileQuery(byName, options, resources, null));
        return listing.files().isEmpty()
                ? null
                : new Plan(
                        listing,
                        Query.searching(columns.names(), RowFilter.among(values), options, resources),
                        columns,
                        true,
                        Plan.Coverage.ALL);
    }

    @Override
    public Transaction begin() {
        return folders.of(storage).begin();
    }

    @Override
    public boolean commit(Transaction transaction, Map<Input, Long> rows) throws IOException {
        try (Revisions commit = revisions()) {
            try {
                rewrite(
                        decision == null || !decided || outdated
                                ? Map.of()
                                : decision.match().replaced());
            } catch (NoSuchFileException e) {
                if (!noteIfOutdated()) {
                    throw e;
                }
            }
            if (outdated) {
                return false;
            }
            // Were a partition registered only afterwards, the next upsert could miss its keys.
            target.announce(
                    transaction.files().stream().map(NewFile::folder).distinct().toList());
            if (!commit.commit(
                    rows.entrySet().stream()
                            .collect(toMap(input -> input.getKey().key(), Map.Entry::getValue)),
                    transaction)) {
                return false;
            }
            commit.made().forEach(made -> note(made.changes()));
            return true;
        }
    }

    private void rewrite(Map<Inspected, BitSet> replaced) throws IOException {
        FileRewriter rewriter = FileRewriter.asStored(settings.options(), resources);
        Revision home = revisions().home();
        RowSearch.forEach(
                replaced.keySet().stream()
                        .sorted(Comparator.comparing(Inspected::file, DataFile.ORDER))
                        .toList(),
                resources.threads(),
                file -> {
                    Revisions.Slot slot = revisions().slot(file.file());
                    if (!slot.revision().equals(home)
                            || revisions().belowDirectory(slot.file().path()) == null) {
                        throw new FileSetException(
                                "[%s] has one of the keys, but lies outside the partitions of [%s], where one commit cannot reach it. Move it there, or check Partition By."
                                        .formatted(file.file().uri(), storage.describe("")));
                    }
                    home.replace(
                            new OldFile(slot.file(), file.rows()),
                            false,
                            rewriter.without(
                                    requireNonNull(replaced.get(file)),
                                    file,
                                    home,
                                    Entry.parentOf(slot.file().path())));
                });
    }

    @Override
    public Effect finish(List<Input> written) {
        // Its row numbers mean nothing to a pass over other inputs.
        decision = null;
        List<String> keys = settings.template().keys();
        return new Effect(
                List.copyOf(changes),
                changes.stream()
                        .filter(FileChange::added)
                        .map(change -> Entry.parentOf(change.path()))
                        .filter(folder -> Arrays.stream(folder.split("/"))
                                .map(PathText::keyOf)
                                .filter(Objects::nonNull)
                                .toList()
                                .equals(keys))
                        .collect(toSet()),
                true);
    }

    @Override
    public void acknowledge(List<Input> written) {
        revisions().acknowledge(written.stream().map(Input::key).toList());
    }
}
