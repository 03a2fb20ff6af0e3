package io.parquetfileset.schema;
/** A named column, or a field of a struct. Every column may hold nulls. */
public record Column(String name, ColumnType type) {
    @Override
    public String toString() {
        return name + " " + type;
    }
}
