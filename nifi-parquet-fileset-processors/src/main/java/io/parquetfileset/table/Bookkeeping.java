package io.parquetfileset.table;

import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.Storage;
import java.io.IOException;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The folders of {@code _fileset}, which docs/stored-formats.md describes, and what their documents share. */
final class Bookkeeping {
    static final String FOLDER = "_fileset";
    static final String SCHEMA = FOLDER + "/schema";
    static final String STAGING = FOLDER + "/staging";
    static final String PENDING = FOLDER + "/pending";
    static final String DONE = FOLDER + "/done";
    static final String LOG = FOLDER + "/log";
    static final String OPEN = FOLDER + "/open";
    static final String REPLACED = FOLDER + "/replaced";
    static final String EXPIRING = FOLDER + "/expiring";
    static final String LOADS = FOLDER + "/loads";
    static final String WAITING = FOLDER + "/waiting";

    private static final SecureRandom RANDOM = new SecureRandom();
    private static final Pattern LEAVES_THE_FOLDER = Pattern.compile("(?s)(.*[/\\\\])?\\.\\.([/\\\\].*)?|/.*");

    private Bookkeeping() {}

    /** Sixteen hexadecimal digits. */
    static String newId() {
        return HexFormat.of().toHexDigits(RANDOM.nextLong());
    }

    /** The folder's other writers must not be able to send this one outside it. */
    static void requireInside(Stream<@Nullable String> paths, String what) {
        if (paths.anyMatch(
                path -> path != null && LEAVES_THE_FOLDER.matcher(path).matches())) {
            throw new FileSetException(what + " names a path outside its folder.");
        }
    }

    /** The folders of these files, and all above them. */
    static Set<String> foldersAbove(Stream<String> files) {
        Set<String> folders = new TreeSet<>();
        files.forEach(file -> {
            String folder = Entry.parentOf(file);
            while (folders.add(folder)) {
                folder = Entry.parentOf(folder);
            }
        });
        return folders;
    }

    /** By the time that a commit is finished again, someone may have removed a folder of it. */
    static void forcePresent(Storage storage, Set<String> folders) throws IOException {
        List<String> present = new ArrayList<>();
        for (String folder : folders) {
            if (!storage.remote() && storage.has(folder, true)) {
                present.add(folder);
            }
        }
        storage.force(present);
    }

    /** Deletes a folder if it is empty. */
    static void prune(Storage storage, String folder) {
        try {
            storage.delete(folder);
        } catch (IOException ignored) {
            // It is still in use.
        }
    }
}
