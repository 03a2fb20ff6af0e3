package io.parquetfileset.filter;

import io.parquetfileset.rows.Cast;
import io.parquetfileset.rows.Ordering;
import io.parquetfileset.rows.Values;
import io.parquetfileset.rows.Vector;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Names;
import io.parquetfileset.schema.Widening;
import java.io.IOException;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** A filter bound to a schema. Thread-safe. */
public final class BoundFilter {
    sealed interface Node {}

    private record Junction(boolean all, List<Node> parts) implements Node {}

    private record Pair(
            FieldPath left, Cast leftCast, FieldPath right, Cast rightCast, Ordering ordering, Operator operator)
            implements Node {}

    /** A test of one field. */
    public record Leaf(FieldPath field, ValueTest test, boolean acceptsNull) implements Node {
        public boolean acceptsAny(Vector vector) {
            return keep(vector, IntStream.range(0, vector.size()).toArray(), vector.size()) > 0;
        }

        /** Moves the accepted rows to the front and returns their number. */
        private int keep(Vector vector, int[] rows, int count) {
            Values values = vector.values();
            boolean[] verdicts = values.shared() ? values.derive(test, boolean[].class, this::verdicts) : null;
            int kept = 0;
            for (int i = 0; i < count; i++) {
                int at = vector.position(rows[i]);
                rows[kept] = rows[i];
                kept += (at == Vector.NULL ? acceptsNull : verdicts != null ? verdicts[at] : test.accepts(values, at))
                        ? 1
                        : 0;
            }
            return kept;
        }

        private boolean[] verdicts(Values dictionary) {
            boolean[] verdicts = new boolean[dictionary.count()];
            for (int at = 0; at < verdicts.length; at++) {
                verdicts[at] = test.accepts(dictionary, at);
            }
            return verdicts;
        }
    }

    /** What is known about a row group without reading its rows. */
    public interface Evidence {
        /** The rows that might satisfy the leaf. */
        RowRanges mightMatch(Leaf leaf) throws IOException;
    }

    private final StructType schema;
    private final Names names;
    private final ZoneId zone;
    private final Node root;

    BoundFilter(Condition condition, StructType schema, ZoneId zone) {
        this.schema = schema;
        this.zone = zone;
        names = new Names(schema);
        root = bind(condition);
    }

    private Node bind(Condition condition) {
        return switch (condition) {
            case Condition.Junction junction ->
                new Junction(
                        junction.all(),
                        junction.parts().stream().map(this::bind).toList());
            case Condition.Unknown unused -> bind(Condition.FALSE);
            case Condition.Leaf leaf -> {
                FieldPath field = FieldPath.resolve(leaf.path(), schema, names);
                yield new Leaf(
                        field,
                        ValueTests.of(leaf, field.type(), zone),
                        leaf instanceof Condition.IsNull isNull && !isNull.negated());
            }
            case Condition.CompareColumns columns -> {
                FieldPath left = FieldPath.resolve(columns.left(), schema, names);
                FieldPath right = FieldPath.resolve(columns.right(), schema, names);
                ColumnType common = Widening.common(left.type(), right.type());
                if (common == null || ColumnType.isNested(common)) {
                    throw new FileSetException(
                            "The Row Filter cannot compare [%s], which is %s, with [%s], which is %s."
                                    .formatted(left, left.type(), right, right.type()));
                }
                yield new Pair(
                        left,
                        Cast.between(left.type(), common, zone),
                        right,
                        Cast.between(right.type(), common, zone),
                        Ordering.of(common),
                        columns.operator());
            }
        };
    }

    public boolean keepsAll() {
        return root instanceof Junction junction
                && junction.all()
                && junction.parts().isEmpty();
    }

    /** The rows of a row group that might match. */
    public RowRanges mightMatch(long rows, Evidence evidence) throws IOException {
        return mightMatch(root, RowRanges.all(rows), evidence);
    }

    private static RowRanges mightMatch(Node node, RowRanges all, Evidence evidence) throws IOException {
        if (!(node instanceof Junction junction)) {
            return node instanceof Leaf leaf ? evidence.mightMatch(leaf) : all;
        }
        RowRanges ranges = junction.all() ? all : RowRanges.NONE;
        for (Node part : junction.parts()) {
            ranges = ranges.combine(mightMatch(part, all, evidence), junction.all());
            if (junction.all() && ranges.count() == 0) {
                break;
            }
        }
        return ranges;
    }

    /** Whether every row of a row group is certain to match. */
    public boolean mustMatch(Evidence evidence) throws IOException {
        return mustMatch(root, evidence);
    }

    private static boolean mustMatch(Node node, Evidence evidence) throws IOException {
        switch (node) {
            case Junction junction -> {
                for (Node part : junction.parts()) {
                    if (mustMatch(part, evidence) != junction.all()) {
                        return !junction.all();
                    }
                }
                return junction.all();
            }
            case Leaf leaf -> {
                return evidence.mightMatch(new Leaf(leaf.field(), ValueTests.opposite(leaf.test()), false))
                                        .count()
                                == 0
                        && (leaf.acceptsNull()
                                || evidence.mightMatch(new Leaf(leaf.field(), ValueTests.NONE, true))
                                                .count()
                                        == 0);
            }
            case Pair unused -> {
                return false;
            }
        }
    }

    /** The rows that match, in order. A column is asked for only while some row may still match. */
    public int[] select(IntFunction<Vector> columns, int size) {
        int[] rows = new int[size];
        Arrays.setAll(rows, row -> row);
        return Arrays.copyOf(rows, keep(root, columns, rows, size));
    }

    private static int keep(Node node, IntFunction<Vector> columns, int[] rows, int count) {
        if (count == 0) {
            return 0;
        }
        return switch (node) {
            case Leaf leaf -> leaf.keep(leaf.field().in(columns), rows, count);
            case Pair pair -> {
                Vector left = pair.leftCast().apply(pair.left().in(columns));
                Vector right = pair.rightCast().apply(pair.right().in(columns));
                yield retain(
                        rows,
                        count,
                        row -> left.position(row) != Vector.NULL
                                && right.position(row) != Vector.NULL
                                && pair.operator()
                                        .accepts(pair.ordering()
                                                .compare(
                                                        left.values(),
                                                        left.position(row),
                                                        right.values(),
                                                        right.position(row))));
            }
            case Junction junction
            when junction.all() -> {
                int kept = count;
                for (Node part : junction.parts()) {
                    kept = keep(part, columns, rows, kept);
                }
                yield kept;
            }
            case Junction junction -> {
                BitSet matched = new BitSet();
                for (Node part : junction.parts()) {
                    int[] candidates = Arrays.copyOf(rows, count);
                    Arrays.stream(candidates, 0, keep(part, columns, candidates, count))
                            .forEach(matched::set);
                }
                yield retain(rows, count, matched::get);
            }
        };
    }

    private static int retain(int[] rows, int count, IntPredicate wanted) {
        int kept = 0;
        for (int i = 0; i < count; i++) {
            if (wanted.test(rows[i])) {
                rows[kept++] = rows[i];
            }
        }
        return kept;
    }
}
