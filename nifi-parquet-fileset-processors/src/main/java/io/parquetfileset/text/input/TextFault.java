package io.parquetfileset.text.input;

import io.parquetfileset.schema.FileSetException;

/** A fault that fails the whole text, at a line that counts from the start of its block. */
final class TextFault extends RuntimeException {
    private static final long serialVersionUID = 1L;
    private final int line;

    /** {@code predicate} goes on from "Line 7". */
    TextFault(int line, String predicate) {
        super(predicate, null, false, false);
        this.line = line;
    }

    FileSetException after(long linesBefore) {
        return new FileSetException("Line %d %s".formatted(linesBefore + line + 1, getMessage()));
    }
}
