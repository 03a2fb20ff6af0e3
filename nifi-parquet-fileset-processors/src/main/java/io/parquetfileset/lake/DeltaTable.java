package io.parquetfileset.lake;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.delta.kernel.CommitActions;
import io.delta.kernel.CommitRangeBuilder.CommitBoundary;
import io.delta.kernel.ScanBuilder;
import io.delta.kernel.Snapshot;
import io.delta.kernel.TableManager;
import io.delta.kernel.data.ColumnarBatch;
import io.delta.kernel.data.FilteredColumnarBatch;
import io.delta.kernel.data.Row;
import io.delta.kernel.defaults.engine.DefaultEngine;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.expressions.Predicate;
import io.delta.kernel.internal.DeltaLogActionUtils.DeltaAction;
import io.delta.kernel.internal.InternalScanFileUtils;
import io.delta.kernel.internal.actions.AddFile;
import io.delta.kernel.internal.actions.DeletionVectorDescriptor;
import io.delta.kernel.internal.actions.RemoveFile;
import io.delta.kernel.internal.deletionvectors.DeletionVectorUtils;
import io.delta.kernel.internal.util.ColumnMapping;
import io.delta.kernel.internal.util.VectorUtils;
import io.delta.kernel.types.StructField;
import io.delta.kernel.utils.CloseableIterator;
import io.parquetfileset.filter.RowFilter;
import io.parquetfileset.parquet.TableField;
import io.parquetfileset.pattern.PathFacts;
import io.parquetfileset.schema.Column;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Names;
import io.parquetfileset.schema.Widening;
import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.table.DataFile;
import io.parquetfileset.table.Overlay;
import io.parquetfileset.table.TableVersion;
import io.parquetfileset.tasks.Resources;
import io.parquetfileset.tasks.StopDeadline;
import java.io.IOException;
import java.net.URLDecoder;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** One version of a Delta table, as Delta Kernel reads its log. */
final class DeltaTable implements LakeIndex.Format {
    private record Latest(DeltaTable table, Entry commit) {}

    /** A schedule asks each second, and most often nothing is new. */
    private static final Cache<TableFiles, Latest> LATEST = Caffeine.newBuilder()
            .maximumSize(100)
            .expireAfterAccess(Duration.ofMinutes(1))
            .executor(Runnable::run)
            .build();

    private final TableFiles files;
    private final Engine engine;
    private final Snapshot snapshot;
    private final StructType schema;
    private final TableField fields;

    /** By their names in the log. */
    private final Map<String, Column> partitionColumns = new LinkedHashMap<>();

    private DeltaTable(TableFiles files, Engine engine, Snapshot snapshot) {
        this.files = files;
        this.engine = engine;
        this.snapshot = snapshot;
        schema = (StructType) DeltaSchemas.typeOf(snapshot.getSchema());
        ColumnMapping.ColumnMappingMode mode = ColumnMapping.getColumnMappingMode(snapshot.getTableProperties());
        List<TableField> stored = new ArrayList<>();
        for (StructField field : snapshot.getSchema().fields()) {
            if (snapshot.getMetadata().getPartitionColNames().contains(Names.fold(field.getName()))) {
                partitionColumns.put(
                        DeltaSchemas.storedName(field, mode),
                        new Column(field.getName(), DeltaSchemas.typeOf(field.getDataType())));
            } else {
                stored.add(DeltaSchemas.fieldOf(field, mode));
            }
        }
        fields = TableField.root(stored);
    }

    private static String commitPath(long version) {
        return String.format(Locale.ROOT, "_delta_log/%020d.json", version);
    }

