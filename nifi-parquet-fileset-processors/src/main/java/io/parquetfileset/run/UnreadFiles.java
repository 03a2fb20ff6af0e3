package io.parquetfileset.run;

import io.parquetfileset.table.DataFile;
import io.parquetfileset.table.Hashes;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A digest of the files that a run has yet to read, small enough for its cursor. It shows that one has vanished, and
 * lets others have joined them: the files are dealt into buckets, each with a count and a checksum.
 */
final class UnreadFiles {
    private static final int BUCKETS = 16;

    /** The count in the high half of each. */
    private final long[] buckets;

    UnreadFiles(Stream<DataFile> files) {
        buckets = new long[BUCKETS];
        files.forEach(file -> count(file, 1));
    }

    private void count(DataFile file, long more) {
        long identity = file.identity();
        int bucket = (int) (identity >>> 32) & (BUCKETS - 1);
        buckets[bucket] = (buckets[bucket] + (more << 32)) ^ (identity & 0xFFFF_FFFFL);
    }

    void remove(DataFile file) {
        count(file, -1);
    }

    String toText() {
        return Hashes.toText(buckets);
    }

    /** Whether this lacks a file of the digest whose text is {@code earlier}. */
    boolean lacksAnyOf(String earlier) {
        long[] before = Hashes.fromText(earlier);
        return IntStream.range(0, Math.min(BUCKETS, before.length))
                .anyMatch(i -> buckets[i] != before[i] && buckets[i] >>> 32 <= before[i] >>> 32);
    }
}
