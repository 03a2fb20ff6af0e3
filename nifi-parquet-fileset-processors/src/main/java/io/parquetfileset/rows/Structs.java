package io.parquetfileset.rows;

import java.util.Arrays;
import java.util.function.Consumer;

/** Structs as one vector for each field, with a row for each non-null struct. */
public final class Structs extends Values {
    private final Vector[] fields;

    public Structs(Vector[] fields, int count) {
        this.fields = fields;
        this.count = count;
    }

    public Vector field(int index) {
        return fields[index];
    }

    public int fieldCount() {
        return fields.length;
    }

    /** Closes a struct, once every field has been added to. */
    public void endValue() {
        count++;
    }

    @Override
    public long weight() {
        return Arrays.stream(fields).mapToLong(Vector::weight).sum();
    }

    @Override
    void truncate(int newCount) {
        count = newCount;
        for (Vector field : fields) {
            field.truncate(newCount);
        }
    }

    @Override
    Values copyOf(Vector rows) {
        Vector[] copies = new Vector[fields.length];
        Arrays.setAll(copies, field -> rows.field(field).compact());
        return new Structs(copies, rows.size());
    }

    @Override
    long innerCells() {
        return Arrays.stream(fields).mapToLong(Vector::cells).sum();
    }

    @Override
    public void visit(Consumer<Values> visitor) {
        Arrays.stream(fields).forEach(field -> field.values().visit(visitor));
    }
}
