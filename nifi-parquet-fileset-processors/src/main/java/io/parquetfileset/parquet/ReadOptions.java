package io.parquetfileset.parquet;

import java.time.ZoneId;
import java.time.ZoneOffset;

/** The choices that change how stored values are read. {@code zone} serves old Spark files that name none. */
public record ReadOptions(boolean int96AsTimestamp, boolean oldDataFormat, boolean binaryAsString, ZoneId zone) {
    public static final ReadOptions DEFAULT = new ReadOptions(true, false, false, ZoneOffset.UTC);
}
