package io.parquetfileset.processors;

import io.parquetfileset.run.Run;
import io.parquetfileset.run.Runs;
import io.parquetfileset.run.UnitDocument;
import io.parquetfileset.scan.FileSplit;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.services.Descriptors;
import io.parquetfileset.services.ValueProperties;
import io.parquetfileset.text.ScalarText;
import io.parquetfileset.text.TextOutput;
import java.io.IOException;
import java.time.ZoneOffset;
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
import org.apache.nifi.components.state.Scope;
import org.apache.nifi.expression.ExpressionLanguageScope;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.Relationship;
import org.jspecify.annotations.Nullable;

@Tags({"parquet", "list", "cluster", "load balance", "partition", "hdfs", "s3", "azure"})
@CapabilityDescription(
        "Sends one small FlowFile for each work unit of a Parquet file set or a Delta or Iceberg table, with the schema of the whole run. Connect it to ReadParquetFileSet with load balancing, and every node of a cluster reads a share.")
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
            attribute = Attributes.MIME_TYPE,
            description = UnitDocument.MIME_TYPE + ", by which ReadParquetFileSet knows a work unit."),
    @WritesAttribute(
            attribute = "fragment.*",
            description = "The run's identifier, this unit's index from 0 and, on the last, their count."),
    @WritesAttribute(attribute = Attributes.SOURCE_DIRECTORY, description = "The folder that was listed."),
    @WritesAttribute(attribute = Attributes.ERROR, description = "On failure: what went wrong, where, and what to do.")
})
@UseCase(
        description = "Read one file set with a whole cluster",
        configuration =
                "Give this and a ReadParquetFileSet the same Directory, and set the connection between them to Round Robin. Columns and Row Filter travel with each unit.")
public final class ListParquetFileSet extends FileSetProcessor {
    private static final Relationship UNITS = Descriptors.relationship("success", "One FlowFile for each work unit.");
    private static final List<PropertyDescriptor> PROPERTIES = Descriptors.concat(
            List.of(
                    LocationProperties.DIRECTORY_OR_FILE,
                    ReadProperties.FILE_FILTER,
                    ReadProperties.COLUMNS,
                    Descriptors.describedAs(
                            ReadProperties.ROW_FILTER,
                            "An SQL condition that rows must meet, such as city = :city, where :city is the dynamic property of that name. Folders that cannot match are not listed, and the reader of each work unit tests its rows."),
                    ScheduleProperties.FILES_TO_READ,
                    ScheduleProperties.TRACKING_DIRECTORY,
                    ReadProperties.WORK_UNIT_SIZE),
            LocationProperties.ELSEWHERE,
            List.of(
                    ReadProperties.FILE,
                    ReadProperties.TABLE_VERSION,
                    ScheduleProperties.CHANGED_ROWS,
                    ReadProperties.MAX_FILES,
                    Descriptors.flag(
                                    ReadProperties.IGNORE_EMPTY_FILES.getName(),
                                    true,
                                    ReadProperties.IGNORE_EMPTY_FILES.getDescription(),
                                    "They get no work unit of their own.",
                                    "Each gets a work unit of its own.")
                            .build(),
                    LocationProperties.TIME_ZONE_OF_FILTER),
            ReadProperties.READINESS,
            ValueProperties.TYPES,
            LocationProperties.LAST);

    private final Runs runs = new Runs();

    @Override
    protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
        return PROPERTIES;
    }

    @Override
    public Set<Relationship> getRelationships() {
        return Set.of(UNITS, FAILURE, RunDriver.ORIGINAL, RunDriver.INCOMPLETE);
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
        new RunDriver(runs, trigger, ListParquetFileSet::listNext).drive(settings -> {});
    }

    private static List<FileSplit> listNext(Run run, Trigger trigger, @Nullable FlowFile parent) {
        List<FileSplit> splits = run.listNext(new FlowFileOutput(
                trigger, parent, run.directory(), TextOutput.jsonLines(new ScalarText(ZoneOffset.UTC, null))));
        trigger.session()
                .adjustCounter(
                        "Files Listed",
                        splits.stream().filter(split -> split.firstGroup() == 0).count(),
                        false);
        return splits;
    }

    @Override
    @Nullable
    StructType preview(Settings settings, BiConsumer<String, String> report) throws IOException {
        return Preview.run(ReadProperties.request(settings, getLogger()), report);
    }
}
