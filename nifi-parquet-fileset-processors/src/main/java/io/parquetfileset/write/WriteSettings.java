package io.parquetfileset.write;

import io.parquetfileset.parquet.WriteOptions;
import io.parquetfileset.pattern.PathTemplate;
import io.parquetfileset.rows.DeclaredTypes;
import io.parquetfileset.tasks.Resources;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/**
 * How rows are fitted, placed and encoded.
 *
 * @param marker a file to put in each partition once its rows are there
 */
public record WriteSettings(
        PathTemplate template,
        DeclaredTypes declared,
        NewColumns newColumns,
        boolean keepPartitionColumns,
        WriteOptions options,
        ZoneId zone,
        @Nullable String marker,
        Resources resources) {
    public enum NewColumns {
        ADD,
        FAIL,
        IGNORE
    }
}