    static DeltaTable of(TableFiles files) throws IOException {
        Storage root = files.root();
        if (LATEST.getIfPresent(files) instanceof Latest known
                && root.names("_delta_log").stream()
                        .filter(name -> name.matches("\\d{20}\\..*"))
                        .allMatch(name -> Long.parseLong(name.substring(0, 20)) <= known.table.snapshot.getVersion())
                && known.commit.equals(root.stat(known.commit.path()))) {
            return known.table;
        }
        Engine engine = DefaultEngine.create(new DeltaFiles(files));
        DeltaTable table = new DeltaTable(
                files, engine, TableManager.loadSnapshot(DeltaFiles.HOME).build(engine));
        if (root.stat(commitPath(table.snapshot.getVersion())) instanceof Entry commit) {
            LATEST.put(files, new Latest(table, commit));
        }
        return table;
    }

    @Override
    public TableVersion version() {
        return new TableVersion(snapshot.getMetadata().getId(), snapshot.getVersion(), 0, null);
    }

    @Override
    public StructType schema() {
        return schema;
    }

    @Override
    public DeltaTable at(TableVersion version) {
        return at(version.number());
    }

    @Override
    public DeltaTable at(long number) {
        return new DeltaTable(
                files,
                engine,
                TableManager.loadSnapshot(DeltaFiles.HOME).atVersion(number).build(engine));
    }

    /** Delta refuses a time after its last commit, at which the table was as it is now. */
    @Override
    public DeltaTable at(Instant time) {
        return time.toEpochMilli() >= snapshot.getTimestamp(engine)
                ? this
                : new DeltaTable(
                        files,
                        engine,
                        TableManager.loadSnapshot(DeltaFiles.HOME)
                                .atTimestamp(time.toEpochMilli(), snapshot)
                                .build(engine));
    }

    @Override
    public void find(RowFilter filter, ZoneId zone, Selection found) throws IOException {
        if (new DeltaSchemas.Predicates(snapshot.getMetadata().getPartitionColNames()).of(filter, schema, zone)
                instanceof Predicate predicate) {
            try {
                find(snapshot.getScanBuilder().withFilter(predicate), found);
                return;
            } catch (RuntimeException statisticsInAnotherSpelling) {
                // Any other fault comes again.
                StopDeadline.check();
                found.clear();
            }
        }
        find(snapshot.getScanBuilder(), found);
    }

    private void find(ScanBuilder scan, Selection found) throws IOException {
        Overlay whole = new FileOverlay(null);
        try (CloseableIterator<FilteredColumnarBatch> batches = scan.build().getScanFiles(engine)) {
            while (batches.hasNext()) {
                try (CloseableIterator<Row> rows = batches.next().getRows()) {
                    rows.forEachRemaining(row -> found.offer(
                            fileOf(new AddFile(row.getStruct(InternalScanFileUtils.ADD_FILE_ORDINAL)), whole)));
                }
            }
        }
    }

    private DataFile fileOf(AddFile add, Overlay whole) {
        Map<String, @Nullable String> values = VectorUtils.toJavaMap(add.getPartitionValues());
        PathFacts facts = PathFacts.NONE;
        for (Map.Entry<String, Column> column : partitionColumns.entrySet()) {
            String text = values.containsKey(column.getKey())
                    ? values.get(column.getKey())
                    : values.keySet().stream()
                            .filter(column.getKey()::equalsIgnoreCase)
                            .findFirst()
                            .map(values::get)
                            .orElse(null);
            facts = facts.with(new PathFacts.Value(column.getValue().name(), "".equals(text) ? null : text, null));
        }
        String path = URLDecoder.decode(add.getPath().replace("+", "%2B"), UTF_8);
        boolean absolute = path.startsWith("/") || add.getPath().matches("\\p{Alpha}[\\w+.-]*:/.*");
        return files.locate(
                DeltaFiles.HOME,
                absolute ? path : DeltaFiles.HOME + "/" + path,
                add.getSize(),
                add.getModificationTime(),
                facts,
                add.getDeletionVector().<Overlay>map(FileOverlay::new).orElse(whole));
    }

