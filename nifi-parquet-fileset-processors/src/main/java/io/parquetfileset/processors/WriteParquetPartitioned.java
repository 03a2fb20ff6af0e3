package io.parquetfileset.processors;

import static java.util.stream.Collectors.toSet;

import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.services.Descriptors;
import io.parquetfileset.services.EncodingProperties;
import io.parquetfileset.services.ValueProperties;
import io.parquetfileset.table.WritableFolders;
import io.parquetfileset.tasks.StopSignal;
import io.parquetfileset.write.LoadWatch;
import java.io.IOException;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.apache.nifi.annotation.behavior.DynamicRelationship;
import org.apache.nifi.annotation.behavior.InputRequirement;
import org.apache.nifi.annotation.behavior.ReadsAttribute;
import org.apache.nifi.annotation.behavior.ReadsAttributes;
import org.apache.nifi.annotation.behavior.Restricted;
import org.apache.nifi.annotation.behavior.Restriction;
import org.apache.nifi.annotation.behavior.WritesAttribute;
import org.apache.nifi.annotation.behavior.WritesAttributes;
import org.apache.nifi.annotation.configuration.DefaultSettings;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.annotation.documentation.UseCase;
import org.apache.nifi.annotation.lifecycle.OnScheduled;
import org.apache.nifi.annotation.lifecycle.OnStopped;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.RequiredPermission;
import org.apache.nifi.components.ValidationContext;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.logging.LogLevel;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.Relationship;
import org.jspecify.annotations.Nullable;

@Tags({"parquet", "write", "put", "partition", "csv", "json", "record", "hdfs", "s3", "azure", "hive"})
@CapabilityDescription(
        "Writes CSV, JSON, Parquet or records to partitioned Parquet files, one for each partition, in bounded memory. No partial file is ever visible, no value is rounded, and a FlowFile that is retried, even after a crash, leaves each row exactly once.")
@InputRequirement(InputRequirement.Requirement.INPUT_REQUIRED)
@DefaultSettings(bulletinLevel = LogLevel.INFO)
@Restricted(
        restrictions =
                @Restriction(
                        requiredPermission = RequiredPermission.WRITE_FILESYSTEM,
                        explanation = FileSetProcessor.ACCESS))
@DynamicRelationship(name = "invalid", description = WriteParquetPartitioned.INVALID_DESCRIPTION)
@ReadsAttributes({
    @ReadsAttribute(
            attribute = Attributes.SOURCE_DIRECTORY,
            description = "Overwrite Partitions refuses rows that were read from the folder that it would overwrite."),
    @ReadsAttribute(
            attribute = "fragment.*",
            description = "The identifier, index and count tell a load's size, and its parts apart.")
})
@WritesAttributes({
    @WritesAttribute(attribute = Attributes.RECORD_COUNT, description = "The rows of this FlowFile that were written."),
    @WritesAttribute(attribute = Attributes.DIRECTORY, description = "The folder that was written to."),
    @WritesAttribute(
            attribute = Attributes.FILES_WRITTEN,
            description = "The files of the commit that this FlowFile was part of."),
    @WritesAttribute(attribute = Attributes.PARTITIONS_WRITTEN, description = "The folders that got those files."),
    @WritesAttribute(
            attribute = Attributes.WRITE,
            description = "A value by which a FlowFile that is sent again is told from one that is retried."),
    @WritesAttribute(
            attribute = Attributes.LOAD_COMPLETE,
            description =
                    "For a part of a load of known size: true if the load is whole and published, false while the part is staged and waits."),
    @WritesAttribute(
            attribute = Attributes.ERROR,
            description = "On failure and invalid: what went wrong, where, and what to do.")
})
@UseCase(
        description = "Land events in daily partitions",
        configuration = "Set Directory, and Partition By to day={created:yyyy-MM-dd}.")
@UseCase(
        description = "Reload one partition each night",
        configuration =
                "Set Write Mode to Overwrite Partitions, and Load Identifier to an attribute that all FlowFiles of one night share.")
@UseCase(
        description = "Keep a table current from a change feed",
        configuration =
                "Set Write Mode to Upsert, Key Columns to id, Latest By to the feed's sequence number, and Delete When to op = 'D'.")
