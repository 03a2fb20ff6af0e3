package io.parquetfileset.parquet;

import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.Names;
import java.util.List;
import org.apache.parquet.format.SchemaElement;

/**
 * A column or a part of one, with its levels. An entry of a leaf below it starts a value of this node if its
 * repetition level is at most {@code repetition} and its definition level at least {@code present}; that value is null
 * unless the definition level reaches {@code defined}.
 */
sealed interface Node {
    record Levels(int repetition, int present, int defined) {}

    Levels levels();

    ColumnType type();

    record Leaf(Levels levels, int index, SchemaElement element, LeafType conversion) implements Node {
        @Override
        public ColumnType type() {
            return conversion.type();
        }
    }

    record Struct(Levels levels, StructType type, List<Node> fields) implements Node {}

    /** A list or a map. */
    record Repeated(Levels levels, ColumnType type, Node element) implements Node {}

    /** A VARIANT, which is stored as a struct and given as JSON. */
    record Variant(Struct stored) implements Node {
        private static final ColumnType JSON = new ColumnType.TextType("JSON");

        @Override
        public Levels levels() {
            return stored.levels();
        }

        @Override
        public ColumnType type() {
            return JSON;
        }
    }

    /** {@code wanted} is its type without some fields of its structs. */
    default Node narrowedTo(ColumnType wanted) {
        if (!(this instanceof Struct struct && wanted instanceof StructType fields) || fields.equals(type())) {
            return this;
        }
        Names own = new Names(struct.type());
        return new Struct(
                levels(),
                fields,
                fields.columns().stream()
                        .map(field ->
                                struct.fields().get(own.exactly(field.name())).narrowedTo(field.type()))
                        .toList());
    }

    default List<Leaf> leaves() {
        return switch (this) {
            case Leaf leaf -> List.of(leaf);
            case Struct struct ->
                struct.fields().stream()
                        .flatMap(field -> field.leaves().stream())
                        .toList();
            case Repeated repeated -> repeated.element().leaves();
            case Variant variant -> variant.stored().leaves();
        };
    }
}
