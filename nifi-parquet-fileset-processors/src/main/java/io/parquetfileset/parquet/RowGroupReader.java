package io.parquetfileset.parquet;

import static java.util.Objects.requireNonNull;

import io.parquetfileset.filter.RowRanges;
import io.parquetfileset.rows.Batch;
import io.parquetfileset.rows.Lists;
import io.parquetfileset.rows.Structs;
import io.parquetfileset.rows.Vector;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.NullType;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.parquet.format.OffsetIndex;
import org.apache.parquet.format.PageLocation;
import org.jspecify.annotations.Nullable;

/** Reads chosen columns of one row group, front to back. For one thread at a time. */
public final class RowGroupReader {
    /** Up to this, all that is wanted is fetched at once; beyond it, each column streams through its share. */
    private static final int FETCH_BYTES = 16 << 20;

    private static final int BATCH_BYTES = 2 << 20;
    private static final int BATCH_ROWS = 2048;

    /** Keeps a column of a batch in the processor's cache, and below the size that G1 allocates by whole regions. */
    private static final int COLUMN_BYTES = 192 << 10;

    private final Footer footer;
    private final int group;
    private final ParquetInput input;
    private final Map<Integer, List<PageLocation>> locations = new HashMap<>();
    private final GroupMemory memory;
    private final @Nullable LeafBatches[] readers;
    private final List<Node.Leaf> leaves = new ArrayList<>();
    private final Map<Integer, Node> narrowed = new HashMap<>();
    private RowRanges ranges = RowRanges.NONE;
    private BatchCursor batch = new BatchCursor(ranges, 0, 1);

    public RowGroupReader(Footer footer, int group, ParquetInput input, GroupMemory memory) {
        this.memory = memory;
        this.footer = footer;
        this.group = group;
        this.input = input;
        readers = new LeafBatches[footer.layout.leaves().size()];
        if (footer.content != null) {
            input.keep(0, footer.content);
        }
    }

    /** About the heap that reading usually takes, for a group with this many uncompressed bytes. */
    public static long footprint(long uncompressedBytes) {
        return Math.min(2 * uncompressedBytes, FETCH_BYTES);
    }

    /** What the footer and the indexes know about the group's rows. */
    public Skipping skipping(ZoneId zone) {
        return new Skipping(this, footer, group, input, zone);
    }

    Footer.Chunk chunk(Node.Leaf leaf) {
        return footer.chunks[group][leaf.index()];
    }

    private long rows() {
        return footer.groups().get(group).rows();
    }

    /** The leaf's data pages, where the file has an index of them that can be believed. */
    @Nullable
    List<PageLocation> locations(Node.Leaf leaf) throws IOException {
        if (!locations.containsKey(leaf.index())) {
            OffsetIndex index = new OffsetIndex();
            boolean usable = mayUseIndex(leaf)
                    && input.parse(chunk(leaf).offsetIndex(), index)
                    && covers(index.page_locations, chunk(leaf));
            locations.put(leaf.index(), usable ? index.page_locations : List.of());
        }
        List<PageLocation> pages = locations.get(leaf.index());
        return pages == null || pages.isEmpty() ? null : pages;
    }

    private boolean mayUseIndex(Node.Leaf leaf) {
        return input.holds(chunk(leaf).offsetIndex())
                && !(leaf.levels().repetition() > 0 && footer.faults.mayBreakRows())
                && !(chunk(leaf).sharesPrefixes() && footer.faults.carriesPrefixes());
    }

    /** Whether the pages lie end to end up to the chunk's end, and each has some of the group's rows, in order. */
    private boolean covers(List<PageLocation> pages, Footer.Chunk chunk) {
        for (int i = 0; i < pages.size(); i++) {
            PageLocation page = pages.get(i);
            long next = i + 1 < pages.size() ? pages.get(i + 1).offset : chunk.start() + chunk.bytes();
            if (page.compressed_page_size <= 0
                    || page.offset + page.compressed_page_size != next
                    || page.first_row_index >= endRow(pages, i)) {
                return false;
            }
        }
        return !pages.isEmpty() && pages.getFirst().first_row_index == 0 && pages.getFirst().offset >= chunk.start();
    }

    Pages.Group pageGroup() {
        return new Pages.Group(rows(), footer.faults, memory);
    }

    long endRow(List<PageLocation> pages, int page) {
        return page + 1 < pages.size() ? pages.get(page + 1).first_row_index : rows();
    }

    /** Before {@link #select}: reads of this column only the fields that are in {@code type}, which is its own without the others. */
    public void narrow(int column, ColumnType type) {
        if (type instanceof ColumnType.StructType) {
            narrowed.put(column, footer.layout.column(column).narrowedTo(type));
        }
    }

    private Node node(int column) {
        return narrowed.isEmpty()
                ? footer.layout.column(column)
                : narrowed.getOrDefault(column, footer.layout.column(column));
    }

