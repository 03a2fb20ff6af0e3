package io.parquetfileset.scan;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.LongStream;

/**
 * The files that a scheduled reader has delivered, as 64-bit hashes of location, size and modification time: 2.4 MB
 * for 300,000 files. Not thread-safe.
 */
public final class Tracker {
    private long[] sorted;
    private final Set<Long> recent = new HashSet<>();

    /** From the bytes of {@link #toBytes}. */
    public Tracker(byte[] stored) {
        sorted = new long[stored.length / 8];
        ByteBuffer.wrap(stored).asLongBuffer().get(sorted);
    }

    public static long hash(String text) {
        return org.apache.commons.codec.digest.MurmurHash3.hash128x64(text.getBytes(UTF_8))[0];
    }

    private static long hash(DataFile file) {
        return hash(
                file.uri() + "\n" + file.entry().size() + "\n" + file.entry().modified());
    }

    /** The files that have not been delivered. Those that are no longer listed are forgotten. */
    public Listing unread(Listing listing) {
        merge();
        LongStream.Builder present = LongStream.builder();
        Listing unread = listing.only(file -> {
            long hash = hash(file);
            boolean known = Arrays.binarySearch(sorted, hash) >= 0;
            if (known) {
                present.add(hash);
            }
            return !known;
        });
        listing.deferred().stream()
                .mapToLong(Tracker::hash)
                .filter(hash -> Arrays.binarySearch(sorted, hash) >= 0)
                .forEach(present);
        sorted = present.build().sorted().toArray();
        return unread;
    }

    public void add(DataFile file) {
        recent.add(hash(file));
    }

    public int size() {
        return sorted.length + recent.size();
    }

    public byte[] toBytes() {
        merge();
        ByteBuffer bytes = ByteBuffer.allocate(8 * sorted.length);
        bytes.asLongBuffer().put(sorted);
        return bytes.array();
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
