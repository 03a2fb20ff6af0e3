package io.parquetfileset.table;

import static java.util.Objects.requireNonNullElse;

import io.parquetfileset.pattern.FileNames;
import io.parquetfileset.schema.Json;
import io.parquetfileset.storage.ChangedFileException;
import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.FileSource;
import io.parquetfileset.storage.RangeReader;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.tasks.Workers;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Replaced files, which stay for a while under {@code _fileset/replaced} by their old path. As a source, it opens a
 * file where it was listed or else there, even if it moves while it is read.
 */
record KeptFiles(FileSource source) implements FileSource {
    private static final Pattern KEPT_NAME = Pattern.compile("(\\d{1,18})(?:-(-?\\d{1,18}))?\\.replaced");

    private record Found(Storage storage, Entry file) {}

    static String folderOf(String path) {
        return Bookkeeping.REPLACED + "/" + path;
    }

    /** Other tools' patterns must not match it, so it does not end in .parquet. */
    static String pathOf(Entry file) {
        return folderOf(file.path()) + "/" + OldFile.versionOf(file).replace('\n', '-') + ".replaced";
    }

    private static String standInOf(Entry file) {
        return pathOf(file).replaceFirst("replaced$", "erased");
    }

    /** The reverse of {@link #pathOf}, for a path below {@code replaced}; null for any other file. */
    static @Nullable Entry originalOf(String path) {
        Matcher name = KEPT_NAME.matcher(Entry.nameOf(path));
        return name.matches()
                ? new Entry(
                        Entry.parentOf(path),
                        false,
                        Long.parseLong(name.group(1)),
                        Long.parseLong(requireNonNullElse(name.group(2), "0")))
                : null;
    }

    /** Leaves only the stand-in of a file, which is {@code kept} or else in its place. */
    static void erase(Storage root, Entry file, boolean kept, StandIn standIn) throws IOException {
        if (kept ? root.has(pathOf(file), false) : OldFile.isSame(file, root.stat(file.path()))) {
            root.writeText(standInOf(file), Json.write(standIn));
            root.delete(kept ? pathOf(file) : file.path());
        }
    }

    static boolean hasStandIn(Storage root, Entry file) throws IOException {
        return root.has(standInOf(file), false);
    }

    static void purgeStandIn(Storage root, Entry file) throws IOException {
        root.delete(standInOf(file));
        Bookkeeping.prune(root, folderOf(file.path()));
        Bookkeeping.prune(root, folderOf(Entry.parentOf(file.path())));
    }

    private @Nullable StandIn findStandIn(Entry file) throws IOException {
        for (HistoryPlace place : source instanceof Storage storage
                ? HistoryPlace.aroundFile(storage, file.path())
                : List.<HistoryPlace>of()) {
            Storage root = place.history().root();
            String path = standInOf(file.at(place.prefix()));
            for (int attempt = 0; attempt < Following.MOVES; attempt++) {
                try {
                    if (!(root.stat(path) instanceof Entry there)) {
                        break;
                    }
                    if (there.size() > 0 && root.readText(there) instanceof String json) {
                        return StandIn.parse(json, "The note [" + root.describe(path) + "]");
                    }
                } catch (AccessDeniedException notOurs) {
                    break;
                } catch (ChangedFileException | EOFException ignored) {
                    // Another writer is finishing the same commit.
                }
            }
        }
        return null;
    }

    /** One of our own names is never another file's, so where calls are dear, its first move needs no look before it. */
    static void keepAll(Storage root, List<Entry> files, boolean again, int parallelism) throws IOException {
        Queue<Entry> left = new ConcurrentLinkedQueue<>();
        root.changeEach(files, parallelism, (store, file) -> {
            if (again || !root.remote() || !FileNames.isUnique(file.name())) {
                left.add(file);
                return;
            }
            try {
                store.move(file.path(), pathOf(file));
            } catch (IOException perhapsDoneByAnother) {
                left.add(file);
            }
        });
        Workers.forEach(List.copyOf(left), parallelism, file -> keep(root, file));
    }

