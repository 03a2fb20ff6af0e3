package io.parquetfileset.sandbox;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** An empty folder that no other process is given until this is closed, or this process ends. */
record Workspace(Path folder, FileChannel lock) implements Closeable {
    /** {@code name}, or while that is in use, {@code name-2} and so on. */
    static Workspace claim(Path parent, String name) throws IOException {
        for (int number = 1; ; number++) {
            String free = number == 1 ? name : name + "-" + number;
            FileChannel lock = FileChannel.open(
                    Files.createDirectories(parent).resolve(free + ".lock"),
                    StandardOpenOption.CREATE,
                    StandardOpenOption.WRITE);
            try {
                if (lock.tryLock() != null) {
                    return new Workspace(Project.fresh(parent.resolve(free)), lock);
                }
            } catch (OverlappingFileLockException ignored) {
                // This process has it.
            }
            lock.close();
        }
    }

    @Override
    public void close() throws IOException {
        lock.close();
    }
}
