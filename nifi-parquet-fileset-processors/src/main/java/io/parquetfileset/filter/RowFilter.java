package io.parquetfileset.filter;

import static java.util.stream.Collectors.toSet;

import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Names;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A Row Filter with its values bound, before any schema is known. Immutable. */
public final class RowFilter {
    public static final RowFilter NONE = new RowFilter(Condition.TRUE, Set.of());
    private static final int MAX_LENGTH = 1_000_000;

    final Condition condition;
    private final Set<List<String>> paths;

    private RowFilter(Condition condition, Set<List<String>> paths) {
        this.condition = condition;
        this.paths = paths;
    }

    /** {@code values} holds the text for each {@code :name}. */
    public static RowFilter parse(String text, Map<String, String> values) {
        if (text.length() > MAX_LENGTH) {
            throw new FileSetException(
                    "The Row Filter is longer than the limit of %d characters.".formatted(MAX_LENGTH));
        }
        if (text.isBlank()) {
            return NONE;
        }
        FilterParser parser = new FilterParser(text, name -> {
            String value = values.get(name);
            if (value == null) {
                throw new FileSetException(
                        "The Row Filter uses [:%1$s], which has no value. Add a property named [%1$s]."
                                .formatted(name));
            }
            return value;
        });
        return new RowFilter(parser.parse(), parser.paths());
    }

    /** Keeps at least the rows in which each of these columns has one of its values. */
    public static RowFilter among(SequencedMap<String, ValueSet> columns) {
        return new RowFilter(
                new Condition.Junction(
                        true,
                        columns.entrySet().stream()
                                .<Condition>map(
                                        column -> new Condition.Among(List.of(column.getKey()), column.getValue()))
                                .toList()),
                columns.keySet().stream().map(List::of).collect(toSet()));
    }

    /** The top-level columns that it reads, as it spells them. A name with dots is one only if it is {@code known}. */
    public List<String> columnNames(Names known) {
        return paths.stream()
                .map(path -> known.find(String.join(".", path)) >= 0 ? String.join(".", path) : path.getFirst())
                .distinct()
                .toList();
    }

    public boolean keepsAll() {
        return condition.equals(Condition.TRUE);
    }

    public RowFilter and(RowFilter other) {
        return keepsAll()
                ? other
                : other.keepsAll()
                        ? this
                        : new RowFilter(
                                new Condition.Junction(true, List.of(condition, other.condition)),
                                Stream.concat(paths.stream(), other.paths.stream())
                                        .collect(Collectors.toSet()));
    }

    /** The columns and fields of {@code schema} that the filter reads. Fails for one that it lacks. */
    public List<FieldPath> columns(StructType schema) {
        Names names = new Names(schema);
        return paths.stream()
                .map(path -> FieldPath.resolve(path, schema, names))
                .toList();
    }

    /** {@code zone} is for timestamps without an offset. */
    public BoundFilter bind(StructType schema, ZoneId zone) {
        return new BoundFilter(condition, schema, zone);
    }

    /** {@code types} gives the type of a column by name, or null where it is not known. */
    public PathPruner pruner(Function<String, @Nullable ColumnType> types, ZoneId zone) {
        return new PathPruner(condition, types, zone);
    }

    /** For a table, which says what types its columns have. */
    public PathPruner pruner(StructType schema, ZoneId zone) {
        Names names = new Names(schema);
        return pruner(column -> names.find(column) < 0 ? null : schema.type(names.find(column)), zone);
    }

    /** What a server can test of these partition columns on the filter's behalf. */
    public List<KeyTest> testsOf(StructType keys) {
        return KeyTest.of(condition, keys).toList();
    }

    /** Whether the filter could rule out a folder, where paths give just these columns. */
    public boolean canRuleOutBy(Names pathColumns) {
        return canRuleOutBy(condition, pathColumns);
    }

    private static boolean canRuleOutBy(Condition part, Names pathColumns) {
        return switch (part) {
            case Condition.Junction junction
            when junction.all() -> junction.parts().stream().anyMatch(each -> canRuleOutBy(each, pathColumns));
            case Condition.Junction junction ->
                junction.parts().stream().allMatch(each -> canRuleOutBy(each, pathColumns));
            case Condition.Leaf leaf -> pathColumns.find(String.join(".", leaf.path())) >= 0;
            case Condition.Unknown unused -> true;
            case Condition.CompareColumns unused -> false;
        };
    }

    /** Whether a range such as {@code n < '10'} selects other paths as text than as numbers. */
    public boolean dependsOnTypes() {
        return dependsOnTypes(condition);
    }

    private static boolean dependsOnTypes(Condition part) {
        return switch (part) {
            case Condition.Junction junction -> junction.parts().stream().anyMatch(RowFilter::dependsOnTypes);
            case Condition.Compare compare ->
                compare.literal().quoted()
                        && compare.literal().number() != null
                        && compare.operator().below() != compare.operator().above();
            default -> false;
        };
    }
}
