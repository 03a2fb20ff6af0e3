package io.parquetfileset.parquet;

import static java.util.Objects.requireNonNull;

import io.parquetfileset.rows.Values;
import io.parquetfileset.rows.Vector;
import io.parquetfileset.schema.FileSetException;
import java.io.IOException;
import java.util.Arrays;
import org.apache.parquet.format.Encoding;
import org.jspecify.annotations.Nullable;

/** Reads whole rows of one leaf column: their levels, and their non-null values. */
final class LeafReader {
    private static final int STEP = 4096;
    private static final int[] NO_INTS = new int[0];

    private final Node.Leaf leaf;
    private final Pages pages;
    private final int maxDefinition;
    private Pages.@Nullable Page page;
    private @Nullable RunLengthInts dictionaryNumbers;
    private @Nullable ValueDecoder decoder;
    private int leftInPage;
    private long row;

    /** Repetition levels that were decoded while looking for the end of a row. */
    private int[] ahead = NO_INTS;

    private int aheadAt;
    private int aheadEnd;

    /** The last read's levels. Definitions are not filled in while {@code allDefined}. */
    int[] repetitions = NO_INTS;

    int[] definitions = NO_INTS;
    int entries;
    boolean allDefined;

    private int[] numbers = NO_INTS;
    private int numberCount;
    private @Nullable Values plain;
    /** Where a read has both kinds of page: for each value its dictionary number, or this. */
    private static final int FROM_PLAIN = -1;

    LeafReader(Node.Leaf leaf, Pages pages) {
        this.leaf = leaf;
        this.pages = pages;
        maxDefinition = leaf.levels().defined();
    }

    /** The non-null values of {@code count} rows from {@code first}, which must not lie behind an earlier read. */
    Vector read(long first, int count) throws IOException {
        while (row < first) {
            if (leftInPage == 0) {
                row = pages.skip(row, first);
            }
            if (row < first) {
                advance((int) Math.min(STEP, first - row), true);
            }
        }
        advance(count, false);
        return values();
    }

    /** Reads {@code rows} rows or, if {@code withinPage}, no further than the end of a page. */
    private void advance(int rows, boolean withinPage) throws IOException {
        entries = 0;
        allDefined = true;
        numbers = NO_INTS;
        numberCount = 0;
        plain = null;
        int started = 0;
        boolean repeats = leaf.levels().repetition() > 0;
        while (true) {
            if (leftInPage == 0) {
                boolean enough = started == rows || (withinPage && started > 0);
                if (enough && !(repeats && pages.rowMayContinue())) {
                    break;
                }
                openPage();
                continue;
            }
            int count = Math.min(leftInPage, rows - started);
            if (repeats) {
                count = lookAhead();
                int taken = 0;
                // An entry starts at most one row, so this many can be taken without looking at each.
                while (taken < count && started < rows) {
                    int end = Math.min(count, taken + rows - started);
                    started += RunLengthInts.count(ahead, aheadAt + taken, aheadAt + end, 0);
                    taken = end;
                }
                while (taken < count && ahead[aheadAt + taken] != 0) {
                    taken++;
                }
                count = taken;
                repetitions = withRoom(repetitions, entries + count);
                System.arraycopy(ahead, aheadAt, repetitions, entries, count);
                aheadAt += count;
            } else {
                started += count;
            }
            if (count == 0) {
                break;
            }
            readValues(readDefinitions(count), rows);
            entries += count;
            leftInPage -= count;
        }
        row += started;
    }

    private int lookAhead() {
        if (aheadAt == aheadEnd) {
            aheadAt = 0;
            aheadEnd = Math.min(STEP, leftInPage);
            ahead = withRoom(ahead, aheadEnd);
            requireNonNull(requireNonNull(page).repetitions()).read(ahead, 0, aheadEnd);
        }
        return aheadEnd - aheadAt;
    }

