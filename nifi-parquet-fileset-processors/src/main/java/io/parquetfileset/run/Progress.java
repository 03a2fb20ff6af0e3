package io.parquetfileset.run;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.parquetfileset.scan.FileSplit;
import io.parquetfileset.scan.Plan;
import io.parquetfileset.scan.UnitScan;
import io.parquetfileset.schema.Json;
import io.parquetfileset.storage.Entry;
import io.parquetfileset.table.Inspected;
import io.parquetfileset.table.OldFile;
import io.parquetfileset.table.Snapshot;
import io.parquetfileset.table.TableVersion;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * How far a run has come, and its totals. A stored format: see docs/stored-formats.md.
 *
 * @param file the last file that was read, or empty at the start
 * @param nextGroup the first unread row group of that file, or -1 if it has none
 * @param scope which files the run is of; null before it is planned, for a work unit, and in version 1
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
        long bytesRead,
        @Nullable Scope scope)
        implements Plan.Coverage {
    private static final int VERSION = 2;

    /**
     * Which files a run is of.
     *
     * @param snapshot the replacing commits that the run sees
     * @param table for a Delta or Iceberg table, the version that the run stays on
     * @param newest the latest modification time of its files
     * @param unread the text of {@link UnreadFiles}; null where files are tracked one by one
     */
    public record Scope(
            Snapshot snapshot,
            long newest,
            @Nullable String unread,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            TableVersion table) {}

    @Nullable
    TableVersion table() {
        return scope == null ? null : scope.table();
    }

    Progress within(@Nullable Scope other) {
        return new Progress(
                VERSION,
                id,
                file,
                size,
                modified,
                nextGroup,
                fragments,
                counted,
                rows,
                filesRead,
                filesFailed,
                bytesRead,
                other);
    }

    @Nullable
    Snapshot snapshot() {
        return scope == null ? null : scope.snapshot();
    }

    public static Progress start() {
        return new Progress(VERSION, UUID.randomUUID().toString(), "", 0, 0, -1, 0, false, 0, 0, 0, 0, null);
    }

    public static Progress parse(String json) {
        return Json.read(json, Progress.class, VERSION, "The run's cursor");
    }

    /** After a unit has been read. A file counts as read in the unit that starts it. */
    Progress after(UnitScan unit, int failed, int moreFragments, boolean lastFragment) {
        FileSplit last = unit.splits().getLast();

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
                bytesRead + unit.bytesRead(),
                scope);
    }

    /** What is left of a file. One that has changed since it was partly read is a new file. */
    @Override
    public @Nullable FileSplit of(Inspected inspected) {
        int order = file.isEmpty() ? 1 : inspected.file().uri().compareTo(file);
        Entry now = inspected.file().entry();
        Entry last = new Entry(now.path(), false, size, modified);
        boolean same = order == 0 && OldFile.versionOf(now).equals(OldFile.versionOf(last));
        if (order == 0 && !same && scope != null) {
            order = OldFile.BY_AGE.compare(now, last);
        }
        if (order < 0 || (order == 0 && nextGroup < 0)) {
            return null;
        }
        if (!same) {
            return Plan.Coverage.ALL.of(inspected);
        }
        return new FileSplit(
                inspected,
                nextGroup,
                inspected.error() != null ? -1 : inspected.groups().size());
    }
}
