package io.parquetfileset.parquet;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.nio.ByteBuffer;

/** A range of an array that has {@link io.parquetfileset.rows.ByteSink#SLACK} after it. */
record Slice(byte[] array, int start, int end) {
    int length() {
        return end - start;
    }

    Slice from(long offset) {
        return range(offset, length() - offset);
    }

    Slice range(long offset, long length) {
        if (offset < 0 || length < 0 || offset + length > length()) {
            throw Limits.corrupt("a page is shorter than its contents");
        }
        return new Slice(array, (int) (start + offset), (int) (start + offset + length));
    }

    InputStream stream() {
        return new ByteArrayInputStream(array, start, length());
    }

    ByteBuffer buffer() {
        return ByteBuffer.wrap(array, start, length()).slice();
    }
}
