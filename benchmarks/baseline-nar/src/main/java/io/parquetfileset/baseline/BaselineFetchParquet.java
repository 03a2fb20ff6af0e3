package io.parquetfileset.baseline;

import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import org.apache.avro.generic.GenericRecord;
import org.apache.hadoop.fs.Path;
import org.apache.nifi.avro.AvroTypeUtil;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.schema.access.SchemaNotFoundException;
import org.apache.nifi.serialization.RecordSetWriter;
import org.apache.nifi.serialization.RecordSetWriterFactory;
import org.apache.nifi.serialization.record.MapRecord;
import org.apache.nifi.serialization.record.RecordSchema;
import org.apache.parquet.avro.AvroParquetReader;
import org.apache.parquet.hadoop.ParquetReader;
import org.apache.parquet.hadoop.util.HadoopInputFile;

/** Replaces a FlowFile's content with the records of one Parquet file. */
public final class BaselineFetchParquet extends BaselineProcessor {
    private static final PropertyDescriptor WRITER = new PropertyDescriptor.Builder()
            .name("Record Writer")
            .required(true)
            .identifiesControllerService(RecordSetWriterFactory.class)
            .build();

    @Override
    protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
        return List.of(FILE, WRITER);
    }

    @Override
    FlowFile process(ProcessContext context, ProcessSession session, FlowFile flowFile, Path file)
            throws IOException, SchemaNotFoundException {
        try (ParquetReader<GenericRecord> reader = AvroParquetReader.<GenericRecord>builder(
                        HadoopInputFile.fromPath(file, configuration))
                .withDataModel(org.apache.avro.generic.GenericData.get())
                .withConf(configuration)
                .build()) {
            GenericRecord next = reader.read();
            RecordSchema schema = AvroTypeUtil.createSchema(next.getSchema());
            try (OutputStream out = session.write(flowFile);
                    RecordSetWriter writer = context.getProperty(WRITER)
                            .asControllerService(RecordSetWriterFactory.class)
                            .createWriter(getLogger(), schema, out, flowFile)) {
                writer.beginRecordSet();
                for (; next != null; next = reader.read()) {
                    writer.write(new MapRecord(schema, AvroTypeUtil.convertAvroRecordToMap(next, schema)));
                }
                writer.finishRecordSet();
            }
        }
        return session.putAttribute(flowFile, "filename", flowFile.getAttribute("uuid"));
    }
}
