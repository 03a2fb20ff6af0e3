package io.parquetfileset.filter;

import java.util.Arrays;
import java.util.stream.LongStream;

/** A set of rows in a row group, as sorted pairs of first row and end. Immutable. */
public final class RowRanges {
    public static final RowRanges NONE = new RowRanges(new long[0]);
    private final long[] edges;

    /** The pairs must be in order and must not overlap; they may touch. */
    public RowRanges(long[] edges) {
        int count = 0;
        long[] joined = new long[edges.length];
        for (long edge : edges) {
            if (count > 0 && joined[count - 1] == edge) {
                count--;
            } else {
                joined[count++] = edge;
            }
        }
        this.edges = Arrays.copyOf(joined, count);
    }

    public static RowRanges all(long rows) {
        return new RowRanges(new long[] {0, rows});
    }

    public int count() {
        return edges.length / 2;
    }

    public long start(int range) {
        return edges[2 * range];
    }

    public long end(int range) {
        return edges[2 * range + 1];
    }

    public boolean covers(long rows) {
        return count() == 1 && start(0) == 0 && end(0) >= rows;
    }

    public boolean overlaps(long start, long end) {
        int found = Arrays.binarySearch(edges, start);
        int next = found >= 0 ? found + 1 : -found - 1;
        return next % 2 == 1 || (next < edges.length && edges[next] < end);
    }

    /** The rows in both sets if {@code both}, else in either. */
    RowRanges combine(RowRanges other, boolean both) {
        LongStream.Builder combined = LongStream.builder();
        int i = 0;
        int j = 0;
        boolean inside = false;
        while (i < edges.length || j < other.edges.length) {
            long edge = j == other.edges.length || (i < edges.length && edges[i] <= other.edges[j])
                    ? edges[i++]
                    : other.edges[j++];
            if (inside != (both ? i % 2 == 1 && j % 2 == 1 : i % 2 == 1 || j % 2 == 1)) {
                inside = !inside;
                combined.add(edge);
            }
        }
        return new RowRanges(combined.build().toArray());
    }
}