    /** Moves the file away, unless that is done or it is another file by now. */
    private static void keep(Storage root, Entry file) throws IOException {
        try {
            if (OldFile.isSame(file, root.stat(file.path()))) {
                // Another writer may have copied it and died before deleting it.
                if (root.has(pathOf(file), false)) {
                    root.delete(file.path());
                } else {
                    root.move(file.path(), pathOf(file));
                }
            }
        } catch (IOException e) {
            if (OldFile.isSame(file, root.stat(file.path()))) {
                throw e;
            }
        }
    }

    static void restore(Storage root, Entry file) throws IOException {
        if (root.has(pathOf(file), false)) {
            root.moveIfAbsent(pathOf(file), file.path());
        }
    }

    static void purge(Storage root, Entry file) throws IOException {
        root.delete(pathOf(file));
        Bookkeeping.prune(root, folderOf(file.path()));
    }

    /** The file as it was listed, wherever it is now; null if it is nowhere. */
    private @Nullable Found find(Entry file) throws IOException {
        if (!(source instanceof Storage storage)) {
            return null;
        }
        if (storage.stat(file.path()) instanceof Entry now && !now.equals(file) && OldFile.isSame(file, now)) {
            return new Found(storage, now);
        }
        for (HistoryPlace place : HistoryPlace.aroundFile(storage, file.path())) {
            Storage root = place.history().root();
            try {
                if (root.stat(pathOf(file.at(place.prefix()))) instanceof Entry kept && kept.size() == file.size()) {
                    return new Found(root, kept);
                }
            } catch (AccessDeniedException ignored) {
                // Credentials are often limited to one prefix.
            }
        }
        return null;
    }

    boolean has(Entry file) throws IOException {
        return find(file) != null;
    }

    @Override
    public String describe(String path) {
        return source.describe(path);
    }

    @Override
    public String adviceOnOtherFormats() {
        return source.adviceOnOtherFormats();
    }

    @Override
    public boolean remote() {
        return source.remote();
    }

    @Override
    public RangeReader open(Entry file) throws IOException {
        return new Following(file);
    }

    private final class Following implements RangeReader {
        /** A file is published, then kept, and either copy may be made twice. */
        private static final int MOVES = 4;

        private final Entry file;
        private final List<RangeReader> readers = new ArrayList<>(1);

        Following(Entry file) throws IOException {
            this.file = file;
            try {
                readers.add(source.open(file));
            } catch (NoSuchFileException | ChangedFileException e) {
                follow(null, e);
            }
        }

        /** The reader to go on with after {@code failed}. */
        private synchronized RangeReader follow(@Nullable RangeReader failed, IOException fault) throws IOException {
            for (int move = readers.size();
                    readers.isEmpty() || readers.getLast().equals(failed);
                    move++) {
                if (move > MOVES || !(find(file) instanceof Found found)) {
                    if (findStandIn(file) instanceof StandIn standIn) {
                        throw new ErasedFileException(standIn);
                    }
                    throw fault instanceof ChangedFileException || isBrokenLink() ? fault : new FileGoneException();
                }
                try {
                    readers.add(found.storage().open(found.file()));
                } catch (NoSuchFileException | ChangedFileException ignored) {
                    // It has moved again.
                }
            }
            return readers.getLast();
        }

        private boolean isBrokenLink() {
            return file.linked() && file.modified() == 0;
        }

        private synchronized RangeReader current() {
            return readers.getLast();
        }

        @Override
        public void read(long position, byte[] into, int offset, int length) throws IOException {
            for (RangeReader reader = current(); ; ) {
                try {
                    reader.read(position, into, offset, length);
                    return;
                } catch (NoSuchFileException | ChangedFileException e) {
                    reader = follow(reader, e);
                }
            }
        }

        @Override
        public synchronized void close() throws IOException {
            for (RangeReader reader : readers) {
                reader.close();
            }
        }
    }
}
