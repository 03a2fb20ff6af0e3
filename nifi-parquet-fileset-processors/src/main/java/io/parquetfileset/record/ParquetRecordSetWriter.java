package io.parquetfileset.record;

import io.parquetfileset.parquet.AvroSchemas;
import io.parquetfileset.parquet.FileLayout;
import io.parquetfileset.parquet.FileSchema;
import io.parquetfileset.parquet.ParquetContentOutput;
import io.parquetfileset.parquet.WriteOptions;
import io.parquetfileset.rows.DeclaredTypes;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Names;
import io.parquetfileset.schema.Resolution;
import io.parquetfileset.tasks.Resources;
import io.parquetfileset.write.SingleFile;
import java.io.IOException;
import java.io.OutputStream;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.HashMap;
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

    private final RecordSchema schema;
    private final RecordField[] fields;
    private final RecordValues values = new RecordValues(false);
    private final Map<String, String> footerEntries = new HashMap<>();
    private final OutputStream out;

    /** Null without columns. */
    private final @Nullable SingleFile file;

    private int records;
    private boolean ended;

    /** Closing this closes {@code out}. */
    public ParquetRecordSetWriter(RecordSchema given, OutputStream out, Settings settings) {
        this.out = out;
        schema = new SimpleRecordSchema(given.getFields());
        fields = schema.getFields().toArray(RecordField[]::new);
        StructType types = RecordTypes.struct(schema, settings.timestampUnit(), false, 0);
        file = fields.length == 0
                ? null
                : new SingleFile(
                        types,
                        settings.declared(),
                        ZoneId.systemDefault(),
                        layout(given, types, settings),
                        out,
                        settings.resources());
    }

    /** As parquet-avro would store records that have an Avro schema, where that loses nothing. */
    private FileLayout layout(RecordSchema given, StructType types, Settings settings) {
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
        if (ended || file == null) {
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
            if (given.size() > fields.length) {
                requireNoOtherField(record, given);
            }
            file.add(row, bytes);
        } catch (FileSetException e) {
            throw new IOException(e.getMessage(), e);
        }
        records++;
        ended = false;
    }

    private void requireNoOtherField(Record record, Map<String, Object> given) {
        for (String name : record.getSchema().getFieldNames()) {
            if (given.get(name) != null && schema.getField(name).isEmpty()) {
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
        try (SingleFile unused = file) {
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
                file) {
            if (!ended) {
                finishRecordSet();
            }
        }
    }
}
