package io.parquetfileset.processors;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.parquetfileset.filter.RowFilter;
import io.parquetfileset.run.Progress;
import io.parquetfileset.run.UnitDocument;
import io.parquetfileset.scan.FileSplit;
import io.parquetfileset.scan.Plan;
import io.parquetfileset.scan.Query;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Json;
import io.parquetfileset.services.Descriptors;
import io.parquetfileset.table.Selection;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.nifi.annotation.lifecycle.OnScheduled;
import org.apache.nifi.annotation.lifecycle.OnStopped;
import org.apache.nifi.annotation.notification.OnPrimaryNodeStateChange;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.FlowFileFilter;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.Relationship;
import org.apache.nifi.processor.exception.FlowFileAccessException;
import org.jspecify.annotations.Nullable;

/**
 * Works through a run one unit at a time, for an incoming FlowFile or on the schedule. An incoming FlowFile carries its
 * own cursor and returns to its queue with each unit's commit, so rows and progress are never out of step.
 */
public abstract class RunningProcessor extends SelectingProcessor {
    static final Relationship ORIGINAL = Descriptors.relationship(
            "original", "The incoming FlowFile, after all that it asked for, with the run's totals.");
    static final Relationship INCOMPLETE = Descriptors.relationship(
            "incomplete",
            "The incoming FlowFile, in place of original, if a file could not be read. That file has gone to failure.");
    static final String STATE =
            "Without input: hashes of the files that have been delivered, and the place of an unfinished run. Clear it to read everything again.";
    private static final String CURSOR = "fileset.cursor.";

    private static final int CACHED_RUNS = 4;
    private static final int MAX_UNIT_BYTES = 64 << 20;

    /** Unfinished runs, by the cursor at which they go on. */
    private final Cache<String, Run> paused = Caffeine.newBuilder()
            .maximumSize(CACHED_RUNS)
            .executor(Runnable::run)
            .build();

    private final Lock scheduledRun = new ReentrantLock();
    private volatile @Nullable ScheduleState schedule;
    private volatile RepeatGuard repeats = new RepeatGuard();

    /** Sends on what the run's next unit gives, moves the run past it, and returns the splits that it covered. */
    abstract List<FileSplit> emit(Run run, ProcessSession session, @Nullable FlowFile parent) throws IOException;

    /** Fails if the settings make no sense without input. */
    void checkSchedule(Settings settings) {}

    @Override
    final void checkSettings(Settings settings) {
        if (!settings.context().hasNonLoopConnection()) {
            checkSchedule(settings);
        }
    }

    @OnScheduled
    public final void allowRun() {
        repeats = new RepeatGuard();
    }

    @OnStopped
    public final void forget() {
        paused.invalidateAll();
        schedule = null;
    }

    @OnPrimaryNodeStateChange
    public final void primaryChanged() {
        schedule = null;
    }

    @Override
    public final void onTrigger(ProcessContext context, ProcessSession session) {
        try {
            // Without input, the queue can still hold failures that are looped back.
            int turns =
                    context.hasNonLoopConnection() ? 1 : session.getQueueSize().getObjectCount();
            for (int turn = 0; turn < turns; turn++) {
                boolean more = true;
                while (more) {
                    more = step(context, session) && isScheduled() && hasRoom(context);
                }
                session.commitAsync();
            }
            if (!context.hasNonLoopConnection() && isInCharge() && scheduledRun.tryLock()) {
                try {
                    runOnSchedule(context, session);
                } finally {
                    scheduledRun.unlock();
                }
            }
        } catch (CancellationException stopped) {
            session.rollback();
        }
    }

    private boolean hasRoom(ProcessContext context) {
        return context.getAvailableRelationships().containsAll(getRelationships());
    }

    /** Does one unit for one FlowFile, and says whether its run has more. */
    private boolean step(ProcessContext context, ProcessSession session) {
        String cursorName = CURSOR + getIdentifier();
        FlowFile flowFile = take(session, cursorName);
        if (flowFile == null) {
            return false;
        }
        String cursor = flowFile.getAttribute(cursorName);
        Run run = cursor == null ? null : paused.asMap().remove(cursor);
        try {
            run = run != null
                    ? run
                    : start(
                            new Settings(context, withoutCursor(flowFile, cursorName)),
                            unitOf(session, flowFile),
                            cursor == null ? Progress.start() : Progress.parse(cursor),
                            null);
            if (!run.finished()) {
                emit(run, session, flowFile);
            }
        } catch (CancellationException | FlowFileAccessException e) {
            throw e;
        } catch (IOException | RuntimeException e) {
            // Rows may be out already, so the cursor stays: fed back in, the FlowFile goes on from there.
            fail(context, session, flowFile, FileSetException.explain(e));
            return false;
        }
        Progress progress = run.progress;
        if (run.finished()) {
            session.transfer(
                    session.putAllAttributes(
                            session.removeAttribute(flowFile, cursorName),
                            Map.of(
                                    Attributes.RECORD_COUNT,
                                    Long.toString(progress.rows()),
                                    Attributes.SOURCE_DIRECTORY,
                                    run.directory,
                                    Attributes.FILES_READ,
                                    Long.toString(progress.filesRead()),
                                    Attributes.FILES_FAILED,
                                    Long.toString(progress.filesFailed()),
                                    Attributes.BYTES_READ,
                                    Long.toString(progress.bytesRead()))),
                    progress.filesFailed() > 0 ? INCOMPLETE : ORIGINAL);
            return false;
        }
        String next = Json.write(progress);
        session.transfer(session.putAttribute(flowFile, cursorName, next));
        paused.put(next, run);
        session.commitAsync();
        return true;
    }

