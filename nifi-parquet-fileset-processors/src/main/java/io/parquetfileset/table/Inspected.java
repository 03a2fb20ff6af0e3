package io.parquetfileset.table;

import io.parquetfileset.parquet.Footer;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.FileSetException;
import java.lang.ref.SoftReference;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a run keeps of a file's footer, or why it has none; {@code gone} if that is since it is nowhere. */
public record Inspected(
        DataFile file,
        StructType schema,
        BitSet leavesWithValues,
        StructType partitionColumns,
        @Nullable String avroSchema,
        List<Footer.Group> groups,
        long bytesRead,
        @Nullable String error,
        boolean gone,
        @Nullable SoftReference<Footer> footer) {
    public void requireReadable() throws FileGoneException {
        if (gone) {
            throw new FileGoneException();
        }
        if (error != null) {
            throw new FileSetException(error);
        }
    }

    public long rows() {
        return groups.isEmpty()
                ? 0
                : groups.getLast().firstRow() + groups.getLast().rows();
    }
}
