package io.parquetfileset.rows;

import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;

/**
 * Batches that wait for more. A batch holds on to whole dictionaries, and to the rows that a filter has dropped, so
 * once those outweigh the rows themselves it is copied. Not thread-safe.
 */
public final class KeptBatches {
    private static final long SPARE_BYTES = 4 << 20;

    /** What a vector takes even without rows. */
    private static final int VECTOR_BYTES = 128;

    private final List<Batch> batches = new ArrayList<>();
    private final Set<Values> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    private long weight;
    private long retained;

    /** Returns the batch as it is kept. */
    public Batch add(Batch batch) {
        List<Values> scalars = new ArrayList<>();
        for (Vector column : batch.columns()) {
            column.values().visit(scalars::add);
        }
        long own = batch.weight();
        weight += own + (long) VECTOR_BYTES * scalars.size();
        scalars.removeIf(values -> values.shared() && seen.contains(values));
        long more = scalars.stream().mapToLong(Values::weight).sum();
        boolean wasteful = more > 2 * own && retained + more > weight + SPARE_BYTES;
        if (!wasteful) {
            scalars.stream().filter(Values::shared).forEach(seen::add);
        }
        retained += wasteful ? own : more;
        batches.add(wasteful ? batch.compact() : batch);
        return batches.getLast();
    }

    public List<Batch> batches() {
        return batches;
    }

    /** About the heap that the rows take once each has its own copy of its values. */
    public long weight() {
        return weight;
    }
}
