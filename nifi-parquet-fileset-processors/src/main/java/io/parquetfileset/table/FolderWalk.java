package io.parquetfileset.table;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.parquetfileset.filter.PathPruner;
import io.parquetfileset.parquet.Limits;
import io.parquetfileset.pattern.FileNames;
import io.parquetfileset.pattern.PathFacts;
import io.parquetfileset.pattern.PathPattern;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.tasks.StopSignal;
import io.parquetfileset.tasks.Workers;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Walks a file set a level at a time, in parallel, and lists no folder that the pattern or the pruner rules out. */
final class FolderWalk {
    private static final int MAX_DEPTH = 100;

    /**
     * @param complete whether it, or a folder above it, has the Completion Marker
     * @param listed what a wider listing has already shown, by folder
     * @param real where it really is, if a link led to it
     */
    private record Folder(
            Storage storage,
            String path,
            PathPattern.Position position,
            boolean complete,
            @Nullable Map<String, List<Entry>> listed,
            @Nullable String real) {
        List<Entry> list(Predicate<String> wanted) throws IOException {
            // A folder that a wider listing shows as empty may be one that it was not allowed into.
            List<Entry> known = listed == null ? List.of() : listed.getOrDefault(path, List.of());
            return known.isEmpty()
                    ? storage.list(path, wanted)
                    : known.stream().filter(entry -> wanted.test(entry.name())).toList();
        }
    }

    private final FolderIndex selection;
    private final PathPruner pruner;
    private final StopSignal stop;
    private final boolean oneIsEnough;
    private final long newest;
    private final Links links = new Links();
    private final AtomicLong found = new AtomicLong();
    private final HistoryView history;
    private final Set<String> withHistory = ConcurrentHashMap.newKeySet();
    private final List<DataFile> files = Collections.synchronizedList(new ArrayList<>());
    private final List<DataFile> deferred = Collections.synchronizedList(new ArrayList<>());
    private final Map<String, ColumnType> pathTypes = new ConcurrentHashMap<>();
    /** Young files that hold rows which were there before, and so need not wait for Minimum File Age. */
    private Set<String> rewritten = Set.of();

    private volatile @Nullable FileSetException absent;
    private volatile @Nullable String unmatched;
    private volatile @Nullable Folder passedOver;
    private volatile boolean anyMatched;
    private volatile boolean anyComplete;

    private FolderWalk(
            FolderIndex selection,
            PathPruner pruner,
            boolean oneIsEnough,
            @Nullable Snapshot snapshot,
            StopSignal stop) {
        history = new HistoryView(snapshot, selection, pruner);
        this.selection = selection;
        this.pruner = pruner;
        this.oneIsEnough = oneIsEnough;
        this.stop = stop;
        newest = selection.minimumAge().isZero()
                ? Long.MAX_VALUE
                : System.currentTimeMillis() - selection.minimumAge().toMillis();
    }

    static Listing all(FolderIndex selection, PathPruner pruner, FileQuery query) throws IOException {
        return new FolderWalk(
                        selection,
                        pruner,
                        false,
                        query.snapshot(),
                        query.resources().stop())
                .breadthFirst(query.resources().threads());
    }

    /** One file, whether it is ready or not. */
    static @Nullable DataFile first(FolderIndex selection, PathPruner pruner, StopSignal stop) throws IOException {
        FolderWalk walk = new FolderWalk(selection.readyOrNot(), pruner, true, null, stop);
        for (int root = 0; root < selection.roots().size() && walk.files.isEmpty(); root++) {
            List<Folder> top = new ArrayList<>();
            walk.start(selection.roots().get(root), top);
            walk.depthFirst(top, 0);
        }
        return walk.files.stream().min(DataFile.ORDER).orElse(null);
    }

    private void depthFirst(List<Folder> level, int depth) throws IOException {
        for (Folder folder : admitted(level, depth)) {
            List<Folder> next = new ArrayList<>();
            if (files.isEmpty()) {
                visit(folder, next);
                depthFirst(next, depth + 1);
            }
        }
    }

    private Listing breadthFirst(int threads) throws IOException {
        List<Folder> level = Collections.synchronizedList(new ArrayList<>());
        int parallelism = selection.directory().parallelism(threads);
        for (Storage root : selection.schema() == null ? List.<Storage>of() : selection.separateRoots()) {
            note(root, "", false, false);
        }
        Workers.forEach(selection.roots(), parallelism, root -> start(root, level));
        for (int depth = 0; !level.isEmpty(); depth++) {
            List<Folder> current = admitted(level, depth);
            level.clear();
            Workers.forEach(current, parallelism, folder -> visit(folder, level));
        }
        undoUnfinished();
        if (absent instanceof FileSetException fault && files.isEmpty() && deferred.isEmpty()) {
            throw fault;
        }
        if (!anyMatched && unmatched == null && passedOver instanceof Folder folder) {
            DataFile example = FolderIndex.of(folder.storage())
                    .selecting(PathPattern.parse(PathPattern.quote(folder.path())), null)
                    .anyFile(stop);
            unmatched = example == null ? null : example.entry().path();
        }
        return new Listing(links.eachOnce(files), pathTypes, deferred, emptiness(), history);
    }

