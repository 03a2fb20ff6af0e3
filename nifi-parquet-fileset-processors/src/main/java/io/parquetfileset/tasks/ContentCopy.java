package io.parquetfileset.tasks;

import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/** A stream's bytes, to be read anywhere and by any thread: on the heap if they are few, else in a spill file. */
public final class ContentCopy implements Closeable {
    private static final int IN_MEMORY = 1 << 20;

    private final byte[] buffer;
    private final long size;
    private final @Nullable SpillFile spill;

    public ContentCopy(InputStream content, Resources resources) throws IOException {
        buffer = content.readNBytes(IN_MEMORY);
        spill = buffer.length == IN_MEMORY ? new SpillFile(resources.spillDirectory()) : null;
        try {
            for (int length = buffer.length;
                    spill != null && length > 0;
                    length = content.readNBytes(buffer, 0, buffer.length)) {
                resources.stop().check();
                spill.append(buffer, length);
            }
        } catch (IOException | RuntimeException e) {
            close();
            throw e;
        }
        size = spill == null ? buffer.length : spill.size();
    }

    public long size() {
        return size;
    }

    public void read(long position, byte[] into, int offset, int length) throws IOException {
        if (spill != null) {
            spill.read(position, into, offset, length);
        } else {
            System.arraycopy(buffer, (int) position, into, offset, length);
        }
    }

    /** The bytes from {@code start} on. Closing it leaves the copy open. */
    public InputStream stream(long start) {
        return new BufferedInputStream(new InputStream() {
            private long position = start;

            @Override
            public int read() throws IOException {
                byte[] one = new byte[1];
                return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
            }

            @Override
            public int read(byte[] into, int offset, int length) throws IOException {
                int count = (int) Math.min(length, size - position);
                ContentCopy.this.read(position, into, offset, count);
                position += count;
                return count == 0 && length > 0 ? -1 : count;
            }
        });
    }

    @Override
    public void close() throws IOException {
        if (spill != null) {
            spill.close();
        }
    }
}
