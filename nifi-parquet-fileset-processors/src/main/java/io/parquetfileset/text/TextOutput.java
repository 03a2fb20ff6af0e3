package io.parquetfileset.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.parquetfileset.rows.ByteSink;
import io.parquetfileset.rows.Bytes;
import io.parquetfileset.rows.RowOutput;
import io.parquetfileset.rows.Rows;
import io.parquetfileset.schema.AvroSchemas;
import io.parquetfileset.schema.ColumnType.StructType;
import java.io.IOException;
import java.io.OutputStream;
import java.time.ZoneId;
import java.util.Map;

/** JSON Lines or CSV. */
public final class TextOutput implements RowOutput {
    private static final int CELL_BYTES = 40;

    private final boolean csv;
    private final ZoneId zone;

    private TextOutput(boolean csv, ZoneId zone) {
        this.csv = csv;
        this.zone = zone;
    }

    public static RowOutput jsonLines(ZoneId zone) {
        return new TextOutput(false, zone);
    }

    public static RowOutput csv(ZoneId zone) {
        return new TextOutput(true, zone);
    }

    @Override
    public String extension() {
        return csv ? ".csv" : ".jsonl";
    }

    @Override
    public Map<String, String> write(Rows rows, OutputStream out) throws IOException {
        StructType schema = rows.schema();
        LineFormatter formatter = csv
                ? new LineFormatter(schema, i -> i == 0 ? "" : ",", "", type -> CsvPrinters.of(type, zone), "\n")
                : new LineFormatter(
                        schema,
                        i -> JsonPrinters.label(schema, i),
                        "null",
                        type -> JsonPrinters.of(type, zone),
                        schema.size() == 0 ? "{}\n" : "}\n");
        try (Rows.Cursor<ByteSink> batches = rows.map(formatter::format, CELL_BYTES)) {
            if (csv) {
                out.write(header(schema));
            }
            while (batches.next() instanceof ByteSink lines) {
                out.write(lines.array(), 0, lines.size());
                formatter.recycle(lines);
            }
        }
        return AvroSchemas.attributes(csv ? "text/csv" : "application/x-ndjson", schema);
    }

    private static byte[] header(StructType schema) {
        Bytes names = new Bytes(schema.size(), 256);
        ByteSink header = new ByteSink(256);
        for (int i = 0; i < schema.size(); i++) {
            names.add(schema.name(i).getBytes(UTF_8));
            CsvPrinters.text(names, i, header);
            header.put(i == schema.size() - 1 ? '\n' : ',');
        }
        return header.toArray();
    }
}
