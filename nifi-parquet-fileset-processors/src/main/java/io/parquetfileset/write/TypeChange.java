package io.parquetfileset.write;

import static java.util.Objects.requireNonNullElse;

import io.parquetfileset.catalog.FileSet;
import io.parquetfileset.filter.RowFilter;
import io.parquetfileset.parquet.ReadOptions;
import io.parquetfileset.pattern.PathFacts;
import io.parquetfileset.rows.DeclaredTypes;
import io.parquetfileset.rows.Moments;
import io.parquetfileset.scan.RowSearch;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Names;
import io.parquetfileset.schema.Widening;
import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.table.FileIndex;
import io.parquetfileset.table.FileQuery;
import io.parquetfileset.table.FolderRecord;
import io.parquetfileset.table.HiddenCopies;
import io.parquetfileset.table.Inspected;
import io.parquetfileset.table.Inspector;
import io.parquetfileset.table.Listing;
import io.parquetfileset.table.OldFile;
import io.parquetfileset.table.Revision;
import io.parquetfileset.table.Revisions;
import io.parquetfileset.table.StoredColumns;
import io.parquetfileset.table.WritableFolders;
import io.parquetfileset.tasks.Resources;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Changes the types of some columns in a whole folder or table. Every file is staged first, which shows that all values
 * fit; then the writers are told; then the files are replaced in one commit. For one change.
 */
public final class TypeChange {
    private final WritableFolders folders;
    private final FileSet set;
    private final DeclaredTypes declared;
    private final Compaction.Settings settings;
    private final Resources resources;
    private final FileQuery query;
    private final FileRetyping retyping;
    private final FileRewriter rewriter;

    /** The identities of the files that have the types already. */
    private final Set<Long> done = ConcurrentHashMap.newKeySet();

    private boolean announced;

    public TypeChange(
            WritableFolders folders, FileSet set, DeclaredTypes asked, ZoneId zone, Compaction.Settings settings) {
        this.folders = folders;
        this.set = set;
        this.settings = settings;
        declared = asked.with(set::typeFor);
        resources = settings.resources();
        query = new FileQuery(RowFilter.NONE, new ReadOptions(true, false, false, zone), resources, null);
        retyping = new FileRetyping(declared, zone, settings.options().forOlderReaders());
        rewriter = new FileRewriter(query.options(), settings.options(), resources);
    }

    private FileIndex index() throws IOException {
        return set.index(RowFilter.NONE, query.options().zone(), partition -> true);
    }

    /** Changes nothing, and returns how many files would be rewritten. */
    public long forecast() throws IOException {
        List<Inspected> files = inspect(index().list(query));
        requireColumns(files);
        return files.stream().filter(retyping::changes).count();
    }

    /** Returns the files of each commit. There is more than one where appends have brought the old types meanwhile. */
    public List<List<ReportedFile>> run() throws IOException {
        List<List<ReportedFile>> commits = new ArrayList<>();
        for (int round = 0; round < Deletion.ATTEMPTS; round++) {
            try (Revisions revisions = new Revisions(
                    folders,
                    set.directory(),
                    new Revision.Rules(
                            Revision.Kind.RETYPING, "", settings.keep(), settings.marker(), resources.threads()))) {
                if (revisions.belowDirectory("") == null) {
                    throw new FileSetException(
                            "[%s] is a partition, and a column has one type in all of them. Name the whole folder as Directory."
                                    .formatted(set.directory().describe("")));
                }
                commit(revisions);
                if (revisions.made().isEmpty()) {
                    return commits;
                }
                commits.addAll(ReportedFile.of(revisions.made(), index()));
            }
        }
        throw keepChanging();
    }

    private FileSetException keepChanging() {
        return new FileSetException("The files of [%s] keep changing. Try again later."
                .formatted(set.directory().describe("")));
    }

    private void commit(Revisions revisions) throws IOException {
        for (int attempt = 0; attempt < Deletion.ATTEMPTS; attempt++) {
            resources.stop().check();
            revisions.settle();
            Listing listing = index().list(query);
            try {
                List<Inspected> files = inspect(listing);
                Map<Storage, FolderRecord.Latest> records = announced ? Map.of() : check(listing, files);
                stage(files, revisions);
                announced = announced || announce(records, files);
                if (announced && revisions.commit(Map.of(), null)) {
                    return;
                }
            } catch (NoSuchFileException ignored) {
                // Another commit has come between.
            }
        }
        throw keepChanging();
    }

    private List<Inspected> inspect(Listing listing) throws IOException {
        List<Inspected> files = new Inspector(
                        listing.only(file -> !done.contains(file.identity())).files(),
                        query.options(),
                        false,
                        resources)
                .inspect();
        for (Inspected file : files) {
            file.requireReadable();
        }
        return files;
    }

    private void stage(List<Inspected> files, Revisions revisions) throws IOException {
        RowSearch.forEach(files, resources.threads(), file -> {
            if (!retyping.changes(file)) {
                if (announced) {
                    done.add(file.file().identity());
                }
                return;
            }
            Revisions.Slot slot = revisions.slot(file.file());
            if (!slot.revision().covers(slot.file(), false)) {
                slot.revision()
                        .replace(
                                new OldFile(slot.file(), file.rows()),
                                false,
                                rewriter.rewrite(
                                        file.file(),
                                        new BitSet(),
                                        footer -> retyping.form(footer, file.file()),
                                        slot.revision(),
                                        Entry.parentOf(slot.file().path())));
            }
        });
    }