    @Override
    public void commitsAfter(long number, Consumer<LakeIndex.Commit> action) throws IOException {
        if (number > snapshot.getVersion()) {
            throw new FileSetException(
                    "It is at version %d, and version %d has been read. Clear this processor's state."
                            .formatted(snapshot.getVersion(), number));
        }
        if (!files.root().has(commitPath(number + 1), false)) {
            throw new FileSetException(
                    "Its log no longer has version %d, the next to be read, so which rows are new is not known. Clear this processor's state to read all of it."
                            .formatted(number + 1));
        }
        Overlay whole = new FileOverlay(null);
        boolean anyAppended = false;
        try (CloseableIterator<CommitActions> commits = TableManager.loadCommitRange(
                        DeltaFiles.HOME, CommitBoundary.atVersion(number + 1))
                .withEndBoundary(CommitBoundary.atVersion(snapshot.getVersion()))
                .build(engine)
                .getCommitActions(engine, Set.of(DeltaAction.ADD, DeltaAction.REMOVE, DeltaAction.METADATA))) {
            while (commits.hasNext()) {
                CommitActions commit = commits.next();
                List<DataFile> added = new ArrayList<>();
                boolean removes = false;
                boolean redefines = false;
                try (CloseableIterator<ColumnarBatch> batches = commit.getActions()) {
                    for (Row row : batches.flatMap(ColumnarBatch::getRows).toInMemoryList()) {
                        if (actionOf(row, DeltaAction.ADD) instanceof Row add && new AddFile(add).getDataChange()) {
                            added.add(fileOf(new AddFile(add), whole));
                        }
                        removes |= actionOf(row, DeltaAction.REMOVE) instanceof Row remove
                                && new RemoveFile(remove).getDataChange();
                        redefines |= actionOf(row, DeltaAction.METADATA) != null;
                    }
                }
                action.accept(new LakeIndex.Commit(commit.getVersion(), removes, added));
                // The files before it may have other partitions and types than the table has now.
                if (removes && redefines && anyAppended && !hasColumnsOf(at(commit.getVersion() - 1))) {
                    throw new FileSetException(
                            "Version %d has replaced it. Clear this processor's state to read all of it."
                                    .formatted(commit.getVersion()));
                }
                anyAppended |= !removes && !added.isEmpty();
            }
        }
    }

    private boolean hasColumnsOf(DeltaTable earlier) {
        Map<Set<String>, TableField> own =
                fields.children().stream().collect(toMap(TableField::storedNames, field -> field));
        return partitionColumns.keySet().equals(earlier.partitionColumns.keySet())
                && earlier.fields.children().stream()
                        .allMatch(field -> own.get(field.storedNames()) instanceof TableField same
                                && Widening.common(field.type(), same.type()) != null);
    }

    private static @Nullable Row actionOf(Row row, DeltaAction action) {
        int column = row.getSchema().indexOf(action.colName);
        return row.isNullAt(column) ? null : row.getStruct(column);
    }

    private final class FileOverlay implements Overlay {
        private final @Nullable DeletionVectorDescriptor vector;

        FileOverlay(@Nullable DeletionVectorDescriptor vector) {
            this.vector = vector;
        }

        @Override
        public TableField fields() {
            return fields;
        }

        @Override
        public @Nullable Object valueOf(String column, DataFile file) {
            for (PathFacts.Value value : file.facts().values()) {
                if (value.column().equals(column) && value.text() instanceof String text) {
                    return schema.type(schema.names().indexOf(column)).equals(ColumnType.BINARY)
                            ? text.getBytes(UTF_8)
                            : text;
                }
            }
            return null;
        }

        @Override
        public boolean hasDeletes() {
            return vector != null;
        }

        @Override
        public RoaringBitmap deleted(DataFile file, Resources resources) throws IOException {
            return DeletedRows.get(this, () -> {
                RoaringBitmap rows = new RoaringBitmap();
                for (long row : DeletionVectorUtils.loadNewDvAndBitmap(engine, DeltaFiles.HOME, requireNonNull(vector))
                        ._2
                        .toArray()) {
                    rows.add(DeletedRows.rowNumber(row));
                }
                return DeletedRows.Weighed.of(rows);
            });
        }
    }
}
