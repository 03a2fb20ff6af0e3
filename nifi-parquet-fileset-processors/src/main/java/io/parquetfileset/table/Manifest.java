package io.parquetfileset.table;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.RangeReader;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.tasks.Workers;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Everything that one commit does. Once it is published, the commit will happen, whoever finishes it.
 *
 * @param inputs the rows of each input, by a key that stays the same when that input is retried
 */
record Manifest(int version, Map<String, Long> inputs, List<Move> moves, List<Entry> deletes) {
    static final int VERSION = 1;
    static final String STAGING = "_fileset/staging";
    static final String PENDING = "_fileset/pending";
    static final String DONE = "_fileset/done";
    private static final ObjectMapper JSON = new ObjectMapper();

    /** {@code wanted} is a name that others may want too; {@code unique} is used if it is taken, or null. */
    record Move(String staged, @Nullable String wanted, String unique) {}

    /** Null if the file is gone. */
    static @Nullable Manifest read(Storage storage, Entry file) throws IOException {
        String text = storage.readText(file);
        if (text == null) {
            return null;
        }
        JsonNode tree = JSON.readTree(text);
        if (tree.path("version").asInt() != VERSION) {
            throw new IOException("The manifest [%s] has a format that this release does not know. Upgrade the NAR"
                    .formatted(storage.describe(file.path())));
        }
        Manifest manifest = JSON.treeToValue(tree, Manifest.class);
        // The folder's other writers must not be able to send this one outside it.
        if (Stream.concat(
                        manifest.deletes().stream().map(Entry::path),
                        manifest.moves().stream()
                                .flatMap(move -> Stream.of(move.staged(), move.wanted(), move.unique())))
                .anyMatch(path -> path != null && path.matches("(?s)(.*[/\\\\])?\\.\\.([/\\\\].*)?|/.*"))) {
            throw new IOException(
                    "The manifest [%s] names a path outside its folder".formatted(storage.describe(file.path())));
        }
        return manifest;
    }

    Map<String, Ledger.Receipt> receipts() {
        Set<String> folders =
                moves.stream().map(move -> Entry.parentOf(move.unique())).collect(Collectors.toUnmodifiableSet());
        Map<String, Ledger.Receipt> receipts = new HashMap<>();
        inputs.forEach((key, rows) -> receipts.put(key, new Ledger.Receipt(rows, folders)));
        return receipts;
    }

    String toJson() throws IOException {
        return JSON.writeValueAsString(this);
    }

    /** Does what is still undone. Safe to repeat, and to run beside another writer that does the same. */
    void apply(Storage storage, boolean again, int threads) throws IOException {
        Set<String> staged =
                again ? storage.listIfPresent(STAGING).stream().map(Entry::path).collect(Collectors.toSet()) : null;
        Workers.forEach(moves, storage.parallelism(moves.size() < 16 ? 1 : threads), move -> {
            if (staged == null || staged.contains(move.staged())) {
                publish(storage, move, again);
            }
        });
        // The new files must last before the old ones go.
        force(storage, folders(moves.stream().map(Move::unique)), again);
        Workers.forEach(deletes, storage.parallelism(threads), file -> {
            if (file.equals(storage.stat(file.path()))) {
                storage.delete(file.path());
            }
        });
        force(storage, deletes.stream().map(file -> Entry.parentOf(file.path())).collect(Collectors.toSet()), again);
    }

    /** By the time that a commit is finished again, someone may have removed a folder of it. */
    private static void force(Storage storage, Set<String> folders, boolean again) throws IOException {
        List<String> present = new ArrayList<>();
        for (String folder : folders) {
            if (!again || storage.remote() || storage.stat(folder) != null) {
                present.add(folder);
            }
        }
        storage.force(present);
    }

    private static void publish(Storage storage, Move move, boolean again) throws IOException {
        try {
            // Where a move is a copy and a delete, a crash can leave both names.
            if (again && storage.stat(move.unique()) != null) {
                storage.delete(move.staged());
            } else if (move.wanted() == null) {
                storage.move(move.staged(), move.unique());
            } else if (!storage.moveIfAbsent(move.staged(), move.wanted())) {
                if (sameFile(storage, move.staged(), move.wanted())) {
                    storage.delete(move.staged());
                } else {
                    storage.move(move.staged(), move.unique());
                }
            }
        } catch (IOException e) {
            // Staged files go only by being published, so another writer has done this one.
            if (storage.stat(move.staged()) != null) {
                throw e;
            }
        }
    }

    /** Files carry their commit's identifier near their end, and no commit wants one name for two files. */
    private static boolean sameFile(Storage storage, String staged, String published) throws IOException {
        Entry ours = storage.stat(staged);
        Entry theirs = storage.stat(published);
        return ours == null
                || (theirs != null
                        && ours.size() == theirs.size()
                        && Arrays.equals(tail(storage, ours), tail(storage, theirs)));
    }

    private static byte[] tail(Storage storage, Entry file) throws IOException {
        byte[] tail = new byte[(int) Math.min(file.size(), 1 << 20)];
        try (RangeReader reader = storage.open(file)) {
            reader.read(file.size() - tail.length, tail, 0, tail.length);
        }
        return tail;
    }

    /** The folders of these files, and all above them. */
    static Set<String> folders(Stream<String> files) {
        Set<String> folders = new HashSet<>();
        files.forEach(file -> {
            String folder = Entry.parentOf(file);
            while (folders.add(folder)) {
                folder = Entry.parentOf(folder);
            }
        });
        return folders;
    }
}