    private void requireColumns(List<Inspected> files) throws IOException {
        FolderRecord.Latest record = set.schema() == null ? FolderRecord.latest(set.directory()) : null;
        Names known = new Names(Stream.of(
                        files.stream().map(Inspected::schema).distinct().flatMap(schema -> schema.names().stream()),
                        files.stream()
                                .flatMap(file -> file.file().facts().values().stream())
                                .map(PathFacts.Value::column),
                        requireNonNullElse(
                                record == null ? set.schema() : record.record().schema(), StructType.EMPTY)
                                .names()
                                .stream())
                .flatMap(names -> names)
                .map(Names::fold)
                .distinct()
                .toList());
        if (!files.isEmpty() || set.schema() != null) {
            declared.columns().names().forEach(name -> known.require(name, "Column Types"));
        }
    }

    /** Fails for what can be foreseen. Returns the records of the folder, and of its partitions that have their own. */
    private Map<Storage, FolderRecord.Latest> check(Listing listing, List<Inspected> files) throws IOException {
        requireColumns(files);
        HiddenCopies hidden = new HiddenCopies(listing, query);
        Storage directory = set.directory().resolved("");
        Map<Storage, FolderRecord.Latest> records = new HashMap<>();
        for (Storage root : hidden.roots()) {
            if (directory.pathOf(root.describe("")) != null
                    && FolderRecord.latest(root) instanceof FolderRecord.Latest latest) {
                records.put(root, latest);
                requireSameBuckets(latest.record());
                requireSameZone(latest.record());
            }
        }
        List<HiddenCopies.Waiting> parts = hidden.waiting();
        for (Inspected part : new Inspector(
                        parts.stream().map(HiddenCopies.Waiting::file).toList(), query.options(), false, resources)
                .inspect()) {
            if (retyping.changes(part)) {
                throw new FileSetException(
                        "Load %s is not whole yet, and has staged rows with the old types. Try again once it is whole, or given up."
                                .formatted(parts.stream()
                                        .map(HiddenCopies.Waiting::load)
                                        .distinct()
                                        .toList()));
            }
        }
        return records;
    }

    /** A time that was converted in another zone could belong in another day's folder. */
    private void requireSameZone(FolderRecord record) {
        StructType after = SchemaEvolution.asDeclared(record.schema(), declared);
        if (record.zone() instanceof String theirs
                && !ZoneId.of(theirs).getRules().equals(query.options().zone().getRules())
                && IntStream.range(0, after.size())
                        .anyMatch(i -> Moments.isTemporal(after.type(i))
                                && !after.type(i).equals(record.schema().type(i)))) {
            throw new FileSetException(
                    "The dates in this folder's paths are in %s, but Time Zone is %s. Set it to %1$s."
                            .formatted(theirs, query.options().zone()));
        }
    }

    private void requireSameBuckets(FolderRecord record) {
        Names names = new Names(record.schema());
        for (String column : record.bucketed()) {
            ColumnType before = names.find(column) < 0 ? null : record.schema().type(names.find(column));
            if (declared.type(column) instanceof ColumnType after
                    && !after.equals(before)
                    && !(before instanceof ColumnType.IntType && after instanceof ColumnType.IntType)) {
                throw new FileSetException(
                        "The folders are buckets of [%s], and as %s its values would belong in others. Write the rows to a new folder instead."
                                .formatted(column, after));
            }
        }
    }

    /** Has the writers use the new types. False if one has changed the schema meanwhile. */
    private boolean announce(Map<Storage, FolderRecord.Latest> records, List<Inspected> files) throws IOException {
        if (set.schema() instanceof StructType schema) {
            set.redefine(SchemaEvolution.asDeclared(schema, declared));
            return true;
        }
        Map<Storage, FolderRecord.Latest> all = new HashMap<>(records);
        if (!all.containsKey(set.directory().resolved(""))
                && files.stream().anyMatch(retyping::changes)
                && firstRecord(files) instanceof FolderRecord first) {
            all.put(set.directory(), new FolderRecord.Latest(0, first));
        }
        for (Map.Entry<Storage, FolderRecord.Latest> each : all.entrySet()) {
            FolderRecord before = each.getValue().record();
            StructType schema = SchemaEvolution.asDeclared(before.schema(), declared);
            if ((each.getValue().number() == 0 || !schema.equals(before.schema()))
                    && !before.with(
                                    schema,
                                    List.of(),
                                    schema.names().stream()
                                            .filter(name -> declared.type(name) != null)
                                            .toList())
                            .publish(each.getKey(), each.getValue().number() + 1)) {
                return false;
            }
        }
        return true;
    }

    /** For a folder that other tools have written. Null if its files would still disagree. */
    private @Nullable FolderRecord firstRecord(List<Inspected> files) throws IOException {
        StoredColumns stored = new StoredColumns(StructType.EMPTY, files);
        List<String> keys = files.getFirst().file().facts().values().stream()
                .map(PathFacts.Value::column)
                .toList();
        return stored.schema().names().stream().allMatch(name -> stored.agreesOn(name) || declared.type(name) != null)
                        && Widening.typed(SchemaEvolution.asDeclared(stored.schema(), declared))
                                instanceof StructType typed
                ? new FolderRecord(typed, keys, keys.size(), null, false)
                : null;
    }
}
