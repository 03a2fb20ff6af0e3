package io.parquetfileset.parquet;

import io.parquetfileset.rows.Batch;
import io.parquetfileset.rows.RowOutput;
import io.parquetfileset.rows.Rows;
import io.parquetfileset.tasks.Resources;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Map;

/** One Parquet file, with the run's schema. */
public final class ParquetContentOutput implements RowOutput {
    public static final String MIME_TYPE = "application/vnd.apache.parquet";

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
                GroupEncoder encoder = new GroupEncoder(layout, resources, groups -> {
                    for (EncodedGroup group : groups) {
                        file.write(group);
                    }
                })) {
            while (batches.next() instanceof Batch batch) {
                encoder.add(batch);
            }
            encoder.finish();
        }
        file.finish(Map.of());
        return AvroSchemas.attributes(MIME_TYPE, rows.schema(), rows.statedAvroSchema());
    }
}
