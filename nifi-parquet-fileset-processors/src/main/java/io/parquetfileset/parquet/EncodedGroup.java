package io.parquetfileset.parquet;

import io.parquetfileset.rows.Batch;
import io.parquetfileset.rows.Values;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A row group that is ready to be written. Encoding is done a column at a time, on any thread. */
public final class EncodedGroup {
    /** The heap that the rows of one group may take, which keeps several groups under way within a 1 GB heap. */
    public static final long MAX_WEIGHT = 48L << 20;

    /** Where others hold the memory, groups are cut down to this. */
    public static final long MIN_WEIGHT = 8L << 20;

    private static final int STATISTIC_BYTES = 4 * 64;

    final List<ChunkEncoder.Chunk> chunks = new ArrayList<>();
    final int rows;
    /** The size of the pages, and at most what the group adds to the indexes and the footer. */
    final long bytes;

    final long metadataBytes;

    private EncodedGroup(FileLayout layout, List<Batch> batches, int rows) throws IOException {
        this.rows = rows;
        ChunkEncoder.Buffers buffers = new ChunkEncoder.Buffers(rows);
        long data = 0;
        long metadata = 0;
        for (FileLayout.Leaf leaf : layout.leaves) {
            ChunkEncoder.Chunk chunk = new ChunkEncoder(leaf, batches, rows, buffers).encode();
            chunks.add(chunk);
            data += chunk.bytes();
            int bound = Values.heldAsBytes(leaf.type()) ? STATISTIC_BYTES : 32;
            metadata += 130L
                    + bound
                    + (40L + bound / 2) * chunk.pages().size()
                    + (chunk.bloomFilter() == null
                            ? 0
                            : 32 + chunk.bloomFilter().getBitsetSize());
            for (String name : leaf.descriptor().getPath()) {
                metadata += 3L * name.length();
            }
        }
        bytes = data;
        metadataBytes = metadata;
    }

    /** About the heap that encoding takes. A row that is larger than a page is copied on its way into one. */
    public static long footprint(long weight, long largestRow) {
        // In steps, so that it is seldom asked for anew.
        long bytes = 2 * weight + 3 * largestRow;
        return bytes < MIN_WEIGHT ? Long.highestOneBit(2 * bytes) : Math.ceilDiv(bytes, 1 << 20) << 20;
    }

    public int rows() {
        return rows;
    }

    /** The rows as one group, or as several where one would pass the ceiling for a row group or a file. */
    public static List<EncodedGroup> encode(FileLayout layout, List<Batch> batches) throws IOException {
        int rows = 0;
        for (Batch batch : batches) {
            rows += batch.size();
        }
        EncodedGroup whole = new EncodedGroup(layout, batches, rows);
        boolean fits = whole.bytes <= layout.options.rowGroupBytes()
                && whole.bytes + whole.metadataBytes + ParquetOutput.overhead(layout) <= layout.options.fileBytes();
        if (fits || rows == 1) {
            return List.of(whole);
        }
        List<Batch> first = new ArrayList<>();
        List<Batch> second = new ArrayList<>();
        int wanted = rows / 2;
        for (Batch batch : batches) {
            int cut = Math.min(wanted, batch.size());
            wanted -= cut;
            first.add(batch.slice(0, cut));
            second.add(batch.slice(cut, batch.size()));
        }
        return Stream.concat(encode(layout, first).stream(), encode(layout, second).stream())
                .toList();
    }
}
