package io.parquetfileset.rows;

import java.util.Arrays;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Lists as ranges of one vector of elements. A map is a list of key and value structs. */
public final class Lists extends Values {
    private final Vector elements;
    private int[] offsets;

    public Lists(int[] offsets, int count, Vector elements) {
        this.offsets = offsets;
        this.count = count;
        this.elements = elements;
    }

    public Vector elements() {
        return elements;
    }

    /** List {@code i} lies between entries {@code i} and {@code i + 1}. */
    public int[] offsets() {
        return offsets;
    }

    public int start(int index) {
        return offsets[index];
    }

    public int end(int index) {
        return offsets[index + 1];
    }

    public Lists withElements(Vector others) {
        return new Lists(offsets, count, others);
    }

    /** Closes a list of the elements added since the last one. */
    public void endValue() {
        if (count + 1 == offsets.length) {
            offsets = Arrays.copyOf(offsets, 2 * count + 4);
        }
        offsets[++count] = elements.size();
    }

    @Override
    public long weight() {
        return 4L * count + elements.weight();
    }

    @Override
    void truncate(int newCount) {
        count = newCount;
        elements.truncate(offsets[newCount]);
    }

    @Override
    Values copyOf(Vector rows) {
        int[] starts = new int[rows.size() + 1];
        IntStream.Builder picked = IntStream.builder();
        for (int row = 0; row < rows.size(); row++) {
            int at = rows.position(row);
            IntStream.range(start(at), end(at)).forEach(picked);
            starts[row + 1] = starts[row] + end(at) - start(at);
        }
        return new Lists(
                starts,
                rows.size(),
                elements.take(picked.build().toArray(), starts[rows.size()]).compact());
    }

    @Override
    long innerCells() {
        return elements.cells();
    }

    @Override
    public void visit(Consumer<Values> visitor) {
        elements.values().visit(visitor);
    }
}
