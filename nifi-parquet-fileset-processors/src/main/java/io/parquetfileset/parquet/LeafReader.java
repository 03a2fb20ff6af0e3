package io.parquetfileset.parquet;

import static java.util.Objects.requireNonNull;

import io.parquetfileset.rows.Bytes;
import io.parquetfileset.rows.Values;
import io.parquetfileset.rows.Vector;
import java.io.IOException;
import java.util.Arrays;
import org.apache.parquet.format.Encoding;
import org.jspecify.annotations.Nullable;

/** Decodes whole rows of one leaf column from its pages. */
final class LeafReader extends LeafBatches {
    private static final int STEP = 4096;

    /** The values of a larger page are measured before they are copied. */
    private static final int LARGE_PAGE = 2 << 20;

    /** What an element of a list takes besides its value. */
    private static final int LEVEL_BYTES = 8;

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

    private boolean skipping;
    private long weight;

    private int[] numbers = NO_INTS;
    private int numberCount;
    private @Nullable Values plain;
    /** Where a read has both kinds of page: for each value its dictionary number, or this. */
    private static final int FROM_PLAIN = -1;

    LeafReader(Node.Leaf leaf, Pages pages, GroupMemory memory) {
        super(leaf, memory);
        this.pages = pages;
        maxDefinition = leaf.levels().defined();
    }

    @Override
    Vector read(BatchCursor batch) throws IOException {
        long first = batch.first();
        skipping = true;
        while (row < first) {
            if (leftInPage == 0) {
                row = pages.skip(row, first);
            }
            if (row < first) {
                advance((int) Math.min(STEP, first - row), true);
            }
        }
        skipping = false;
        weight = 0;
        advance(batch.count(), false);
        if (row == pages.rows() && (leftInPage > 0 || pages.hasMore())) {
            throw Limits.corrupt("column [" + leaf.element().name + "] has more rows than its row group");
        }
        Vector values = values();

        plain = null;
        return values;
    }

    /** Of the last read's rows. */
    long weight() {
        return weight;
    }

    private void weigh(long more) throws IOException {
        if (!skipping && more > 0) {
            weight += more;
            memory.addToBatch(more);
        }
    }

    /** The heap that {@link #release} would free. */
    long held() {
        return pages.held();
    }

    void release() {
        pages.release();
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
                weigh((long) LEVEL_BYTES * count);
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
        // The last page must be free to go before the next is loaded.
        page = null;
        dictionaryNumbers = null;
        decoder = decoder instanceof ValueDecoder.Library ? decoder : null;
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

    private void readValues(int count, int rows) throws IOException {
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
            weigh(weightOfEntries(before, count));
        } else {
            readPlain(count);
        }
    }

    /** What these values of the dictionary take once each row has its own copy, as it does when printed or encoded. */
    private long weightOfEntries(int from, int count) {
        if (!(pages.dictionary() instanceof Bytes dictionary)) {
            return 8L * count;
        }
        if (dictionary.longest() <= 32) {
            return (long) dictionary.longest() * count;
        }
        long bytes = 0;
        for (int i = from; i < from + count; i++) {
            bytes += dictionary.length(numbers[i]);
        }
        return bytes;
    }

    private void readPlain(int count) throws IOException {
        Pages.Page current = requireNonNull(page);
        int pageBytes = current.values().length();
        if (skipping && decoder instanceof ValueDecoder.Plain values) {
            values.skip(count);
            return;
        }
        long expected = pageBytes > LARGE_PAGE && decoder instanceof ValueDecoder.Plain values
                ? values.bytesOf(count)
                : (long) pageBytes * count / current.entries();
        weigh(expected);
        if (plain == null) {
            plain = ValueDecoder.empty(leaf.element(), count, (int) Math.min(pageBytes, expected + 64));
        }
        long before = plain.weight();
        requireNonNull(decoder).read(plain, count);
        weigh(plain.weight() - before - expected);
        if (numberCount > 0) {
            numbers = withRoom(numbers, numberCount + count);
            Arrays.fill(numbers, numberCount, numberCount + count, FROM_PLAIN);
            numberCount += count;
        }
    }

    private int valueCount() {
        return numberCount > 0 || plain == null ? numberCount : plain.count();
    }

    private Vector values() {
        if (plain == null) {
            if (numberCount == 0) {
                return Vector.empty(leaf.type(), 0);
            }
            Vector entries = new Vector(requireNonNull(pages.dictionary()), numbers, numberCount);
            return entries.values().shared() ? entries : entries.compact();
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
}
