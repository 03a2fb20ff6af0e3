package io.parquetfileset.table;

import java.io.IOException;

/** A fault of the store, or of the way to it, and so of no one file. */
public final class StoreUnavailableException extends IOException {
    private static final long serialVersionUID = 1L;

    StoreUnavailableException(String location, IOException cause) {
        super("The store does not deliver [%s], so the run waits at that place".formatted(location), cause);
    }
}
