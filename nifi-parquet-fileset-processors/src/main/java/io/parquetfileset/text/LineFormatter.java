package io.parquetfileset.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.parquetfileset.rows.Batch;
import io.parquetfileset.rows.ByteSink;
import io.parquetfileset.rows.Bytes;
import io.parquetfileset.rows.Printer;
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
 * Turns a batch into lines of text in two steps. Each column is printed on its own, by a {@link Cell}; then the
 * lines are put together by copying. Thread-safe.
 */
final class LineFormatter {
    private static final int LARGEST_SPARE = 8 << 20;

    private final StructType schema;
    private final Cell[] cells;
    private final long lineEnd;
    private final int endLength;
    /** Emptied buffers come back here, since a fresh one for each batch costs more to clear than to fill. */
    private final Queue<ByteSink> spare = new ConcurrentLinkedQueue<>();

    LineFormatter(
            StructType schema,
            IntFunction<String> before,
            String nothing,
            Function<ColumnType, Printer> printers,
            String lineEnd) {
        this.schema = schema;
        cells = IntStream.range(0, schema.size())
                .mapToObj(i -> new Cell(before.apply(i), nothing, printers.apply(schema.type(i))))
                .toArray(Cell[]::new);
        this.lineEnd = ByteSink.getLong(Arrays.copyOf(lineEnd.getBytes(UTF_8), 8), 0);
        endLength = lineEnd.length();
    }

    private Vector print(Batch batch, int column) {
        try {
            return cells[column].print(batch.column(column));
        } catch (FileSetException e) {
            throw new FileSetException("Column [%s]: %s".formatted(schema.name(column), e.getMessage()));
        }
    }

    ByteSink format(Batch batch) {
        int rows = batch.size();

        Vector[] printed = new Vector[cells.length];
        Arrays.setAll(printed, column -> print(batch, column));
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
        lines.resize(join(arrays, offsets, positions, rows, lines.reserve(most)));
        return lines;
    }

    private int join(byte[][] arrays, int[][] offsets, int[][] positions, int rows, byte[] out) {
        int at = 0;
        for (int row = 0; row < rows; row++) {
            for (int column = 0; column < arrays.length; column++) {
                int entry = positions[column][row] + 1;
                int start = offsets[column][entry];
                int length = offsets[column][entry + 1] - start;
                ByteSink.copyPadded(arrays[column], start, out, at, length);
                at += length;
            }
            ByteSink.setLong(out, at, lineEnd);
            at += endLength;
        }
        return at;
    }

    void recycle(ByteSink lines) {
        if (lines.array().length <= LARGEST_SPARE) {
            spare.add(lines);
        }
    }
}
