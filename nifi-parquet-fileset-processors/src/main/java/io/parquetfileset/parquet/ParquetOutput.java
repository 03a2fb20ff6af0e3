package io.parquetfileset.parquet;

import static java.util.Objects.requireNonNullElse;

import io.parquetfileset.rows.ByteSink;
import io.parquetfileset.schema.SchemaJson;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.PositionOutputStream;
import shaded.parquet.org.apache.thrift.TBase;
import shaded.parquet.org.apache.thrift.TException;
import shaded.parquet.org.apache.thrift.protocol.TCompactProtocol;
import shaded.parquet.org.apache.thrift.transport.TIOStreamTransport;

/** Writes encoded row groups, their indexes and a footer to a stream, which it does not close. */
public final class ParquetOutput {
    /** Keeps a footer small enough for every reader, where the rows can go on in another file. */
    private static final int MAX_CHUNKS = 40_000;

    /** parquet-java keeps about a kilobyte for each chunk until it writes a footer, so after these a new writer goes on. */
    private static final int CHUNKS_A_WRITER = 10_000;

    private static final int TRUNCATED_STATISTIC = 64;

    private final FileLayout layout;
    private final Sink sink;
    private ParquetFileWriter writer;

    /** The footer's row groups, in Thrift's compact form, of earlier writers. */
    private final List<byte[]> earlierGroups = new ArrayList<>();

    private long earlierBytes;
    private long metadataBytes;
    private long rows;
    private long chunks;
    private long writerChunks;

    public ParquetOutput(FileLayout layout, OutputStream out) throws IOException {
        this.layout = layout;
        sink = new Sink(out);
        writer = startWriter();
    }

    private ParquetFileWriter startWriter() throws IOException {
        ParquetFileWriter started = new ParquetFileWriter(
                sink,
                layout.message,
                ParquetFileWriter.Mode.CREATE,
                layout.options.rowGroupBytes(),
                0,
                TRUNCATED_STATISTIC,
                TRUNCATED_STATISTIC,
                true);
        started.start();
        return started;
    }

    /** Leaves the indexes of the groups so far in the file, and keeps their part of the footer for the end. */
    private void changeWriter() throws IOException {
        for (RowGroup group : takeFooter(Map.of()).row_groups) {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            try {
                group.write(new TCompactProtocol(new TIOStreamTransport(bytes)));
            } catch (TException e) {
                throw new IOException(e);
            }
            earlierGroups.add(bytes.toByteArray());
            earlierBytes += bytes.size();
        }
        if (earlierBytes > Limits.FOOTER_BYTES) {
            throw Limits.exceeded("The footer of the new file", earlierBytes, Limits.FOOTER_BYTES);
        }
        sink.drain();
        writer = startWriter();
        // It takes itself for the start of a file, and asks where it is before each group.
        sink.pending.resize(0);
        writerChunks = 0;
    }

    /** At most the bytes of a file without row groups. */
    static long overhead(FileLayout layout) {
        return 1024 + 100L * layout.leafCount();
    }

    /** The footer entries of a file that WriteParquetPartitioned makes: see docs/stored-formats.md. */
    public static Map<String, String> entries(String commit, Footer.WriterEntries writerEntries) {
        Map<String, String> entries =
                new TreeMap<>(Map.of(Footer.VERSION_KEY, Integer.toString(Footer.VERSION), Footer.COMMIT_KEY, commit));
        if (writerEntries.partitionColumns().size() > 0) {
            entries.put(
                    Footer.PARTITIONS_KEY,
                    SchemaJson.write(writerEntries.partitionColumns()).toString());
        }
        if (writerEntries.load() != null) {
            entries.put(Footer.LOAD_KEY, writerEntries.load());
            entries.put(Footer.BEGAN_KEY, Long.toString(writerEntries.loadBegan()));
        }
        if (writerEntries.namedByColumn()) {
            entries.put(Footer.NAMED_KEY, "true");
        }
        return entries;
    }

    public boolean hasRoomFor(EncodedGroup group) {
        return chunks + group.chunks.size() <= MAX_CHUNKS
                && sink.getPos() + metadataBytes + overhead(layout) + group.bytes + group.metadataBytes
                        <= layout.options.fileBytes();
    }

    public void write(EncodedGroup group) throws IOException {
        if (writerChunks >= CHUNKS_A_WRITER) {
            changeWriter();
        }
        writerChunks += group.chunks.size();
        writer.startBlock(group.rows);
        for (ChunkEncoder.Chunk chunk : group.chunks) {
            writer.startColumn(
                    chunk.leaf().descriptor(), chunk.entries(), chunk.leaf().codec());
            if (chunk.dictionary() != null) {
                DictionaryPage dictionary = chunk.dictionary();
                writer.writeDictionaryPage(
                        layout.options.forOlderReaders()
                                ? new DictionaryPage(
                                        dictionary.getBytes(),
                                        dictionary.getUncompressedSize(),
                                        dictionary.getDictionarySize(),
                                        dictionaryEncoding())
                                : dictionary);
            }
            for (ChunkEncoder.Page page : chunk.pages()) {
                writer.writeDataPage(
                        page.entries(),
                        page.uncompressedBytes(),
                        BytesInput.from(page.bytes()),
                        page.statistics(),
                        page.rows(),
                        Encoding.RLE,
                        Encoding.RLE,
                        chunk.dictionary() == null ? Encoding.PLAIN : dictionaryEncoding());
            }
            if (chunk.bloomFilter() != null) {
                writer.addBloomFilterForPath(
                        ColumnPath.get(chunk.leaf().descriptor().getPath()), chunk.bloomFilter());
            }
            writer.endColumn();
        }
        writer.endBlock();
        metadataBytes += group.metadataBytes;
        rows += group.rows;
        chunks += group.chunks.size();
    }

