package io.parquetfileset.write;

import static java.util.Objects.requireNonNull;

import io.parquetfileset.parquet.WriteOptions;
import io.parquetfileset.pattern.PathPattern;
import io.parquetfileset.scan.Query;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.table.AbandonedFiles;
import io.parquetfileset.table.DataFile;
import io.parquetfileset.table.EmptiedFolders;
import io.parquetfileset.table.FileChange;
import io.parquetfileset.table.FileIndex;
import io.parquetfileset.table.FolderIndex;
import io.parquetfileset.table.Hashes;
import io.parquetfileset.table.HiddenCopies;
import io.parquetfileset.table.Inspected;
import io.parquetfileset.table.OldFile;
import io.parquetfileset.table.Revision;
import io.parquetfileset.table.Revisions;
import io.parquetfileset.table.UnfinishedCommitException;
import io.parquetfileset.table.WritableFolders;
import io.parquetfileset.tasks.Resources;
import io.parquetfileset.tasks.Workers;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.BitSet;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Removes the rows that match a filter from a file set, and every copy of them under {@code _fileset}. For one deletion. */
public final class Deletion {
    /** Each one reads only the files that are new since the last. */
    static final int ATTEMPTS = 100;

    /**
     * How rows are deleted.
     *
     * @param keep how long readers that are behind can find what is left of a file
     * @param patience how long to wait for other writes, whose staged files may hold copies
     * @param deleter the same for each try of this deletion, and for no deletion that is under way beside it
     * @param once whether a try must do nothing if an earlier one has been committed
     */
    public record Settings(WriteOptions options, Duration keep, Duration patience, String deleter, boolean once) {}

    /**
     * What has been deleted.
     *
     * @param emptied the locations of the folders that have lost files and got none
     * @param waitingCopies which loads have staged matching rows; null if none has
     * @param abandonedCopies which staged files may hold deleted rows, until a later try removes them; null if none may
     * @param warning about a setting that selects no file
     */
    public record Result(
            List<List<ReportedFile>> commits,
            Set<String> emptied,
            @Nullable String waitingCopies,
            @Nullable String abandonedCopies,
            @Nullable String warning) {
        public long rows() {
            return ReportedFile.files(commits, false)
                            .mapToLong(FileChange::rows)
                            .sum()
                    - ReportedFile.files(commits, true)
                            .mapToLong(FileChange::rows)
                            .sum();
        }
    }

    /** What a deletion would do. */
    public record Forecast(long rows, long filesRemoved, long filesRewritten) {}

    private final WritableFolders folders;
    private final FileIndex index;
    private final Query query;
    private final Settings settings;
    private final Resources resources;
    private final FileRewriter rewriter;
    private final Revisions revisions;
    private final String stagedAs;
    private final @Nullable String key;
    private final @Nullable String oneFile;

    /** The identities of the files that have no matching row. */
    private final Set<Long> clean = ConcurrentHashMap.newKeySet();

    /** {@code query} is one for {@link Query#searching}. */
    public Deletion(WritableFolders folders, FileIndex index, Query query, Settings settings) throws IOException {
        this.folders = folders;
        oneFile = index instanceof FolderIndex folder ? folder.file() : null;
        // A pattern also finds the copies beside the file, and the file itself once a deletion has given it a suffix.
        this.index = oneFile == null
                ? index
                : ((FolderIndex) index).selecting(PathPattern.parse(PathPattern.quote(oneFile)), null);
        this.query = query;
        this.settings = settings;
        resources = query.resources();
        rewriter = FileRewriter.asStored(settings.options(), resources);
        key = settings.once() ? settings.deleter() : null;
        stagedAs = "deletion-" + Long.toHexString(Hashes.of(settings.deleter())) + "-";
        index.requireReadable();
        if (index.schema() == null && !(index.directory().stat("") instanceof Entry entry && entry.folder())) {
            throw new FileSetException("[%s] is not a folder that exists. Check Directory; one file is named in File."
                    .formatted(index.directory().describe("")));
        }
        revisions = new Revisions(
                folders,
                index.directory(),
                new Revision.Rules(Revision.Kind.DELETION, stagedAs, settings.keep(), null, resources.threads()));
    }

    /** Changes nothing. */
    public static Forecast forecast(FileIndex index, Query query) throws IOException {
        LongAdder rows = new LongAdder();
        LongAdder removed = new LongAdder();
        LongAdder rewritten = new LongAdder();
        new DeletionSearch(index, query).inPlace(file -> true, (file, matching) -> {
            rows.add(matching.cardinality());
            (matching.cardinality() == file.rows() ? removed : rewritten).add(matching.isEmpty() ? 0 : 1);
        });
        return new Forecast(rows.sum(), removed.sum(), rewritten.sum());
    }

    /** After an {@link UnfinishedCommitException} the rows may be gone; after any other that is not so, within one history. */
    public Result run() throws IOException {
        DeletionSearch search;
        try (revisions) {
            search = commit();
        }
        try {
            return finish(search);
        } catch (IOException e) {
            throw new UnfinishedCommitException(index.directory(), e);
        }
    }

    /** Once NiFi has recorded the outcome. */
    public void acknowledge() {
        revisions.acknowledge(key == null ? List.of() : List.of(key));
    }

