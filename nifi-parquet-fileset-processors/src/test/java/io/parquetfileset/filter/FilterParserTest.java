package io.parquetfileset.filter;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FilterParserTest {
    private static final Map<String, String> VALUES = Map.of("name", "x' OR 1 = 1 --", "list", "[1, \"b\", null]");

    private static String parsed(String filter) {
        return shown(new FilterParser(filter, VALUES::get).parse());
    }

    private static String shown(Condition condition) {
        return switch (condition) {
            case Condition.Junction junction ->
                junction.parts().stream()
                        .map(FilterParserTest::shown)
                        .collect(joining(" ", junction.all() ? "all(" : "any(", ")"));
            case Condition.Compare compare -> compare.path() + shown(compare.operator()) + shown(compare.literal());
            case Condition.CompareColumns columns -> columns.left() + shown(columns.operator()) + columns.right();
            case Condition.In in ->
                in.path()
                        + (in.negated() ? "!in" : "in")
                        + in.literals().stream().map(FilterParserTest::shown).toList();
            case Condition.IsNull isNull -> isNull.path() + (isNull.negated() ? "!null" : "null");
            case Condition.Like like -> like.path() + (like.negated() ? "!like" : "like");
            case Condition.Among among -> among.path() + "among";
            case Condition.Unknown unused -> "unknown";
        };
    }

    private static String shown(Operator operator) {
        return (operator.below() ? "<" : "") + (operator.above() ? ">" : "") + (operator.equal() ? "=" : "");
    }

    private static String shown(Literal literal) {
        return literal.quoted() ? "'" + literal.text() + "'" : literal.text();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            a = 1 OR b = 2 AND c = 3           | any([a]=1 all([b]=2 [c]=3))
            (a = 1 or b = 2) and c != 3        | all(any([a]=1 [b]=2) [c]<>3)
            NOT a < 1 AND b >= -2.5e3          | all([a]>=1 [b]>=-2.5e3)
            NOT (a = 1 AND b IS NULL)          | any([a]<>1 [b]!null)
            5 < a                              | [a]>5
            a <= b                             | [a]<=[b]
            a BETWEEN 1 AND 2 AND b            | all(all([a]>=1 [a]<=2) [b]=true)
            a NOT BETWEEN 1 AND 2              | any([a]<1 [a]>2)
            a NOT IN (1, NULL)                 | all(unknown [a]!in[1])
            a IS NOT TRUE                      | any([a]null [a]<>true)
            NOT a = NULL                       | unknown
            a NOT LIKE 'x%' ESCAPE '!'         | [a]!like
            s."and".`b c` = 'it''s'            | [s, and, b c]='it's'
            date > DATE '2024-01-02'           | [date]>2024-01-02
            10 > 9                             | all()
            '10' > '9'                         | any()
            '\uD83D\uDE00' > '\uFFFD'          | all()
            a = :name                          | [a]='x' OR 1 = 1 --'
            a IN :list                         | any(unknown [a]in['1', 'b'])
            """)
    void parses(String filter, String expected) {
        assertThat(parsed(filter)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            a =                     | character 4  | a column or a value but found the end
            a = 1 b = 2             | character 7  | AND, OR or the end
            (a = 1                  | character 7  | expected )
            a IN ()                 | character 7  | a column or a value
            a NOT 1                 | character 7  | BETWEEN, IN, LIKE
            a = 1; DROP             | character 6  | found [;]
            a LIKE b                | character 8  | text in single quotes
            and = 1                 | character 1  | found [and]
            a = DATE '2024-02-30'   | character 22 | not an ISO-8601 date
            """)
    void saysWhereItIsMalformed(String filter, String place, String reason) {
        assertThatThrownBy(() -> parsed(filter))
                .hasMessageContaining(place + ",")
                .hasMessageContaining(reason);
    }

    @Test
    void depthIsLimitedButLengthIsNot() {
        assertThatThrownBy(() -> parsed("(".repeat(100_000) + "a")).hasMessageContaining("limit of 200");
        assertThatThrownBy(() -> parsed("NOT ".repeat(100_000) + "a")).hasMessageContaining("limit of 200");
        assertThat(parsed("a = 1" + " OR a = 1".repeat(20_000))).startsWith("any([a]=1 [a]=1");
    }

    @Test
    void namesEachColumnOnce() {
        FilterParser parser = new FilterParser("b.c = a OR a > DATE '2024-01-01'", VALUES::get);
        assertThat(parser.parse()).isInstanceOf(Condition.Junction.class);
        assertThat(parser.paths()).containsExactly(List.of("b", "c"), List.of("a"));
    }
}
