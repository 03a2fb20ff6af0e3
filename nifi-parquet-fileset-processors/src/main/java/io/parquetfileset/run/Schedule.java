package io.parquetfileset.run;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.parquetfileset.scan.FileSplit;
import io.parquetfileset.scan.Plan;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.table.DataFile;
import io.parquetfileset.table.Listing;
import io.parquetfileset.table.Snapshot;
import io.parquetfileset.table.TableVersion;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a processor without input has delivered, and where its run stands. Thread-safe. */
public final class Schedule {
    private static final int MAX_FILES_IN_CLUSTER = 60_000;
    private static final long SAVE_INTERVAL = TimeUnit.SECONDS.toNanos(1);

    /**
     * What a schedule is set to.
     *
     * @param tracking whether each file is read once
     * @param selecting the properties whose change starts afresh
     * @param choosingFiles those that choose among the files, and whose change does not
     */
    public record Settings(
            String processor,
            boolean tracking,
            @Nullable String trackingDirectory,
            Map<String, String> selecting,
            Map<String, String> choosingFiles) {}

    private final Settings settings;
    private final StateStore store;
    private final TrackingState state;
    private final Tracker tracker;
    private @Nullable Snapshot position;
    private @Nullable Progress progress;

    /** Of a Delta or Iceberg table: the version whose rows are delivered, and the one that the run under way leads to. */
    private @Nullable TableVersion reached;

    private @Nullable TableVersion reaching;

    /** What the run under way is to deliver, where files are tracked. */
    private Tracker.@Nullable Due due;

    /** Of the run that {@link #progress} belongs to. */
    private StructType schema;

    private boolean changed;
    private long savedAt = System.nanoTime();

    public Schedule(Settings settings, StateStore store) throws IOException {
        this.settings = settings;
        this.store = store;
        state = new TrackingState(settings, store);
        position = state.position();
        progress = state.progress();
        reached = state.table();
        schema = state.schema();
        tracker = state.tracker();
        changed = state.mustMove() || state.filterChanged();
        if (state.filterChanged()) {
            tracker.filterChanged();
        }
    }

    /** False once another node has saved, or a user has cleared the state. */
    synchronized boolean isCurrent() throws IOException {
        return state.isCurrent();
    }

    /** What is left of the unfinished run, or a new one. */
    public synchronized Run next(RunRequest request) throws IOException {
        Progress left = progress != null ? progress : Progress.start();
        StructType earlier = progress == null ? StructType.EMPTY : schema;
        Run run;
        try {
            reaching = null;
            run = !settings.tracking()
                    ? Run.of(request, left, earlier)
                    : reached != null || request.index().version() != null
                            ? appended(request, left, earlier)
                            : unread(request, left, earlier);
        } catch (BrokenRunException e) {
            delivered(List.of(), null);
            throw e;
        }
        schema = run.storedColumns();
        return run;
    }

    private Run appended(RunRequest request, Progress left, StructType earlier) throws IOException {
        TableVersion now = request.index().version();
        if (now == null
                || (reached == null
                        ? position != null || (left.scope() != null && left.table() == null)
                        : !reached.table().equals(now.table()))) {
            throw new FileSetException(
                    "[%s] is not the same table or folder as at the last run, so which of its rows are new is not known. Clear this processor's state to read all of it."
                            .formatted(request.index().directory().describe("")));
        }
        Run run = Run.of(
                reached == null || left.table() != null ? request : request.at(now.since(reached.number())),
                left,
                earlier);
        reaching = requireNonNull(run.progress().table()).since(null);
        return run;
    }

    private Run unread(RunRequest request, Progress left, StructType earlier) throws IOException {
        Listing all = request.list(left.snapshot());
        if (settings.trackingDirectory() == null && all.files().size() > MAX_FILES_IN_CLUSTER && store.isSmall()) {
            throw new FileSetException(String.format(
                    Locale.ROOT,
                    "The set has %,d files, and a cluster's state can track %,d. Set Tracking Directory.",
                    all.files().size(),
                    MAX_FILES_IN_CLUSTER));
        }
        Tracker.Due next = tracker.due(
                all,
                position == null || all.history() == null
                        ? List.of()
                        : all.history().rewrittenSince(position));
        Plan plan;
        try {
            plan = Plan.resume(request.index(), all.with(next.files()), request.query(), earlier, left);
        } catch (FileSetException e) {
            if (next.files().equals(all.files()) && earlier.size() == 0) {
                throw e;
            }
            // The new files may lack a column that the delivered ones have, and it is then null.
            Set<DataFile> wanted = new HashSet<>(next.files());
            plan = Plan.resume(
                    request.index(),
                    all.with(Stream.concat(all.files().stream(), next.owed().stream())
                            .sorted(DataFile.ORDER)
                            .toList()),
                    request.query(),
                    StructType.EMPTY,
                    file -> wanted.contains(file.file()) ? left.of(file) : null);
        }
        due = next;
        return new Run(
                plan,
                request.index(),
                request.filters(),
                left.within(new Progress.Scope(all.snapshot(), Long.MAX_VALUE, null, null)),
                null,
                file -> !next.owed().contains(file));
    }

    /** Call once the step that sent these splits is committed. {@code next} is null at the end of a run. */
    public synchronized void delivered(List<FileSplit> splits, @Nullable Progress next) throws IOException {
        splits.stream()
                .filter(split -> settings.tracking() && reaching == null && split.endsFile())
                .forEach(split -> tracker.add(split.file()));
        changed |= !splits.isEmpty() || progress != null;
        progress = next;
        if (next == null && reaching != null) {
            changed |= !reaching.equals(reached);
            reached = reaching;
        }
        if (next == null && due instanceof Tracker.Due done) {
            settle(done);
            due = null;
        }
        if (next == null || System.nanoTime() - savedAt > SAVE_INTERVAL) {
            save();
        }
    }

    private void settle(Tracker.Due done) {
        int before = tracker.checksum();
        if (tracker.settle(done)) {
            Snapshot reached = done.all().snapshot().after(requireNonNullElse(position, Snapshot.START));
            changed |= tracker.checksum() != before || !reached.equals(position);
            position = reached;
        }
    }

    public synchronized void save() throws IOException {
        if (changed) {
            state.save(tracker, position, reached, progress, schema);
            changed = false;
            savedAt = System.nanoTime();
        }
    }
}
