package io.parquetfileset.lake;

import io.parquetfileset.schema.Json;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.deletes.EqualityDeleteWriter;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.deletes.PositionDeleteWriter;
import org.apache.iceberg.encryption.EncryptedOutputFile;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** An Iceberg table that Iceberg's own library changes at random, and reads as a second opinion. */
final class RandomIcebergTable {
    static final Schema SCHEMA = new Schema(
            Types.NestedField.required(1, "id", Types.LongType.get()),
            Types.NestedField.optional(2, "city", Types.StringType.get()),
            Types.NestedField.optional(3, "n", Types.IntegerType.get()),
            Types.NestedField.optional(4, "seen", Types.TimestampType.withZone()),
            Types.NestedField.optional(5, "price", Types.DecimalType.of(9, 2)),
            Types.NestedField.optional(
                    6,
                    "items",
                    Types.ListType.ofOptional(
                            7,
                            Types.StructType.of(
                                    Types.NestedField.optional(8, "a", Types.IntegerType.get()),
                                    Types.NestedField.optional(9, "b", Types.StringType.get())))));

    final Table table;
    private final int format;
    private final Random random;
    private final OutputFileFactory files;
    private long nextId;
    private int nextName;

    RandomIcebergTable(Path folder, int format, int seed) {
        this(
                new HadoopTables(new Configuration())
                        .create(
                                SCHEMA,
                                PartitionSpec.unpartitioned(),
                                Map.of("format-version", "" + format),
                                "file:" + folder),
                format,
                seed);
    }

    RandomIcebergTable(Table table, int format, int seed) {
        this.table = table;
        this.format = format;
        random = new Random(seed);
        files = OutputFileFactory.builderFor(table, 0, 0)
                .format(FileFormat.PARQUET)
                .build();
    }

    String nameOf(int id) {
        return table.schema().findColumnName(id);
    }

    private Object value(Type type) {
        return random.nextInt(6) == 0
                ? null
                : switch (type.typeId()) {
                    case INTEGER -> random.nextInt(4);
                    case LONG -> (long) random.nextInt(4);
                    case STRING -> List.of("Bern", "San José", "a/b").get(random.nextInt(3));
                    case TIMESTAMP ->
                        OffsetDateTime.parse("2027-01-04T23:59:59.999999Z").plusHours(random.nextInt(3) * 20L);
                    case DECIMAL -> BigDecimal.valueOf(random.nextInt(1000), 2);
                    case LIST ->
                        Arrays.asList(
                                value(type.asListType().elementType()),
                                value(type.asListType().elementType()));
                    default -> record(type.asStructType());
                };
    }

    private Record record(Types.StructType struct) {
        Record record = GenericRecord.create(struct);
        struct.fields()
                .forEach(field ->
                        record.setField(field.name(), field.fieldId() == 1 ? (Object) nextId++ : value(field.type())));
        return record;
    }

    private EncryptedOutputFile newFile() {
        return files.newOutputFile();
    }

    private org.apache.iceberg.DataFile write(
            List<Record> rows, PartitionSpec spec, org.apache.iceberg.StructLike partition) throws IOException {
        DataWriter<Record> writer = new GenericFileWriterFactory.Builder(table)
                .build()
                .newDataWriter(newFile(), spec, spec.isUnpartitioned() ? null : partition);
        try (writer) {
            rows.forEach(writer::write);
        }
        return writer.toDataFile();
    }

    /** Returns the IDs. */
    List<Long> append(int count) throws IOException {
        Map<PartitionKey, List<Record>> partitions = new HashMap<>();
        long first = nextId;
        for (int i = 0; i < count; i++) {
            Record row = record(table.schema().asStruct());
            PartitionKey key = new PartitionKey(table.spec(), table.schema());
            key.partition(new InternalRecordWrapper(table.schema().asStruct()).wrap(row));
            partitions.computeIfAbsent(key, unused -> new ArrayList<>()).add(row);
        }
        org.apache.iceberg.AppendFiles append = table.newAppend();
        for (Map.Entry<PartitionKey, List<Record>> partition : partitions.entrySet()) {
            append.appendFile(write(partition.getValue(), table.spec(), partition.getKey()));
        }
        append.commit();
        return LongStream.range(first, nextId).boxed().toList();
    }

    private List<FileScanTask> tasks() throws IOException {
        try (CloseableIterable<FileScanTask> tasks = table.newScan().planFiles()) {
            List<FileScanTask> all = new ArrayList<>();
            tasks.forEach(all::add);
            return all;
        }
    }

    /** Of an unpartitioned table: all its rows into one file. */
    void rewrite() throws IOException {
        org.apache.iceberg.RewriteFiles rewrite =
                table.newRewrite().validateFromSnapshot(table.currentSnapshot().snapshotId());
        tasks().forEach(task -> rewrite.deleteFile(task.file()));
        List<Record> rows = new ArrayList<>();
        try (CloseableIterable<Record> all = IcebergGenerics.read(table).build()) {
            all.forEach(rows::add);
        }
        rewrite.addFile(write(rows, table.spec(), null)).commit();
    }

