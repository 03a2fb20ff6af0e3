package io.parquetfileset.parquet;

import io.parquetfileset.filter.RowRanges;

/** Goes through the wanted rows of a row group, a batch at a time. It starts before the first batch. */
final class BatchCursor {
    private final RowRanges ranges;
    private final int batchRows;
    private int range;
    private long first;
    private int count;

    /** Of the rows from {@code first} on. */
    BatchCursor(RowRanges ranges, long first, int batchRows) {
        this.ranges = ranges;
        this.first = first;
        this.batchRows = batchRows;
    }

    /** False at the end. */
    boolean advance() {
        first += count;
        count = 0;
        while (range < ranges.count() && ranges.end(range) <= first) {
            range++;
        }
        if (range < ranges.count()) {
            first = Math.max(first, ranges.start(range));
            count = (int) Math.min(batchRows, ranges.end(range) - first);
        }
        return count > 0;
    }

    long first() {
        return first;
    }

    int count() {
        return count;
    }

    /** A cursor that stands before this batch's first row, and takes smaller steps. */
    BatchCursor smaller() {
        return new BatchCursor(ranges, first, Math.max(1, batchRows / 8));
    }

    /** A cursor that stands where this one does, and moves by itself. */
    BatchCursor copy() {
        BatchCursor copy = new BatchCursor(ranges, first, batchRows);
        copy.advance();
        return copy;
    }
}
