package io.parquetfileset.catalog;

import static java.util.stream.Collectors.joining;

import io.parquetfileset.schema.Column;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.BinaryType;
import io.parquetfileset.schema.ColumnType.BoolType;
import io.parquetfileset.schema.ColumnType.DateType;
import io.parquetfileset.schema.ColumnType.DecimalType;
import io.parquetfileset.schema.ColumnType.FloatType;
import io.parquetfileset.schema.ColumnType.IntType;
import io.parquetfileset.schema.ColumnType.ListType;
import io.parquetfileset.schema.ColumnType.MapType;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.ColumnType.TimestampType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Names;
import io.parquetfileset.schema.Resolution;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Hive's names for types. */
public final class HiveTypes {
    private static final Pattern TOKEN = Pattern.compile("`[^`]*`|[^<>(),:\\s][^<>(),:]*|[<>(),:]");
    private final String text;
    private final Iterator<String> tokens;
    private String next = "";

    private HiveTypes(String text) {
        this.text = text;
        tokens = TOKEN.matcher(text)
                .results()
                .map(token -> token.group().strip())
                .iterator();
        take();
    }

    static ColumnType parse(String text) {
        return new HiveTypes(text).type();
    }

    private String take() {
        String taken = next;
        next = tokens.hasNext() ? tokens.next() : "";
        return taken;
    }

    /** The items between the next pair of brackets, if there is one. */
    private <T> List<T> arguments(Supplier<T> item) {
        List<T> items = new ArrayList<>();
        if (next.equals("<") || next.equals("(")) {
            do {
                take();
                items.add(item.get());
            } while (next.equals(","));
            take();
        }
        return items;
    }

    private ColumnType type() {
        return switch (Names.fold(take())) {
            case "boolean" -> ColumnType.BOOLEAN;
            case "tinyint" -> new IntType(8, true);
            case "smallint" -> new IntType(16, true);
            case "int", "integer" -> ColumnType.INT32;
            case "bigint" -> ColumnType.INT64;
            case "float" -> ColumnType.FLOAT;
            case "double", "double precision" -> ColumnType.DOUBLE;
            case "string", "varchar", "char" -> {
                arguments(this::take);
                yield ColumnType.STRING;
            }
            case "binary" -> ColumnType.BINARY;
            case "date" -> ColumnType.DATE;
            case "timestamp", "timestamp with local time zone" -> new TimestampType(Resolution.INT96, true);
            case "decimal", "numeric" -> {
                List<Integer> digits = arguments(() -> Integer.valueOf(take()));
                yield new DecimalType(
                        digits.isEmpty() ? 10 : digits.getFirst(), digits.size() < 2 ? 0 : digits.getLast());
            }
            case "array" -> new ListType(arguments(this::type).getFirst());
            case "map" -> {
                List<ColumnType> pair = arguments(this::type);
                yield new MapType(pair.getFirst(), pair.getLast());
            }
            case "struct" ->
                new StructType(arguments(() -> {
                    String name = take().replace("`", "");
                    take();
                    return new Column(name, type());
                }));
            default ->
                throw new FileSetException(
                        "The table has a column of type [%s], which Parquet cannot hold.".formatted(text));
        };
    }

    /** The nearest type that holds every value; text where Hive has none. */
    static String name(ColumnType type, UnaryOperator<String> quote) {
        return switch (type) {
            case BoolType unused -> "boolean";
            case IntType integer ->
                switch (integer.signed() ? integer.bits() : 2 * integer.bits()) {
                    case 8 -> "tinyint";
                    case 16 -> "smallint";
                    case 32 -> "int";
                    case 64 -> "bigint";
                    default -> "decimal(20,0)";
                };
            case FloatType floating -> floating.bits() == 64 ? "double" : "float";
            case DecimalType decimal when decimal.precision() <= 38 -> Names.fold(decimal.toString());
            case BinaryType unused -> "binary";
            case DateType unused -> "date";
            case TimestampType unused -> "timestamp";
            case ListType list -> "array<" + name(list.element(), quote) + ">";
            case MapType map -> "map<" + name(map.key(), quote) + "," + name(map.value(), quote) + ">";
            case StructType struct ->
                struct.columns().stream()
                        .map(column -> quote.apply(column.name()) + ":" + name(column.type(), quote))
                        .collect(joining(",", "struct<", ">"));
            default -> "string";
        };
    }

    /** A CREATE TABLE statement for files of this schema. */
    public static String ddl(String table, StructType schema, List<String> partitionColumns, String location) {
        UnaryOperator<String> quote = name -> "`" + name.replace("`", "``") + "`";
        Map<Boolean, String> columns = schema.columns().stream()
                .collect(Collectors.partitioningBy(
                        column -> partitionColumns.contains(column.name()),
                        Collectors.mapping(
                                column -> quote.apply(column.name()) + " " + name(column.type(), quote),
                                joining(", "))));
        return "CREATE EXTERNAL TABLE %s (%s)%s STORED AS PARQUET LOCATION '%s'"
                .formatted(
                        Arrays.stream(table.split("\\.", 2)).map(quote).collect(joining(".")),
                        columns.get(false),
                        "".equals(columns.get(true)) ? "" : " PARTITIONED BY (" + columns.get(true) + ")",
                        location.replace("\\", "\\\\").replace("'", "\\'"));
    }
}