    /** Prepares to read these columns of the file's schema, in these rows alone. */
    public void select(int[] columns, RowRanges wantedRows) throws IOException {
        ranges = wantedRows;
        for (int column : columns) {
            leaves.addAll(node(column).leaves());
        }
        boolean sparse = !ranges.covers(rows());
        if (sparse) {
            input.prefetch(leaves.stream()
                    .filter(this::mayUseIndex)
                    .map(leaf -> chunk(leaf).offsetIndex())
                    .map(index -> new ParquetInput.Span(index.offset(), index.offset() + index.length()))
                    .toList());
        }
        List<ParquetInput.Span> wanted = openLeaves();
        long bytes = 0;
        for (ParquetInput.Span span : wanted) {
            bytes += span.end() - span.start();
        }
        if (bytes <= (input.remote() ? FETCH_BYTES : 400 << 10)) {
            memory.hold(bytes);
            input.prefetch(wanted);
        }
        long widest = 1;
        long uncompressed = 0;
        for (Node.Leaf leaf : leaves) {
            widest = Math.max(widest, chunk(leaf).uncompressedBytes());
            uncompressed += chunk(leaf).uncompressedBytes() + 8 * chunk(leaf).values();
        }
        double share = Math.min((double) BATCH_BYTES / Math.max(1, uncompressed), (double) COLUMN_BYTES / widest);
        batch = new BatchCursor(ranges, 0, Math.clamp((long) (share * rows()), 1, BATCH_ROWS));
    }

    /** Starts each selected leaf at its first page, and returns the bytes that they will want. */
    private List<ParquetInput.Span> openLeaves() throws IOException {
        List<ParquetInput.Span> wanted = new ArrayList<>();
        Pages.Group shared = pageGroup();
        boolean sparse = !ranges.covers(rows());
        for (Node.Leaf leaf : leaves) {
            Footer.Chunk chunk = chunk(leaf);
            List<PageLocation> pages = sparse ? locations(leaf) : null;
            List<ParquetInput.Span> spans = pages == null
                    ? List.of(new ParquetInput.Span(chunk.start(), chunk.start() + chunk.bytes()))
                    : spans(chunk, pages, ranges);
            wanted.addAll(spans);
            int readAhead = Math.clamp(FETCH_BYTES / leaves.size(), 8 << 10, input.remote() ? 8 << 20 : 256 << 10);
            if (readers[leaf.index()] instanceof LeafReader earlier) {
                earlier.release();
            }
            readers[leaf.index()] =
                    new LeafReader(leaf, new Pages(leaf, chunk, input, spans, readAhead, pages, shared), memory);
        }
        return wanted;
    }

    private List<ParquetInput.Span> spans(Footer.Chunk chunk, List<PageLocation> pages, RowRanges ranges) {
        List<ParquetInput.Span> spans = new ArrayList<>(
                List.of(new ParquetInput.Span(chunk.start(), Math.max(chunk.start(), pages.getFirst().offset))));
        for (int i = 0; i < pages.size(); i++) {
            PageLocation page = pages.get(i);
            if (ranges.overlaps(page.first_row_index, endRow(pages, i))) {
                spans.add(new ParquetInput.Span(
                        spans.getLast().end() == page.offset
                                ? spans.removeLast().start()
                                : page.offset,
                        page.offset + page.compressed_page_size));
            }
        }
        return spans;
    }

    /** Makes something of the batch at hand, which has {@code count} rows, by {@link #read}ing its columns. */
    public interface BatchReading {
        /** Null to pass over it. */
        @Nullable
        Batch of(int count) throws IOException;
    }

    /** What is made of the next batch of the selected rows that is not passed over. Null at the end. */
    public @Nullable Batch next(BatchReading reading) throws IOException {
        while (true) {
            boolean more = batch.advance();
            memory.startBatch(batch.count());
            if (!more) {
                return null;
            }
            try {
                if (reading.of(batch.count()) instanceof Batch made) {
                    return made;
                }
            } catch (GroupMemory.HeavyBatch e) {
                shrinkBatches();
            } catch (UncheckedIOException e) {
                throw e.getCause();
            }
        }
    }

    /** Within the row group. */
    public long firstRowOfBatch() {
        return batch.first();
    }

    /** After a {@link GroupMemory.HeavyBatch}: the next batch starts where this one did, and all are smaller from here on. */
    private void shrinkBatches() throws IOException {
        batch = batch.smaller();
        memory.startBatch(1);
        memory.close();
        openLeaves();
    }

    /** The batch's rows of a selected column, which can be read once. */
    public Vector read(int column) throws IOException {
        Vector vector;
        try {
            vector = assemble(node(column));
        } catch (RuntimeException e) {
            throw Limits.corrupt("column [" + footer.schema().name(column) + "] cannot be decoded", e);
        }
        if (vector.size() != batch.count()) {
            throw Limits.corrupt("a column's levels do not add up to its rows");
        }
        return vector;
    }

