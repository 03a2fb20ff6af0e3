package io.parquetfileset.scan;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.parquetfileset.filter.PathPruner;
import io.parquetfileset.filter.RowFilter;
import io.parquetfileset.pattern.FileNames;
import io.parquetfileset.pattern.PathFacts;
import io.parquetfileset.pattern.PathPattern;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.NullType;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.StopSignal;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.storage.Workers;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Walks a file set a level at a time, in parallel, and lists no folder that the pattern or the filter rules out. */
public final class Lister {
    private static final int MAX_DEPTH = 100;

    private record Folder(
            Storage storage,
            String path,
            PathPattern.Position position,
            boolean complete,
            @Nullable Map<String, List<Entry>> listed) {
        List<Entry> list(Predicate<String> wanted) throws IOException {
            // A folder that a wider listing shows as empty may be one that it was not allowed into.
            List<Entry> known = listed == null ? List.of() : listed.getOrDefault(path, List.of());
            return known.isEmpty()
                    ? storage.list(path, wanted)
                    : known.stream().filter(entry -> wanted.test(entry.name())).toList();
        }
    }

    private final Selection selection;
    private final PathPruner pruner;
    private final StopSignal stop;
    private final int threads;
    private final int enough;
    private final long newest;
    private final List<DataFile> files = Collections.synchronizedList(new ArrayList<>());
    private final List<DataFile> deferred = Collections.synchronizedList(new ArrayList<>());
    private final Map<String, ColumnType> pathTypes = new ConcurrentHashMap<>();
    private volatile @Nullable String unmatched;
    private volatile @Nullable Folder passedOver;
    private volatile boolean anyMatched;

    private Lister(Selection selection, PathPruner pruner, int threads, int enough, StopSignal stop) {
        this.selection = selection;
        this.pruner = pruner;
        this.threads = threads;
        this.enough = enough;
        this.stop = stop;
        newest = selection.minimumAge().isZero()
                ? Long.MAX_VALUE
                : System.currentTimeMillis() - selection.minimumAge().toMillis();
    }

    public static Listing list(Selection selection, Query query, StopSignal stop) throws IOException {
        RowFilter filter = query.filter();
        ZoneId zone = query.options().zone();
        Map<String, ColumnType> types = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        requireNonNullElse(selection.table(), StructType.EMPTY)
                .columns()
                .forEach(column -> types.put(column.name(), column.type()));
        boolean buckets = selection.pattern().hasBuckets() && !filter.keepsAll();
        boolean sampled = selection.table() == null
                && (buckets || filter.dependsOnTypes())
                && learnTypes(
                        sample(
                                selection,
                                (buckets ? RowFilter.NONE : filter).pruner(column -> ColumnType.INT64, zone),
                                stop),
                        query,
                        types);
        Listing listing =
                new Lister(selection, filter.pruner(types::get, zone), query.threads(), Integer.MAX_VALUE, stop).walk();
        if (!sampled) {
            return listing;
        }
        // The types of the other path columns are known now that all names have been seen.
        listing.pathTypes().forEach(types::putIfAbsent);
        PathPruner informed = filter.pruner(types::get, zone);
        return listing.only(file -> informed.mightMatch(file.facts()));
    }

    /** Which bucket a value is in, and whether 9 is less than 10, depend on types that only a file can tell. */
    private static boolean learnTypes(@Nullable DataFile sample, Query query, Map<String, ColumnType> types) {
        Inspected file = sample == null ? null : new Inspector(query.options(), false).inspect(sample);
        if (file == null || file.rows() == 0) {
            return false;
        }
        file.partitionColumns().columns().forEach(column -> types.put(column.name(), column.type()));
        for (PathFacts.Value value : file.file().facts().values()) {
            if (value.declared() != null) {
                types.put(value.column(), value.declared());
            }
        }
        file.schema().columns().forEach(column -> types.put(column.name(), column.type()));
        return !types.values().removeIf(NullType.class::isInstance);
    }

    /** One of the selected files, found with as little listing as may be. */
    public static @Nullable DataFile anyFile(Selection selection, StopSignal stop) throws IOException {
        return sample(selection, RowFilter.NONE.pruner(column -> null, ZoneOffset.UTC), stop);
    }

    private static @Nullable DataFile sample(Selection selection, PathPruner pruner, StopSignal stop)
            throws IOException {
        return new Lister(selection, pruner, 1, 1, stop)
                .walk().files().stream().findFirst().orElse(null);
    }

    private Listing walk() throws IOException {
        List<Folder> level = Collections.synchronizedList(new ArrayList<>());
        int parallelism = selection.directory().parallelism(threads);
        Workers.forEach(selection.roots(), parallelism, root -> start(root, level));
        for (int depth = 0; !level.isEmpty(); depth++) {
            if (depth > MAX_DEPTH) {
                throw new FileSetException("[%s] lies more than %d folders deep. Look for a link that leads back up."
                        .formatted(level.getFirst().path(), MAX_DEPTH));
            }
            List<Folder> current = List.copyOf(level);
            level.clear();
            Workers.forEach(current, parallelism, folder -> visit(folder, level));
        }
        files.sort(DataFile.ORDER);
        if (!anyMatched && unmatched == null && passedOver instanceof Folder folder && enough > 1) {
            DataFile example =
                    anyFile(Selection.of(folder.storage(), PathPattern.parse(PathPattern.quote(folder.path()))), stop);
            unmatched = example == null ? null : example.entry().path();
        }
        return new Listing(files, pathTypes, deferred, anyMatched ? null : unmatched);
    }

