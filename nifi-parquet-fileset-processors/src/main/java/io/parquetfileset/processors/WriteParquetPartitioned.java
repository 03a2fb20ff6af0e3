package io.parquetfileset.processors;

import static java.util.Objects.requireNonNull;

import io.parquetfileset.catalog.WriteTarget;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.services.Descriptors;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.storage.Stores;
import io.parquetfileset.table.Ledger;
import io.parquetfileset.table.UnfinishedCommitException;
import io.parquetfileset.write.Input;
import io.parquetfileset.write.ParquetInputReader;
import io.parquetfileset.write.PartitionedWrite;
import io.parquetfileset.write.WriteSettings;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import org.apache.nifi.annotation.behavior.InputRequirement;
import org.apache.nifi.annotation.behavior.ReadsAttribute;
import org.apache.nifi.annotation.behavior.Restricted;
import org.apache.nifi.annotation.behavior.Restriction;
import org.apache.nifi.annotation.behavior.WritesAttribute;
import org.apache.nifi.annotation.behavior.WritesAttributes;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.annotation.documentation.UseCase;
import org.apache.nifi.annotation.lifecycle.OnStopped;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.RequiredPermission;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.Relationship;
import org.jspecify.annotations.Nullable;

@Tags({"parquet", "write", "put", "partition", "record", "hdfs", "s3", "azure", "hive"})
@CapabilityDescription(
        "Writes records or Parquet content to partitioned Parquet files, one for each partition, in bounded memory. No partial file is ever visible, no value is rounded, and a FlowFile that is retried, even after a crash, leaves each row exactly once.")
@InputRequirement(InputRequirement.Requirement.INPUT_REQUIRED)
@Restricted(
        restrictions =
                @Restriction(
                        requiredPermission = RequiredPermission.WRITE_FILESYSTEM,
                        explanation = FileSetProcessor.ACCESS))
@ReadsAttribute(
        attribute = Attributes.SOURCE_DIRECTORY,
        description = "Overwrite Partitions refuses rows that were read from the folder that it would overwrite.")
@WritesAttributes({
    @WritesAttribute(attribute = Attributes.RECORD_COUNT, description = "The rows of this FlowFile that were written."),
    @WritesAttribute(attribute = Attributes.DIRECTORY, description = "The folder that was written to."),
    @WritesAttribute(
            attribute = Attributes.FILES_WRITTEN,
            description = "The files of the commit that this FlowFile was part of."),
    @WritesAttribute(attribute = Attributes.PARTITIONS_WRITTEN, description = "The folders that got those files."),
    @WritesAttribute(
            attribute = Attributes.ERROR,
            description = "On failure and invalid: what went wrong, where, and what to do.")
})
@UseCase(
        description = "Land events in daily partitions",
        configuration = "Set Directory and Record Reader, and Partition By to day={created:yyyy-MM-dd}.")
@UseCase(
        description = "Reload one partition each night",
        configuration =
                "Set Write Mode to Overwrite Partitions, and Load Identifier to an attribute that all FlowFiles of one night share.")
public final class WriteParquetPartitioned extends FileSetProcessor {
    private static final Relationship WRITTEN = Descriptors.relationship(
            "success", "FlowFiles whose rows are in files that are closed, forced to disk and visible.");
    static final Relationship INVALID = Descriptors.relationship(
            "invalid", "The rows that do not fit, as JSON Lines with _error and _record_number.");

    private static final List<PropertyDescriptor> PROPERTIES = Descriptors.concat(
            LocationProperties.FIRST,
            List.of(
                    WriterProperties.INPUT_FORMAT,
                    WriterProperties.RECORD_READER,
                    WriterProperties.PARTITION_BY,
                    WriterProperties.FILE,
                    WriterProperties.WRITE_MODE,
                    WriterProperties.LOAD_IDENTIFIER,
                    WriterProperties.NEW_COLUMNS,
                    WriterProperties.INVALID_RECORDS,
                    WriterProperties.KEEP_PARTITION_COLUMNS,
                    WriterProperties.TIMESTAMP_UNIT,
                    WriterProperties.MAX_FLOWFILES),
            EncodingProperties.ALL,
            LocationProperties.LAST,
            List.of(WriterProperties.CREATE_TABLE));

    private final Ledgers ledgers = new Ledgers();
    /** The UUIDs of FlowFiles whose rows may be in the folder, and for which failure would therefore be untrue. */
    private final Set<String> unfinished = ConcurrentHashMap.newKeySet();

    private volatile boolean routesInvalid;

