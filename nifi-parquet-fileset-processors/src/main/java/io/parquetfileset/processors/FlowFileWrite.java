package io.parquetfileset.processors;

import static java.util.Objects.requireNonNull;

import io.parquetfileset.catalog.WriteTarget;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.table.FileChange;
import io.parquetfileset.table.LoadRules;
import io.parquetfileset.table.TargetSchema;
import io.parquetfileset.table.WritableFolder;
import io.parquetfileset.table.WritableFolders;
import io.parquetfileset.tasks.StopDeadline;
import io.parquetfileset.write.Append;
import io.parquetfileset.write.LoadParts;
import io.parquetfileset.write.LoadWatch;
import io.parquetfileset.write.Outcome;
import io.parquetfileset.write.PartitionedWrite;
import io.parquetfileset.write.ReportedFile;
import io.parquetfileset.write.Upsert;
import io.parquetfileset.write.WriteMode;
import io.parquetfileset.write.WriteSettings;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.ProcessSession;
import org.jspecify.annotations.Nullable;

/** Takes the queued FlowFiles that can share a commit, writes them, and routes each. Only for the session's thread. */
final class FlowFileWrite {
    private static final int WARNINGS_SHOWN = 10;

    private final Trigger trigger;
    private final ProcessSession session;
    private final Settings settings;
    private final WritableFolders folders;
    private final LoadWatch loads;
    private final long started = System.nanoTime();
    private final Upsert.@Nullable Rules upsert;
    private List<FlowFile> batch;

    FlowFileWrite(Trigger trigger, FlowFile first, WritableFolders folders, LoadWatch loads) {
        this.trigger = trigger;
        this.folders = folders;
        this.loads = loads;
        session = trigger.session();
        settings = trigger.settings(first);
        batch = List.of(first);
        upsert = WriterProperties.upsert(settings);
    }

    void run() {
        try {
            WriterProperties.Target target = WriterProperties.target(settings);
            batch = CommitBatch.take(trigger.context(), session, batch.getFirst(), target);
            write(WriterProperties.destination(settings, target.file()), target.load());
        } catch (IOException | FileSetException e) {
            if (batch.stream().noneMatch(flowFile -> folders.held().contains(flowFile.getAttribute("uuid")))) {
                batch.forEach(flowFile -> trigger.fail(flowFile, FileSetException.explain(e)));
                return;
            }
            putBack(FileSetException.explain(e));
        }
    }

    /** A penalty would let later changes overtake those of an upsert. */
    private void putBack(String reason) {
        trigger.log().error("{}", reason);
        session.rollback(upsert == null);
        trigger.context().yield();
    }