    private DeletionSearch commit() throws IOException {
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            resources.stop().check();
            revisions.settle();
            boolean made = revisions.isMade(revisions.home(), key);
            DeletionSearch search = new DeletionSearch(index, query);
            if (made) {
                return search;
            }
            if (oneFile != null && search.listing().warning() != null) {
                throw new FileSetException("[%s] does not exist. Check Directory and File."
                        .formatted(index.directory().describe(oneFile)));
            }
            try {
                stageInPlace(search);
                if (stageKept(search) && revisions.commit(key == null ? Map.of() : Map.of(key, 0L), null)) {
                    return search;
                }
            } catch (NoSuchFileException ignored) {
                // Another commit has come between.
            }
        }
        throw new FileSetException("The files of [%s] keep changing. Try again later."
                .formatted(index.directory().describe("")));
    }

    private void stageInPlace(DeletionSearch search) throws IOException {
        Map<String, List<Inspected>> withoutRows = new ConcurrentHashMap<>();
        Set<String> withRowsLeft = ConcurrentHashMap.newKeySet();
        Set<String> losingFiles = ConcurrentHashMap.newKeySet();
        search.inPlace(file -> !clean.contains(file.identity()), (file, matching) -> {
            String folder = Entry.parentOf(file.file().uri());
            if (file.rows() == 0) {
                withoutRows
                        .computeIfAbsent(folder, unused -> new CopyOnWriteArrayList<>())
                        .add(file);
                return;
            }
            (matching.cardinality() == file.rows() ? losingFiles : withRowsLeft).add(folder);
            if (matching.isEmpty()) {
                clean.add(file.file().identity());
            } else {
                stage(file, matching, revisions.slot(file.file()), false);
            }
        });
        // Files without rows would keep a folder that has lost all of its rows.
        losingFiles.removeAll(withRowsLeft);
        for (String folder : losingFiles) {
            for (Inspected file : withoutRows.getOrDefault(folder, List.of())) {
                stage(file, new BitSet(), revisions.slot(file.file()), false);
            }
        }
    }

    private void stage(Inspected file, BitSet matching, Revisions.Slot slot, boolean kept) throws IOException {
        Revision commit = slot.revision();
        if (!revisions.isMade(commit, key) && !commit.covers(slot.file(), kept)) {
            commit.replace(
                    new OldFile(slot.file(), file.rows()),
                    kept,
                    rewriter.without(
                            matching, file, commit, Entry.parentOf(slot.file().path())));
        }
    }

    /** False if the files must be listed again. */
    private boolean stageKept(DeletionSearch search) throws IOException {
        if (!(new HiddenCopies(search.listing(), query.files()).kept() instanceof List<HiddenCopies.Kept> kept)) {
            return false;
        }
        IdentityHashMap<DataFile, HiddenCopies.Kept> copies = new IdentityHashMap<>();
        kept.stream()
                .filter(copy -> !clean.contains(copy.file().identity()))
                .forEach(copy -> copies.put(copy.file(), copy));
        Function<Inspected, Revisions.Slot> slots = file -> {
            HiddenCopies.Kept copy = requireNonNull(copies.get(file.file()));
            return new Revisions.Slot(
                    revisions.at(copy.root()), copy.file().entry().at(copy.path()));
        };
        // A reader that still needs such a file fails, where with a stand-in it might miss rows that are not deleted.
        Workers.Action<Inspected> dropWhole = file -> slots.apply(file)
                .revision()
                .replace(new OldFile(slots.apply(file).file(), file.rows()), true, null);
        search.hidden(
                List.copyOf(copies.keySet()),
                (file, matching) -> {
                    if (matching.isEmpty()) {
                        clean.add(file.file().identity());
                    } else if (requireNonNull(copies.get(file.file())).selected()) {
                        stage(file, matching, slots.apply(file), true);
                    } else {
                        dropWhole.run(file);
                    }
                },
                dropWhole);
        return true;
    }

    private Result finish(DeletionSearch search) throws IOException {
        Set<String> emptied = new HashSet<>();
        for (Revisions.Made commit : revisions.made()) {
            emptied.addAll(EmptiedFolders.remove(commit, index.directory(), resources.threads()));
        }
        HiddenCopies hidden = new HiddenCopies(search.listing(), query.files());
        Storage directory = index.directory().resolved("");
        String abandoned = null;
        for (Storage root : hidden.roots()) {
            if ((directory.pathOf(root.describe("")) != null || revisions.includes(root))
                    && AbandonedFiles.remove(folders.of(root), stagedAs, settings.patience(), resources)
                            instanceof String left) {
                abandoned = left;
            }
        }
        String waiting = waitingCopies(search, hidden.waiting());
        if (waiting != null && key != null) {
            // The next try has that load's rows to delete.
            revisions.forget(key);
        }
        return new Result(
                ReportedFile.of(revisions.made(), index),
                emptied,
                waiting,
                waiting == null ? abandoned : null,
                revisions.made().isEmpty() ? search.listing().warning() : null);
    }

    private static @Nullable String waitingCopies(DeletionSearch search, List<HiddenCopies.Waiting> parts)
            throws IOException {
        IdentityHashMap<DataFile, String> loads = new IdentityHashMap<>();
        parts.forEach(part -> loads.put(part.file(), part.load()));
        Set<String> holding = new ConcurrentSkipListSet<>();
        search.hidden(
                List.copyOf(loads.keySet()),
                (file, matching) -> {
                    if (!matching.isEmpty()) {
                        holding.add(requireNonNull(loads.get(file.file())));
                    }
                },
                file -> holding.add(requireNonNull(loads.get(file.file()))));
        return holding.isEmpty()
                ? null
                : "The rows are deleted from the folder, but load %s, which is not whole yet, has staged more of them. Send this FlowFile again once that load is whole, or given up."
                        .formatted(holding);
    }
}
