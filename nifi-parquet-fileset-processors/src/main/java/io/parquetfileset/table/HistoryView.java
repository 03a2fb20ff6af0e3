package io.parquetfileset.table;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import io.parquetfileset.filter.PathPruner;
import io.parquetfileset.pattern.FileNames;
import io.parquetfileset.pattern.PathFacts;
import io.parquetfileset.storage.Entry;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes a listing show each replacing commit whole or not at all. Each history's version is noted before its folders
 * are listed; afterwards, the commits that the version lacks are undone in the listing. Thread-safe.
 */
public final class HistoryView {
    /**
     * Files that hold only rows of some others, and all of those that have not been deleted or upserted.
     *
     * @param unselected those among both that the index and the filter leave out
     */
    public record Rewritten(List<DataFile> originals, List<DataFile> outputs, Set<DataFile> unselected) {}

    /** A history's folder {@code place.prefix()} is listed as {@code location}. */
    private record Mount(HistoryPlace place, String location, boolean linked) {}

    /** What undoing changes in a listing. {@code markers} are the locations of marker files that were taken away. */
    record Undone(List<DataFile> restored, Set<String> markers) {}

    private final @Nullable Snapshot wanted;
    private final Supplier<Function<String, FileIndex.@Nullable Place>> locators;
    private final PathPruner pruner;
    private final Map<History, Snapshot.Version> noted = new ConcurrentHashMap<>();
    private final Map<History, Snapshot.Version> shown = new HashMap<>();
    private final Map<History, List<Mount>> mounts = new ConcurrentHashMap<>();

    /** Without {@code wanted}, it shows the commits that are finished when the listing begins. */
    HistoryView(@Nullable Snapshot wanted, FileIndex index, PathPruner pruner) {
        this.wanted = wanted;
        this.pruner = pruner;
        locators = index::locator;
    }

    /** Call before listing {@code location}, which is each place's prefix. Returns whether any has a commit. */
    boolean note(List<HistoryPlace> places, String location, boolean linked) throws IOException {
        boolean any = false;
        for (HistoryPlace place : places) {
            if (!noted.containsKey(place.history())) {
                noted.putIfAbsent(place.history(), place.history().version());
            }
            mounts.computeIfAbsent(place.history(), unused -> new CopyOnWriteArrayList<>())
                    .add(new Mount(place, location, linked));
            any |= requireNonNull(noted.get(place.history())).number() > 0;
        }
        return any;
    }

    /** Call after listing. Takes out of each list what the commits added or removed, and returns what they removed. */
    Undone undo(List<List<DataFile>> listings) throws IOException {
        Undone undone = new Undone(new ArrayList<>(), new HashSet<>());
        Map<String, List<NewFile>> added = new HashMap<>();
        Set<String> removed = new HashSet<>();
        Function<String, FileIndex.@Nullable Place> locator = null;
        for (Map.Entry<History, Snapshot.Version> each : noted.entrySet()) {
            History history = each.getKey();
            Snapshot.Version version =
                    wanted != null && history.knows(wanted.of(history)) ? wanted.of(history) : each.getValue();
            shown.put(history, version);
            for (long number : version.lacking(lastOf(history, each.getValue()))) {
                locator = locator != null ? locator : locators.get();
                LogEntry entry = history.entry(number);
                for (NewFile file : entry.added()) {
                    Stream.of(file.unique(), file.wanted())
                            .flatMap(path -> locations(history, path))
                            .forEach(location -> added.computeIfAbsent(location, unused -> new ArrayList<>())
                                    .add(file));
                }
                for (OldFile file : history.root().has(history.rolledBackMark(number), false)
                        ? List.<OldFile>of()
                        : entry.removed()) {
                    if (find(history, file.entry(), locator) instanceof DataFile selected
                            && isSelected(selected, locator)
                            && !removed.contains(identity(selected.uri(), file.entry()))) {
                        undone.restored().add(selected);
                    }
                    locations(history, file.path()).forEach(location -> removed.add(identity(location, file.entry())));
                }
                entry.hidden().stream()
                        .flatMap(path -> locations(history, path))
                        .forEach(undone.markers()::add);
            }
        }
        if (locator != null) {
            for (List<DataFile> files : listings) {
                files.removeIf(file -> removed.contains(identity(file.uri(), file.entry())));
                dropAdded(files, added);
            }
            dropAdded(undone.restored(), added);
        }
        return undone;
    }

    private static long lastOf(History history, Snapshot.Version before) throws IOException {
        try {
            return history.log().lastFrom(before.number());
        } catch (AccessDeniedException e) {
            return before.number();
        }
    }

    private static String identity(String location, Entry file) {
        return location + "\n" + OldFile.versionOf(file);
    }

    private static void dropAdded(List<DataFile> files, Map<String, List<NewFile>> added) throws IOException {
        Set<DataFile> dropped = new HashSet<>();
        for (DataFile file : files) {
            for (NewFile candidate : added.getOrDefault(file.uri(), List.of())) {
                if (Entry.nameOf(candidate.unique()).equals(file.entry().name())
                        || candidate.isAt(new KeptFiles(file.source()), file.entry())) {
                    dropped.add(file);
                }
            }
        }
        files.removeIf(dropped::contains);
    }

    private static @Nullable String location(Mount mount, String path) {
        return mount.place().below(path) instanceof String below
                ? Entry.join(mount.location().replaceFirst("/$", ""), below)
                : null;
    }

