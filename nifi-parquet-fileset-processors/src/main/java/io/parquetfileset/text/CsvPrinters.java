package io.parquetfileset.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.parquetfileset.rows.ByteSink;
import io.parquetfileset.rows.Bytes;
import io.parquetfileset.rows.Printer;
import io.parquetfileset.rows.Values;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.BinaryType;
import io.parquetfileset.schema.ColumnType.TextType;
import io.parquetfileset.schema.FileSetException;
import java.util.Arrays;
import java.util.regex.Pattern;

/** Values as the cells of RFC 4180. */
final class CsvPrinters {
    /** What a number, a date, a time or another scalar of fixed form can hold, and how it can begin. */
    private static final String SCALAR_MARKS = "+-.:";

    private static final Pattern SCALAR_START =
            Pattern.compile("(?s)([-+\\d]|true|false|NaN|Infinity|P\\d|\\p{XDigit}{8}-).*");

    private final CsvOptions options;
    private final ScalarText scalars;
    private final char separator;
    private final byte[] nullText;

    CsvPrinters(CsvOptions options, ScalarText scalars) {
        this.options = options;
        this.scalars = scalars;
        separator = options.separator();
        nullText = options.nullText().getBytes(UTF_8);
    }

    Printer of(ColumnType type) {
        if (type instanceof TextType) {
            return (values, at, out) -> text((Bytes) values, at, out);
        }
        if (ColumnType.isNested(type)) {
            return new Enclosed(JsonPrinters.forCsv(type, scalars));
        }
        boolean neverNeedsQuotes = !(type instanceof BinaryType)
                && !scalars.isFormatted(type)
                && SCALAR_MARKS.indexOf(separator) < 0
                && !SCALAR_START.matcher(options.nullText()).matches();
        return neverNeedsQuotes && options.quotes() != CsvOptions.Quotes.ALWAYS
                ? scalars.of(type)
                : new Enclosed(scalars.of(type));
    }

    void text(Bytes bytes, int at, ByteSink out) {
        byte[] array = bytes.array();
        boolean plain = TextScan.isPlain(bytes, at, separator);
        if (options.quotes() == CsvOptions.Quotes.NEVER) {
            requireBare(array, bytes.start(at), bytes.end(at), plain);
        } else if (!plain
                || options.quotes() == CsvOptions.Quotes.ALWAYS
                || bytes.length(at) == 0
                || readsAsNull(array, bytes.start(at), bytes.end(at))) {
            quoted(bytes, at, out);
            return;
        }
        bytes.copyTo(at, out);
    }

    private boolean readsAsNull(byte[] array, int start, int end) {
        return end - start == nullText.length && Arrays.equals(array, start, end, nullText, 0, nullText.length);
    }

    private boolean hasSpecial(byte[] array, int start, int end) {
        int at = start;
        while (at < end && array[at] != '"' && array[at] != separator && array[at] != '\n' && array[at] != '\r') {
            at++;
        }
        return at < end;
    }

    private void requireBare(byte[] array, int start, int end, boolean knownPlain) {
        if (readsAsNull(array, start, end)) {
            throw new FileSetException(
                    "The value [%s] would read as null without quotes. Set another Null Text, or change Quotes."
                            .formatted(options.nullText()));
        }
        if (!knownPlain && hasSpecial(array, start, end)) {
            throw new FileSetException(
                    "The value [%s] has a separator, a quote or a line break, and so needs quotes. Choose another Separator, or change Quotes."
                            .formatted(new String(array, start, Math.min(80, end - start), UTF_8)));
        }
    }

    private static void quoted(Bytes bytes, int at, ByteSink out) {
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

    /** Puts quotes, where they belong, around text that has doubled its own. */
    private final class Enclosed implements Printer {
        private final Printer inside;

        Enclosed(Printer inside) {
            this.inside = inside;
        }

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
            int end = out.size();
            if (options.quotes() == CsvOptions.Quotes.NEVER) {
                requireBare(array, start, end, false);
            } else if (options.quotes() == CsvOptions.Quotes.ALWAYS
                    || end == start
                    || hasSpecial(array, start, end)
                    || readsAsNull(array, start, end)) {
                out.put('"');
                return;
            }
            System.arraycopy(array, start, array, start - 1, end - start);
            out.resize(end - 1);
        }
    }
}
