package io.parquetfileset.table;

import java.nio.file.NoSuchFileException;

/** A file that was listed, and is now neither there nor kept. */
public final class FileGoneException extends NoSuchFileException {
    private static final long serialVersionUID = 1L;

    FileGoneException() {
        super(
                null,
                null,
                "It is gone: another tool has deleted it, or it was replaced longer ago than Keep Replaced Files. If it was compacted, read its folder again for its rows");
    }
}
