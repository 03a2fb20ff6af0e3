package io.parquetfileset.sort;

import io.parquetfileset.parquet.WriteOptions;
import io.parquetfileset.rows.Batch;
import io.parquetfileset.rows.ByteSink;
import io.parquetfileset.rows.Bytes;
import io.parquetfileset.rows.Longs;
import io.parquetfileset.rows.Ordering;
import io.parquetfileset.rows.Values;
import io.parquetfileset.rows.Vector;
import io.parquetfileset.rows.WideDecimals;
import io.parquetfileset.rows.WideInstants;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.DecimalType;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.ColumnType.TimestampType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Names;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongUnaryOperator;

/** Writes a row's Sort By values as bytes that sort, unsigned, in the wanted order. Nulls come last. */
public final class SortKeys {
    private record Key(int column, ColumnType type, LongUnaryOperator rank, boolean descending) {}

    private final List<Key> keys = new ArrayList<>();

    /** Columns outside the schema are the same throughout a partition, and are passed over. */
    public SortKeys(StructType schema, List<WriteOptions.SortKey> sortBy) {
        Names names = new Names(schema);
        for (WriteOptions.SortKey key : sortBy) {
            int column = names.find(key.column());
            if (column < 0) {
                continue;
            }
            ColumnType type = schema.type(column);
            if (ColumnType.isNested(type)) {
                throw new FileSetException(
                        "Column [%s] in Sort By is %s, which has no order.".formatted(key.column(), type));
            }
            keys.add(new Key(column, type, Ordering.rank(type), key.descending()));
        }
    }

    boolean isEmpty() {
        return keys.isEmpty();
    }

    /** Equal values give equal bytes, however they are held. */
    public void write(Batch batch, int row, ByteSink out) {
        for (Key key : keys) {
            Vector vector = batch.column(key.column());
            int at = vector.position(row);
            out.put(at == Vector.NULL ? 1 : 0);
            int start = out.size();
            if (at != Vector.NULL) {
                write(key, vector.values(), at, out);
            }
            for (int i = start; key.descending() && i < out.size(); i++) {
                out.array()[i] = (byte) ~out.array()[i];
            }
        }
    }

    private static void write(Key key, Values values, int at, ByteSink out) {
        if (!(values instanceof Bytes bytes)) {
            out.putLong(Long.reverseBytes(key.rank().applyAsLong(((Longs) values).get(at)) ^ Long.MIN_VALUE));
        } else if (key.type() instanceof DecimalType || key.type() instanceof TimestampType) {
            int width = key.type() instanceof DecimalType decimal ? decimal.precision() / 2 + 2 : WideInstants.BYTES;
            for (int fromEnd = width; fromEnd > 0; fromEnd--) {
                out.put(WideDecimals.signExtended(bytes, at, fromEnd) ^ (fromEnd == width ? 0x80 : 0));
            }
        } else {
            // Two zeros end the text, and a zero within it is followed by a one.
            for (int i = bytes.start(at); i < bytes.end(at); i++) {
                out.put(bytes.array()[i]);
                if (bytes.array()[i] == 0) {
                    out.put(1);
                }
            }
            out.put(0);
            out.put(0);
        }
    }
}
