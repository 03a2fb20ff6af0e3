package io.parquetfileset.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.parquetfileset.rows.ByteSink;
import io.parquetfileset.rows.Bytes;
import io.parquetfileset.rows.Lists;
import io.parquetfileset.rows.Longs;
import io.parquetfileset.rows.Printer;
import io.parquetfileset.rows.Structs;
import io.parquetfileset.rows.Values;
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
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;

/** Values as JSON. */
final class JsonPrinters {
    private static final int NULL = ByteSink.getInt("null".getBytes(UTF_8), 0);

    private final ZoneId zone;
    private final String quote;

    private JsonPrinters(ZoneId zone, String quote) {
        this.zone = zone;
        this.quote = quote;
    }

    static Printer of(ColumnType type, ZoneId zone) {
        return new JsonPrinters(zone, "\"").printer(type);
    }

    /** With each double quote doubled, as the inside of a CSV cell needs it. */
    static Printer forCsv(ColumnType type, ZoneId zone) {
        return new JsonPrinters(zone, "\"\"").printer(type);
    }

    /** What precedes a field's value in its object. */
    static String label(StructType struct, int field) {
        return (field == 0 ? "{" : ",") + Json.write(struct.name(field)) + ":";
    }

    private Printer printer(ColumnType type) {
        return switch (type) {
            case StructType struct ->
                new Fields(
                        struct.columns().stream()
                                .map(column -> printer(column.type()))
                                .toList(),
                        IntStream.range(0, struct.size())
                                .mapToObj(i -> label(struct, i).replace("\"", quote))
                                .toList(),
                        "}");
            case ListType list -> new Sequence('[', printer(list.element()), ']');
            case MapType map ->
                new Sequence('{', new Fields(List.of(key(map.key()), printer(map.value())), List.of("", ":"), ""), '}');
            case TextType unused -> (values, at, out) -> text((Bytes) values, at, out);
            default -> scalar(type);
        };
    }

    private Printer scalar(ColumnType type) {
        Printer bare = Printer.of(type, zone);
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
        Printer value = of(type, zone);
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

    private static void printOrNull(Printer printer, Vector vector, int row, ByteSink out) {
        int at = vector.position(row);
        if (at == Vector.NULL) {
            out.putInt(NULL);
        } else if (printer instanceof Printer.Printed printed) {
            // Naming the commonest classes spares a call through the interface, which costs more than the copy.
            printed.print(vector.values(), at, out);
        } else if (printer instanceof Fields fields) {
            fields.print(vector.values(), at, out);
        } else {
            printer.print(vector.values(), at, out);
        }
    }

    private static final class Fields implements Printer {
        private final Printer[] fields;

        /** What precedes each field, and then what follows the last. */
        private final Bytes labels;

        Fields(List<Printer> fields, List<String> before, String after) {
            this(fields.toArray(Printer[]::new), new Bytes(fields.size() + 1, 64));
            before.forEach(label -> labels.add(label.getBytes(UTF_8)));
            labels.add(after.getBytes(UTF_8));
        }

        private Fields(Printer[] fields, Bytes labels) {
            this.fields = fields;
            this.labels = labels;
        }

        @Override
        public Printer on(Values values) {
            Printer[] bound = new Printer[fields.length];
            Arrays.setAll(bound, i -> fields[i].on(((Structs) values).field(i).values()));
            return new Fields(bound, labels);
        }

        @Override
        public void print(Values values, int at, ByteSink out) {
            for (int i = 0; i < fields.length; i++) {
                labels.copyTo(i, out);
                printOrNull(fields[i], ((Structs) values).field(i), at, out);
            }
            labels.copyTo(fields.length, out);
        }
    }

    private record Sequence(char open, Printer item, char close) implements Printer {
        @Override
        public Printer on(Values values) {
            return new Sequence(open, item.on(((Lists) values).elements().values()), close);
        }

        @Override
        public void print(Values values, int at, ByteSink out) {
            Lists lists = (Lists) values;
            int start = lists.start(at);
            int end = lists.end(at);
            out.put(open);
            for (int i = start; i < end; i++) {
                printOrNull(item, lists.elements(), i, out);
                out.put(',');
            }
            out.resize(out.size() - Math.min(1, end - start));
            out.put(close);
        }
    }
}
