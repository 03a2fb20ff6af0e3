package io.parquetfileset.rows;

import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.FileSetException;

/** A value that a column cannot hold without change. */
public final class UnfitException extends FileSetException {
    private static final long serialVersionUID = 1L;

    public UnfitException(String message) {
        super(message);
    }

    public static UnfitException of(Object value, ColumnType type) {
        return because(value, "does not fit " + type + " exactly");
    }

    public static UnfitException because(Object value, String reason) {
        String text = value instanceof byte[] bytes ? bytes.length + " bytes" : value.toString();
        return new UnfitException(
                "value [%s] %s".formatted(text.length() > 80 ? text.substring(0, 80) + "..." : text, reason));
    }

    /** The same fault, said of a named column or field. */
    public UnfitException in(String column) {
        return new UnfitException("column [%s]: %s".formatted(column, getMessage()));
    }
}
