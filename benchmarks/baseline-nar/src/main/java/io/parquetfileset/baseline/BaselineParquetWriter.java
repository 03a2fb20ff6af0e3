package io.parquetfileset.baseline;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericRecord;
import org.apache.nifi.avro.AvroTypeUtil;
import org.apache.nifi.controller.AbstractControllerService;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.serialization.RecordSetWriter;
import org.apache.nifi.serialization.RecordSetWriterFactory;
import org.apache.nifi.serialization.record.Record;
import org.apache.nifi.serialization.record.RecordSchema;
import org.apache.parquet.avro.AvroParquetWriter;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.PositionOutputStream;

/** Records to a FlowFile through AvroTypeUtil and parquet-avro. */
public final class BaselineParquetWriter extends AbstractControllerService implements RecordSetWriterFactory {
    @Override
    public RecordSchema getSchema(Map<String, String> variables, RecordSchema readSchema) {
        return readSchema;
    }

    @Override
    public RecordSetWriter createWriter(
            ComponentLog log, RecordSchema recordSchema, OutputStream out, Map<String, String> variables)
            throws IOException {
        Schema schema = AvroTypeUtil.extractAvroSchema(recordSchema);
        ParquetWriter<GenericRecord> writer = AvroParquetWriter.<GenericRecord>builder(new Content(out))
                .withSchema(schema)
                .withCompressionCodec(CompressionCodecName.SNAPPY)
                .build();
        return new org.apache.nifi.serialization.AbstractRecordSetWriter(out) {
            @Override
            protected Map<String, String> writeRecord(Record record) throws IOException {
                writer.write(AvroTypeUtil.createAvroRecord(record, schema));
                return Map.of();
            }

            @Override
            public String getMimeType() {
                return "application/parquet";
            }

            @Override
            public void close() throws IOException {
                writer.close();
            }
        };
    }

    private record Content(OutputStream out) implements OutputFile {
        @Override
        public PositionOutputStream create(long blockSize) {
            OutputStream buffered = new BufferedOutputStream(out);
            return new org.apache.parquet.io.DelegatingPositionOutputStream(buffered) {
                private long position;

                @Override
                public long getPos() {
                    return position;
                }

                @Override
                public void write(int value) throws IOException {
                    position++;
                    buffered.write(value);
                }

                @Override
                public void write(byte[] bytes) throws IOException {
                    write(bytes, 0, bytes.length);
                }

                @Override
                public void write(byte[] bytes, int start, int length) throws IOException {
                    position += length;
                    buffered.write(bytes, start, length);
                }
            };
        }

        @Override
        public PositionOutputStream createOrOverwrite(long blockSize) {
            return create(blockSize);
        }

        @Override
        public boolean supportsBlockSize() {
            return false;
        }

        @Override
        public long defaultBlockSize() {
            return 0;
        }
    }
}
