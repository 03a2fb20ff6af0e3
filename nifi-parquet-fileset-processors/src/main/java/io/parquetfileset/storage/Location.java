package io.parquetfileset.storage;

import static java.util.Objects.requireNonNullElse;

import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Names;
import java.io.File;
import java.net.URL;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A URL, taken literally: nothing in its path is an escape or a pattern. {@code path} has no slash at either end. */
public record Location(String scheme, String authority, String path) {
    private static final Pattern URL = Pattern.compile("(?s)([a-zA-Z][a-zA-Z0-9+.-]+)://([^/]*)(.*)");

    private static final Pattern MISTYPED_URL = Pattern.compile(
            "(?i)[\"'\\s]*(?:([a-z][a-z0-9+.-]+):[/\\\\]+|(file|hdfs|s?webhdfs|s3[an]?|wasbs?|abfss?|adl)(?::|;?//))");

    /** Null for a plain path. */
    static @Nullable Location parse(String text) {
        Matcher parts = URL.matcher(text.replaceFirst("(?i)^(file|hdfs|s?webhdfs):/(?!/)", "$1:///"));
        if (!parts.matches()) {
            requirePlainPath(text);
            return null;
        }
        if (parts.group(2).matches(".*:.*@.*")
                || (parts.group(2).matches("[^\\[]*:(?!\\d+$).*")
                        && parts.group(3).contains("@"))
                || text.matches("(?s).*[?&]sig=.*")) {
            throw new FileSetException(
                    "The location holds a secret. Put that in Storage Credentials or SAS URI, where it stays hidden.");
        }
        List<String> names = Arrays.stream(parts.group(3).split("/"))
                .filter(name -> !name.isEmpty() && !name.equals("."))
                .toList();
        if (names.contains("..")) {
            throw new FileSetException("The location [%s] has [..] in it. Name the folder directly.".formatted(text));
        }
        return new Location(parts.group(1).toLowerCase(Locale.ROOT), parts.group(2), String.join("/", names));
    }

    /** What was meant for another place must not become a folder of that name in NiFi's own. */
    private static void requirePlainPath(String text) {
        Matcher scheme = MISTYPED_URL.matcher(text);
        if (scheme.lookingAt()) {
            throw new FileSetException(
                    "The location starts with [%s], but is not a URL. Start it with [%s://], or a local folder of that name with [./]."
                            .formatted(
                                    scheme.group(), Names.fold(requireNonNullElse(scheme.group(1), scheme.group(2)))));
        }
        if (text.matches("(?s)(~[/\\\\]|~$|[\"'\\s]).*")
                || (File.separatorChar == '/' && text.matches("(?s)(\\p{Alpha}:[/\\\\]|\\\\\\\\).*"))) {
            throw new FileSetException(
                    "The location [%s] is not a path on this system. Give the whole path, without quotes or blanks before it."
                            .formatted(text));
        }
    }

    public @Nullable Location parent() {
        return path.isEmpty() ? null : new Location(scheme, authority, Entry.parentOf(path));
    }

    public Location below(String relative) {
        return new Location(scheme, authority, resolve(relative));
    }

    /** Without a container before it or a port after it. */
    public String host() {
        return authority
                .substring(authority.indexOf('@') + 1)
                .replaceFirst(":\\d+$", "")
                .toLowerCase(Locale.ROOT);
    }

    /** Such names never leave the machine, so plain HTTP is safe for them alone. */
    public boolean loopback() {
        return host().endsWith(".localhost") || host().equals("localhost") || host().equals("127.0.0.1");
    }

    public Location root() {
        return new Location(scheme, authority, "");
    }

    public String resolve(String relative) {
        return Entry.join(path, relative);
    }

    public String describe(String relative) {
        return Entry.join(scheme + "://" + authority, resolve(relative));
    }
}
