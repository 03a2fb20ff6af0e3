package io.parquetfileset.storage;

import java.io.IOException;

/** A file that is no longer as it was listed. */
public final class ChangedFileException extends IOException {
    private static final long serialVersionUID = 1L;

    public ChangedFileException() {
        super("The file changed after it was listed. If it is still being written, set Minimum File Age");
    }
}
