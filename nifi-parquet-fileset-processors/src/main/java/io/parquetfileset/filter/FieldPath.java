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
        return resolve(path, schema, columns, "Row Filter");
    }

    /** {@code setting} says where the user wrote it. */
    public static FieldPath resolve(List<String> path, StructType schema, Names columns, String setting) {
        String dotted = String.join(".", path);
        return follow(columns.find(dotted) >= 0 ? List.of(dotted) : path, schema, columns, setting);
    }

    /** The same field in a schema that has fewer others. */
    public FieldPath within(StructType narrower, Names columns) {
        return follow(names, narrower, columns, "");
    }

    private static FieldPath follow(List<String> path, StructType schema, Names columns, String setting) {
        List<Integer> indexes = new ArrayList<>();
        List<String> names = new ArrayList<>();
        ColumnType type = schema;
        for (String name : path) {
            if (!(type instanceof StructType struct)) {
                throw new FileSetException("[%s] in %s is %s, which has no field [%s]."
                        .formatted(String.join(".", names), setting, type, name));
            }
            int index = (indexes.isEmpty() ? columns : new Names(struct)).require(name, setting);
            indexes.add(index);
            names.add(struct.name(index));
            type = struct.type(index);
        }
        return new FieldPath(indexes, names, type);
    }

    int column() {
        return indexes.getFirst();
    }

    public Vector in(IntFunction<Vector> columns) {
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
