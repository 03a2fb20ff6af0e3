package io.parquetfileset.pattern;

import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Names;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Refuses patterns that are well-formed but cannot be what was meant, and says what probably was. */
final class PatternMistakes {
    private static final Pattern EXPRESSION = Pattern.compile("(?<!\\\\)\\$\\{([^}]*)}");
    private static final Pattern LIST_OF_PATTERNS = Pattern.compile("(?<!\\\\),\\s*+(?![^{]*})(?=[^{])");

    private PatternMistakes() {}

    static void inPartitionBy(String pattern) {
        Matcher expression = EXPRESSION.matcher(pattern);
        if (expression.find()) {
            throw meant(
                    pattern,
                    "has an expression, which is not evaluated here. Columns go in plain braces, and attributes in Directory",
                    expression.replaceAll("{$1}"));
        }
        if (pattern.indexOf('{') < 0) {
            throw meant(
                    pattern,
                    "names no column, so all rows would share one folder. A fixed folder belongs in Directory",
                    pattern.contains("=")
                            ? pattern.replaceAll("\\s*=\\s*([^/,]+)", "={$1}").replaceAll(",\\s*", "/")
                            : pattern.replace("/", ", "));
        }
        Matcher comma = LIST_OF_PATTERNS.matcher(pattern);
        if (comma.find()) {
            throw meant(
                    pattern,
                    "mixes a pattern with a list. A pattern has / between its folders",
                    comma.replaceAll("/").replaceAll("(?<![^/])([^/{}=]+)(?![^/])", "$1={$1}"));
        }
    }

    private static FileSetException meant(String pattern, String fault, String guess) {
        return new FileSetException("Partition By [%s] %s. Did you mean [%s]?".formatted(pattern, fault, guess));
    }

    /** Months and minutes differ only in letter case. {@code tokens} are those of a whole path. */
    static void inDateParts(List<? extends Token> tokens) {
        Map<String, String> letters = new LinkedHashMap<>();
        for (Token token : tokens) {
            if (token instanceof Token.Dated dated) {
                letters.merge(Names.fold(dated.column()), dated.parts().letters(), (a, b) -> a + " " + b);
            }
        }
        letters.forEach((column, parts) -> {
            if (parts.contains("m") && !parts.contains("H")) {
                throw new FileSetException(
                        "The date parts of [%s] have minutes (mm) without hours (HH). Did you mean MM, the month?"
                                .formatted(column));
            }
            if (parts.matches(".*y ?m.*")) {
                throw new FileSetException(
                        "The date parts of [%s] have minutes (mm) after the year. Did you mean MM, the month?"
                                .formatted(column));
            }
            if (parts.matches(".*M.*HM.*")) {
                throw new FileSetException(
                        "The date parts of [%s] have the month (MM) after the hour. Did you mean mm, the minutes?"
                                .formatted(column));
            }
        });
    }
}
