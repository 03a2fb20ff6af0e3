package io.parquetfileset.format;

import io.parquetfileset.rows.Rows;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Map;

/** One of the reader's output formats. */
public interface RowOutput {
    /** Writes the content of one FlowFile and returns its attributes, {@code mime.type} among them. */
    Map<String, String> write(Rows rows, OutputStream out) throws IOException;

    /** For the FlowFile's name, with its dot; empty where it is not known. */
    String extension();
}
