package io.parquetfileset.processors;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.parquetfileset.tasks.StopDeadline;
import java.io.IOException;
import java.io.InputStream;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.ProcessSession;
import org.jspecify.annotations.Nullable;

/** The checksum of a FlowFile's content: from a reading that happens anyway, or else from one of its own. Only for the session's thread. */
final class ContentChecksum {
    private static final int BUFFER_BYTES = 64 << 10;

    private final ProcessSession session;
    private final FlowFile flowFile;
    private final byte[] suffix;
    private @Nullable Long value;

    /** The first half also covers {@code suffix}. */
    ContentChecksum(ProcessSession session, FlowFile flowFile, String suffix) {
        this.session = session;
        this.flowFile = flowFile;
        this.suffix = suffix.getBytes(UTF_8);
    }

    boolean isKnown() {
        return value != null;
    }

    /** CRC-32C in the high half, and CRC-32 in the low one. */
    long value() {
        if (value == null) {
            session.read(flowFile, content -> {
                InputStream watched = watch(content);
                byte[] buffer = new byte[(int) Math.min(flowFile.getSize() + 1, BUFFER_BYTES)];
                int length;
                do {
                    length = watched.read(buffer);
                } while (length >= 0);
            });
        }
        return requireNonNull(value);
    }

    /** The same bytes, from their start. Reading them all gives the checksum. */
    InputStream watch(InputStream content) {
        if (value != null) {
            return content;
        }
        return new InputStream() {
            private final CRC32C first = new CRC32C();
            private final CRC32 second = new CRC32();
            private long left = flowFile.getSize();

            @Override
            public int read() throws IOException {
                byte[] one = new byte[1];
                return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
            }

            @Override
            public int read(byte[] into, int offset, int length) throws IOException {
                StopDeadline.check();
                int read = content.read(into, offset, length);
                first.update(into, offset, Math.max(0, read));
                second.update(into, offset, Math.max(0, read));
                left -= Math.max(0, read);
                if (left == 0 && value == null) {
                    first.update(suffix);
                    value = first.getValue() << 32 | second.getValue();
                }
                return read;
            }

            @Override
            public void close() throws IOException {
                content.close();
            }
        };
    }
}
