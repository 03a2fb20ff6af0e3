package io.parquetfileset.write;

import io.parquetfileset.commit.Commit;
import io.parquetfileset.commit.Ledger;
import io.parquetfileset.commit.UnfinishedCommitException;
import io.parquetfileset.parquet.FileLayout;
import io.parquetfileset.parquet.Footer;
import io.parquetfileset.parquet.FooterReader;
import io.parquetfileset.parquet.ParquetInput;
import io.parquetfileset.parquet.ReadOptions;
import io.parquetfileset.parquet.WriteOptions;
import io.parquetfileset.pattern.FileNames;
import io.parquetfileset.pattern.PathFacts;
import io.parquetfileset.rows.Batch;
import io.parquetfileset.rows.Rows;
import io.parquetfileset.scan.DataFile;
import io.parquetfileset.scan.Listing;
import io.parquetfileset.scan.Plan;
import io.parquetfileset.scan.Query;
import io.parquetfileset.scan.UnitScan;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Names;
import io.parquetfileset.schema.SchemaMerger;
import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.StopSignal;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.storage.Workers;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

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

    /** Files merge only with those that readers and loads cannot tell from them by path or footer. */
    private record Kind(
            @Nullable String load, @Nullable String name, String pathFacts, List<String> storedPathColumns) {}

    /** Small folders spend their time waiting for the store, so several are merged at once. */
    private static final int ROUND_FOLDERS = 32;

    private static final long ROUND_BYTES = 4 << 20;

    private final Storage storage;
    private final Ledger ledger;
    private final WriteOptions options;
    private final int threads;
    private final Path spillDirectory;
    private final StopSignal stop;
    private final FooterReader footers = new FooterReader(ReadOptions.DEFAULT, false);

    public Compaction(
            Storage storage, Ledger ledger, WriteOptions options, int threads, Path spillDirectory, StopSignal stop) {
        this.storage = storage;
        this.ledger = ledger;
        this.options = options;
        this.threads = threads;
        this.spillDirectory = spillDirectory;
        this.stop = stop;
    }

    /** The files by the folder whose commits cover them. A table's partitions share its commits where they lie in its folder. */
    public static Map<Storage, List<DataFile>> byOwner(Storage directory, List<DataFile> files) {
        Map<Storage, List<DataFile>> byOwner = new LinkedHashMap<>(Map.of(directory, new ArrayList<>()));
        for (DataFile file : files) {
            DataFile owned = directory.pathOf(file.uri()) instanceof String path
                    ? new DataFile(
                            directory,
                            new Entry(
                                    path,
                                    false,
                                    file.entry().size(),
                                    file.entry().modified()),
                            file.facts())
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
                .filter(file -> file.entry().size() > 0)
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
        Map<Kind, List<DataFile>> kinds = new ConcurrentHashMap<>();
        Workers.forEach(
                listed.stream().filter(file -> present.contains(file.entry())).toList(),
                storage.parallelism(threads),
                file -> {
                    Kind kind = kind(file);
                    if (small(file)) {
                        kinds.computeIfAbsent(kind, unused -> Collections.synchronizedList(new ArrayList<>()))
                                .add(new DataFile(storage, file.entry(), PathFacts.NONE));
                    }
                });
        kinds.values().removeIf(alike -> alike.size() < 2);
        if (kinds.isEmpty()) {
            return Result.NONE;
        }
        try (Commit commit = ledger.begin()) {
            Result total = new Result(1, 0, 0, 0, List.of());
            for (Map.Entry<Kind, List<DataFile>> kind : kinds.entrySet()) {
                total = total.plus(merge(folder, kind.getKey(), kind.getValue(), commit));
            }
            commit.publish(Map.of(), threads);
            return total;
        }
    }

    private Kind kind(DataFile file) {
        stop.check();
        try (ParquetInput input = new ParquetInput(storage, file.entry(), new LongAdder())) {
            Footer footer = footers.read(input);
            if (!footer.fullyUnderstood()) {
                throw new FileSetException("It has a column type that could not be written back.");
            }
            Names stored = new Names(footer.schema());

            return new Kind(
                    footer.marks().load(),
                    footer.marks().namedByColumn()
                            ? FileNames.withoutSuffix(file.entry().name())
                            : null,
                    file.facts().toString(),
                    file.facts().values().stream()
                            .map(PathFacts.Value::column)
                            .filter(name -> stored.find(name) >= 0)
                            .toList());
        } catch (IOException | FileSetException e) {
            throw new FileSetException("Cannot read [" + file.entry().name() + "]", e);
        }
    }

    private Result merge(String folder, Kind kind, List<DataFile> files, Commit commit) throws IOException {
        files.sort(DataFile.ORDER);
        Plan plan = Plan.of(Listing.of(files), Query.everything(threads), stop);
        UnitScan scan = new UnitScan(plan, plan.units().getFirst(), Long.MAX_VALUE, stop);
        SchemaMerger partitionColumns = new SchemaMerger();
        plan.files()
                .forEach(file -> partitionColumns.add(
                        file.partitionColumns(), file.file().label()));
        options.requireColumns(
                new Names(Stream.concat(scan.schema().names().stream(), partitionColumns.schema().names().stream())
                        .distinct()
                        .toList()));
        FileLayout layout = new FileLayout(scan.schema(), options);
        // A name that all the files share is kept, since a File Filter may depend on it.
        List<String> names = files.stream()
                .map(file -> FileNames.withoutSuffix(file.entry().name()))
                .distinct()
                .toList();
        FileStager stager = new FileStager(
                layout,
                commit,
                new Footer.Marks(partitionColumns.schema(), kind.load(), kind.name() != null),
                partition -> new FileStager.Destination(folder, names.size() == 1 ? names.getFirst() : "", true),
                stop);
        try (RowBuffer buffer = new RowBuffer(layout, options, threads, spillDirectory);
                Rows.Cursor<Batch> batches = scan.map(batch -> batch)) {
            while (scan.nextOrFail(batches) instanceof Batch batch) {
                buffer.add(batch, new int[batch.size()]);
            }
            stager.stage(buffer, threads, 1);
        }
        files.forEach(file -> commit.delete(file.entry()));
        return new Result(0, files.size(), stager.files(), scan.rows(), List.of());
    }
}
