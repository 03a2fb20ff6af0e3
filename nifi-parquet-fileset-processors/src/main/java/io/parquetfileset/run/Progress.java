package io.parquetfileset.run;

import io.parquetfileset.scan.FileSplit;
import io.parquetfileset.scan.Plan;
import io.parquetfileset.scan.UnitScan;
import io.parquetfileset.schema.Json;
import io.parquetfileset.table.Inspected;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * How far a run has come, and its totals. A stored format: see docs/stored-formats.md.
 *
 * @param file the last file that was read, or empty at the start
 * @param nextGroup the first unread row group of that file, or -1 if it has none
 * @param counted whether the last fragment, which carries the count, has been sent
 */
public record Progress(
        int version,
        String id,
        String file,
        long size,
        long modified,
        int nextGroup,
        int fragments,
        boolean counted,
        long rows,
        long filesRead,
        long filesFailed,
        long bytesRead)
        implements Plan.Coverage {
    private static final int VERSION = 1;

    public static Progress start() {
        return new Progress(VERSION, UUID.randomUUID().toString(), "", 0, 0, -1, 0, false, 0, 0, 0, 0);
    }

    public static Progress parse(String json) {
        Progress progress = Json.read(json, Progress.class, "The run's cursor");
        Json.requireVersion(progress.version(), VERSION, "The run's cursor");
        return progress;
    }

    /** After a unit has been read. A file counts as read in the unit that starts it. */
    public Progress after(UnitScan unit, int moreFragments, boolean lastFragment) {
        FileSplit last = unit.splits().getLast();
        long failed = unit.splits().stream()
                .filter(split -> unit.failure(split) != null)
                .count();
        long read = unit.splits().stream()
                .filter(split -> unit.failure(split) == null && split.firstGroup() == 0)
                .count();
        return new Progress(
                VERSION,
                id,
                last.file().uri(),
                last.file().entry().size(),
                last.file().entry().modified(),
                last.endsFile() ? -1 : last.endGroup(),
                fragments + moreFragments,
                counted || lastFragment,
                rows + unit.rows(),
                filesRead + read,
                filesFailed + failed,
                bytesRead + unit.bytesRead());
    }

    /** What is left of a file. One that has changed since it was partly read is a new file. */
    @Override
    public @Nullable FileSplit of(Inspected inspected) {
        int order = file.isEmpty() ? 1 : inspected.file().uri().compareTo(file);
        if (order < 0 || (order == 0 && nextGroup < 0)) {
            return null;
        }
        if (order > 0
                || inspected.file().entry().size() != size
                || inspected.file().entry().modified() != modified) {
            return Plan.Coverage.ALL.of(inspected);
        }
        return new FileSplit(
                inspected,
                nextGroup,
                inspected.error() != null ? -1 : inspected.groups().size());
    }
}
