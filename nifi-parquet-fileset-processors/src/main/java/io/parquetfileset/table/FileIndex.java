package io.parquetfileset.table;

import io.parquetfileset.pattern.PathFacts;
import io.parquetfileset.pattern.PathPattern;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.tasks.StopSignal;
import java.io.IOException;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Turns a filter into data files, each with its path values. An implementation knows where a file set's files are listed. */
public interface FileIndex {
    /** A location within the set: by its root and the path from there. {@code facts} is null unless it is selected. */
    record Place(
            Storage root,
            PathFacts rootFacts,
            String path,
            @Nullable PathFacts facts) {}

    Storage directory();

    /** The schema that stands in for the files' own, where a catalog keeps one. */
    @Nullable
    StructType schema();

    /** What selects files, and gives them path values. */
    PathPattern pattern();

    /** The partitions that a catalog has registered, by location. */
    Map<String, PathFacts> partitions();

    /** The files that may hold matching rows. */
    Listing list(FileQuery query) throws IOException;

    /** One of the files, ready or not, found with as little listing as may be. */
    @Nullable
    DataFile anyFile(StopSignal stop) throws IOException;

    /** The same files, without those rules that hold some back for a later run. */
    FileIndex readyOrNot();

    /** Null for a location outside the set. Makes no call. */
    Function<String, @Nullable Place> locator();

    /** Null for files that are not a Delta or Iceberg table. */
    default @Nullable TableVersion version() {
        return null;
    }

    /** The same table as it was then. Fails if that version is gone. */
    default FileIndex at(TableVersion version) throws IOException {
        throw new FileSetException(
                "[%s] was read as a Delta or Iceberg table, and is none now. Check Directory, or start afresh."
                        .formatted(directory().describe("")));
    }

    /** Fails if the files cannot be taken for the rows. */
    void requireReadable() throws IOException;
}
