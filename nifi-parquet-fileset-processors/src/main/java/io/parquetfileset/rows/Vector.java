package io.parquetfileset.rows;

import io.parquetfileset.schema.ColumnType;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One column of a batch: its {@link Values}, and for each row the position of its value or {@link #NULL}. That one
 * indirection serves for nulls, dictionaries, constants and filtered rows, so none of them copies a value.
 */
public final class Vector {
    public static final int NULL = -1;

    private final Values values;
    private int @Nullable [] positions;
    private int size;

    /** Without {@code positions}, row {@code i} has value {@code i}. */
    public Vector(Values values, int @Nullable [] positions, int size) {
        this.values = values;
        this.positions = positions;
        this.size = size;
    }

    public Vector(Values values) {
        this(values, null, values.count());
    }

    public static Vector empty(ColumnType type, int capacity) {
        return new Vector(Values.of(type, capacity));
    }

    public static Vector nulls(ColumnType type, int size) {
        return filled(Values.of(type, 0), NULL, size);
    }

    private static Vector filled(Values values, int position, int size) {
        int[] positions = new int[size];
        Arrays.fill(positions, position);
        return new Vector(values, positions, size);
    }

    public Values values() {
        return values;
    }

    public int size() {
        return size;
    }

    public int @Nullable [] positions() {
        return positions;
    }

    public int position(int row) {
        return positions == null ? row : positions[row];
    }

    /** The first row, {@code times} over. */
    public Vector repeat(int times) {
        return filled(values, position(0), times);
    }

    /** The given rows in the given order; {@link #NULL} among them gives a null. Keeps {@code rows}. */
    public Vector take(int[] rows, int count) {
        if (positions == null) {
            return new Vector(values, rows, count);
        }
        int[] taken = new int[count];
        for (int i = 0; i < count; i++) {
            taken[i] = rows[i] == NULL ? NULL : positions[rows[i]];
        }
        return new Vector(values, taken, count);
    }

    /** The same rows over other values, which stand in the same order. */
    public Vector with(Values others) {
        return new Vector(others, positions, size);
    }

    /** Of a struct column: one field, null where the struct is. */
    public Vector field(int index) {
        Vector field = ((Structs) values).field(index);
        return positions == null ? field : field.take(positions, size);
    }

    /** Adds a row for the value that was last appended to {@link #values}. */
    public void addRow() {
        if (positions == null) {
            size++;
        } else {
            addPosition(positions, values.count - 1);
        }
    }

    public void addNull() {
        if (positions == null) {
            positions = new int[Math.max(16, 2 * size)];
            Arrays.setAll(positions, row -> row);
        }
        addPosition(positions, NULL);
    }

    private void addPosition(int[] known, int position) {
        int[] room = size < known.length ? known : Arrays.copyOf(known, 2 * size);
        room[size++] = position;
        positions = room;
    }

    /** Of a vector built by adding rows: drops the later rows, and any half-added value. */
    public void truncate(int newSize) {
        int last = newSize - 1;
        while (last >= 0 && position(last) == NULL) {
            last--;
        }
        values.truncate(last < 0 ? 0 : position(last) + 1);
        size = newSize;
    }

    /** The same rows over values of their own, so that they hold on to no dictionary and no other rows. */
    public Vector compact() {
        int[] present = new int[size];
        int[] renumbered = new int[size];
        int count = 0;
        for (int row = 0; row < size; row++) {
            int missing = position(row) >> 31;
            present[count] = position(row);
            renumbered[row] = count | missing;
            count += 1 + missing;
        }
        return new Vector(values.copyOf(new Vector(values, present, count)), count == size ? null : renumbered, size);
    }

    /** About how many values the rows have, at every depth and with the nulls. */
    public long cells() {
        return size + (values.count == 0 ? 0 : values.innerCells() * size / values.count);
    }

    /** About the bytes that the rows take once each has its own copy of its value. */
    public long weight() {
        if (positions == null) {
            return values.weight();
        }
        if (!(values instanceof Bytes bytes)) {
            return 4L * size + (values.count == 0 ? 0 : values.weight() * size / values.count);
        }
        if (bytes.longest() <= 32) {
            return (4L + bytes.longest()) * size;
        }
        long weight = 4L * size;
        for (int row = 0; row < size; row++) {
            weight += positions[row] == NULL ? 0 : bytes.length(positions[row]);
        }
        return weight;
    }
}