    Stream<String> locations(History history, @Nullable String path) {
        return path == null
                ? Stream.empty()
                : requireNonNull(mounts.get(history)).stream()
                        .map(mount -> location(mount, path))
                        .filter(Objects::nonNull);
    }

    /** By the first of its locations that is selected, else by any within the set. */
    private @Nullable DataFile find(History history, Entry file, Function<String, FileIndex.@Nullable Place> locator) {
        DataFile found = null;
        for (Mount mount : requireNonNull(mounts.get(history)).stream()
                .sorted(Comparator.comparing(Mount::linked).thenComparing(Mount::location))
                .toList()) {
            if (location(mount, file.path()) instanceof String location
                    && locator.apply(location) instanceof FileIndex.Place place) {
                DataFile candidate = new DataFile(
                        place.root(),
                        mount.linked() ? file.at(place.path()).asLinked() : file.at(place.path()),
                        requireNonNullElse(place.facts(), PathFacts.NONE),
                        mount.linked() ? history.root().describe(file.path()) : null);
                if (isSelected(candidate, locator)) {
                    return candidate;
                }
                found = found != null ? found : candidate;
            }
        }
        return found;
    }

    private boolean isSelected(DataFile file, Function<String, FileIndex.@Nullable Place> locator) {
        return locator.apply(file.uri()) instanceof FileIndex.Place place
                && place.facts() instanceof PathFacts facts
                && Arrays.stream(place.path().split("/", -1)).noneMatch(FileNames::hidden)
                && pruner.mightMatch(facts);
    }

    /** The locations of the files that rewrites have made since that time. Call after {@link #undo}. */
    Set<String> madeByRewritesSince(long time) throws IOException {
        Set<String> made = new HashSet<>();
        for (Map.Entry<History, Snapshot.Version> each : shown.entrySet()) {
            for (long number = each.getValue().number(); number > 0; number--) {
                LogEntry entry = each.getKey().entry(number);
                if (entry.rewrite()) {
                    entry.groups().stream()
                            .filter(group -> !group.removed().isEmpty())
                            .flatMap(group -> group.added().stream())
                            .flatMap(file -> locations(each.getKey(), file.unique()))
                            .forEach(made::add);
                }
                if (entry.time() < time) {
                    break;
                }
            }
        }
        return made;
    }

    /** Each history that the listing has met, with the version that it shows. */
    Map<History, Snapshot.Version> versions() {
        return shown;
    }

    /** The folders of a history that were listed, none of them within another. */
    List<String> listedIn(History history) {
        List<HistoryPlace> places = requireNonNull(mounts.get(history)).stream()
                .map(Mount::place)
                .distinct()
                .toList();
        return places.stream()
                .filter(place ->
                        places.stream().noneMatch(other -> !other.equals(place) && other.below(place.prefix()) != null))
                .map(HistoryPlace::prefix)
                .toList();
    }

    /** Gives a file of a history as the listing would have it if it were there; null unless it would be selected. */
    BiFunction<History, Entry, @Nullable DataFile> selector() {
        Function<String, FileIndex.@Nullable Place> locator = locators.get();
        return (history, file) ->
                find(history, file, locator) instanceof DataFile found && isSelected(found, locator) ? found : null;
    }

    /** Which commits the listing includes. */
    public Snapshot snapshot() {
        Map<String, Snapshot.Version> versions = new TreeMap<>();
        shown.forEach((history, version) -> {
            if (version.number() > 0) {
                versions.put(history.location(), version);
            }
        });
        return new Snapshot(versions);
    }

    /** The rewrites that the listing includes and {@code earlier} does not, oldest first. */
    public List<Rewritten> rewrittenSince(Snapshot earlier) throws IOException {
        List<Rewritten> rewritten = new ArrayList<>();
        Function<String, FileIndex.@Nullable Place> locator = null;
        // A folder's own history is older than that of a folder above it.
        for (History history : shown.keySet().stream()
                .sorted(Comparator.comparing(History::location).reversed())
                .toList()) {
            Snapshot.Version now = requireNonNull(shown.get(history));
            Snapshot.Version before = earlier.of(history);
            for (long number : (before.equals(now) || history.knows(before) ? before : Snapshot.Version.START)
                    .lacking(now.number())) {
                if (now.includes(number) && history.inEffect(number) instanceof LogEntry entry && entry.rewrite()) {
                    locator = locator != null ? locator : locators.get();
                    for (LogEntry.Group group : entry.groups()) {
                        rewritten.add(rewritten(history, group, locator));
                    }
                }
            }
        }
        return rewritten;
    }

    private Rewritten rewritten(
            History history, LogEntry.Group group, Function<String, FileIndex.@Nullable Place> locator) {
        Function<Stream<Entry>, List<DataFile>> found = files -> files.map(file -> find(history, file, locator))
                .filter(Objects::nonNull)
                .toList();
        List<DataFile> originals = found.apply(group.removed().stream().map(OldFile::entry));
        List<DataFile> outputs = found.apply(group.added().stream().map(NewFile::entry));
        return new Rewritten(
                originals,
                outputs,
                Stream.concat(originals.stream(), outputs.stream())
                        .filter(file -> !isSelected(file, locator))
                        .collect(toSet()));
    }
}
