package io.parquetfileset.parquet;

import io.parquetfileset.rows.Batch;
import io.parquetfileset.rows.KeptBatches;
import io.parquetfileset.tasks.InOrder;
import io.parquetfileset.tasks.Resources;
import io.parquetfileset.tasks.Workers;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;

/** Gathers batches into row groups, as large as there is memory for, and has workers encode them. For one thread. */
public final class GroupEncoder implements AutoCloseable {
    /** Batches hold on to their dictionaries too, so they get half of a group's weight. */
    private static final long MAX_WEIGHT = EncodedGroup.MAX_WEIGHT / 2;

    private final FileLayout layout;
    private final long minWeight;
    private final InOrder<List<EncodedGroup>> encoding;
    private KeptBatches group = new KeptBatches();
    private long largestRow;

    /** {@code consumer} gets the groups in order, on the calling thread. */
    public GroupEncoder(FileLayout layout, Resources resources, Workers.Action<List<EncodedGroup>> consumer) {
        this(layout, EncodedGroup.MIN_WEIGHT, resources, consumer);
    }

    /** Up to {@code minWeight}, a group takes its memory without asking. */
    public GroupEncoder(
            FileLayout layout, long minWeight, Resources resources, Workers.Action<List<EncodedGroup>> consumer) {
        this.layout = layout;
        this.minWeight = minWeight;

        encoding = new InOrder<>(resources.threads(), resources.memory().encoding(), consumer);
    }

    /** Of at least one row. */
    public void add(Batch batch) throws IOException {
        long before = group.weight();
        group.add(batch);
        largestRow = Math.max(largestRow, (group.weight() - before) / batch.size());
        if (group.weight() >= MAX_WEIGHT || (group.weight() >= minWeight && !encoding.affords(footprint()))) {
            encoding.submit(takeGroup());
        }
    }

    /** The next batch will start a row group. */
    public void endGroup() throws IOException {
        if (!group.batches().isEmpty()) {
            encoding.submit(takeGroup());
        }
    }

    private long footprint() {
        return EncodedGroup.footprint(group.weight(), largestRow);
    }

    private Callable<List<EncodedGroup>> takeGroup() throws IOException {
        encoding.require(footprint());
        List<Batch> batches = group.batches();
        group = new KeptBatches();
        largestRow = 0;
        return () -> EncodedGroup.encode(layout, batches);
    }

    public void finish() throws IOException {
        if (!group.batches().isEmpty()) {
            encoding.finishWith(takeGroup());
        }
        encoding.finish();
    }

    @Override
    public void close() {
        encoding.close();
    }
}
