package io.parquetfileset.processors;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.parquetfileset.table.Load;
import io.parquetfileset.write.Input;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.Relationship;
import org.jspecify.annotations.Nullable;

/** A FlowFile as the writer's input. Only for the session's thread. */
final class FlowFileInput implements Input {
    /** Up to this size, a reading for the checksum alone costs less than staging rows in vain would. */
    private static final long SMALL_BYTES = 4 << 20;

    interface Opener {
        Input.Reader open(InputStream content, ContentChecksum checksum, Expected expected) throws IOException;
    }

    private final ProcessSession session;
    private final FlowFile flowFile;
    private final Opener opener;
    private final boolean routesInvalid;
    private final ContentChecksum checksum;
    private final Destination destination;
    private @Nullable FlowFile invalid;
    private @Nullable OutputStream invalidLines;
    private long invalidCount;
    private final List<String> warnings = new ArrayList<>();

    /**
     * @param layout tells apart the processors that write one FlowFile to one folder in different ways
     * @param byIndex whether a part of the load is known by its index alone
     */
    record Destination(String directory, String layout, boolean byIndex) {}

    FlowFileInput(
            ProcessSession session, FlowFile flowFile, Destination destination, boolean routesInvalid, Opener opener) {
        this.destination = destination;
        this.session = session;
        this.flowFile = flowFile;
        this.opener = opener;
        this.routesInvalid = routesInvalid;
        checksum = new ContentChecksum(session, flowFile, destination.layout());
    }

    FlowFile flowFile() {
        return flowFile;
    }

    @Override
    public String key() {
        // A FlowFile keeps its UUID when a loop gives it new content, which is then new data.
        return flowFile.getAttribute("uuid") + ":" + flowFile.getSize() + ":"
                + Long.toHexString(checksum.value() >>> 32);
    }

    @Override
    public boolean hasKeyAtHand() {
        return checksum.isKnown() || flowFile.getSize() <= SMALL_BYTES;
    }

    @Override
    public boolean hasSucceededHere() {
        return stamp().equals(flowFile.getAttribute(Attributes.WRITE));
    }

    /** What it bears after success. The folder's name would not do, since children and other processors have that too. */
    String stamp() {
        return UUID.nameUUIDFromBytes((key() + destination.directory()).getBytes(UTF_8))
                .toString();
    }

    @Override
    public Load.Part part() {
        String index = flowFile.getAttribute(Attributes.FRAGMENT_INDEX);
        String label = requireNonNullElse(index, requireNonNullElse(flowFile.getAttribute("filename"), ""));
        // The splits of several files share their indexes. Our reader names its run there, which a replay does not
        // share.
        String source = flowFile.getAttribute(Attributes.SOURCE_DIRECTORY) != null
                ? ""
                : requireNonNullElse(flowFile.getAttribute(Attributes.SPLIT_FROM), "");
        String name = index == null ? label : source + "#" + index;
        // Parts of one load may share a name, and 32 bits would then now and then take two for one.
        String content = flowFile.getSize() + ":" + Long.toHexString(checksum.value());
        return new Load.Part(
                index != null && destination.byIndex() ? name : name + ":" + content, label, content, key());
    }

    @Override
    public boolean routesInvalid() {
        return routesInvalid;
    }

    @Override
    public void warn(String warning) {
        warnings.add(warning);
    }

    List<String> warnings() {
        return warnings;
    }

    @Override
    public Input.Reader open(Expected expected) throws IOException {
        warnings.clear();
        discardInvalid();
        InputStream bytes = session.read(flowFile);
        try {
            Input.Reader reader = opener.open(bytes, checksum, expected);
            return new Input.Reader() {
                @Override
                public Input.@Nullable Chunk next() throws IOException {
                    Input.Chunk chunk = reader.next();
                    session.adjustCounter("Rows Parsed", chunk == null ? 0 : chunk.size(), true);
                    return chunk;
                }

                @Override
                public boolean namesAllColumns() {
                    return reader.namesAllColumns();
                }

                @Override
                public List<String> warnings() {
                    return reader.warnings();
                }

                @Override
                public void close() throws IOException {
                    try (bytes;
                            reader) {
                        closeInvalid();
                    }
                }
            };
        } catch (IOException | RuntimeException e) {
            bytes.close();
            throw e;
        }
    }

    @Override
    public void reject(String line) throws IOException {
        if (invalidLines == null) {
            invalid = session.create(flowFile);
            invalidLines = new BufferedOutputStream(session.write(invalid));
        }
        invalidLines.write((line + "\n").getBytes(UTF_8));
        invalidCount++;
    }

    private void closeInvalid() throws IOException {
        OutputStream open = invalidLines;
        invalidLines = null;
        if (open != null) {
            open.close();
        }
    }

    void discardInvalid() {
        if (invalid != null) {
            session.remove(invalid);
        }
        invalid = null;
        invalidCount = 0;
    }

    void transferInvalid(Relationship relationship) {
        if (invalid != null) {
            session.adjustCounter("Rows Invalid", invalidCount, false);
            session.transfer(
                    session.putAllAttributes(
                            session.removeAttribute(invalid, "avro.schema"),
                            Map.of(
                                    Attributes.RECORD_COUNT,
                                    Long.toString(invalidCount),
                                    Attributes.MIME_TYPE,
                                    "application/json",
                                    Attributes.ERROR,
                                    invalidCount + " records do not fit the target. Each has its reason in _error.")),
                    relationship);
        }
    }
}
