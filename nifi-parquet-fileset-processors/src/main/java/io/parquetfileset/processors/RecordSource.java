package io.parquetfileset.processors;

import io.parquetfileset.record.RecordInputReader;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Resolution;
import io.parquetfileset.tasks.ContentCopy;
import io.parquetfileset.tasks.Resources;
import io.parquetfileset.tasks.StopSignal;
import io.parquetfileset.write.Input;
import java.io.ByteArrayInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.schema.access.SchemaNotFoundException;
import org.apache.nifi.serialization.MalformedRecordException;
import org.apache.nifi.serialization.RecordReader;
import org.apache.nifi.serialization.RecordReaderFactory;
import org.jspecify.annotations.Nullable;

/** A FlowFile's content through the Record Reader. Only for the session's thread. */
final class RecordSource {
    private final RecordReaderFactory factory;
    private final Resolution timestampUnit;
    private final Resources resources;
    private final ComponentLog log;
    private final StopSignal stop;

    RecordSource(Settings settings, ComponentLog log) {
        factory = settings.context()
                .getProperty(InputProperties.RECORD_READER)
                .asControllerService(RecordReaderFactory.class);
        timestampUnit = InputProperties.timestampUnit(settings);
        resources = LocationProperties.resources(settings);
        this.log = log;
        stop = settings.stop();
    }

    /** {@code again} opens the same content once more. */
    Input.Reader open(FlowFile flowFile, InputStream content, Supplier<InputStream> again) throws IOException {
        Content stream = new Content(content);
        try {
            return new RecordInputReader(
                    reader(flowFile.getAttributes(), stream, flowFile.getSize()),
                    filter -> reader(flowFile.getAttributes(), filter.apply(stream.second(again)), -1),
                    () -> stream.position,
                    timestampUnit);
        } catch (MalformedRecordException | RuntimeException e) {
            throw unreadable(e);
        }
    }

    /** The columns that the reader knows without any content; none where it infers them. */
    List<String> declaredColumns(Map<String, String> attributes) {
        try (RecordReader reader = reader(attributes, new ByteArrayInputStream(new byte[0]), 0)) {
            return reader.getSchema().getFieldNames();
        } catch (IOException | MalformedRecordException | RuntimeException needsContent) {
            return List.of();
        }
    }

    private RecordReader reader(Map<String, String> attributes, InputStream content, long size) {
        Map<String, String> variables = new HashMap<>(attributes);
        // A cached inferred schema is shared with other readers, and RecordInputReader needs its own.
        variables.remove("schema.cache.identifier");
        try {
            return factory.createRecordReader(variables, content, size, log);
        } catch (MalformedRecordException | SchemaNotFoundException | IOException | RuntimeException e) {
            throw unreadable(e);
        }
    }

    private FileSetException unreadable(Exception cause) {
        stop.check();
        return cause instanceof FileSetException known
                ? known
                : new FileSetException("The Record Reader cannot read the FlowFile", cause);
    }

    /** Lets a stop interrupt a reader that goes through a whole FlowFile to infer its schema, and knows its place. */
    private final class Content extends FilterInputStream {
        private long position;
        private long marked;
        private @Nullable ContentCopy copy;

        Content(InputStream content) {
            super(content);
        }

        /** From the start. A session may allow one reading at a time, so from here on both are of a copy. */
        InputStream second(Supplier<InputStream> again) throws IOException {
            in.close();
            try (InputStream whole = again.get()) {
                copy = new ContentCopy(whole, resources);
            }
            in = copy.stream(position);
            return copy.stream(0);
        }

        @Override
        public int read() throws IOException {
            int next = in.read();
            position += next < 0 ? 0 : 1;
            return next;
        }

        @Override
        public int read(byte[] into, int offset, int length) throws IOException {
            stop.check();
            int read = in.read(into, offset, length);
            position += Math.max(0, read);
            return read;
        }

        @Override
        public long skip(long count) throws IOException {
            long skipped = in.skip(count);
            position += skipped;
            return skipped;
        }

        @Override
        public void mark(int limit) {
            in.mark(limit);
            marked = position;
        }

        @Override
        public void reset() throws IOException {
            in.reset();
            position = marked;
        }

        @Override
        public void close() throws IOException {
            try (ContentCopy unused = copy) {
                in.close();
            }
        }
    }
}
