package io.parquetfileset.processors;

import static java.util.stream.Collectors.toSet;

import io.parquetfileset.filter.RowFilter;
import io.parquetfileset.run.RepeatGuard;
import io.parquetfileset.scan.Query;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Json;
import io.parquetfileset.schema.Names;
import io.parquetfileset.services.Descriptors;
import io.parquetfileset.services.EncodingProperties;
import io.parquetfileset.services.ValueProperties;
import io.parquetfileset.storage.Entry;
import io.parquetfileset.table.FileIndex;
import io.parquetfileset.table.Hashes;
import io.parquetfileset.table.UnfinishedCommitException;
import io.parquetfileset.table.WritableFolders;
import io.parquetfileset.table.WriteProbe;
import io.parquetfileset.write.Deletion;
import io.parquetfileset.write.ReportedFile;
import java.io.IOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BiConsumer;
import org.apache.nifi.annotation.behavior.DynamicProperty;
import org.apache.nifi.annotation.behavior.InputRequirement;
import org.apache.nifi.annotation.behavior.Restricted;
import org.apache.nifi.annotation.behavior.Restriction;
import org.apache.nifi.annotation.behavior.WritesAttribute;
import org.apache.nifi.annotation.behavior.WritesAttributes;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.annotation.documentation.UseCase;
import org.apache.nifi.annotation.lifecycle.OnScheduled;
import org.apache.nifi.annotation.lifecycle.OnStopped;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.RequiredPermission;
import org.apache.nifi.expression.ExpressionLanguageScope;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.Relationship;
import org.jspecify.annotations.Nullable;

@Tags({"parquet", "delete", "erase", "retention", "gdpr", "partition", "hdfs", "s3", "azure", "hive"})
@CapabilityDescription(
        "Deletes the rows that match Row Filter from a set of Parquet files, in one commit, beside any writers and readers. Files and partitions that match whole are removed unread, files with some matching rows are written again, and the others are not touched. No copy of a deleted row is kept, so it cannot be undone: press Verify to see what would go.")
@InputRequirement(InputRequirement.Requirement.INPUT_ALLOWED)
@DynamicProperty(
        name = FileSetProcessor.VALUE_NAME,
        value = "Its value, which must not come out empty",
        description = FileSetProcessor.VALUE_DESCRIPTION,
        expressionLanguageScope = ExpressionLanguageScope.FLOWFILE_ATTRIBUTES)
@Restricted(
        restrictions =
                @Restriction(
                        requiredPermission = RequiredPermission.WRITE_FILESYSTEM,
                        explanation = FileSetProcessor.ACCESS))
@WritesAttributes({
    @WritesAttribute(attribute = Attributes.RECORD_COUNT, description = "The rows that were deleted."),
    @WritesAttribute(attribute = Attributes.DIRECTORY, description = "The file set's folder."),
    @WritesAttribute(attribute = Attributes.FILES_REMOVED, description = "The files that had matching rows."),
    @WritesAttribute(attribute = Attributes.FILES_WRITTEN, description = "The files that have their other rows."),
    @WritesAttribute(
            attribute = Attributes.DELETION,
            description =
                    "A new value each time, by which a FlowFile that is sent again is told from one that is retried."),
    @WritesAttribute(attribute = Attributes.ERROR, description = "On failure: what went wrong, where, and what to do.")
})
@UseCase(
        description = "Erase a customer",
        configuration =
                "Set Directory, and Row Filter to customer = :customer. Add a property named customer with the value ${customer}.")
@UseCase(
        description = "Keep the last 30 days",
        inputRequirement = InputRequirement.Requirement.INPUT_FORBIDDEN,
        configuration =
                "Set Directory, a Run Schedule such as 1 hour, and Row Filter to day < :first. Add a property named first with the value ${now():toNumber():minus(2592000000):format('yyyy-MM-dd', 'UTC')}.")
public final class DeleteParquetRows extends FileSetProcessor {
    private static final Relationship DONE = Descriptors.relationship(
            "success", "The incoming FlowFile, or a new one, once no copy of a deleted row is left.");
    private static final Duration PATIENCE = Duration.ofSeconds(5);

