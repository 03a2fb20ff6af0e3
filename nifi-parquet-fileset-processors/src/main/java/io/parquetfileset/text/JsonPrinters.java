package io.parquetfileset.text;

import io.parquetfileset.rows.ByteSink;
import io.parquetfileset.rows.Bytes;
import io.parquetfileset.rows.Lists;
import io.parquetfileset.rows.Longs;
import io.parquetfileset.rows.Printer;
import io.parquetfileset.rows.Structs;
import io.parquetfileset.rows.Values;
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
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;

/** Values as JSON. */
public final class JsonPrinters {

    private final ScalarText scalars;
    private final String quote;

    private JsonPrinters(ScalarText scalars, String quote) {
        this.scalars = scalars;
        this.quote = quote;
    }

    public static Printer of(ColumnType type, ScalarText scalars) {
        return new JsonPrinters(scalars, "\"").printer(type);
    }

    /** With each double quote doubled, as the inside of a CSV cell needs it. */
    static Printer forCsv(ColumnType type, ScalarText scalars) {
        return new JsonPrinters(scalars, "\"\"").printer(type);
    }

    /** What precedes a field's value in its object. */
    static String label(StructType struct, int field) {
        return (field == 0 ? "{" : ",") + Json.write(struct.name(field)) + ":";
    }

    private Printer printer(ColumnType type) {
        return switch (type) {
            case StructType struct ->
                new Fields(IntStream.range(0, struct.size())
                        .mapToObj(i -> new Cell(label(struct, i).replace("\"", quote), "null", printer(struct.type(i))))
                        .toList());
            case ListType list -> new Elements(new Cell(",", "null", printer(list.element())));
            case MapType map ->
                new Entries(
                        new Cell(",", quote + "null" + quote, key(map.key())),
                        new Cell(":", "null", printer(map.value())));
            case TextType unused -> (values, at, out) -> text((Bytes) values, at, out);
            default -> scalar(type);
        };
    }

    private Printer scalar(ColumnType type) {
        Printer bare = scalars.of(type);
        Printer quoted = (values, at, out) -> {
            putQuote(out);
            bare.print(values, at, out);
            putQuote(out);
        };
        if (type instanceof FloatType) {
            return (values, at, out) -> (Double.isFinite(Double.longBitsToDouble(((Longs) values).get(at)))
                            ? bare
                            : quoted)
                    .print(values, at, out);
        }
        return type instanceof IntType || type instanceof DecimalType || type instanceof BoolType ? bare : quoted;
    }

    /** JSON's keys are text, so any other key becomes the text of its JSON. */
    private Printer key(ColumnType type) {
        if (type instanceof TextType) {
            return printer(type);
        }
        Printer value = of(type, scalars);
        return (values, at, out) -> {
            String json = value.text(values, at);
            out.put((json.startsWith("\"") ? json : Json.write(json)).replace("\"", quote));
        };
    }

    private void putQuote(ByteSink out) {
        ByteSink.setInt(out.reserve(4), out.size(), '"' << 8 | '"');
        out.resize(out.size() + quote.length());
    }

    private void text(Bytes bytes, int at, ByteSink out) {
        byte[] array = bytes.array();
        putQuote(out);
        int copied = bytes.start(at);
        if (!TextScan.isPlain(bytes, at, '\\')) {
            for (int i = copied; i < bytes.end(at); i++) {
                byte next = array[i];
                if (next == '"' || next == '\\' || (next >= 0 && next < ' ')) {
                    out.putPadded(array, copied, i - copied);
                    copied = i + 1;
                    escape(next, out);
                }
            }
        }
        out.putPadded(array, copied, bytes.end(at) - copied);
        putQuote(out);
    }

    private void escape(byte character, ByteSink out) {
        out.put('\\');
        int letter = "\\\n\r\t".indexOf(character);
        if (character == '"') {
            putQuote(out);
        } else if (letter >= 0) {
            out.put("\\nrt".charAt(letter));
        } else {
            out.put("u00" + HexFormat.of().toHexDigits(character));
        }
    }

    /** Each item of a list or map was printed after a comma, and the first of those becomes the opening bracket. */
    private static void enclose(int start, char open, char close, ByteSink out) {
        out.reserve(2)[start] = (byte) open;
        out.resize(Math.max(out.size(), start + 1));
        out.put(close);
    }

    private interface Nested extends Printer {
        @Override
        default void print(Values values, int at, ByteSink out) {
            on(values).print(values, at, out);
        }
    }

    private record Fields(List<Cell> cells) implements Nested {
        @Override
        public Printer on(Values values) {
            Cell.Bound[] fields = new Cell.Bound[cells.size()];
            Arrays.setAll(fields, i -> cells.get(i).on(((Structs) values).field(i)));
            return (same, at, out) -> {
                for (Cell.Bound field : fields) {
                    field.print(at, out);
                }
                out.put('}');
            };
        }
    }

    private record Elements(Cell cell) implements Nested {
        @Override
        public Printer on(Values values) {
            Lists lists = (Lists) values;
            Cell.Bound elements = cell.on(lists.elements());
            return (same, at, out) -> {
                int start = out.size();
                for (int i = lists.start(at), end = lists.end(at); i < end; i++) {
                    elements.print(i, out);
                }
                enclose(start, '[', ']', out);
            };
        }
    }

    private record Entries(Cell key, Cell value) implements Nested {
        @Override
        public Printer on(Values values) {
            Lists lists = (Lists) values;
            Cell.Bound keys = key.on(((Structs) lists.elements().values()).field(0));
            Cell.Bound items = value.on(((Structs) lists.elements().values()).field(1));
            return (same, at, out) -> {
                int start = out.size();
                for (int i = lists.start(at), end = lists.end(at); i < end; i++) {
                    keys.print(lists.elements().position(i), out);
                    items.print(lists.elements().position(i), out);
                }
                enclose(start, '{', '}', out);
            };
        }
    }
}
