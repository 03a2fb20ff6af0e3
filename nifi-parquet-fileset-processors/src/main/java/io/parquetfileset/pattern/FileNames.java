package io.parquetfileset.pattern;

import static java.util.stream.Collectors.joining;

import io.parquetfileset.schema.FileSetException;
import java.util.Arrays;
import java.util.regex.Pattern;

/** Which names are not data, and how a name that is taken is told apart. */
public final class FileNames {
    private static final Pattern SUFFIX = Pattern.compile("~[0-9a-f]{16}-\\d+(?=(\\.[^.]*)?$)");

    private static final Pattern GENERATED =
            Pattern.compile("part-[0-9a-f]{16}-\\d+\\.parquet|.*~[0-9a-f]{16}-\\d+(\\.[^.]*)?");

    private FileNames() {}

    public static boolean hidden(String name) {
        return name.startsWith(".")
                || (name.startsWith("_") && name.indexOf('=') < 0)
                || name.endsWith("._COPYING_")
                || name.endsWith("_$folder$");
    }

    /** {@code data.parquet} as {@code data~<commit>-<n>.parquet}, which patterns still match as the plain name. */
    static String withSuffix(String name, String commit, int number) {
        int dot = name.lastIndexOf('.') < 0 ? name.length() : name.lastIndexOf('.');
        return name.substring(0, dot) + "~" + commit + "-" + number + name.substring(dot);
    }

    /** A name that only this file of this commit will have: {@code name} with a suffix or, if that is empty, a generated one. */
    public static String unique(String name, String commit, int number) {
        return name.isEmpty() ? "part-" + commit + "-" + number + ".parquet" : withSuffix(name, commit, number);
    }

    /** Whether it is a name that our writer made up, which no other file will ever have. */
    public static boolean isUnique(String name) {
        return name.startsWith("part-")
                ? GENERATED.matcher(name).matches()
                : !withoutSuffix(name).equals(name);
    }

    public static String withoutSuffix(String name) {
        return name.indexOf('~') < 0 ? name : SUFFIX.matcher(name).replaceFirst("");
    }

    /** A path that a user gave, checked to stay below the folder that it is relative to. */
    public static String relative(String path, String setting) {
        if (path.startsWith("/")
                || path.matches("(?s)\\p{Alpha}[\\w+.-]*:[/\\\\].*")
                || Arrays.asList(path.split("[/\\\\]", -1)).contains("..")) {
            throw new FileSetException(
                    "%s [%s] must be a relative path that stays inside Directory.".formatted(setting, path));
        }
        return Arrays.stream(path.split("/"))
                .filter(name -> !name.isEmpty() && !name.equals("."))
                .collect(joining("/"));
    }
}
