package io.parquetfileset.run;

import static java.util.Objects.requireNonNull;

import io.parquetfileset.scan.FileSplit;
import io.parquetfileset.scan.Plan;
import io.parquetfileset.scan.Query;
import io.parquetfileset.scan.UnitScan;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.table.DataFile;
import io.parquetfileset.table.FileIndex;
import io.parquetfileset.table.Listing;
import io.parquetfileset.table.TableVersion;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A planned run and the place that it has reached. Each step sends on one work unit. For one thread at a time. */
public final class Run {
    private final Plan plan;
    private final String directory;
    private final @Nullable TableVersion version;
    private final UnitDocument.Filters filters;

    /** Units that a look ahead found to have no matching row, and so has read to their end. */
    private final Map<Integer, UnitScan> withoutRows = new HashMap<>();

    /** Files that may vanish without a failure, since a later run will find their rows if they are anywhere. */
    private final Predicate<DataFile> dispensable;

    private final @Nullable UnreadFiles unread;
    private @Nullable String firstFailure;
    private Progress progress;
    private int nextUnit;

    /** The scan of that unit, which may have started already. */
    private @Nullable UnitScan upcoming;

    Run(
            Plan plan,
            FileIndex index,
            UnitDocument.Filters filters,
            Progress progress,
            @Nullable UnreadFiles unread,
            Predicate<DataFile> dispensable) {
        this.unread = unread;
        this.dispensable = dispensable;
        this.plan = plan;
        this.filters = filters;
        this.progress = progress;
        directory = index.directory().describe("");
        version = index.version();
    }

    /** The whole of a request, or what is left of it after {@code progress}. */
    public static Run of(RunRequest request, Progress progress) throws IOException {
        return of(request, progress, StructType.EMPTY);
    }

    /** {@code earlier} has the columns that the run began with, where those are known. */
    static Run of(RunRequest current, Progress progress, StructType earlier) throws IOException {
        RunRequest request = current.at(progress.table());
        Progress.Scope began = progress.scope();
        Listing all = request.list(progress.snapshot());
        long newest = began != null
                ? began.newest()
                : all.files().stream()
                        .mapToLong(file -> file.entry().modified())
                        .max()
                        .orElse(0);
        // A newer file may be what another tool has made of those that are read already.
        Predicate<DataFile> isOld = file -> file.entry().modified() <= newest;
        Plan plan =
                Plan.resume(request.index(), began == null ? all : all.only(isOld), request.query(), earlier, progress);
        boolean oneStep = began == null && plan.units().size() <= 1;
        UnreadFiles unread = oneStep ? null : UnreadFiles.of(plan);
        if (began != null
                && began.unread() instanceof String before
                && requireNonNull(unread).lacksAnyOf(before)) {
            // On an object store, a file that two writers publish at once gets a later time.
            plan = Plan.resume(
                    request.index(),
                    all.only(isOld.or(unread.onlyMissingOf(before))),
                    request.query(),
                    earlier,
                    progress);
            unread = UnreadFiles.of(plan);
            if (unread.lacksAnyOf(before)) {
                throw new BrokenRunException(request.index().directory().describe(""), progress.rows());
            }
        }
        return new Run(
                plan,
                request.index(),
                request.filters(),
                progress.within(new Progress.Scope(
                        all.snapshot(),
                        newest,
                        unread == null ? null : unread.toText(),
                        request.index().version())),
                unread,
                file -> false);
    }

    /** Just one work unit, within what the reader's own index and query allow. */
    public static Run of(UnitDocument unit, FileIndex current, Query query, Progress progress) throws IOException {
        FileIndex own = unit.table() == null ? current : current.at(unit.table());
        return new Run(unit.plan(own, query, progress), own, unit.filters(), progress, null, file -> false);
    }

    public String directory() {
        return directory;
    }

    public Progress progress() {
        return progress;
    }

    /** Why a file failed, if one has since this object was made. */
    public @Nullable String firstFailure() {
        return firstFailure;
    }

    StructType storedColumns() {
        return plan.schema().ofFiles();
    }

    public boolean finished() {
        return nextUnit >= plan.units().size();
    }

    /** Sends the next unit as a document for a reader, and returns its splits. */
    public List<FileSplit> listNext(RunOutput output) {
        List<FileSplit> splits = plan.units().get(nextUnit++);
        UnitScan scan = new UnitScan(plan, splits, Long.MAX_VALUE);
        List<FileSplit> readable =
                splits.stream().filter(split -> scan.failure(split) == null).toList();
        boolean last = plan.units().subList(nextUnit, plan.units().size()).stream()
                .noneMatch(unit ->
                        unit.stream().anyMatch(split -> split.inspected().error() == null));
        if (!readable.isEmpty()) {
            output.sendUnit(
                    UnitDocument.of(plan, readable, filters, version),
                    fragment(scan, readable, last, RunOutput.Naming.BY_RUN));
        }
        return end(scan, output, !readable.isEmpty(), last);
    }

