package io.parquetfileset.table;

import io.parquetfileset.parquet.TableField;
import io.parquetfileset.tasks.Resources;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** What a Delta or Iceberg table says of one of its files, beyond the file's own bytes. Thread-safe. */
public interface Overlay {
    TableField fields();

    /** Of a column that the file does not store, as {@link Fitting} takes it. */
    @Nullable
    Object valueOf(String column, DataFile file);

    boolean hasDeletes();

    /** The numbers of the file's rows that are deleted. Not to be changed. */
    RoaringBitmap deleted(DataFile file, Resources resources) throws IOException;
}
