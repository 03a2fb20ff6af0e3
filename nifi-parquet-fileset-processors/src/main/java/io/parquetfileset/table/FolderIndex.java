package io.parquetfileset.table;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import io.parquetfileset.filter.RowFilter;
import io.parquetfileset.pattern.PathFacts;
import io.parquetfileset.pattern.PathPattern;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.tasks.StopSignal;
import io.parquetfileset.tasks.Workers;
import java.io.IOException;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The files in one folder, or in the folders of a catalog's partitions, found by listing them.
 *
 * @param file one file below the only root, in place of the pattern
 */
public record FolderIndex(
        Storage directory,
        List<Root> roots,
        @Nullable StructType schema,
        PathPattern pattern,
        @Nullable String file,
        Duration minimumAge,
        @Nullable String completionMarker)
        implements FileIndex {

    /** Directory, or a partition that a catalog knows, with its values. */
    public record Root(Storage storage, PathFacts facts) {}

    public static FolderIndex of(Storage directory) {
        return of(directory, List.of(new Root(directory, PathFacts.NONE)), null);
    }

    public static FolderIndex of(Storage directory, List<Root> roots, @Nullable StructType schema) {
        return new FolderIndex(directory, roots, schema, PathPattern.ALL, null, Duration.ZERO, null);
    }

    public FolderIndex selecting(PathPattern otherPattern, @Nullable String oneFile) {
        return new FolderIndex(directory, roots, schema, otherPattern, oneFile, minimumAge, completionMarker);
    }

    public FolderIndex readyBy(Duration age, @Nullable String marker) {
        return new FolderIndex(directory, roots, schema, pattern, file, age, marker);
    }

    @Override
    public FolderIndex readyOrNot() {
        return readyBy(Duration.ZERO, null);
    }

    @Override
    public Map<String, PathFacts> partitions() {
        return schema == null
                ? Map.of()
                : roots.stream()
                        .collect(toMap(root -> root.storage().describe(""), Root::facts, (first, later) -> later));
    }

    @Override
    public Listing list(FileQuery query) throws IOException {
        requireReadable();
        return Lister.list(this, query);
    }

    @Override
    public @Nullable DataFile anyFile(StopSignal stop) throws IOException {
        return FolderWalk.first(this, RowFilter.NONE.pruner(column -> null, ZoneOffset.UTC), stop);
    }

    @Override
    public Function<String, @Nullable Place> locator() {
        Map<String, Root> byLocation = new HashMap<>();
        roots.forEach(root -> byLocation.put(root.storage().describe(""), root));
        return uri -> {
            for (String folder = uri; ; folder = Entry.parentOf(folder)) {
                if (byLocation.getOrDefault(folder, byLocation.get(folder + "/")) instanceof Root root) {
                    return place(root, requireNonNull(root.storage().pathOf(uri)));
                }
                if (folder.isEmpty()) {
                    return null;
                }
            }
        };
    }

    private Place place(Root root, String path) {
        PathFacts facts = file == null && !path.isEmpty()
                ? pattern.match(path, root.facts())
                : path.equals(requireNonNullElse(file, "")) ? PathPattern.factsOf(path, root.facts()) : null;
        return new Place(root.storage(), root.facts(), path, facts);
    }

    @Override
    public void requireReadable() throws IOException {
        Workers.forEach(separateRoots(), 1, TableFormats::requirePlain);
    }

    /** Directory, and the partitions that lie outside it. */
    List<Storage> separateRoots() {
        return Stream.concat(
                        Stream.of(directory),
                        roots.stream().map(Root::storage).filter(root -> directory.pathOf(root.describe("")) == null))
                .toList();
    }
}
