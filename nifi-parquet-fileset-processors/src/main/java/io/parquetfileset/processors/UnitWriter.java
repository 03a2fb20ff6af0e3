package io.parquetfileset.processors;

import io.parquetfileset.rows.RowOutput;
import io.parquetfileset.run.Progress;
import io.parquetfileset.scan.FileSplit;
import io.parquetfileset.scan.UnitScan;
import java.io.IOException;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.exception.FlowFileAccessException;
import org.jspecify.annotations.Nullable;

/** Turns a run's next work unit into FlowFiles: one for its rows, and one for each file that failed. */
final class UnitWriter {
    private final FileSetProcessor processor;
    private final Run run;
    private final ProcessSession session;
    private final @Nullable FlowFile parent;
    private final RowOutput output;
    private final long rowsLeft;

    UnitWriter(
            FileSetProcessor processor,
            Run run,
            ProcessSession session,
            @Nullable FlowFile parent,
            RowOutput output,
            long rowLimit) {
        this.processor = processor;
        this.run = run;
        this.session = session;
        this.parent = parent;
        this.output = output;
        rowsLeft = rowLimit == Long.MAX_VALUE ? rowLimit : rowLimit - run.progress.rows();
    }

    List<FileSplit> emit() throws IOException {
        long started = System.nanoTime();
        List<FileSplit> splits = run.plan.units().get(run.nextUnit);
        UnitScan known = run.withoutRows.remove(run.nextUnit);
        UnitScan scan = known != null ? known : run.scan(rowsLeft, processor.stopSignal());
        boolean namesEmptyFile = splits.getFirst().empty() && !run.plan.query().ignoreEmptyFiles();
        FlowFile rows = namesEmptyFile ? Run.child(session, parent, run.directory) : known != null ? null : write(scan);
        run.nextUnit = scan.rows() >= rowsLeft ? run.plan.units().size() : run.nextUnit + 1;
        // If a file failed after it was counted on, an empty fragment still has to say that the run is complete.
        if (rows != null
                && scan.rows() == 0
                && !namesEmptyFile
                && !(!run.progress.counted() && run.progress.fragments() > 0 && !moreToCome())) {
            session.remove(rows);
            rows = null;
        }
        if (rows != null) {
            rows = session.putAllAttributes(rows, attributes(scan, namesEmptyFile));
            session.getProvenanceReporter()
                    .receive(
                            rows,
                            splits.size() == 1 ? splits.getFirst().file().uri() : run.directory,
                            TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - started));
            session.transfer(rows, ReadParquetFileSet.SUCCESS);
        }
        run.emitFailures(processor, scan, session, parent);
        Progress before = run.progress;
        run.progress = before.after(
                scan, rows == null ? 0 : 1, rows != null && rows.getAttribute(Attributes.FRAGMENT_COUNT) != null);
        session.adjustCounter("Rows Read", scan.rows(), false);
        session.adjustCounter("Files Read", run.progress.filesRead() - before.filesRead(), false);
        return splits;
    }

    private FlowFile write(UnitScan scan) throws IOException {
        while (true) {
            FlowFile flowFile = Run.child(session, parent, run.directory);
            try {
                Map<String, String> attributes;
                try (OutputStream out = session.write(flowFile)) {
                    attributes = output.write(scan, out);
                }
                return session.putAllAttributes(flowFile, attributes);
            } catch (IOException | RuntimeException e) {
                session.remove(flowFile);
                processor.stopSignal().check();
                // A full content repository is no fault of any file.
                if (e instanceof FlowFileAccessException || !(e instanceof UnitScan.StartOver || scan.blame(e))) {
                    throw e;
                }
            }
        }
    }

    /** Looks ahead, only as far as the next matching row, so that the last FlowFile can carry the count. */
    private boolean moreToCome() throws IOException {
        for (int unit = run.nextUnit; unit < run.plan.units().size(); unit++) {
            List<FileSplit> splits = run.plan.units().get(unit);
            if (splits.getFirst().empty() && !run.plan.query().ignoreEmptyFiles()) {
                return true;
            }
            if (run.plan.query().filter().keepsAll()
                    && splits.stream().anyMatch(split -> split.inspected().rows() > 0)) {
                return true;
            }
            if (!run.withoutRows.containsKey(unit)) {
                UnitScan ahead = new UnitScan(run.plan, splits, Long.MAX_VALUE, processor.stopSignal());
                if (ahead.hasRows()) {
                    return true;
                }
                run.withoutRows.put(unit, ahead);
            }
        }
        return false;
    }

    private Map<String, String> attributes(UnitScan scan, boolean namesEmptyFile) throws IOException {
        List<FileSplit> read = scan.splits().stream()
                .filter(split -> scan.failure(split) == null && (namesEmptyFile || !split.empty()))
                .toList();
        Map<String, String> attributes = new HashMap<>();
        boolean oneFile =
                read.size() == 1 && (namesEmptyFile || run.plan.query().maxFiles() == 1);
        if (oneFile) {
            // Folder names are data, and must not pass for the attributes that NiFi and these processors rely on.
            read.getFirst().file().facts().values().stream()
                    .filter(value -> !value.column().matches("uuid|mime\\.type|avro\\.schema|(fileset|fragment)\\..*"))
                    .forEach(value -> attributes.put(value.column(), value.text()));
            attributes.values().removeIf(Objects::isNull);
        }
        attributes.putAll(run.fragment(!moreToCome(), output.extension()));
        if (oneFile) {
            attributes.putAll(Run.naming(read.getFirst(), namesEmptyFile ? null : output.extension()));
        }
        attributes.putAll(Map.of(
                Attributes.RECORD_COUNT,
                Long.toString(scan.rows()),
                Attributes.FILES_READ,
                Integer.toString(read.size()),
                Attributes.BYTES_READ,
                Long.toString(scan.bytesRead())));
        return attributes;
    }
}
