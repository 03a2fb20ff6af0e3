package io.parquetfileset.lake;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;

import io.parquetfileset.filter.RowFilter;
import io.parquetfileset.parquet.TableField;
import io.parquetfileset.pattern.PathFacts;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.table.DataFile;
import io.parquetfileset.table.Overlay;
import io.parquetfileset.table.TableVersion;
import io.parquetfileset.tasks.Resources;
import java.io.IOException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotChanges;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.SnapshotUtil;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** One snapshot of an Iceberg table, as Iceberg's own library reads its manifests. */
final class IcebergTable implements LakeIndex.Format {
    private static final long NO_SNAPSHOT = -1;
    private static final Pattern METADATA =
            Pattern.compile("v?(\\d{1,18})(?:-.*)?(?:\\.gz)?\\.metadata\\.json(?:\\.gz)?");

    private final IcebergFiles io;
    private final TableMetadata metadata;
    private final BaseTable table;
    private final long snapshot;
    private final Schema columns;
    private final StructType schema;
    private final TableField fields;
    private final IcebergDeletes deletes;

    private IcebergTable(IcebergFiles io, TableMetadata metadata, long snapshot, int schemaId) {
        this.io = io;
        this.metadata = metadata;
        this.snapshot = snapshot;
        table = new BaseTable(
                new StaticTableOperations(metadata, io), io.files().describe(""), report -> {});
        if ((snapshot != NO_SNAPSHOT && metadata.snapshot(snapshot) == null)
                || !metadata.schemasById().containsKey(schemaId)) {
            throw new FileSetException("It has no snapshot %d, which may have expired.".formatted(snapshot));
        }
        columns = requireNonNull(metadata.schemasById().get(schemaId));
        schema = IcebergSchemas.structOf(columns);
        NameMapping mapping = metadata.properties().get(TableProperties.DEFAULT_NAME_MAPPING) instanceof String json
                ? NameMappingParser.fromJson(json)
                : NameMapping.empty();
        fields = IcebergSchemas.fieldsOf(columns, mapping);
        deletes = new IcebergDeletes(
                io,
                Stream.concat(Stream.of(columns), metadata.schemas().reversed().stream())
                        .toList(),
                mapping);
    }

    /** Without the location of its metadata, the folder's latest. */
    static IcebergTable of(TableFiles files, @Nullable String named) throws IOException {
        String location = named != null ? named : files.describe("metadata/" + latest(files.root()));
        TableMetadata metadata = TableMetadataParser.read(new IcebergFiles(files, files.describe("")), location);
        if (metadata.properties().containsKey("encryption.key-id")) {
            throw new FileSetException("It is encrypted, which is not supported.");
        }
        return new IcebergTable(
                new IcebergFiles(files, metadata.location()),
                metadata,
                metadata.currentSnapshot() == null
                        ? NO_SNAPSHOT
                        : metadata.currentSnapshot().snapshotId(),
                metadata.currentSchemaId());
    }

    /** Two of the highest number are a commit and one that lost to it; two of the lowest, a table and one that was dropped. */
    private static String latest(Storage root) throws IOException {
        TreeMap<Long, List<String>> byNumber = root.names("metadata").stream()
                .map(METADATA::matcher)
                .filter(Matcher::matches)
                .collect(groupingBy(
                        name -> Long.valueOf(name.group(1)),
                        TreeMap::new,
                        Collectors.mapping(Matcher::group, Collectors.toList())));
        if (byNumber.isEmpty()
                || byNumber.lastEntry().getValue().size() > 1
                || byNumber.firstEntry().getValue().size() > 1) {
            throw new FileSetException(
                    "Its folder does not show which metadata file is the current one. Read it through its catalog.");
        }
        return byNumber.lastEntry().getValue().getFirst();
    }

    @Override
    public TableVersion version() {
        return new TableVersion(requireNonNullElse(metadata.uuid(), ""), snapshot, columns.schemaId(), null);
    }

    @Override
    public StructType schema() {
        return schema;
    }

    @Override
    public IcebergTable at(TableVersion version) {
        return new IcebergTable(io, metadata, version.number(), version.schema());
    }

    @Override
    public IcebergTable at(long number) {
        Integer then = metadata.snapshot(number) == null
                ? null
                : metadata.snapshot(number).schemaId();
        return new IcebergTable(io, metadata, number, requireNonNullElse(then, metadata.currentSchemaId()));
    }

    @Override
    public IcebergTable at(Instant time) {
        return at(SnapshotUtil.snapshotIdAsOfTime(table, time.toEpochMilli()));
    }

