package io.parquetfileset.parquet;

import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.FileSetException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.PageEncodingStats;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Statistics;
import org.jspecify.annotations.Nullable;

/** What a file's footer says, in a form that is far smaller than the parsed original. Immutable. */
public final class Footer {
    static final String VERSION_KEY = "fileset.version";
    static final String PARTITIONS_KEY = "fileset.partition.columns";
    static final String LOAD_KEY = "fileset.load";
    static final String BEGAN_KEY = "fileset.load.began";
    static final String COMMIT_KEY = "fileset.commit";
    static final String NAMED_KEY = "fileset.named.by.column";
    static final int VERSION = 1;

    /**
     * What our writer records in a footer.
     *
     * @param partitionColumns the types of the columns that folders hold
     * @param loadBegan in epoch milliseconds; 0 where it is not known
     * @param namedByColumn whether the file's name, and not only its folder, says which partition it is
     */
    public record WriterEntries(
            StructType partitionColumns, @Nullable String load, long loadBegan, boolean namedByColumn) {}

    /** {@code firstRow} counts from the start of the file; {@code bytes} is compressed. */
    public record Group(long firstRow, long rows, long bytes, long uncompressedBytes) {}

    /** A range of the file, with a length of 0 where it is absent or unknown. */
    record Extent(long offset, int length) {
        static final Extent NONE = new Extent(0, 0);
    }

    record Chunk(
            long start,
            long bytes,
            long uncompressedBytes,
            long values,
            CompressionCodec codec,
            boolean dictionaryOnly,
            boolean sharesPrefixes,
            @Nullable Statistics statistics,
            Extent columnIndex,
            Extent offsetIndex,
            Extent bloomFilter) {}

    final FileSchema layout;
    final Chunk[][] chunks;
    final @Nullable String createdBy;
    final WriterFaults faults;
    final @Nullable List<org.apache.parquet.format.ColumnOrder> orders;
    /** The whole file, where fetching the footer brought it along. */
    final @Nullable Slice content;

    private final List<Group> groups = new ArrayList<>();
    private final WriterEntries writerEntries;
    private final Map<String, String> otherEntries;
    private final @Nullable String commit;
    private final BitSet leavesWithValues = new BitSet();
    private final long weight;

    Footer(
            FileMetaData metadata,
            FileSchema layout,
            WriterEntries writerEntries,
            Map<String, String> entries,
            @Nullable Slice content,
            boolean statistics,
            int length) {
        commit = entries.get(COMMIT_KEY);
        entries.keySet().removeIf(key -> key.startsWith("fileset."));
        otherEntries = Map.copyOf(entries);
        faults = WriterFaults.of(metadata.created_by);
        this.layout = layout;
        this.writerEntries = writerEntries;
        this.content = content;
        createdBy = metadata.created_by;
        orders = metadata.column_orders;
        chunks = new Chunk[metadata.row_groups.size()][];
        long firstRow = 0;
        for (RowGroup group : metadata.row_groups) {
            if (group.columns.size() != layout.leaves().size() || group.num_rows < 0) {
                throw Limits.corrupt("a row group does not match the schema");
            }
            Chunk[] own = new Chunk[group.columns.size()];
            long bytes = 0;
            long uncompressed = 0;
            for (int i = 0; i < own.length; i++) {
                own[i] = chunk(group.columns.get(i), statistics);
                if (mayHaveValues(group.columns.get(i).meta_data)) {
                    leavesWithValues.set(i);
                }
                bytes += own[i].bytes();
                uncompressed += own[i].uncompressedBytes();
            }
            chunks[groups.size()] = own;
            groups.add(new Group(firstRow, group.num_rows, bytes, uncompressed));
            firstRow += group.num_rows;
        }
        long count = (long) chunks.length * layout.leaves().size();
        weight = (statistics ? length + 350 * count : 512 + 170 * count)
                + (content == null ? 0 : content.length())
                + otherEntries.values().stream().mapToInt(String::length).sum();
    }

    private static boolean mayHaveValues(ColumnMetaData data) {
        Statistics known = data.statistics;
        return known == null || known.null_count != data.num_values || known.isSetMin_value() || known.isSetMin();
    }

