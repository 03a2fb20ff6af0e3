package io.parquetfileset.filter;

import io.parquetfileset.schema.Column;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.Names;
import java.util.List;
import java.util.stream.Stream;

/**
 * A test that every partition with a matching row passes, and that is so plain that a catalog's server can be trusted
 * with it. The values have their key's type, and no quote in them.
 *
 * @param operator {@code IN}, or one of {@code <}, {@code <=}, {@code >} and {@code >=} with one value
 */
public record KeyTest(Column key, String operator, List<String> values) {
    static Stream<KeyTest> of(Condition condition, StructType keys) {
        return switch (condition) {
            case Condition.Junction junction
            when junction.all() || junction.parts().size() == 1 ->
                junction.parts().stream().flatMap(part -> of(part, keys));
            case Condition.In in when !in.negated() -> of(in, "IN", in.literals(), keys);
            case Condition.Compare compare
            when compare.operator().equals(Operator.EQUAL) -> of(compare, "IN", List.of(compare.literal()), keys);
            case Condition.Compare compare
            when compare.operator().below() != compare.operator().above() ->
                of(
                        compare,
                        (compare.operator().below() ? "<" : ">")
                                + (compare.operator().equal() ? "=" : ""),
                        List.of(compare.literal()),
                        keys);
            default -> Stream.empty();
        };
    }

    private static Stream<KeyTest> of(Condition.Leaf leaf, String operator, List<Literal> literals, StructType keys) {
        int index = leaf.path().size() == 1 ? new Names(keys).find(leaf.path().getFirst()) : -1;
        if (index < 0 || literals.isEmpty()) {
            return Stream.empty();
        }
        // Servers order letters in different ways, but not the digits of a date.
        String plain = switch (keys.type(index)) {
            case ColumnType.IntType unused -> "0|-?[1-9]\\d{0,17}";
            case ColumnType.DateType unused -> "\\d{4}-\\d\\d-\\d\\d";
            case ColumnType.TextType unused
            when literals.stream().allMatch(Literal::quoted) ->
                operator.equals("IN") ? "[\\p{Alnum}][\\w .:-]*" : "\\d[\\d-]*";
            default -> null;
        };
        List<String> values = literals.stream().map(Literal::text).toList();
        return plain != null && values.stream().allMatch(value -> value.matches(plain))
                ? Stream.of(new KeyTest(keys.columns().get(index), operator, values))
                : Stream.empty();
    }
}