    @Override
    public void find(RowFilter filter, ZoneId zone, Selection found) throws IOException {
        if (snapshot == NO_SNAPSHOT) {
            return;
        }
        boolean current =
                metadata.currentSnapshot() != null && metadata.currentSnapshot().snapshotId() == snapshot;
        TableScan scan = current ? table.newScan() : table.newScan().useSnapshot(snapshot);
        // A name means the same field only within one schema.
        if (columns.schemaId() == metadata.currentSchemaId()
                && columns.sameSchema(scan.schema())
                && new IcebergSchemas.Predicates().of(filter, schema, zone) instanceof Expression predicate) {
            scan = scan.filter(predicate);
        }

        try (CloseableIterable<FileScanTask> tasks = scan.ignoreResiduals().planFiles()) {
            tasks.forEach(task -> found.offer(fileOf(task.file(), task.deletes())));
        }
    }

    private DataFile fileOf(ContentFile<?> file, List<DeleteFile> applying) {
        Map<Integer, @Nullable Object> identities = new HashMap<>();
        PathFacts facts = PathFacts.NONE;
        List<PartitionField> keys = metadata.spec(file.specId()).fields();
        for (int i = 0; i < keys.size(); i++) {
            if (keys.get(i).transform().isIdentity()
                    && columns.asStruct().field(keys.get(i).sourceId()) instanceof Types.NestedField column) {
                Object value =
                        IcebergSchemas.valueOf(column.type(), file.partition().get(i, Object.class));
                identities.put(column.fieldId(), value);
                if (value == null
                        || value instanceof Long
                        || value instanceof LocalDate
                        || (value instanceof String text && !text.isEmpty())) {
                    facts = facts.with(
                            new PathFacts.Value(column.name(), value == null ? null : value.toString(), null));
                }
            }
        }
        return IcebergDeletes.locate(
                io,
                file,
                facts,
                new FileOverlay(
                        applying.isEmpty() ? "" : file.location(),
                        identities.isEmpty() ? Map.of() : identities,
                        applying));
    }

    @Override
    public void commitsAfter(long number, Consumer<LakeIndex.Commit> action) {
        Deque<Snapshot> commits = new ArrayDeque<>();
        for (long next = snapshot; next != number; ) {
            if (!(metadata.snapshot(next) instanceof Snapshot commit)) {
                throw new FileSetException(
                        "The snapshots since %d, the last that was read, have expired or been rolled back, so which rows are new is not known. Clear this processor's state to read all of it."
                                .formatted(number));
            }
            commits.addFirst(commit);
            next = requireNonNullElse(commit.parentId(), NO_SNAPSHOT);
        }
        for (Snapshot commit : commits) {
            if (!DataOperations.REPLACE.equals(commit.operation())) {
                SnapshotChanges changes =
                        SnapshotChanges.builderFor(table).snapshot(commit).build();
                List<DataFile> added = new ArrayList<>();
                changes.addedDataFiles().forEach(file -> added.add(fileOf(file, List.of())));
                boolean changesRows = changes.removedDataFiles().iterator().hasNext()
                        || changes.addedDeleteFiles().iterator().hasNext();
                action.accept(new LakeIndex.Commit(commit.snapshotId(), changesRows, added));
            }
        }
    }

    private final class FileOverlay implements Overlay {
        /** As delete files spell it. */
        private final String location;

        private final Map<Integer, @Nullable Object> identities;
        private final List<DeleteFile> applying;

        FileOverlay(String location, Map<Integer, @Nullable Object> identities, List<DeleteFile> applying) {
            this.location = location;
            this.identities = identities;
            this.applying = applying;
        }

        @Override
        public TableField fields() {
            return fields;
        }

        private @Nullable Object valueOf(Types.NestedField field) {
            return identities.containsKey(field.fieldId())
                    ? identities.get(field.fieldId())
                    : IcebergSchemas.valueOf(field.type(), field.initialDefault());
        }

        @Override
        public @Nullable Object valueOf(String column, DataFile file) {
            return valueOf(columns.asStruct().field(column));
        }

        @Override
        public boolean hasDeletes() {
            return !applying.isEmpty();
        }

        @Override
        public RoaringBitmap deleted(DataFile file, Resources resources) throws IOException {
            return DeletedRows.get(
                    this,
                    () -> DeletedRows.Weighed.of(deletes.rows(file, location, applying, this::valueOf, resources)));
        }
    }
}