    /** Runs that are under way come first, whatever the queue's order, so that their plans are not made again. */
    private @Nullable FlowFile take(ProcessSession session, String cursorName) {
        List<FlowFile> underWay = paused.estimatedSize() == 0
                ? List.of()
                : session.get(each -> paused.asMap().containsKey(requireNonNullElse(each.getAttribute(cursorName), ""))
                        ? FlowFileFilter.FlowFileFilterResult.ACCEPT_AND_TERMINATE
                        : FlowFileFilter.FlowFileFilterResult.REJECT_AND_CONTINUE);
        return underWay.isEmpty() ? session.get() : underWay.getFirst();
    }

    private static Map<String, String> withoutCursor(FlowFile flowFile, String cursorName) {
        Map<String, String> attributes = new HashMap<>(flowFile.getAttributes());
        attributes.remove(cursorName);
        return attributes;
    }

    private static @Nullable UnitDocument unitOf(ProcessSession session, FlowFile flowFile) throws IOException {
        if (!UnitDocument.MIME_TYPE.equals(flowFile.getAttribute(Attributes.MIME_TYPE))) {
            return null;
        }
        if (flowFile.getSize() > MAX_UNIT_BYTES) {
            throw new FileSetException(
                    "The work unit is larger than the limit of 64 MB. Set Max Files Per Work Unit where it is made.");
        }
        try (InputStream content = session.read(flowFile)) {
            return UnitDocument.parse(new String(content.readAllBytes(), UTF_8));
        }
    }

    private Run start(Settings settings, @Nullable UnitDocument unit, Progress progress, @Nullable ScheduleState state)
            throws IOException {
        Query query = ReadProperties.query(settings);
        if (unit == null) {
            Selection selection = ReadProperties.selection(settings, query);
            return new Run(
                    settings,
                    state == null
                            ? Plan.of(selection, list(selection, query), query, progress, stopSignal())
                            : state.plan(selection, list(selection, query), query, stopSignal()),
                    selection,
                    null,
                    progress);
        }
        Selection own = ReadProperties.selection(settings, RowFilter.NONE, unit::names);
        return new Run(settings, unit.plan(own, query, progress, stopSignal()), own, unit, progress);
    }

    private void runOnSchedule(ProcessContext context, ProcessSession session) {
        Settings settings = new Settings(context, Map.of());
        try {
            checkSchedule(settings);
            boolean rereads = !settings.text(ScheduleState.FILES_TO_READ).equals(ScheduleState.NEW_FILES);
            if (rereads && !repeats.allowsRun(context, getLogger())) {
                return;
            }
            ScheduleState state = schedule instanceof ScheduleState loaded && loaded.isCurrent()
                    ? loaded
                    : new ScheduleState(settings, getIdentifier());
            schedule = state;
            try {
                Run run = start(settings, null, state.progress(), state);
                if (run.finished()) {
                    state.delivered(List.of(), null);
                    // The default schedule suits incoming FlowFiles, and would have an idle reader list without pause.
                    context.yield();
                }
                while (!run.finished() && awaitRoom(context)) {
                    List<FileSplit> splits = emit(run, session, null);
                    Progress progress = run.finished() ? null : run.progress;
                    session.commitAsync(() -> record(state, splits, progress), fault -> schedule = null);
                }
                // A full queue would hold back the next trigger, and so hide that there is no schedule.
                if (rereads && run.finished() && awaitRoom(context)) {
                    state.save();
                    repeats.runEnded();
                }
            } finally {
                if (isInCharge()) {
                    state.save();
                }
            }
        } catch (CancellationException | FlowFileAccessException e) {
            throw e;
        } catch (IOException | RuntimeException e) {
            session.rollback();
            fail(context, session, null, FileSetException.explain(e));
        }
    }

    private void record(ScheduleState state, List<FileSplit> splits, @Nullable Progress progress) {
        try {
            state.delivered(splits, progress);
        } catch (IOException e) {
            getLogger()
                    .error(
                            "Cannot save what has been read, so a restart would read it again: {}",
                            FileSetException.explain(e));
        }
    }

    /** Holds the run while there is back pressure, since the next tick may be a day away. False if it must end. */
    private boolean awaitRoom(ProcessContext context) {
        // Waiting for a queue that only this processor empties would never end.
        while (isScheduled() && isInCharge() && !context.hasIncomingConnection() && !hasRoom(context)) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(50));
        }
        return isScheduled() && isInCharge() && hasRoom(context);
    }
}
