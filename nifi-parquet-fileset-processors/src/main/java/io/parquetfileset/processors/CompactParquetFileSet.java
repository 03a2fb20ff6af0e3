package io.parquetfileset.processors;

import static java.util.stream.Collectors.joining;

import io.parquetfileset.run.RunRequest;
import io.parquetfileset.scan.FilterCheck;
import io.parquetfileset.scan.Query;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.Names;
import io.parquetfileset.services.Descriptors;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.table.DataFile;
import io.parquetfileset.table.Listing;
import io.parquetfileset.table.WriteProbe;
import io.parquetfileset.write.Compaction;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import org.apache.nifi.annotation.behavior.DynamicProperty;
import org.apache.nifi.annotation.behavior.InputRequirement;
import org.apache.nifi.annotation.behavior.Restricted;
import org.apache.nifi.annotation.behavior.Restriction;
import org.apache.nifi.annotation.behavior.WritesAttribute;
import org.apache.nifi.annotation.behavior.WritesAttributes;
import org.apache.nifi.annotation.configuration.DefaultSchedule;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.annotation.documentation.UseCase;
import org.apache.nifi.annotation.lifecycle.OnStopped;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.RequiredPermission;
import org.apache.nifi.expression.ExpressionLanguageScope;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.Relationship;
import org.jspecify.annotations.Nullable;

@Tags({"parquet", "compact", "merge", "small files", "partition", "hdfs", "s3", "azure"})
@CapabilityDescription(
        "Merges the small Parquet files of each folder in place, and deletes exactly the files that it merged. Every row and column is kept, also across a crash. A file is small below half of Max File Size. Row Filter only chooses folders.")
@InputRequirement(InputRequirement.Requirement.INPUT_ALLOWED)
@DefaultSchedule(period = "1 hour")
@DynamicProperty(
        name = FileSetProcessor.VALUE_NAME,
        value = "Its value",
        description = FileSetProcessor.VALUE_DESCRIPTION,
        expressionLanguageScope = ExpressionLanguageScope.FLOWFILE_ATTRIBUTES)
@Restricted(
        restrictions =
                @Restriction(
                        requiredPermission = RequiredPermission.WRITE_FILESYSTEM,
                        explanation = FileSetProcessor.ACCESS))
@WritesAttributes({
    @WritesAttribute(attribute = Attributes.RECORD_COUNT, description = "The rows that were rewritten."),
    @WritesAttribute(attribute = Attributes.DIRECTORY, description = "The file set's folder."),
    @WritesAttribute(attribute = Attributes.FILES_READ, description = "The files that were merged and deleted."),
    @WritesAttribute(attribute = Attributes.FILES_WRITTEN, description = "The files that took their place."),
    @WritesAttribute(attribute = Attributes.PARTITIONS_WRITTEN, description = "The folders that changed."),
    @WritesAttribute(
            attribute = Attributes.ERROR,
            description = "On failure: the folders that were left as they are, and why.")
})
@UseCase(
        description = "Tidy up after frequent small writes",
        configuration = "Set Directory to the writer's, Minimum File Age to 1 hour, and a nightly schedule.")
public final class CompactParquetFileSet extends FileSetProcessor {
    private static final Relationship COUNTS =
            Descriptors.relationship("success", "The incoming FlowFile, or a new one, with the counts.");
    private static final int ERRORS_SHOWN = 10;
    private static final List<PropertyDescriptor> PROPERTIES = Descriptors.concat(
            LocationProperties.FIRST,
            List.of(ReadProperties.FILE_FILTER, ReadProperties.ROW_FILTER),
            ReadProperties.READINESS,
            EncodingProperties.ALL,
            LocationProperties.LAST);

    private final Ledgers ledgers = new Ledgers();

    @Override
    protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
        return PROPERTIES;
    }

    @Override
    public Set<Relationship> getRelationships() {
        return Set.of(COUNTS, FAILURE);
    }

    @OnStopped
    public void forget() {
        ledgers.clear();
    }

    /** No row is tested here, so a mistake in the filter would otherwise choose every folder. */
    private static Listing list(RunRequest request) throws IOException {
        Listing listing = request.list();
        if (!listing.files().isEmpty()) {
            FilterCheck.requireBindable(request.index(), listing, request.query());
            FilterCheck.requireChoosesFolders(listing, request.query().filter());
        }
        return listing;
    }

    @Override
    @Nullable
    StructType preview(Settings settings, BiConsumer<String, String> report) throws IOException {
        RunRequest request = ReadProperties.request(settings, getLogger());
        Query query = request.query();
        // Files whose types differ are merely kept apart.
        StructType columns = Preview.run(request.index(), list(request), query.withoutSelection(), (step, finding) -> {
            if (step.equals("Find files")) {
                report.accept(step, finding);
            }
        });
        if (columns != null) {
            EncodingProperties.options(settings).requireColumns(new Names(columns));
        }
        report.accept(
                "Write", WriteProbe.run(request.index().directory(), EncodingProperties.spillDirectory(settings)));
        return query.filter().keepsAll() ? columns : null;
    }

    @Override
    void process(Trigger trigger) {
        trigger.inOneStep(this::compact);
    }

    private void compact(Trigger trigger, Settings settings, @Nullable FlowFile incoming) throws IOException {
        ProcessSession session = trigger.session();
        RunRequest request = ReadProperties.request(settings, trigger.log());
        Storage storage = request.index().directory();
        Listing listing = list(request);
        long linked =
                listing.files().stream().filter(file -> file.entry().linked()).count();
        if (linked > 0) {
            getLogger().warn("{} files are left as they are, since symbolic links lead to them.", linked);
        }
        Compaction.Result result = Compaction.Result.NONE;
        for (Map.Entry<Storage, List<DataFile>> owner :
                Compaction.byOwner(storage, listing.files()).entrySet()) {
            result = result.plus(new Compaction(
                            owner.getKey(),
                            ledgers.of(owner.getKey()),
                            EncodingProperties.options(settings),
                            request.query().resources())
                    .compact(owner.getValue()));
        }
        FlowFile report = session.putAllAttributes(
                incoming != null ? incoming : session.create(),
                Map.of(
                        Attributes.DIRECTORY,
                        storage.describe(""),
                        Attributes.RECORD_COUNT,
                        Long.toString(result.rows()),
                        Attributes.FILES_READ,
                        Integer.toString(result.filesMerged()),
                        Attributes.FILES_WRITTEN,
                        Integer.toString(result.filesWritten()),
                        Attributes.PARTITIONS_WRITTEN,
                        Integer.toString(result.folders())));
        session.adjustCounter("Files Merged", result.filesMerged(), false);
        session.getProvenanceReporter().invokeRemoteProcess(report, storage.describe(""));
        if (result.errors().isEmpty()) {
            session.transfer(report, SUCCESS);
        } else {
            trigger.fail(
                    report,
                    result.errors().stream().limit(ERRORS_SHOWN).collect(joining("\n"))
                            + (result.errors().size() > ERRORS_SHOWN
                                    ? "\nAnd " + (result.errors().size() - ERRORS_SHOWN) + " more."
                                    : ""));
        }
    }
}
