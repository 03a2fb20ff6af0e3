package io.parquetfileset.filter;

import io.parquetfileset.rows.Vector;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Names;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;

/** A column, or a field within structs: its index at each level, its exact names, and its type. */
public record FieldPath(List<Integer> indexes, List<String> names, ColumnType type) {
    /** A column whose own name has dots in it is found before a nested field. */
    static FieldPath resolve(List<String> path, StructType schema, Names columns) {
        List<Integer> indexes = new ArrayList<>();
        List<String> names = new ArrayList<>();
        ColumnType type = schema;
        String dotted = String.join(".", path);
        for (String name : columns.find(dotted) >= 0 ? List.of(dotted) : path) {
            if (!(type instanceof StructType struct)) {
                throw new FileSetException("[%s] in Row Filter is %s, which has no field [%s]."
                        .formatted(String.join(".", names), type, name));
            }
            int index = (indexes.isEmpty() ? columns : new Names(struct)).require(name, "Row Filter");
            indexes.add(index);
            names.add(struct.name(index));
            type = struct.type(index);
        }
        return new FieldPath(indexes, names, type);
    }

    int column() {
        return indexes.getFirst();
    }

    Vector in(IntFunction<Vector> columns) {
        Vector vector = columns.apply(column());
        for (int index : indexes.subList(1, indexes.size())) {
            vector = vector.field(index);
        }
        return vector;
    }

    @Override
    public String toString() {
        return String.join(".", names);
    }
}
