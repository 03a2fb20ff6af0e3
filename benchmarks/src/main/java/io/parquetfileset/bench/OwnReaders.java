package io.parquetfileset.bench;

import io.delta.kernel.Scan;
import io.delta.kernel.TableManager;
import io.delta.kernel.data.FilteredColumnarBatch;
import io.delta.kernel.data.Row;
import io.delta.kernel.defaults.engine.DefaultEngine;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.engine.FileReadResult;
import io.delta.kernel.internal.InternalScanFileUtils;
import io.delta.kernel.internal.data.ScanStateRow;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.utils.CloseableIterator;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.CloseableIterable;

/** The readers that come with Delta Kernel and Iceberg. They decode every row on one thread, write nothing, and count. */
final class OwnReaders {
    private OwnReaders() {}

    static long delta(Path folder) throws IOException {
        Engine engine = DefaultEngine.create(new Configuration());
        Scan scan = TableManager.loadSnapshot("file:" + folder)
                .build(engine)
                .getScanBuilder()
                .build();
        Row state = scan.getScanState(engine);
        long rows = 0;
        for (Row file : scan.getScanFiles(engine)
                .flatMap(FilteredColumnarBatch::getRows)
                .toInMemoryList()) {
            try (CloseableIterator<FilteredColumnarBatch> batches = Scan.transformPhysicalData(
                    engine,
                    state,
                    file,
                    engine.getParquetHandler()
                            .readParquetFiles(
                                    Utils.singletonCloseableIterator(InternalScanFileUtils.getAddFileStatus(file)),
                                    ScanStateRow.getPhysicalDataReadSchema(state),
                                    Optional.empty())
                            .map(FileReadResult::getData))) {
                while (batches.hasNext()) {
                    rows += batches.next().getData().getSize();
                }
            }
        }
        return rows;
    }

    static long iceberg(Path folder) throws IOException {
        try (CloseableIterable<Record> records = IcebergGenerics.read(new HadoopTables().load("file:" + folder))
                .reuseContainers()
                .build()) {
            return java.util.stream.StreamSupport.stream(records.spliterator(), false)
                    .count();
        }
    }
}
