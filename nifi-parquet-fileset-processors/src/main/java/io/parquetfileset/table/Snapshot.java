package io.parquetfileset.table;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.LongStream;

/**
 * Which replacing commits a listing includes, for each history by its location. One that is not named is at its start.
 * Part of stored formats: see docs/stored-formats.md.
 */
public record Snapshot(Map<String, Version> histories) {
    public static final Snapshot START = new Snapshot(Map.of());

    /**
     * The commits up to {@code number}, but for the {@code unfinished} ones.
     *
     * @param id that of the last, by which a history that was deleted and begun again is told from this one
     */
    public record Version(long number, String id, List<Long> unfinished) {
        static final Version START = new Version(0, "", List.of());

        boolean includes(long commit) {
            return commit <= number && !unfinished.contains(commit);
        }

        /** The commits up to {@code last} that this version lacks, in order. */
        long[] lacking(long last) {
            return LongStream.concat(
                            unfinished.stream().mapToLong(Long::longValue), LongStream.rangeClosed(number + 1, last))
                    .sorted()
                    .toArray();
        }
    }

    Version of(History history) {
        return histories.getOrDefault(history.location(), Version.START);
    }

    /** This, with what {@code earlier} knows of the histories that it has not seen. */
    public Snapshot after(Snapshot earlier) {
        Map<String, Version> all = new TreeMap<>(earlier.histories);
        all.putAll(histories);
        return new Snapshot(all);
    }
}
