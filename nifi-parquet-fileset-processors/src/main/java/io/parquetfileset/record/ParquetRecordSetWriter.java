package io.parquetfileset.record;

import io.parquetfileset.parquet.AvroSchemas;
import io.parquetfileset.parquet.FileLayout;
import io.parquetfileset.parquet.FileSchema;
import io.parquetfileset.parquet.ParquetContentOutput;
import io.parquetfileset.parquet.WriteOptions;
import io.parquetfileset.rows.DeclaredTypes;
import io.parquetfileset.schema.Column;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Names;
import io.parquetfileset.schema.Resolution;
import io.parquetfileset.tasks.Resources;
import io.parquetfileset.write.SingleFile;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.nifi.serialization.RecordSetWriter;
import org.apache.nifi.serialization.SimpleRecordSchema;
import org.apache.nifi.serialization.WriteResult;
import org.apache.nifi.serialization.record.Record;
import org.apache.nifi.serialization.record.RecordField;
import org.apache.nifi.serialization.record.RecordSchema;
import org.apache.nifi.serialization.record.RecordSet;
import org.jspecify.annotations.Nullable;

/** Writes NiFi's records as one Parquet file, which is whole once its record set is finished or it is closed. */
public final class ParquetRecordSetWriter implements RecordSetWriter {
    /** {@code timestampUnit} is for those that NiFi's plain type leaves open. */
    public record Settings(
            WriteOptions options, DeclaredTypes declared, Resolution timestampUnit, Resources resources) {}

    /** QueryRecord and ExecuteSQLRecord give this type to every decimal whose digits they do not know. */
    private static final ColumnType UNKNOWN_DECIMAL = new ColumnType.DecimalType(10, 0);

    private static final int WAITING_BYTES = 1 << 20;

    private record Row(@Nullable Object[] values, long bytes) {}

    private final RecordSchema given;
    private final RecordSchema schema;
    private final RecordField[] fields;
    private final RecordValues values = new RecordValues(false);
    private final Map<String, String> footerEntries = new HashMap<>();
    private final OutputStream out;
    private final Settings settings;
    private final List<Column> columns;

    /** The decimal columns that take their scale from their first value, and the rows that wait for those. */
    private final BitSet unknown = new BitSet();

    private final List<Row> waiting = new ArrayList<>();
    private long waitingBytes;

    /** Null without columns, and while rows wait. */
    private @Nullable SingleFile file;

    /** The last record's schema, which a reader may add to, and its fields that the file lacks. */
    private @Nullable RecordSchema lastSchema;

    private int lastFieldCount;
    private List<String> otherFields = List.of();

    private int records;
    private boolean ended;

    /** Closing this closes {@code out}. */
    public ParquetRecordSetWriter(RecordSchema given, OutputStream out, Settings settings) throws IOException {
        this.given = given;
        this.out = out;
        this.settings = settings;
        schema = new SimpleRecordSchema(given.getFields());
        fields = schema.getFields().toArray(RecordField[]::new);
        columns = new ArrayList<>(
                RecordTypes.struct(schema, settings.timestampUnit(), false, 0).columns());
        for (int i = 0; i < fields.length; i++) {
            unknown.set(
                    i,
                    columns.get(i).type().equals(UNKNOWN_DECIMAL)
                            && given.getSchemaText().isEmpty()
                            && ExactTypes.storedAs(fields[i].getDataType()) == null);
        }
        if (unknown.isEmpty()) {
            open();
        }
    }

    private void open() throws IOException {
        unknown.stream().forEach(column -> setScale(column, 0));
        StructType types = new StructType(columns);
        if (file == null && fields.length > 0) {
            file = new SingleFile(
                    types, settings.declared(), ZoneId.systemDefault(), layout(types), out, settings.resources());
            for (Row row : waiting) {
                file.add(row.values(), row.bytes());
            }
            waiting.clear();
        }
    }

    private void setScale(int column, int scale) {
        columns.set(
                column,
                new Column(columns.get(column).name(), new ColumnType.DecimalType(38, Math.clamp(scale, 0, 38))));
    }

