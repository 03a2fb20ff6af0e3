package io.parquetfileset.storage;

import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.storage.azure.AzureConnector;
import io.parquetfileset.storage.hadoop.HadoopStorage;
import io.parquetfileset.storage.hdfs.HdfsConnector;
import io.parquetfileset.storage.local.LocalStorage;
import io.parquetfileset.storage.s3.S3Storage;
import java.io.IOException;
import java.util.function.UnaryOperator;

/** Gives the storage for a path or URL. It is only a handle: clients are made on first use, and closed when idle. */
public final class Stores {
    private Stores() {}

    /** Fails for a location that cannot be reached, whatever the credentials are, or without any. Makes no call. */
    public static void check(String text, boolean withCredentials) {
        Location location = Location.parse(text);
        if (location != null && !(withCredentials && location.scheme().matches("s3a?|wasbs?|abfss?|adl"))) {
            at(text, Access.NONE);
        }
    }

    public static Storage at(String text, Access access) {
        Location location = Location.parse(text);
        String scheme = location == null ? "file" : location.scheme();
        if (access.impersonatedUser() != null && !scheme.matches("hdfs|s?webhdfs")) {
            throw new FileSetException(
                    "Impersonated User works only on HDFS, and [%s] would be reached as someone else. Clear it."
                            .formatted(text));
        }
        if (location == null) {
            return new LocalStorage(text);
        }
        return switch (scheme) {
            case "file" -> {
                if (!location.authority().isEmpty() && !location.loopback()) {
                    throw new FileSetException(
                            "[%s] names a host. Write a local folder as file:///folder.".formatted(text));
                }
                yield new LocalStorage(
                        location.path().matches("\\p{Alpha}:/.*") ? location.path() : "/" + location.path());
            }
            case "s3", "s3a" -> new S3Storage(location, access);
            case "hdfs", "webhdfs", "swebhdfs" ->
                new HadoopStorage(location, access, HdfsConnector.of(location, access));
            case "wasb", "wasbs", "abfs", "abfss", "adl" -> {
                Location whole = scheme.equals("adl") && !location.authority().contains(".")
                        ? new Location(scheme, location.authority() + ".azuredatalakestore.net", location.path())
                        : location;
                yield new HadoopStorage(whole, access, AzureConnector.of(whole, access));
            }
            default ->
                throw new FileSetException(
                        "The scheme of [%s] is not one of file, hdfs, webhdfs, s3, s3a, wasb, wasbs, abfs, abfss and adl."
                                .formatted(text));
        };
    }

    /** Whether one described location lies within the other, whichever scheme each was reached by. */
    public static boolean overlap(String a, String b) throws IOException {
        return overlapAsText(withoutLinks(a), withoutLinks(b));
    }

    private static String withoutLinks(String location) throws IOException {
        return location.contains("://")
                ? location
                : new LocalStorage(location).resolved("").describe("");
    }

    private static boolean overlapAsText(String a, String b) {
        UnaryOperator<String> plain = location -> location.replaceFirst("^\\w+://", "")
                .replaceFirst("\\.(blob|dfs)\\.", ".")
                .replaceFirst("^([^/]*):\\d+", "$1")
                .replaceFirst("/*$", "/");
        return plain.apply(a).startsWith(plain.apply(b)) || plain.apply(b).startsWith(plain.apply(a));
    }
}
