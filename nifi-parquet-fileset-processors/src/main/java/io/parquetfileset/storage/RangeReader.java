package io.parquetfileset.storage;

import java.io.Closeable;
import java.io.IOException;

/** An open file that can be read anywhere, by any thread. */
public interface RangeReader extends Closeable {
    /** Fills the start of {@code into} with exactly {@code length} bytes. */
    void read(long position, byte[] into, int offset, int length) throws IOException;
}
