package io.parquetfileset.parquet;

import io.parquetfileset.rows.ByteSink;
import io.parquetfileset.rows.Values;
import io.parquetfileset.schema.FileSetException;
import java.io.IOException;
import java.util.List;
import java.util.zip.CRC32;
import org.apache.parquet.column.ValuesType;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageLocation;
import org.apache.parquet.format.PageType;
import org.jspecify.annotations.Nullable;
import shaded.parquet.org.apache.thrift.TException;

/** The pages of one column chunk: checked, decompressed, and passed over where their rows are not wanted. */
final class Pages {
    /** A data page. Its readers are null where that level is always 0. */
    record Page(
            int entries,
            @Nullable RunLengthInts repetitions,
            @Nullable RunLengthInts definitions,
            Encoding encoding,
            Slice values) {}

    /** What the columns of one row group share. */
    static final class Group {
        private final Thrift headers = new Thrift(false);
        private final long rows;
        private final WriterFaults faults;
        private final GroupMemory memory;

        Group(long rows, WriterFaults faults, GroupMemory memory) {
            this.memory = memory;
            this.rows = rows;
            this.faults = faults;
        }
    }

    /** A header can hold two values of any length, as its statistics. */
    private static final long MAX_HEADER_BYTES = Limits.FOOTER_BYTES;

    private static final byte[] NO_BYTES = {};

    /** A buffer beyond this is not kept for the next page. */
    static final int LARGE_BUFFER = 4 << 20;

    /** A generous guess at what an entry of a dictionary takes once it is printed, besides its own bytes. */
    private static final int PRINTED_ENTRY = 32;

    private final Node.Leaf leaf;
    private final Footer.Chunk chunk;
    private final ChunkBytes bytes;
    private final @Nullable List<PageLocation> locations;
    private final Group group;
    private byte[] buffer = NO_BYTES;
    private @Nullable Values dictionary;
    private @Nullable PageHeader peeked;
    private long entriesLeft;
    private int nextPage;
    private long held;

    /** The first of {@code spans}, which are the bytes that are wanted, starts where the chunk does. */
    Pages(
            Node.Leaf leaf,
            Footer.Chunk chunk,
            ParquetInput input,
            List<ParquetInput.Span> spans,
            int readAhead,
            @Nullable List<PageLocation> locations,
            Group group) {
        this.leaf = leaf;
        this.chunk = chunk;
        bytes = new ChunkBytes(input, spans, readAhead, this::hold);
        this.locations = locations;
        this.group = group;
        entriesLeft = chunk.values();
    }

    long rows() {
        return group.rows;
    }

    long held() {
        return held;
    }

    /** For pages that will not be used again. */
    void release() {
        group.memory.release(held);
        held = 0;
    }

    /** Whether the next page may go on with the last one's row. */
    boolean rowMayContinue() {
        return locations == null && entriesLeft > 0;
    }

    /** Whether there are pages with values that have been neither read nor passed over. */
    boolean hasMore() {
        return locations == null ? entriesLeft > 0 : nextPage < locations.size();
    }

    @Nullable
    Values dictionary() {
        return dictionary;
    }

    /** Reads the dictionary, if the chunk has one, and no data page. */
    void loadDictionary() throws IOException {
        boolean hasOne = locations == null || bytes.position() < locations.getFirst().offset;
        if (nextPage == 0 && dictionary == null && peeked == null && hasOne) {
            PageHeader header = readHeader();
            if (header.type == PageType.DICTIONARY_PAGE) {
                readDictionary(header);
            } else {
                peeked = header;
            }
        }
    }

    /** Between pages, at row {@code row}: drops the pages that end by {@code target}, and returns the row reached. */
    long skip(long row, long target) throws IOException {
        if (locations != null) {
            int page = nextPage;
            while (page + 1 < locations.size() && locations.get(page + 1).first_row_index <= target) {
                page++;
            }
            if (page == nextPage) {
                return row;
            }
            loadDictionary();
            peeked = null;
            nextPage = page;
            bytes.seek(locations.get(page).offset);
            return locations.get(page).first_row_index;
        }
        long reached = row;
        boolean chained = chunk.sharesPrefixes() && group.faults.carriesPrefixes();
        while (leaf.levels().repetition() == 0 && !chained && reached + entries(peek()) <= target) {
            PageHeader header = takeHeader();
            reached += entries(header);
            bytes.seek(bytes.position() + header.compressed_page_size);
        }
        return reached;
    }

