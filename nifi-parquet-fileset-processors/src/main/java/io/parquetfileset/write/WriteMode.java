package io.parquetfileset.write;

import io.parquetfileset.parquet.Footer;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.table.FileChange;
import io.parquetfileset.table.PartitionContents;
import io.parquetfileset.table.Transaction;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The policy by which staged rows join a folder. One object serves one {@link PartitionedWrite}. */
public interface WriteMode {
    /**
     * What was done.
     *
     * @param folders those that have the inputs' rows, and that a catalog must know
     * @param whole false while the rows wait for the rest of their load
     */
    record Effect(List<FileChange> changes, Set<String> folders, boolean whole) {}

    /** What is to become of those inputs that are not to be staged now, mostly since they have been before. */
    Map<Input, Outcome> recover(List<Input> inputs) throws IOException;

    /** Whether rows go to this partition. Fails where they may not. Any thread may ask. */
    default boolean admits(PartitionContents.Partition partition) throws IOException {
        return true;
    }

    /** Whether that name, for a new file there, is known to be taken. */
    default boolean isTaken(PartitionContents.Partition partition, String name) {
        return false;
    }

    /** What the files' footers say of the load. */
    default Footer.WriterEntries entries(StructType partitionColumns, boolean namedByColumn) {
        return new Footer.WriterEntries(partitionColumns, null, 0, namedByColumn);
    }

    Transaction begin();

    /** For the next {@link Pass}. */
    default RowScreen screen() {
        return RowScreen.ALL;
    }

    /** Looks for the inputs that {@link #recover} has put off. False if one was written before, so that all must start again. */
    default boolean confirmNew() throws IOException {
        return true;
    }

    /** Takes the staged files, which have these inputs' rows, past the commit point. False to start again. */
    boolean commit(Transaction transaction, Map<Input, Long> rows) throws IOException;

    /** Once these inputs are all past the commit point. Null to start again. */
    @Nullable
    Effect finish(List<Input> written) throws IOException;

    /** Once NiFi has recorded the success of these inputs. */
    default void acknowledge(List<Input> written) {}
}
