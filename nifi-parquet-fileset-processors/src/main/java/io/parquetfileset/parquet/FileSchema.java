package io.parquetfileset.parquet;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.parquetfileset.schema.Column;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.ListType;
import io.parquetfileset.schema.ColumnType.MapType;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Names;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.SchemaElement;
import org.jspecify.annotations.Nullable;

/** A file's schema as columns, following the format's rules for the list and map layouts of older writers. */
public final class FileSchema {
    final SchemaTree stored;

    private final ReadOptions options;
    private final LegacyCalendar calendar;
    private final List<Node.Leaf> leaves = new ArrayList<>();
    private final Node.Struct root;
    private final IdentityHashMap<Node, SchemaElement> elementOfField = new IdentityHashMap<>();
    private boolean fullyUnderstood = true;
    private boolean inVariant;

    FileSchema(List<SchemaElement> elements, ReadOptions options, LegacyCalendar calendar) {
        this(elements, options, calendar, null);
    }

    /** With {@code table}, it has just the table's fields, by the table's names. */
    FileSchema(List<SchemaElement> elements, ReadOptions options, LegacyCalendar calendar, @Nullable TableField table) {
        this.options = options;
        this.calendar = calendar;
        stored = SchemaTree.of(elements);
        Node.Struct own = struct(stored, new Node.Levels(0, 0, 0));
        root = table == null ? own : renamed(own, table);
        elementOfField.clear();
        if (table != null
                && root.fields().isEmpty()
                && !table.children().isEmpty()
                && table.children().stream()
                        .allMatch(column -> column.storedNames().isEmpty())
                && elements.stream().noneMatch(SchemaElement::isSetField_id)) {
            throw new FileSetException(
                    "It has no field IDs, and the table has no name mapping. Set schema.name-mapping.default.");
        }
    }

    private Node.Struct renamed(Node.Struct struct, TableField table) {
        List<Node> fields = new ArrayList<>();
        List<Column> columns = new ArrayList<>();
        for (Node field : struct.fields()) {
            SchemaElement element = requireNonNull(elementOfField.get(field));
            if (table.child(element.name, element.isSetField_id() ? element.field_id : null)
                    instanceof TableField known) {
                fields.add(asIn(known, field));
                columns.add(new Column(known.name(), fields.getLast().type()));
            }
        }
        return new Node.Struct(struct.levels(), new StructType(columns), fields);
    }

    private Node asIn(TableField table, Node node) {
        return switch (node) {
            case Node.Struct struct
            when table.type() instanceof ColumnType.TextType && VariantJson.hasShape(struct.type()) ->
                new Node.Variant(struct);
            case Node.Struct struct -> {
                Node.Struct known = renamed(struct, table);
                // One field must stay, which shows where the struct is null.
                yield !known.fields().isEmpty()
                        ? known
                        : new Node.Struct(
                                struct.levels(),
                                new StructType(
                                        List.of(new Column("\0", struct.type().type(0)))),
                                struct.fields().subList(0, 1));
            }
            case Node.Repeated map
            when map.type() instanceof MapType && table.children().size() == 2 -> {
                List<Node> pair = ((Node.Struct) map.element()).fields();
                yield map(
                        map.levels(),
                        List.of(
                                asIn(table.children().getFirst(), pair.getFirst()),
                                asIn(table.children().getLast(), pair.getLast())));
            }
            case Node.Repeated list
            when list.type() instanceof ListType && table.children().size() == 1 ->
                list(list.levels(), asIn(table.children().getFirst(), list.element()));
            case Node.Leaf leaf ->
                new Node.Leaf(
                        leaf.levels(),
                        leaf.index(),
                        leaf.element(),
                        leaf.conversion().meaning(table.type(), leaf.element(), calendar));
            default -> node;
        };
    }

    private static Node map(Node.Levels levels, List<Node> pair) {
        MapType type = new MapType(pair.getFirst().type(), pair.getLast().type());
        return new Node.Repeated(levels, type, new Node.Struct(within(levels), type.entry(), pair));
    }

    /** Whether the rows of a file with the {@code other} schema can be stored in this one, with no column changed. */
    public boolean covers(FileSchema other) {
        return stored.equals(other.stored) || stored.hasFieldsOf(other.stored);
    }

