package io.parquetfileset.parquet;

import io.parquetfileset.rows.DistinctValues;
import io.parquetfileset.rows.Values;
import io.parquetfileset.rows.Vector;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.BoolType;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The distinct values of a column chunk, and the number of each non-null value among them. */
record ChunkDictionary(Values values, int[] numbers) {
    private static final int MAX_BYTES = 1 << 20;

    /** How many values go by between looks at whether it is worth going on. */
    private static final int STEP = 64;

    /** Null where the values are better stored as they are. */
    static @Nullable ChunkDictionary of(ColumnType type, List<Vector> pieces, int count) {
        if (count < 8 || type instanceof BoolType) {
            return null;
        }
        DistinctValues distinct = new DistinctValues(Values.of(type, STEP), Math.min(512, count / 8));
        int[] numbers = new int[Math.min(count, 64 * STEP)];
        int done = 0;
        Values mapped = null;
        int[] known = new int[0];
        for (Vector piece : pieces) {
            Values source = piece.values();
            // Entries of an input dictionary are looked up once; their numbers are kept plus one.
            if (source.shared() && source != mapped) {
                mapped = source;
                known = new int[source.count()];
            }
            int from = 0;
            while (from < piece.size()) {
                int to = Math.min(piece.size(), from + Math.clamp(done / 2, STEP, 16 * STEP));
                numbers = done + to - from <= numbers.length ? numbers : Arrays.copyOf(numbers, count);
                if (source.shared()) {
                    renumber(piece, from, to, distinct, known, numbers, done - from);
                } else {
                    number(piece, from, to, distinct, numbers, done - from);
                }
                done += to - from;
                from = to;
                if (tooVaried(distinct.values(), done, count)) {
                    return null;
                }
            }
        }
        return new ChunkDictionary(distinct.values(), numbers);
    }

    /** The entries that some of the numbers name, each once. */
    Vector entriesUsed(int from, int to) {
        int[] used = new int[values.count()];
        for (int i = from; i < to; i++) {
            used[numbers[i]] = 1;
        }
        int count = 0;
        for (int at = 0; at < used.length; at++) {
            int isUsed = used[at];
            used[count] = at;
            count += isUsed;
        }
        return new Vector(values, used, count);
    }

    private static void number(Vector piece, int from, int to, DistinctValues distinct, int[] numbers, int shift) {
        for (int row = from; row < to; row++) {
            numbers[row + shift] = distinct.number(piece.values(), piece.position(row));
        }
    }

    private static void renumber(
            Vector piece, int from, int to, DistinctValues distinct, int[] known, int[] numbers, int shift) {
        // Most entries have been seen before, and a loop that only looks them up is several times as fast.
        int unknown = 0;
        for (int row = from; row < to; row++) {
            numbers[row + shift] = known[piece.position(row)] - 1;
            unknown |= numbers[row + shift];
        }
        for (int row = from; unknown < 0 && row < to; row++) {
            if (numbers[row + shift] < 0) {
                int at = piece.position(row);
                if (known[at] == 0) {
                    known[at] = distinct.number(piece.values(), at) + 1;
                }
                numbers[row + shift] = known[at] - 1;
            }
        }
    }

    /** Among {@code n} draws from {@code d} values, about {@code n² / 2d} repeat. So few repeats foretell too many values. */
    private static boolean tooVaried(Values distinct, int done, int count) {
        int repeats = done - distinct.count();
        double affordable = Math.min(count, 2.0 * MAX_BYTES * distinct.count() / Math.max(1, distinct.weight()));
        return distinct.count() > count / 2
                || distinct.weight() > MAX_BYTES
                || (done >= STEP
                        && 4L * repeats < done
                        && (double) done * done > 2 * affordable * (repeats + 2 * Math.sqrt(repeats) + 2));
    }
}