    /** Sends the next unit's rows, as far as the run stays within {@code rowLimit}, and returns its splits. */
    public List<FileSplit> readNext(RunOutput output, long rowLimit) throws IOException {
        long rowsLeft = rowLimit == Long.MAX_VALUE ? rowLimit : rowLimit - progress.rows();
        boolean emptyFile = namesEmptyFile(plan.units().get(nextUnit));
        UnitScan known = withoutRows.remove(nextUnit);
        UnitScan scan = known != null ? known : scan(rowsLeft);
        RunOutput.Draft draft = emptyFile ? output.empty() : known != null ? null : write(scan, output);
        nextUnit = scan.rows() >= rowsLeft ? plan.units().size() : nextUnit + 1;
        if (draft == null) {
            return end(scan, output, false, false);
        }
        // If a file failed after it was counted on, an empty fragment still has to say that the run is complete.
        boolean countIsOwed = !progress.counted() && progress.fragments() > 0;
        boolean hasContent = scan.rows() > 0 || emptyFile;
        boolean last = (hasContent || countIsOwed) && !moreToCome();
        if (!hasContent && !last) {
            draft.discard();
            return end(scan, output, false, false);
        }
        List<FileSplit> read = scan.splits().stream()
                .filter(split -> scan.failure(split) == null && (emptyFile || !split.empty()))
                .toList();
        RunOutput.Naming naming = read.size() == 1 && emptyFile
                ? RunOutput.Naming.BY_EMPTY_FILE
                : read.size() == 1 && plan.query().maxFiles() == 1 ? RunOutput.Naming.BY_FILE : RunOutput.Naming.BY_RUN;
        draft.send(fragment(scan, read, last, naming));
        return end(scan, output, true, last);
    }

    private RunOutput.Fragment fragment(UnitScan scan, List<FileSplit> splits, boolean last, RunOutput.Naming naming) {
        return new RunOutput.Fragment(
                progress.id(), progress.fragments(), last, scan.rows(), scan.bytesRead(), splits, naming);
    }

    private List<FileSplit> end(UnitScan scan, RunOutput output, boolean sent, boolean last) {
        List<FileSplit> handled = new ArrayList<>();
        int failed = 0;
        for (FileSplit split : scan.splits()) {
            if (unread != null && split.endsFile()) {
                unread.remove(split.file());
            }
            if (scan.isGone(split) && split.wholeFile() && dispensable.test(split.file())) {
                continue;
            }
            handled.add(split);
            if (scan.failure(split) instanceof String reason) {
                output.fail(UnitDocument.of(plan, List.of(split), filters, version), split, reason);
                firstFailure = firstFailure != null ? firstFailure : reason;
                failed++;
            }
        }
        progress = progress.after(scan, failed, sent ? 1 : 0, last);
        if (unread != null && progress.scope() instanceof Progress.Scope scope) {
            progress = progress.within(
                    new Progress.Scope(scope.snapshot(), scope.newest(), unread.toText(), scope.table()));
        }
        return handled;
    }

    private boolean namesEmptyFile(List<FileSplit> unit) {
        return unit.getFirst().empty() && !plan.query().ignoreEmptyFiles();
    }

    /** Of the next unit. Without a limit, the unit after it is sure to be read too, and so may start early. */
    private UnitScan scan(long rowLimit) {
        List<FileSplit> splits = plan.units().get(nextUnit);
        UnitScan scan =
                upcoming != null && upcoming.splits().equals(splits) ? upcoming : new UnitScan(plan, splits, rowLimit);
        upcoming = null;
        if (rowLimit == Long.MAX_VALUE
                && nextUnit + 1 < plan.units().size()
                && !withoutRows.containsKey(nextUnit + 1)) {
            upcoming = new UnitScan(plan, plan.units().get(nextUnit + 1), rowLimit);
            scan.followedBy(upcoming);
        }
        return scan;
    }

    /** Starts again without each file that fails after some of its rows were written. */
    private RunOutput.Draft write(UnitScan scan, RunOutput output) throws IOException {
        while (true) {
            try {
                return output.rows(scan);
            } catch (IOException | RuntimeException e) {
                plan.query().resources().stop().check();
                if (output.isOwnFault(e) || !(e instanceof UnitScan.StartOver || scan.blame(e))) {
                    throw e;
                }
            }
        }
    }

    /** Looks ahead, only as far as the next matching row, so that the last fragment can carry the count. */
    private boolean moreToCome() throws IOException {
        for (int unit = nextUnit; unit < plan.units().size(); unit++) {
            List<FileSplit> splits = plan.units().get(unit);
            if (namesEmptyFile(splits)
                    || (plan.query().filter().keepsAll()
                            && splits.stream()
                                    .anyMatch(split -> split.inspected().rows() > 0
                                            && !split.file().hasDeletes()))) {
                return true;
            }
            if (!withoutRows.containsKey(unit)) {
                UnitScan ahead = new UnitScan(plan, splits, Long.MAX_VALUE);
                if (ahead.hasRows()) {
                    return true;
                }
                withoutRows.put(unit, ahead);
            }
        }
        return false;
    }
}
