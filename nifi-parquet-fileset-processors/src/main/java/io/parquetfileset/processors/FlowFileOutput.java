package io.parquetfileset.processors;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.parquetfileset.rows.RowOutput;
import io.parquetfileset.run.RunOutput;
import io.parquetfileset.run.UnitDocument;
import io.parquetfileset.scan.FileSplit;
import io.parquetfileset.scan.UnitScan;
import io.parquetfileset.schema.Json;
import io.parquetfileset.storage.Entry;
import java.io.IOException;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.exception.FlowFileAccessException;
import org.jspecify.annotations.Nullable;

/** Turns one step of a run into FlowFiles. Only for the session's thread. */
final class FlowFileOutput implements RunOutput {
    private static final Pattern STALE_ATTRIBUTES = Pattern.compile(
            "fileset\\.(cursor\\..*|error|source\\.file|files\\.(read|failed)|bytes\\.read)|fragment\\.count|avro\\.schema|record\\.count|mime\\.type");

    /** Folder names are data, and must not pass for the attributes that NiFi and these processors rely on. */
    private static final Pattern RESERVED = Pattern.compile("uuid|mime\\.type|avro\\.schema|(fileset|fragment)\\..*");

    private final Trigger trigger;
    private final ProcessSession session;
    private final @Nullable FlowFile parent;
    private final String directory;
    private final RowOutput format;
    private final long started = System.nanoTime();

    FlowFileOutput(Trigger trigger, @Nullable FlowFile parent, String directory, RowOutput format) {
        this.trigger = trigger;
        this.parent = parent;
        this.directory = directory;
        this.format = format;
        session = trigger.session();
    }

    /** A new FlowFile without the parent's attributes that would now be untrue. */
    static FlowFile child(ProcessSession session, @Nullable FlowFile parent, String directory) {
        FlowFile child = parent == null
                ? session.create()
                : session.removeAllAttributes(session.create(parent), STALE_ATTRIBUTES);
        return session.putAttribute(child, Attributes.SOURCE_DIRECTORY, directory);
    }

    @Override
    public Draft rows(UnitScan scan) throws IOException {
        FlowFile flowFile = child(session, parent, directory);
        try {
            Map<String, String> attributes;
            try (OutputStream out = session.write(flowFile)) {
                attributes = format.write(scan, out);
            }
            return draft(session.putAllAttributes(flowFile, attributes));
        } catch (IOException | RuntimeException e) {
            session.remove(flowFile);
            throw e;
        }
    }

    @Override
    public Draft empty() {
        return draft(child(session, parent, directory));
    }

    @Override
    public boolean isOwnFault(Exception fault) {
        return fault instanceof FlowFileAccessException;
    }

    private Draft draft(FlowFile flowFile) {
        return new Draft() {
            @Override
            public void send(Fragment fragment) {
                FlowFile rows = session.putAllAttributes(flowFile, attributes(fragment));
                session.getProvenanceReporter()
                        .receive(
                                rows,
                                fragment.splits().size() == 1
                                        ? fragment.splits().getFirst().file().uri()
                                        : directory,
                                TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - started));
                session.transfer(rows, FileSetProcessor.SUCCESS);
            }

            @Override
            public void discard() {
                session.remove(flowFile);
            }
        };
    }

    private Map<String, String> attributes(Fragment fragment) {
        String extension = format.extension();
        Map<String, String> attributes = new HashMap<>();
        FileSplit only =
                fragment.naming() == Naming.BY_RUN ? null : fragment.splits().getFirst();
        if (only != null) {
            only.file().facts().values().stream()
                    .filter(value -> value.text() != null
                            && !RESERVED.matcher(value.column()).matches())
                    .forEach(value -> attributes.put(value.column(), value.text()));
        }
        attributes.putAll(numbering(fragment, extension));
        if (only != null) {
            attributes.putAll(naming(only, fragment.naming() == Naming.BY_EMPTY_FILE ? null : extension));
        }
        attributes.putAll(Map.of(
                Attributes.RECORD_COUNT, Long.toString(fragment.rows()),
                Attributes.FILES_READ, Integer.toString(fragment.splits().size()),
                Attributes.BYTES_READ, Long.toString(fragment.bytesRead())));
        return attributes;
    }

    /** MergeContent needs the count on the last fragment only. */
    private static Map<String, String> numbering(Fragment fragment, String extension) {
        Map<String, String> attributes = new HashMap<>(Map.of(
                Attributes.FRAGMENT_ID,
                fragment.run(),
                Attributes.FRAGMENT_INDEX,
                Integer.toString(fragment.index()),
                "filename",
                fragment.run() + "-" + fragment.index() + extension,
                Attributes.SPLIT_FROM,
                fragment.run() + extension));
        if (fragment.last()) {
            attributes.put(Attributes.FRAGMENT_COUNT, Integer.toString(fragment.index() + 1));
        }
        return attributes;
    }

    /** With an {@code extension}, the name is for the file's rows in another format. */
    private static Map<String, String> naming(FileSplit split, @Nullable String extension) {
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

    @Override
    public void sendUnit(UnitDocument unit, Fragment fragment) {
        session.transfer(
                session.putAllAttributes(flowFileOf(unit), numbering(fragment, ".json")), FileSetProcessor.SUCCESS);
    }

    @Override
    public void fail(UnitDocument unit, FileSplit split, String reason) {
        // A parent's filename and path may be what Directory is made from, and must serve again.
        Map<String, String> name = parent == null
                ? naming(split, null)
                : Map.of(Attributes.SOURCE_FILE, split.file().uri());
        trigger.fail(session.putAllAttributes(flowFileOf(unit), name), reason);
    }

    private FlowFile flowFileOf(UnitDocument unit) {
        byte[] document = Json.write(unit).getBytes(UTF_8);
        return session.putAttribute(
                session.write(child(session, parent, directory), out -> out.write(document)),
                Attributes.MIME_TYPE,
                UnitDocument.MIME_TYPE);
    }
}
