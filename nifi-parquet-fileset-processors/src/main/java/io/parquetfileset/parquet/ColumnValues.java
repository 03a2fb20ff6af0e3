package io.parquetfileset.parquet;

import io.parquetfileset.rows.Bytes;
import io.parquetfileset.rows.DistinctValues;
import io.parquetfileset.rows.Longs;
import io.parquetfileset.rows.Values;
import io.parquetfileset.rows.Vector;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.BoolType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The non-null values of a column chunk: a dictionary and a number for each value where that is smaller, else the values
 * end to end and null {@code numbers}.
 */
record ColumnValues(Values values, int @Nullable [] numbers) {
    private static final int MAX_DICTIONARY_BYTES = 1 << 20;
    /** A column whose first values are all different is not worth hashing to the end. */
    private static final int SAMPLE = 256;

    static ColumnValues of(ColumnType type, List<Vector> pieces, int count) {
        ColumnValues numbered = count < 8 || type instanceof BoolType ? null : numbered(type, pieces, count);
        return numbered != null ? numbered : new ColumnValues(flat(type, pieces, count), null);
    }

    private static @Nullable ColumnValues numbered(ColumnType type, List<Vector> pieces, int count) {
        int limit = count / 2;
        DistinctValues distinct = new DistinctValues(Values.of(type, 64), Math.min(SAMPLE, limit));
        Values dictionary = distinct.values();
        int[] numbers = new int[count];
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
            for (int from = 0; from < piece.size(); from += SAMPLE) {
                int to = Math.min(piece.size(), from + SAMPLE);
                if (source.shared()) {
                    for (int row = from; row < to; row++) {
                        int at = piece.position(row);
                        if (known[at] == 0) {
                            known[at] = distinct.number(source, at) + 1;
                        }
                        numbers[done++] = known[at] - 1;
                    }
                } else {
                    for (int row = from; row < to; row++) {
                        numbers[done++] = distinct.number(source, piece.position(row));
                    }
                }
                // With that few repeats so far, the column has more distinct values than the limit allows.
                boolean tooVaried =
                        done >= SAMPLE && (double) done * done > 8.0 * limit * (done - dictionary.count() + 1);
                if (tooVaried || dictionary.count() > limit || dictionary.weight() > MAX_DICTIONARY_BYTES) {
                    return null;
                }
            }
        }
        return new ColumnValues(dictionary, numbers);
    }

    private static Values flat(ColumnType type, List<Vector> pieces, int count) {
        if (pieces.size() == 1 && pieces.getFirst().positions() == null) {
            return pieces.getFirst().values();
        }
        Values flat = Values.heldAsBytes(type)
                ? new Bytes(count, (int) Math.min(
                        1 << 28, pieces.stream().mapToLong(Vector::weight).sum()))
                : new Longs(count);
        for (Vector piece : pieces) {
            for (int row = 0; row < piece.size(); row++) {
                flat.addCopy(piece.values(), piece.position(row));
            }
        }
        return flat;
    }
}