    /** Notes the histories of a folder or file before it is listed. Returns whether any has a commit. */
    private boolean note(Storage storage, String path, boolean file, boolean linked) throws IOException {
        return !oneIsEnough
                && history.note(
                        file ? HistoryPlace.aroundFile(storage, path) : HistoryPlace.around(storage.resolved(path)),
                        storage.describe(path),
                        linked);
    }

    private void undoUnfinished() throws IOException {
        HistoryView.Undone undone = history.undo(List.of(files, deferred));
        List<DataFile> undecided = new ArrayList<>(undone.restored());
        if (newest < Long.MAX_VALUE && !(deferred.isEmpty() && undecided.isEmpty())) {
            rewritten = history.madeByRewritesSince(newest);
        }
        Predicate<DataFile> mayBeReady = file -> !undone.markers().isEmpty() || rewritten.contains(file.uri());
        if (!undone.markers().isEmpty() || !rewritten.isEmpty()) {
            deferred.stream().filter(mayBeReady).forEach(undecided::add);
            deferred.removeIf(mayBeReady);
        }
        Map<String, Boolean> markers = new HashMap<>();
        undone.markers().forEach(marker -> markers.put(marker, true));
        for (DataFile file : undecided) {
            anyMatched = true;
            Listing.infer(file.facts(), pathTypes);
            add(file, isComplete((Storage) file.source(), file.entry().path(), markers));
        }
    }

    /** Whether the Completion Marker is beside or above a file. {@code markers} has what is known, by location. */
    private boolean isComplete(Storage storage, String file, Map<String, Boolean> markers) throws IOException {
        boolean complete = selection.completionMarker() == null || file.isEmpty();
        for (String above = file; !complete && !above.isEmpty(); above = Entry.parentOf(above)) {
            String marker = Entry.join(Entry.parentOf(above), requireNonNull(selection.completionMarker()));
            complete = markers.get(storage.describe(marker)) instanceof Boolean known
                    ? known
                    : storage.stat(marker) != null;
            markers.put(storage.describe(marker), complete);
        }
        return complete;
    }

    /** The folders of a level that are to be listed. Of several links to one folder, always the same one counts. */
    private List<Folder> admitted(List<Folder> level, int depth) throws IOException {
        if (depth > MAX_DEPTH && !level.isEmpty()) {
            throw new FileSetException("[%s] lies more than %d folders deep."
                    .formatted(level.getFirst().path(), MAX_DEPTH));
        }
        Map<Boolean, List<Folder>> byLink =
                level.stream().collect(Collectors.partitioningBy(folder -> folder.real() != null));
        List<Folder> admitted = new ArrayList<>(requireNonNull(byLink.get(false)));
        for (Folder folder : requireNonNull(byLink.get(true)).stream()
                .sorted(Comparator.comparing(Folder::path))
                .toList()) {
            if (links.enter(folder.storage(), folder.path(), requireNonNull(folder.real()), folder.position())) {
                admitted.add(folder);
            }
        }
        return admitted;
    }

    private Listing.Emptiness emptiness() {
        if (!anyMatched && unmatched instanceof String example) {
            String name = Entry.nameOf(example);
            return new Listing.Emptiness(
                    true,
                    "File Filter [%s] matches no file. It is matched against the whole path below Directory, such as [%s], which [**/*%s] would match."
                            .formatted(
                                    selection.pattern(),
                                    example,
                                    name.contains(".")
                                            ? PathPattern.quote(name.substring(name.lastIndexOf('.')))
                                            : ""));
        }
        if (!deferred.isEmpty()) {
            return new Listing.Emptiness(
                    !anyComplete,
                    "All %d files that match are held back: %s."
                            .formatted(
                                    deferred.size(),
                                    anyComplete
                                            ? "they are younger than Minimum File Age, or lack the Completion Marker"
                                            : "none has the Completion Marker [" + selection.completionMarker()
                                                    + "] beside or above it"));
        }
        return new Listing.Emptiness(
                false,
                (anyMatched || selection.roots().isEmpty()
                                ? "The Row Filter rules out every file in [%s]."
                                : "[%s] has no files.")
                        .formatted(selection.directory().describe("")));
    }

