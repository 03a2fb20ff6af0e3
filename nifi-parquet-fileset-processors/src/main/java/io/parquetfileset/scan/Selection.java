package io.parquetfileset.scan;

import io.parquetfileset.pattern.PathFacts;
import io.parquetfileset.pattern.PathPattern;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.storage.Storage;
import java.time.Duration;
import java.util.List;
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

    public static Selection of(Storage directory, PathPattern pattern) {
        return new Selection(
                directory, List.of(new Root(directory, PathFacts.NONE)), pattern, null, Duration.ZERO, null, null);
    }
}
