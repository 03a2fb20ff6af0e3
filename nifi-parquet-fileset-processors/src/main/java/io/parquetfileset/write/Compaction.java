package io.parquetfileset.write;

import io.parquetfileset.parquet.FileLayout;
import io.parquetfileset.parquet.Footer;
import io.parquetfileset.parquet.FooterReader;
import io.parquetfileset.parquet.ParquetInput;
import io.parquetfileset.parquet.ReadOptions;
import io.parquetfileset.parquet.WriteOptions;
import io.parquetfileset.pattern.FileNames;
import io.parquetfileset.pattern.PathFacts;
import io.parquetfileset.rows.Batch;
import io.parquetfileset.scan.FullScan;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Names;
import io.parquetfileset.schema.SchemaMerger;
import io.parquetfileset.sort.RowBuffer;
import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.table.Commit;
import io.parquetfileset.table.DataFile;
import io.parquetfileset.table.FolderLock;
import io.parquetfileset.table.Ledger;
import io.parquetfileset.table.Summaries;
import io.parquetfileset.table.UnfinishedCommitException;
import io.parquetfileset.tasks.Resources;
import io.parquetfileset.tasks.StopSignal;
import io.parquetfileset.tasks.Workers;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Merges the small files of each folder in place, a folder to a commit. */
public final class Compaction {
    /** {@code errors} has the reason for each folder that was left untouched by a fault. */
    public record Result(int folders, int filesMerged, int filesWritten, long rows, List<String> errors) {
        public static final Result NONE = new Result(0, 0, 0, 0, List.of());

        public Result plus(Result more) {
            return new Result(
                    folders + more.folders,
                    filesMerged + more.filesMerged,
                    filesWritten + more.filesWritten,
                    rows + more.rows,
                    more.errors.isEmpty()
                            ? errors
                            : Stream.concat(errors.stream(), more.errors.stream())
                                    .toList());
        }
    }

    /** Small folders spend their time waiting for the store, so several are merged at once. */
    private static final int ROUND_FOLDERS = 32;

    private static final long ROUND_BYTES = 4 << 20;

    private final Storage storage;
    private final Ledger ledger;
    private final Summaries summaries;
    private final WriteOptions options;
    private final int threads;
    private final Resources resources;
    private final StopSignal stop;
    private final FooterReader footers;

    public Compaction(Storage storage, Ledger ledger, WriteOptions options, Resources resources) {
        this.storage = storage;
        this.ledger = ledger;
        summaries = new Summaries(storage);
        this.options = options;
        this.resources = resources;
        threads = resources.threads();
        stop = resources.stop();
        footers = new FooterReader(ReadOptions.AS_STORED, false, resources.memory());
    }

    /** The files by the folder whose commits cover them. A table's partitions share its commits where they lie in its folder. */
    public static Map<Storage, List<DataFile>> byOwner(Storage directory, List<DataFile> files) {
        Map<Storage, List<DataFile>> byOwner = new LinkedHashMap<>(Map.of(directory, new ArrayList<>()));
        for (DataFile file : files) {
            DataFile owned = directory.pathOf(file.uri()) instanceof String path
                    ? new DataFile(directory, file.entry().at(path), file.facts())
                    : file;
            byOwner.computeIfAbsent((Storage) owned.source(), unused -> new ArrayList<>())
                    .add(owned);
        }
        return byOwner;
    }

    public Result compact(List<DataFile> files) throws IOException {
        Result result = Result.NONE;

        // A commit that is finished only after its file was merged would bring that file back.
        ledger.recover(List.of(), true, threads);
        Map<String, List<DataFile>> byFolder = files.stream()
                // Deleting a link would leave its rows, and deleting what it points to would break it.
                .filter(file -> file.entry().size() > 0 && !file.entry().linked())
                .collect(Collectors.groupingBy(
                        file -> Entry.parentOf(file.entry().path()), TreeMap::new, Collectors.toList()));
        byFolder.values().removeIf(listed -> listed.stream().filter(this::small).count() < 2);
        List<List<DataFile>> round = new ArrayList<>();
        long roundBytes = 0;
        for (List<DataFile> folder : byFolder.values()) {
            long bytes = folder.stream().mapToLong(file -> file.entry().size()).sum();
            if (round.size() == ROUND_FOLDERS || (!round.isEmpty() && roundBytes + bytes > ROUND_BYTES)) {
                result = result.plus(compactTogether(round));
                round.clear();
                roundBytes = 0;
            }
            round.add(folder);
            roundBytes += bytes;
        }
        return round.isEmpty() ? result : result.plus(compactTogether(round));
    }

