package io.parquetfileset.schema;

import io.parquetfileset.schema.ColumnType.StructType;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** One copy of each schema, and of each column, for many files whose schemas are alike. Thread-safe. */
public final class Interned {
    private final Map<StructType, StructType> structs = new ConcurrentHashMap<>();
    private final Map<Column, Column> columns = new ConcurrentHashMap<>();

    public StructType of(StructType schema) {
        if (structs.get(schema) instanceof StructType known) {
            return known;
        }
        StructType shared =
                new StructType(schema.columns().stream().map(this::of).toList());
        return structs.computeIfAbsent(shared, same -> same);
    }

    private Column of(Column column) {
        Column shared = column.type() instanceof StructType fields ? new Column(column.name(), of(fields)) : column;
        return columns.computeIfAbsent(shared, same -> same);
    }
}
