package io.parquetfileset.write;

import io.parquetfileset.parquet.FileLayout;
import io.parquetfileset.parquet.GroupMemory;
import io.parquetfileset.parquet.Limits;
import io.parquetfileset.pattern.PathRenderer;
import io.parquetfileset.rows.Batch;
import io.parquetfileset.rows.UnfitException;
import io.parquetfileset.schema.Column;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.NullType;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.Names;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.table.Transaction;
import io.parquetfileset.tasks.InOrder;
import java.io.Closeable;
import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One reading of a commit's inputs. Buffered rows cannot be taken back or retyped, so if an input fails or widens the
 * schema after rows were buffered, the pass is spoiled: it goes on only to learn the rest, and another one follows.
 */
final class Pass implements Closeable {
    /** Everything that depends on the schema. */
    final class BufferedRows {
        final StructType schema;
        final Transaction transaction = mode.begin();
        final FileStager stager;
        private final Partitions partitions;
        final boolean dependsOnZone;
        private final int[] stored;

        private BufferedRows(StructType schema) {
            this.schema = schema;
            PathRenderer renderer = settings.template().bind(schema, settings.zone(), storage.allowsFinalDot());
            dependsOnZone = renderer.dependsOnZone();
            Names inPath = new Names(settings.template().columns());
            int[] typed = IntStream.range(0, schema.size())
                    .filter(i -> !(schema.type(i) instanceof NullType) || inPath.find(schema.name(i)) < 0)
                    .toArray();
            int[] notInFolders = Arrays.stream(typed)
                    .filter(i -> !renderer.heldByFolders().contains(i))
                    .toArray();
            // A file needs at least one column to have rows.
            stored = settings.keepPartitionColumns() || notInFolders.length == 0 ? typed : notInFolders;
            StructType partitionColumns = schema.select(Arrays.stream(typed)
                    .filter(renderer.heldByFolders()::contains)
                    .toArray());

            partitions = new Partitions(
                    renderer,
                    admission,
                    storage.parallelism(settings.resources().threads()),
                    settings.template().fileHoldsColumn());
            stager = new FileStager(
                    new FileLayout(schema.select(stored), settings.options()),
                    renderer.columns().isEmpty(),
                    transaction,
                    mode.entries(partitionColumns, settings.template().fileHoldsColumn()),
                    Map.of(),
                    this::destination,
                    settings.resources());
        }

        private FileStager.Destination destination(int partition) {
            PathRenderer.Place place = partitions.place(partition);
            return new FileStager.Destination(
                    place.folder(), place.file(), mode.isTaken(partitions.partition(partition), place.file()));
        }
    }

    /** A fault of the buffer or the staged file, which holds the rows of all inputs, and so of no one input. */
    static final class BufferException extends IOException {
        private static final long serialVersionUID = 1L;

        BufferException(Exception cause) {
            super("Rows cannot be staged", cause);
        }
    }

    private final Storage storage;
    private final WriteMode mode;
    private final Partitions.Admission admission;
    private final WriteSettings settings;
    private final StructType fixed;
    private final RowScreen screen;

    private StructType schema;
    private @Nullable BufferedRows buffered;
    private boolean spoiled;
    /** Of the input that is being read. */
    private long accepted;

    /** The rows of all inputs that the screen has left out. */
    private long screenedOut;

    /** {@code schema} is {@code fixed}, or what an earlier pass grew it to. */
    Pass(
            Storage storage,
            WriteMode mode,
            Partitions.Admission admission,
            WriteSettings settings,
            StructType fixed,
            StructType schema) {
        this.mode = mode;
        this.admission = admission;
        this.storage = storage;
        this.settings = settings;
        this.fixed = fixed;
        screen = mode.screen();
        this.schema = schema;
    }

    StructType schema() {
        return schema;
    }

    boolean spoiled() {
        return spoiled;
    }

    RowScreen screen() {
        return screen;
    }

    /** Of the rows that {@link #read} has counted, those that are not staged. */
    long screenedOut() {
        return screenedOut;
    }

    /** Null if there are no rows to write. */
    @Nullable
    BufferedRows buffered() {
        return buffered == null || buffered.stager.isEmpty() ? null : buffered;
    }

    /** Returns the number of rows accepted. Unless {@code keep}, the input is read only for its invalid rows. */
    long read(Input input, boolean keep) throws IOException {
        StructType before = schema;
        accepted = 0;
        try {
            readChunks(input, before, keep);
        } catch (IOException | RuntimeException e) {
            schema = before;
            spoiled |= accepted > 0;
            throw e;
        }
        return accepted;
    }

