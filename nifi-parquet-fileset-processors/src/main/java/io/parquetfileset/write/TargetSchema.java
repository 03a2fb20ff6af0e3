package io.parquetfileset.write;

import io.parquetfileset.schema.ColumnType.StructType;
import java.io.IOException;

/** The schema that rows are fitted to. */
public interface TargetSchema {
    /** The columns as they are now; none for a new target. */
    StructType load() throws IOException;

    /** Records a schema that extends the last one loaded. False if another writer changed it first. */
    boolean extend(StructType schema) throws IOException;
}
