package io.parquetfileset.write;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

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
import io.parquetfileset.scan.FullScan;
import io.parquetfileset.scan.Presentation;
import io.parquetfileset.scan.Query;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Names;
import io.parquetfileset.schema.SchemaMerger;
import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.table.DataFile;
import io.parquetfileset.table.FileChange;
import io.parquetfileset.table.OldFile;
import io.parquetfileset.table.Rewrite;
import io.parquetfileset.table.StoreUnavailableException;
import io.parquetfileset.table.Transaction;
import io.parquetfileset.table.UnfinishedCommitException;
import io.parquetfileset.table.WritableFolder;
import io.parquetfileset.table.WritableFolders;
import io.parquetfileset.tasks.Resources;
import io.parquetfileset.tasks.Workers;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Merges the small files of each folder in place. Small folders share a commit. */
public final class Compaction {
    /** Small folders spend their time waiting for the store, so several are merged at once. */
    private static final int ROUND_FOLDERS = 64;

    private static final long ROUND_BYTES = 4 << 20;

    /** How often a folder starts again when another commit changes its files first. */
    private static final int ATTEMPTS = 5;

    /**
     * How files are merged.
     *
     * @param keep how long the merged files stay for readers that are behind
     * @param marker a file that, like {@code _SUCCESS}, is absent while a folder is being changed
     */
    public record Settings(
            WriteOptions options, Duration keep, @Nullable String marker, Resources resources) {}

    /** {@code errors} has the reason for each folder that was left untouched by a fault. */
    public record Result(List<List<ReportedFile>> commits, List<String> errors) {
        public Stream<FileChange> files(boolean added) {
            return ReportedFile.files(commits, added);
        }

        public long folders() {
            return commits.stream()
                    .flatMap(List::stream)
                    .map(change -> Entry.parentOf(change.location()))
                    .distinct()
                    .count();
        }
    }

    /** The listed files of one folder, and its path from the root of its history. */
    private record Folder(String path, List<DataFile> files) {
        String location() {
            return Entry.parentOf(files.getFirst().uri());
        }
    }

    private final WritableFolders writable;
    private final Settings settings;
    private final Resources resources;
    private final FooterReader footers;
    private final Map<Map<String, String>, Map<String, String>> footerEntries = new ConcurrentHashMap<>();
    private final Result result = new Result(new ArrayList<>(), Collections.synchronizedList(new ArrayList<>()));

    public Compaction(WritableFolders writable, Settings settings) {
        this.writable = writable;
        this.settings = settings;
        resources = settings.resources();
        footers = new FooterReader(ReadOptions.AS_STORED, false, resources.memory());
    }

    /** May be called once. */
    public Result compact(List<DataFile> files) throws IOException {
        Map<String, List<DataFile>> byFolder = files.stream()
                // Deleting a link would leave its rows, and deleting what it points to would break it.
                .filter(file -> file.entry().size() > 0 && !file.entry().linked())
                .collect(groupingBy(file -> Entry.parentOf(file.uri()), TreeMap::new, Collectors.toList()));
        Map<List<Object>, Rewrite.Place> known = new HashMap<>();
        Map<Storage, List<Folder>> byRoot = new LinkedHashMap<>();
        for (List<DataFile> listed : byFolder.values()) {
            if (listed.stream().filter(this::small).count() > 1) {
                DataFile any = listed.getFirst();
                Rewrite.Place place = Rewrite.Place.of(
                        (Storage) any.source(), Entry.parentOf(any.entry().path()), known);
                byRoot.computeIfAbsent(place.root(), unused -> new ArrayList<>())
                        .add(new Folder(place.path(), listed));
            }
        }
        for (Map.Entry<Storage, List<Folder>> root : byRoot.entrySet()) {
            for (List<Folder> round : rounds(root.getValue())) {
                List<Folder> left = round;
                for (int attempt = 0; attempt < ATTEMPTS && !left.isEmpty(); attempt++) {
                    left = compactTogether(writable.of(root.getKey()), left);
                }
                footerEntries.clear();
                left.forEach(folder -> leave(folder, "Its files keep changing. Try again later."));
            }
        }
        return result;
    }

    private static List<List<Folder>> rounds(List<Folder> folders) {
        List<List<Folder>> rounds = new ArrayList<>();
        long roundBytes = 0;
        for (Folder folder : folders) {
            long bytes = folder.files().stream()
                    .mapToLong(file -> file.entry().size())
                    .sum();
            if (rounds.isEmpty() || rounds.getLast().size() == ROUND_FOLDERS || roundBytes + bytes > ROUND_BYTES) {
                rounds.add(new ArrayList<>());
                roundBytes = 0;
            }
            rounds.getLast().add(folder);
            roundBytes += bytes;
        }
        return rounds;
    }

    private void leave(Folder folder, String reason) {
        result.errors().add("Folder [%s] was left as it is. %s".formatted(folder.location(), reason));
    }

