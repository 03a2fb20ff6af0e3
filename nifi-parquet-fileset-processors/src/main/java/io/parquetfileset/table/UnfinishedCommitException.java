package io.parquetfileset.table;

import io.parquetfileset.storage.Storage;
import java.io.IOException;

/** A fault at or past the commit point. The inputs have not failed: retrying them finishes the commit. */
public final class UnfinishedCommitException extends IOException {
    private static final long serialVersionUID = 1L;

    public UnfinishedCommitException(Storage storage, Exception cause) {
        super("A commit to [%s] is unfinished, and will be tried again".formatted(storage.describe("")), cause);
    }
}
