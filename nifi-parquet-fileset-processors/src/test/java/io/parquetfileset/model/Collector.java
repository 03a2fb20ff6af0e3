package io.parquetfileset.model;

import io.parquetfileset.rows.Batch;
import io.parquetfileset.rows.Boxing;
import io.parquetfileset.rows.Rows;
import io.parquetfileset.run.RunOutput;
import io.parquetfileset.run.UnitDocument;
import io.parquetfileset.scan.FileSplit;
import io.parquetfileset.scan.UnitScan;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.Json;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Takes a run's output: the first column of each row, and the work units. No file may fail. */
final class Collector implements RunOutput {
    final List<Long> ids = new ArrayList<>();
    final List<UnitDocument> units = new ArrayList<>();

    @Override
    public Draft rows(UnitScan scan) throws IOException {
        List<Long> read = new ArrayList<>();
        try (Rows.Cursor<Batch> batches = scan.batches()) {
            while (batches.next() instanceof Batch batch) {
                IntStream.range(0, batch.size())
                        .forEach(row -> read.add((Long) Boxing.get(ColumnType.INT64, batch.column(0), row)));
            }
        }
        return new Draft() {
            @Override
            public void send(Fragment fragment) {
                ids.addAll(read);
            }

            @Override
            public void discard() {}
        };
    }

    @Override
    public Draft empty() {
        throw new AssertionError("An empty file");
    }

    @Override
    public boolean isOwnFault(Exception fault) {
        return false;
    }

    @Override
    public void sendUnit(UnitDocument unit, Fragment fragment) {
        units.add(UnitDocument.parse(Json.write(unit)));
    }

    @Override
    public void fail(UnitDocument unit, FileSplit split, String reason) {
        throw new AssertionError(reason);
    }
}
