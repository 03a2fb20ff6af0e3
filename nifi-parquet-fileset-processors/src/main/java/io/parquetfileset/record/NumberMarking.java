package io.parquetfileset.record;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** Text with a letter after each whole number that stands alone; in JSON, after those that are a string value. */
final class NumberMarking extends InputStream {
    static final char MARK = 'x';

    private static final int LOOK_AHEAD = 256;

    private final InputStream content;
    private final boolean json;
    private final Deque<Integer> held = new ArrayDeque<>();
    private boolean inWord;
    private boolean inNumber;

    /** In UTF-16 a zero follows each digit, in either byte order, and one must follow the mark. */
    private boolean afterZero;

    /** {@code content} must support {@link #mark}. */
    NumberMarking(InputStream content, boolean json) {
        this.content = content;
        this.json = json;
    }

    @Override
    public int read() throws IOException {
        if (!held.isEmpty()) {
            return held.remove();
        }
        int next = content.read();
        if (next == 0) {
            afterZero = true;
            return next;
        }
        boolean digit = next >= '0' && next <= '9';
        boolean joins = Character.isLetter(next) || "_.:/".indexOf(next) >= 0 || (next == '-' && (inWord || inNumber));
        boolean ends = inNumber && !digit && !joins && (!json || (next == '"' && !endsAName()));
        inWord = joins || (inWord && digit);
        inNumber = digit && !inWord;
        if (ends) {
            held.addAll(afterZero ? List.of(0, next) : List.of(next));
        }
        afterZero = false;
        return ends ? MARK : next;
    }

    private boolean endsAName() throws IOException {
        content.mark(LOOK_AHEAD);
        int next = content.read();
        for (int read = 1; read < LOOK_AHEAD && (next == 0 || Character.isWhitespace(next)); read++) {
            next = content.read();
        }
        content.reset();
        return next == ':';
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        int count = 0;
        for (int next = length == 0 ? -1 : read(); next >= 0; next = count < length ? read() : -1) {
            into[offset + count++] = (byte) next;
        }
        return count == 0 && length > 0 ? -1 : count;
    }

    @Override
    public void close() throws IOException {
        content.close();
    }
}
