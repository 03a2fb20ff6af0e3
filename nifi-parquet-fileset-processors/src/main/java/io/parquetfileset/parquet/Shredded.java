package io.parquetfileset.parquet;

import io.parquetfileset.rows.Batch;
import io.parquetfileset.rows.Lists;
import io.parquetfileset.rows.Structs;
import io.parquetfileset.rows.Values;
import io.parquetfileset.rows.Vector;
import io.parquetfileset.schema.FileSetException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One leaf column of some batches, taken apart into levels and non-null values. */
final class Shredded {
    /** The non-null values, a vector for each batch. */
    final List<Vector> pieces = new ArrayList<>();

    /** Null where that level is the same for every entry: repetition 0, or fully defined. */
    int @Nullable [] repetitions;

    int @Nullable [] definitions;
    int entries;
    int valueCount;

    private final FileLayout.Leaf leaf;
    private final int maxDefinition;
    private final int rows;

    private int rowsDone;

    /**
     * A batch's entries on their way down the route, one step at a time so that the loops have no branches: each one's
     * row in the vector of that step or, where it has ended, its definition level with all bits flipped. Null while
     * entry {@code i} is row {@code i}.
     */
    private int @Nullable [] places;

    private int @Nullable [] placeRepetitions;
    private int size;

    Shredded(FileLayout.Leaf leaf, List<Batch> batches, int rows) {
        this.leaf = leaf;
        this.rows = rows;
        maxDefinition = leaf.descriptor().getMaxDefinitionLevel();
        for (Batch batch : batches) {
            rowsDone += batch.size();
            add(batch.column(leaf.column()));
        }
    }

    private void add(Vector column) {
        places = null;
        placeRepetitions = null;
        size = column.size();
        Vector vector = column;
        int definition = 0;
        int repetition = 0;
        for (int step = 0; ; step++) {
            resolve(vector, leaf.optional()[step], definition);
            definition += leaf.optional()[step] ? 1 : 0;
            if (step == leaf.route().length) {
                break;
            }
            if (vector.values() instanceof Lists lists) {
                expand(lists, definition++, ++repetition);
                vector = lists.elements();
            } else {
                vector = ((Structs) vector.values()).field(leaf.route()[step]);
            }
        }
        if (placeRepetitions != null) {
            repetitions = withRoom(repetitions, 0);
            System.arraycopy(placeRepetitions, 0, repetitions, entries, size);
        }
        pieces.add(values(vector.values()));
        valueCount += pieces.getLast().size();
        entries += size;
    }

    /** Goes from rows to their values, and ends the entries that are null. */
    private void resolve(Vector vector, boolean mayBeNull, int definition) {
        int[] positions = vector.positions();
        int[] from = places;
        if (positions == null || vector.size() == 0) {
            return;
        }
        if (from == null && definition == 0 && mayBeNull) {
            places = positions;
            return;
        }
        int[] resolved = new int[size];
        int nulls = 0;
        for (int i = 0; i < size; i++) {
            int row = from == null ? i : from[i];
            int ended = row >> 31;
            int position = positions[row & ~ended];
            nulls |= position & ~ended;
            resolved[i] = (row & ended) | ((position ^ (definition & (position >> 31))) & ~ended);
        }
        if (nulls < 0 && !mayBeNull) {
            throw new FileSetException(
                    "Column [%s] has a null where there may be none: as the key of a map, or in a field that the Avro schema requires."
                            .formatted(leaf.descriptor().getPath()[0]));
        }
        places = resolved;
    }

    /** Gives each list an entry for each element, and ends those that are empty. */
    private void expand(Lists lists, int definition, int repetition) {
        int[] from = places;
        int[] offsets = lists.offsets();
        int total = 0;
        for (int i = 0; i < size; i++) {
            int at = from == null ? i : from[i];
            total += at < 0 ? 1 : Math.max(1, offsets[at + 1] - offsets[at]);
        }
        int[] elements = new int[total];
        int[] levels = new int[total];
        Arrays.fill(levels, repetition);
        for (int i = 0, next = 0; i < size; i++) {
            int at = from == null ? i : from[i];
            int length = at < 0 ? 0 : offsets[at + 1] - offsets[at];
            int empty = (length - 1) >> 31;
            elements[next] = at < 0 ? at : (~definition & empty) | (offsets[at] & ~empty);
            levels[next] = placeRepetitions == null ? 0 : placeRepetitions[i];
            next += length - empty;
        }
        for (int i = 0, last = 0; i < total; i++) {
            last = elements[i] | ((last + 1) & ~((levels[i] - repetition) >> 31));
            elements[i] = last;
        }
        places = elements;
        placeRepetitions = levels;
        size = total;
    }

    /** Notes the entries' definition levels, and returns the values of those that have one. */
    private Vector values(Values values) {
        int[] from = places;
        int signs = 0;
        for (int i = 0; from != null && i < size; i++) {
            signs |= from[i];
        }
        if (definitions != null || signs < 0) {
            definitions = withRoom(definitions, maxDefinition);
        }
        int[] levels = definitions;
        if (from == null || levels == null || signs >= 0) {
            if (levels != null) {
                Arrays.fill(levels, entries, entries + size, maxDefinition);
            }
            return new Vector(values, from, size);
        }
        int[] kept = new int[size];
        int count = 0;
        for (int i = 0; i < size; i++) {
            int ended = from[i] >> 31;
            levels[entries + i] = (~from[i] & ended) | (maxDefinition & ~ended);
            kept[count] = from[i];
            count += 1 + ended;
        }
        return new Vector(values, kept, count);
    }

    /** Room for this batch's levels and, by the look of those so far, for all. {@code earlier} is what went unrecorded. */
    private int[] withRoom(int @Nullable [] levels, int earlier) {
        if (levels != null && levels.length >= entries + size) {
            return levels;
        }
        long expected = (long) (entries + size) * rows / Math.max(1, rowsDone);
        int capacity = (int) Math.max(
                entries + size, Math.min(1 << 22, expected == rows || rowsDone == rows ? expected : expected * 9 / 8));
        int[] room =
                levels == null ? new int[capacity] : Arrays.copyOf(levels, Math.max(capacity, levels.length * 5 / 4));
        Arrays.fill(room, 0, levels == null ? entries : 0, earlier);
        return room;
    }
}
