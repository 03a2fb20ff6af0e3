package io.parquetfileset.parquet;

import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.StructType;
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

    default List<Leaf> leaves() {
        return switch (this) {
            case Leaf leaf -> List.of(leaf);
            case Struct struct ->
                struct.fields().stream()
                        .flatMap(field -> field.leaves().stream())
                        .toList();
            case Repeated repeated -> repeated.element().leaves();
        };
    }
}