    private static final PropertyDescriptor ROW_FILTER = Descriptors.optional(
                    ReadProperties.ROW_FILTER.getName(),
                    "An SQL condition for the rows to delete, such as customer = :customer or day < DATE '2024-01-01'. Each :name takes its value from a dynamic property of that name. As in SQL, a comparison with a null deletes nothing.")
            .required(true)
            .build();

    private static final PropertyDescriptor FILE_FILTER =
            ReadProperties.fileFilter("rows are deleted from all below it");

    private static final PropertyDescriptor KEEP_REPLACED = CommitProperties.keepReplaced()
            .description(
                    "How long a reader that is behind can find the other rows of a replaced file. It should outlast the longest pause of any reader. The deleted rows are never kept.")
            .build();

    private static final List<PropertyDescriptor> SELECTION = List.of(ROW_FILTER, FILE_FILTER, ReadProperties.FILE);

    private static final List<PropertyDescriptor> PROPERTIES = Descriptors.concat(
            List.of(LocationProperties.DIRECTORY),
            SELECTION,
            List.of(LocationProperties.TIME_ZONE_OF_FILTER, CommitProperties.REPORT_FILES),
            LocationProperties.ELSEWHERE,
            EncodingProperties.FOR_REWRITING,
            List.of(KEEP_REPLACED),
            LocationProperties.LAST);

    private final WritableFolders folders = new WritableFolders(InstantSource.system());
    private volatile boolean reportsFiles;
    private final Lock scheduledTurn = new ReentrantLock();
    private volatile RepeatGuard repeats = new RepeatGuard();

