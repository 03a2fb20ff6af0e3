package io.parquetfileset.write;

import static java.util.Objects.requireNonNull;

import io.parquetfileset.parquet.EncodedGroup;
import io.parquetfileset.parquet.FileLayout;
import io.parquetfileset.parquet.GroupEncoder;
import io.parquetfileset.parquet.GroupMemory;
import io.parquetfileset.parquet.Limits;
import io.parquetfileset.parquet.ParquetOutput;
import io.parquetfileset.pattern.PathTemplate;
import io.parquetfileset.rows.Batch;
import io.parquetfileset.rows.DeclaredTypes;
import io.parquetfileset.rows.UnfitException;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Names;
import io.parquetfileset.sort.BlockReader;
import io.parquetfileset.sort.RowBuffer;
import io.parquetfileset.tasks.InOrder;
import io.parquetfileset.tasks.MemoryBudget;
import io.parquetfileset.tasks.Resources;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Writes rows of Java objects to a stream as one Parquet file. Workers fit and encode them. Thousands can be open at
 * once, since each holds only a few rows unless the shared budgets have room for more. For one thread at a time.
 */
public final class SingleFile implements Closeable {
    private static final long CHUNK_BYTES = 512 << 10;
    private static final long SMALL_CHUNK_BYTES = 8 << 10;
    private static final long SMALL_GROUP_BYTES = 32 << 10;

    private final StructType given;
    private final FileLayout layout;
    private final OutputStream out;
    private final Resources resources;
    private final RowFitter fitter;
    private final MemoryBudget.Lease pending;
    private final InOrder<RowFitter.Fitted> fitting;
    private final GroupEncoder encoder;
    private final @Nullable RowBuffer sorting;
    private List<Supplier<@Nullable Object[]>> chunk = new ArrayList<>();
    private long chunkBytes;
    private long rows;
    private @Nullable ParquetOutput output;

    /** {@code given} has the types of the values, and {@code zone} is for timestamps without an offset. */
    public SingleFile(
            StructType given,
            DeclaredTypes declared,
            ZoneId zone,
            FileLayout layout,
            OutputStream out,
            Resources resources) {
        this.given = given;
        this.layout = layout;
        this.out = out;
        this.resources = resources;
        fitter = new RowFitter(given, layout.schema(), declared, PathTemplate.parse("", ""), zone, false);
        pending = resources.memory().buffering().holder().lease();
        fitting = new InOrder<>(resources.threads(), resources.memory().encoding(), this::take);
        encoder = new GroupEncoder(layout, SMALL_GROUP_BYTES, resources, this::write);
        sorting = layout.options().sortBy().isEmpty() ? null : new RowBuffer(layout, resources);
    }

    /** The types that rows of the {@code given} ones are stored with. */
    public static StructType storedTypes(StructType given, DeclaredTypes declared) {
        Names names = new Names(given);
        declared.columns().names().forEach(name -> names.require(name, "Column Types"));
        Limits.requireColumns(ColumnType.leaves(given));
        return SchemaEvolution.asDeclared(given, declared);
    }

    /** A value that does not fit fails this call or a later one. {@code bytes} is about the row's heap. */
    public void add(@Nullable Object[] row, long bytes) throws IOException {
        chunk.add(() -> row);
        chunkBytes += bytes;
        if (chunkBytes >= SMALL_CHUNK_BYTES
                && (chunkBytes >= CHUNK_BYTES || !pending.tryGrow((resources.threads() + 1) * CHUNK_BYTES))) {
            if (chunkBytes >= CHUNK_BYTES && chunkBytes < 2 * CHUNK_BYTES) {
                fitting.submit(takeChunk());
            } else {
                fitting.finishWith(takeChunk());
            }
        }
    }

    private Callable<RowFitter.Fitted> takeChunk() {
        Input.Chunk full = new Input.Boxed(given, chunk, false);
        long before = rows;
        rows += chunk.size();
        chunk = new ArrayList<>();
        chunkBytes = 0;
        return () -> fitter.fit(full, before);
    }

    private void take(RowFitter.Fitted fitted) throws IOException {
        if (!fitted.unfit().isEmpty()) {
            Map.Entry<Integer, UnfitException> first =
                    fitted.unfit().entrySet().iterator().next();
            throw new FileSetException(
                    "Record %d cannot be stored: %s. Mend it, or give the column another type in Column Types."
                            .formatted(
                                    fitted.before() + first.getKey() + 1,
                                    first.getValue().getMessage()));
        }
        Batch batch = fitted.batch();
        Limits.requireRow(batch.weight() - GroupMemory.HEAVY_BATCH);
        if (batch.size() > 0 && sorting != null) {
            sorting.add(batch, new int[batch.size()]);
        } else if (batch.size() > 0) {
            encoder.add(batch);
        }
    }

    private void write(List<EncodedGroup> groups) throws IOException {
        output = output != null ? output : new ParquetOutput(layout, out);
        for (EncodedGroup group : groups) {
            output.write(group);
        }
    }

    public void finish(Map<String, String> footerEntries) throws IOException {
        fitting.finishWith(takeChunk());
        if (sorting != null && rows > 0) {
            try (InOrder<List<EncodedGroup>> encoding =
                    new InOrder<>(resources.threads() + 1, resources.memory().encoding(), this::write)) {
                sorting.drain(
                        encoding,
                        (slices, last) -> encoding.submit(() -> EncodedGroup.encode(
                                layout,
                                slices.stream()
                                        .map(slice -> BlockReader.read(layout.schema(), slice.blocks()))
                                        .toList())));
                encoding.finish();
            }
        }
        encoder.finish();
        write(List.of());
        requireNonNull(output).finish(footerEntries);
    }

    /** Leaves the stream open. */
    @Override
    public void close() throws IOException {
        try (pending;
                fitting;
                encoder;
                sorting) {
            chunk = List.of();
        }
    }
}
