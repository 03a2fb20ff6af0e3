package io.parquetfileset.services;

import static java.util.Objects.requireNonNull;

import io.parquetfileset.record.ParquetRecords;
import io.parquetfileset.scan.Query;
import io.parquetfileset.schema.FileSetException;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.annotation.documentation.UseCase;
import org.apache.nifi.annotation.lifecycle.OnEnabled;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.controller.AbstractControllerService;
import org.apache.nifi.controller.ConfigurationContext;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.serialization.MalformedRecordException;
import org.apache.nifi.serialization.RecordReader;
import org.apache.nifi.serialization.RecordReaderFactory;
import org.jspecify.annotations.Nullable;

@Tags({"parquet", "record", "reader", "parse"})
@CapabilityDescription(
        "Reads a FlowFile that is a Parquet file as records, for any record processor, with the file's own schema and in bounded memory. A ParquetRecordWriter gets every value and type back as it was.")
@UseCase(
        description = "Query or load a Parquet file that has arrived by SFTP or HTTP",
        configuration = "Choose this service as the Record Reader of QueryRecord or PutDatabaseRecord.")
public final class ParquetRecordReader extends AbstractControllerService implements RecordReaderFactory {
    private static final List<PropertyDescriptor> PROPERTIES = Descriptors.concat(
            ValueProperties.ALL,
            List.of(
                    ValueProperties.timeZone(
                            "for Date Time Format, and for old Spark files that name none. NiFi's processors and writers show timestamps in the JVM's zone."),
                    Descriptors.describedAs(
                            EncodingProperties.SPILL_DIRECTORY,
                            "A local folder, such as /var/tmp, with room for a copy of the FlowFile. When unset, the JVM's temporary folder. Only NiFi can read the copy, and it never outlives NiFi.")));

    private volatile @Nullable Query query;

    @Override
    protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
        return PROPERTIES;
    }

    @OnEnabled
    public void enable(ConfigurationContext context) {
        query = Query.everything(
                ValueProperties.options(context),
                ValueProperties.presentation(context),
                EncodingProperties.resourcesOfAService(context));
    }

    @Override
    public RecordReader createRecordReader(
            Map<String, String> variables, InputStream in, long inputLength, ComponentLog logger)
            throws IOException, MalformedRecordException {
        try {
            return new ParquetRecords(in, requireNonNull(query, "The service is not enabled"));
        } catch (FileSetException e) {
            throw new MalformedRecordException(e.getMessage(), e);
        }
    }
}
