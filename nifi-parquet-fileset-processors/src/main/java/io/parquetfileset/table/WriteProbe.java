package io.parquetfileset.table;

import io.parquetfileset.storage.Storage;
import io.parquetfileset.tasks.SpillFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.UUID;

/** Tries what a commit needs of a folder, with hidden files that it removes again. */
public final class WriteProbe {
    private WriteProbe() {}

    /** Returns what was found to work. */
    public static String run(Storage target, Path spillDirectory) throws IOException {
        // A folder that does not exist yet is not made for this; what matters then is the one that it would be made in.
        Storage folder = target;
        while (!folder.remote() && folder.stat("") == null && folder.parent() instanceof Storage parent) {
            folder = parent;
        }
        String name = ".fileset-verify-" + UUID.randomUUID();
        try {
            folder.writeText(name, "");
            try {
                folder.moveIfAbsent(name, name + ".moved");
            } catch (IOException | UnsupportedOperationException e) {
                throw new IOException("It must allow hard links, renames or conditional writes", e);
            } finally {
                folder.delete(name);
                folder.delete(name + ".moved");
            }
        } catch (IOException e) {
            throw new IOException("Cannot write to [%s]".formatted(target.describe("")), e);
        }
        try (SpillFile spill = new SpillFile(spillDirectory)) {
            spill.append(new byte[1], 1);
        }
        return "A file can be created, published and deleted, and rows can spill to [%s].".formatted(spillDirectory);
    }
}
