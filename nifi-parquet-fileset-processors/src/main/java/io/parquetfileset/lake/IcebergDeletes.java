package io.parquetfileset.lake;

import static java.util.Objects.requireNonNull;

import io.parquetfileset.filter.RowFilter;
import io.parquetfileset.parquet.ReadOptions;
import io.parquetfileset.parquet.TableField;
import io.parquetfileset.parquet.WriteOptions;
import io.parquetfileset.pattern.PathFacts;
import io.parquetfileset.rows.Boxing;
import io.parquetfileset.rows.ByteSink;
import io.parquetfileset.rows.Bytes;
import io.parquetfileset.rows.DistinctValues;
import io.parquetfileset.scan.Plan;
import io.parquetfileset.scan.Query;
import io.parquetfileset.scan.RowSearch;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.sort.SortKeys;
import io.parquetfileset.table.DataFile;
import io.parquetfileset.table.Listing;
import io.parquetfileset.table.Overlay;
import io.parquetfileset.tasks.Resources;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.ObjIntConsumer;
import org.apache.commons.collections4.ListUtils;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Finds the rows of a data file that deletion vectors, position deletes and equality deletes remove.
 *
 * @param schemas the one that is read, and then all, the newest first, since a key may have been dropped
 */
record IcebergDeletes(IcebergFiles io, List<Schema> schemas, NameMapping mapping) {
    private static final Schema POSITIONS =
            new Schema(MetadataColumns.DELETE_FILE_PATH, MetadataColumns.DELETE_FILE_POS);

    /** The value of a column that a file does not store. */
    interface Constants {
        @Nullable
        Object of(Types.NestedField column);
    }

    /** Some columns of a file, with none of its rows left out. */
    private record Projection(TableField fields, Schema schema, Constants constants) implements Overlay {
        @Override
        public @Nullable Object valueOf(String column, DataFile file) {
            return constants.of(schema.asStruct().field(column));
        }

        @Override
        public boolean hasDeletes() {
            return false;
        }

        @Override
        public RoaringBitmap deleted(DataFile file, Resources resources) {
            return new RoaringBitmap();
        }
    }

    static DataFile locate(IcebergFiles io, ContentFile<?> file, PathFacts facts, @Nullable Overlay overlay) {
        if (file.format() != FileFormat.PARQUET) {
            throw new FileSetException(
                    "Its file [%s] is %s. Only Parquet can be read.".formatted(file.location(), file.format()));
        }
        return io.files().locate(io.home(), file.location(), file.fileSizeInBytes(), 0, facts, overlay);
    }

    RoaringBitmap rows(
            DataFile data, String location, List<DeleteFile> deletes, Constants constants, Resources resources)
            throws IOException {
        RoaringBitmap rows = new RoaringBitmap();
        Map<Set<Integer>, List<DeleteFile>> byKey = new HashMap<>();
        for (DeleteFile delete : deletes) {
            if (delete.content() == FileContent.EQUALITY_DELETES) {
                byKey.computeIfAbsent(Set.copyOf(delete.equalityFieldIds()), unused -> new ArrayList<>())
                        .add(delete);
            } else if (delete.format() == FileFormat.PUFFIN) {
                try (SeekingStream in = io.files().stream(io.home(), delete.location(), 0)) {
                    in.position = delete.contentOffset();
                    PositionDeleteIndex.deserialize(in.readNBytes(Math.toIntExact(delete.contentSizeInBytes())), delete)
                            .forEach(row -> rows.add(DeletedRows.rowNumber(row)));
                }
            } else {
                rows.or(positions(delete, resources).getOrDefault(location, new RoaringBitmap()));
            }
        }
        for (Map.Entry<Set<Integer>, List<DeleteFile>> each : byKey.entrySet()) {
            Schema key = schemas.stream()
                    .filter(schema -> each.getKey().stream().allMatch(id -> schema.findField(id) != null))
                    .findFirst()
                    .map(schema -> TypeUtil.select(schema, each.getKey()))
                    .orElseThrow(() -> new FileSetException(
                            "No schema has the fields " + each.getKey() + ", by which rows are deleted."));
            // One set at a time, since together they could be more than the heap holds.
            for (List<DeleteFile> some : ListUtils.partition(each.getValue(), 16)) {
                List<DistinctValues> deleted = new ArrayList<>();
                for (DeleteFile delete : some) {
                    deleted.add(keys(delete, key, resources));
                }
                forEachKey(data, key, constants, resources, (bytes, row) -> {
                    if (deleted.stream().anyMatch(keys -> keys.find(bytes.array(), 0, bytes.size()) >= 0)) {
                        rows.add(row);
                    }
                });
            }
        }
        return rows;
    }

