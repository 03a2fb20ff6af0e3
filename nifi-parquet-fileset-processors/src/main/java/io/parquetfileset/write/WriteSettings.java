package io.parquetfileset.write;

import io.parquetfileset.parquet.WriteOptions;
import io.parquetfileset.pattern.PathTemplate;
import io.parquetfileset.tasks.Resources;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/** {@code load} is set in every mode but {@link Mode#APPEND}. */
public record WriteSettings(
        PathTemplate template,
        Mode mode,
        @Nullable String load,
        NewColumns newColumns,
        boolean keepPartitionColumns,
        WriteOptions options,
        ZoneId zone,
        Resources resources) {
    public enum Mode {
        APPEND,
        OVERWRITE,
        FAIL,
        SKIP
    }

    public enum NewColumns {
        ADD,
        FAIL,
        IGNORE
    }
}
