package io.parquetfileset.parquet;

import io.parquetfileset.schema.FileSetException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.SchemaElement;

/** A file's schema exactly as it is stored: physical types, annotations, repetition and field IDs. */
record SchemaTree(SchemaElement element, List<SchemaTree> children) {
    /** {@code elements} are in the footer's order, depth first. */
    static SchemaTree of(List<SchemaElement> elements) {
        Iterator<SchemaElement> rest = elements.iterator();
        SchemaTree root = next(rest, 0);
        if (rest.hasNext()) {
            throw Limits.corrupt("its schema has columns that belong nowhere");
        }
        return root;
    }

    private static SchemaTree next(Iterator<SchemaElement> elements, int depth) {
        if (depth > Limits.NESTING) {
            throw new FileSetException(
                    "The schema is nested deeper than the limit of %d levels.".formatted(Limits.NESTING));
        }
        if (!elements.hasNext()) {
            throw Limits.corrupt("its schema ends early");
        }
        SchemaTree tree = new SchemaTree(mended(elements.next()), new ArrayList<>());
        for (int i = 0; i < tree.element().num_children; i++) {
            tree.children().add(next(elements, depth + 1));
        }
        return tree;
    }

    /** The newer annotation has no word for an interval, so parquet-java writerEntries it as always null there. */
    private static SchemaElement mended(SchemaElement element) {
        return element.converted_type == ConvertedType.INTERVAL
                ? element.deepCopy().setLogicalType(null)
                : element;
    }

    boolean repeated() {
        return element.repetition_type == FieldRepetitionType.REPEATED;
    }

    boolean hasLeaves() {
        return children.isEmpty() ? element.type != null : children.stream().anyMatch(SchemaTree::hasLeaves);
    }

    Stream<SchemaElement> elements() {
        return Stream.concat(Stream.of(element), children.stream().flatMap(SchemaTree::elements));
    }

    /** Whether this has each field of {@code other}, stored in just the same way, and besides only optional ones. */
    boolean hasFieldsOf(SchemaTree other) {
        Map<String, SchemaTree> own = new HashMap<>();
        children.forEach(child -> own.put(child.element.name, child));
        for (SchemaTree field : other.children) {
            if (!(own.remove(field.element.name) instanceof SchemaTree same && same.covers(field))) {
                return false;
            }
        }
        return own.values().stream().allMatch(added -> added.element.repetition_type == FieldRepetitionType.OPTIONAL);
    }

    private boolean covers(SchemaTree other) {
        // One more field would change what the repeated group of a list or map means.
        return (!repeated() || children.size() == other.children.size())
                && element.deepCopy()
                        .setNum_children(0)
                        .equals(other.element.deepCopy().setNum_children(0))
                && hasFieldsOf(other);
    }
}