    private void start(Selection.Root root, List<Folder> level) throws IOException {
        Storage storage = root.storage();
        String path = requireNonNullElse(selection.file(), "");
        Entry entry = storage.stat(path);
        if (entry == null) {
            // A catalog's partition has no folder on an object store until it has a file.
            if (selection.table() != null) {
                return;
            }
            throw new FileSetException("[%s] does not exist. Check %s."
                    .formatted(storage.describe(path), path.isEmpty() ? "Directory" : "Directory and File"));
        }
        if (entry.folder() && !path.isEmpty()) {
            throw new FileSetException("File [%s] is a folder. Name it in File Filter instead.".formatted(path));
        }
        if (entry.folder()) {
            level.add(new Folder(
                    storage, "", selection.pattern().start(root.facts()), selection.completionMarker() == null, null));
            return;
        }
        PathFacts facts = PathPattern.factsOf(path, root.facts());
        Listing.infer(facts, pathTypes);
        boolean complete = selection.completionMarker() == null || path.isEmpty();
        for (String above = path; !complete && !above.isEmpty(); above = Entry.parentOf(above)) {
            complete = storage.stat(Entry.join(Entry.parentOf(above), requireNonNull(selection.completionMarker())))
                    != null;
        }
        add(storage, entry, facts, complete);
    }

    private void visit(Folder folder, List<Folder> next) throws IOException {
        stop.check();
        if (files.size() >= enough) {
            return;
        }
        Map<String, PathPattern.Position> inner = new HashMap<>();
        Set<String> signs = new HashSet<>();
        List<Entry> entries;
        try {
            entries = folder.list(name -> wanted(folder, name, inner, signs));
        } catch (NoSuchFileException deletedMeanwhile) {
            return;
        }
        refuseTables(folder, signs);
        boolean complete = folder.complete() || signs.contains(selection.completionMarker());
        List<String> folders = entries.stream()
                .filter(entry -> entry.folder() && inner.containsKey(entry.name()))
                .map(Entry::path)
                .toList();
        Map<String, List<Entry>> listed = folder.listed() != null || folders.size() < 4 || enough == 1
                ? folder.listed()
                : folder.storage().listTrees(folders);
        for (Entry entry : entries) {
            PathPattern.Position position = inner.get(entry.name());
            if (entry.folder()) {
                if (position != null) {
                    next.add(new Folder(folder.storage(), entry.path(), position, complete, listed));
                } else {
                    passedOver = new Folder(folder.storage(), entry.path(), folder.position(), true, null);
                }
            } else if (folder.position().file(entry.name()) instanceof PathFacts facts) {
                anyMatched = true;
                Listing.infer(facts, pathTypes);
                add(folder.storage(), entry, facts, complete);
            } else {
                unmatched = entry.path();
            }
        }
    }

    /** Decides by the name alone, which spares a local disk a call for each pruned folder. */
    private boolean wanted(Folder folder, String name, Map<String, PathPattern.Position> inner, Set<String> signs) {
        if (name.equals(selection.completionMarker())
                || name.equals("_delta_log")
                || name.equals(".hoodie")
                || name.equals("metadata")) {
            signs.add(name);
        }
        if (FileNames.hidden(name) || name.equals(selection.completionMarker())) {
            return false;
        }
        PathPattern.Position position = folder.position().folder(name);
        List<PathFacts> possibilities = position.possibilities();
        if (possibilities.isEmpty()) {
            return !anyMatched || folder.position().file(name) != null;
        }
        for (PathFacts facts : possibilities) {
            if (pruner.mightMatch(facts)) {
                inner.put(name, position);
                return true;
            }
        }
        anyMatched = true;
        // It may yet be a file with = in its name.
        if (folder.position().file(name) != null && name.indexOf('.') >= 0) {
            return true;
        }
        Listing.infer(possibilities.getFirst(), pathTypes);
        return folder.position().file(name) != null;
    }

    private void add(Storage storage, Entry entry, PathFacts facts, boolean complete) {
        if (pruner.mightMatch(facts)) {
            (complete && entry.modified() <= newest ? files : deferred).add(new DataFile(storage, entry, facts));
        }
    }

    private static void refuseTables(Folder folder, Set<String> signs) throws IOException {
        boolean iceberg = signs.contains("metadata")
                && folder.storage().stat(Entry.join(folder.path(), "metadata")) instanceof Entry metadata
                && metadata.folder()
                && !folder.storage()
                        .list(metadata.path(), name -> name.endsWith(".metadata.json"))
                        .isEmpty();
        String format = signs.contains("_delta_log")
                ? "a Delta"
                : signs.contains(".hoodie") ? "a Hudi" : iceberg ? "an Iceberg" : null;
        if (format != null) {
            throw new FileSetException(
                    "[%s] is %s table, whose loose files include deleted rows. Read it with a tool for that format."
                            .formatted(folder.storage().describe(folder.path()), format));
        }
    }
}
