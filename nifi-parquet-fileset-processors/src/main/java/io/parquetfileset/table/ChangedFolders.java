package io.parquetfileset.table;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.tasks.Workers;
import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The folders that a commit will change, as they are once all that was unfinished in them has been finished. Paths are
 * from the history's root. Thread-safe.
 */
final class ChangedFolders {
    private final Storage storage;
    private final History.Base base;
    private final Map<String, List<Entry>> listed = new ConcurrentHashMap<>();
    private final Map<String, String> heldUp;
    private final Summaries summaries;

    ChangedFolders(WritableFolder root, Set<String> folders, int threads) throws IOException {
        storage = root.storage();
        summaries = new Summaries(storage);
        History history = new History(storage);
        base = history.begin(threads);
        Workers.forEach(
                List.copyOf(folders),
                storage.parallelism(threads),
                folder -> listed.put(folder, storage.listIfPresent(folder)));
        heldUp = new HashMap<>(base.heldUp());
        heldUp.putAll(root.finishAppends(
                history,
                folders,
                folders.stream()
                        .filter(folder -> has(folder, Bookkeeping.FOLDER))
                        .collect(toSet()),
                threads));
    }

    History.Base base() {
        return base;
    }

    /** Why the folder cannot be changed now; null if it can. */
    @Nullable
    String obstacle(String folder) {
        return heldUp.get(folder);
    }

    private boolean has(String folder, String name) {
        return requireNonNull(listed.get(folder)).stream()
                .anyMatch(entry -> entry.name().equals(name));
    }

    /** Those of the folder's files that were still there, as they then were. */
    List<Entry> present(String folder, List<Entry> files) {
        return among(requireNonNull(listed.get(folder)), files);
    }

    static List<Entry> among(List<Entry> listing, List<Entry> files) {
        Map<String, Entry> byPath =
                listing.stream().collect(toMap(Entry::path, entry -> entry, (first, later) -> first));
        return files.stream()
                .filter(file -> OldFile.isSame(file, byPath.get(file.path())))
                .map(file -> requireNonNull(byPath.get(file.path())))
                .toList();
    }

    void removeSummariesOf(String folder) throws IOException {
        summaries.removeAround(has(folder, Summaries.NAME) ? folder : Entry.parentOf(folder));
    }

    /** The {@code _SUCCESS} files of these folders, and those named {@code marker}. */
    List<String> markersIn(Collection<String> folders, @Nullable String marker) {
        return folders.stream()
                .flatMap(folder -> Stream.of(PartitionContents.SUCCESS_MARKER, marker)
                        .filter(name -> name != null && has(folder, name))
                        .map(name -> Entry.join(folder, requireNonNull(name))))
                .distinct()
                .toList();
    }
}
