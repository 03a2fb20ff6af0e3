package io.parquetfileset.parquet;

import io.parquetfileset.schema.FileSetException;

/** A file that does not even begin as Parquet does. */
public final class NotParquetException extends FileSetException {
    private static final long serialVersionUID = 1L;

    NotParquetException(String advice) {
        super("The file is not Parquet: it does not start with PAR1. " + advice);
    }
}
