package io.parquetfileset.table;

import io.parquetfileset.pattern.PathFacts;
import io.parquetfileset.pattern.PathPattern;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.storage.Storage;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which files to read.
 *
 * @param file one file below the only root, in place of the pattern
 * @param table a catalog's schema, which then stands in for the files' own
 */
public record Selection(
        Storage directory,
        List<Root> roots,
        PathPattern pattern,
        @Nullable String file,
        Duration minimumAge,
        @Nullable String completionMarker,
        @Nullable StructType table) {
    /** Directory, or a partition that a catalog knows, with its values. */
    public record Root(Storage storage, PathFacts facts) {}

    /** Without Minimum File Age and Completion Marker. */
    public Selection readyOrNot() {
        return new Selection(directory, roots, pattern, file, Duration.ZERO, null, table);
    }

    /** Directory, and the partitions that lie outside it. */
    public List<Storage> separateRoots() {
        return Stream.concat(
                        Stream.of(directory),
                        roots.stream().map(Root::storage).filter(root -> directory.pathOf(root.describe("")) == null))
                .toList();
    }

    public static Selection of(Storage directory, PathPattern pattern) {
        return new Selection(
                directory, List.of(new Root(directory, PathFacts.NONE)), pattern, null, Duration.ZERO, null, null);
    }
}