    private Result compactTogether(List<List<DataFile>> folders) throws IOException {
        Result[] results = new Result[folders.size()];
        try (FolderLock unused = new FolderLock(storage, stop)) {
            // Since the listing, a load or another compaction may have replaced files.
            ledger.recover(List.of(), true, threads);
            Workers.forEach(
                    IntStream.range(0, results.length).boxed().toList(),
                    storage.parallelism(threads),
                    i -> results[i] = attempt(folders.get(i)));
        }
        return Arrays.stream(results).reduce(Result.NONE, Result::plus);
    }

    private Result attempt(List<DataFile> listed) throws IOException {
        String folder = Entry.parentOf(listed.getFirst().entry().path());
        try {
            return compact(folder, listed);
        } catch (UnfinishedCommitException | CancellationException e) {
            throw e;
        } catch (IOException | RuntimeException e) {
            return new Result(
                    0,
                    0,
                    0,
                    0,
                    List.of("Folder [%s] was left as it is. %s"
                            .formatted(storage.describe(folder), FileSetException.explain(e))));
        }
    }

    private boolean small(DataFile file) {
        return file.entry().size() < options.fileBytes() / 2;
    }

    private Result compact(String folder, List<DataFile> listed) throws IOException {
        Set<Entry> present = new HashSet<>(storage.listIfPresent(folder));
        List<MergeGroup.Member> small = Collections.synchronizedList(new ArrayList<>());
        Workers.forEach(
                listed.stream().filter(file -> present.contains(file.entry())).toList(),
                storage.parallelism(threads),
                file -> {
                    MergeGroup.Member member = inspect(file);
                    if (small(file)) {
                        small.add(member);
                    }
                });
        small.sort(Comparator.comparing(MergeGroup.Member::file, DataFile.ORDER));
        List<MergeGroup> groups = MergeGroup.of(small);
        if (groups.isEmpty()) {
            return Result.NONE;
        }
        options.requireColumns(new Names(small.stream()
                .flatMap(file ->
                        Stream.of(file.schema().type(), file.writerEntries().partitionColumns()))
                .distinct()
                .flatMap(columns -> columns.names().stream())
                .distinct()
                .toList()));
        try (Commit commit = ledger.begin()) {
            Result total = new Result(1, 0, 0, 0, List.of());
            for (MergeGroup group : groups) {
                total = total.plus(merge(folder, group, commit));
            }
            summaries.removeAround(folder);
            commit.publish(Map.of(), threads);
            return total;
        }
    }

    private MergeGroup.Member inspect(DataFile file) {
        stop.check();
        try (ParquetInput input = new ParquetInput(storage, file.entry(), new LongAdder())) {
            Footer footer = footers.read(input);
            if (!footer.storedSchema().fullyUnderstood()) {
                throw new FileSetException("It has a column whose type or name could not be written back.");
            }
            return new MergeGroup.Member(file, footer);
        } catch (IOException | FileSetException e) {
            throw new FileSetException("Cannot read [" + file.entry().name() + "]", e);
        }
    }

    private Result merge(String folder, MergeGroup group, Commit commit) throws IOException {
        MergeGroup.Member widest = group.widest();
        List<DataFile> files = group.members().stream()
                .map(member -> new DataFile(storage, member.file().entry(), PathFacts.NONE))
                .toList();
        SchemaMerger partitionColumns = new SchemaMerger();
        group.members()
                .forEach(member -> partitionColumns.add(
                        member.writerEntries().partitionColumns(), member.file().label()));
        FileLayout layout = new FileLayout(widest.schema(), options);

        // A name that all the files share is kept, since a File Filter may depend on it.
        List<String> names = files.stream()
                .map(file -> FileNames.withoutSuffix(file.entry().name()))
                .distinct()
                .toList();
        FileStager stager = new FileStager(
                layout,
                commit,
                new Footer.WriterEntries(
                        partitionColumns.schema(),
                        widest.writerEntries().load(),
                        widest.writerEntries().namedByColumn()),
                widest.entries(),
                partition -> new FileStager.Destination(folder, names.size() == 1 ? names.getFirst() : "", true),
                resources);
        try (RowBuffer buffer = new RowBuffer(layout, options, resources);
                FullScan scan = new FullScan(files, layout.schema(), ReadOptions.AS_STORED, resources)) {
            while (scan.next() instanceof Batch batch) {
                buffer.add(batch, new int[batch.size()]);
            }
            stager.stage(buffer, scan.rows(), 1);
            files.forEach(file -> commit.delete(file.entry()));
            return new Result(0, files.size(), stager.files(), scan.rows(), List.of());
        }
    }
}
