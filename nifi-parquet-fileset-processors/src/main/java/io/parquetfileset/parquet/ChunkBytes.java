package io.parquetfileset.parquet;

import io.parquetfileset.rows.ByteSink;
import java.io.IOException;
import java.util.List;

/** The bytes of a column chunk, front to back. It fetches ahead only within the spans that are wanted. */
final class ChunkBytes {
    private final ParquetInput input;
    private final List<ParquetInput.Span> spans;
    private final int readAhead;
    private final Holding holding;
    private byte[] own = new byte[0];
    private byte[] array = own;
    private int at;
    private int end;
    /** The place in the file of {@code array[end]}. */
    private long endPosition;

    /** Told before the buffer grows, and after it shrinks. */
    interface Holding {
        void change(long bytes) throws IOException;
    }

    ChunkBytes(ParquetInput input, List<ParquetInput.Span> spans, int readAhead, Holding holding) {
        this.holding = holding;
        this.input = input;
        this.spans = spans;
        this.readAhead = readAhead;
        endPosition = spans.getFirst().start();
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

    /** All that is at hand, which is at least {@code length} bytes, without moving on. */
    Slice peek(int length) throws IOException {
        require(length);
        return new Slice(array, at, end);
    }

    /** Lets go of a buffer that a large page has stretched, once that page has been taken. */
    void trim() throws IOException {
        if (own.length > Math.max(readAhead + ByteSink.SLACK, Pages.LARGE_BUFFER) && at == end) {
            holding.change(-own.length);
            own = new byte[0];
            array = own;
            at = 0;
            end = 0;
        }
    }

    long leftInFile() {
        return input.size() - position();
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
                holding.change(size + ByteSink.SLACK - own.length);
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