    /** The same columns with these types. Those that keep theirs are stored as before, and all keep their field IDs. */
    public FileSchema withTypes(StructType types, boolean forOlderReaders) {
        SchemaTree fresh = SchemaTree.of(FileLayout.elements(FileLayout.message(
                "schema", types, forOlderReaders ? FileLayout.Decimals.OF_FIXED_LENGTH : FileLayout.Decimals.COMPACT)));
        for (int i = 0; i < types.size(); i++) {
            SchemaTree before = stored.children().get(i);
            if (types.type(i).equals(type().type(i))) {
                fresh.children().set(i, before);
            } else if (before.element().isSetField_id()) {
                fresh.children().get(i).element().setField_id(before.element().field_id);
            }
        }
        return new FileSchema(
                new SchemaTree(stored.element(), fresh.children()).elements().toList(),
                ReadOptions.DEFAULT,
                LegacyCalendar.NONE);
    }

    /** The same leaves, counted as in {@link #type}, where a variant is one and a table leaves some out. */
    BitSet inType(BitSet storedLeaves) {
        BitSet own = new BitSet();
        mark(root, storedLeaves, own, 0);
        return own;
    }

    private static int mark(Node node, BitSet storedLeaves, BitSet own, int first) {
        if (node instanceof Node.Struct struct) {
            int next = first;
            for (Node field : struct.fields()) {
                next = mark(field, storedLeaves, own, next);
            }
            return next;
        }
        if (node instanceof Node.Repeated repeated) {
            return mark(repeated.element(), storedLeaves, own, first);
        }
        own.set(first, !(node instanceof Node.Leaf leaf) || storedLeaves.get(leaf.index()));
        return first + 1;
    }

    public StructType type() {
        return root.type();
    }

    Node column(int index) {
        return root.fields().get(index);
    }

    List<Node.Leaf> leaves() {
        return leaves;
    }

    /** False if writing the file's columns back would lose an annotation or a name. */
    public boolean fullyUnderstood() {
        return fullyUnderstood && !leaves.isEmpty();
    }

    public void requireRewritable() {
        if (!fullyUnderstood()) {
            throw new FileSetException("It has a column whose type or name could not be written back.");
        }
    }

    private Node field(SchemaTree tree, int repetition, int present) {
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

    private Node content(SchemaTree tree, Node.Levels levels) {
        SchemaElement element = tree.element();
        if (tree.children().isEmpty()) {
            leaves.add(new Node.Leaf(
                    levels,
                    leaves.size(),
                    element,
                    LeafType.of(element, inVariant ? ReadOptions.AS_STORED : options, calendar)));
            fullyUnderstood &= leaves.getLast().conversion().understood();
            return leaves.getLast();
        }
        SchemaTree child = tree.children().getFirst();
        if ((inVariant || !options.oldDataFormat()) && tree.children().size() == 1 && child.repeated()) {
            LogicalType logical = requireNonNullElse(element.logicalType, new LogicalType());
            boolean map = logical.isSetMAP()
                    || element.converted_type == ConvertedType.MAP
                    || element.converted_type == ConvertedType.MAP_KEY_VALUE;
            Node.Levels inner = within(levels);
            if (map && child.children().size() == 2) {
                List<Node> pair = child.children().stream()
                        .map(each -> field(each, inner.repetition(), inner.defined()))
                        .toList();
                return map(levels, pair);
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
        if (element.logicalType == null || !element.logicalType.isSetVARIANT() || inVariant) {
            return struct(tree, levels);
        }
        inVariant = true;
        Node.Struct variant = struct(tree, levels);
        inVariant = false;
        return VariantJson.hasShape(variant.type()) ? new Node.Variant(variant) : variant;
    }

    private Node.Struct struct(SchemaTree tree, Node.Levels levels) {
        List<Node> fields = new ArrayList<>();
        Map<String, Column> columns = new LinkedHashMap<>();
        Set<String> taken = new HashSet<>();
        tree.children().forEach(child -> taken.add(Names.fold(child.element().name)));
        for (SchemaTree child : tree.children()) {
            if (child.hasLeaves()) {
                fields.add(field(child, levels.repetition(), levels.defined()));
                elementOfField.put(fields.getLast(), child.element());
                String name = child.element().name;
                name = columns.containsKey(name) ? unusedName(name, taken) : name;
                columns.put(name, new Column(name, fields.getLast().type()));
            }
            fullyUnderstood &= child.hasLeaves();
        }
        return new Node.Struct(levels, new StructType(List.copyOf(columns.values())), fields);
    }

    /** The second {@code value} is {@code value_1}, as in DuckDB. */
    private String unusedName(String name, Set<String> taken) {
        fullyUnderstood = false;
        int number = 1;
        while (!taken.add(Names.fold(name + "_" + number))) {
            number++;
        }
        return name + "_" + number;
    }
}
