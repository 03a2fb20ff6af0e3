package io.parquetfileset.parquet;

import static java.util.Objects.requireNonNull;

import io.parquetfileset.rows.Batch;
import io.parquetfileset.rows.Lists;
import io.parquetfileset.rows.Structs;
import io.parquetfileset.rows.Vector;
import io.parquetfileset.schema.FileSetException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.jspecify.annotations.Nullable;

/** One leaf column of some batches, taken apart into levels and non-null values. */
final class Shredded {
    /** The non-null values, a vector for each batch. */
    final List<Vector> pieces = new ArrayList<>();
    /** Null where that level is the same for every entry: repetition 0, or fully defined. */
    int @Nullable [] repetitions;

    int @Nullable [] definitions;
    int entries;
    int valueCount;

    private final FileLayout.Leaf leaf;
    private final int maxDefinition;
    private int[] positions = new int[0];
    private int positionCount;

    Shredded(FileLayout.Leaf leaf, List<Batch> batches, int rows) {
        this.leaf = leaf;
        maxDefinition = leaf.descriptor().getMaxDefinitionLevel();
        if (leaf.descriptor().getMaxRepetitionLevel() > 0) {
            repetitions = new int[rows];
        }
        if (leaf.route().length > 0) {
            definitions = new int[rows];
        }
        for (Batch batch : batches) {
            Vector column = batch.column(leaf.column());
            pieces.add(leaf.route().length == 0 ? flat(column, rows) : nested(column));
            valueCount += pieces.getLast().size();
        }
    }

    private Vector flat(Vector column, int rows) {
        int[] given = column.positions();
        int size = column.size();
        int signs = 0;
        for (int row = 0; given != null && row < size; row++) {
            signs |= given[row];
        }
        entries += size;
        if (given == null || signs >= 0) {
            return column;
        }
        if (definitions == null) {
            definitions = new int[rows];
            Arrays.fill(definitions, 1);
        }
        int[] kept = new int[size];
        int count = 0;
        for (int row = 0; row < size; row++) {
            int defined = ~given[row] >>> 31;
            definitions[entries - size + row] = defined;
            kept[count] = given[row];
            count += defined;
        }
        return new Vector(column.values(), kept, count);
    }

    private Vector nested(Vector column) {
        int[] route = leaf.route();
        Vector[] vectors = new Vector[route.length + 1];
        vectors[0] = column;
        for (int i = 0; i < route.length; i++) {
            vectors[i + 1] = route[i] == FileLayout.Leaf.ELEMENT
                    ? ((Lists) vectors[i].values()).elements()
                    : ((Structs) vectors[i].values()).field(route[i]);
        }
        // A map's entries and keys are required, and so add no definition level.
        boolean[] optional = new boolean[vectors.length];
        org.apache.parquet.schema.Type type = leaf.root();
        for (int i = 0; i < vectors.length; i++) {
            optional[i] = type.isRepetition(org.apache.parquet.schema.Type.Repetition.OPTIONAL);
            if (i < route.length) {
                boolean isList =
                        type.getLogicalTypeAnnotation() instanceof LogicalTypeAnnotation.ListLogicalTypeAnnotation;
                type = type.asGroupType().getType(Math.max(0, route[i]));
                type = isList ? type.asGroupType().getType(0) : type;
            }
        }
        positions = new int[column.size()];
        positionCount = 0;
        for (int row = 0; row < column.size(); row++) {
            descend(vectors, optional, 0, row, 0, 0, 0);
        }
        return new Vector(vectors[route.length].values(), positions, positionCount);
    }

    private void descend(
            Vector[] vectors, boolean[] optional, int step, int row, int repetition, int definition, int depth) {
        int at = vectors[step].position(row);
        if (at == Vector.NULL) {
            if (!optional[step]) {
                throw new FileSetException("A map in column [%s] has a null key, which Parquet cannot store."
                        .formatted(leaf.descriptor().getPath()[0]));
            }
            entry(repetition, definition);
            return;
        }
        int defined = definition + (optional[step] ? 1 : 0);
        if (step == vectors.length - 1) {
            entry(repetition, maxDefinition);
            positions = withRoom(positions, positionCount);
            positions[positionCount++] = at;
        } else if (vectors[step].values() instanceof Lists lists) {
            if (lists.start(at) == lists.end(at)) {
                entry(repetition, defined);
            }
            for (int i = lists.start(at); i < lists.end(at); i++) {
                descend(
                        vectors,
                        optional,
                        step + 1,
                        i,
                        i == lists.start(at) ? repetition : depth + 1,
                        defined + 1,
                        depth + 1);
            }
        } else {
            descend(vectors, optional, step + 1, at, repetition, defined, depth);
        }
    }

    private void entry(int repetition, int definition) {
        if (repetitions != null) {
            repetitions = withRoom(repetitions, entries);
            repetitions[entries] = repetition;
        }
        definitions = withRoom(requireNonNull(definitions), entries);
        definitions[entries++] = definition;
    }

    private static int[] withRoom(int[] array, int used) {
        return used < array.length ? array : Arrays.copyOf(array, 2 * used + 8);
    }
}
