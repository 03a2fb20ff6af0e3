package io.parquetfileset.format;

import io.parquetfileset.rows.ByteSink;
import io.parquetfileset.rows.Bytes;
import io.parquetfileset.rows.Printer;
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
        Printer bare = ColumnType.isNested(type) ? JsonPrinters.of(type, zone) : Printer.of(type, zone);
        if (!ColumnType.isNested(type) && !(type instanceof BinaryType)) {
            return bare;
        }
        return (values, at, out) -> {
            Bytes cell = new Bytes(1, 128);
            bare.print(values, at, cell.sink());
            cell.endValue();
            text(cell, 0, out);
        };
    }

    static void text(Bytes bytes, int at, ByteSink out) {
        byte[] array = bytes.array();
        int copied = bytes.start(at);
        if (bytes.length(at) > 0 && TextScan.isPlain(bytes, at, ',')) {
            out.putPadded(array, copied, bytes.length(at));
            return;
        }
        out.put('"');
        for (int i = copied; i < bytes.end(at); i++) {
            if (array[i] == '"') {
                out.putPadded(array, copied, i + 1 - copied);
                copied = i;
            }
        }
        out.putPadded(array, copied, bytes.end(at) - copied);
        out.put('"');
    }
}