    Page next() throws IOException {
        Page page = open(takeHeader());

        if (locations != null) {
            long end = nextPage < locations.size() ? locations.get(nextPage).first_row_index : group.rows;
            int rows = page.repetitions() == null
                    ? page.entries()
                    : page.repetitions().rowsStarted(page.entries());
            if (rows != end - locations.get(nextPage - 1).first_row_index) {
                throw Limits.corrupt("the page index of column [" + leaf.element().name + "] contradicts its pages");
            }
        }
        return page;
    }

    private Page open(PageHeader header) throws IOException {
        int entries = entries(header);
        Slice body = body(header);
        int repetition = leaf.levels().repetition();
        int definition = leaf.levels().defined();
        if (header.type == PageType.DATA_PAGE_V2) {
            DataPageHeaderV2 v2 = header.data_page_header_v2;
            long levelBytes = (long) v2.repetition_levels_byte_length + v2.definition_levels_byte_length;
            Slice values = body.from(levelBytes);
            return new Page(
                    entries,
                    PageLevels.runs(body.range(0, v2.repetition_levels_byte_length), repetition),
                    PageLevels.runs(
                            body.range(v2.repetition_levels_byte_length, v2.definition_levels_byte_length), definition),
                    v2.encoding,
                    v2.is_compressed
                            ? decompressed(values, (int) (header.uncompressed_page_size - levelBytes))
                            : values);
        }
        DataPageHeader v1 = header.data_page_header;
        Slice data = decompressed(body, header.uncompressed_page_size);
        if (chunk.codec() != CompressionCodec.UNCOMPRESSED) {
            bytes.trim();
        }
        Slice afterRepetitions = data.from(PageLevels.length(data, v1.repetition_level_encoding, repetition, entries));
        return new Page(
                entries,
                PageLevels.read(
                        leaf, data, v1.repetition_level_encoding, repetition, entries, ValuesType.REPETITION_LEVEL),
                PageLevels.read(
                        leaf,
                        afterRepetitions,
                        v1.definition_level_encoding,
                        definition,
                        entries,
                        ValuesType.DEFINITION_LEVEL),
                v1.encoding,
                afterRepetitions.from(
                        PageLevels.length(afterRepetitions, v1.definition_level_encoding, definition, entries)));
    }

    private PageHeader takeHeader() throws IOException {
        PageHeader header = peek();
        peeked = null;
        nextPage++;
        entriesLeft -= entries(header);
        if (entriesLeft < 0) {
            throw Limits.corrupt("column [" + leaf.element().name + "] has more values than its footer says");
        }
        return header;
    }

    private PageHeader peek() throws IOException {
        if (locations == null ? entriesLeft <= 0 : nextPage >= locations.size()) {
            throw Limits.corrupt("column [" + leaf.element().name + "] has fewer rows than its row group");
        }
        while (peeked == null) {
            PageHeader header = readHeader();
            switch (header.type) {
                case DICTIONARY_PAGE -> readDictionary(header);
                case INDEX_PAGE -> bytes.seek(bytes.position() + header.compressed_page_size);
                case DATA_PAGE, DATA_PAGE_V2 -> peeked = header;
            }
        }
        return peeked;
    }

    private PageHeader readHeader() throws IOException {
        PageHeader header = parseHeader();
        if (header.compressed_page_size < 0 || header.uncompressed_page_size < 0) {
            throw Limits.corrupt("a page has a negative size");
        }
        return header;
    }

