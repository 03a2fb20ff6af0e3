package io.parquetfileset.processors;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.parquetfileset.run.Progress;
import io.parquetfileset.run.UnitDocument;
import io.parquetfileset.scan.FileSplit;
import io.parquetfileset.scan.Plan;
import io.parquetfileset.scan.UnitScan;
import io.parquetfileset.schema.Json;
import io.parquetfileset.storage.Entry;
import io.parquetfileset.table.Selection;
import io.parquetfileset.tasks.StopSignal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.ProcessSession;
import org.jspecify.annotations.Nullable;

/** A planned run and the place that it has reached in it. For one thread at a time. */
final class Run {
    private static final Pattern STALE_ATTRIBUTES = Pattern.compile(
            "fileset\\.(cursor\\..*|error|source\\.file|files\\.(read|failed)|bytes\\.read)|fragment\\.count|avro\\.schema|record\\.count|mime\\.type");

    final Settings settings;
    final Plan plan;
    final String directory;

    /** The filter that arrived with a work unit, else the processor's own. */
    final String rowFilter;

    final Map<String, String> filterValues;
    Progress progress;
    /** Units that a look ahead found to have no matching row, and so has read to their end. */
    final Map<Integer, UnitScan> withoutRows = new HashMap<>();

    int nextUnit;

    /** The scan of that unit, which may have started already. */
    private @Nullable UnitScan upcoming;

    private final @Nullable String fileFilter;

    Run(Settings settings, Plan plan, Selection selection, @Nullable UnitDocument unit, Progress progress) {
        this.settings = settings;
        this.plan = plan;
        directory = selection.directory().describe("");
        fileFilter = unit != null ? unit.fileFilter() : selection.pattern().toString();

        this.progress = progress;
        rowFilter = unit != null ? unit.rowFilter() : settings.text(ReadProperties.ROW_FILTER);
        filterValues = unit != null ? unit.values() : ReadProperties.filterValues(settings);
    }

    boolean finished() {
        return nextUnit >= plan.units().size();
    }

    /** Of the next unit. Without a limit, the unit after it is sure to be read too, and so may start early. */
    UnitScan scan(long rowLimit, StopSignal stop) {
        List<FileSplit> splits = plan.units().get(nextUnit);
        UnitScan scan = upcoming != null && upcoming.splits().equals(splits)
                ? upcoming
                : new UnitScan(plan, splits, rowLimit, stop);
        upcoming = null;
        if (rowLimit == Long.MAX_VALUE
                && nextUnit + 1 < plan.units().size()
                && !withoutRows.containsKey(nextUnit + 1)) {
            upcoming = new UnitScan(plan, plan.units().get(nextUnit + 1), rowLimit, stop);
            scan.followedBy(upcoming);
        }
        return scan;
    }

    /** A FlowFile that ReadParquetFileSet takes as the order to read just these splits. */
    FlowFile unitFlowFile(ProcessSession session, @Nullable FlowFile parent, List<FileSplit> splits) {
        byte[] document = Json.write(UnitDocument.of(plan, splits, rowFilter, filterValues, fileFilter))
                .getBytes(UTF_8);
        return session.putAttribute(
                session.write(child(session, parent, directory), out -> out.write(document)),
                Attributes.MIME_TYPE,
                UnitDocument.MIME_TYPE);
    }

    /** Sends each split that failed as a FlowFile that can be fed back in. */
    void emitFailures(FileSetProcessor processor, UnitScan scan, ProcessSession session, @Nullable FlowFile parent) {
        for (FileSplit split : scan.splits()) {
            if (scan.failure(split) instanceof String reason) {
                // A parent's filename and path may be what Directory is made from, and must serve again.
                Map<String, String> name = parent == null
                        ? naming(split, null)
                        : Map.of(Attributes.SOURCE_FILE, split.file().uri());
                processor.fail(
                        settings.context(),
                        session,
                        session.putAllAttributes(unitFlowFile(session, parent, List.of(split)), name),
                        reason);
            }
        }
    }

    /** With an {@code extension}, the name is for the file's rows in another format. */
    static Map<String, String> naming(FileSplit split, @Nullable String extension) {
        String name = Entry.nameOf(split.file().uri());
        String folder = Entry.parentOf(split.file().entry().path());
        return Map.of(
                Attributes.SOURCE_FILE,
                split.file().uri(),
                "path",
                folder.isEmpty() ? "./" : folder + "/",
                "filename",
                extension == null
                        ? name
                        : name.replaceFirst("\\.parquet$", "")
                                + (split.wholeFile() ? "" : "-" + split.firstGroup())
                                + extension);
    }

    /** A new FlowFile without the parent's attributes that would now be untrue. */
    static FlowFile child(ProcessSession session, @Nullable FlowFile parent, String directory) {
        FlowFile child = parent == null
                ? session.create()
                : session.removeAllAttributes(session.create(parent), STALE_ATTRIBUTES);
        return session.putAttribute(child, Attributes.SOURCE_DIRECTORY, directory);
    }

    /** The attributes of the next fragment. MergeContent needs the count on the last one only. */
    Map<String, String> fragment(boolean last, String extension) {
        Map<String, String> attributes = new HashMap<>(Map.of(
                Attributes.FRAGMENT_ID,
                progress.id(),
                Attributes.FRAGMENT_INDEX,
                Integer.toString(progress.fragments()),
                "filename",
                progress.id() + "-" + progress.fragments() + extension,
                "segment.original.filename",
                progress.id() + extension));
        if (last) {
            attributes.put(Attributes.FRAGMENT_COUNT, Integer.toString(progress.fragments() + 1));
        }
        return attributes;
    }
}
