package io.parquetfileset.parquet;

import static java.util.Objects.requireNonNullElse;

import io.parquetfileset.schema.Column;
import io.parquetfileset.schema.ColumnType.ListType;
import io.parquetfileset.schema.ColumnType.MapType;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.FileSetException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.SchemaElement;

/** A file's schema as columns, following the format's rules for the list and map layouts of older writers. */
final class FileSchema {
    private record Tree(SchemaElement element, List<Tree> children) {
        boolean repeated() {
            return element.repetition_type == FieldRepetitionType.REPEATED;
        }

        boolean hasLeaves() {
            return children.isEmpty() ? element.type != null : children.stream().anyMatch(Tree::hasLeaves);
        }
    }

    private final ReadOptions options;
    private final LegacyCalendar calendar;
    private final List<Node.Leaf> leaves = new ArrayList<>();
    private final Node.Struct root;
    private boolean fullyUnderstood = true;

    FileSchema(List<SchemaElement> elements, ReadOptions options, LegacyCalendar calendar) {
        this.options = options;
        this.calendar = calendar;
        root = struct(tree(elements.iterator(), 0), new Node.Levels(0, 0, 0));
    }

    StructType type() {
        return root.type();
    }

    Node column(int index) {
        return root.fields().get(index);
    }

    List<Node.Leaf> leaves() {
        return leaves;
    }

    boolean fullyUnderstood() {
        return fullyUnderstood;
    }

    private static Tree tree(Iterator<SchemaElement> elements, int depth) {
        if (depth > Limits.NESTING) {
            throw new FileSetException(
                    "The schema is nested deeper than the limit of %d levels.".formatted(Limits.NESTING));
        }
        if (!elements.hasNext()) {
            throw Limits.corrupt("its schema ends early");
        }
        Tree tree = new Tree(elements.next(), new ArrayList<>());
        for (int i = 0; i < tree.element().num_children; i++) {
            tree.children().add(tree(elements, depth + 1));
        }
        return tree;
    }

    private Node field(Tree tree, int repetition, int present) {
        if (!tree.repeated()) {
            return content(
                    tree,
                    new Node.Levels(
                            repetition,
                            present,
                            present + (tree.element().repetition_type == FieldRepetitionType.OPTIONAL ? 1 : 0)));
        }
        Node.Levels levels = new Node.Levels(repetition, present, present);
        return list(levels, content(tree, within(levels)));
    }

    private static Node.Levels within(Node.Levels list) {
        return new Node.Levels(list.repetition() + 1, list.defined() + 1, list.defined() + 1);
    }

    private static Node list(Node.Levels levels, Node element) {
        return new Node.Repeated(levels, new ListType(element.type()), element);
    }

    private Node content(Tree tree, Node.Levels levels) {
        SchemaElement element = tree.element();
        if (tree.children().isEmpty()) {
            leaves.add(new Node.Leaf(levels, leaves.size(), element, LeafType.of(element, options, calendar)));
            fullyUnderstood &= leaves.getLast().conversion().understood();
            return leaves.getLast();
        }
        Tree child = tree.children().getFirst();
        if (!options.oldDataFormat() && tree.children().size() == 1 && child.repeated()) {
            LogicalType logical = requireNonNullElse(element.logicalType, new LogicalType());
            boolean map = logical.isSetMAP()
                    || element.converted_type == ConvertedType.MAP
                    || element.converted_type == ConvertedType.MAP_KEY_VALUE;
            Node.Levels inner = within(levels);
            if (map && child.children().size() == 2) {
                List<Node> pair = child.children().stream()
                        .map(each -> field(each, inner.repetition(), inner.defined()))
                        .toList();
                MapType type =
                        new MapType(pair.getFirst().type(), pair.getLast().type());
                return new Node.Repeated(levels, type, new Node.Struct(inner, type.entry(), pair));
            }
            // A map without values is a list of its keys.
            if (map || logical.isSetLIST() || element.converted_type == ConvertedType.LIST) {
                boolean childIsElement = child.children().size() != 1
                        || child.children().getFirst().repeated()
                        || child.element().name.equals("array")
                        || child.element().name.equals(element.name + "_tuple");
                return list(
                        levels,
                        childIsElement
                                ? content(child, inner)
                                : field(child.children().getFirst(), inner.repetition(), inner.defined()));
            }
        }
        fullyUnderstood &= element.logicalType == null;
        return struct(tree, levels);
    }

    private Node.Struct struct(Tree tree, Node.Levels levels) {
        List<Node> fields = new ArrayList<>();
        Map<String, Column> columns = new LinkedHashMap<>();
        for (Tree child : tree.children()) {
            if (child.hasLeaves()) {
                fields.add(field(child, levels.repetition(), levels.defined()));
                String name = child.element().name;
                if (columns.put(name, new Column(name, fields.getLast().type())) != null) {
                    throw new FileSetException(
                            "The file has two columns named [%s]. Rewrite it with distinct names.".formatted(name));
                }
            }
        }
        return new Node.Struct(levels, new StructType(List.copyOf(columns.values())), fields);
    }
}
