package io.parquetfileset.run;

import io.parquetfileset.schema.FileSetException;

/** A run that cannot go on without losing or doubling rows. */
public final class BrokenRunException extends FileSetException {
    private static final long serialVersionUID = 1L;

    BrokenRunException(String directory, long rows) {
        super(
                "Another tool has changed or deleted files in [%s] since this run began, so it cannot go on exactly. It has delivered %d rows. Discard those, and read the folder again."
                        .formatted(directory, rows));
    }
}
