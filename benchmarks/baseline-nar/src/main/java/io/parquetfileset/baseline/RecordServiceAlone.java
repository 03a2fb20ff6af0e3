package io.parquetfileset.baseline;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Set;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.AbstractProcessor;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.Relationship;
import org.apache.nifi.processor.exception.ProcessException;
import org.apache.nifi.processor.util.StandardValidators;
import org.apache.nifi.schema.access.SchemaNotFoundException;
import org.apache.nifi.serialization.MalformedRecordException;
import org.apache.nifi.serialization.RecordReader;
import org.apache.nifi.serialization.RecordReaderFactory;
import org.apache.nifi.serialization.RecordSetWriter;
import org.apache.nifi.serialization.RecordSetWriterFactory;
import org.apache.nifi.serialization.SimpleRecordSchema;
import org.apache.nifi.serialization.record.MapRecord;
import org.apache.nifi.serialization.record.Record;
import org.apache.nifi.serialization.record.RecordField;
import org.apache.nifi.serialization.record.RecordSchema;
import org.apache.nifi.serialization.record.RecordSet;
import org.jspecify.annotations.Nullable;

/** Measures a Record Reader with nothing behind it, or a Record Writer with nothing before it. */
public final class RecordServiceAlone extends AbstractProcessor {
    private static final int SAMPLE = 10_000;
    private static final PropertyDescriptor READER = new PropertyDescriptor.Builder()
            .name("Record Reader")
            .required(true)
            .identifiesControllerService(RecordReaderFactory.class)
            .build();
    private static final PropertyDescriptor WRITER = new PropertyDescriptor.Builder()
            .name("Record Writer")
            .identifiesControllerService(RecordSetWriterFactory.class)
            .build();
    private static final PropertyDescriptor COERCE = new PropertyDescriptor.Builder()
            .name("Coerce")
            .description("Whether the reader forces values into its schema's types, which can change them.")
            .allowableValues("true", "false")
            .defaultValue("true")
            .build();
    private static final PropertyDescriptor ROWS = new PropertyDescriptor.Builder()
            .name("Rows")
            .description("How many records to write, by repeating the first ones.")
            .addValidator(StandardValidators.POSITIVE_LONG_VALIDATOR)
            .build();

    @Override
    protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
        return List.of(READER, WRITER, COERCE, ROWS);
    }

    @Override
    public Set<Relationship> getRelationships() {
        return Set.of(BaselineProcessor.SUCCESS);
    }

    @Override
    public void onTrigger(ProcessContext context, ProcessSession session) {
        FlowFile flowFile = session.get();
        if (flowFile == null) {
            return;
        }
        boolean writes = context.getProperty(WRITER).isSet();
        boolean coerce = context.getProperty(COERCE).asBoolean();
        List<Record> sample = new ArrayList<>();
        try {
            try (InputStream in = session.read(flowFile);
                    RecordReader reader = context.getProperty(READER)
                            .asControllerService(RecordReaderFactory.class)
                            .createRecordReader(flowFile, in, getLogger())) {
                // Any column of a Parquet file set may be null.
                RecordSchema schema = new SimpleRecordSchema(reader.getSchema().getFields().stream()
                        .map(field -> new RecordField(field.getFieldName(), field.getDataType(), true))
                        .toList());
                for (Record next = reader.nextRecord(coerce, false);
                        next != null && sample.size() < SAMPLE;
                        next = reader.nextRecord(coerce, false)) {
                    if (writes) {
                        sample.add(new MapRecord(schema, new HashMap<>(next.toMap())));
                    }
                }
            }
            if (writes) {
                write(context, session, flowFile, sample);
            }
        } catch (IOException | SchemaNotFoundException | MalformedRecordException e) {
            throw new ProcessException(e);
        }
        session.transfer(flowFile, BaselineProcessor.SUCCESS);
    }

    private void write(ProcessContext context, ProcessSession session, FlowFile flowFile, List<Record> sample)
            throws IOException, SchemaNotFoundException {
        RecordSchema schema = sample.getFirst().getSchema();
        long rows = context.getProperty(ROWS).asLong();
        try (OutputStream out = session.write(flowFile);
                RecordSetWriter writer = context.getProperty(WRITER)
                        .asControllerService(RecordSetWriterFactory.class)
                        .createWriter(getLogger(), schema, out, flowFile)) {
            writer.write(new RecordSet() {
                private long written;

                @Override
                public RecordSchema getSchema() {
                    return schema;
                }

                @Override
                public @Nullable Record next() {
                    return written == rows ? null : sample.get((int) (written++ % sample.size()));
                }
            });
        }
    }
}
