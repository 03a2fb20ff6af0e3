package io.parquetfileset.table;

import static java.util.Objects.requireNonNull;

import io.parquetfileset.pattern.PathPattern;
import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.FileSource;
import io.parquetfileset.storage.Storage;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Sees to it that a walk through symbolic links ends, and finds each file once. Thread-safe. */
final class Links {
    private record Place(FileSource root, String real) {}

    private final Set<List<Object>> entered = ConcurrentHashMap.newKeySet();

    private volatile boolean anyFound;

    /** The real places of files that a link of their own points to. */
    private final Set<String> pointedTo = ConcurrentHashMap.newKeySet();

    /** Where an entry really is, if a link led to it; {@code realFolder} is the same of its folder. */
    static @Nullable String real(Storage root, Entry entry, @Nullable String realFolder) throws IOException {
        if (!entry.linked()) {
            return realFolder == null ? null : Entry.join(realFolder, entry.name());
        }
        Storage target = root.resolved(entry.path());
        TableFormats.requirePlain(target);
        return target.describe("");
    }

    /** False for a link that leads back up, or to a folder that another link has led to with the same files to match. */
    boolean enter(Storage root, String path, String real, PathPattern.Position position) throws IOException {
        Storage target = root.resolved(path);
        boolean leadsUp = target.pathOf(root.resolved("").describe("")) != null
                || target.pathOf(root.resolved(Entry.parentOf(path)).describe("")) != null;
        return !leadsUp && entered.add(List.of(root, real, position.remainder()));
    }

    /** The file, marked as linked if a link led to it. */
    DataFile note(DataFile file, @Nullable String real) {
        if (real == null) {
            return file;
        }
        anyFound = true;
        if (file.entry().linked()) {
            pointedTo.add(real);
        }
        return new DataFile(file.source(), file.entry().asLinked(), file.facts(), real);
    }

    /** In order, and each under its own name where that is among them, else under the first. */
    List<DataFile> eachOnce(List<DataFile> files) throws IOException {
        files.sort(DataFile.ORDER);
        if (!anyFound) {
            return files;
        }
        Map<FileSource, Storage> realRoots = new HashMap<>();
        Map<Place, DataFile> byPlace = new HashMap<>();
        for (DataFile file : files) {
            if (file.real() instanceof String real) {
                byPlace.putIfAbsent(new Place(file.source(), real), file);
                continue;
            }
            if (!realRoots.containsKey(file.source())) {
                realRoots.put(file.source(), ((Storage) file.source()).resolved(""));
            }
            String real = requireNonNull(realRoots.get(file.source()))
                    .describe(file.entry().path());
            byPlace.put(
                    new Place(file.source(), real),
                    pointedTo.contains(real) ? file.with(file.entry().asLinked()) : file);
        }
        return byPlace.values().stream().sorted(DataFile.ORDER).toList();
    }
}
