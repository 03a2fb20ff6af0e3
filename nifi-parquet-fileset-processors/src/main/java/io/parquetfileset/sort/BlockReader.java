package io.parquetfileset.sort;

import io.parquetfileset.rows.Batch;
import io.parquetfileset.rows.ByteSink;
import io.parquetfileset.rows.Bytes;
import io.parquetfileset.rows.Lists;
import io.parquetfileset.rows.Longs;
import io.parquetfileset.rows.Structs;
import io.parquetfileset.rows.Values;
import io.parquetfileset.rows.Vector;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.ListType;
import io.parquetfileset.schema.ColumnType.MapType;
import io.parquetfileset.schema.ColumnType.StructType;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Joins blocks into one batch. */
public final class BlockReader {
    private static final int[] NO_OFFSETS = {0};
    private static final long[] NO_LONGS = {};

    private static final class Column {
        final boolean struct;
        final Column[] children;
        final @Nullable ByteSink data;
        int @Nullable [] positions;
        long[] longs = NO_LONGS;
        int[] offsets = NO_OFFSETS;
        int rows;
        int count;

        Column(ColumnType type) {
            struct = type instanceof StructType;
            children = switch (type) {
                case StructType fields ->
                    fields.columns().stream()
                            .map(field -> new Column(field.type()))
                            .toArray(Column[]::new);
                case ListType list -> new Column[] {new Column(list.element())};
                case MapType map -> new Column[] {new Column(map.entry())};
                default -> new Column[0];
            };
            data = Values.heldAsBytes(type) ? new ByteSink(0) : null;
        }

        Vector vector() {
            Vector[] inner = new Vector[children.length];
            Arrays.setAll(inner, i -> children[i].vector());
            Values values = struct
                    ? new Structs(inner, count)
                    : inner.length > 0
                            ? new Lists(offsets, count, inner[0])
                            : data != null ? new Bytes(data, offsets, count) : new Longs(longs, count);
            return new Vector(values, positions, rows);
        }
    }

    private byte[] array = new byte[0];
    private int at;

    /** All blocks against those read so far, by which a column that has to grow guesses its final size. */
    private double scale;

    private BlockReader() {}

    public static Batch read(StructType schema, List<Block> blocks) {
        Column table = new Column(schema);
        BlockReader reader = new BlockReader();
        long total = 0;
        for (Block block : blocks) {
            total += block.weight();
        }
        long done = 0;
        for (Block block : blocks) {
            done += block.weight();
            reader.array = block.array();
            reader.at = block.start();
            reader.scale = done == total ? 1 : 1.15 * total / done;
            for (Column column : table.children) {
                reader.read(column, block.rows());
            }
            table.count += block.rows();
        }
        Vector[] columns = new Vector[schema.size()];
        Arrays.setAll(columns, i -> table.children[i].vector());
        return new Batch(columns, table.count);
    }

    private int capacity(int needed) {
        return Math.max(needed, (int) Math.min(1 << 26, needed * scale));
    }

    private void read(Column column, int rows) {
        int header = array[at++];
        boolean masked = header >= BlockWriter.HAS_NULLS;
        int count = masked || column.positions != null ? positions(column, rows, masked) : rows;
        int width = header % BlockWriter.HAS_NULLS;
        if (column.struct) {
            for (Column field : column.children) {
                read(field, count);
            }
        } else if (column.data instanceof ByteSink data) {
            int length = offsets(column, count, width);
            if (data.array().length - ByteSink.SLACK < (long) data.size() + length) {
                data.reserve(capacity(data.size() + length) - data.size());
            }
            data.putPadded(array, at, length);
            at += length;
        } else if (column.children.length > 0) {
            read(column.children[0], offsets(column, count, width));
        } else {
            longs(column, count, width);
        }
        column.rows += rows;
        column.count += count;
    }

    /** Returns how many of the rows are not null. */
    private int positions(Column column, int rows, boolean masked) {
        int[] positions = column.positions;
        if (positions == null) {
            positions = new int[capacity(column.rows + rows)];
            for (int row = 0; row < column.rows; row++) {
                positions[row] = row;
            }
        } else if (positions.length < column.rows + rows) {
            positions = Arrays.copyOf(positions, capacity(column.rows + rows));
        }
        column.positions = positions;
        int next = column.count;
        for (int row = 0; row < rows; row++) {
            int present = masked ? array[at + (row >>> 3)] >>> (row & 7) & 1 : 1;
            positions[column.rows + row] = next | (present - 1);
            next += present;
        }
        at += masked ? (rows + 7) / 8 : 0;
        return next - column.count;
    }

    private void longs(Column column, int count, int width) {
        if (column.longs.length < column.count + count) {
            column.longs = Arrays.copyOf(column.longs, capacity(column.count + count));
        }
        long mask = mask(width);
        int from = at;
        for (int i = column.count; i < column.count + count; i++, from += width) {
            long zigzag = ByteSink.getLong(array, from) & mask;
            column.longs[i] = (zigzag >>> 1) ^ -(zigzag & 1);
        }
        at = from;
    }

    /** Returns the sum of the lengths. */
    private int offsets(Column column, int count, int width) {
        if (column.offsets.length <= column.count + count) {
            column.offsets = Arrays.copyOf(column.offsets, capacity(column.count + count) + 1);
        }
        long mask = mask(width);
        int from = at;
        int end = column.offsets[column.count];
        for (int i = column.count; i < column.count + count; i++, from += width) {
            end += (int) ((ByteSink.getLong(array, from) & mask) >>> 1);
            column.offsets[i + 1] = end;
        }
        at = from;
        return end - column.offsets[column.count];
    }

    private static long mask(int width) {
        return width == 0 ? 0 : -1L >>> (64 - 8 * width);
    }
}
