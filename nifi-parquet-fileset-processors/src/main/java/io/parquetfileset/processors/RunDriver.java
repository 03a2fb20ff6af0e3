package io.parquetfileset.processors;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.parquetfileset.filter.RowFilter;
import io.parquetfileset.run.BrokenRunException;
import io.parquetfileset.run.Progress;
import io.parquetfileset.run.Run;
import io.parquetfileset.run.Runs;
import io.parquetfileset.run.Schedule;
import io.parquetfileset.run.UnitDocument;
import io.parquetfileset.scan.FileSplit;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.services.Descriptors;
import io.parquetfileset.tasks.StopDeadline;
import io.parquetfileset.tasks.Workers;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.FlowFileFilter;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.Relationship;
import org.apache.nifi.processor.exception.FlowFileAccessException;
import org.jspecify.annotations.Nullable;

/**
 * Takes runs through NiFi's sessions a unit at a time, for incoming FlowFiles or on the schedule. An incoming FlowFile
 * carries its own cursor and returns to its queue with each unit's commit, so rows and progress are never out of step.
 */
final class RunDriver {
    static final Relationship ORIGINAL = Descriptors.relationship(
            "original", "The incoming FlowFile, after all that it asked for, with the run's totals.");
    static final Relationship INCOMPLETE = Descriptors.relationship(
            "incomplete",
            "The incoming FlowFile, in place of original, if a file could not be read and has gone to failure, or another tool changed the files while the run was stopped.");
    static final String STATE =
            "Without input: hashes of the files that have been delivered, and the place of an unfinished run. Clear it to read everything again.";

    private static final Set<Relationship> RELATIONSHIPS =
            Set.of(FileSetProcessor.SUCCESS, FileSetProcessor.FAILURE, ORIGINAL, INCOMPLETE);
    private static final int MAX_UNIT_BYTES = 64 << 20;

    /** Has the run send its next unit, and returns the splits that it covered. */
    interface Step {
        List<FileSplit> take(Run run, Trigger trigger, @Nullable FlowFile parent) throws IOException;
    }

    private final Runs runs;
    private final Trigger trigger;
    private final ProcessContext context;
    private final ProcessSession session;
    private final Step step;
    private final String cursorName;

    RunDriver(Runs runs, Trigger trigger, Step step) {
        this.runs = runs;
        this.trigger = trigger;
        this.step = step;
        context = trigger.context();
        session = trigger.session();
        cursorName = "fileset.cursor." + trigger.processor();
    }

    /** {@code scheduleCheck} fails for settings that make no sense without input. */
    void drive(Consumer<Settings> scheduleCheck) {
        // Without input, the queue can still hold failures that are looped back.
        int turns = context.hasNonLoopConnection() ? 1 : session.getQueueSize().getObjectCount();
        for (int turn = 0; turn < turns; turn++) {
            boolean more = true;
            while (more) {
                more = stepForFlowFile() && !trigger.stop().stopped() && hasRoom();
            }
            session.commitAsync();
        }
        if (!context.hasNonLoopConnection()
                && trigger.inCharge().getAsBoolean()
                && runs.scheduledTurn().tryLock()) {
            try {
                scheduleCheck.accept(trigger.settings(null));
                runOnSchedule(trigger.settings(null));
            } catch (CancellationException | FlowFileAccessException e) {
                throw e;
            } catch (IOException | RuntimeException e) {
                session.rollback();
                trigger.fail(null, FileSetException.explain(e));
            } finally {
                runs.scheduledTurn().unlock();
            }
        }
    }

    private boolean hasRoom() {
        return context.getAvailableRelationships().containsAll(RELATIONSHIPS);
    }

    /** Does one unit for one FlowFile, and says whether its run has more. */
    private boolean stepForFlowFile() {
        FlowFile flowFile = take();
        if (flowFile == null) {
            return false;
        }
        Run run;
        try {
            run = runs.resume(flowFile.getAttribute(cursorName)) instanceof Run paused ? paused : start(flowFile);
            if (!run.finished()) {
                step.take(run, trigger, flowFile);
            }
        } catch (CancellationException | FlowFileAccessException e) {
            throw e;
        } catch (BrokenRunException e) {
            trigger.log().error("{}", e.getMessage());
            session.transfer(
                    session.putAttribute(
                            session.removeAttribute(flowFile, cursorName), Attributes.ERROR, e.getMessage()),
                    INCOMPLETE);
            return false;
        } catch (IOException | RuntimeException e) {
            // Rows may be out already, so the cursor stays: fed back in, the FlowFile goes on from there.
            trigger.fail(flowFile, FileSetException.explain(e));
            return false;
        }
        if (run.finished()) {
            finish(run, session.removeAttribute(flowFile, cursorName));
            return false;
        }
        session.transfer(session.putAttribute(flowFile, cursorName, runs.pause(run)));
        session.commitAsync();
        return true;
    }

