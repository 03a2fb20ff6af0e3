package io.parquetfileset.write;

import io.parquetfileset.rows.Batch;
import io.parquetfileset.rows.ByteSink;
import io.parquetfileset.rows.Bytes;
import io.parquetfileset.rows.Lists;
import io.parquetfileset.rows.Longs;
import io.parquetfileset.rows.Structs;
import io.parquetfileset.rows.Values;
import io.parquetfileset.rows.Vector;
import io.parquetfileset.schema.ColumnType.StructType;
import java.util.Arrays;

/**
 * Rows as compact bytes, for buffering and spilling. A number is a length byte and its significant bytes; text and
 * lists start with their length as such a number.
 */
final class RowCodec {
    private static final int NULL = 9;

    private RowCodec() {}

    static void write(Vector[] columns, int row, ByteSink out) {
        for (Vector column : columns) {
            write(column, row, out);
        }
    }

    private static void write(Vector vector, int row, ByteSink out) {
        int at = vector.position(row);
        Values values = vector.values();
        if (at == Vector.NULL) {
            out.put(NULL);
        } else if (values instanceof Longs longs) {
            number(longs.get(at), out);
        } else if (values instanceof Bytes bytes) {
            number(bytes.length(at), out);
            out.putPadded(bytes.array(), bytes.start(at), bytes.length(at));
        } else {
            writeNested(values, at, out);
        }
    }

    private static void writeNested(Values values, int at, ByteSink out) {
        if (values instanceof Lists lists) {
            number(lists.end(at) - lists.start(at), out);
            for (int i = lists.start(at); i < lists.end(at); i++) {
                write(lists.elements(), i, out);
            }
        } else {
            Structs structs = (Structs) values;
            number(0, out);
            for (int i = 0; i < structs.fieldCount(); i++) {
                write(structs.field(i), at, out);
            }
        }
    }

    private static void number(long value, ByteSink out) {
        long zigzag = (value << 1) ^ (value >> 63);
        int length = (71 - Long.numberOfLeadingZeros(zigzag | 1)) >>> 3;
        byte[] array = out.reserve(9);
        array[out.size()] = (byte) length;
        ByteSink.setLong(array, out.size() + 1, zigzag);
        out.resize(out.size() + 1 + length);
    }

    static Batch read(StructType schema, byte[] array, int start, int rows) {
        Vector[] columns = new Vector[schema.size()];
        Arrays.setAll(columns, i -> Vector.empty(schema.type(i), rows));
        int at = start;
        for (int row = 0; row < rows; row++) {
            for (Vector column : columns) {
                at = read(array, at, column);
            }
        }
        return new Batch(columns, rows);
    }

    /** Returns where the next value starts. */
    private static int read(byte[] array, int start, Vector vector) {
        int length = array[start];
        if (length == NULL) {
            vector.addNull();
            return start + 1;
        }
        long zigzag = ByteSink.getLong(array, start + 1) & (-1L >>> (64 - 8 * length));
        long number = (zigzag >>> 1) ^ -(zigzag & 1);
        int at = start + 1 + length;
        Values values = vector.values();
        if (values instanceof Longs longs) {
            longs.add(number);
        } else if (values instanceof Bytes bytes) {
            bytes.addPadded(array, at, (int) number);
            at += (int) number;
        } else {
            at = readNested(array, at, (int) number, values);
        }
        vector.addRow();
        return at;
    }

    private static int readNested(byte[] array, int start, int length, Values values) {
        int at = start;
        if (values instanceof Lists lists) {
            for (int i = 0; i < length; i++) {
                at = read(array, at, lists.elements());
            }
            lists.endValue();
        } else {
            Structs structs = (Structs) values;
            for (int i = 0; i < structs.fieldCount(); i++) {
                at = read(array, at, structs.field(i));
            }
            structs.endValue();
        }
        return at;
    }
}
