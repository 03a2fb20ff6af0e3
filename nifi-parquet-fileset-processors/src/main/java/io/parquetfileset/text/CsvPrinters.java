package io.parquetfileset.text;

import io.parquetfileset.rows.ByteSink;
import io.parquetfileset.rows.Bytes;
import io.parquetfileset.rows.Printer;
import io.parquetfileset.rows.Values;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.BinaryType;
import io.parquetfileset.schema.ColumnType.TextType;
import java.time.ZoneId;

/** Values as the cells of RFC 4180. */
final class CsvPrinters {
    private CsvPrinters() {}

    static Printer of(ColumnType type, ZoneId zone) {
        if (type instanceof TextType) {
            return (values, at, out) -> text((Bytes) values, at, out);
        }
        if (ColumnType.isNested(type)) {
            return new Enclosed(JsonPrinters.forCsv(type, zone));
        }
        return type instanceof BinaryType ? new Enclosed(Printer.of(type, zone)) : Printer.of(type, zone);
    }

    static void text(Bytes bytes, int at, ByteSink out) {
        if (bytes.length(at) > 0 && TextScan.isPlain(bytes, at, ',')) {
            bytes.copyTo(at, out);
            return;
        }
        byte[] array = bytes.array();
        int copied = bytes.start(at);
        out.put('"');
        if (!TextScan.isPlain(bytes, at, '"')) {
            for (int i = copied; i < bytes.end(at); i++) {
                if (array[i] == '"') {
                    out.putPadded(array, copied, i + 1 - copied);
                    copied = i;
                }
            }
        }
        out.putPadded(array, copied, bytes.end(at) - copied);
        out.put('"');
    }

    /** Puts quotes, where they are needed, around text that has doubled its own and has no line break. */
    private record Enclosed(Printer inside) implements Printer {
        @Override
        public Printer on(Values values) {
            return new Enclosed(inside.on(values));
        }

        @Override
        public void print(Values values, int at, ByteSink out) {
            out.put('"');
            int start = out.size();
            inside.print(values, at, out);
            byte[] array = out.array();
            int plain = start;
            while (plain < out.size() && array[plain] != '"' && array[plain] != ',') {
                plain++;
            }
            if (plain < out.size() || plain == start) {
                out.put('"');
            } else {
                System.arraycopy(array, start, array, start - 1, plain - start);
                out.resize(plain - 1);
            }
        }
    }
}
