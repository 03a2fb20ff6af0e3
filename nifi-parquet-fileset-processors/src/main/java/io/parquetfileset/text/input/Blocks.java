package io.parquetfileset.text.input;

import io.parquetfileset.parquet.Limits;
import io.parquetfileset.rows.ByteSink;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/** Cuts UTF-8 text into blocks of whole rows. For one thread. */
final class Blocks {
    /** Within a processor's cache, and below the size that G1 allocates by whole regions. */
    static final int BYTES = 384 << 10;

    /** 32 MB at a 1 GB heap. */
    static final int MAX_ROW_BYTES = (int) Math.min(128 << 20, Limits.ROW_BYTES / 2);

    /** The bytes are the block's own, and have room for one more. */
    record Block(ByteSink bytes, boolean first, boolean last) {}

    private final InputStream content;
    private ByteSink pending;
    private boolean first = true;
    private boolean ended;
    private boolean done;

    /** {@code size} is a guess at the text's. */
    Blocks(InputStream content, long size) {
        this.content = content;
        pending = new ByteSink((int) Math.min(BYTES, size + 1) + 1);
    }

    /** At least that many of the bytes that come next, unless the text {@link #hasEnded}. */
    ByteSink peek(int bytes) throws IOException {
        while (!ended && pending.size() < bytes) {
            int room = pending.array().length - ByteSink.SLACK - 1 - pending.size();
            int wanted = room > 0 ? Math.min(room, bytes - pending.size()) : bytes - pending.size();
            int read = content.readNBytes(pending.reserve(wanted + 1L), pending.size(), wanted);
            pending.resize(pending.size() + read);
            ended = read < wanted;
        }
        return pending;
    }

    boolean hasEnded() {
        return ended;
    }

    /** Of bytes that have been peeked at. */
    void skip(int bytes) {
        System.arraycopy(pending.array(), bytes, pending.array(), 0, pending.size() - bytes);
        pending.resize(pending.size() - bytes);
    }

    static TextFault tooLong() {
        return new TextFault(
                0,
                "starts a row that is longer than the limit of %d MB at this heap size. Look for a quote or a bracket that is not closed."
                        .formatted(MAX_ROW_BYTES >> 20));
    }

    /** Null at the end. There is always one block, even if it is empty. */
    @Nullable
    Block next(Syntax syntax, int bytes) throws IOException {
        if (done) {
            return null;
        }
        int end = 0;
        for (int wanted = bytes; end == 0 && !ended; wanted = Math.min(MAX_ROW_BYTES, 2 * wanted)) {
            end = peek(wanted).size() < wanted ? 0 : syntax.endOfRows(pending.array(), pending.size(), first);
            if (end == 0 && pending.size() >= MAX_ROW_BYTES) {
                throw tooLong();
            }
        }
        Block block = new Block(pending, first, ended);
        first = false;
        done = ended;
        if (!ended) {
            pending = new ByteSink(Math.max(bytes, pending.size() - end) + 1);
            pending.put(block.bytes().array(), end, block.bytes().size() - end);
            block.bytes().resize(end);
        }
        return block;
    }
}
