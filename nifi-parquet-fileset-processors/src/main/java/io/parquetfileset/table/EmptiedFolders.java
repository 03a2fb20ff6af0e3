package io.parquetfileset.table;

import static java.util.stream.Collectors.toSet;

import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.tasks.Workers;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;

/** Removes the folders that a deletion has left without data. */
public final class EmptiedFolders {
    /** What Hadoop and Spark leave beside data: markers and checksums. A file that a tool is still writing is none. */
    private static final Pattern COMPANION = Pattern.compile("_[^=]*|\\..*\\.crc");

    private EmptiedFolders() {}

    /** Returns the locations of those that the commit has put no file back in. Directory itself stays. */
    public static Set<String> remove(Revisions.Made commit, Storage directory, int threads) throws IOException {
        Storage root = commit.root();
        Storage real = directory.resolved("");
        Set<String> folders = new TreeSet<>();
        commit.changes().forEach(file -> folders.add(Entry.parentOf(file.path())));
        commit.changes().stream()
                .filter(FileChange::added)
                .forEach(file -> folders.remove(Entry.parentOf(file.path())));
        Set<String> locations = folders.stream().map(root::describe).collect(toSet());
        List<String> level = folders.stream()
                .filter(folder -> !folder.isEmpty() && !"".equals(real.pathOf(root.describe(folder))))
                .toList();
        while (!level.isEmpty()) {
            Set<String> parents = ConcurrentHashMap.newKeySet();
            Workers.forEach(level, root.parallelism(threads), folder -> {
                String parent = Entry.parentOf(folder);
                if (remove(root, folder)
                        && !parent.isEmpty()
                        && real.pathOf(root.describe(parent)) instanceof String below
                        && !below.isEmpty()) {
                    parents.add(parent);
                }
            });
            level = List.copyOf(parents);
        }
        return locations;
    }

    private static boolean remove(Storage root, String folder) throws IOException {
        List<Entry> left = root.listIfPresent(folder);
        if (!left.stream()
                .allMatch(
                        file -> !file.folder() && COMPANION.matcher(file.name()).matches())) {
            return false;
        }
        Workers.forEach(left, 1, file -> root.delete(file.path()));
        Bookkeeping.prune(root, folder);
        if (left.isEmpty() || root.names(folder).isEmpty()) {
            return true;
        }
        // An append has come between, and the markers may have been its own.
        Workers.forEach(
                left.stream().filter(file -> file.size() == 0).toList(),
                1,
                marker -> root.writeText(marker.path(), ""));
        return false;
    }
}