    @SuppressWarnings("deprecation") // The two differ in their name alone.
    private Encoding dictionaryEncoding() {
        return layout.options.forOlderReaders() ? Encoding.PLAIN_DICTIONARY : Encoding.RLE_DICTIONARY;
    }

    public void finish(Map<String, String> entries) throws IOException {
        if (layout.sortingColumns.isEmpty() && layout.exactSchema == null && earlierGroups.isEmpty()) {
            sink.holdAll = true;
            writer.end(entries);
        } else {
            writeAmended(takeFooter(entries));
        }
        sink.drain();
    }

    /** Ends the writer, and takes its footer back out of the file. */
    private FileMetaData takeFooter(Map<String, String> entries) throws IOException {
        sink.holdAll = true;
        writer.end(entries);
        sink.holdAll = false;
        ByteSink tail = sink.pending;
        int length = ByteSink.getInt(tail.array(), tail.size() - 8);
        int start = tail.size() - 8 - length;
        FileMetaData footer = parse(new Slice(tail.array(), start, start + length), new FileMetaData());
        tail.resize(start);
        return footer;
    }

    /** parquet-java's writer cannot state the order of the rows, and has its own ideas of annotations. */
    private void writeAmended(FileMetaData footer) throws IOException {
        List<RowGroup> last = footer.row_groups;
        footer.setSchema(requireNonNullElse(layout.exactSchema, footer.schema));
        footer.setNum_rows(rows);
        // Each is parsed only as it is written.
        footer.setRow_groups(new AbstractList<>() {
            @Override
            public int size() {
                return earlierGroups.size() + last.size();
            }

            @Override
            public RowGroup get(int index) {
                RowGroup group = index < earlierGroups.size()
                        ? parse(new Slice(earlierGroups.get(index), 0, earlierGroups.get(index).length), new RowGroup())
                        : last.get(index - earlierGroups.size());
                group.setOrdinal((short) index).setOrdinalIsSet(index <= Short.MAX_VALUE);
                return layout.sortingColumns.isEmpty() ? group : group.setSorting_columns(layout.sortingColumns);
            }
        });
        long start = sink.getPos();
        Util.writeFileMetaData(footer, sink.stream);
        sink.pending.putInt((int) (sink.getPos() - start));
        sink.pending.put(ParquetFileWriter.MAGIC);
    }

    private static <T extends TBase<?, ?>> T parse(Slice bytes, T into) {
        try {
            if (new Thrift(true).parse(bytes, into) < 0) {
                throw new IllegalStateException("The new footer is cut short");
            }
        } catch (TException e) {
            throw new IllegalStateException(e);
        }
        return into;
    }

    /** Collects the writer's many small writes, and passes on large pages as they are. */
    private static final class Sink implements OutputFile {
        private static final int BUFFER_BYTES = 48 << 10;

        private final OutputStream out;
        private final ByteSink pending = new ByteSink(BUFFER_BYTES);
        private long drained;
        private boolean holdAll;
        private final PositionOutputStream stream = new PositionOutputStream() {
            @Override
            public long getPos() {
                return Sink.this.getPos();
            }

            @Override
            public void write(int value) {
                pending.put(value);
            }

            @Override
            public void write(byte[] bytes, int start, int length) throws IOException {
                if (length == 1 && (holdAll || pending.size() < BUFFER_BYTES)) {
                    pending.put(bytes[start]);
                } else if (length >= BUFFER_BYTES && !holdAll) {
                    drain();
                    out.write(bytes, start, length);
                    drained += length;
                } else {
                    if (!holdAll && pending.size() + length > BUFFER_BYTES) {
                        drain();
                    }
                    pending.put(bytes, start, length);
                }
            }
        };

        Sink(OutputStream out) {
            this.out = out;
        }

        long getPos() {
            return drained + pending.size();
        }

        void drain() throws IOException {
            out.write(pending.array(), 0, pending.size());
            drained += pending.size();
            pending.resize(0);
        }

        @Override
        public PositionOutputStream create(long blockSize) {
            return stream;
        }

        @Override
        public PositionOutputStream createOrOverwrite(long blockSize) {
            return stream;
        }

        @Override
        public boolean supportsBlockSize() {
            return false;
        }

        @Override
        public long defaultBlockSize() {
            return 0;
        }
    }
}
