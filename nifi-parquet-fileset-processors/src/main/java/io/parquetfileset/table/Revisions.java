package io.parquetfileset.table;

import static java.util.stream.Collectors.toMap;

import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.Storage;
import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The commits of one change to a file set: one, unless its files lie in several histories, as those of a catalog's
 * table may. Thread-safe, but for {@link #settle} and the commits.
 */
public final class Revisions implements AutoCloseable {
    /** A file's commit, and the file by its path from that commit's root. */
    public record Slot(Revision revision, Entry file) {}

    /** What a commit has done. Paths are from {@code root}. */
    public record Made(Storage root, List<FileChange> changes) {}

    private final WritableFolders folders;
    private final Revision.Rules rules;
    private final Map<List<Object>, Rewrite.Place> places = new HashMap<>();
    private final Map<Storage, Revision> byRoot = new LinkedHashMap<>();
    private final Map<Revision, Made> made = new LinkedHashMap<>();
    private final Set<Revision> asked = new HashSet<>();
    private final HistoryPlace place;
    private final Revision home;

    public Revisions(WritableFolders folders, Storage directory, Revision.Rules rules) throws IOException {
        this.folders = folders;
        this.rules = rules;
        place = folders.of(directory).place();
        home = at(place.history().root());
    }

    /** The commit in the history of Directory. */
    public Revision home() {
        return home;
    }

    public synchronized Revision at(Storage root) {
        return byRoot.computeIfAbsent(root, same -> new Revision(folders.of(same), rules));
    }

    public synchronized boolean includes(Storage root) {
        return byRoot.containsKey(root);
    }

    /** Of a listed file that is to be replaced. */
    public synchronized Slot slot(DataFile file) throws IOException {
        // Deleting a link would leave its rows, and deleting what it points to would break it.
        if (file.entry().linked()) {
            throw new FileSetException(
                    "[%s] must change, but a symbolic link leads to it. Remove the link, or name the file's real folder as Directory."
                            .formatted(file.uri()));
        }
        Rewrite.Place folder = Rewrite.Place.of(
                (Storage) file.source(), Entry.parentOf(file.entry().path()), places);
        return new Slot(
                at(folder.root()),
                file.entry().at(Entry.join(folder.path(), file.entry().name())));
    }

    /** The path from Directory of one from the root of {@link #home}; null for a path elsewhere. */
    public @Nullable String belowDirectory(String path) {
        return place.below(path);
    }

    /** Before each listing. */
    public void settle() throws IOException {
        asked.clear();
        for (Revision revision : byRoot.values()) {
            revision.settle(revision.equals(home) ? place.prefix() : "");
        }
    }

    /** Its key in a root's ledger, which serves every Directory below it. */
    private String qualified(String key) {
        return rules.kind() + ":" + Long.toHexString(Hashes.of(place.prefix())) + ":" + key;
    }

    /** After {@link #settle}: those of the inputs that {@link #home} has had before. {@code keys} is as for {@link Ledger#recover}. */
    public Map<String, Ledger.Appended> earlier(Map<String, Boolean> keys) throws IOException {
        return earlier(home, keys);
    }

    private Map<String, Ledger.Appended> earlier(Revision revision, Map<String, Boolean> keys) throws IOException {
        Map<String, Ledger.Earlier> found = revision.root()
                .ledger()
                .recover(
                        keys.entrySet().stream().collect(toMap(key -> qualified(key.getKey()), Map.Entry::getValue)),
                        rules.threads());
        Map<String, Ledger.Appended> done = new HashMap<>();
        for (String key : keys.keySet()) {
            if (found.get(qualified(key)) instanceof Ledger.Unfinished(String reason)) {
                throw new UnfinishedCommitException(reason);
            }
            if (found.get(qualified(key)) instanceof Ledger.Appended appended) {
                done.put(key, appended);
            }
        }
        return done;
    }

    /** Whether this commit has been made, by now or by an earlier try of the input with that key. */
    public synchronized boolean isMade(Revision revision, @Nullable String key) throws IOException {
        if (key != null
                && !made.containsKey(revision)
                && asked.add(revision)
                && earlier(revision, Map.of(key, false)).get(key) instanceof Ledger.Appended appended) {
            made.put(revision, new Made(revision.root().storage(), appended.changes()));
        }
        return made.containsKey(revision);
    }

    /**
     * Makes the commits, that of {@link #home} last, so that it speaks for all. False if the files must be listed again.
     *
     * @param inputs the rows of each, by a key that stays the same when it is retried
     * @param newRows staged in Directory
     */
    public boolean commit(Map<String, Long> inputs, @Nullable Transaction newRows) throws IOException {
        Map<String, Long> keyed =
                inputs.entrySet().stream().collect(toMap(input -> qualified(input.getKey()), Map.Entry::getValue));
        for (Revision revision : List.copyOf(byRoot.values()).reversed()) {
            if (made.containsKey(revision)) {
                continue;
            }
            if (!(revision.commit(keyed, revision.equals(home) ? newRows : null, place.prefix())
                    instanceof List<FileChange> changes)) {
                return false;
            }
            if (!changes.isEmpty()) {
                made.put(revision, new Made(revision.root().storage(), changes));
            }
        }
        return true;
    }

    public List<Made> made() {
        return List.copyOf(made.values());
    }

    /** Has a retry of the input with this key make commits of its own. */
    public void forget(String key) throws IOException {
        for (Revision revision : byRoot.values()) {
            revision.root().ledger().forget(qualified(key));
        }
    }

    /** Once NiFi has recorded what has become of these inputs. */
    public void acknowledge(Collection<String> keys) {
        byRoot.values()
                .forEach(revision -> revision.root()
                        .ledger()
                        .acknowledge(keys.stream().map(this::qualified).toList()));
    }

    @Override
    public void close() {
        byRoot.values().forEach(Revision::close);
    }
}
