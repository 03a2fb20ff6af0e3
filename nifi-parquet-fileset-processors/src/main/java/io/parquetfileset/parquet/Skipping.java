package io.parquetfileset.parquet;

import static java.util.Objects.requireNonNull;

import io.parquetfileset.filter.BoundFilter;
import io.parquetfileset.filter.RowRanges;
import io.parquetfileset.rows.ByteSink;
import io.parquetfileset.rows.Bytes;
import io.parquetfileset.rows.Cast;
import io.parquetfileset.rows.Fitting;
import io.parquetfileset.rows.Longs;
import io.parquetfileset.rows.Ordering;
import io.parquetfileset.rows.UnfitException;
import io.parquetfileset.rows.Values;
import io.parquetfileset.rows.Vector;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.BoolType;
import io.parquetfileset.schema.ColumnType.FloatType;
import io.parquetfileset.schema.ColumnType.IntType;
import io.parquetfileset.schema.ColumnType.NullType;
import io.parquetfileset.schema.ColumnType.TextType;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.parquet.CorruptStatistics;
import org.apache.parquet.column.values.bloomfilter.BlockSplitBloomFilter;
import org.apache.parquet.column.values.bloomfilter.BloomFilter;
import org.apache.parquet.format.BloomFilterHeader;
import org.apache.parquet.format.ColumnIndex;
import org.apache.parquet.format.PageLocation;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.Util;
import org.apache.parquet.io.api.Binary;
import org.jspecify.annotations.Nullable;

/** Finds the rows of a row group that might satisfy a test. Evidence that is missing or in doubt rules nothing out. */
public final class Skipping {
    /** Below this, reading the rows costs no more than reading the indexes. */
    private static final int WORTH_INDEXES = 1000;

    private final RowGroupReader reader;
    private final Footer footer;
    private final ParquetInput input;
    private final ZoneId zone;
    private final long rows;
    private final Map<Integer, Optional<Values>> dictionaries = new HashMap<>();
    private final Map<Integer, BloomFilter> bloomFilters = new HashMap<>();

    Skipping(RowGroupReader reader, Footer footer, int group, ParquetInput input, ZoneId zone) {
        this.reader = reader;
        this.footer = footer;
        this.input = input;
        this.zone = zone;
        rows = footer.groups().get(group).rows();
    }

    public boolean hasUsefulIndexes() {
        return rows >= WORTH_INDEXES;
    }

    /** {@code column} is the test's column in the file's schema. Without {@code fetch}, only the footer is asked. */
    public RowRanges mightMatch(BoundFilter.Leaf test, int column, boolean fetch) throws IOException {
        Node node = footer.layout.column(column);
        for (String name : test.field().names().subList(1, test.field().names().size())) {
            int index =
                    node instanceof Node.Struct struct ? struct.type().names().indexOf(name) : -1;
            if (index < 0) {
                return RowRanges.all(rows);
            }
            node = ((Node.Struct) node).fields().get(index);
        }
        if (!(node instanceof Node.Leaf leaf) || leaf.type() instanceof NullType) {
            return RowRanges.all(rows);
        }
        try {
            return mightMatch(test, leaf, fetch);
        } catch (RuntimeException e) {
            throw Limits.corrupt("the statistics or indexes of column [" + leaf.element().name + "] make no sense", e);
        }
    }

    private RowRanges mightMatch(BoundFilter.Leaf test, Node.Leaf leaf, boolean fetch) throws IOException {
        if (!byStatistics(test, leaf)) {
            return RowRanges.NONE;
        }
        if (!fetch) {
            return RowRanges.all(rows);
        }
        RowRanges pages = byPages(test, leaf);
        return pages.count() == 0 || test.acceptsNull() || byMembers(test, leaf) ? pages : RowRanges.NONE;
    }

    private boolean byStatistics(BoundFilter.Leaf test, Node.Leaf leaf) {
        Statistics known = reader.chunk(leaf).statistics();
        if (known == null) {
            return true;
        }
        boolean current = known.min_value != null && known.max_value != null;
        // The old fields were ordered as signed, which is right only for signed numbers.
        boolean oldAreRight = !Values.heldAsBytes(leaf.type())
                && ValueDecoder.empty(leaf.element(), 0, 0) instanceof Longs
                && !(leaf.type() instanceof IntType integer && !integer.signed());
        return byBounds(
                test,
                leaf,
                current ? known.min_value : oldAreRight ? known.min : null,
                current ? known.max_value : known.max,
                known.isSetNull_count() ? known.null_count : -1,
                rows,
                known.isSetNan_count() && known.nan_count == 0);
    }

