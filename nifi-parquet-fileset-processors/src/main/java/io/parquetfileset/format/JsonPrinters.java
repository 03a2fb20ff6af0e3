package io.parquetfileset.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.parquetfileset.rows.ByteSink;
import io.parquetfileset.rows.Bytes;
import io.parquetfileset.rows.Lists;
import io.parquetfileset.rows.Longs;
import io.parquetfileset.rows.Printer;
import io.parquetfileset.rows.Structs;
import io.parquetfileset.rows.Vector;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.BoolType;
import io.parquetfileset.schema.ColumnType.DecimalType;
import io.parquetfileset.schema.ColumnType.FloatType;
import io.parquetfileset.schema.ColumnType.IntType;
import io.parquetfileset.schema.ColumnType.ListType;
import io.parquetfileset.schema.ColumnType.MapType;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.ColumnType.TextType;
import io.parquetfileset.schema.Json;
import java.time.ZoneId;
import java.util.HexFormat;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;

/** Values as JSON. */
final class JsonPrinters {
    private static final byte[] NULL = "null".getBytes(UTF_8);

    private JsonPrinters() {}

    static Printer of(ColumnType type, ZoneId zone) {
        switch (type) {
            case StructType struct -> {
                return struct(struct, zone);
            }
            case ListType list -> {
                Printer element = of(list.element(), zone);
                return (values, at, out) ->
                        sequence((Lists) values, at, '[', ']', out, (elements, i) -> print(element, elements, i, out));
            }
            case MapType map -> {
                return map(map, zone);
            }
            case TextType unused -> {
                return (values, at, out) -> text((Bytes) values, at, out);
            }
            default -> {}
        }
        Printer bare = Printer.of(type, zone);
        Printer quoted = (values, at, out) -> {
            out.put('"');
            bare.print(values, at, out);
            out.put('"');
        };
        if (type instanceof FloatType) {
            return (values, at, out) -> (Double.isFinite(Double.longBitsToDouble(((Longs) values).get(at)))
                            ? bare
                            : quoted)
                    .print(values, at, out);
        }
        return type instanceof IntType || type instanceof DecimalType || type instanceof BoolType ? bare : quoted;
    }

    /** What precedes a field's value in its object. */
    static String label(StructType struct, int field) {
        return (field == 0 ? "{" : ",") + Json.write(struct.name(field)) + ":";
    }

    private static void print(Printer printer, Vector vector, int row, ByteSink out) {
        int at = vector.position(row);
        if (at == Vector.NULL) {
            out.put(NULL);
        } else {
            printer.print(vector.values(), at, out);
        }
    }

    private static Printer struct(StructType type, ZoneId zone) {
        Printer[] fields =
                type.columns().stream().map(column -> of(column.type(), zone)).toArray(Printer[]::new);
        byte[][] labels = IntStream.range(0, type.size())
                .mapToObj(i -> label(type, i).getBytes(UTF_8))
                .toArray(byte[][]::new);
        return (values, at, out) -> {
            for (int i = 0; i < fields.length; i++) {
                out.put(labels[i]);
                print(fields[i], ((Structs) values).field(i), at, out);
            }
            out.put('}');
        };
    }

    private static Printer map(MapType type, ZoneId zone) {
        Printer key = of(type.key(), zone);
        Printer value = of(type.value(), zone);
        return (values, at, out) -> sequence((Lists) values, at, '{', '}', out, (entries, i) -> {
            Structs pairs = (Structs) entries.values();
            int start = out.size();
            print(key, pairs.field(0), entries.position(i), out);
            if (out.array()[start] != '"') {
                // JSON's keys are text, so any other key becomes the text of its JSON.
                String json = new String(out.array(), start, out.size() - start, UTF_8);
                out.resize(start);
                out.put(Json.write(json));
            }
            out.put(':');
            print(value, pairs.field(1), entries.position(i), out);
        });
    }

    private static void sequence(
            Lists lists, int at, char open, char close, ByteSink out, ObjIntConsumer<Vector> item) {
        out.put(open);
        for (int i = lists.start(at); i < lists.end(at); i++) {
            if (i > lists.start(at)) {
                out.put(',');
            }
            item.accept(lists.elements(), i);
        }
        out.put(close);
    }

    private static void text(Bytes bytes, int at, ByteSink out) {
        byte[] array = bytes.array();
        out.put('"');
        if (TextScan.isPlain(bytes, at, '\\')) {
            out.putPadded(array, bytes.start(at), bytes.length(at));
        } else {
            int copied = bytes.start(at);
            for (int i = copied; i < bytes.end(at); i++) {
                byte next = array[i];
                if (next == '"' || next == '\\' || (next >= 0 && next < ' ')) {
                    out.putPadded(array, copied, i - copied);
                    copied = i + 1;
                    out.put('\\');
                    int letter = "\"\\\n\r\t".indexOf(next);
                    if (letter >= 0) {
                        out.put("\"\\nrt".charAt(letter));
                    } else {
                        out.put("u00" + HexFormat.of().toHexDigits(next));
                    }
                }
            }
            out.putPadded(array, copied, bytes.end(at) - copied);
        }
        out.put('"');
    }
}
