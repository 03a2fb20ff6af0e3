package io.parquetfileset.processors;

import static java.util.stream.Collectors.joining;

import io.parquetfileset.rows.DeclaredTypes;
import io.parquetfileset.run.RunRequest;
import io.parquetfileset.scan.FilterCheck;
import io.parquetfileset.scan.Query;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Names;
import io.parquetfileset.schema.Resolution;
import io.parquetfileset.services.Descriptors;
import io.parquetfileset.services.EncodingProperties;
import io.parquetfileset.services.ValueProperties;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.table.FileChange;
import io.parquetfileset.table.Listing;
import io.parquetfileset.table.UnfinishedCommitException;
import io.parquetfileset.table.WritableFolders;
import io.parquetfileset.table.WriteProbe;
import io.parquetfileset.write.Compaction;
import io.parquetfileset.write.ReportedFile;
import io.parquetfileset.write.TypeChange;
import java.io.IOException;
import java.time.InstantSource;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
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
import org.apache.nifi.components.ValidationContext;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.expression.ExpressionLanguageScope;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.Relationship;
import org.jspecify.annotations.Nullable;

@Tags({"parquet", "compact", "merge", "small files", "partition", "hdfs", "s3", "azure"})
@CapabilityDescription(
        "Merges the small Parquet files of each folder in place, beside any writers and readers. Every row and column is kept, also across a crash, and scheduled readers get no row twice. A file is small below half of Max File Size. With Column Types, it first changes the types of those columns in every file.")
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
    @WritesAttribute(
            attribute = Attributes.FILES_READ,
            description = "The files that were merged or retyped, and replaced."),
    @WritesAttribute(attribute = Attributes.FILES_WRITTEN, description = "The files that took their place."),
    @WritesAttribute(attribute = Attributes.PARTITIONS_WRITTEN, description = "The folders that changed."),
    @WritesAttribute(
            attribute = Attributes.ERROR,
            description = "On failure: the folders that were left as they are, and why.")
})
@UseCase(
        description = "Tidy up after frequent small writes",
        configuration = "Set Directory to the writer's, Minimum File Age to 1 hour, and a nightly schedule.")
@UseCase(
        description = "Correct a column that the first file made an integer",
        configuration = "Set Directory, and Column Types to zip STRING, amount DECIMAL(12,2). Run it once.")
public final class CompactParquetFileSet extends FileSetProcessor {
    private static final Relationship COUNTS =
            Descriptors.relationship("success", "The incoming FlowFile, or a new one, with the counts.");
    private static final int ERRORS_SHOWN = 10;
    private static final PropertyDescriptor COLUMN_TYPES = Descriptors.expression(
                    InputProperties.COLUMN_TYPES.getName(),
                    "New types for some columns, such as zip STRING, amount DECIMAL(12,2), sold DATE 'dd.MM.yyyy'. Every file that has another is rewritten in one commit, whatever its size or age, and writers use them from then on. If a value would not fit exactly, nothing changes.")
            .addValidator(Descriptors.parsedBy(text -> DeclaredTypes.parse(text, Resolution.MICROS)))
            .build();

    private static final List<PropertyDescriptor> PROPERTIES = Descriptors.concat(
            List.of(
                    LocationProperties.DIRECTORY,
                    Descriptors.describedAs(
                            ReadProperties.ROW_FILTER,
                            "An SQL condition that chooses folders by their paths, such as day >= :first, where :first is the dynamic property of that name. No row is tested or dropped."),
                    Descriptors.describedAs(
                            ReadProperties.MINIMUM_FILE_AGE,
                            "Files younger than this, such as 1 hour, are not merged yet. Files that compaction has made do not wait."),
                    EncodingProperties.SORT_BY,
                    Descriptors.describedAs(
                            EncodingProperties.MAX_FILE_SIZE,
                            "The ceiling for one file. Files of less than half of it are merged."),
                    EncodingProperties.COMPRESSION,
                    COLUMN_TYPES),
            LocationProperties.ELSEWHERE,
            List.of(
                    ReadProperties.fileFilter("all below it is compacted"),
                    ReadProperties.COMPLETION_MARKER,
                    EncodingProperties.COLUMN_COMPRESSION,
                    EncodingProperties.BLOOM_FILTER_COLUMNS,
                    EncodingProperties.ROW_GROUP_SIZE,
                    EncodingProperties.SPILL_DIRECTORY,
                    CommitProperties.KEEP_REPLACED,
                    CommitProperties.REPORT_FILES,
                    ValueProperties.timeZone(
                            "of the dates in paths, and of a timestamp without an offset in Row Filter or in a column that Column Types makes an instant.")),
            LocationProperties.LAST);

    private final WritableFolders folders = new WritableFolders(InstantSource.system());
    private volatile boolean reportsFiles;

