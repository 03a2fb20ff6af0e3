package io.parquetfileset.rows;

import io.parquetfileset.schema.Column;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.DecimalType;
import io.parquetfileset.schema.ColumnType.IntType;
import io.parquetfileset.schema.ColumnType.ListType;
import io.parquetfileset.schema.ColumnType.MapType;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.ColumnType.TextType;
import io.parquetfileset.schema.ColumnType.TimeType;
import io.parquetfileset.schema.ColumnType.TimestampType;
import io.parquetfileset.schema.ColumnType.UuidType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Resolution;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the text of Column Types: names with our types, or SQL's. */
final class TypeParser {
    private static final int MAX_DEPTH = 50;
    private static final Pattern TOKEN =
            Pattern.compile("\"(?:[^\"]++|\"\")*+\"|'(?:[^']++|'')*+'|[^\\s,()<>\\[\\]:\"']++|\\S");

    private final List<String> tokens;
    private final Resolution unit;
    private final Map<String, TimeFormat> formats = new HashMap<>();
    private int at;

    TypeParser(String text, Resolution unit) {
        this.unit = unit;
        tokens = TOKEN.matcher(text)
                .results()
                .map(java.util.regex.MatchResult::group)
                .toList();
    }

    DeclaredTypes columns() {
        StructType columns = fields(0);
        if (at < tokens.size()) {
            throw unexpected("a comma");
        }
        return new DeclaredTypes(columns, formats);
    }

    private StructType fields(int depth) {
        List<Column> fields = new ArrayList<>();
        Set<String> names = new HashSet<>();
        do {
            if (!peek().matches("(?s)\".+\"|[^,()<>\\[\\]:\"']+")) {
                throw unexpected("a column's name");
            }
            String name = unquoted(tokens.get(at++), "\"");
            if (!names.add(name)) {
                throw new FileSetException("Column Types names [%s] twice.".formatted(name));
            }
            take(":");
            fields.add(new Column(name, type(depth)));
            if (depth == 0 && Moments.isTemporal(fields.getLast().type()) && format() instanceof TimeFormat format) {
                formats.put(name, format);
            }
        } while (take(","));
        return new StructType(fields);
    }

    private static String unquoted(String token, String quote) {
        return token.startsWith(quote) ? token.substring(1, token.length() - 1).replace(quote + quote, quote) : token;
    }

    private @Nullable TimeFormat format() {
        if (peek().startsWith("'") && peek().length() > 1) {
            return new TimeFormat.Spelled(unquoted(tokens.get(at++), "'"));
        }
        return Arrays.stream(TimeFormat.Epoch.values())
                .filter(epoch -> take(epoch.name()))
                .findFirst()
                .orElse(null);
    }

    private ColumnType type(int depth) {
        ColumnType type = named(depth);
        for (int deeper = depth + 1; take("["); deeper++) {
            requireShallow(deeper);
            expect("]");
            type = new ListType(type);
        }
        return type;
    }

    private static void requireShallow(int depth) {
        if (depth > MAX_DEPTH) {
            throw new FileSetException(
                    "Column Types is nested deeper than the limit of %d levels.".formatted(MAX_DEPTH));
        }
    }

    private ColumnType named(int depth) {
        requireShallow(depth);
        String name = peek().toUpperCase(Locale.ROOT);
        at++;
        return switch (name) {
            case "STRING", "VARCHAR", "NVARCHAR", "CHAR", "TEXT" -> {
                if (take("(")) {
                    number();
                    expect(")");
                }
                yield ColumnType.STRING;
            }
            case "JSON" -> new TextType(name);
            case "BOOLEAN", "BOOL" -> ColumnType.BOOLEAN;
            case "INT8", "TINYINT" -> new IntType(8, true);
            case "INT16", "SMALLINT" -> new IntType(16, true);
            case "INT32", "INT", "INTEGER" -> ColumnType.INT32;
            case "INT64", "BIGINT", "LONG" -> ColumnType.INT64;
            case "UINT8", "UINT16", "UINT32", "UINT64" -> new IntType(Integer.parseInt(name.substring(4)), false);
            case "FLOAT", "REAL" -> ColumnType.FLOAT;
            case "DOUBLE" -> {
                take("PRECISION");
                yield ColumnType.DOUBLE;
            }
            case "DECIMAL", "NUMERIC" -> {
                expect("(");
                yield closedBy(")", new DecimalType(number(), take(",") ? number() : 0));
            }
            case "DATE" -> ColumnType.DATE;
            case "TIME", "LOCAL_TIME" -> new TimeType(resolution(Resolution.MICROS, false), false);
            case "TIMESTAMP", "TIMESTAMPTZ" -> timestamp(true);
            case "LOCAL_TIMESTAMP", "TIMESTAMP_NTZ", "DATETIME" -> timestamp(false);
            case "UUID" -> new UuidType();
            case "BINARY", "VARBINARY", "BLOB" -> ColumnType.BINARY;
            case "LIST", "ARRAY" -> {
                expect("<");
                yield closedBy(">", new ListType(type(depth + 1)));
            }
            case "MAP" -> {
                expect("<");
                yield closedBy(">", new MapType(closedBy(",", type(depth + 1)), type(depth + 1)));
            }
            case "STRUCT" -> {
                expect("<");
                yield closedBy(">", fields(depth + 1));
            }
            default -> {
                at--;
                throw unexpected("a type such as STRING, INT64, DOUBLE, DECIMAL(12,2), DATE or TIMESTAMP");
            }
        };
    }

    private ColumnType timestamp(boolean instantByName) {
        Resolution given = resolution(unit, true);
        boolean without = take("WITHOUT");
        boolean with = !without && take("WITH");
        if (with || without) {
            expect("TIME");
            expect("ZONE");
        }
        boolean instant = with || (instantByName && !without);
        // INT96 holds only instants.
        return new TimestampType(given == Resolution.INT96 && !instant ? Resolution.MICROS : given, instant);
    }

    /** By name, or by the digits of its fraction. */
    private Resolution resolution(Resolution otherwise, boolean mayBeInt96) {
        if (!take("(")) {
            return otherwise;
        }
        for (Resolution each : Resolution.values()) {
            if ((mayBeInt96 || each != Resolution.INT96) && take(each.name())) {
                return closedBy(")", each);
            }
        }
        int digits = closedBy(")", number());
        return digits <= 3 ? Resolution.MILLIS : digits <= 6 ? Resolution.MICROS : Resolution.NANOS;
    }

    private int number() {
        if (!peek().matches("\\d{1,9}")) {
            throw unexpected("a number");
        }
        return Integer.parseInt(tokens.get(at++));
    }

    private <T> T closedBy(String token, T result) {
        expect(token);
        return result;
    }

    private String peek() {
        return at < tokens.size() ? tokens.get(at) : "";
    }

    private boolean take(String token) {
        boolean there = peek().equalsIgnoreCase(token);
        at += there ? 1 : 0;
        return there;
    }

    private void expect(String token) {
        if (!take(token)) {
            throw unexpected(token);
        }
    }

    private FileSetException unexpected(String wanted) {
        return new FileSetException(
                "Column Types needs %s after [%s], but %s. A name with blanks goes in double quotes."
                        .formatted(
                                wanted,
                                String.join(" ", tokens.subList(Math.max(0, at - 3), at)),
                                peek().isEmpty() ? "ends" : "has [" + peek() + "]"));
    }
}
