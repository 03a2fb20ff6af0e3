package io.parquetfileset.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.parquetfileset.table.DataFile;
import io.parquetfileset.table.Listing;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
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

    /** Delivered under an earlier File Filter. A listing says nothing about whether those files are still there. */
    private long[] earlier;

    /** From {@link #toText}. */
    public Tracker(String stored) {
        String[] lists = (stored + ",").split(",", -1);
        sorted = decode(lists[0]);
        earlier = decode(lists[1]);
    }

    private static long[] decode(String base64) {
        ByteBuffer bytes = ByteBuffer.wrap(Base64.getDecoder().decode(base64));
        long[] hashes = new long[bytes.remaining() / 8];
        bytes.asLongBuffer().get(hashes);
        return hashes;
    }

    private static String encode(long[] hashes) {
        ByteBuffer bytes = ByteBuffer.allocate(8 * hashes.length);
        bytes.asLongBuffer().put(hashes);
        return Base64.getEncoder().encodeToString(bytes.array());
    }

    /** Keeps the delivered files in mind, although the listings that follow may leave them out. */
    public void filterChanged() {
        merge();
        earlier = LongStream.concat(Arrays.stream(earlier), Arrays.stream(sorted))
                .sorted()
                .toArray();
        sorted = new long[0];
    }

    private boolean knows(long hash) {
        return Arrays.binarySearch(sorted, hash) >= 0 || Arrays.binarySearch(earlier, hash) >= 0;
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
            boolean known = knows(hash);
            if (known) {
                present.add(hash);
            }
            return !known;
        });
        listing.deferred().stream().mapToLong(Tracker::hash).filter(this::knows).forEach(present);
        sorted = present.build().sorted().toArray();
        earlier = Arrays.stream(earlier)
                .filter(hash -> Arrays.binarySearch(sorted, hash) < 0)
                .toArray();
        return unread;
    }

    public void add(DataFile file) {
        recent.add(hash(file));
    }

    public int size() {
        return sorted.length + recent.size() + earlier.length;
    }

    public String toText() {
        merge();
        return encode(sorted) + (earlier.length == 0 ? "" : "," + encode(earlier));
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
