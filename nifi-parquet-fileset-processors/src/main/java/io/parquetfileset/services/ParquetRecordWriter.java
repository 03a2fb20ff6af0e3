package io.parquetfileset.services;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.parquetfileset.parquet.WriteOptions;
import io.parquetfileset.record.ParquetRecordSetWriter;
import io.parquetfileset.rows.DeclaredTypes;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Resolution;
import io.parquetfileset.tasks.Resources;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.annotation.documentation.UseCase;
import org.apache.nifi.annotation.lifecycle.OnEnabled;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.PropertyValue;
import org.apache.nifi.controller.AbstractControllerService;
import org.apache.nifi.controller.ConfigurationContext;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.schema.access.SchemaNotFoundException;
import org.apache.nifi.serialization.RecordSetWriter;
import org.apache.nifi.serialization.RecordSetWriterFactory;
import org.apache.nifi.serialization.record.RecordSchema;
import org.jspecify.annotations.Nullable;

@Tags({"parquet", "record", "writer", "serialize"})
@CapabilityDescription(
        "Writes records as a FlowFile that is one Parquet file, for any record processor, with the records' own schema and in bounded memory. No value is rounded: one that does not fit its column fails the FlowFile.")
@UseCase(
        description = "Send records on as a Parquet file",
        configuration = "Choose this service as the Record Writer of ConvertRecord, MergeRecord or ExecuteSQLRecord.")
public final class ParquetRecordWriter extends AbstractControllerService implements RecordSetWriterFactory {
    private static final PropertyDescriptor COLUMN_TYPES = Descriptors.expression(
                    "Column Types",
                    "Types for some columns, and how dates are spelled, such as amount DECIMAL(12,2), sold DATE 'dd.MM.yyyy'. Other columns have the type of their field.")
            .addValidator(Descriptors.parsedBy(text -> DeclaredTypes.parse(text, Resolution.MICROS)))
            .build();

    private static final PropertyDescriptor TIMESTAMP_UNIT = EncodingProperties.timestampUnit()
            .description(
                    "How timestamps are stored, unless they come from Parquet or an Avro schema says so. A value with finer digits does not fit.")
            .build();

    private static final List<PropertyDescriptor> PROPERTIES = List.of(
            EncodingProperties.COMPRESSION,
            COLUMN_TYPES,
            TIMESTAMP_UNIT,
            EncodingProperties.SORT_BY,
            EncodingProperties.BLOOM_FILTER_COLUMNS,
            EncodingProperties.COLUMN_COMPRESSION,
            EncodingProperties.ROW_GROUP_SIZE,
            EncodingProperties.SPILL_DIRECTORY);

    private volatile @Nullable Function<Map<String, String>, ParquetRecordSetWriter.Settings> settings;

    @Override
    protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
        return PROPERTIES;
    }

    @OnEnabled
    public void enable(ConfigurationContext context) {
        WriteOptions options = EncodingProperties.options(context);
        Resolution unit = Resolution.valueOf(Descriptors.text(context, TIMESTAMP_UNIT));
        Resources resources = EncodingProperties.resourcesOfAService(context);
        PropertyValue types = context.getProperty(COLUMN_TYPES);
        settings = variables -> new ParquetRecordSetWriter.Settings(
                options,
                DeclaredTypes.parse(
                        requireNonNullElse(
                                types.evaluateAttributeExpressions(variables).getValue(), ""),
                        unit),
                unit,
                resources);
    }

    @Override
    public RecordSchema getSchema(Map<String, String> variables, @Nullable RecordSchema readSchema)
            throws SchemaNotFoundException {
        if (readSchema == null) {
            throw new SchemaNotFoundException(
                    "ParquetRecordWriter takes the schema of its records, and this processor gives none");
        }
        return readSchema;
    }

    @Override
    public RecordSetWriter createWriter(
            ComponentLog logger, RecordSchema schema, OutputStream out, Map<String, String> variables)
            throws IOException {
        try {
            return new ParquetRecordSetWriter(
                    schema,
                    out,
                    requireNonNull(settings, "The service is not enabled").apply(variables));
        } catch (FileSetException e) {
            throw new IOException(e.getMessage(), e);
        }
    }
}
