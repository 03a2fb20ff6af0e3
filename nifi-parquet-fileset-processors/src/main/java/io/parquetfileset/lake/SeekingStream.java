package io.parquetfileset.lake;

import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.FileSource;
import io.parquetfileset.storage.RangeReader;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/** A file as the formats' libraries want it, fetched in large pieces. It is opened on first use. For one thread at a time. */
final class SeekingStream extends InputStream {
    private static final int PIECE = 1 << 20;

    private final FileSource source;
    private final Entry file;
    private @Nullable RangeReader reader;
    private byte[] piece = new byte[0];
    private long pieceStart;
    long position;

    SeekingStream(FileSource source, Entry file) {
        this.source = source;
        this.file = file;
    }

    long size() {
        return file.size();
    }

    /** False at the end. */
    private boolean fill() throws IOException {
        if (position < file.size() && (position < pieceStart || position >= pieceStart + piece.length)) {
            long start = file.size() <= PIECE ? 0 : position;
            byte[] next = new byte[(int) Math.min(PIECE, file.size() - start)];
            reader = reader != null ? reader : source.open(file);
            reader.read(start, next, 0, next.length);
            piece = next;
            pieceStart = start;
        }
        return position < file.size();
    }

    @Override
    public int read() throws IOException {
        return fill() ? piece[(int) (position++ - pieceStart)] & 0xFF : -1;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        if (length == 0 || !fill()) {
            return length == 0 ? 0 : -1;
        }
        int count = (int) Math.min(length, pieceStart + piece.length - position);
        System.arraycopy(piece, (int) (position - pieceStart), into, offset, count);
        position += count;
        return count;
    }

    @Override
    public void close() throws IOException {
        if (reader != null) {
            reader.close();
            reader = null;
        }
    }
}