public final class WriteParquetPartitioned extends FileSetProcessor {
    private static final Relationship WRITTEN = Descriptors.relationship(
            "success",
            "FlowFiles whose rows are in files that are closed, forced to disk and visible, or staged for the rest of their load.");
    static final String INVALID_DESCRIPTION =
            "With Invalid Records at Route: the rows that do not fit, as JSON Lines with _error and _record_number, and for CSV and JSON _line.";
    static final Relationship INVALID = Descriptors.relationship("invalid", INVALID_DESCRIPTION);

    private static final List<PropertyDescriptor> PROPERTIES = Descriptors.concat(
            List.of(
                    LocationProperties.DIRECTORY,
                    WriterProperties.PARTITION_BY,
                    WriterProperties.WRITE_MODE,
                    WriterProperties.KEY_COLUMNS,
                    WriterProperties.LATEST_BY,
                    WriterProperties.DELETE_WHEN,
                    WriterProperties.LOAD_IDENTIFIER,
                    WriterProperties.LOAD_SIZE,
                    InputProperties.INPUT_FORMAT,
                    InputProperties.RECORD_READER,
                    InputProperties.COLUMN_TYPES,
                    WriterProperties.INVALID_RECORDS),
            LocationProperties.ELSEWHERE,
            List.of(
                    WriterProperties.CREATE_TABLE,
                    WriterProperties.FILE,
                    WriterProperties.NEW_COLUMNS,
                    ValueProperties.timeZone(
                            "of the dates in paths, and of timestamps without an offset in CSV, JSON and Delete When. A Record Reader takes those that it parses in the JVM's zone.")),
            InputProperties.TEXT,
            EncodingProperties.ALL,
            List.of(
                    InputProperties.TIMESTAMP_UNIT,
                    WriterProperties.KEEP_PARTITION_COLUMNS,
                    WriterProperties.MAX_FLOWFILES,
                    WriterProperties.LOAD_TIMEOUT,
                    WriterProperties.KEEP_REPLACED,
                    WriterProperties.COMPLETION_MARKER,
                    CommitProperties.REPORT_FILES),
            LocationProperties.LAST);

    private final WritableFolders folders = new WritableFolders(InstantSource.system());
    private volatile LoadWatch loads = new LoadWatch(error -> {});
    private volatile boolean routesInvalid;
    private volatile boolean reportsFiles;

    @Override
    protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
        return PROPERTIES;
    }

    @Override
    public Set<Relationship> getRelationships() {
        return Stream.of(WRITTEN, FAILURE, routesInvalid ? INVALID : null, reportsFiles ? CommitProperties.FILES : null)
                .filter(Objects::nonNull)
                .collect(toSet());
    }

    @Override
    public void onPropertyModified(PropertyDescriptor property, @Nullable String before, @Nullable String now) {
        if (property.equals(WriterProperties.INVALID_RECORDS)) {
            routesInvalid = WriterProperties.ROUTE.equals(now);
        } else if (property.equals(CommitProperties.REPORT_FILES)) {
            reportsFiles = Boolean.parseBoolean(now);
        }
    }

    @Override
    List<ValidationResult> validateOwn(ValidationContext context) {
        return InputProperties.validate(context);
    }

    /** A load may have been waiting since before this start. Where Directory has an expression, the next write finds it. */
    @OnScheduled
    public void watchLoads(ProcessContext context) {
        loads.stop();
        loads = new LoadWatch(error -> getLogger().error("{}", error));
        Settings settings = new Settings(context, Map.of(), StopSignal.NEVER);
        try {
            if (WriterProperties.overwrites(settings) && settings.isSet(LocationProperties.DIRECTORY)) {
                loads.watch(
                        folders.of(LocationProperties.fileSet(settings).directory()),
                        settings.duration(WriterProperties.LOAD_TIMEOUT));
            }
        } catch (IOException | FileSetException ignored) {
            // It needs a FlowFile's attributes.
        }
    }

    @OnStopped
    public void forget() {
        loads.stop();
        folders.clear();
    }

    @Override
    void process(Trigger trigger) {
        FlowFile first = trigger.session().get();
        if (first != null) {
            new FlowFileWrite(trigger, first, folders, loads).run();
        }
    }

    @Override
    @Nullable
    StructType preview(Settings settings, BiConsumer<String, String> report) throws IOException {
        WritePreview.run(settings, getLogger(), report);
        return null;
    }
}