    private void openPage() throws IOException {
        page = pages.next();
        leftInPage = page.entries();
        Slice data = page.values();
        boolean numbered = page.encoding() == Encoding.RLE_DICTIONARY || page.encoding() == Encoding.PLAIN_DICTIONARY;
        dictionaryNumbers = !numbered
                ? null
                : data.length() == 0
                        ? new RunLengthInts(data, 0)
                        : new RunLengthInts(data.from(1), data.array()[data.start()]);
        decoder = numbered ? null : ValueDecoder.of(leaf, page.encoding(), leftInPage, data, decoder);
    }

    /** Whether entries remain after those that have been read. */
    boolean hasMore() {
        return leftInPage > 0 || pages.hasMore();
    }

    /** Returns how many of the entries have a value. */
    private int readDefinitions(int count) {
        RunLengthInts levels = requireNonNull(page).definitions();
        if (levels == null || (allDefined && levels.skipRunOf(maxDefinition, count))) {
            return count;
        }
        fillDefinitions();
        definitions = withRoom(definitions, entries + count);
        levels.read(definitions, entries, count);
        return RunLengthInts.count(definitions, entries, entries + count, maxDefinition);
    }

    void fillDefinitions() {
        if (allDefined) {
            definitions = withRoom(definitions, entries);
            Arrays.fill(definitions, 0, entries, maxDefinition);
            allDefined = false;
        }
    }

    private void readValues(int count, int rows) {
        if (count == 0) {
            return;
        }
        if (dictionaryNumbers != null) {
            int before = valueCount();
            numbers = withRoom(numbers, Math.max(rows, before + count));
            Arrays.fill(numbers, numberCount, before, FROM_PLAIN);
            dictionaryNumbers.read(numbers, before, count);
            int size = pages.dictionary() instanceof Values dictionary ? dictionary.count() : 0;
            int outside = 0;
            for (int i = before; i < before + count; i++) {
                outside |= numbers[i] | (size - 1 - numbers[i]);
            }
            if (outside < 0) {
                throw Limits.corrupt("a page points outside its dictionary");
            }
            numberCount = before + count;
        } else {
            Pages.Page current = requireNonNull(page);
            if (plain == null) {
                plain = ValueDecoder.empty(leaf.element(), count, (int) Math.min(
                        current.values().length(), (long) current.values().length() * count / current.entries() + 64));
            }
            requireNonNull(decoder).read(plain, count);
            if (numberCount > 0) {
                numbers = withRoom(numbers, numberCount + count);
                Arrays.fill(numbers, numberCount, numberCount + count, FROM_PLAIN);
                numberCount += count;
            }
            if (plain.weight() > Limits.PAGE_BYTES) {
                throw Limits.exceeded(
                        "A run of values in column [" + leaf.element().name + "]", plain.weight(), Limits.PAGE_BYTES);
            }
        }
    }

    private int valueCount() {
        return numberCount > 0 || plain == null ? numberCount : plain.count();
    }

    private Vector values() {
        if (plain == null) {
            return numberCount == 0
                    ? Vector.empty(leaf.type(), 0)
                    : new Vector(requireNonNull(pages.dictionary()), numbers, numberCount);
        }
        Values converted = leaf.conversion().convert().apply(plain);
        if (numberCount == 0) {
            return new Vector(converted);
        }
        int[] positions = Arrays.copyOf(numbers, numberCount);
        int nextPlain = 0;
        for (int i = 0; i < positions.length; i++) {
            if (positions[i] == FROM_PLAIN) {
                positions[i] = nextPlain++;
            } else {
                converted.addCopy(requireNonNull(pages.dictionary()), positions[i]);
                positions[i] = converted.count() - 1;
            }
        }
        return new Vector(converted, positions, numberCount);
    }

    private int[] withRoom(int[] array, int size) {
        if (size > Limits.ENTRIES) {
            throw new FileSetException("Column [%s] has rows with more than the limit of %d list elements."
                    .formatted(leaf.element().name, Limits.ENTRIES));
        }
        return size <= array.length ? array : Arrays.copyOf(array, Math.max(size, 2 * array.length));
    }
}
