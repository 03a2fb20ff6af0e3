package io.parquetfileset.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.parquetfileset.parquet.AvroSchemas;
import io.parquetfileset.rows.ByteSink;
import io.parquetfileset.rows.Bytes;
import io.parquetfileset.rows.RowOutput;
import io.parquetfileset.rows.Rows;
import io.parquetfileset.schema.ColumnType.StructType;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** JSON Lines or CSV. */
public final class TextOutput implements RowOutput {
    private static final int CELL_BYTES = 40;

    /** Null for JSON Lines. */
    private final @Nullable CsvOptions csv;

    private final ScalarText scalars;

    private TextOutput(@Nullable CsvOptions csv, ScalarText scalars) {
        this.csv = csv;
        this.scalars = scalars;
    }

    public static RowOutput jsonLines(ScalarText scalars) {
        return new TextOutput(null, scalars);
    }

    public static RowOutput csv(CsvOptions options, ScalarText scalars) {
        return new TextOutput(options, scalars);
    }

    @Override
    public String extension() {
        return csv != null ? ".csv" : ".jsonl";
    }

    @Override
    public Map<String, String> write(Rows rows, OutputStream out) throws IOException {
        StructType schema = rows.schema();
        LineFormatter formatter = csv != null
                ? new LineFormatter(
                        schema,
                        i -> i == 0 ? "" : Character.toString(csv.separator()),
                        csv.nullText(),
                        new CsvPrinters(csv, scalars)::of,
                        "\n")
                : new LineFormatter(
                        schema,
                        i -> JsonPrinters.label(schema, i),
                        "null",
                        type -> JsonPrinters.of(type, scalars),
                        schema.size() == 0 ? "{}\n" : "}\n");
        try (Rows.Cursor<ByteSink> batches = rows.map(formatter::format, CELL_BYTES)) {
            if (csv != null && csv.header()) {
                out.write(header(schema, csv));
            }
            while (batches.next() instanceof ByteSink lines) {
                out.write(lines.array(), 0, lines.size());
                formatter.recycle(lines);
            }
        }
        return AvroSchemas.attributes(csv != null ? "text/csv" : "application/json", schema, rows.statedAvroSchema());
    }

    private byte[] header(StructType schema, CsvOptions options) {
        CsvPrinters printers =
                new CsvPrinters(new CsvOptions(options.separator(), true, "", options.quotes()), scalars);
        Bytes names = new Bytes(schema.size(), 256);
        ByteSink header = new ByteSink(256);
        for (int i = 0; i < schema.size(); i++) {
            names.add(schema.name(i).getBytes(UTF_8));
            printers.text(names, i, header);
            header.put(i == schema.size() - 1 ? '\n' : options.separator());
        }
        return header.toArray();
    }
}
