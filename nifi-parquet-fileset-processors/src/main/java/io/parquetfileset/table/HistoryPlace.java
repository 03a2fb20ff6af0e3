package io.parquetfileset.table;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.parquetfileset.pattern.PathText;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.Storage;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A history, and the path from its root to some folder or file. */
record HistoryPlace(History history, String prefix) {
    /** The remote folders above a place that have bookkeeping, since each look takes a request. */
    private static final Cache<Storage, Boolean> HAS_BOOKKEEPING = Caffeine.newBuilder()
            .maximumSize(10_000)
            .expireAfterWrite(Duration.ofMinutes(1))
            .executor(Runnable::run)
            .build();

    String path(String below) {
        return Entry.join(prefix, below);
    }

    /** The reverse of {@link #path}; null for a path elsewhere. */
    @Nullable
    String below(String path) {
        return prefix.isEmpty()
                ? path
                : path.equals(prefix) ? "" : path.startsWith(prefix + "/") ? path.substring(prefix.length() + 1) : null;
    }

    private Storage folder() {
        return history.root();
    }

    private @Nullable HistoryPlace up() {
        return folder().parent() instanceof Storage parent
                ? new HistoryPlace(new History(parent), Entry.join(Entry.nameOf(history.location()), prefix))
                : null;
    }

    private boolean isPartition() {
        return PathText.keyOf(Entry.nameOf(history.location())) != null && folder().parent() != null;
    }

    /** The folder itself, and each above it for as long as the one below is named {@code key=value}. */
    private static List<HistoryPlace> partitionChain(HistoryPlace start) {
        List<HistoryPlace> chain = new ArrayList<>(List.of(start));
        while (chain.getLast().isPartition()) {
            chain.add(requireNonNull(chain.getLast().up()));
        }
        return chain;
    }

    /** Every history that can hold commits to this folder, innermost first. */
    static List<HistoryPlace> around(Storage folder) throws IOException {
        return around(new HistoryPlace(new History(folder.resolved("")), ""));
    }

    /** The same for a file, which need not be there. */
    static List<HistoryPlace> aroundFile(Storage source, String path) throws IOException {
        HistoryPlace file = new HistoryPlace(new History(source.resolved(path)), "");
        return file.up() instanceof HistoryPlace folder ? around(folder) : List.of();
    }

    private static List<HistoryPlace> around(HistoryPlace start) throws IOException {
        List<HistoryPlace> places = partitionChain(start);
        for (HistoryPlace above = places.getLast().up(); above != null; above = above.up()) {
            if (above.hasBookkeeping()) {
                places.add(above);
            }
        }
        return places;
    }

    private boolean hasBookkeeping() throws IOException {
        if (HAS_BOOKKEEPING.getIfPresent(folder()) instanceof Boolean known) {
            return known;
        }
        boolean has;
        try {
            has = folder().has(Bookkeeping.FOLDER, true);
        } catch (AccessDeniedException e) {
            has = false;
        }
        if (folder().remote()) {
            HAS_BOOKKEEPING.put(folder(), has);
        }
        return has;
    }

    /**
     * The one history in which commits to this folder are ordered, however it is spelled: that of the folder whose
     * recorded layout it is part of, else that at the top of its {@code key=value} folders. Where the credentials or
     * the volume end below that, it is the outermost that they reach.
     */
    static HistoryPlace forWriting(Storage folder) throws IOException {
        List<HistoryPlace> all = around(folder);
        List<HistoryPlace> candidates = partitionChain(all.getFirst());
        Storage top = candidates.getLast().folder();
        for (HistoryPlace above : all.subList(candidates.size(), all.size())) {
            if (above.laysOut(top)) {
                candidates.add(above);
                break;
            }
        }
        for (HistoryPlace place : candidates.subList(1, candidates.size()).reversed()) {
            if (place.isWithinReach()) {
                return place;
            }
            if (place.history.version().number() > 0) {
                throw new FileSetException(
                        "Files in [%s] are replaced by the history in [%s], which cannot be written from here. Allow that, or give this folder a name without =."
                                .formatted(folder.describe(""), place.folder().describe(Bookkeeping.FOLDER)));
            }
        }
        return candidates.getFirst();
    }

    /** Version 1 did not record a layout, and there a folder without a record of its own is taken for a partition. */
    private boolean laysOut(Storage top) throws IOException {
        if (!(FolderRecord.latest(folder()) instanceof FolderRecord.Latest(int unused, FolderRecord record))) {
            return false;
        }
        return record.keys() == null
                ? FolderRecord.latest(top) == null
                : record.levels() > record.keys().size() && record.levels() >= prefix.split("/", -1).length;
    }

    /** Whether a file can be made in the history and moved to the folder. */
    private boolean isWithinReach() throws IOException {
        String name = ".fileset-probe-" + Bookkeeping.newId();
        String probe = Bookkeeping.STAGING + "/" + name;
        try {
            folder().writeText(probe, "");
        } catch (FileSystemException denied) {
            return false;
        }
        try {
            folder().move(probe, path(name));
        } catch (FileSystemException anotherVolume) {
            folder().delete(probe);
            return false;
        }
        folder().delete(path(name));
        return true;
    }
}
