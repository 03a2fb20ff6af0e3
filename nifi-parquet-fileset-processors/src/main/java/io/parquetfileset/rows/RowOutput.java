package io.parquetfileset.rows;

import io.parquetfileset.schema.FileSetException;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Map;

/** One of the reader's output formats. */
public interface RowOutput {
    /** Writes the content of one FlowFile and returns its attributes, {@code mime.type} among them. */
    Map<String, String> write(Rows rows, OutputStream out) throws IOException;

    /** For the FlowFile's name, with its dot; empty where it is not known. */
    String extension();

    /** For a format that needs a column: there is nothing to write, unless there are rows, which must not get lost. */
    static Map<String, String> withoutColumns(Rows rows) throws IOException {
        try (Rows.Cursor<Batch> batches = rows.batches()) {
            if (batches.next() != null) {
                throw new FileSetException(
                        "It has rows but no columns, which this Output Format cannot hold. Use JSON Lines, or name _row_number in Columns.");
            }
        }
        return Map.of();
    }
}
