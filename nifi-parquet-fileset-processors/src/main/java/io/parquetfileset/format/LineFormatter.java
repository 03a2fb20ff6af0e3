package io.parquetfileset.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.parquetfileset.rows.Batch;
import io.parquetfileset.rows.ByteSink;
import io.parquetfileset.rows.Bytes;
import io.parquetfileset.rows.Printer;
import io.parquetfileset.rows.Values;
import io.parquetfileset.rows.Vector;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.FileSetException;
import java.util.Arrays;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * Turns a batch into lines of text in two steps. Each column is printed on its own, with the punctuation before it, and
 * a dictionary only once for all its batches; then the lines are put together by copying. Thread-safe.
 */
final class LineFormatter {
    /** Entry 0 of what it prints is the null, so that a position plus one finds any row's text. */
    private static final class Cell {
        private final byte[] before;
        private final byte[] nothing;
        private final Printer printer;
        private final String column;

        /** How far the last text outgrew its estimate, so that the next is not copied as it grows. */
        private volatile double expansion = 1;

        Cell(String before, String nothing, Printer printer, String column) {
            this.before = padded(before);
            this.nothing = (before + nothing).getBytes(UTF_8);
            this.printer = printer;
            this.column = column;
        }

        Vector print(Vector vector) {
            int[] positions = vector.positions();
            try {
                if (vector.values().shared() || positions == null) {
                    return vector.with(vector.values().derive(this, Bytes.class, this::printAll));
                }
                long weight = vector.weight();
                Bytes text = start(vector.size(), weight);
                Printer bound = printer.on(vector.values());
                int[] printed = new int[vector.size()];
                for (int row = 0; row < printed.length; row++) {
                    printed[row] = positions[row] == Vector.NULL ? Vector.NULL : text.count() - 1;
                    if (positions[row] != Vector.NULL) {
                        add(bound, vector.values(), positions[row], text);
                    }
                }
                return new Vector(finish(text, vector.size(), weight), printed, printed.length);
            } catch (FileSetException e) {
                throw new FileSetException("Column [%s]: %s".formatted(column, e.getMessage()));
            }
        }

        private Bytes printAll(Values values) {
            Bytes text = start(values.count(), values.weight());
            Printer bound = values.shared() ? printer : printer.on(values);
            for (int at = 0; at < values.count(); at++) {
                add(bound, values, at, text);
            }
            return finish(text, values.count(), values.weight());
        }

        private long estimate(int count, long weight) {
            return weight + (count + 1L) * (nothing.length + 3);
        }

        private Bytes finish(Bytes text, int count, long weight) {
            expansion = Math.min(4, 1.05 * text.sink().size() / estimate(count, weight));
            return text;
        }

        private Bytes start(int count, long weight) {
            Bytes text = new Bytes(count + 1, (int) Math.min(1 << 26, estimate(count, weight) * expansion));
            text.add(nothing);
            return text;
        }

        private void add(Printer bound, Values values, int at, Bytes text) {
            text.sink().putPadded(before, 0, before.length - ByteSink.SLACK);
            bound.print(values, at, text.sink());
            text.endValue();
        }
    }

    private final Cell[] cells;
    private final byte[] lineEnd;
    /** Emptied buffers come back here, since a fresh one for each batch costs more to clear than to fill. */
    private final Queue<ByteSink> spare = new ConcurrentLinkedQueue<>();

    LineFormatter(
            StructType schema,
            IntFunction<String> before,
            String nothing,
            Function<ColumnType, Printer> printers,
            String lineEnd) {
        cells = IntStream.range(0, schema.size())
                .mapToObj(i -> new Cell(before.apply(i), nothing, printers.apply(schema.type(i)), schema.name(i)))
                .toArray(Cell[]::new);
        this.lineEnd = padded(lineEnd);
    }

    private static byte[] padded(String text) {
        byte[] bytes = text.getBytes(UTF_8);
        return Arrays.copyOf(bytes, bytes.length + ByteSink.SLACK);
    }

    ByteSink format(Batch batch) {
        int rows = batch.size();
        int endLength = lineEnd.length - ByteSink.SLACK;
        Vector[] printed = new Vector[cells.length];
        Arrays.setAll(printed, column -> cells[column].print(batch.column(column)));
        byte[][] arrays = new byte[cells.length][];
        int[][] offsets = new int[cells.length][];
        int[][] positions = new int[cells.length][];
        int[] identity = new int[rows];
        Arrays.setAll(identity, row -> row);
        long most = (long) rows * endLength;
        for (int column = 0; column < cells.length; column++) {
            Bytes text = (Bytes) printed[column].values();
            arrays[column] = text.array();
            offsets[column] = text.offsets();
            positions[column] = requireNonNullElse(printed[column].positions(), identity);
            most += text.longest() <= 128
                    ? (long) rows * text.longest()
                    : Arrays.stream(positions[column], 0, rows)
                            .mapToLong(at -> text.length(at + 1))
                            .sum();
        }
        ByteSink lines = spare.poll() instanceof ByteSink used ? used : new ByteSink(0);
        lines.resize(0);
        lines.resize(join(arrays, offsets, positions, rows, lines.reserve(most), endLength));
        return lines;
    }

    private int join(byte[][] arrays, int[][] offsets, int[][] positions, int rows, byte[] out, int endLength) {
        int at = 0;
        for (int row = 0; row < rows; row++) {
            for (int column = 0; column < arrays.length; column++) {
                int entry = positions[column][row] + 1;
                int start = offsets[column][entry];
                int length = offsets[column][entry + 1] - start;
                ByteSink.copyPadded(arrays[column], start, out, at, length);
                at += length;
            }
            ByteSink.setLong(out, at, ByteSink.getLong(lineEnd, 0));
            at += endLength;
        }
        return at;
    }

    void recycle(ByteSink lines) {
        spare.add(lines);
    }
}
