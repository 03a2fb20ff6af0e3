package io.parquetfileset.run;

import io.parquetfileset.scan.FileSplit;
import io.parquetfileset.scan.Plan;
import io.parquetfileset.table.DataFile;
import io.parquetfileset.table.Hashes;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * A digest of the files that a run has yet to read, small enough for its cursor. It shows that one has vanished, and
 * lets others have joined them: the files are dealt into buckets, each with a count and a checksum.
 */
final class UnreadFiles {
    private static final int BUCKETS = 16;

    /** The count in the high half of each. */
    private final long[] buckets = new long[BUCKETS];

    private UnreadFiles() {}

    static UnreadFiles of(Plan plan) {
        UnreadFiles unread = new UnreadFiles();
        plan.units().stream()
                .flatMap(List::stream)
                .filter(FileSplit::endsFile)
                .forEach(split -> unread.count(split.file(), 1));
        return unread;
    }

    private static int bucketOf(DataFile file) {
        return (int) (file.identity() >>> 32) & (BUCKETS - 1);
    }

    private long with(DataFile file, long more) {
        return (buckets[bucketOf(file)] + (more << 32)) ^ (file.identity() & 0xFFFF_FFFFL);
    }

    private void count(DataFile file, long more) {
        buckets[bucketOf(file)] = with(file, more);
    }

    /** Whether a file is all that its bucket lacks of the digest whose text is {@code earlier}. */
    Predicate<DataFile> onlyMissingOf(String earlier) {
        long[] before = Arrays.copyOf(Hashes.fromText(earlier), BUCKETS);
        return file -> with(file, 1) == before[bucketOf(file)];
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
