package io.parquetfileset.schema;

import java.nio.file.FileSystemException;

/** A fault in the data or the settings. Its message is for the user: what, where, and what to do. */
public class FileSetException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public FileSetException(String message) {
        super(message);
    }

    public FileSetException(String message, Throwable cause) {
        super(message, cause);
    }

    /** The message of {@code fault} followed by whatever its causes add. */
    public static String explain(Throwable fault) {
        StringBuilder text = new StringBuilder();
        Throwable cause = fault;
        for (int depth = 0; cause != null && depth < 8; depth++, cause = cause.getCause()) {
            String message = cause.getMessage() == null ? cause.getClass().getSimpleName() : cause.getMessage();
            if (cause instanceof FileSystemException files && files.getReason() == null) {
                message += " (" + cause.getClass().getSimpleName() + ")";
            }
            boolean onlyWraps =
                    cause.getCause() != null && message.equals(cause.getCause().toString());
            if (!onlyWraps && text.indexOf(message) < 0) {
                text.append(text.isEmpty() ? "" : ": ").append(message);
            }
        }
        return text.toString();
    }
}
