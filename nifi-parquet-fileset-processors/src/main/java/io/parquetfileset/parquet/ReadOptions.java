package io.parquetfileset.parquet;

import java.time.ZoneId;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;

/**
 * The choices that change how stored values are read.
 *
 * @param legacyZone for old Spark files that name no zone; null leaves their dates in Spark's old calendar
 */
public record ReadOptions(
        boolean int96AsTimestamp,
        boolean oldDataFormat,
        boolean binaryAsString,
        @Nullable ZoneId legacyZone) {
    public static final ReadOptions DEFAULT = new ReadOptions(true, false, false, ZoneOffset.UTC);

    /** For values that are written back under the same footer entries. */
    public static final ReadOptions AS_STORED = new ReadOptions(true, false, false, null);

    public ZoneId zone() {
        return legacyZone == null ? ZoneOffset.UTC : legacyZone;
    }
}
