package io.parquetfileset.table;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.tasks.Workers;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Recognises the folders of table formats, whose loose files are not their rows and are not ours to change. */
public final class TableFormats {
    private static final String ICEBERG = "metadata";

    /** By the name of the folder that gives each away. */
    private static final Map<String, String> SIGNS = Map.of(
            "_delta_log",
            "a Delta",
            ".hoodie",
            "a Hudi",
            "_spark_metadata",
            "a Spark streaming",
            ICEBERG,
            "an Iceberg");

    /** Remote folders that were lately found to be plain, since each look takes a request for each sign. */
    private static final Cache<Storage, Boolean> PLAIN = Caffeine.newBuilder()
            .maximumSize(10_000)
            .expireAfterWrite(Duration.ofMinutes(1))
            .executor(Runnable::run)
            .build();

    private TableFormats() {}

    /** The formats that can be read. */
    public enum Format {
        DELTA,
        ICEBERG
    }

    /** Null unless the folder itself is a table of such a format. It may have been plain a moment ago. */
    public static @Nullable Format formatOf(Storage folder) throws IOException {
        try {
            return shows(folder, "", "_delta_log") ? Format.DELTA : shows(folder, "", ICEBERG) ? Format.ICEBERG : null;
        } catch (AccessDeniedException mayStillReadAFile) {
            return null;
        }
    }

    public static boolean isSign(String name) {
        return SIGNS.containsKey(name);
    }

    /** Fails if {@code names}, which were listed in the folder, show it to be a table. */
    public static void requirePlain(Storage storage, String folder, Set<String> names) throws IOException {
        for (String name : names) {
            if (isSign(name)) {
                requireAbsent(storage, folder, name);
            }
        }
    }

    /** Fails if the folder, or any above where it really is, is a table. A folder that is closed to us is none. */
    public static void requirePlain(Storage folder) throws IOException {
        List<Map.Entry<Storage, String>> looks = new ArrayList<>();
        for (Storage above = folder.resolved(""); above != null; above = above.parent()) {
            for (String sign : PLAIN.getIfPresent(above) == null ? SIGNS.keySet() : Set.<String>of()) {
                looks.add(Map.entry(above, sign));
            }
        }
        if (folder.remote() && !looks.isEmpty()) {
            // A store that does not answer fails once, and not for each look in turn.
            folder.stat("");
        }
        Workers.forEach(looks, folder.parallelism(1), look -> {
            try {
                requireAbsent(look.getKey(), "", look.getValue());
            } catch (AccessDeniedException ignored) {
                // Credentials are often limited to one prefix.
            }
        });
        looks.stream().map(Map.Entry::getKey).filter(Storage::remote).forEach(plain -> PLAIN.put(plain, true));
    }

    private static boolean shows(Storage storage, String folder, String sign) throws IOException {
        String path = Entry.join(folder, sign);
        return storage.has(path, true)
                && !(sign.equals(ICEBERG)
                        && storage.names(path).stream()
                                .noneMatch(name -> name.matches(".*\\.metadata\\.json(\\.gz)?")));
    }

    private static void requireAbsent(Storage storage, String folder, String sign) throws IOException {
        if (shows(storage, folder, sign)) {
            throw new FileSetException(
                    "[%s] is %s table, whose loose files include deleted rows or uncommitted ones. %s"
                            .formatted(
                                    storage.describe(folder),
                                    SIGNS.get(sign),
                                    sign.equals(ICEBERG) || sign.equals("_delta_log")
                                            ? "It can only be read, with just that folder as Directory."
                                            : "Use a tool for that format."));
        }
    }
}
