package io.parquetfileset.testing;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;

/** A table of random columns, with values that depend only on the seed and the row, and filters on it. */
public final class RandomTable {
    /** Each makes a value from a whole number {@code #}. */
    private static final List<String> SCALARS = List.of(
            "(# % 2 = 0)",
            "(# % 250 - 125)::TINYINT",
            "(# % 60000)::USMALLINT",
            "(# * 7919 % 2000000000 - 1000000000)::INTEGER",
            "(4294967295 - # % 4294967295)::UINTEGER",
            "(# * 100003 - 5000000000)::BIGINT",
            "(18446744073709551615::UBIGINT - #::UBIGINT)",
            "(# % 4096 / 8 - 99)::FLOAT",
            "(# / 7 - 1000)::DOUBLE",
            "(# % 99999 * 0.01 - 300)::DECIMAL(5,2)",
            "(# * 0.001 - 77)::DECIMAL(15,3)",
            "((# - 500)::DECIMAL(38,0) * 123456789012345678.9)::DECIMAL(38,6)",
            "(DATE '1500-01-01' + (# * 37 % 400000)::INTEGER)",
            "(TIMESTAMP '1969-06-01' + to_microseconds(# * 1000003007))",
            "(TIMESTAMPTZ '2024-11-03 04:00:00Z' + to_milliseconds(# * 1237))",
            "(TIME '00:00' + to_microseconds(# * 999983 % 86400000000))",
            "('k' || #)",
            "(['', 'a,b', 'größe', 'say \"x\"', 'a' || chr(10) || 'b', '007', 'NULL', '😀', 'a/b=c%41', 'back\\slash'][# % 10 + 1] || ['', 'z'][# % 2 + 1])",
            "md5(#::VARCHAR)::UUID",
            "unhex(md5(#::VARCHAR))");

    private final Random random;
    private final List<String> columns = new ArrayList<>();
    private final List<Integer> filterable = new ArrayList<>();
    private final int rows;

    public RandomTable(long seed, int rows) {
        random = new Random(seed * 7919);
        this.rows = rows;
        for (int i = 0, count = 3 + random.nextInt(5); i < count; i++) {
            boolean flat = i < 2 || random.nextBoolean();
            String column = flat ? scalar("id") : nested("id", 1 + random.nextInt(3));
            if (flat && !column.contains("unhex")) {
                filterable.add(i);
            }
            columns.add(column + " AS c" + i);
        }
    }

    private String scalar(String source) {
        String number = List.of("(hash(%s, %d) %% 10000000)::BIGINT", "(hash(%s, %d) %% 12)::BIGINT", "(%s // 3 + %d)")
                .get(random.nextInt(3))
                .formatted(source, random.nextInt(99));
        return nullable(source, SCALARS.get(random.nextInt(SCALARS.size())).replace("#", number));
    }

    private String nullable(String source, String value) {
        return List.of(
                        "%2$s",
                        "CASE WHEN hash(%s, %3$d) %% 4 > 0 THEN %s END", "CASE WHEN %s // 700 %% 3 > 0 THEN %s END")
                .get(random.nextInt(3))
                .formatted(source, value, random.nextInt(99));
    }

    private String nested(String source, int depth) {
        if (depth == 0) {
            return scalar(source);
        }
        String each = "x" + depth;
        String items = "range((hash(%s, %d) %% 4)::BIGINT)".formatted(source, random.nextInt(99));
        String inner = "(" + source + " + " + each + ")";
        return nullable(
                source,
                switch (random.nextInt(3)) {
                    case 0 -> "{a: %s, element: %s}".formatted(nested(source, depth - 1), scalar(source));
                    case 1 -> "list_transform(%s, lambda %s: %s)".formatted(items, each, nested(inner, depth - 1));
                    default ->
                        "map_from_entries(list_transform(%s, lambda %s: (%2$s, %s)))"
                                .formatted(items, each, nested(inner, depth - 1));
                });
    }

    public String select() {
        return "SELECT id, " + String.join(", ", columns) + " FROM range(" + rows + ") r(id)";
    }

    /** A column that can be sorted or partitioned by. */
    public String flatColumn() {
        return filterable.isEmpty() ? "id" : "c" + filterable.get(random.nextInt(filterable.size()));
    }

    /** Its literals are values from the file, so that it often matches. */
    public String filter(Path file, int depth) {
        if (depth > 0) {
            return List.of("(%s AND %s)", "(%s OR %s)", "NOT (%s AND %s)", "NOT (%s OR %s)")
                    .get(random.nextInt(4))
                    .formatted(filter(file, depth - 1), filter(file, random.nextInt(depth)));
        }
        String column = random.nextInt(5) == 0 ? "id" : flatColumn();
        String type = Duck.query("SELECT typeof(%s) FROM '%s' LIMIT 1".formatted(column, file))
                .getFirst();
        Supplier<String> literal = () -> {
            String value = Duck.query(
                            "SELECT %s::VARCHAR FROM '%s' WHERE id = %d".formatted(column, file, random.nextInt(rows)))
                    .getFirst();
            return value == null
                    ? "NULL"
                    : type.matches(".*INT.*|DECIMAL.*") && random.nextBoolean()
                            ? value
                            : "'" + value.replace("'", "''") + "'";
        };
        return column
                + switch (random.nextInt(6)) {
                    case 0 -> random.nextBoolean() ? " IS NULL" : " IS NOT NULL";
                    case 1 ->
                        (random.nextBoolean() ? " NOT" : "")
                                + " IN (%s, %s, %s)".formatted(literal.get(), literal.get(), literal.get());
                    case 2 -> " BETWEEN %s AND %s".formatted(literal.get(), literal.get());
                    case 3 ->
                        type.equals("VARCHAR")
                                ? " LIKE "
                                        + List.of("'k1%'", "'%z'", "'_'", "'k_2%3'")
                                                .get(random.nextInt(4))
                                : " = " + literal.get();
                    default ->
                        List.of(" = ", " <> ", " < ", " <= ", " > ", " >= ").get(random.nextInt(6)) + literal.get();
                };
    }
}
