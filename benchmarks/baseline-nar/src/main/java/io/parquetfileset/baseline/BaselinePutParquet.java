package io.parquetfileset.baseline;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericRecord;
import org.apache.hadoop.fs.Path;
import org.apache.nifi.avro.AvroTypeUtil;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.schema.access.SchemaNotFoundException;
import org.apache.nifi.serialization.MalformedRecordException;
import org.apache.nifi.serialization.RecordReader;
import org.apache.nifi.serialization.RecordReaderFactory;
import org.apache.nifi.serialization.record.Record;
import org.apache.parquet.avro.AvroParquetWriter;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.hadoop.util.HadoopOutputFile;

/** Writes a FlowFile's records to one Parquet file, under a hidden name first. */
public final class BaselinePutParquet extends BaselineProcessor {
    private static final PropertyDescriptor READER = new PropertyDescriptor.Builder()
            .name("Record Reader")
            .required(true)
            .identifiesControllerService(RecordReaderFactory.class)
            .build();

    @Override
    protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
        return List.of(FILE, READER);
    }

    @Override
    FlowFile process(ProcessContext context, ProcessSession session, FlowFile flowFile, Path file)
            throws IOException, SchemaNotFoundException, MalformedRecordException {
        Path hidden = new Path(file.getParent(), "." + file.getName());
        try (InputStream in = session.read(flowFile);
                RecordReader reader = context.getProperty(READER)
                        .asControllerService(RecordReaderFactory.class)
                        .createRecordReader(flowFile, in, getLogger())) {
            Schema schema = AvroTypeUtil.extractAvroSchema(reader.getSchema());
            try (ParquetWriter<GenericRecord> writer = AvroParquetWriter.<GenericRecord>builder(
                            HadoopOutputFile.fromPath(hidden, configuration))
                    .withSchema(schema)
                    .withConf(configuration)
                    .withCompressionCodec(CompressionCodecName.SNAPPY)
                    .build()) {
                for (Record next = reader.nextRecord(); next != null; next = reader.nextRecord()) {
                    writer.write(AvroTypeUtil.createAvroRecord(next, schema));
                }
            }
        }
        if (!file.getFileSystem(configuration).rename(hidden, file)) {
            throw new IOException("Cannot rename " + hidden);
        }
        return flowFile;
    }
}
