package io.parquetfileset.processors;

import static java.util.Objects.requireNonNull;

import io.parquetfileset.commit.Ledger;
import io.parquetfileset.format.RecordInputReader;
import io.parquetfileset.pattern.PathPattern;
import io.parquetfileset.pattern.PathTemplate;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Unit;
import io.parquetfileset.storage.StopSignal;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.write.FolderSchema;
import io.parquetfileset.write.Input;
import io.parquetfileset.write.ParquetInputReader;
import io.parquetfileset.write.PartitionedWrite;
import io.parquetfileset.write.WriteSettings;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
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
import org.apache.nifi.processor.FlowFileFilter;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.Relationship;
import org.apache.nifi.processor.util.StandardValidators;
import org.apache.nifi.schema.access.SchemaNotFoundException;
import org.apache.nifi.serialization.MalformedRecordException;
import org.apache.nifi.serialization.RecordReaderFactory;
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
    static final Relationship SUCCESS = Descriptors.relationship(
            "success", "FlowFiles whose rows are in files that are closed, forced to disk and visible.");
    static final Relationship INVALID = Descriptors.relationship(
            "invalid", "The rows that do not fit, as JSON Lines with _error and _record_number.");

    private static final String RECORDS = "Record Reader";
    private static final String ROUTE = "Route";
    private static final List<String> MODES =
            List.of("Append", "Overwrite Partitions", "Fail If Partition Exists", "Skip Existing Partitions");
    private static final long MAX_COMMIT_BYTES = 2L << 30;
    private static final int MAX_PASSED_OVER = 2000;

    static final PropertyDescriptor INPUT_FORMAT = Descriptors.choice(
                    "Input Format",
                    "How the FlowFile is read. Parquet is the fastest, and keeps its types exactly.",
                    RECORDS,
                    "Parquet")
            .build();
    static final PropertyDescriptor RECORD_READER = Descriptors.optional(
                    "Record Reader", "The service that reads the FlowFile, such as a CSVReader or a JsonTreeReader.")
            .required(true)
            .identifiesControllerService(RecordReaderFactory.class)
            .dependsOn(INPUT_FORMAT, RECORDS)
            .build();
    static final PropertyDescriptor PARTITION_BY = Descriptors.optional(
                    "Partition By",
                    "Columns, such as region, day for folders region=.../day=..., or a pattern, such as supplier={supp_key}, {created:yyyy}/{created:MM} or b={id:bucket(16)}.")
            .addValidator(Descriptors.parsedBy(text -> PathTemplate.parse(text, "")))
            .build();
    static final PropertyDescriptor FILE = Descriptors.expression(
                    "File",
                    "The name of the file in each folder, such as data.parquet or {city}.parquet. When unset, names are generated. A name that is taken gets a suffix.")
            .addValidator(Descriptors.parsedBy(text -> PathTemplate.parse("", text)))
            .build();
    static final PropertyDescriptor WRITE_MODE = Descriptors.withDefault(
                    "Write Mode",
                    MODES.getFirst(),
                    "What happens where a partition that has rows in the FlowFile already has files. Other partitions are never touched.")
            .allowableValues(MODES.toArray(String[]::new))
            .build();
    static final PropertyDescriptor LOAD_IDENTIFIER = Descriptors.expression(
                    "Load Identifier",
                    "Names one load, such as ${fragment.identifier}. FlowFiles of one load never overwrite, fail or skip each other, so each new load needs a new value.")
            .required(true)
            .dependsOn(WRITE_MODE, MODES.get(1), MODES.get(2), MODES.get(3))
            .build();
    static final PropertyDescriptor NEW_COLUMNS = Descriptors.choice(
                    "New Columns",
                    "What happens to a column that the target does not have yet.",
                    "Add",
                    "Fail",
                    "Ignore")
            .build();
    static final PropertyDescriptor INVALID_RECORDS = Descriptors.choice(
                    "Invalid Records",
                    "What happens to a row that does not fit the target's types, such as 1.6 in an integer column. Fail writes none of the FlowFile; Route sends such rows to invalid and writes the rest.",
                    "Fail",
                    ROUTE)
            .build();
    static final PropertyDescriptor KEEP_PARTITION_COLUMNS = Descriptors.flag(
                    "Keep Partition Columns",
                    false,
                    "Whether the files also store the columns that column=value folders hold. Columns that a path holds in any other way are always stored.")
            .build();
    static final PropertyDescriptor TIMESTAMP_UNIT = Descriptors.choice(
                    "Timestamp Unit",
                    "How new timestamp columns are stored. A value with finer digits is invalid. INT96 is for old Hive and Impala.",
                    "MICROS",
                    "MILLIS",
                    "NANOS",
                    "INT96")
            .dependsOn(INPUT_FORMAT, RECORDS)
            .build();
    static final PropertyDescriptor MAX_FLOWFILES = Descriptors.withDefault(
                    "Max FlowFiles Per Commit",
                    "1000",
                    "How many queued FlowFiles for one target are written together, which makes fewer and larger files.")
            .addValidator(StandardValidators.POSITIVE_INTEGER_VALIDATOR)
            .build();

    private static final List<PropertyDescriptor> PROPERTIES = Descriptors.concat(
            LocationProperties.FIRST,
            List.of(
                    INPUT_FORMAT,
                    RECORD_READER,
                    PARTITION_BY,
                    FILE,
                    WRITE_MODE,
                    LOAD_IDENTIFIER,
                    NEW_COLUMNS,
                    INVALID_RECORDS,
                    KEEP_PARTITION_COLUMNS,
                    TIMESTAMP_UNIT,
                    MAX_FLOWFILES),
            WriteProperties.ALL,
            LocationProperties.LAST);

    /** What FlowFiles must agree on to share a commit. */
    private record Target(
            List<String> location, String file, @Nullable String load) {}

    private final Ledgers ledgers = new Ledgers();
    private volatile boolean routesInvalid;

    @Override
    protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
        return PROPERTIES;
    }

    @Override
    public Set<Relationship> getRelationships() {
        return routesInvalid ? Set.of(SUCCESS, FAILURE, INVALID) : Set.of(SUCCESS, FAILURE);
    }

    @Override
    public void onPropertyModified(PropertyDescriptor property, @Nullable String before, @Nullable String now) {
        if (property.equals(INVALID_RECORDS)) {
            routesInvalid = ROUTE.equals(now);
        }
    }

    @OnStopped
    public void forget() {
        ledgers.clear();
    }

    @Override
    public void onTrigger(ProcessContext context, ProcessSession session) {
        FlowFile first = session.get();
        if (first == null) {
            return;
        }
        Settings settings = new Settings(context, first.getAttributes());
        Storage storage;
        Target target;
        WriteSettings write;
        try {
            target = target(settings);
            storage = LocationProperties.storage(settings);
            write = writeSettings(settings, target);
        } catch (IOException | RuntimeException e) {
            fail(context, session, first, FileSetException.explain(e));
            return;
        }
        try {
            write(settings, session, storage, write, batch(context, session, first, target));
        } catch (CancellationException stopped) {
            session.rollback();
        } catch (IOException e) {
            // The rows may be in the folder already, so failure would be untrue.
            getLogger().error("{}", FileSetException.explain(e));
            session.rollback(true);
            context.yield();
        }
    }

    private static WriteSettings.Mode mode(Settings settings) {
        return WriteSettings.Mode.valueOf(
                settings.text(WRITE_MODE).split(" ", 2)[0].toUpperCase(Locale.ROOT));
    }

    private static Target target(Settings settings) {
        return new Target(
                LocationProperties.identity(settings),
                settings.strict(FILE, PathPattern::quote),
                mode(settings) == WriteSettings.Mode.APPEND ? null : settings.strict(LOAD_IDENTIFIER));
    }

    private static WriteSettings writeSettings(Settings settings, Target target) {
        return new WriteSettings(
                PathTemplate.parse(settings.text(PARTITION_BY), target.file()),
                mode(settings),
                target.load(),
                WriteSettings.NewColumns.valueOf(settings.text(NEW_COLUMNS).toUpperCase(Locale.ROOT)),
                settings.flag(KEEP_PARTITION_COLUMNS),
                WriteProperties.options(settings),
                LocationProperties.zone(settings),
                LocationProperties.threads(settings),
                WriteProperties.spillDirectory(settings));
    }

    private static List<FlowFile> batch(ProcessContext context, ProcessSession session, FlowFile first, Target target) {
        List<FlowFile> batch = new ArrayList<>(List.of(first));
        AtomicLong room = new AtomicLong(context.getProperty(MAX_FLOWFILES).asLong() - 1);
        AtomicLong bytes = new AtomicLong(first.getSize());
        AtomicLong passedOver = new AtomicLong();
        if (room.get() > 0) {
            batch.addAll(session.get(next -> {
                if (!sharesTarget(new Settings(context, next.getAttributes()), target)) {
                    return passedOver.incrementAndGet() < MAX_PASSED_OVER
                            ? FlowFileFilter.FlowFileFilterResult.REJECT_AND_CONTINUE
                            : FlowFileFilter.FlowFileFilterResult.REJECT_AND_TERMINATE;
                }
                if (bytes.addAndGet(next.getSize()) > MAX_COMMIT_BYTES) {
                    return FlowFileFilter.FlowFileFilterResult.REJECT_AND_TERMINATE;
                }
                return room.decrementAndGet() > 0
                        ? FlowFileFilter.FlowFileFilterResult.ACCEPT_AND_CONTINUE
                        : FlowFileFilter.FlowFileFilterResult.ACCEPT_AND_TERMINATE;
            }));
        }
        return batch;
    }

    private static boolean sharesTarget(Settings settings, Target target) {
        try {
            return target(settings).equals(target);
        } catch (RuntimeException failsInItsOwnTurn) {
            return false;
        }
    }

    private void write(
            Settings settings, ProcessSession session, Storage storage, WriteSettings write, List<FlowFile> batch)
            throws IOException {
        long started = System.nanoTime();
        String directory = storage.describe("");
        String layout = settings.text(PARTITION_BY) + "\n"
                + settings.context().getProperty(FILE).getValue();
        List<FlowFileInput> inputs = batch.stream()
                .map(flowFile -> new FlowFileInput(
                        session,
                        flowFile,
                        layout,
                        routesInvalid,
                        (content, same) -> open(settings, write, directory, content, same)))
                .toList();
        Ledger ledger = ledgers.of(storage);
        PartitionedWrite.Result result = new PartitionedWrite(
                        storage, ledger, new FolderSchema(storage, write.threads(), stopSignal()), write, stopSignal())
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
                                    Integer.toString(result.folders().size())));
                    session.getProvenanceReporter()
                            .send(done, directory, TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - started));
                    session.adjustCounter("Rows Written", rows, false);
                    session.transfer(done, SUCCESS);
                    input.transferInvalid(INVALID);
                    written.add(input.key());
                }
                case PartitionedWrite.Failed(String reason) -> {
                    input.discardInvalid();
                    fail(settings.context(), session, input.flowFile(), reason);
                }
                case PartitionedWrite.Deferred() -> {
                    input.discardInvalid();
                    session.transfer(input.flowFile());
                }
            }
        }
        session.adjustCounter("Files Written", result.files(), false);
        session.commitAsync(() -> ledger.acknowledge(written));
    }

    private Input.Reader open(
            Settings settings, WriteSettings write, String directory, InputStream content, FlowFile flowFile)
            throws IOException {
        String source = flowFile.getAttribute(Attributes.SOURCE_DIRECTORY);
        if (write.mode() == WriteSettings.Mode.OVERWRITE
                && source != null
                && ((source + "/").startsWith(directory + "/") || (directory + "/").startsWith(source + "/"))) {
            throw new FileSetException(
                    "These rows were read from [%s], so overwriting [%s] could delete rows that are not read yet. Write to another folder, or use CompactParquetFileSet."
                            .formatted(source, directory));
        }
        if (!settings.text(INPUT_FORMAT).equals(RECORDS)) {
            return new ParquetInputReader(content, flowFile.getSize(), write, stopSignal());
        }
        Map<String, String> variables = new HashMap<>(flowFile.getAttributes());
        // A cached inferred schema is shared with other readers, and RecordInputReader needs its own.
        variables.remove("schema.cache.identifier");
        try {
            return new RecordInputReader(
                    settings.context()
                            .getProperty(RECORD_READER)
                            .asControllerService(RecordReaderFactory.class)
                            .createRecordReader(
                                    variables, new Stoppable(content, stopSignal()), flowFile.getSize(), getLogger()),
                    Unit.valueOf(settings.text(TIMESTAMP_UNIT)));
        } catch (MalformedRecordException | SchemaNotFoundException | IOException | RuntimeException e) {
            stopSignal().check();
            throw new FileSetException("The Record Reader cannot read the FlowFile", e);
        }
    }

    @Override
    void preview(Settings settings, BiConsumer<String, String> report) throws IOException {
        Storage storage = LocationProperties.storage(settings);
        boolean exists = storage.stat("") != null;
        report.accept(
                "Find files",
                "[%s] %s"
                        .formatted(
                                storage.describe(""), exists ? "exists." : "does not exist yet, and will be created."));
        StructType schema = new FolderSchema(storage, LocationProperties.threads(settings), StopSignal.NEVER).load();
        report.accept(
                "Read schema",
                schema.size() == 0
                        ? "The target has no schema yet; the first rows will give it one."
                        : "Rows will be fitted to " + describe(schema));
    }

    /** Lets a stop interrupt a reader that goes through a whole FlowFile to infer its schema. */
    private static final class Stoppable extends FilterInputStream {
        private final StopSignal stop;

        Stoppable(InputStream content, StopSignal stop) {
            super(content);
            this.stop = stop;
        }

        @Override
        public int read(byte[] into, int offset, int length) throws IOException {
            stop.check();
            return in.read(into, offset, length);
        }
    }
}