    private RowRanges byPages(BoundFilter.Leaf test, Node.Leaf leaf) throws IOException {
        Footer.Extent extent = reader.chunk(leaf).columnIndex();
        List<PageLocation> pages = extent.length() > 0 ? reader.locations(leaf) : null;
        if (pages == null || pages.size() == 1) {
            return RowRanges.all(rows);
        }
        ColumnIndex index = new ColumnIndex();
        if (!input.parse(extent, index)
                || Stream.of(index.null_pages, index.min_values, index.max_values, index.null_counts, index.nan_counts)
                        .anyMatch(list -> list != null && list.size() != pages.size())) {
            return RowRanges.all(rows);
        }
        LongStream.Builder edges = LongStream.builder();
        for (int i = 0; i < pages.size(); i++) {
            long first = pages.get(i).first_row_index;
            long end = reader.endRow(pages, i);
            boolean noBounds = index.null_pages.get(i);
            boolean contradictory = noBounds && index.isSetNull_counts() && index.null_counts.get(i) != end - first;
            if (contradictory
                    || byBounds(
                            test,
                            leaf,
                            noBounds ? null : index.min_values.get(i),
                            index.max_values.get(i),
                            index.isSetNull_counts() ? index.null_counts.get(i) : -1,
                            end - first,
                            index.isSetNan_counts() && index.nan_counts.get(i) == 0)) {
                edges.add(first).add(end);
            }
        }
        return new RowRanges(edges.build().toArray());
    }

    /** {@code nulls} is negative where it is not known. */
    private boolean byBounds(
            BoundFilter.Leaf test,
            Node.Leaf leaf,
            @Nullable ByteBuffer min,
            @Nullable ByteBuffer max,
            long nulls,
            long count,
            boolean noNaN) {
        if (test.acceptsNull() && (nulls != 0 || footer.faults.undercountsNulls())) {
            return true;
        }
        if (nulls >= count) {
            // Nothing but nulls, unless the count, the column's type or a bound says otherwise.
            return nulls > count || leaf.levels().defined() == 0 || (max != null && max.hasRemaining() && min != null);
        }
        // Numbers that a table calls text, or the reverse, are in another order.
        boolean sameOrder =
                ordered(leaf) && leaf.type() instanceof TextType == test.field().type() instanceof TextType;
        Values bounds = min == null || max == null || !sameOrder
                ? null
                : bounds(leaf, min, max, test.field().type());
        if (bounds == null) {
            return !test.acceptsNull();
        }
        // Writers leave NaN out of the bounds.
        boolean mayHideNaN = leaf.type() instanceof FloatType && !noNaN;
        return test.test().mightAcceptWithin(bounds)
                || (mayHideNaN && test.acceptsAny(Fitting.single(test.field().type(), Double.NaN, zone)));
    }

    private boolean ordered(Node.Leaf leaf) {
        boolean orderKnown = footer.orders == null
                || (leaf.index() < footer.orders.size()
                        && footer.orders.get(leaf.index()).getSetField() != null);
        return leaf.conversion().ordered()
                && orderKnown
                && !footer.faults.misstatesBounds(leaf, reader.chunk(leaf))
                && !CorruptStatistics.shouldIgnoreStatistics(
                        footer.createdBy,
                        ValueDecoder.descriptor(leaf).getPrimitiveType().getPrimitiveTypeName());
    }