    /** Returns the folders that must start again. */
    private List<Folder> compactTogether(WritableFolder root, List<Folder> folders) throws IOException {
        Map<String, Folder> byPath = folders.stream()
                .collect(toMap(Folder::path, folder -> folder, (first, sameByALink) -> first, TreeMap::new));
        Set<String> again = ConcurrentHashMap.newKeySet();
        try (Rewrite rewrite = new Rewrite(root, byPath.keySet(), resources.threads())) {
            Workers.forEach(List.copyOf(byPath.values()), root.storage().parallelism(resources.threads()), folder -> {
                try {
                    stage(root, rewrite, folder);
                } catch (CancellationException | StoreUnavailableException e) {
                    throw e;
                } catch (IOException | RuntimeException e) {
                    if (rewrite.isOutdated()) {
                        again.add(folder.path());
                    } else {
                        leave(folder, FileSetException.explain(e));
                    }
                }
            });
            Rewrite.Result done = rewrite.commit(settings.keep(), settings.marker());
            if (!done.changes().isEmpty()) {
                result.commits()
                        .add(done.changes().stream()
                                .map(file -> {
                                    Folder folder = requireNonNull(byPath.get(Entry.parentOf(file.path())));
                                    return new ReportedFile(
                                            file,
                                            Entry.join(folder.location(), Entry.nameOf(file.path())),
                                            folder.files().getFirst().facts());
                                })
                                .toList());
            }
            again.addAll(done.again());
            return again.stream().sorted().map(byPath::get).toList();
        } catch (UnfinishedCommitException e) {
            result.errors().add(FileSetException.explain(e));
            return List.of();
        }
    }

    private boolean small(DataFile file) {
        return file.entry().size() < settings.options().fileBytes() / 2;
    }

    private void stage(WritableFolder root, Rewrite rewrite, Folder folder) throws IOException {
        Storage storage = root.storage();
        Map<String, DataFile> byName = folder.files().stream()
                .collect(toMap(file -> file.entry().name(), file -> file, (first, later) -> first));
        List<Entry> present = rewrite.present(
                folder.path(),
                folder.files().stream()
                        .map(file -> file.entry()
                                .at(Entry.join(folder.path(), file.entry().name())))
                        .toList());
        List<MergeGroup.Member> small = Collections.synchronizedList(new ArrayList<>());
        Workers.forEach(present, storage.parallelism(resources.threads()), entry -> {
            DataFile file = new DataFile(
                    storage, entry, requireNonNull(byName.get(entry.name())).facts());
            if (inspect(file) instanceof MergeGroup.Member member && small(file)) {
                small.add(member);
            }
        });
        small.sort(Comparator.comparing(MergeGroup.Member::file, DataFile.ORDER));
        List<MergeGroup> groups = MergeGroup.of(small);
        if (groups.isEmpty()) {
            return;
        }
        settings.options()
                .requireColumns(new Names(small.stream()
                        .flatMap(file -> Stream.of(
                                file.schema().type(), file.writerEntries().partitionColumns()))
                        .distinct()
                        .flatMap(columns -> columns.names().stream())
                        .distinct()
                        .toList()));
        Transaction transaction = root.begin();
        try {
            for (MergeGroup group : groups) {
                merge(folder.path(), group, transaction);
            }
            rewrite.include(folder.path(), transaction);
        } catch (IOException | RuntimeException e) {
            transaction.close();
            throw e;
        }
    }

    /** Null for a file that another commit has just replaced. */
    private MergeGroup.@Nullable Member inspect(DataFile file) {
        resources.stop().check();
        try (ParquetInput input = new ParquetInput(file.source(), file.entry(), new LongAdder())) {
            Footer footer = footers.read(input);
            footer.storedSchema().requireRewritable();
            return new MergeGroup.Member(file, footer, footerEntries);
        } catch (NoSuchFileException replacedMeanwhile) {
            return null;
        } catch (IOException | FileSetException e) {
            throw new FileSetException("Cannot read [" + file.entry().name() + "]", e);
        }
    }

    private void merge(String folder, MergeGroup group, Transaction transaction) throws IOException {
        MergeGroup.Member widest = group.widest();
        List<DataFile> files = group.members().stream()
                .map(member ->
                        new DataFile(member.file().source(), member.file().entry(), PathFacts.NONE))
                .toList();
        SchemaMerger partitionColumns = new SchemaMerger();
        group.members()
                .forEach(member -> partitionColumns.add(
                        member.writerEntries().partitionColumns(), member.file().label()));
        FileLayout layout = new FileLayout(widest.schema(), settings.options());
        // A name that all the files share is kept, since a File Filter may depend on it.
        List<String> names = files.stream()
                .map(file -> FileNames.withoutSuffix(file.entry().name()))
                .distinct()
                .toList();
        Footer.WriterEntries own = widest.writerEntries();
        FullScan scan = new FullScan(
                files, layout.schema(), Query.everything(ReadOptions.AS_STORED, Presentation.EXACT, resources));
        try (FileStager stager = new FileStager(
                        layout,
                        true,
                        transaction,
                        new Footer.WriterEntries(
                                partitionColumns.schema(), own.load(), own.loadBegan(), own.namedByColumn()),
                        widest.entries(),
                        partition ->
                                new FileStager.Destination(folder, names.size() == 1 ? names.getFirst() : "", true),
                        resources);
                Rows.Cursor<Batch> batches = scan.batches()) {
            while (batches.next() instanceof Batch batch) {
                stager.add(batch, new int[batch.size()]);
            }
            stager.finish(scan.rows(), 1);
        }
        transaction.rewrite(group.members().stream()
                .map(member -> new OldFile(member.file().entry(), member.rows()))
                .toList());
    }
}
