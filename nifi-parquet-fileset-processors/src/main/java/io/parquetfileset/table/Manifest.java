package io.parquetfileset.table;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.parquetfileset.schema.Json;
import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.tasks.Workers;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One append. Once it is in {@code pending}, it will happen, whoever finishes it. A stored format: see
 * docs/stored-formats.md.
 *
 * @param inputs the rows of each input, by a key that stays the same when that input is retried
 * @param deletes only in version 1, which also overwrote and compacted by manifest
 * @param marker a file to put in each folder afterwards
 * @param intent in place of moves: the replacing commit that has these inputs, if it is ever made
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
record Manifest(
        int version,
        Map<String, Long> inputs,
        List<NewFile> moves,
        @Nullable List<Entry> deletes,
        @Nullable String marker,
        @Nullable Intent intent) {
    static final int VERSION = 2;

    /** A commit in this folder's own history, by its identifier, and a number that it comes after. */
    record Intent(String id, long after) {}

    /** Null if the file is gone. */
    static @Nullable Manifest read(Storage storage, Entry file) throws IOException {
        return storage.readText(file) instanceof String text ? parse(text, storage.describe(file.path())) : null;
    }

    static Manifest parse(String json, String location) {
        String what = "The manifest [" + location + "]";
        Manifest manifest = Json.read(json, Manifest.class, VERSION, what);
        Bookkeeping.requireInside(
                Stream.of(
                                manifest.replaced().stream().map(Entry::path),
                                manifest.moves.stream().flatMap(NewFile::paths),
                                Stream.of(manifest.marker))
                        .flatMap(paths -> paths),
                what);
        return manifest;
    }

    private List<Entry> replaced() {
        return requireNonNullElse(deletes, List.of());
    }

    Set<String> folders() {
        return moves.stream().map(NewFile::folder).collect(toSet());
    }

    /** Publishes every file for the first time. Returns the names that it gave, which lacks those that were not staged. */
    Map<NewFile, String> apply(Storage storage, int threads) throws IOException {
        Map<NewFile, String> names = publish(storage, moves, false, threads);
        storage.force(Bookkeeping.foldersAbove(names.values().stream()));
        if (names.size() == moves.size()) {
            mark(storage, threads);
        }
        return names;
    }

    /** Does what is still undone, but for the marker. Safe to repeat, and to run beside another writer that does the same. */
    void finish(Storage storage, int threads) throws IOException {
        Set<String> staged = Set.copyOf(storage.names(Bookkeeping.STAGING));
        storage.force(List.of(Bookkeeping.PENDING));
        publish(
                storage,
                moves.stream()
                        .filter(file -> staged.contains(Entry.nameOf(file.staged())))
                        .toList(),
                true,
                threads);
        Bookkeeping.forcePresent(
                storage, Bookkeeping.foldersAbove(moves.stream().map(NewFile::unique)));
        // The new files must be there, and last, before the old ones go.
        if (!replaced().isEmpty()
                && Whereabouts.of(storage, moves, threads).missing().isEmpty()) {
            Workers.forEach(replaced(), storage.parallelism(threads), file -> {
                if (file.equals(storage.stat(file.path()))) {
                    storage.delete(file.path());
                }
            });
            Bookkeeping.forcePresent(
                    storage, Bookkeeping.foldersAbove(replaced().stream().map(Entry::path)));
        }
    }

    private static Map<NewFile, String> publish(Storage storage, List<NewFile> files, boolean again, int threads)
            throws IOException {
        Map<NewFile, String> names = new ConcurrentHashMap<>();
        FreeNames kept = new FreeNames(storage, null);
        storage.changeEach(files, storage.parallelism(files.size() < 16 ? 1 : threads), (store, file) -> {
            if (file.publish(store, again, kept) instanceof String name) {
                names.put(file, name);
            }
        });
        return names;
    }

    void mark(Storage storage, int threads) throws IOException {
        if (marker != null) {
            Workers.forEach(
                    List.copyOf(folders()),
                    storage.parallelism(threads),
                    folder -> storage.writeText(Entry.join(folder, marker), ""));
            Bookkeeping.forcePresent(storage, folders());
        }
    }

    UnfinishedCommitException unfinished(Storage storage, String path, Exception cause) {
        return new UnfinishedCommitException(
                storage,
                folders(),
                "Mend the cause, or delete the staged files that [%s] names, which gives it up"
                        .formatted(storage.describe(path)),
                cause);
    }
}
