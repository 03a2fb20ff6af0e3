package io.parquetfileset.run;

import static java.util.stream.Collectors.joining;

import io.parquetfileset.table.DataFile;
import io.parquetfileset.table.Hashes;
import io.parquetfileset.table.HistoryView;
import io.parquetfileset.table.Listing;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * The files that a scheduled reader has delivered, as 64-bit hashes of their identity: 2.4 MB for 300,000 files. A file
 * that a rewrite has made of delivered ones is delivered too. Not thread-safe.
 */
final class Tracker {
    /**
     * What one run is to deliver.
     *
     * @param owed those among the files that are replaced already, but whose rows have not all been delivered
     * @param covered the hashes of the files that those and the delivered ones have become
     */
    record Due(Listing all, List<DataFile> files, Set<DataFile> owed, Set<Long> covered, Set<Long> coveredElsewhere) {}

    /** So many files that are gone are remembered at least. More are, while the state need not grow for them. */
    private static final int GONE_AT_LEAST = 1000;

    private long[] sorted;
    private final Set<Long> recent = new HashSet<>();

    /** Delivered, and outside the File Filter. A listing says nothing about whether those files are still there. */
    private long[] outside;

    /** Delivered and no longer listed, the latest to go last. They may be back, as when a volume is mounted again. */
    private long[] gone = {};

    private long[] goneSorted = {};

    /** Of {@link #sorted} and {@link #gone} together, before the run under way added to them. */
    private int size;

    /** From {@link #toText}. */
    Tracker(String stored) {
        String[] lists = (stored + ",,").split(",", -1);
        sorted = Hashes.fromText(lists[0]);
        outside = Hashes.fromText(lists[1]);
        setGone(Hashes.fromText(lists[2]));
        size = sorted.length + gone.length;
    }

    private void setGone(long[] hashes) {
        gone = hashes;
        goneSorted = Arrays.stream(hashes).sorted().toArray();
    }

    /** Keeps the delivered files in mind, although the listings that follow may leave them out. */
    void filterChanged() {
        merge();
        outside = LongStream.concat(Arrays.stream(outside), Arrays.stream(sorted))
                .sorted()
                .toArray();
        sorted = new long[0];
    }

    private boolean knows(long hash) {
        return Arrays.binarySearch(sorted, hash) >= 0
                || Arrays.binarySearch(outside, hash) >= 0
                || Arrays.binarySearch(goneSorted, hash) >= 0;
    }

    /** Version 1 knew every file by its location, size and time. */
    private boolean knows(DataFile file) {
        return knows(file.identity())
                || knows(Hashes.of(file.uri() + "\n" + file.entry().size() + "\n"
                        + file.entry().modified()));
    }

    /** {@code rewrites} are those since the last run that was {@link #settle}d. */
    Due due(Listing listing, List<HistoryView.Rewritten> rewrites) {
        merge();
        Set<Long> covered = new HashSet<>();
        Set<Long> coveredElsewhere = new HashSet<>();
        Set<DataFile> owed = new HashSet<>();
        Predicate<DataFile> accountedFor = file -> knows(file) || covered.contains(file.identity());
        for (HistoryView.Rewritten rewrite : rewrites) {
            List<DataFile> missed = rewrite.originals().stream()
                    .filter(file ->
                            !accountedFor.test(file) && !rewrite.unselected().contains(file))
                    .toList();
            boolean outputsServe = rewrite.originals().stream().noneMatch(accountedFor)
                    && (missed.isEmpty() || Collections.disjoint(rewrite.outputs(), rewrite.unselected()));
            if (!outputsServe) {
                owed.addAll(missed);
                for (DataFile output : rewrite.outputs()) {
                    covered.add(output.identity());
                    if (rewrite.unselected().contains(output)) {
                        coveredElsewhere.add(output.identity());
                    }
                }
            }
        }
        List<DataFile> files = Stream.concat(listing.files().stream().filter(accountedFor.negate()), owed.stream())
                .sorted(DataFile.ORDER)
                .toList();
        return new Due(listing, files, owed, covered, coveredElsewhere);
    }

    void add(DataFile file) {
        recent.add(file.identity());
    }

    /**
     * After the run: counts what the rewrites made as delivered, and the files that are no longer listed as gone.
     * False, and does neither, while a file is still owed.
     */
    boolean settle(Due due) {
        merge();
        if (!due.owed().stream().allMatch(this::knows)) {
            return false;
        }
        long[] present = Stream.concat(due.all().files().stream(), due.all().deferred().stream())
                .filter(file -> knows(file) || due.covered().contains(file.identity()))
                .mapToLong(DataFile::identity)
                .sorted()
                .toArray();
        outside = LongStream.concat(
                        Arrays.stream(outside), due.coveredElsewhere().stream().mapToLong(Long::longValue))
                .filter(hash -> Arrays.binarySearch(present, hash) < 0)
                .sorted()
                .toArray();
        long[] absent = LongStream.concat(Arrays.stream(gone), Arrays.stream(sorted))
                .filter(hash -> Arrays.binarySearch(present, hash) < 0)
                .toArray();
        int room = Math.max(GONE_AT_LEAST, size - present.length);
        setGone(Arrays.copyOfRange(absent, Math.max(0, absent.length - room), absent.length));
        sorted = present;
        size = sorted.length + gone.length;
        return true;
    }

    /** Changes when the delivered files do. */
    int checksum() {
        merge();
        return 31 * Arrays.hashCode(sorted) + Arrays.hashCode(outside);
    }

    String toText() {
        merge();
        return Stream.of(sorted, outside, gone)
                .map(Hashes::toText)
                .collect(joining(","))
                .replaceFirst(",+$", "");
    }

    private void merge() {
        if (!recent.isEmpty()) {
            sorted = LongStream.concat(Arrays.stream(sorted), recent.stream().mapToLong(Long::longValue))
                    .sorted()
                    .toArray();
            recent.clear();
        }
    }
}
