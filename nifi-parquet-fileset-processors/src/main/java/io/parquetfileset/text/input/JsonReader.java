package io.parquetfileset.text.input;

import io.parquetfileset.parquet.Limits;
import io.parquetfileset.rows.Bytes;
import io.parquetfileset.rows.DistinctValues;
import io.parquetfileset.rows.Lists;
import io.parquetfileset.rows.Structs;
import io.parquetfileset.rows.UnfitException;
import io.parquetfileset.rows.Values;
import io.parquetfileset.rows.Vector;
import java.util.Arrays;
import java.util.function.BiFunction;

/** Makes vectors of JSON's tokens, a column at a time. {@code rowOf} has the row that each token belongs to. */
final class JsonReader {
    /** What a field takes for each object while it is read, whether that has it or not. */
    private static final int PLACE_BYTES = 12;

    private final byte[] bytes;
    private final long[] tokens;
    private final CellReader cells;

    JsonReader(byte[] bytes, long[] tokens, CellReader cells) {
        this.bytes = bytes;
        this.tokens = tokens;
        this.cells = cells;
    }

    /** A row for each of {@code objects}, which are objects or null. */
    Vector[] fields(ColumnPlan.Struct plan, long[] objects, int[] rowOf) {
        Limits.requireRow((long) PLACE_BYTES * objects.length * plan.fields().size() / 2);
        long[][] members = new long[plan.fields().size()][objects.length];
        Keys keys = new Keys(plan);
        for (int i = 0; i < objects.length; i++) {
            int end = Token.end(objects[i]);
            int place = 0;
            for (int at = Token.start(objects[i]) + 1; at < end; at = JsonTokens.after(tokens, at + 1)) {
                int field = keys.field(tokens[at], place++);
                if (members[field][i] != Token.NULL) {
                    repeated(plan, tokens[at], rowOf[i]);
                }
                members[field][i] = tokens[at + 1];
            }
        }
        Vector[] fields = new Vector[members.length];
        Arrays.setAll(fields, field -> read(plan.fields().get(field), members[field], rowOf));
        return fields;
    }

    private void repeated(ColumnPlan plan, long key, int row) {
        cells.refuse(plan, row, new UnfitException("the key [%s] is repeated".formatted(Token.text(bytes, key))));
    }

    /** Finds a struct's fields by the bytes of their keys. Most objects have them in the order of the last one. */
    private final class Keys {
        private final ColumnPlan.Struct plan;
        private final DistinctValues known;
        private final int[] fields;
        private final long[] lastKeys;
        private final int[] lastFields;

        Keys(ColumnPlan.Struct plan) {
            this.plan = plan;
            fields = new int[plan.fields().size() + 1];
            lastKeys = new long[fields.length];
            lastFields = new int[fields.length];
            known = new DistinctValues(new Bytes(fields.length, 16 * fields.length), fields.length);
        }

        /** {@code place} is the key's in its object. */
        int field(long key, int place) {
            int slot = Math.min(place, lastKeys.length - 1);
            if (lastKeys[slot] != key) {
                lastFields[slot] = find(key);
                lastKeys[slot] = key;
            }
            return lastFields[slot];
        }

        private int find(long key) {
            int count = known.values().count();
            int number = known.number(bytes, Token.start(key), Token.length(key));
            if (number == count) {
                fields[number] = plan.names().exactly(Token.text(bytes, key));
                if (fields[number] < 0) {
                    throw new Misjudged();
                }
            }
            return fields[number];
        }
    }

    private Vector read(ColumnPlan plan, long[] values, int[] rowOf) {
        return switch (plan) {
            case ColumnPlan.Scalar scalar -> {
                for (int i = 0; i < values.length; i++) {
                    if (Token.isNested(values[i])) {
                        values[i] = tokens[Token.end(values[i])];
                    }
                }
                yield cells.read(scalar, values, rowOf);
            }
            case ColumnPlan.Struct struct ->
                present(
                        plan,
                        Token.OBJECT,
                        values,
                        rowOf,
                        (objects, rows) -> new Structs(fields(struct, objects, rows), objects.length));
            case ColumnPlan.Elements list ->
                present(plan, Token.ARRAY, values, rowOf, (arrays, rows) -> lists(list, arrays, rows));
            case ColumnPlan.Entries map ->
                present(plan, Token.OBJECT, values, rowOf, (objects, rows) -> maps(map, objects, rows));
        };
    }

