package io.parquetfileset.scan;

import static java.util.Objects.requireNonNull;

import io.parquetfileset.filter.BoundFilter;
import io.parquetfileset.filter.RowRanges;
import io.parquetfileset.parquet.Footer;
import io.parquetfileset.parquet.GroupMemory;
import io.parquetfileset.parquet.ParquetInput;
import io.parquetfileset.parquet.RowGroupReader;
import io.parquetfileset.parquet.Skipping;
import io.parquetfileset.rows.Batch;
import io.parquetfileset.rows.Longs;
import io.parquetfileset.rows.UnfitException;
import io.parquetfileset.rows.Vector;
import io.parquetfileset.table.DataFile;
import io.parquetfileset.tasks.Resources;
import io.parquetfileset.tasks.StopSignal;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** The matching rows of one row group, in the run's output schema. */
final class GroupSource {

    private final RunSchema schema;
    private final StopSignal stop;
    private final DataFile file;
    private final Resources resources;
    private final RowGroupReader reader;
    private final RunSchema.Mapping mapping;
    private final @Nullable Vector[] constants;
    private final long firstRow;
    private final long rows;
    private boolean started;
    private @Nullable RoaringBitmap deleted;

    /** Of the last batch's rows, those that were given; null for all. */
    private int @Nullable [] matching;

    GroupSource(
            RunSchema schema,
            DataFile file,
            Footer footer,
            int group,
            ParquetInput input,
            GroupMemory memory,
            Resources resources,
            StopSignal stop) {
        this.file = file;
        this.resources = resources;
        this.schema = schema;
        this.stop = stop;
        reader = new RowGroupReader(footer, group, input, memory);
        mapping = schema.mapping(footer.schema());
        constants = new Vector[mapping.sources().length];
        for (int i = 0; i < constants.length; i++) {
            if (mapping.sources()[i] < 0 && !schema.isRowNumber(i)) {
                constants[i] = schema.constant(i, file);
            }
        }
        firstRow = footer.groups().get(group).firstRow();
        rows = footer.groups().get(group).rows();
    }

    /** Whether the path and the footer show that every row matches. */
    boolean matchesWhole() throws IOException {
        Skipping skipping = reader.skipping(schema.zone);
        return !file.hasDeletes() && schema.filter.mustMatch(leaf -> evidence(leaf, skipping, false));
    }

    /** The number in the file of a row of the last batch. */
    long numberOf(int row) {
        return firstRow + reader.firstRowOfBatch() + (matching == null ? row : matching[row]);
    }

    private void start() throws IOException {
        started = true;
        RowRanges ranges = candidates();
        if (ranges.count() > 0) {
            deleted = file.hasDeletes() ? requireNonNull(file.overlay()).deleted(file, resources) : null;
            for (int i = 0; i < constants.length; i++) {
                if (mapping.sources()[i] >= 0) {
                    reader.narrow(mapping.sources()[i], mapping.read()[i]);
                }
            }
            reader.select(
                    Arrays.stream(mapping.sources())
                            .filter(source -> source >= 0)
                            .toArray(),
                    ranges);
        }
    }

    /** Asks the footer first, and fetches indexes only if it leaves some rows. */
    private RowRanges candidates() throws IOException {
        if (schema.filter.keepsAll()) {
            return RowRanges.all(rows);
        }
        Skipping skipping = reader.skipping(schema.zone);
        RowRanges byFooter = schema.filter.mightMatch(rows, leaf -> evidence(leaf, skipping, false));
        return byFooter.count() == 0 || !skipping.hasUsefulIndexes()
                ? byFooter
                : schema.filter.mightMatch(rows, leaf -> evidence(leaf, skipping, true));
    }

    private RowRanges evidence(BoundFilter.Leaf leaf, Skipping skipping, boolean fetch) throws IOException {
        int column = leaf.field().indexes().getFirst();
        if (mapping.sources()[column] >= 0) {
            return skipping.mightMatch(leaf, mapping.sources()[column], fetch);
        }
        Vector constant = constants[column];
        return constant == null || leaf.field().indexes().size() > 1 || leaf.acceptsAny(constant)
                ? RowRanges.all(rows)
                : RowRanges.NONE;
    }

    /** Null at the end. */
    @Nullable
    Batch next() throws IOException {
        if (!started) {
            start();
        }
        return reader.next(this::read);
    }

    /** The filter's columns are decoded first, and the others only if some row matches. */
    private @Nullable Batch read(int count) {
        stop.check();
        @Nullable Vector[] loaded = new Vector[constants.length];
        IntFunction<Vector> columns = column -> {
            Vector vector = loaded[column] != null ? loaded[column] : load(column, count);
            loaded[column] = vector;
            return vector;
        };
        matching = schema.filter.keepsAll() ? null : schema.filter.select(columns, count);
        long first = firstRow + reader.firstRowOfBatch();
        if (deleted instanceof RoaringBitmap gone && gone.intersects(first, first + count)) {
            matching = (matching == null ? IntStream.range(0, count) : Arrays.stream(matching))
                    .filter(row -> !gone.contains((int) (first + row)))
                    .toArray();
        }
        if (matching != null && matching.length == 0) {
            return null;
        }
        Vector[] output = new Vector[schema.presented.length];
        Arrays.setAll(output, column -> schema.presented[column].apply(schema.chosen[column].in(columns)));
        Batch batch = new Batch(output, count);
        return matching == null || matching.length == count ? batch : batch.take(matching, matching.length);
    }

    private Vector load(int column, int count) {
        if (constants[column] instanceof Vector constant) {
            return constant.repeat(count);
        }
        if (mapping.sources()[column] < 0) {
            Longs numbers = new Longs(count);
            Arrays.setAll(numbers.extend(count), i -> firstRow + reader.firstRowOfBatch() + i);
            return new Vector(numbers);
        }
        try {
            return mapping.casts()[column].apply(reader.read(mapping.sources()[column]));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (UnfitException e) {
            throw e.in(schema.needed.name(column));
        }
    }
}
