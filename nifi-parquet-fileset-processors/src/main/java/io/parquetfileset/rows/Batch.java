package io.parquetfileset.rows;

import java.util.Arrays;
import java.util.stream.IntStream;

/** Some rows, column by column. Their schema travels beside them. */
public record Batch(Vector[] columns, int size) {
    public Vector column(int index) {
        return columns[index];
    }

    public Batch take(int[] rows, int count) {
        Vector[] taken = new Vector[columns.length];
        Arrays.setAll(taken, i -> columns[i].take(rows, count));
        return new Batch(taken, count);
    }

    public Batch slice(int from, int to) {
        return from == 0 && to == size ? this : take(IntStream.range(from, to).toArray(), to - from);
    }

    public Batch select(int[] indexes) {
        Vector[] selected = new Vector[indexes.length];
        Arrays.setAll(selected, i -> columns[indexes[i]]);
        return new Batch(selected, size);
    }

    public long weight() {
        long weight = 0;
        for (Vector column : columns) {
            weight += column.weight();
        }
        return weight;
    }

    /** As {@link Vector#cells}. */
    public long cells() {
        long cells = 0;
        for (Vector column : columns) {
            cells += column.cells();
        }
        return cells;
    }

    /** As {@link Vector#compact}. */
    public Batch compact() {
        return new Batch(Arrays.stream(columns).map(Vector::compact).toArray(Vector[]::new), size);
    }
}