    private void readChunks(Input input, StructType before, boolean keep) throws IOException {
        Input.Expected expected = new Input.Expected(
                fixed,
                before,
                settings.declared(),
                settings.template(),
                settings.newColumns() == WriteSettings.NewColumns.IGNORE,
                screen.columnNames());
        try (Input.Reader reader = input.open(expected);
                InOrder<RowFitter.Fitted> fitting = new InOrder<>(
                        settings.resources().threads() + 1,
                        settings.resources().memory().encoding(),
                        fitted -> add(input, fitted, keep))) {
            StructType incoming = null;
            RowFitter fitter = null;
            long seen = 0;
            for (Input.Chunk chunk = reader.next(); chunk != null; chunk = reader.next()) {
                settings.resources().stop().check();
                spoiled |= chunk instanceof Input.Revised;
                if (chunk.size() == 0 && chunk.schema().size() == 0) {
                    continue;
                }
                if (fitter == null || !chunk.schema().equals(incoming)) {
                    fitting.finish();
                    incoming = chunk.schema();
                    // Outside the first chunk, rows were judged against a narrower schema.
                    StructType grown =
                            grow(before, incoming, chunk instanceof Input.Vectors vectors && vectors.origin() == null);
                    spoiled |= seen > 0 && !grown.equals(schema);
                    schema = grown;
                    fitter = new RowFitter(incoming, screen.columns(schema, incoming), settings);
                }
                if (chunk.size() == 0) {
                    continue;
                }
                RowFitter current = fitter;
                Input.Chunk rows = chunk;
                long first = seen;
                // While a Record Reader parses, workers fit what it has given. Vectors and small inputs are not worth
                // handing over.
                if (chunk instanceof Input.Vectors
                        || seen == 0
                        || settings.resources().threads() == 1) {
                    fitting.finishWith(() -> current.fit(rows, first));
                } else {
                    fitting.submit(() -> current.fit(rows, first));
                }
                seen += chunk.size();
            }
            fitting.finish();
            reader.warnings().forEach(input::warn);
            if (incoming != null) {
                checkDeclared(input, incoming, reader.namesAllColumns());
                screen.requireColumnsIn(schema, incoming);
            }
        }
    }

    /** A misspelt name would leave its column to be inferred, and a type that the target contradicts has no effect. */
    private void checkDeclared(Input input, StructType incoming, boolean namesAllColumns) {
        if (settings.declared().columns().size() == 0) {
            return;
        }
        Names given = new Names(incoming);
        Names stored = new Names(fixed);
        for (Column declared : settings.declared().columns().columns()) {
            int index = stored.find(declared.name());
            if (index < 0 && namesAllColumns) {
                given.require(declared.name(), "Column Types");
            } else if (index < 0 && given.find(declared.name()) < 0) {
                input.warn("Column Types names [%s], which neither these rows nor the target have."
                        .formatted(declared.name()));
            } else if (index >= 0
                    && !ColumnType.isNested(declared.type())
                    && !fixed.type(index).equals(declared.type())) {
                input.warn(
                        "Column Types has [%s], but the target keeps its own type, %s. CompactParquetFileSet can change that."
                                .formatted(declared, fixed.type(index)));
            }
        }
    }

    /** With {@code declaresNulls}, a column without a type is one that the input has, and not one that awaits a value. */
    private StructType grow(StructType base, StructType given, boolean declaresNulls) {
        StructType incoming = SchemaEvolution.forTemplate(
                SchemaEvolution.asDeclared(
                        screen.leavesOutUnplacedRows()
                                ? SchemaEvolution.withPathColumns(given, settings.template())
                                : given,
                        settings.declared()),
                settings.template());
        SchemaEvolution.requireRelated(base, incoming);
        StructType grown = SchemaEvolution.withUntyped(
                new SchemaEvolution(settings.newColumns(), declaresNulls).extend(fixed, base, incoming, ""),
                incoming,
                settings.template());
        SchemaEvolution.requireWithinLimit(base, grown);
        Names known = new Names(grown);
        settings.options()
                .requireColumns(new Names(Stream.concat(
                                grown.names().stream(),
                                incoming.names().stream().filter(name -> known.find(name) < 0))
                        .toList()));
        return grown;
    }

    private void add(Input input, RowFitter.Fitted fitted, boolean keep) throws IOException {
        if (buffered == null || !buffered.schema.equals(schema)) {
            spoiled |= buffered() != null || screenedOut > 0;
            discard();
            buffered = new BufferedRows(schema);
        }
        for (Map.Entry<Integer, UnfitException> unfit : fitted.unfit().entrySet()) {
            fitted.reject(input, unfit.getKey(), unfit.getValue());
        }
        // A chunk ends with the row that fills it, so nearly all of a heavy one is that row.
        Limits.requireRow(fitted.batch().weight() - GroupMemory.HEAVY_BATCH);
        Batch batch = fitted.batch();
        int[] rows = fitted.rows();
        BitSet invalid = new BitSet();
        Partitions.Rejection rejection = (row, reason) -> {
            invalid.set(row);
            fitted.reject(input, rows == null ? row : rows[row], reason);
        };
        int[] selected = screen.select(fitted.schema(), batch, rejection);
        Batch staged = selected == null ? batch : batch.take(selected, selected.length);
        int leftOut = batch.size() - staged.size() - invalid.cardinality();
        if (screen.leavesOutUnplacedRows() && staged.size() > 0) {
            SchemaEvolution.forTemplate(fitted.chunk().schema(), settings.template());
        }
        int[] partitions = buffered.partitions.assign(
                staged, (row, reason) -> rejection.reject(selected == null ? row : selected[row], reason));
        if (keep && !spoiled) {
            screen.accept(batch, invalid);
        }
        int count = 0;
        for (int partition : partitions) {
            count += partition == Partitions.NONE ? 0 : 1;
        }
        if (keep && !spoiled && count > 0) {
            try {
                buffered.stager.add(staged.select(buffered.stored), partitions);
            } catch (IOException | RuntimeException e) {
                throw new BufferException(e);
            }
        }
        accepted += count + leftOut;
        screenedOut += leftOut;
    }

    @Override
    public void close() throws IOException {
        try (screen) {
            discard();
        }
    }

    private void discard() throws IOException {
        BufferedRows open = buffered;
        buffered = null;
        if (open != null) {
            try (Transaction unused = open.transaction) {
                open.stager.close();
            }
        }
    }
}