    private void finish(Run run, FlowFile flowFile) {
        Progress progress = run.progress();
        session.transfer(
                session.putAllAttributes(
                        progress.filesFailed() == 0
                                ? flowFile
                                : session.putAttribute(
                                        flowFile,
                                        Attributes.ERROR,
                                        "%d files have gone to failure. %s"
                                                .formatted(
                                                        progress.filesFailed(),
                                                        requireNonNullElse(run.firstFailure(), ""))
                                                .strip()),
                        Map.of(
                                Attributes.RECORD_COUNT, Long.toString(progress.rows()),
                                Attributes.SOURCE_DIRECTORY, run.directory(),
                                Attributes.FILES_READ, Long.toString(progress.filesRead()),
                                Attributes.FILES_FAILED, Long.toString(progress.filesFailed()),
                                Attributes.BYTES_READ, Long.toString(progress.bytesRead()))),
                progress.filesFailed() > 0 ? INCOMPLETE : ORIGINAL);
    }

    /** Runs that are under way come first, whatever the queue's order, so that their plans are not made again. */
    private @Nullable FlowFile take() {
        List<FlowFile> underWay = !runs.anyPaused()
                ? List.of()
                : session.get(each -> runs.isPaused(each.getAttribute(cursorName))
                        ? FlowFileFilter.FlowFileFilterResult.ACCEPT_AND_TERMINATE
                        : FlowFileFilter.FlowFileFilterResult.REJECT_AND_CONTINUE);
        return underWay.isEmpty() ? session.get() : underWay.getFirst();
    }

    private Run start(FlowFile flowFile) throws IOException {
        Settings settings = trigger.settings(flowFile);
        Progress progress =
                flowFile.getAttribute(cursorName) instanceof String cursor ? Progress.parse(cursor) : Progress.start();
        if (!UnitDocument.MIME_TYPE.equals(flowFile.getAttribute(Attributes.MIME_TYPE))) {
            return Run.of(ReadProperties.request(settings, trigger.log()), progress);
        }
        if (flowFile.getSize() > MAX_UNIT_BYTES) {
            throw new FileSetException(
                    "The work unit is larger than the limit of 64 MB. Set Max Files Per Work Unit where it is made.");
        }
        UnitDocument unit;
        try (InputStream content = session.read(flowFile)) {
            unit = UnitDocument.parse(new String(content.readAllBytes(), UTF_8));
        }
        return Run.of(
                unit,
                ReadProperties.index(settings, RowFilter.NONE, unit::names, true),
                ReadProperties.query(settings),
                progress);
    }

    private void runOnSchedule(Settings settings) throws IOException {
        boolean rereads = !ScheduleProperties.tracks(settings);
        if (rereads
                && !runs.repeats()
                        .allowsRun(
                                () -> trigger.log()
                                        .error(
                                                "All files have been read, and would be read again at once. Set a Run Schedule such as 1 day, or set Files To Read to New Files."))) {
            if (runs.repeats().hasGivenUp()) {
                context.yield();
            }
            return;
        }
        Schedule schedule = runs.schedule(
                () -> ScheduleProperties.settings(settings, trigger.processor()), ScheduleProperties.store(settings));
        try {
            Run run = schedule.next(ReadProperties.request(settings, trigger.log()));
            if (run.finished()) {
                schedule.delivered(List.of(), null);
                // The default schedule suits incoming FlowFiles, and would have an idle reader list without pause.
                context.yield();
            }
            while (!run.finished() && awaitRoom()) {
                List<FileSplit> splits = step.take(run, trigger, null);
                Progress progress = run.finished() ? null : run.progress();
                session.commitAsync(
                        () -> remember(same -> same.delivered(splits, progress), schedule),
                        fault -> runs.forgetSchedule());
            }
            // A full queue would hold back the next trigger, and so hide that there is no schedule.
            if (rereads && run.finished() && awaitRoom()) {
                schedule.save();
                runs.repeats().runEnded();
            }
        } finally {
            if (trigger.inCharge().getAsBoolean()) {
                StopDeadline.lastly(trigger.stop(), () -> remember(Schedule::save, schedule));
            }
        }
    }

    private void remember(Workers.Action<Schedule> saving, Schedule schedule) {
        try {
            saving.run(schedule);
        } catch (IOException | CancellationException e) {
            trigger.log()
                    .error(
                            "Cannot save what has been read, so a restart would read it again: {}",
                            FileSetException.explain(e));
        }
    }

    /** Holds the run while there is back pressure, since the next tick may be a day away. False if it must end. */
    private boolean awaitRoom() {
        BooleanSupplier mayGoOn =
                () -> !trigger.stop().stopped() && trigger.inCharge().getAsBoolean();
        // Waiting for a queue that only this processor empties would never end.
        while (mayGoOn.getAsBoolean() && !context.hasIncomingConnection() && !hasRoom()) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(50));
        }
        return mayGoOn.getAsBoolean() && hasRoom();
    }
}
