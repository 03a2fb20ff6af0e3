package io.parquetfileset.table;

import static java.util.Objects.requireNonNull;

import io.parquetfileset.filter.PathPruner;
import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.Storage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** The rows that lie under {@code _fileset}, as far as a listing would select their files if those were in their place. */
public final class HiddenCopies {
    /**
     * A file that a commit has replaced. {@code path} is where it was, from {@code root}. One that is not {@code selected}
     * lay beside a file that is, and may have been merged into that.
     */
    public record Kept(DataFile file, Storage root, String path, boolean selected) {}

    /** A file of a load that is not whole yet. */
    public record Waiting(DataFile file, String load) {}

    private final HistoryView view;
    private final BiFunction<History, Entry, @Nullable DataFile> selector;
    private final FileQuery query;
    private final Listing listing;

    /** {@code query} is the one that gave the listing. */
    public HiddenCopies(Listing listing, FileQuery query) {
        this.query = query;
        this.listing = listing;
        view = requireNonNull(listing.history());
        selector = view.selector();
    }

    /** The folders at, above and within the listed ones that may have a {@code _fileset}. */
    public List<Storage> roots() {
        return view.versions().keySet().stream().map(History::root).toList();
    }

    /** Those that the listing's commits have kept. Null if a deletion has come since, which may have moved some. */
    public @Nullable List<Kept> kept() throws IOException {
        List<Kept> kept = new ArrayList<>();
        Map<String, DataFile> byFolder = new HashMap<>();
        listing.files().forEach(file -> byFolder.putIfAbsent(Entry.parentOf(file.uri()), file));
        for (Map.Entry<History, Snapshot.Version> each : view.versions().entrySet()) {
            History history = each.getKey();
            List<Entry> files = each.getValue().number() == 0 ? List.of() : list(history);
            Set<String> later = new HashSet<>();
            for (long number : each.getValue().number() == 0
                    ? new long[0]
                    : each.getValue()
                            .lacking(history.log().lastFrom(each.getValue().number()))) {
                LogEntry entry = history.entry(number);
                if (entry.erases()) {
                    history.begin(query.resources().threads()).requireFree(entry.folders());
                    return null;
                }
                entry.removed().forEach(file -> later.add(KeptFiles.pathOf(file.entry())));
            }
            for (Entry file : files) {
                if (later.contains(KeptFiles.pathOf(file))) {
                    continue;
                }
                if (selector.apply(history, file) instanceof DataFile selected) {
                    kept.add(new Kept(selected, history.root(), file.path(), true));
                } else if (view.locations(history, file.path())
                                .map(location -> byFolder.get(Entry.parentOf(location)))
                                .filter(Objects::nonNull)
                                .findFirst()
                                .orElse(null)
                        instanceof DataFile beside) {
                    kept.add(new Kept(
                            beside.with(file.at(
                                    Entry.join(Entry.parentOf(beside.entry().path()), file.name()))),
                            history.root(),
                            file.path(),
                            false));
                }
            }
        }
        return kept;
    }

    private List<Entry> list(History history) throws IOException {
        PathPruner pruner =
                query.filter().pruner(column -> null, query.options().zone()).forFilesWith(column -> null, null);
        List<Entry> originals = new ArrayList<>();
        for (String prefix : view.listedIn(history)) {
            String folder = Entry.join(Bookkeeping.REPLACED, prefix);
            FolderIndex index = FolderIndex.of(history.root().resolved(folder));
            for (DataFile file : history.root().has(folder, true)
                    ? FolderWalk.all(index, pruner, query.at(null)).files()
                    : List.<DataFile>of()) {
                if (KeptFiles.originalOf(Entry.join(prefix, file.entry().path())) instanceof Entry original) {
                    originals.add(original);
                }
            }
        }
        return originals;
    }

    public List<Waiting> waiting() throws IOException {
        List<Waiting> waiting = new ArrayList<>();
        for (History history : view.versions().keySet()) {
            Storage root = history.root();
            for (Map.Entry<NewFile, String> part : LoadLog.waitingFiles(root).entrySet()) {
                if (selector.apply(history, part.getKey().entry()) instanceof DataFile selected
                        && root.stat(part.getKey().staged()) instanceof Entry staged) {
                    waiting.add(new Waiting(new DataFile(root, staged, selected.facts()), part.getValue()));
                }
            }
        }
        return waiting;
    }
}
