package io.parquetfileset.parquet;

import io.parquetfileset.rows.Batch;
import io.parquetfileset.rows.ByteSink;
import io.parquetfileset.rows.Longs;
import io.parquetfileset.rows.Ordering;
import io.parquetfileset.rows.Values;
import io.parquetfileset.schema.ColumnType.FloatType;
import io.parquetfileset.schema.ColumnType.IntType;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.column.values.bloomfilter.BloomFilter;
import org.jspecify.annotations.Nullable;

/** Encodes one leaf column of a row group as compressed pages. */
final class ChunkEncoder {
    private static final int PAGE_ENTRIES = 20_000;
    private static final int PAGE_BYTES = 256 << 10;

    record Page(int entries, int rows, int uncompressedBytes, byte[] bytes, Statistics<?> statistics) {}

    record Chunk(
            FileLayout.Leaf leaf,
            int entries,
            @Nullable DictionaryPage dictionary,
            List<Page> pages,
            @Nullable BloomFilter bloomFilter,
            long bytes) {}

    private final FileLayout.Leaf leaf;
    private final StoredForm form;
    private final Shredded shredded;
    private final Values values;
    private final int @Nullable [] numbers;
    private final boolean hasBounds;
    private final ByteSink page;
    private final ByteSink scratch;

    /** The two buffers are overwritten. */
    ChunkEncoder(FileLayout.Leaf leaf, List<Batch> batches, int rows, ByteSink page, ByteSink scratch) {
        this.leaf = leaf;
        this.page = page;
        this.scratch = scratch;
        form = new StoredForm(leaf);
        shredded = new Shredded(leaf, batches, rows);
        ColumnValues column = ColumnValues.of(leaf.type(), shredded.pieces, shredded.valueCount);
        values = column.values();
        numbers = column.numbers();
        hasBounds = form.hasBounds(values);
    }

    Chunk encode() throws IOException {
        DictionaryPage dictionary = null;
        long bytes = 0;
        if (numbers != null) {
            page.resize(0);
            form.writePlain(values, 0, values.count(), page);
            dictionary = new DictionaryPage(
                    BytesInput.from(Codecs.compress(leaf.codec(), page, scratch)),
                    page.size(),
                    values.count(),
                    Encoding.PLAIN);
            bytes += dictionary.getCompressedSize();
        }
        List<Page> pages = new ArrayList<>();
        int step = numbers != null
                ? PAGE_ENTRIES
                : Math.clamp((long) PAGE_BYTES * shredded.entries / Math.max(1, values.weight()), 1, PAGE_ENTRIES);
        int value = 0;
        int from = 0;
        while (from < shredded.entries) {
            int to = Math.min(shredded.entries, from + step);
            while (shredded.repetitions != null && to < shredded.entries && shredded.repetitions[to] != 0) {
                to++;
            }
            int defined =
                    count(shredded.definitions, from, to, leaf.descriptor().getMaxDefinitionLevel());
            pages.add(page(from, to, value, value + defined));
            bytes += pages.getLast().bytes().length;
            value += defined;
            from = to;
        }
        BloomFilter bloom = leaf.bloomFilter() ? form.bloomFilter(values) : null;
        return new Chunk(leaf, shredded.entries, dictionary, pages, bloom, bytes + 40L * (pages.size() + 1));
    }

    private static int count(int @Nullable [] levels, int from, int to, int level) {
        if (levels == null) {
            return to - from;
        }
        int count = 0;
        for (int i = from; i < to; i++) {
            count += levels[i] == level ? 1 : 0;
        }
        return count;
    }

    private Page page(int from, int to, int firstValue, int endValue) throws IOException {
        page.resize(0);
        levels(shredded.repetitions, from, to, leaf.descriptor().getMaxRepetitionLevel());
        levels(shredded.definitions, from, to, leaf.descriptor().getMaxDefinitionLevel());
        if (numbers == null) {
            form.writePlain(values, firstValue, endValue, page);
        } else {
            int width = Math.max(1, IntRuns.widthOf(values.count() - 1));
            page.put(width);
            IntRuns.write(numbers, firstValue, endValue, width, page);
        }
        return new Page(
                to - from,
                count(shredded.repetitions, from, to, 0),
                page.size(),
                Codecs.compress(leaf.codec(), page, scratch),
                statistics(firstValue, endValue, to - from));
    }

    private void levels(int @Nullable [] levels, int from, int to, int greatest) {
        if (greatest == 0) {
            return;
        }
        int start = page.size();
        page.putInt(0);
        if (levels == null) {
            IntRuns.writeRun(greatest, to - from, IntRuns.widthOf(greatest), page);
        } else {
            IntRuns.write(levels, from, to, IntRuns.widthOf(greatest), page);
        }
        ByteSink.setInt(page.array(), start, page.size() - start - 4);
    }

    private Statistics<?> statistics(int from, int to, int entries) {
        if (!hasBounds) {
            return Statistics.getBuilderForReading(leaf.descriptor().getPrimitiveType())
                    .build();
        }
        Statistics<?> statistics = Statistics.createStats(leaf.descriptor().getPrimitiveType());
        statistics.incrementNumNulls(entries - (to - from));
        if (to > from) {
            for (int at : extremes(from, to)) {
                form.addTo(statistics, values, at);
            }
        }
        return statistics;
    }

    /** The positions in {@link #values} of the least and the greatest of a page's values. */
    private int[] extremes(int from, int to) {
        if (numbers == null) {
            return extremes(null, from, to);
        }
        if (to - from == numbers.length) {
            return extremes(null, 0, values.count());
        }
        boolean[] used = new boolean[values.count()];
        for (int i = from; i < to; i++) {
            used[numbers[i]] = true;
        }
        return extremes(used, 0, used.length);
    }

    private int[] extremes(boolean @Nullable [] used, int from, int to) {
        int least = from;
        while (used != null && !used[least]) {
            least++;
        }
        int greatest = least;
        if (values instanceof Longs longs
                && !(leaf.type() instanceof FloatType)
                && !(leaf.type() instanceof IntType integer && integer.exceedsLong())) {
            for (int at = least + 1; at < to; at++) {
                if (longs.get(at) < longs.get(least) && (used == null || used[at])) {
                    least = at;
                }
                if (longs.get(at) > longs.get(greatest) && (used == null || used[at])) {
                    greatest = at;
                }
            }
            return new int[] {least, greatest};
        }
        Ordering ordering = Ordering.of(leaf.type());
        for (int at = least + 1; at < to; at++) {
            if (used == null || used[at]) {
                if (ordering.compare(values, at, values, greatest) > 0) {
                    greatest = at;
                } else if (ordering.compare(values, at, values, least) < 0) {
                    least = at;
                }
            }
        }
        return new int[] {least, greatest};
    }
}
