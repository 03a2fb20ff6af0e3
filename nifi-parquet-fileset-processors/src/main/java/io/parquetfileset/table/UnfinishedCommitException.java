package io.parquetfileset.table;

import io.parquetfileset.storage.Storage;
import java.io.IOException;
import java.util.Collection;

/** A fault at or past the commit point. The inputs have not failed: retrying them finishes the commit. */
public final class UnfinishedCommitException extends IOException {
    private static final long serialVersionUID = 1L;

    public UnfinishedCommitException(Storage storage, Exception cause) {
        super("A commit to [%s] is unfinished, and will be tried again".formatted(storage.describe("")), cause);
    }

    UnfinishedCommitException(Storage storage, Collection<String> folders, String remedy, Exception cause) {
        super(
                "A commit to [%s] is unfinished, and will be tried again. It holds up only changes to %s%s. %s. The cause"
                        .formatted(
                                storage.describe(""),
                                folders.stream().sorted().limit(10).toList(),
                                folders.size() > 10 ? " and more" : "",
                                remedy),
                cause);
    }

    /** For a commit that waits for another. */
    UnfinishedCommitException(String reason) {
        super(reason);
    }
}