    private Map<String, RoaringBitmap> positions(DeleteFile delete, Resources resources) throws IOException {
        return DeletedRows.get(List.of(io, delete.location()), () -> {
            Map<String, RoaringBitmap> byFile = new HashMap<>();
            scan(
                    locate(io, delete, PathFacts.NONE, null),
                    POSITIONS,
                    POSITIONS.columns().stream().map(Types.NestedField::name).toList(),
                    column -> null,
                    resources,
                    types -> (batch, numbers) -> {
                        for (int row = 0; row < batch.size(); row++) {
                            byFile.computeIfAbsent(
                                            (String)
                                                    requireNonNull(Boxing.get(ColumnType.STRING, batch.column(0), row)),
                                            unused -> new RoaringBitmap())
                                    .add(DeletedRows.rowNumber(
                                            (Long) requireNonNull(Boxing.get(ColumnType.INT64, batch.column(1), row))));
                        }
                    });
            return new DeletedRows.Weighed<>(
                    byFile,
                    byFile.values().stream()
                            .mapToLong(rows -> 300 + rows.getLongSizeInBytes())
                            .sum());
        });
    }

    private DistinctValues keys(DeleteFile delete, Schema key, Resources resources) throws IOException {
        return DeletedRows.get(List.of(io, delete.location(), key.asStruct()), () -> {
            DistinctValues keys = new DistinctValues(new Bytes(16, 256), 16);
            forEachKey(
                    locate(io, delete, PathFacts.NONE, null),
                    key,
                    column -> null,
                    resources,
                    (bytes, row) -> keys.number(bytes.array(), 0, bytes.size()));
            return new DeletedRows.Weighed<>(
                    keys, keys.values().weight() + 48L * keys.values().count());
        });
    }

    /** The bytes are equal for equal keys, in which null equals null. */
    private void forEachKey(
            DataFile file, Schema key, Constants constants, Resources resources, ObjIntConsumer<ByteSink> action)
            throws IOException {
        List<String> leaves =
                TypeUtil.indexQuotedNameById(key.asStruct(), name -> '"' + name.replace("\"", "\"\"") + '"')
                        .entrySet()
                        .stream()
                        .filter(field -> key.findType(field.getKey()).isPrimitiveType())
                        .map(field -> field.getValue() + " AS k" + field.getKey())
                        .sorted()
                        .toList();
        ByteSink bytes = new ByteSink(64);
        scan(file, key, leaves, constants, resources, types -> {
            SortKeys encoding = new SortKeys(
                    types,
                    types.names().stream()
                            .map(name -> new WriteOptions.SortKey(name, false))
                            .toList());
            return (batch, numbers) -> {
                for (int row = 0; row < batch.size(); row++) {
                    bytes.resize(0);
                    encoding.write(batch, row, bytes);
                    action.accept(bytes, numbers.applyAsInt(row));
                }
            };
        });
    }

    /** On this thread alone. */
    private void scan(
            DataFile file,
            Schema schema,
            List<String> columns,
            Constants constants,
            Resources resources,
            Function<StructType, RowSearch.Visitor> visitor)
            throws IOException {
        DataFile projected = new DataFile(
                file.source(),
                file.entry(),
                PathFacts.NONE,
                null,
                new Projection(IcebergSchemas.fieldsOf(schema, mapping), schema, constants));
        Plan plan = new Plan(
                Listing.of(List.of(projected)),
                Query.searching(
                        columns,
                        RowFilter.NONE,
                        ReadOptions.DEFAULT,
                        new Resources(1, resources.memory(), resources.spillDirectory(), resources.stop())),
                IcebergSchemas.structOf(schema),
                true,
                Plan.Coverage.ALL);
        plan.requireReadable();
        new RowSearch(plan)
                .visit(plan.files().getFirst(), visitor.apply(plan.schema().output()));
    }
}
