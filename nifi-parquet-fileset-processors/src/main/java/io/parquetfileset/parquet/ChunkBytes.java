package io.parquetfileset.parquet;

import io.parquetfileset.rows.ByteSink;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;

/** A column chunk as a stream that fetches ahead only within the spans that are wanted. */
final class ChunkBytes extends InputStream {
    private final ParquetInput input;
    private final List<ParquetInput.Span> spans;
    private final int readAhead;
    private byte[] own = new byte[0];
    private byte[] array = own;
    private int at;
    private int end;
    /** The place in the file of {@code array[end]}. */
    private long endPosition;

    ChunkBytes(ParquetInput input, long start, List<ParquetInput.Span> spans, int readAhead) {
        this.input = input;
        this.spans = spans;
        this.readAhead = readAhead;
        endPosition = start;
    }

    long position() {
        return endPosition - (end - at);
    }

    /** Only forwards. */
    void seek(long position) {
        if (position < position()) {
            throw Limits.corrupt("its pages overlap");
        }
        if (position <= endPosition) {
            at = end - (int) (endPosition - position);
        } else {
            at = end;
            endPosition = position;
        }
    }

    /** The next bytes, valid until the next call. */
    Slice take(int length) throws IOException {
        require(length);
        at += length;
        return new Slice(array, at - length, at);
    }

    @Override
    public int read() throws IOException {
        require(1);
        return array[at++] & 0xFF;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        require(length);
        if (length == 1) {
            into[offset] = array[at];
        } else {
            System.arraycopy(array, at, into, offset, length);
        }
        at += length;
        return length;
    }

    private void require(int length) throws IOException {
        if (length > end - at) {
            refill(length);
        }
    }

    private void refill(int length) throws IOException {
        long position = position();
        if (position < 0 || length > input.size() - position) {
            throw Limits.corrupt("a page runs past the end of the file");
        }
        Slice known = input.atHand(position, length);
        if (known != null) {
            array = known.array();
            at = known.start();
            end = known.end();
        } else {
            long spanEnd = spans.stream()
                    .mapToLong(ParquetInput.Span::end)
                    .filter(edge -> edge > position)
                    .findFirst()
                    .orElse(position);
            int size = (int) Math.max(length, Math.min(readAhead, Math.min(spanEnd, input.size()) - position));
            int kept = end - at;
            if (own.length < size + ByteSink.SLACK) {
                own = new byte[size + ByteSink.SLACK];
            }
            System.arraycopy(array, at, own, 0, kept);
            input.readInto(position + kept, own, kept, size - kept);
            array = own;
            at = 0;
            end = size;
        }
        endPosition = position + (end - at);
    }
}