    @Override
    protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
        return PROPERTIES;
    }

    @Override
    public Set<Relationship> getRelationships() {
        return routesInvalid ? Set.of(WRITTEN, FAILURE, INVALID) : Set.of(WRITTEN, FAILURE);
    }

    @Override
    public void onPropertyModified(PropertyDescriptor property, @Nullable String before, @Nullable String now) {
        if (property.equals(WriterProperties.INVALID_RECORDS)) {
            routesInvalid = WriterProperties.ROUTE.equals(now);
        }
    }

    @OnStopped
    public void forget() {
        ledgers.clear();
    }

    @Override
    void process(Trigger trigger) {
        ProcessContext context = trigger.context();
        ProcessSession session = trigger.session();
        FlowFile first = session.get();
        if (first == null) {
            return;
        }
        Settings settings = trigger.settings(first);
        List<FlowFile> batch = List.of(first);
        try {
            WriterProperties.Target target = WriterProperties.target(settings);
            batch = CommitBatch.take(context, session, first, target);
            write(trigger, settings, WriterProperties.destination(settings, target.file()), target, batch);
        } catch (IOException | FileSetException e) {
            List<String> ids = batch.stream()
                    .map(flowFile -> flowFile.getAttribute("uuid"))
                    .toList();
            if (e instanceof UnfinishedCommitException) {
                unfinished.addAll(ids);
            }
            if (Collections.disjoint(unfinished, ids)) {
                batch.forEach(flowFile -> trigger.fail(flowFile, FileSetException.explain(e)));
                return;
            }
            getLogger().error("{}", FileSetException.explain(e));
            session.rollback(true);
            context.yield();
        }
    }

    private void write(
            Trigger trigger,
            Settings settings,
            WriteTarget destination,
            WriterProperties.Target target,
            List<FlowFile> batch)
            throws IOException {
        ProcessSession session = trigger.session();
        Storage storage = destination.storage();
        WriteSettings write = WriterProperties.writeSettings(settings, destination.template(), target.load());
        long started = System.nanoTime();
        String directory = storage.describe("");
        String layout = settings.text(WriterProperties.PARTITION_BY) + "\n"
                + settings.context().getProperty(WriterProperties.FILE).getValue();
        List<FlowFileInput> inputs = batch.stream()
                .map(flowFile -> new FlowFileInput(
                        session,
                        flowFile,
                        layout,
                        routesInvalid,
                        (content, same) -> open(settings, session, write, directory, content, same)))
                .toList();
        Ledger ledger = ledgers.of(storage);
        PartitionedWrite.Result result = new PartitionedWrite(
                        storage,
                        ledger,
                        destination.schema(ledgers.probe(storage), write.zone(), write.resources()),
                        write)
                .write(inputs);
        List<String> written = new ArrayList<>();
        for (FlowFileInput input : inputs) {
            switch (requireNonNull(result.outcomes().get(input))) {
                case PartitionedWrite.Written(long rows) -> {
                    FlowFile done = session.putAllAttributes(
                            session.removeAttribute(input.flowFile(), Attributes.ERROR),
                            Map.of(
                                    Attributes.RECORD_COUNT,
                                    Long.toString(rows),
                                    Attributes.DIRECTORY,
                                    directory,
                                    Attributes.FILES_WRITTEN,
                                    Integer.toString(result.files()),
                                    Attributes.PARTITIONS_WRITTEN,
                                    Integer.toString(result.partitions())));
                    session.getProvenanceReporter()
                            .send(done, directory, TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - started));
                    session.adjustCounter("Rows Written", rows, false);
                    session.transfer(done, SUCCESS);
                    input.transferInvalid(INVALID);
                    written.add(input.key());
                }
                case PartitionedWrite.Failed(String reason) -> {
                    input.discardInvalid();
                    trigger.fail(input.flowFile(), reason);
                }
                case PartitionedWrite.Deferred() -> {
                    input.discardInvalid();
                    session.transfer(input.flowFile());
                }
            }
        }
        batch.forEach(flowFile -> unfinished.remove(flowFile.getAttribute("uuid")));
        session.adjustCounter("Files Written", result.files(), false);
        session.commitAsync(() -> ledger.acknowledge(written));
    }

    private Input.Reader open(
            Settings settings,
            ProcessSession session,
            WriteSettings write,
            String directory,
            InputStream content,
            FlowFile flowFile)
            throws IOException {
        String source = flowFile.getAttribute(Attributes.SOURCE_DIRECTORY);
        if (write.mode() == WriteSettings.Mode.OVERWRITE && source != null && Stores.overlap(source, directory)) {
            throw new FileSetException(
                    "These rows were read from [%s], so overwriting [%s] could delete rows that are not read yet. Write to another folder, or use CompactParquetFileSet."
                            .formatted(source, directory));
        }
        if (!settings.text(WriterProperties.INPUT_FORMAT).equals(WriterProperties.RECORDS)) {
            return new ParquetInputReader(content, flowFile.getSize(), write.resources());
        }
        return new RecordSource(settings, getLogger()).open(flowFile, content, () -> session.read(flowFile));
    }

    @Override
    @Nullable
    StructType preview(Settings settings, BiConsumer<String, String> report) throws IOException {
        WritePreview.run(settings, getLogger(), report);
        return null;
    }
}
