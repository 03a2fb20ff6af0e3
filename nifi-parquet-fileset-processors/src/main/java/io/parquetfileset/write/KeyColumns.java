package io.parquetfileset.write;

import io.parquetfileset.parquet.WriteOptions;
import io.parquetfileset.rows.Batch;
import io.parquetfileset.rows.ByteSink;
import io.parquetfileset.rows.Vector;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Names;
import io.parquetfileset.sort.SortKeys;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** An upsert's Key Columns and Latest By, in rows of one schema. Immutable. */
final class KeyColumns {
    private final StructType schema;
    private final int[] keys;
    private final int[] latestBy;
    private final int[] all;
    private final SortKeys key;
    private final SortKeys version;

    KeyColumns(StructType schema, Upsert.Rules rules) {
        this.schema = schema;
        Names names = new Names(schema);
        keys = rules.keyColumns().stream()
                .mapToInt(name -> require(names, name, "Key Columns"))
                .distinct()
                .toArray();
        latestBy = Stream.ofNullable(rules.latestBy())
                .mapToInt(name -> require(names, name, "Latest By"))
                .toArray();
        all = IntStream.concat(Arrays.stream(keys), Arrays.stream(latestBy))
                .distinct()
                .toArray();
        key = order(keys, false);
        version = order(latestBy, true);
    }

    private int require(Names names, String name, String setting) {
        int column = names.require(name, setting);
        if (ColumnType.isNested(schema.type(column))) {
            throw new FileSetException("Column [%s] in %s is %s. Choose one with plain values."
                    .formatted(name, setting, schema.type(column)));
        }
        return column;
    }

    private SortKeys order(int[] columns, boolean descending) {
        return new SortKeys(
                schema,
                Arrays.stream(columns)
                        .mapToObj(column -> new WriteOptions.SortKey(schema.name(column), descending))
                        .toList());
    }

    StructType schema() {
        return schema;
    }

    /** The indexes of the key's columns. Not to be changed. */
    int[] keys() {
        return keys;
    }

    /** Just the columns that it reads. */
    StructType needed() {
        return schema.select(all);
    }

    /** Whether Latest By is set, and null in this row. */
    boolean lacksVersion(Batch batch, int row) {
        return latestBy.length > 0 && batch.column(latestBy[0]).position(row) == Vector.NULL;
    }

    void writeKey(Batch batch, int row, ByteSink out) {
        key.write(batch, row, out);
    }

    /** Bytes that are the less, unsigned, the later the row is. A null is the oldest, and without Latest By there are none. */
    void writeVersion(Batch batch, int row, ByteSink out) {
        version.write(batch, row, out);
    }
}
