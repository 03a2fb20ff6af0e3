package io.parquetfileset.table;

import java.nio.file.NoSuchFileException;

/** A file that was listed, and that a deletion has replaced since. */
public final class ErasedFileException extends NoSuchFileException {
    private static final long serialVersionUID = 1L;

    private final transient StandIn standIn;

    ErasedFileException(StandIn standIn) {
        super(null, null, "Rows have been deleted from it meanwhile");
        this.standIn = standIn;
    }

    public StandIn standIn() {
        return standIn;
    }
}