    /** Has the values of that kind made into {@link Values}, and puts the nulls in between. */
    private Vector present(
            ColumnPlan plan, int kind, long[] values, int[] rowOf, BiFunction<long[], int[], Values> make) {
        long[] present = new long[values.length];
        int[] rows = new int[values.length];
        int[] positions = new int[values.length];
        int count = 0;
        for (int i = 0; i < values.length; i++) {
            if (Token.kind(values[i]) == kind) {
                present[count] = values[i];
                rows[count] = rowOf[i];
                positions[i] = count++;
                continue;
            }
            positions[i] = Vector.NULL;
            if (values[i] != Token.NULL) {
                cells.requireSurveyed();
                long shown = Token.isNested(values[i]) ? tokens[Token.end(values[i])] : values[i];
                cells.refuse(plan, rowOf[i], UnfitException.of(Token.text(bytes, shown), plan.type()));
            }
        }
        return count == values.length
                ? new Vector(make.apply(present, rows))
                : new Vector(
                        make.apply(Arrays.copyOf(present, count), Arrays.copyOf(rows, count)),
                        positions,
                        values.length);
    }

    /** Where each one's elements, or entries, start among those of all. {@code keyed} is 1 for objects. */
    private int[] offsets(long[] nested, int keyed) {
        int[] offsets = new int[nested.length + 1];
        int count = 0;
        for (int i = 0; i < nested.length; i++) {
            for (int at = Token.start(nested[i]) + 1;
                    at < Token.end(nested[i]);
                    at = JsonTokens.after(tokens, at + keyed)) {
                count++;
            }
            offsets[i + 1] = count;
        }
        return offsets;
    }

    /** Of each element or entry, the token that is {@code skipped} past its first. */
    private long[] inner(long[] nested, int[] offsets, int keyed, int skipped) {
        long[] inner = new long[offsets[nested.length]];
        for (int i = 0; i < nested.length; i++) {
            int at = Token.start(nested[i]) + 1;
            for (int next = offsets[i]; next < offsets[i + 1]; next++) {
                inner[next] = tokens[at + skipped];
                at = JsonTokens.after(tokens, at + keyed);
            }
        }
        return inner;
    }

    private static int[] spread(int[] rowOf, int[] offsets) {
        int[] rows = new int[offsets[rowOf.length]];
        for (int i = 0; i < rowOf.length; i++) {
            Arrays.fill(rows, offsets[i], offsets[i + 1], rowOf[i]);
        }
        return rows;
    }

    private Lists lists(ColumnPlan.Elements plan, long[] arrays, int[] rowOf) {
        int[] offsets = offsets(arrays, 0);
        return new Lists(
                offsets, arrays.length, read(plan.element(), inner(arrays, offsets, 0, 0), spread(rowOf, offsets)));
    }

    private Lists maps(ColumnPlan.Entries plan, long[] objects, int[] rowOf) {
        int[] offsets = offsets(objects, 1);
        int[] rows = spread(rowOf, offsets);
        long[] keys = inner(objects, offsets, 1, 0);
        DistinctValues distinct = new DistinctValues(new Bytes(64, 1024), 64);
        int[] lastObject = new int[keys.length];
        for (int i = 0; i < objects.length; i++) {
            for (int entry = offsets[i]; entry < offsets[i + 1]; entry++) {
                int number = distinct.number(bytes, Token.start(keys[entry]), Token.length(keys[entry]));
                if (lastObject[number] == i + 1) {
                    repeated(plan, keys[entry], rowOf[i]);
                }
                lastObject[number] = i + 1;
            }
        }
        Vector[] pair = {read(plan.key(), keys, rows), read(plan.value(), inner(objects, offsets, 1, 1), rows)};
        for (int entry = 0; entry < keys.length; entry++) {
            if (pair[0].position(entry) == Vector.NULL) {
                cells.refuse(plan, rows[entry], new UnfitException("a map key is empty"));
            }
        }
        return new Lists(offsets, objects.length, new Vector(new Structs(pair, keys.length)));
    }
}
