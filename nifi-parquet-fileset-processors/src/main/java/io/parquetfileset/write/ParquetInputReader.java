package io.parquetfileset.write;

import io.parquetfileset.pattern.PathFacts;
import io.parquetfileset.rows.Batch;
import io.parquetfileset.rows.Rows;
import io.parquetfileset.scan.DataFile;
import io.parquetfileset.scan.Listing;
import io.parquetfileset.scan.Plan;
import io.parquetfileset.scan.Query;
import io.parquetfileset.scan.UnitScan;
import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.FileSource;
import io.parquetfileset.storage.RangeReader;
import io.parquetfileset.storage.SpillFile;
import io.parquetfileset.storage.StopSignal;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a Parquet file that arrives as a stream. Its footer comes last, so it is first copied to private scratch space. */
public final class ParquetInputReader implements Input.Reader {
    private static final int IN_MEMORY = 1 << 20;

    private final @Nullable SpillFile spill;
    private final UnitScan scan;
    private final Rows.Cursor<Batch> batches;

    public ParquetInputReader(InputStream content, long size, WriteSettings settings, StopSignal stop)
            throws IOException {
        byte[] buffer = content.readNBytes((int) Math.min(size, IN_MEMORY));
        spill = size > IN_MEMORY ? new SpillFile(settings.spillDirectory()) : null;
        try {
            for (int length = buffer.length;
                    spill != null && length > 0;
                    length = content.readNBytes(buffer, 0, buffer.length)) {
                stop.check();
                spill.append(buffer, length);
            }
            Plan plan = Plan.of(
                    Listing.of(List.of(
                            new DataFile(new Content(buffer, spill), new Entry("", false, size, 0), PathFacts.NONE))),
                    Query.everything(settings.threads()),
                    stop);
            scan = new UnitScan(plan, plan.units().getFirst(), Long.MAX_VALUE, stop);
            batches = scan.map(batch -> batch);
        } catch (IOException | RuntimeException e) {
            if (spill != null) {
                spill.close();
            }
            throw e;
        }
    }

    @Override
    public Input.@Nullable Chunk next() throws IOException {
        Batch batch = scan.nextOrFail(batches);
        return batch == null ? null : new Input.Vectors(scan.schema(), batch);
    }

    @Override
    public void close() throws IOException {
        batches.close();
        if (spill != null) {
            spill.close();
        }
    }

    private record Content(byte[] bytes, @Nullable SpillFile spill) implements FileSource, RangeReader {
        @Override
        public String describe(String path) {
            return "the FlowFile's content";
        }

        @Override
        public boolean remote() {
            return false;
        }

        @Override
        public RangeReader open(Entry file) {
            return this;
        }

        @Override
        public void read(long position, byte[] into, int offset, int length) throws IOException {
            if (spill != null) {
                spill.read(position, into, offset, length);
            } else {
                System.arraycopy(bytes, (int) position, into, offset, length);
            }
        }

        @Override
        public void close() {}
    }
}
