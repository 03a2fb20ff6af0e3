package io.parquetfileset.storage;

import io.parquetfileset.schema.FileSetException;
import java.net.URL;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A URL, taken literally: nothing in its path is an escape or a pattern. {@code path} has no slash at either end. */
record Location(String scheme, String authority, String path) {
    private static final Pattern URL = Pattern.compile("(?s)([a-zA-Z][a-zA-Z0-9+.-]+)://([^/]*)(.*)");

    /** Null for a plain path. */
    static @Nullable Location parse(String text) {
        Matcher parts = URL.matcher(text.replaceFirst("^file:/(?!/)", "file:///"));
        if (!parts.matches()) {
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

    /** Without a container before it or a port after it. */
    String host() {
        return authority
                .substring(authority.indexOf('@') + 1)
                .replaceFirst(":\\d+$", "")
                .toLowerCase(Locale.ROOT);
    }

    /** Such names never leave the machine, so plain HTTP is safe for them alone. */
    boolean loopback() {
        return host().endsWith(".localhost") || host().equals("localhost") || host().equals("127.0.0.1");
    }

    Location root() {
        return new Location(scheme, authority, "");
    }

    String resolve(String relative) {
        return Entry.join(path, relative);
    }

    String describe(String relative) {
        return Entry.join(scheme + "://" + authority, resolve(relative));
    }
}