    private PartitionedWrite.Result inTurn(Lock turn, PartitionedWrite write, List<FlowFileInput> inputs)
            throws IOException {
        try {
            while (!turn.tryLock(100, TimeUnit.MILLISECONDS)) {
                trigger.stop().check();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CancellationException("Interrupted");
        }
        try {
            return write.write(inputs);
        } finally {
            turn.unlock();
        }
    }

    private void write(WriteTarget target, @Nullable LoadRules load) throws IOException {
        Storage storage = target.storage();
        String directory = storage.describe("");
        WritableFolder folder = folders.of(storage);
        folder.tidy(warning -> trigger.log().warn("{}", warning));
        if (WriterProperties.overwrites(settings)) {
            loads.watch(folder, settings.duration(WriterProperties.LOAD_TIMEOUT));
        }
        WriteSettings write = WriterProperties.writeSettings(settings, target);
        boolean waits = load != null && load.waits();
        FlowFileInput.Destination destination = new FlowFileInput.Destination(
                directory,
                settings.text(WriterProperties.PARTITION_BY) + "\n"
                        + trigger.context().getProperty(WriterProperties.FILE).getValue(),
                waits);
        boolean routesInvalid = settings.text(WriterProperties.INVALID_RECORDS).equals(WriterProperties.ROUTE);
        List<FlowFileInput> inputs = batch.stream()
                .map(flowFile -> new FlowFileInput(
                        session,
                        flowFile,
                        destination,
                        routesInvalid,
                        new ContentOpener(trigger, settings, flowFile, directory)))
                .toList();
        TargetSchema schema = target.schema(folder.probe(), write.zone(), write.resources());
        WriteMode mode = upsert != null
                ? new Upsert(folders, storage, schema, () -> LocationProperties.fileSet(settings), upsert, write)
                : load != null ? new LoadParts(folder, load, write) : new Append(folder, write);
        PartitionedWrite writing = new PartitionedWrite(storage, mode, schema, write);
        PartitionedWrite.Result result =
                upsert == null ? writing.write(inputs) : inTurn(folder.upsertTurn(), writing, inputs);

        // Until the session is committed, these are in the folder and in the queue.
        inputs.stream()
                .filter(input -> result.outcomes().get(input) instanceof Outcome.Held
                        || result.outcomes().get(input) instanceof Outcome.Written)
                .forEach(input -> folders.held().add(input.flowFile().getAttribute("uuid")));
        StopDeadline.check();
        for (Outcome outcome :
                upsert == null ? List.<Outcome>of() : result.outcomes().values()) {
            if (outcome instanceof Outcome.Held(String reason)) {
                putBack(reason);
                return;
            }
        }
        List<FlowFileInput> written = inputs.stream()
                .filter(input -> result.outcomes().get(input) instanceof Outcome.Written)
                .toList();
        if (settings.flag(CommitProperties.REPORT_FILES)) {
            CommitProperties.report(
                    session,
                    written.stream().map(FlowFileInput::flowFile).toList(),
                    directory,
                    result.effect().changes().stream()
                            .map(file -> new ReportedFile(
                                    file,
                                    storage.describe(file.path()),
                                    target.template().factsOf(file.path())))
                            .toList());
        }
        Map<String, String> attributes = new HashMap<>(Map.of(
                Attributes.DIRECTORY, directory,
                Attributes.FILES_WRITTEN,
                        Long.toString(
                                upsert == null
                                        ? result.files()
                                        : result.effect().changes().stream()
                                                .filter(FileChange::added)
                                                .count()),
                Attributes.PARTITIONS_WRITTEN, Integer.toString(result.partitions())));
        if (waits) {
            attributes.put(
                    Attributes.LOAD_COMPLETE, Boolean.toString(result.effect().whole()));
        }
        inputs.forEach(input -> route(input, requireNonNull(result.outcomes().get(input)), directory, attributes));
        result.outcomes().values().stream().distinct().forEach(outcome -> {
            if (outcome instanceof Outcome.Held(String reason)) {
                trigger.log().error("{}", reason);
            }
        });
        written.stream()
                .flatMap(input -> input.warnings().stream())
                .distinct()
                .limit(WARNINGS_SHOWN)
                .forEach(warning -> trigger.log().warn("{}", warning));
        if (!result.addedColumns().isEmpty()) {
            trigger.log().info("[{}] has new columns: {}", directory, result.addedColumns());
            session.adjustCounter("Columns Added", result.addedColumns().size(), false);
        }
        session.adjustCounter("Files Written", result.files(), false);
        session.commitAsync(() -> mode.acknowledge(List.copyOf(written)));
    }

    private void route(FlowFileInput input, Outcome outcome, String directory, Map<String, String> attributes) {
        FlowFile flowFile = input.flowFile();
        if (outcome instanceof Outcome.Held) {
            folders.held().add(flowFile.getAttribute("uuid"));
        } else {
            folders.held().remove(flowFile.getAttribute("uuid"));
        }
        if (!(outcome instanceof Outcome.Written)) {
            input.discardInvalid();
        }
        switch (outcome) {
            case Outcome.Written(long rows) -> {
                FlowFile done = session.putAllAttributes(
                        session.putAllAttributes(
                                session.removeAllAttributes(
                                        flowFile, Set.of(Attributes.ERROR, Attributes.LOAD_COMPLETE)),
                                attributes),
                        Map.of(Attributes.RECORD_COUNT, Long.toString(rows), Attributes.WRITE, input.stamp()));
                session.getProvenanceReporter()
                        .send(done, directory, TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - started));
                session.adjustCounter("Rows Written", rows, false);
                session.transfer(done, FileSetProcessor.SUCCESS);
                input.transferInvalid(WriteParquetPartitioned.INVALID);
            }
            case Outcome.Failed(String reason) -> trigger.fail(flowFile, reason);
            case Outcome.Deferred() -> session.transfer(flowFile);
            case Outcome.Held unused -> session.transfer(session.penalize(flowFile));
        }
    }
}
