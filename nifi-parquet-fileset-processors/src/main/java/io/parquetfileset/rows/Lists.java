package io.parquetfileset.rows;

import java.util.Arrays;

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
}
