package io.parquetfileset.baseline;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.StandardCopyOption;
import java.util.Map;
import org.apache.avro.generic.GenericRecord;
import org.apache.nifi.avro.AvroTypeUtil;
import org.apache.nifi.controller.AbstractControllerService;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.serialization.RecordReader;
import org.apache.nifi.serialization.RecordReaderFactory;
import org.apache.nifi.serialization.record.MapRecord;
import org.apache.nifi.serialization.record.Record;
import org.apache.nifi.serialization.record.RecordSchema;
import org.apache.parquet.avro.AvroParquetReader;
import org.apache.parquet.hadoop.ParquetReader;
import org.jspecify.annotations.Nullable;

/** A FlowFile's records through parquet-avro and AvroTypeUtil. It seeks in a copy of the content. */
public final class BaselineParquetReader extends AbstractControllerService implements RecordReaderFactory {
    @Override
    public RecordReader createRecordReader(Map<String, String> variables, InputStream in, long length, ComponentLog log)
            throws IOException {
        java.nio.file.Path copy = Files.createTempFile("baseline", ".parquet");
        Files.copy(in, copy, StandardCopyOption.REPLACE_EXISTING);
        ParquetReader<GenericRecord> reader = AvroParquetReader.<GenericRecord>builder(
                        new org.apache.parquet.io.LocalInputFile(copy))
                .withDataModel(org.apache.avro.generic.GenericData.get())
                .build();
        GenericRecord first = reader.read();
        RecordSchema schema = AvroTypeUtil.createSchema(first.getSchema());
        return new RecordReader() {
            private @Nullable GenericRecord next = first;

            @Override
            public @Nullable Record nextRecord(boolean coerceTypes, boolean dropUnknownFields) throws IOException {
                if (next == null) {
                    return null;
                }
                Record record = new MapRecord(schema, AvroTypeUtil.convertAvroRecordToMap(next, schema));
                next = reader.read();
                return record;
            }

            @Override
            public RecordSchema getSchema() {
                return schema;
            }

            @Override
            public void close() throws IOException {
                reader.close();
                Files.delete(copy);
            }
        };
    }
}
