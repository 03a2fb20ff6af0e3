package io.parquetfileset.processors;

import io.parquetfileset.run.UnitDocument;
import io.parquetfileset.scan.FileSplit;
import io.parquetfileset.scan.UnitScan;
import io.parquetfileset.services.Descriptors;
import java.util.List;
import java.util.Set;
import org.apache.nifi.annotation.behavior.InputRequirement;
import org.apache.nifi.annotation.behavior.Stateful;
import org.apache.nifi.annotation.behavior.WritesAttribute;
import org.apache.nifi.annotation.behavior.WritesAttributes;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.annotation.documentation.UseCase;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.state.Scope;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.Relationship;
import org.jspecify.annotations.Nullable;

@Tags({"parquet", "list", "cluster", "load balance", "partition", "hdfs", "s3", "azure"})
@CapabilityDescription(
        "Sends one small FlowFile for each work unit of a Parquet file set, with the schema of the whole run. Connect it to ReadParquetFileSet with load balancing, and every node of a cluster reads a share.")
@InputRequirement(InputRequirement.Requirement.INPUT_ALLOWED)
@Stateful(scopes = Scope.CLUSTER, description = RunningProcessor.STATE)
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
public final class ListParquetFileSet extends RunningProcessor {
    static final Relationship SUCCESS = Descriptors.relationship("success", "One FlowFile for each work unit.");
    private static final List<PropertyDescriptor> PROPERTIES = Descriptors.concat(
            LocationProperties.FIRST,
            ReadProperties.SELECTION,
            ScheduleState.PROPERTIES,
            ReadProperties.READINESS,
            ReadProperties.UNITS,
            ReadProperties.TYPES,
            LocationProperties.LAST);

    @Override
    protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
        return PROPERTIES;
    }

    @Override
    public Set<Relationship> getRelationships() {
        return Set.of(SUCCESS, FAILURE, ORIGINAL, INCOMPLETE);
    }

    @Override
    List<FileSplit> emit(Run run, ProcessSession session, @Nullable FlowFile parent) {
        List<FileSplit> splits = run.plan.units().get(run.nextUnit++);
        UnitScan unread = new UnitScan(run.plan, splits, Long.MAX_VALUE, stopSignal());
        List<FileSplit> readable =
                splits.stream().filter(split -> unread.failure(split) == null).toList();
        boolean last = run.plan.units().subList(run.nextUnit, run.plan.units().size()).stream()
                .noneMatch(unit ->
                        unit.stream().anyMatch(split -> split.inspected().error() == null));
        if (!readable.isEmpty()) {
            session.transfer(
                    session.putAllAttributes(run.unitFlowFile(session, parent, readable), run.fragment(last, ".json")),
                    SUCCESS);
        }
        run.emitFailures(this, unread, session, parent);
        run.progress = run.progress.after(unread, readable.isEmpty() ? 0 : 1, last);
        session.adjustCounter(
                "Files Listed",
                splits.stream().filter(split -> split.firstGroup() == 0).count(),
                false);
        return splits;
    }
}