    @Override
    protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
        return PROPERTIES;
    }

    @Override
    public Set<Relationship> getRelationships() {
        return reportsFiles ? Set.of(COUNTS, FAILURE, CommitProperties.FILES) : Set.of(COUNTS, FAILURE);
    }

    @Override
    public void onPropertyModified(PropertyDescriptor property, @Nullable String before, @Nullable String now) {
        if (property.equals(CommitProperties.REPORT_FILES)) {
            reportsFiles = Boolean.parseBoolean(now);
        }
    }

    @OnStopped
    public void forget() {
        folders.clear();
    }

    private static Compaction.Settings merging(Settings settings) throws IOException {
        return new Compaction.Settings(
                LocationProperties.fileSet(settings).encoding(EncodingProperties.options(settings.context())),
                settings.duration(CommitProperties.KEEP_REPLACED),
                settings.isSet(ReadProperties.COMPLETION_MARKER)
                        ? settings.text(ReadProperties.COMPLETION_MARKER)
                        : null,
                LocationProperties.resources(settings));
    }

    /** Null without Column Types. */
    private @Nullable TypeChange typeChange(Settings settings) throws IOException {
        return settings.isSet(COLUMN_TYPES)
                ? new TypeChange(
                        folders,
                        LocationProperties.fileSet(settings),
                        DeclaredTypes.parse(settings.strict(COLUMN_TYPES), Resolution.MICROS),
                        LocationProperties.zone(settings),
                        merging(settings))
                : null;
    }

    @Override
    List<ValidationResult> validateOwn(ValidationContext context) {
        boolean narrowed = context.getProperty(ReadProperties.ROW_FILTER).isSet()
                || !"*".equals(context.getProperty(ReadProperties.FILE_FILTER).getValue());
        return narrowed && context.getProperty(COLUMN_TYPES).isSet()
                ? List.of(Descriptors.invalid(
                        COLUMN_TYPES.getName(),
                        "a column has one type in the whole folder, so clear Row Filter and File Filter"))
                : List.of();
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
        RunRequest request = ReadProperties.requestOfFolder(settings, getLogger());
        Query query = request.query();
        // Files whose types differ are merely kept apart.
        StructType columns = Preview.run(request.index(), list(request), query.withoutSelection(), (step, finding) -> {
            if (step.equals("Find files")) {
                report.accept(step, finding);
            }
        });
        if (columns != null) {
            merging(settings).options().requireColumns(new Names(columns));
        }
        if (typeChange(settings) instanceof TypeChange change) {
            report.accept(
                    "Read schema", String.format(Locale.ROOT, "%,d files would get other types.", change.forecast()));
        }
        report.accept(
                "Write",
                WriteProbe.run(request.index().directory(), EncodingProperties.spillDirectory(settings.context())));
        return query.filter().keepsAll() ? columns : null;
    }

    @Override
    void process(Trigger trigger) {
        trigger.inOneStep(this::compact);
    }

    private void compact(Trigger trigger, Settings settings, @Nullable FlowFile incoming) throws IOException {
        ProcessSession session = trigger.session();
        RunRequest request = ReadProperties.requestOfFolder(settings, trigger.log());
        Storage storage = request.index().directory();
        request.index().requireReadable();
        folders.of(storage).tidy(warning -> trigger.log().warn("{}", warning));
        List<List<ReportedFile>> retyped;
        try {
            retyped = typeChange(settings) instanceof TypeChange change ? change.run() : List.of();
        } catch (UnfinishedCommitException e) {
            trigger.hold(incoming, FileSetException.explain(e));
            return;
        }
        Listing listing = list(request);
        long linked =
                listing.files().stream().filter(file -> file.entry().linked()).count();
        if (linked > 0) {
            getLogger().warn("{} files are left as they are, since symbolic links lead to them.", linked);
        }
        Compaction.Result merges = new Compaction(folders, merging(settings)).compact(listing.files());
        Compaction.Result result = new Compaction.Result(
                Stream.concat(retyped.stream(), merges.commits().stream()).toList(), merges.errors());
        for (List<ReportedFile> commit : reportsFiles ? result.commits() : List.<List<ReportedFile>>of()) {
            CommitProperties.report(
                    session, incoming == null ? List.of() : List.of(incoming), storage.describe(""), commit);
        }
        long merged = result.files(false).count();
        FlowFile report = session.putAllAttributes(
                incoming != null ? incoming : session.create(),
                Map.of(
                        Attributes.DIRECTORY,
                        storage.describe(""),
                        Attributes.RECORD_COUNT,
                        Long.toString(
                                result.files(true).mapToLong(FileChange::rows).sum()),
                        Attributes.FILES_READ,
                        Long.toString(merged),
                        Attributes.FILES_WRITTEN,
                        Long.toString(result.files(true).count()),
                        Attributes.PARTITIONS_WRITTEN,
                        Long.toString(result.folders())));
        session.adjustCounter("Files Merged", merged, false);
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