    private void hold(Row row) throws IOException {
        waiting.add(row);
        waitingBytes += row.bytes();
        for (int column : unknown.stream().toArray()) {
            if (row.values()[column] instanceof Object value) {
                setScale(column, value instanceof BigDecimal decimal ? decimal.scale() : 0);
                unknown.clear(column);
            }
        }
        if (unknown.isEmpty() || waitingBytes > WAITING_BYTES) {
            open();
        }
    }

    /** As parquet-avro would store records that have an Avro schema, where that loses nothing. */
    private FileLayout layout(StructType types) {
        StructType stored = SingleFile.storedTypes(types, settings.declared());
        WriteOptions options = settings.options().withOlderReaders();
        options.requireColumns(new Names(stored));
        String avro = given.getSchemaFormat()
                .filter("avro"::equals)
                .flatMap(format -> given.getSchemaText())
                .orElse(null);
        boolean fromParquet = Arrays.stream(fields).anyMatch(field -> ExactTypes.storedAs(field.getDataType()) != null);
        if (avro != null
                && stored.equals(types)
                && AvroSchemas.layoutOf(avro) instanceof FileSchema layout
                && (fromParquet
                        ? layout.type().equals(types)
                        : layout.type().names().equals(types.names()))) {
            footerEntries.put(AvroSchemas.FOOTER_KEY, avro);
            return new FileLayout(layout, options);
        }
        return new FileLayout(stored, options);
    }

    @Override
    public WriteResult write(RecordSet recordSet) throws IOException {
        while (recordSet.next() instanceof Record record) {
            add(record);
        }
        return finishRecordSet();
    }

    @Override
    public void beginRecordSet() {}

    @Override
    public WriteResult write(Record record) throws IOException {
        add(record);
        return WriteResult.of(records, Map.of());
    }

    private void add(Record record) throws IOException {
        if (ended || fields.length == 0) {
            throw new IOException(
                    ended
                            ? "The Parquet file is finished, and takes no more records"
                            : "The records have no fields, and Parquet needs a column");
        }
        // If this fails, closing must not make a whole file of the rows so far.
        ended = true;
        Map<String, Object> given = record.toMap();
        @Nullable Object[] row = new Object[fields.length];
        long bytes = 0;
        for (int i = 0; i < row.length; i++) {
            row[i] = values.field(given, fields[i], schema);
            bytes += RecordValues.BOXED_BYTES + RecordValues.weight(row[i]);
        }
        try {
            requireNoOtherField(record, given);
            if (file != null) {
                file.add(row, bytes);
            } else {
                hold(new Row(row, bytes));
            }
        } catch (FileSetException e) {
            throw new IOException(e.getMessage(), e);
        }
        records++;
        ended = false;
    }

    @SuppressWarnings("ReferenceEquality") // Records in a row share their schema, and comparing two takes long.
    private void requireNoOtherField(Record record, Map<String, Object> given) {
        RecordSchema own = record.getSchema();
        if (own != lastSchema || own.getFieldCount() != lastFieldCount) {
            lastSchema = own;
            lastFieldCount = own.getFieldCount();
            otherFields = own.getFieldNames().stream()
                    .filter(name -> schema.getField(name).isEmpty())
                    .toList();
        }
        for (String name : otherFields) {
            if (given.get(name) != null) {
                throw new FileSetException(
                        "Record %d has the field [%s], which the first had not, and a Parquet file has one schema."
                                .formatted(records + 1, name));
            }
        }
    }

    @Override
    public WriteResult finishRecordSet() throws IOException {
        if (ended) {
            throw new IOException("The Parquet file has failed, or is finished already");
        }
        ended = true;
        try (Closeable unused = this::closeFile) {
            open();
            if (file != null) {
                file.finish(footerEntries);
            }
        } catch (FileSetException e) {
            throw new IOException(e.getMessage(), e);
        }
        out.flush();
        return WriteResult.of(records, Map.of());
    }

    @Override
    public String getMimeType() {
        return ParquetContentOutput.MIME_TYPE;
    }

    @Override
    public void flush() throws IOException {
        out.flush();
    }

    @Override
    public void close() throws IOException {
        try (out;
                Closeable unused = this::closeFile) {
            if (!ended) {
                finishRecordSet();
            }
        }
    }

    private void closeFile() throws IOException {
        if (file != null) {
            file.close();
        }
    }
}
