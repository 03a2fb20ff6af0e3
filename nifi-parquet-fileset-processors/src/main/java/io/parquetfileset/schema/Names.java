package io.parquetfileset.schema;

import io.parquetfileset.schema.ColumnType.StructType;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Finds columns by the names that users type: exactly, else in any letter case where that is unambiguous. */
public final class Names {
    private static final int ABSENT = -1;
    private static final int AMBIGUOUS = -2;
    private final List<String> names;
    private final Map<String, Integer> exact = new HashMap<>();
    private final Map<String, Integer> folded = new HashMap<>();

    public Names(List<String> names) {
        this.names = names;
        for (int i = 0; i < names.size(); i++) {
            exact.put(names.get(i), i);
            folded.merge(fold(names.get(i)), i, (first, second) -> AMBIGUOUS);
        }
    }

    public Names(StructType schema) {
        this(schema.names());
    }

    /** The index of exactly this name, or a negative number. */
    public int exactly(String name) {
        return exact.getOrDefault(name, ABSENT);
    }

    /** As {@link #find}, for one of {@code others}: another spelling counts only if they have no second one themselves. */
    public int counterpart(String name, Names others) {
        int index = find(name);
        boolean unrivalled = index < 0
                || names.get(index).equals(name)
                || others.folded.getOrDefault(fold(name), ABSENT) != AMBIGUOUS;
        return unrivalled ? index : ABSENT;
    }

    /** The index of the name, or a negative number where it is absent or ambiguous. */
    public int find(String name) {
        Integer index = exact.get(name);
        return index != null ? index : folded.getOrDefault(fold(name), ABSENT);
    }

    /** The index of a name that must exist; {@code setting} says where the user wrote it. */
    public int require(String name, String setting) {
        int index = find(name);
        if (index >= 0) {
            return index;
        }
        List<String> closest = names.stream()
                .sorted(Comparator.comparingInt(other -> distance(fold(name), fold(other))))
                .limit(3)
                .toList();
        throw new FileSetException(
                index == AMBIGUOUS
                        ? "Column [%s] in %s is ambiguous. Spell it in its exact letter case: %s."
                                .formatted(
                                        name,
                                        setting,
                                        names.stream()
                                                .filter(other -> fold(other).equals(fold(name)))
                                                .toList())
                        : "Column [%s] in %s does not exist. The closest names are %s."
                                .formatted(name, setting, closest));
    }

    public static String fold(String name) {
        return name.toLowerCase(Locale.ROOT);
    }

    /** Splits a comma-separated list of names; a name in double quotes may hold commas and outer spaces. */
    public static List<String> split(String list) {
        List<String> names = new ArrayList<>();
        Matcher item = Pattern.compile("\\G\\s*+(?:\"((?:[^\"]++|\"\")*+)\"\\s*+|([^,]++))(?:,|\\z)")
                .matcher(list);
        int end = 0;
        while (item.find()) {
            names.add(
                    item.group(1) != null
                            ? item.group(1).replace("\"\"", "\"")
                            : item.group(2).strip());
            end = item.end();
        }
        if (!list.substring(end).isBlank()) {
            throw new FileSetException(
                    "The list [%s] has an empty name in it. Remove the extra comma.".formatted(list));
        }
        return names;
    }

    private static int distance(String a, String b) {
        int[] costs = IntStream.rangeClosed(0, b.length()).toArray();
        for (int i = 1; i <= a.length(); i++) {
            int diagonal = costs[0]++;
            for (int j = 1; j <= b.length(); j++) {
                int replace = diagonal + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
                diagonal = costs[j];
                costs[j] = Math.min(replace, 1 + Math.min(costs[j], costs[j - 1]));
            }
        }
        return costs[b.length()];
    }
}
