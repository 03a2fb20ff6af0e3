package io.parquetfileset.processors;

import io.parquetfileset.rows.RowOutput;
import io.parquetfileset.run.Progress;
import io.parquetfileset.run.Run;
import io.parquetfileset.run.Runs;
import io.parquetfileset.scan.FileSplit;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.services.Descriptors;
import io.parquetfileset.services.EncodingProperties;
import io.parquetfileset.services.ValueProperties;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import org.apache.nifi.annotation.behavior.DynamicProperty;
import org.apache.nifi.annotation.behavior.InputRequirement;
import org.apache.nifi.annotation.behavior.Restricted;
import org.apache.nifi.annotation.behavior.Restriction;
import org.apache.nifi.annotation.behavior.Stateful;
import org.apache.nifi.annotation.behavior.WritesAttribute;
import org.apache.nifi.annotation.behavior.WritesAttributes;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.annotation.documentation.UseCase;
import org.apache.nifi.annotation.lifecycle.OnScheduled;
import org.apache.nifi.annotation.lifecycle.OnStopped;
import org.apache.nifi.annotation.notification.OnPrimaryNodeStateChange;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.RequiredPermission;
import org.apache.nifi.components.ValidationContext;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.components.state.Scope;
import org.apache.nifi.expression.ExpressionLanguageScope;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.Relationship;
import org.apache.nifi.processor.util.StandardValidators;
import org.jspecify.annotations.Nullable;

@Tags({"parquet", "read", "get", "fetch", "partition", "filter", "record", "hdfs", "s3", "azure", "hive"})
@CapabilityDescription(
        "Reads a set of Parquet files, partitioned or not, or a Delta or Iceberg table, as JSON Lines, CSV, Parquet or records. Folders, row groups and pages that cannot match the Row Filter are skipped, schemas are merged, and every value is exact. Runs for each incoming FlowFile or, without input, on its schedule.")
@InputRequirement(InputRequirement.Requirement.INPUT_ALLOWED)
@Stateful(scopes = Scope.CLUSTER, description = RunDriver.STATE)
@Restricted(
        restrictions = {
            @Restriction(
                    requiredPermission = RequiredPermission.READ_FILESYSTEM,
                    explanation = FileSetProcessor.ACCESS),
            @Restriction(
                    requiredPermission = RequiredPermission.WRITE_FILESYSTEM,
                    explanation = FileSetProcessor.TRACKING)
        })
@DynamicProperty(
        name = FileSetProcessor.VALUE_NAME,
        value = "Its value",
        description = FileSetProcessor.VALUE_DESCRIPTION,
        expressionLanguageScope = ExpressionLanguageScope.FLOWFILE_ATTRIBUTES)
@WritesAttributes({
    @WritesAttribute(
            attribute = Attributes.RECORD_COUNT,
            description = "The rows in this FlowFile; on original and incomplete, in the whole run."),
    @WritesAttribute(attribute = Attributes.MIME_TYPE, description = "The type of the content."),
    @WritesAttribute(
            attribute = "avro.schema",
            description = "The schema, where Avro allows its names and says it in 64 KB."),
    @WritesAttribute(
            attribute = "fragment.*",
            description =
                    "The run's identifier, this FlowFile's index from 0 and, on the last, their count, as MergeContent needs them."),
    @WritesAttribute(attribute = Attributes.SOURCE_DIRECTORY, description = "The folder that was read."),
    @WritesAttribute(
            attribute = Attributes.SOURCE_FILE,
            description = "The file, on failure, for an empty file, and where Max Files Per Work Unit is 1."),
    @WritesAttribute(
            attribute = Attributes.FILES_READ,
            description = "The files that were opened for this FlowFile, or for the run."),
    @WritesAttribute(
            attribute = Attributes.BYTES_READ,
            description = "The bytes that were fetched for this FlowFile, or for the run."),
    @WritesAttribute(
            attribute = Attributes.FILES_FAILED,
            description = "On original and incomplete: how many files went to failure."),
    @WritesAttribute(attribute = Attributes.ERROR, description = "On failure: what went wrong, where, and what to do.")
})
@UseCase(
        description = "Query a partitioned folder",
        configuration =
                "Set Directory, and a Row Filter such as day = :day. Add a property named day with the value ${day}.")
