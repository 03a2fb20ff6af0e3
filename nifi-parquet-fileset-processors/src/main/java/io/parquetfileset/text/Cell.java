package io.parquetfileset.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.parquetfileset.rows.ByteSink;
import io.parquetfileset.rows.Bytes;
import io.parquetfileset.rows.Printer;
import io.parquetfileset.rows.Values;
import io.parquetfileset.rows.Vector;
import org.jspecify.annotations.Nullable;

/** Prints a column or a field with the punctuation before it, and a dictionary only once for all its batches. Thread-safe. */
final class Cell {
    private final Bytes fixed = new Bytes(2, 32);
    private final Printer printer;

    /** How far the last text outgrew its estimate, so that the next is not copied as it grows. */
    private volatile double expansion = 1;

    /** {@code nothing} stands for a null. */
    Cell(String before, String nothing, Printer printer) {
        fixed.add((before + nothing).getBytes(UTF_8));
        fixed.add(before.getBytes(UTF_8));
        this.printer = printer;
    }

    /** The text of each row. Entry 0 of its values is that of a null, so that a position plus one finds any row's. */
    Vector print(Vector vector) {
        if (vector.values().shared()) {
            return vector.with(dictionary(vector.values()));
        }
        int[] positions = vector.positions();
        if (positions == null) {
            return vector.with(text(vector));
        }
        int[] present = new int[vector.size()];
        int[] printed = new int[vector.size()];
        int count = 0;
        for (int row = 0; row < printed.length; row++) {
            int missing = positions[row] >> 31;
            present[count] = positions[row];
            printed[row] = count | missing;
            count += 1 + missing;
        }
        return new Vector(text(new Vector(vector.values(), present, count)), printed, printed.length);
    }

    private Bytes dictionary(Values entries) {
        return entries.derive(this, Bytes.class, same -> text(new Vector(entries)));
    }

    private Bytes text(Vector withoutNulls) {
        long estimate = withoutNulls.weight() + (withoutNulls.size() + 1L) * (fixed.length(0) + 3);
        Bytes text = new Bytes(withoutNulls.size() + 1, (int) Math.min(1 << 26, estimate * expansion));
        text.addCopy(fixed, 0);
        Values values = withoutNulls.values();
        Printer bound = printer.on(values);
        ByteSink out = text.sink();
        byte[] before = fixed.array();
        int start = fixed.start(1);
        int length = fixed.length(1);
        for (int row = 0; row < withoutNulls.size(); row++) {
            out.putPadded(before, start, length);
            bound.print(values, withoutNulls.position(row), out);
            text.endValue();
        }
        expansion = Math.min(4, 1.05 * out.size() / estimate);
        return text;
    }

    /** For printing the rows of a vector one at a time, within a nested value. */
    Bound on(Vector vector) {
        Values values = vector.values();
        return new Bound(vector, values.shared() ? dictionary(values) : null, fixed, printer.on(values));
    }

    record Bound(Vector vector, @Nullable Bytes dictionary, Bytes fixed, Printer printer) {
        void print(int row, ByteSink out) {
            int at = vector.position(row);
            if (dictionary != null) {
                dictionary.copyTo(at + 1, out);
            } else if (at == Vector.NULL) {
                fixed.copyTo(0, out);
            } else {
                fixed.copyTo(1, out);
                printer.print(vector.values(), at, out);
            }
        }
    }
}
