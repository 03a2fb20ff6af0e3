package io.parquetfileset.storage;

import static java.util.stream.Collectors.joining;

import io.parquetfileset.schema.FileSetException;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** All that decides how a store is reached. Equal values may share a client, and no others do. */
public record Access(
        @Nullable Credentials credentials, @Nullable String impersonatedUser, List<String> hadoopResources) {
    public static final Access NONE = new Access(null, null, List.of());

    public static Access with(Credentials credentials) {
        return new Access(credentials, null, List.of());
    }

    /** The fault with its place and remedy, and without its causes, whose texts may hold secrets. */
    public IOException explain(String where, Throwable fault, String remedy) {
        return explain(where, fault, remedy, credentials == null ? List.of() : credentials.secrets());
    }

    public static IOException explain(String where, Throwable fault, String remedy, List<String> secrets) {
        String text = FileSetException.explain(fault)
                .lines()
                .filter(line -> !line.startsWith("\tat "))
                .limit(4)
                .collect(joining(" "));
        for (String secret : secrets) {
            text = secret.isEmpty() ? text : text.replace(secret, "***");
        }
        return new IOException("[%s]: %s. %s"
                .formatted(where, text.replaceFirst("[. ]+$", ""), remedy)
                .strip());
    }
}