    @Override
    protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
        return PROPERTIES;
    }

    @Override
    public Set<Relationship> getRelationships() {
        return reportsFiles ? Set.of(DONE, FAILURE, CommitProperties.FILES) : Set.of(DONE, FAILURE);
    }

    @Override
    public void onPropertyModified(PropertyDescriptor property, @Nullable String before, @Nullable String now) {
        if (property.equals(CommitProperties.REPORT_FILES)) {
            reportsFiles = Boolean.parseBoolean(now);
        }
    }

    @OnScheduled
    @OnStopped
    public void forget() {
        repeats = new RepeatGuard();
        folders.clear();
    }

    private static Query query(Settings settings) {
        Map<String, String> values = ReadProperties.filterValues(settings);
        values.forEach((name, value) -> {
            // So is an array for IN that is empty, or has empty text in it.
            if (value.isBlank() || value.matches("(?s)\\s*\\[(\\s*|(.*,)?\\s*\"\\s*\"\\s*(,.*)?)]\\s*")) {
                throw new FileSetException(
                        "The value of [:%s] came out empty, so nothing was deleted. Give the FlowFile the attribute that it is made from."
                                .formatted(name));
            }
        });
        String text = settings.text(ROW_FILTER);
        RowFilter filter = RowFilter.parse(text, values);
        if (filter.columnNames(new Names(List.of())).isEmpty() && !text.strip().equalsIgnoreCase("TRUE")) {
            throw new FileSetException(
                    "The Row Filter names no column; text in single quotes is a value. To delete every row, write TRUE.");
        }
        return Query.searching(
                List.of(), filter, ValueProperties.options(settings.context()), LocationProperties.resources(settings));
    }

    @Override
    @Nullable
    StructType preview(Settings settings, BiConsumer<String, String> report) throws IOException {
        Query query = query(settings);
        FileIndex index = ReadProperties.folderIndex(settings, query.filter());
        Deletion.Forecast forecast = Deletion.forecast(index, query);
        report.accept(
                "Find files",
                String.format(
                        Locale.ROOT,
                        "%,d files would be removed whole, and %,d written again.",
                        forecast.filesRemoved(),
                        forecast.filesRewritten()));
        report.accept("Read schema", String.format(Locale.ROOT, "%,d rows would be deleted.", forecast.rows()));
        report.accept(
                "Write", WriteProbe.run(index.directory(), EncodingProperties.spillDirectory(settings.context())));
        return null;
    }

    @Override
    void process(Trigger trigger) {
        trigger.inOneStep((same, settings, incoming) -> {
            if (incoming != null) {
                delete(trigger, settings, incoming);
            } else if (scheduledTurn.tryLock()) {
                try {
                    deleteOnSchedule(trigger, settings);
                } finally {
                    scheduledTurn.unlock();
                }
            }
        });
    }

    /** NiFi's default schedule suits incoming FlowFiles, and would have the whole folder searched without pause. */
    private void deleteOnSchedule(Trigger trigger, Settings settings) throws IOException {
        if (repeats.allowsRun(
                () -> trigger.log()
                        .error(
                                "The rows have been deleted, and would be looked for again at once. Set a Run Schedule such as 1 hour."))) {
            delete(trigger, settings, null);
            repeats.runEnded();
        } else if (repeats.hasGivenUp()) {
            trigger.context().yield();
        }
    }

    private void delete(Trigger trigger, Settings settings, @Nullable FlowFile incoming) throws IOException {
        Query query = query(settings);
        FileIndex index = ReadProperties.folderIndex(settings, query.filter());
        Deletion deletion = new Deletion(
                folders,
                index,
                query,
                new Deletion.Settings(
                        LocationProperties.fileSet(settings).encoding(EncodingProperties.options(settings.context())),
                        settings.duration(KEEP_REPLACED),
                        PATIENCE,
                        deleter(trigger, incoming),
                        incoming != null));
        folders.of(index.directory()).tidy(warning -> trigger.log().warn("{}", warning));
        Deletion.Result result;
        try {
            result = deletion.run();
            unregister(settings, query, result, index);
        } catch (UnfinishedCommitException e) {
            trigger.hold(incoming, FileSetException.explain(e));
            return;
        }
        if (result.abandonedCopies() instanceof String copies) {
            trigger.hold(incoming, "The rows are deleted, but that cannot be confirmed yet. " + copies);
            return;
        }
        if (result.warning() instanceof String warning) {
            trigger.log().warn("{}", warning);
        }
        route(trigger, incoming, index.directory().describe(""), result);
        trigger.session().commitAsync(deletion::acknowledge);
    }

    /** The text of expressions counts, not their values, since one that is made from the clock is another in a retry. */
    private static String deleter(Trigger trigger, @Nullable FlowFile incoming) {
        Map<String, String> texts = new TreeMap<>();
        trigger.context().getProperties().forEach((property, text) -> {
            if (property.isDynamic() || SELECTION.contains(property)) {
                texts.put(property.getName(), String.valueOf(text));
            }
        });
        return trigger.processor() + ":" + Long.toHexString(Hashes.of(Json.write(texts)))
                + (incoming == null
                        ? ""
                        : ":" + incoming.getAttribute("uuid") + ":" + incoming.getAttribute(Attributes.DELETION));
    }

    private static void unregister(Settings settings, Query query, Deletion.Result result, FileIndex index)
            throws UnfinishedCommitException {
        try {
            LocationProperties.fileSet(settings)
                    .noteDeletion(
                            query.filter(),
                            query.options().zone(),
                            result.commits().stream()
                                    .flatMap(List::stream)
                                    .map(file -> Entry.parentOf(file.location()))
                                    .collect(toSet()),
                            result.emptied(),
                            settings.stop());
        } catch (IOException e) {
            throw new UnfinishedCommitException(index.directory(), e);
        }
    }

    private void route(Trigger trigger, @Nullable FlowFile incoming, String directory, Deletion.Result result) {
        ProcessSession session = trigger.session();
        for (List<ReportedFile> commit : reportsFiles ? result.commits() : List.<List<ReportedFile>>of()) {
            CommitProperties.report(session, incoming == null ? List.of() : List.of(incoming), directory, commit);
        }
        FlowFile done = session.putAllAttributes(
                incoming != null ? session.removeAttribute(incoming, Attributes.ERROR) : session.create(),
                Map.of(
                        Attributes.DIRECTORY, directory,
                        Attributes.RECORD_COUNT, Long.toString(result.rows()),
                        Attributes.FILES_REMOVED,
                                Long.toString(ReportedFile.files(result.commits(), false)
                                        .count()),
                        Attributes.FILES_WRITTEN,
                                Long.toString(ReportedFile.files(result.commits(), true)
                                        .count()),
                        Attributes.DELETION, UUID.randomUUID().toString()));
        session.adjustCounter("Rows Deleted", result.rows(), false);
        session.getProvenanceReporter().invokeRemoteProcess(done, directory);
        if (result.waitingCopies() instanceof String copies) {
            trigger.fail(done, copies);
        } else {
            session.transfer(done, SUCCESS);
        }
    }
}
