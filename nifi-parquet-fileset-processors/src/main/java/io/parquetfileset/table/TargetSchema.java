package io.parquetfileset.table;

import io.parquetfileset.schema.ColumnType.StructType;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** The schema that rows are fitted to. */
public interface TargetSchema {
    /** The columns as they are now; none for a new target. */
    StructType load() throws IOException;

    /** Records a schema that extends the last one loaded. False if another writer changed it first. */
    boolean extend(StructType schema, boolean dependsOnZone) throws IOException;

    /** Before a commit: fails if rows must not be put in these folders. */
    default void admit(List<String> folders, boolean dependsOnZone) throws IOException {}

    /** Before a commit: those of the folders that take no rows, each with the reason. */
    default Map<String, String> refusals(List<String> folders) throws IOException {
        return Map.of();
    }

    /** After a commit: of the folders that have lost rows and got none. */
    default void noteLosses(List<String> folders) throws IOException {}

    /** After a commit, and again when it is retried: makes the folders known. */
    default void announce(List<String> folders) throws IOException {}
}
