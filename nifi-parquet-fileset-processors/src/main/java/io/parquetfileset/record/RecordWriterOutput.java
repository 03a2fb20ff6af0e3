package io.parquetfileset.record;

import static java.util.Objects.requireNonNullElse;

import io.parquetfileset.parquet.AvroSchemas;
import io.parquetfileset.parquet.ParquetContentOutput;
import io.parquetfileset.rows.RowOutput;
import io.parquetfileset.rows.Rows;
import io.parquetfileset.schema.Column;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.FileSetException;
import java.io.IOException;
import java.io.OutputStream;
import java.time.ZoneId;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.schema.access.SchemaNotFoundException;
import org.apache.nifi.serialization.RecordSetWriter;
import org.apache.nifi.serialization.RecordSetWriterFactory;
import org.apache.nifi.serialization.SimpleRecordSchema;
import org.apache.nifi.serialization.record.Record;
import org.apache.nifi.serialization.record.RecordSchema;
import org.apache.nifi.serialization.record.RecordSet;
import org.apache.nifi.serialization.record.SchemaIdentifier;
import org.jspecify.annotations.Nullable;

/** Whatever a NiFi Record Writer makes of the rows. */
public final class RecordWriterOutput implements RowOutput {

    private final RecordSetWriterFactory factory;
    private final ComponentLog log;
    private final Map<String, String> variables;
    private final ZoneId zone;

    /** {@code variables} are the attributes that the writer's properties may refer to. */
    public RecordWriterOutput(
            RecordSetWriterFactory factory, ComponentLog log, Map<String, String> variables, ZoneId zone) {
        this.factory = factory;
        this.log = log;
        this.variables = variables;
        this.zone = zone;
    }

    @Override
    public String extension() {
        return "";
    }

    @Override
    public Map<String, String> write(Rows rows, OutputStream out) throws IOException {
        if (rows.schema().size() == 0) {
            return RowOutput.withoutColumns(rows);
        }
        Map<String, String> known = new HashMap<>(AvroSchemas.attributes("", rows.schema(), rows.statedAvroSchema()));
        known.putAll(variables);
        try {
            RecordSchema offered = RecordTypes.schema(rows.schema());
            RecordSchema chosen = factory.getSchema(known, offered);
            RecordSchema own =
                    chosen.getSchemaText().isEmpty() && chosen.getFields().equals(offered.getFields()) ? null : chosen;
            String mimeType = mimeType(known);
            RecordShape.Dialect dialect = mimeType.contains("avro")
                    ? RecordShape.Dialect.AVRO
                    : mimeType.contains("csv")
                            ? RecordShape.Dialect.CSV
                            : mimeType.equals(ParquetContentOutput.MIME_TYPE)
                                    ? RecordShape.Dialect.EXACT
                                    : RecordShape.Dialect.OTHER;
            RecordShape shape = RecordShape.struct(rows.schema(), own, dialect, zone);
            StructType told = (StructType) shape.type();
            // Avro's text says that list elements may be null, which the schema that NiFi derives does not.
            RecordSchema schema = own != null
                    ? own
                    : dialect == RecordShape.Dialect.EXACT
                            ? ParquetRecords.schemaOf(rows)
                            : dialect != RecordShape.Dialect.AVRO
                                    ? RecordTypes.schema(told)
                                    : new SimpleRecordSchema(
                                            RecordTypes.fields(told),
                                            AvroSchemas.of(told, rows.statedAvroSchema()),
                                            "avro",
                                            SchemaIdentifier.EMPTY);
            Map<String, String> attributes = own == null
                    ? AvroSchemas.attributes(mimeType, told, rows.statedAvroSchema())
                    : new HashMap<>(Map.of("mime.type", mimeType));
            try (Rows.Cursor<List<Record>> batches = rows.map(shape::records, RecordShape.CELL_BYTES);
                    RecordSetWriter writer = factory.createWriter(log, schema, out, known)) {
                attributes.putAll(writer.write(recordSet(schema, batches)).getAttributes());
            }
            return attributes;
        } catch (SchemaNotFoundException e) {
            throw new FileSetException("The Record Writer cannot find its schema", e);
        }
    }

    private String mimeType(Map<String, String> known) throws IOException, SchemaNotFoundException {
        // Ours would refuse the trial for lack of the columns that its properties name. Behind NiFi's proxy, only its
        // text tells.
        if (factory.toString().startsWith("ParquetRecordWriter[")) {
            return ParquetContentOutput.MIME_TYPE;
        }
        RecordSchema trial = factory.getSchema(
                known, RecordTypes.schema(new StructType(List.of(new Column("trial", ColumnType.STRING)))));
        try (RecordSetWriter writer = factory.createWriter(log, trial, OutputStream.nullOutputStream(), known)) {
            return requireNonNullElse(writer.getMimeType(), "application/octet-stream");
        }
    }

    /** One call for all records, since each call to a service crosses a proxy. */
    private static RecordSet recordSet(RecordSchema schema, Rows.Cursor<List<Record>> batches) {
        return new RecordSet() {
            private Iterator<Record> records = Collections.emptyIterator();

            @Override
            public RecordSchema getSchema() {
                return schema;
            }

            @Override
            public @Nullable Record next() throws IOException {
                if (!records.hasNext() && batches.next() instanceof List<Record> batch) {
                    records = batch.iterator();
                }
                return records.hasNext() ? records.next() : null;
            }
        };
    }
}