    private @Nullable Values bounds(Node.Leaf leaf, ByteBuffer min, ByteBuffer max, ColumnType as) {
        SchemaElement element = leaf.element();
        Values stored = ValueDecoder.empty(element, 2, 32);
        for (ByteBuffer bound : List.of(min, max)) {
            byte[] bytes = new byte[bound.remaining() + ByteSink.SLACK];
            bound.get(bound.position(), bytes, 0, bound.remaining());
            if (element.type == Type.BYTE_ARRAY) {
                ((Bytes) stored).addPadded(bytes, 0, bound.remaining());
            } else if (bound.remaining() != ValueDecoder.Plain.width(element)) {
                return null;
            } else if (element.type == Type.BOOLEAN) {
                ((Longs) stored).add(bytes[0] & 1);
            } else {
                new ValueDecoder.Plain(element, new Slice(bytes, 0, bound.remaining())).read(stored, 1);
            }
        }
        try {
            Values bounds = Cast.between(leaf.type(), as, zone)
                    .apply(new Vector(leaf.conversion().convert().apply(stored)))
                    .values();
            boolean holdsNaN = as instanceof FloatType
                    && (Double.isNaN(Double.longBitsToDouble(((Longs) bounds).get(0)))
                            || Double.isNaN(Double.longBitsToDouble(((Longs) bounds).get(1))));
            return holdsNaN || Ordering.of(as).compare(bounds, 0, bounds, 1) > 0 ? null : bounds;
        } catch (UnfitException | ArithmeticException e) {
            return null;
        }
    }

    /** Asks the Bloom filter, else the dictionary, whether any accepted value is there at all. */
    private boolean byMembers(BoundFilter.Leaf test, Node.Leaf leaf) throws IOException {
        Footer.Chunk chunk = reader.chunk(leaf);
        Cast cast = Cast.between(leaf.type(), test.field().type(), zone);
        List<Values> points = test.test().points();
        // The two zeros and the NaNs of a float are equal but hash apart.
        if (points != null
                && chunk.bloomFilter().offset() > 0
                && cast.equals(Cast.NONE)
                && leaf.conversion().verbatim()
                && !(leaf.type() instanceof FloatType || leaf.type() instanceof BoolType)) {
            BloomFilter bloom = bloomFilter(leaf);
            if (bloom != null) {
                return points.stream().anyMatch(point -> bloom.findHash(hash(bloom, leaf.element().type, point)));
            }
        }
        Values dictionary = chunk.dictionaryOnly() ? dictionary(leaf) : null;
        return dictionary == null || test.acceptsAny(cast.apply(new Vector(dictionary)));
    }

    private static long hash(BloomFilter bloom, Type physical, Values point) {
        if (point instanceof Bytes bytes) {
            return bloom.hash(Binary.fromConstantByteArray(bytes.copy(0)));
        }
        return physical == Type.INT32 ? bloom.hash((int) ((Longs) point).get(0)) : bloom.hash(((Longs) point).get(0));
    }

    private @Nullable BloomFilter bloomFilter(Node.Leaf leaf) throws IOException {
        if (!bloomFilters.containsKey(leaf.index())) {
            long offset = reader.chunk(leaf).bloomFilter().offset();
            if (offset >= input.size()) {
                return null;
            }
            Slice head = input.read(offset, Math.min(128, input.size() - offset));
            InputStream stream = head.stream();
            BloomFilterHeader header;
            try {
                header = Util.readBloomFilterHeader(stream);
            } catch (IOException notAHeader) {
                return null;
            }
            Footer.Extent extent = new Footer.Extent(offset + head.length() - stream.available(), header.numBytes);
            int statedLength = reader.chunk(leaf).bloomFilter().length();
            if (!header.algorithm.isSetBLOCK()
                    || !header.hash.isSetXXHASH()
                    || !header.compression.isSetUNCOMPRESSED()
                    || header.numBytes % 32 != 0
                    || header.numBytes > BlockSplitBloomFilter.UPPER_BOUND_BYTES
                    || !input.holds(extent)
                    || (statedLength != 0 && offset + statedLength != extent.offset() + extent.length())) {
                return null;
            }
            Slice bits = input.read(extent.offset(), extent.length());
            bloomFilters.put(
                    leaf.index(),
                    new BlockSplitBloomFilter(Arrays.copyOfRange(bits.array(), bits.start(), bits.end())));
        }
        return bloomFilters.get(leaf.index());
    }

    private @Nullable Values dictionary(Node.Leaf leaf) throws IOException {
        if (!dictionaries.containsKey(leaf.index())) {
            Footer.Chunk chunk = reader.chunk(leaf);
            Pages pages = new Pages(
                    leaf,
                    chunk,
                    input,
                    List.of(new ParquetInput.Span(chunk.start(), chunk.start() + chunk.bytes())),
                    4096,
                    null,
                    reader.pageGroup());
            pages.loadDictionary();
            dictionaries.put(leaf.index(), Optional.ofNullable(pages.dictionary()));
            pages.release();
        }
        return requireNonNull(dictionaries.get(leaf.index())).orElse(null);
    }
}
