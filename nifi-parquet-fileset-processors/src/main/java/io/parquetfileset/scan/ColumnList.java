package io.parquetfileset.scan;

import static java.util.stream.Collectors.groupingBy;

import io.parquetfileset.filter.FieldPath;
import io.parquetfileset.schema.Column;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Names;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The text of Columns: columns, fields such as {@code address.city}, either with {@code AS name}, and {@code *}. */
public final class ColumnList {
    private static final String QUOTED = "\"(?:[^\"]++|\"\")*+\"";

    /** A quote counts only where a name can start. */
    private static final Pattern ITEM = Pattern.compile("\\G\\s*+((?:(?<![^\\s.,])" + QUOTED + "|[^,])++)(?:,|\\z)");

    private static final Pattern RENAMED =
            Pattern.compile("(?is)((?:" + QUOTED + "|[^\"])+?)\\s+AS\\s+(" + QUOTED + "|[^\"]+)");
    private static final Pattern STEP = Pattern.compile("\\G\\s*+(" + QUOTED + "|[^.]++)\\s*+(?:\\.|\\z)");

    /** A column of the output, and where its values are. */
    public record Chosen(String name, FieldPath field) {}

    private ColumnList() {}

    /** The items, as they are spelled. */
    public static List<String> split(String list) {
        List<MatchResult> items = ITEM.matcher(list).results().toList();
        if (!list.substring(items.isEmpty() ? 0 : items.getLast().end()).isBlank()) {
            throw new FileSetException(
                    "The list [%s] has an empty name in it. Remove the extra comma.".formatted(list));
        }
        return items.stream().map(item -> item.group(1).strip()).toList();
    }

    /** {@code *} stands for the first {@code own} of the columns. An item that is some column's whole name is that column. */
    public static List<Chosen> resolve(List<String> items, StructType available, int own) {
        Names names = new Names(available);
        Map<String, Chosen> chosen = new LinkedHashMap<>();
        for (String item : items) {
            List<Chosen> meant = item.equals("*")
                    ? IntStream.range(0, own)
                            .mapToObj(column -> new Chosen(
                                    available.name(column),
                                    new FieldPath(
                                            List.of(column), List.of(available.name(column)), available.type(column))))
                            .toList()
                    : List.of(resolve(item, available, names));
            for (Chosen column : meant) {
                if (chosen.putIfAbsent(column.name(), column) instanceof Chosen other && !other.equals(column)) {
                    throw new FileSetException(
                            "Columns gives both [%s] and [%s] the name [%s]. Give one another with AS."
                                    .formatted(other.field(), column.field(), column.name()));
                }
            }
        }
        return List.copyOf(chosen.values());
    }

    private static Chosen resolve(String item, StructType available, Names names) {
        Matcher renamed = RENAMED.matcher(item);
        boolean hasAlias = names.find(item) < 0 && renamed.matches();
        String source = hasAlias ? renamed.group(1) : item;
        List<String> steps = STEP.matcher(source)
                .results()
                .map(step -> unquoted(step.group(1)))
                .toList();
        // A misspelt name with dots in it gets the advice for the whole.
        boolean whole =
                names.find(source) >= 0 || steps.isEmpty() || (steps.size() > 1 && names.find(steps.getFirst()) < 0);
        FieldPath field = FieldPath.resolve(whole ? List.of(source) : steps, available, names, "Columns");
        return new Chosen(hasAlias ? unquoted(renamed.group(2)) : field.names().getLast(), field);
    }

    private static String unquoted(String name) {
        return name.matches(QUOTED) ? name.substring(1, name.length() - 1).replace("\"\"", "\"") : name.strip();
    }

    /** The columns that these lie in, in order of first sight, with just the fields that lead to them. */
    static StructType narrowed(StructType schema, List<FieldPath> fields) {
        return narrowed(schema, fields, 0);
    }

    private static StructType narrowed(StructType struct, List<FieldPath> fields, int depth) {
        List<Column> columns = new ArrayList<>();
        fields.stream()
                .collect(groupingBy(field -> field.indexes().get(depth), LinkedHashMap::new, Collectors.toList()))
                .forEach((index, within) -> columns.add(
                        within.stream().anyMatch(field -> field.indexes().size() == depth + 1)
                                ? struct.columns().get(index)
                                : new Column(
                                        struct.name(index),
                                        narrowed((StructType) struct.type(index), within, depth + 1))));
        return new StructType(columns);
    }

    /** A stored type without the fields that {@code wanted} lacks. A struct keeps one, which shows where it is null. */
    static ColumnType within(ColumnType stored, ColumnType wanted) {
        if (!(stored instanceof StructType have && wanted instanceof StructType want) || stored.equals(wanted)) {
            return stored;
        }
        Names wantedNames = new Names(want);
        List<Column> kept = have.columns().stream()
                .filter(field -> want.names().stream().anyMatch(field.name()::equalsIgnoreCase))
                .map(field -> wantedNames.exactly(field.name()) < 0
                        ? field
                        : new Column(field.name(), within(field.type(), want.type(wantedNames.exactly(field.name())))))
                .toList();
        return new StructType(kept.isEmpty() ? have.columns().subList(0, 1) : kept);
    }
}