    private void start(FolderIndex.Root root, List<Folder> level) throws IOException {
        Storage storage = root.storage();
        String path = requireNonNullElse(selection.file(), "");
        Entry entry = storage.stat(path);
        if (selection.schema() == null) {
            note(storage, path, entry == null || !entry.folder(), false);
        }
        if (entry == null) {
            // A catalog's partition has no folder on an object store until it has a file.
            if (selection.schema() == null) {
                absent = new FileSetException("[%s] does not exist. Check %s."
                        .formatted(storage.describe(path), path.isEmpty() ? "Directory" : "Directory and File"));
            }
            return;
        }
        if (entry.folder() && !path.isEmpty()) {
            throw new FileSetException("File [%s] is a folder. Name it in File Filter instead.".formatted(path));
        }
        if (entry.folder()) {
            level.add(new Folder(
                    storage,
                    "",
                    selection.pattern().start(root.facts()),
                    selection.completionMarker() == null,
                    null,
                    null));
            return;
        }
        if (!path.isEmpty()) {
            TableFormats.requirePlain(storage.resolved(path));
        }
        anyMatched = true;
        PathFacts facts = PathPattern.factsOf(path, root.facts());
        Listing.infer(facts, pathTypes);
        add(new DataFile(storage, entry, facts), isComplete(storage, path, new HashMap<>()));
    }

    private void visit(Folder folder, List<Folder> next) throws IOException {
        stop.check();
        Storage storage = folder.storage();
        Map<String, PathPattern.Position> inner = new HashMap<>();
        Set<String> signs = new HashSet<>();
        List<Entry> entries;
        try {
            entries = folder.list(name -> wanted(folder, name, inner, signs) && counted());
        } catch (NoSuchFileException deletedMeanwhile) {
            return;
        }
        if (found.get() > Limits.LISTED) {
            throw new FileSetException(String.format(
                    Locale.ROOT,
                    "[%s] has more than the limit of %,d files and folders at this heap size. Narrow the selection with File Filter or Row Filter, or give NiFi more heap.",
                    selection.directory().describe(""),
                    Limits.LISTED));
        }
        TableFormats.requirePlain(storage, folder.path(), signs);
        // A history that is only found now may have changed this folder while it was listed.
        boolean nested = signs.contains(Bookkeeping.FOLDER)
                && !folder.path().isEmpty()
                && !oneIsEnough
                && withHistory.add(storage.describe(folder.path()));
        if (nested
                && history.note(
                        List.of(new HistoryPlace(new History(storage.resolved(folder.path())), "")),
                        storage.describe(folder.path()),
                        folder.real() != null)) {
            visit(new Folder(storage, folder.path(), folder.position(), folder.complete(), null, folder.real()), next);
            return;
        }
        boolean complete = folder.complete() || signs.contains(selection.completionMarker());
        List<String> folders = entries.stream()
                .filter(entry -> entry.folder() && inner.containsKey(entry.name()))
                .map(Entry::path)
                .toList();
        Map<String, List<Entry>> listed = folder.listed() != null || folders.size() < 4 || oneIsEnough
                ? folder.listed()
                : storage.listRecursively(folders);
        for (Entry entry : entries) {
            if (entry.folder() && inner.get(entry.name()) instanceof PathPattern.Position position) {
                if (entry.linked()) {
                    note(storage, entry.path(), false, true);
                }
                next.add(new Folder(
                        storage, entry.path(), position, complete, listed, Links.real(storage, entry, folder.real())));
            } else if (entry.folder()) {
                passedOver = new Folder(storage, entry.path(), folder.position(), true, null, null);
            } else if (folder.position().file(entry.name()) instanceof PathFacts facts) {
                anyMatched = true;
                Listing.infer(facts, pathTypes);
                add(
                        links.note(new DataFile(storage, entry, facts), Links.real(storage, entry, folder.real())),
                        complete);
            } else {
                unmatched = entry.path();
            }
        }
    }

    private boolean counted() {
        return found.incrementAndGet() <= Limits.LISTED;
    }

    /** Decides by the name alone, which spares a local disk a call for each pruned folder. */
    private boolean wanted(Folder folder, String name, Map<String, PathPattern.Position> inner, Set<String> signs) {
        if (name.equals(selection.completionMarker()) || name.equals(Bookkeeping.FOLDER) || TableFormats.isSign(name)) {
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

    private void add(DataFile file, boolean complete) {
        if (pruner.mightMatch(file.facts())) {
            if (complete) {
                anyComplete = true;
            }
            (complete && (file.entry().modified() <= newest || rewritten.contains(file.uri())) ? files : deferred)
                    .add(file);
        }
    }
}
