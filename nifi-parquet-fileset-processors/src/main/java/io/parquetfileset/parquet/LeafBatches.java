package io.parquetfileset.parquet;

import io.parquetfileset.rows.Vector;
import io.parquetfileset.schema.FileSetException;
import java.io.IOException;
import java.util.Arrays;

/** The batches of one leaf column, front to back: the levels of their entries, and their non-null values. */
abstract sealed class LeafBatches permits LeafReader, SpilledLeaf {
    static final int[] NO_INTS = new int[0];

    final Node.Leaf leaf;
    final GroupMemory memory;

    /** The last read's levels. Definitions are not filled in while {@code allDefined}. */
    int[] repetitions = NO_INTS;

    int[] definitions = NO_INTS;
    int entries;
    boolean allDefined;

    LeafBatches(Node.Leaf leaf, GroupMemory memory) {
        this.leaf = leaf;
        this.memory = memory;
    }

    /** The non-null values of the cursor's batch, which must not lie behind an earlier read. */
    abstract Vector read(BatchCursor batch) throws IOException;

    final void fillDefinitions() {
        if (allDefined) {
            definitions = withRoom(definitions, entries);
            Arrays.fill(definitions, 0, entries, leaf.levels().defined());
            allDefined = false;
        }
    }

    final int[] withRoom(int[] array, int size) {
        if (size > Limits.ENTRIES) {
            throw new FileSetException("Column [%s] has rows with more than the limit of %d list elements."
                    .formatted(leaf.element().name, Limits.ENTRIES));
        }
        return size <= array.length ? array : Arrays.copyOf(array, Math.max(size, 2 * array.length));
    }
}