    /** Reads the leaves below the node, then takes the node's own shape from the levels of the first. */
    private Vector assemble(Node node) throws IOException {
        switch (node) {
            case Node.Leaf leaf -> {
                Vector spread = shape(
                        node,
                        decodeOrSpill(leaf) instanceof Vector values
                                ? values
                                : reader(leaf).read(batch));
                return leaf.type() instanceof NullType ? Vector.nulls(leaf.type(), spread.size()) : spread;
            }
            case Node.Struct struct -> {
                Vector[] fields = new Vector[struct.fields().size()];
                for (int i = 0; i < fields.length; i++) {
                    fields[i] = assemble(struct.fields().get(i));
                    if (fields[i].size() != fields[0].size()) {
                        throw Limits.corrupt("the fields of a struct differ in length");
                    }
                }
                return shape(node, new Vector(new Structs(fields, fields[0].size())));
            }
            case Node.Variant variant -> {
                Vector stored = assemble(variant.stored());
                return stored.with(VariantJson.of(variant.stored().type(), (Structs) stored.values()));
            }
            case Node.Repeated repeated -> {
                return shape(node, new Vector(lists(repeated, assemble(repeated.element()))));
            }
        }
    }

    /** Null for a leaf that is in the spill file, where it moves once a new page of it leaves the group short of memory. */
    private @Nullable Vector decodeOrSpill(Node.Leaf leaf) throws IOException {
        if (!(reader(leaf) instanceof LeafReader decoding)) {
            return null;
        }
        long heldBefore = decoding.held();
        long batchBefore = memory.batchBytes();
        Vector values = decoding.read(batch);
        if (decoding.held() <= heldBefore || !memory.isShort()) {
            return values;
        }
        readers[leaf.index()] = new SpilledLeaf(decoding, values, batch);
        memory.startBatch(batch.count());
        memory.addToBatch(batchBefore);
        decoding.release();
        return null;
    }

    private LeafBatches reader(Node node) {
        return switch (node) {
            case Node.Leaf leaf -> requireNonNull(readers[leaf.index()]);
            case Node.Struct struct -> reader(struct.fields().getFirst());
            case Node.Repeated repeated -> reader(repeated.element());
            case Node.Variant variant -> reader(variant.stored());
        };
    }

    private Lists lists(Node.Repeated node, Vector elements) {
        LeafBatches leaf = reader(node);
        leaf.fillDefinitions();
        Node.Levels own = node.levels();
        int[] offsets = new int[leaf.entries + 1];
        int lists = 0;
        int seen = 0;
        int[] repetitions = leaf.repetitions;
        int[] definitions = leaf.definitions;
        for (int i = 0; i < leaf.entries; i++) {
            offsets[lists] = seen;
            lists += starts(repetitions[i], own.repetition(), definitions[i], own.defined());
            seen += starts(repetitions[i], own.repetition() + 1, definitions[i], own.defined() + 1);
        }
        if (seen != elements.size()) {
            throw Limits.corrupt("a list's levels do not match its elements");
        }
        offsets[lists] = seen;
        return new Lists(offsets, lists, elements);
    }

    /** Puts the nulls in between a node's non-null values. */
    private Vector shape(Node node, Vector values) {
        LeafBatches leaf = reader(node);
        Node.Levels own = node.levels();
        if (leaf.allDefined || own.present() == own.defined()) {
            return values;
        }
        int[] definitions = leaf.definitions;
        // Without lists no entry repeats, and each definition level will do for a repetition level that is low enough.
        int[] repetitions = leaf.repetitions.length > 0 ? leaf.repetitions : definitions;
        int deepest = leaf.repetitions.length > 0 ? own.repetition() : Integer.MAX_VALUE;
        int size = 0;
        int defined = 0;
        for (int i = 0; i < leaf.entries; i++) {
            size += starts(repetitions[i], deepest, definitions[i], own.present());
            defined += starts(repetitions[i], deepest, definitions[i], own.defined());
        }
        if (defined != values.size()) {
            throw Limits.corrupt("a column's levels do not match its values");
        }
        if (defined == size) {
            return values;
        }
        // First the row of each value, so that few values among many nulls cost little.
        int[] rows = new int[defined + 1];
        for (int i = 0, row = 0, next = 0; i < leaf.entries; i++) {
            rows[next] = row;
            row += starts(repetitions[i], deepest, definitions[i], own.present());
            next += starts(repetitions[i], deepest, definitions[i], own.defined());
        }
        int[] positions = new int[size];
        Arrays.fill(positions, Vector.NULL);
        for (int i = 0; i < defined; i++) {
            positions[rows[i]] = values.position(i);
        }
        return new Vector(values.values(), positions, size);
    }

    /** 1 if the repetition level is at most {@code deepest} and the definition level at least {@code least}, without a branch. */
    private static int starts(int repetition, int deepest, int definition, int least) {
        return ~((deepest - repetition) | (definition - least)) >>> 31;
    }
}