    /** Fails if the sizes and counts contradict each other or the file, whose pages end at {@code dataEnd}. */
    void requireConsistent(long statedRows, long dataEnd) {
        // Early parquet-rs left the file's own count at 0.
        if (rows() < 0 || (statedRows != 0 && statedRows != rows())) {
            throw Limits.corrupt("its row groups do not add up to its %d rows".formatted(statedRows));
        }
        for (int group = 0; group < chunks.length; group++) {
            long rows = groups.get(group).rows();
            for (Node.Leaf leaf : layout.leaves()) {
                Chunk chunk = chunks[group][leaf.index()];
                boolean inList = leaf.levels().repetition() > 0 && rows > 0;
                if (inList ? chunk.values() < rows : chunk.values() != rows) {
                    throw Limits.corrupt("column [%s] has %d values for %d rows"
                            .formatted(leaf.element().name, chunk.values(), rows));
                }
                if (chunk.bytes() < 0
                        || chunk.uncompressedBytes() < 0
                        || chunk.uncompressedBytes() > 1L << 48
                        || (rows > 0 && (chunk.start() < 4 || chunk.bytes() > dataEnd - chunk.start()))) {
                    throw Limits.corrupt("column [" + leaf.element().name + "] has an impossible place or size");
                }
            }
        }
    }

    private static Chunk chunk(ColumnChunk chunk, boolean statistics) {
        ColumnMetaData data = chunk.meta_data;
        if (data == null) {
            throw Limits.corrupt("a column has no metadata");
        }
        if (chunk.file_path != null && !chunk.file_path.isEmpty()) {
            throw new FileSetException("The file is a summary whose rows lie in other files. Read those instead.");
        }
        boolean dictionaryFirst = data.dictionary_page_offset > 0
                && (data.dictionary_page_offset < data.data_page_offset || data.data_page_offset == 0);
        return new Chunk(
                dictionaryFirst ? data.dictionary_page_offset : data.data_page_offset,
                data.total_compressed_size,
                data.total_uncompressed_size,
                data.num_values,
                data.codec,
                dictionaryOnly(data),
                data.encodings.contains(Encoding.DELTA_BYTE_ARRAY),
                statistics ? data.statistics : null,
                extent(chunk.column_index_offset, chunk.column_index_length),
                extent(chunk.offset_index_offset, chunk.offset_index_length),
                extent(data.bloom_filter_offset, data.bloom_filter_length));
    }

    private static Extent extent(long offset, int length) {
        return offset > 0 ? new Extent(offset, length) : Extent.NONE;
    }

    private static boolean dictionaryOnly(ColumnMetaData data) {
        if (data.encoding_stats == null || data.encoding_stats.isEmpty()) {
            return data.encodings.contains(Encoding.PLAIN_DICTIONARY)
                    && data.encodings.stream()
                            .allMatch(encoding -> encoding == Encoding.PLAIN_DICTIONARY
                                    || encoding == Encoding.RLE
                                    || encoding == Encoding.BIT_PACKED);
        }
        for (PageEncodingStats pages : data.encoding_stats) {
            if (pages.page_type != PageType.DICTIONARY_PAGE
                    && pages.encoding != Encoding.RLE_DICTIONARY
                    && pages.encoding != Encoding.PLAIN_DICTIONARY) {
                return false;
            }
        }
        return true;
    }

    /** The same object for files that were read in a row and have the same schema. */
    public StructType schema() {
        return layout.type();
    }

    public FileSchema storedSchema() {
        return layout;
    }

    /** The identifier of the commit that staged the file, if our writer made it. */
    public @Nullable String commit() {
        return commit;
    }

    /** The entries of other programs. */
    public Map<String, String> otherEntries() {
        return otherEntries;
    }

    /** The leaves of the schema, counted depth first, that are not known to hold only nulls. Not to be changed. */
    public BitSet leavesWithValues() {
        return layout.fullyUnderstood() ? leavesWithValues : layout.inType(leavesWithValues);
    }

    public List<String> columnsWithBloomFilters() {
        return IntStream.range(0, chunks.length == 0 ? 0 : schema().size())
                .filter(column -> layout.column(column).leaves().stream()
                        .anyMatch(leaf -> chunks[0][leaf.index()].bloomFilter().offset() > 0))
                .mapToObj(schema()::name)
                .toList();
    }

    public List<Group> groups() {
        return groups;
    }

    public long rows() {
        return groups.isEmpty()
                ? 0
                : groups.getLast().firstRow() + groups.getLast().rows();
    }

    public WriterEntries writerEntries() {
        return writerEntries;
    }

    /** About the heap that this holds. */
    public long weight() {
        return weight;
    }
}