    void deleteByPosition(FileScanTask task) throws IOException {
        long[] rows = LongStream.range(0, task.file().recordCount())
                .filter(row -> row == 0 || random.nextInt(3) == 0)
                .toArray();
        RowDelta delta =
                table.newRowDelta().validateFromSnapshot(table.currentSnapshot().snapshotId());
        if (format == 3) {
            BaseDVFileWriter writer = new BaseDVFileWriter(
                    OutputFileFactory.builderFor(table, 1, ++nextName)
                            .format(FileFormat.PUFFIN)
                            .build(),
                    path -> null);
            try (writer) {
                Arrays.stream(rows)
                        .forEach(row -> writer.delete(task.file().location(), row, task.spec(), task.partition()));
            }
            writer.result().deleteFiles().forEach(delta::addDeletes);
            task.deletes().stream()
                    .filter(old -> old.content() == FileContent.POSITION_DELETES)
                    .forEach(delta::removeDeletes);
        } else {
            PositionDeleteWriter<Record> writer = new GenericFileWriterFactory.Builder(table)
                    .build()
                    .newPositionDeleteWriter(newFile(), task.spec(), task.partition());
            try (writer) {
                Arrays.stream(rows)
                        .forEach(row -> writer.write(
                                PositionDelete.<Record>create().set(task.file().location(), row)));
            }
            delta.addDeletes(writer.toDeleteFile());
        }
        delta.commit();
    }

    void deleteByKey(int... ids) throws IOException {
        Schema key = new Schema(
                Arrays.stream(ids).mapToObj(table.schema()::findField).toList());
        EqualityDeleteWriter<Record> writer = new GenericFileWriterFactory.Builder(table)
                .equalityFieldIds(ids)
                .equalityDeleteRowSchema(key)
                .build()
                .newEqualityDeleteWriter(newFile(), table.specs().get(0), null);
        try (writer) {
            for (int i = 0; i < 3; i++) {
                Record row = GenericRecord.create(key);
                key.columns()
                        .forEach(field -> row.setField(
                                field.name(),
                                field.fieldId() == 1 ? (Object) random.nextLong(nextId) : value(field.type())));
                writer.write(row);
            }
        }
        DeleteFile deletes = writer.toDeleteFile();
        table.newRowDelta().addDeletes(deletes).commit();
    }

    void change() throws IOException {
        List<FileScanTask> tasks = tasks();
        FileScanTask any = tasks.isEmpty() ? null : tasks.get(random.nextInt(tasks.size()));
        int added = table.schema().columns().getLast().fieldId();
        switch (any == null ? 0 : random.nextInt(format == 1 ? 7 : 11)) {
            case 0, 1 -> append(40);
            case 2 -> table.newDelete().deleteFile(any.file()).commit();
            case 3 ->
                table.updateSchema()
                        .renameColumn(nameOf(List.of(3, 5, 8).get(random.nextInt(3))), "c" + ++nextName)
                        .commit();
            case 4 -> {
                // A column that takes the name of a dropped one has none of its values.
                if (added > 6) {
                    table.updateSchema().deleteColumn(nameOf(added)).commit();
                }
                table.updateSchema()
                        .addColumn(
                                null, "extra", Types.IntegerType.get(), null, format == 3 ? Expressions.lit(7) : null)
                        .commit();
            }
            case 5 ->
                table.updateSchema()
                        .updateColumn(nameOf(3), Types.LongType.get())
                        .updateColumn(nameOf(5), Types.DecimalType.of(20, 2))
                        .commit();
            case 6 -> {
                org.apache.iceberg.UpdatePartitionSpec update = table.updateSpec();
                int source = List.of(1, 2, 4).get(random.nextInt(3));
                if (table.spec().getFieldsBySourceId(source).isEmpty()) {
                    update.addField(
                            source == 1
                                    ? Expressions.bucket("id", 3)
                                    : source == 2 ? Expressions.ref("city") : Expressions.day("seen"));
                } else if (format > 1) {
                    update.removeField(
                            table.spec().getFieldsBySourceId(source).getFirst().name());
                }
                update.commit();
            }
            case 7, 8 -> deleteByPosition(any);
            case 9 -> deleteByKey(1);
            default -> deleteByKey(2, 3);
        }
    }

    /** As JSON Lines has them. The filter is applied afterwards, so that no pruning is shared with the product. */
    List<String> rows(Expression filter) throws IOException {
        org.apache.iceberg.expressions.Evaluator test =
                new org.apache.iceberg.expressions.Evaluator(table.schema().asStruct(), filter);
        List<String> rows = new ArrayList<>();
        try (CloseableIterable<Record> all = IcebergGenerics.read(table).build()) {
            for (Record row : all) {
                if (test.eval(new InternalRecordWrapper(table.schema().asStruct()).wrap(row))) {
                    rows.add(Json.write(plain(row)));
                }
            }
        }
        return rows;
    }

    private static Object plain(Object value) {
        return switch (value) {
            case null -> null;
            case Record record -> {
                Map<String, Object> fields = new LinkedHashMap<>();
                record.struct().fields().stream()
                        .filter(field -> !field.name().equals("_pos"))
                        .forEach(field -> fields.put(field.name(), plain(record.getField(field.name()))));
                yield fields;
            }
            case List<?> items -> items.stream().map(RandomIcebergTable::plain).toList();
            case OffsetDateTime time -> time.toInstant().toString();
            default -> value;
        };
    }
}
