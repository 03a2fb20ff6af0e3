package io.parquetfileset.table;

import io.parquetfileset.schema.FileSetException;

/** A load, or a part of one, that may not be written. Trying again does not help. */
public final class LoadRefusedException extends FileSetException {
    private static final long serialVersionUID = 1L;

    LoadRefusedException(String message) {
        super(message);
    }
}
