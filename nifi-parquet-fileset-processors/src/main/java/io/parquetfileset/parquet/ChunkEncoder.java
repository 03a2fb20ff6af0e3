package io.parquetfileset.parquet;

import io.parquetfileset.rows.Batch;
import io.parquetfileset.rows.ByteSink;
import io.parquetfileset.rows.Bytes;
import io.parquetfileset.rows.Longs;
import io.parquetfileset.rows.Values;
import io.parquetfileset.rows.Vector;
import io.parquetfileset.tasks.StopDeadline;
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

    /** What the columns of a group use in turn, so that a page is made within the processor's cache. */
    record Buffers(ByteSink page, ByteSink compressed, Longs longs, Bytes bytes) {
        Buffers(int rows) {
            this(new ByteSink(8 * Math.min(rows, PAGE_ENTRIES) + 64), new ByteSink(0), new Longs(0), new Bytes(0, 0));
        }
    }

    private final FileLayout.Leaf leaf;
    private final StoredForm form;
    private final Shredded shredded;
    private final @Nullable ChunkDictionary dictionary;
    private final boolean hasBounds;
    private final @Nullable BloomFilter bloom;
    private final Buffers buffers;
    private final ByteSink page;

    /** Where the next value that is stored as it is lies among the pieces. */
    private int piece;

    private int rowInPiece;

    ChunkEncoder(FileLayout.Leaf leaf, List<Batch> batches, int rows, Buffers buffers) {
        this.leaf = leaf;
        this.buffers = buffers;
        page = buffers.page();
        form = new StoredForm(leaf);
        shredded = new Shredded(leaf, batches, rows);
        dictionary = ChunkDictionary.of(leaf.type(), shredded.pieces, shredded.valueCount);
        hasBounds = form.hasBounds(dictionary == null ? shredded.pieces : List.of(new Vector(dictionary.values())));
        bloom = leaf.bloomFilter()
                ? StoredForm.bloomFilter(
                        dictionary == null
                                ? shredded.valueCount
                                : dictionary.values().count())
                : null;
    }

    Chunk encode() throws IOException {
        DictionaryPage dictionaryPage = null;
        long bytes = 0;
        int step = PAGE_ENTRIES;
        if (dictionary != null) {
            page.resize(0);
            writePlain(dictionary.values());
            dictionaryPage = new DictionaryPage(
                    BytesInput.from(compress()),
                    page.size(),
                    dictionary.values().count(),
                    Encoding.PLAIN);
            bytes += dictionaryPage.getCompressedSize();
        } else if (Values.heldAsBytes(leaf.type())) {
            long weight = shredded.pieces.stream().mapToLong(Vector::weight).sum();
            step = Math.clamp((long) PAGE_BYTES * shredded.entries / Math.max(1, weight), 1, PAGE_ENTRIES);
        }
        List<Page> pages = new ArrayList<>();
        int value = 0;
        int from = 0;
        while (from < shredded.entries) {
            StopDeadline.check();
            int to = Math.min(shredded.entries, from + step);
            while (shredded.repetitions != null && to < shredded.entries && shredded.repetitions[to] != 0) {
                to++;
            }
            int defined = to == shredded.entries
                    ? shredded.valueCount - value
                    : count(shredded.definitions, from, to, leaf.descriptor().getMaxDefinitionLevel());
            pages.add(page(from, to, value, value + defined));
            bytes += pages.getLast().bytes().length;
            value += defined;
            from = to;
        }
        return new Chunk(leaf, shredded.entries, dictionaryPage, pages, bloom, bytes + 40L * (pages.size() + 1));
    }

    private static int count(int @Nullable [] levels, int from, int to, int level) {
        return levels == null ? to - from : RunLengthInts.count(levels, from, to, level);
    }

    private Page page(int from, int to, int firstValue, int endValue) throws IOException {
        page.resize(0);
        levels(shredded.repetitions, from, to, leaf.descriptor().getMaxRepetitionLevel());
        levels(shredded.definitions, from, to, leaf.descriptor().getMaxDefinitionLevel());
        Vector held;
        if (dictionary == null) {
            held = new Vector(nextValues(endValue - firstValue));
            writePlain(held.values());
        } else {
            int width = Math.max(1, RunLengthInts.widthOf(dictionary.values().count() - 1));
            page.put(width);
            RunLengthInts.write(dictionary.numbers(), firstValue, endValue, width, page);
            held = endValue - firstValue == shredded.valueCount
                    ? new Vector(dictionary.values())
                    : dictionary.entriesUsed(firstValue, endValue);
        }
        return new Page(
                to - from,
                count(shredded.repetitions, from, to, 0),
                page.size(),
                compress(),
                hasBounds ? form.statistics(held, to - from - (endValue - firstValue)) : form.noStatistics());
    }

    private Values nextValues(int count) {
        Values values = Values.heldAsBytes(leaf.type()) ? buffers.bytes() : buffers.longs();
        values.clear();
        while (values.count() < count) {
            Vector source = shredded.pieces.get(piece);
            int end = Math.min(source.size(), rowInPiece + count - values.count());
            values.addAll(source, rowInPiece, end);
            piece += end == source.size() ? 1 : 0;
            rowInPiece = end == source.size() ? 0 : end;
        }
        return values;
    }

    private void writePlain(Values values) {
        form.writePlain(values, page);
        if (bloom != null) {
            form.addTo(bloom, values);
        }
    }

    private byte[] compress() throws IOException {
        return Codecs.compress(leaf.codec(), page, buffers.compressed());
    }

    private void levels(int @Nullable [] levels, int from, int to, int greatest) {
        if (greatest == 0) {
            return;
        }
        int start = page.size();
        page.putInt(0);
        if (levels == null) {
            RunLengthInts.writeRun(greatest, to - from, RunLengthInts.widthOf(greatest), page);
        } else {
            RunLengthInts.write(levels, from, to, RunLengthInts.widthOf(greatest), page);
        }
        ByteSink.setInt(page.array(), start, page.size() - start - 4);
    }
}
