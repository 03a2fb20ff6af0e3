package io.parquetfileset.parquet;

import io.parquetfileset.rows.Batch;
import io.parquetfileset.rows.RowOutput;
import io.parquetfileset.rows.Rows;
import io.parquetfileset.schema.AvroSchemas;
import io.parquetfileset.tasks.InOrder;
import io.parquetfileset.tasks.MemoryBudget;
import io.parquetfileset.tasks.Resources;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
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
        try (Rows.Cursor<Batch> batches = rows.map(batch -> batch);
                InOrder<List<EncodedGroup>> encoding = new InOrder<>(resources.threads(), groups -> {
                    for (EncodedGroup group : groups) {
                        file.write(group);
                    }
                })) {
            Batch next = batches.next();
            while (next != null) {
                List<Batch> group = new ArrayList<>();
                long weight = 0;
                // Batches hold on to their dictionaries too, so they get half of a group's weight.
                for (; next != null && weight < EncodedGroup.MAX_WEIGHT / 2; next = batches.next()) {
                    group.add(next);
                    weight += next.weight() + 128L * layout.leafCount();
                }
                MemoryBudget.Lease lease = resources.memory().encoding().reserve(2 * weight);
                Callable<List<EncodedGroup>> task = () -> EncodedGroup.encode(layout, group);
                if (next == null) {
                    encoding.finishWith(task, lease::close);
                } else {
                    encoding.submit(task, lease::close);
                }
            }
        }
        file.finish(Map.of());
        return AvroSchemas.attributes("application/vnd.apache.parquet", rows.schema());
    }
}