@UseCase(
        description = "Pick up new files as they arrive",
        inputRequirement = InputRequirement.Requirement.INPUT_FORBIDDEN,
        configuration = "Set Directory and a Run Schedule such as 1 min, and connect no input.")
public final class ReadParquetFileSet extends FileSetProcessor {
    private static final Relationship ROWS =
            Descriptors.relationship("success", "The rows, one FlowFile for each work unit that has any.");

    static final PropertyDescriptor ROW_LIMIT = Descriptors.optional(
                    "Row Limit",
                    "The most rows for a whole run, such as 100. Not for New Files, which would then miss rows.")
            .addValidator(StandardValidators.POSITIVE_LONG_VALIDATOR)
            .build();

    private static final List<PropertyDescriptor> PROPERTIES = Descriptors.concat(
            List.of(
                    LocationProperties.DIRECTORY_OR_FILE,
                    ReadProperties.FILE_FILTER,
                    ReadProperties.COLUMNS,
                    ReadProperties.ROW_FILTER,
                    OutputProperties.OUTPUT_FORMAT,
                    OutputProperties.RECORD_WRITER,
                    ScheduleProperties.FILES_TO_READ),
            LocationProperties.ELSEWHERE,
            List.of(
                    ValueProperties.timeZone(
                            "in which timestamps are shown, and of the dates in paths and of a timestamp without an offset in Row Filter. A Record Writer whose own schema has timestamps shows them in the JVM's zone.")),
            OutputProperties.TEXT,
            List.of(ReadProperties.FILE, ReadProperties.TABLE_VERSION, ScheduleProperties.CHANGED_ROWS, ROW_LIMIT),
            ReadProperties.READINESS,
            ReadProperties.UNITS,
            ValueProperties.ALL,
            List.of(ScheduleProperties.TRACKING_DIRECTORY, EncodingProperties.SPILL_DIRECTORY),
            LocationProperties.LAST);

    private final Runs runs = new Runs();

    @Override
    protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
        return PROPERTIES;
    }

    @Override
    public Set<Relationship> getRelationships() {
        return Set.of(ROWS, FAILURE, RunDriver.ORIGINAL, RunDriver.INCOMPLETE);
    }

    @OnScheduled
    @OnStopped
    public void forget() {
        runs.forget();
    }

    @OnPrimaryNodeStateChange
    public void primaryChanged() {
        runs.forgetSchedule();
    }

    @Override
    void process(Trigger trigger) {
        new RunDriver(runs, trigger, ReadParquetFileSet::readNext).drive(ReadParquetFileSet::checkSchedule);
    }

    @Override
    @Nullable
    StructType preview(Settings settings, BiConsumer<String, String> report) throws IOException {
        if (!settings.context().hasNonLoopConnection()) {
            checkSchedule(settings);
        }
        return Preview.run(ReadProperties.request(settings, getLogger()), report);
    }

    private static void checkSchedule(Settings settings) {
        // Validation cannot see whether there is an incoming connection.
        if (settings.isSet(ROW_LIMIT) && ScheduleProperties.tracks(settings)) {
            throw new FileSetException(
                    "Row Limit would leave rows of new files unread. Clear it, or set Files To Read to All Files.");
        }
    }

    private static List<FileSplit> readNext(Run run, Trigger trigger, @Nullable FlowFile parent) throws IOException {
        Settings settings = trigger.settings(parent);
        RowOutput format = OutputProperties.format(settings, trigger.log());
        Progress before = run.progress();
        List<FileSplit> splits = run.readNext(
                new FlowFileOutput(trigger, parent, run.directory(), format),
                settings.number(ROW_LIMIT, Long.MAX_VALUE));
        trigger.session().adjustCounter("Rows Read", run.progress().rows() - before.rows(), false);
        trigger.session().adjustCounter("Files Read", run.progress().filesRead() - before.filesRead(), false);
        return splits;
    }

    @Override
    List<ValidationResult> validateOwn(ValidationContext context) {
        return OutputProperties.validate(context);
    }
}