    /** A header does not say how long it is, so more is fetched for as long as it runs past what is at hand. */
    private PageHeader parseHeader() throws IOException {
        long most = Math.min(bytes.leftInFile(), MAX_HEADER_BYTES);
        Slice known = bytes.peek(1);
        while (true) {
            PageHeader header = new PageHeader();
            int length;
            try {
                length = group.headers.parse(known, header);
            } catch (TException | RuntimeException | StackOverflowError e) {
                break;
            }
            if (length >= 0) {
                bytes.seek(bytes.position() + length);
                return header;
            }
            if (known.length() >= most) {
                break;
            }
            known = bytes.peek((int) Math.min(most, 2L * known.length()));
        }
        throw Limits.corrupt("a page header of column [" + leaf.element().name + "] cannot be parsed");
    }

    private static int entries(PageHeader header) {
        int entries = header.type == PageType.DATA_PAGE
                ? (header.isSetData_page_header() ? header.data_page_header.num_values : -1)
                : header.isSetData_page_header_v2() ? header.data_page_header_v2.num_values : -1;
        if (entries < 0) {
            throw Limits.corrupt("a page does not say how many values it has");
        }
        return entries;
    }

    private void readDictionary(PageHeader header) throws IOException {
        Slice data = decompressed(body(header), header.uncompressed_page_size);
        int count = header.isSetDictionary_page_header() ? header.dictionary_page_header.num_values : -1;
        if (count < 0 || count > 8L * data.length() || dictionary != null) {
            throw Limits.corrupt("a dictionary has an impossible size");
        }
        long decoded = data.length() + 4L * count;
        hold(decoded);
        Values stored = ValueDecoder.empty(leaf.element(), count, data.length());
        if (count > 0) {
            ValueDecoder.of(leaf, Encoding.PLAIN, count, data, null).read(stored, count);
        }
        dictionary = leaf.conversion().convert().apply(stored);
        hold(dictionary.weight() - decoded);
        bytes.trim();
        if (buffer.length > LARGE_BUFFER) {
            hold(-buffer.length);
            buffer = NO_BYTES;
        }
        // Whatever is made of a shared dictionary is made of all its entries, which pays only where they repeat.
        boolean repeats = count <= Math.max(256, chunk.values() / 4);
        if (repeats && dictionary.weight() <= LARGE_BUFFER / 2) {
            hold(dictionary.weight() + (long) PRINTED_ENTRY * count);
            dictionary.share();
        }
    }

    private Slice body(PageHeader header) throws IOException {
        long size = Math.max(header.compressed_page_size, header.uncompressed_page_size);
        // Writers' totals are not exact, so they are asked only where believing the header could exhaust the heap.
        if (header.compressed_page_size > bytes.leftInFile()
                || (size > Limits.FOOTER_BYTES && size > Math.max(chunk.bytes(), chunk.uncompressedBytes()))) {
            throw Limits.corrupt("a page of column [" + leaf.element().name + "] is larger than the column");
        }
        if (size > Limits.PAGE_BYTES) {
            throw tooLarge(size);
        }
        Slice body = bytes.take(header.compressed_page_size);
        if (header.isSetCrc()) {
            CRC32 checksum = new CRC32();
            checksum.update(body.array(), body.start(), body.length());
            if ((int) checksum.getValue() != header.crc) {
                throw Limits.corrupt("a page of column [" + leaf.element().name + "] does not match its checksum");
            }
        }
        return body;
    }

    private Slice decompressed(Slice data, int size) throws IOException {
        if (chunk.codec() == CompressionCodec.UNCOMPRESSED || size == 0) {
            return size == 0 ? data.range(0, 0) : data;
        }
        if (size < 0) {
            throw Limits.corrupt("a page has a negative size");
        }
        if (buffer.length < size + ByteSink.SLACK) {
            hold((long) size + ByteSink.SLACK - buffer.length);
            buffer = NO_BYTES;
            buffer = new byte[size + ByteSink.SLACK];
        }
        Codecs.decompress(chunk.codec(), data, buffer, size);
        return new Slice(buffer, 0, size);
    }

    private void hold(long change) throws IOException {
        if (held + change > Limits.PAGE_BYTES) {
            throw tooLarge(held + change);
        }
        held += change;
        if (change > 0) {
            group.memory.hold(change);
        } else {
            group.memory.release(-change);
        }
    }

    private FileSetException tooLarge(long size) {
        return Limits.exceeded("A page of column [" + leaf.element().name + "]", size, Limits.PAGE_BYTES);
    }
}
