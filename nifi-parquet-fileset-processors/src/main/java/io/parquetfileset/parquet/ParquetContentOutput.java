package io.parquetfileset.parquet;

import io.parquetfileset.rows.Batch;
import io.parquetfileset.rows.KeptBatches;
import io.parquetfileset.rows.RowOutput;
import io.parquetfileset.rows.Rows;
import io.parquetfileset.schema.AvroSchemas;
import io.parquetfileset.tasks.InOrder;
import io.parquetfileset.tasks.Resources;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;

/** One Parquet file, with the run's schema. */
public final class ParquetContentOutput implements RowOutput {
    private final Resources resources;

    public ParquetContentOutput(Resources resources) {
        this.resources = resources;
    }

    @Override
    public String extension() {
        return ".parquet";
    }

    @Override
    public Map<String, String> write(Rows rows, OutputStream out) throws IOException {
        if (rows.schema().size() == 0) {
            return RowOutput.withoutColumns(rows);
        }
        FileLayout layout = new FileLayout(rows.schema(), WriteOptions.DEFAULT);
        ParquetOutput file = new ParquetOutput(layout, out);
        try (Rows.Cursor<Batch> batches = rows.batches();
                InOrder<List<EncodedGroup>> encoding =
                        new InOrder<>(resources.threads(), resources.memory().encoding(), groups -> {
                            for (EncodedGroup group : groups) {
                                file.write(group);
                            }
                        })) {
            boolean more = true;
            while (more) {
                more = encodeGroup(layout, batches, encoding);
            }
            encoding.finish();
        }
        file.finish(Map.of());
        return AvroSchemas.attributes("application/vnd.apache.parquet", rows.schema());
    }

    /** Gathers as many rows as there is memory for. False once there are no more. */
    private static boolean encodeGroup(
            FileLayout layout, Rows.Cursor<Batch> batches, InOrder<List<EncodedGroup>> encoding) throws IOException {
        KeptBatches group = new KeptBatches();
        Callable<List<EncodedGroup>> task = () -> EncodedGroup.encode(layout, group.batches());
        long largestRow = 0;
        while (batches.next() instanceof Batch batch) {
            long before = group.weight();
            group.add(batch);
            largestRow = Math.max(largestRow, (group.weight() - before) / batch.size());
            long footprint = EncodedGroup.footprint(group.weight(), largestRow);
            // Batches hold on to their dictionaries too, so they get half of a group's weight.
            if (group.weight() >= EncodedGroup.MAX_WEIGHT / 2
                    || (group.weight() >= EncodedGroup.MIN_WEIGHT && !encoding.affords(footprint))) {
                encoding.require(footprint);
                encoding.submit(task);
                return true;
            }
        }
        if (!group.batches().isEmpty()) {
            encoding.require(EncodedGroup.footprint(group.weight(), largestRow));
            encoding.finishWith(task);
        }
        return false;
    }
}
