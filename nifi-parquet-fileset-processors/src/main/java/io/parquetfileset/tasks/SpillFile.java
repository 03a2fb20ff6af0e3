package io.parquetfileset.tasks;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.EnumSet;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Scratch space that only its owner can read. It has no name from the moment it is opened (on Windows, it goes when
 * the process does), so not even a crash leaves it behind. Thread-safe.
 */
public final class SpillFile implements Closeable {
    private static final int MAX_TRANSFER = 1 << 20;
    private final Path folder;
    private final FileChannel channel;
    private final AtomicLong end = new AtomicLong();

    public SpillFile(Path folder) throws IOException {
        this.folder = folder;
        try {
            channel = open(folder);
        } catch (IOException e) {
            throw unusable(e);
        }
    }

    private IOException unusable(IOException cause) {
        return new IOException(
                "Cannot spill rows to [%s]. Make room there, or set Spill Directory to another folder"
                        .formatted(folder),
                cause);
    }

    private static FileChannel open(Path folder) throws IOException {
        Path file = Files.createDirectories(folder).resolve("parquet-fileset-" + UUID.randomUUID() + ".spill");
        Set<StandardOpenOption> options = EnumSet.of(
                StandardOpenOption.CREATE_NEW,
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
        boolean posix = file.getFileSystem().supportedFileAttributeViews().contains("posix");
        return posix
                ? FileChannel.open(
                        file,
                        options,
                        PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")))
                : FileChannel.open(file, options);
    }

    public long size() {
        return end.get();
    }

    /** Returns where the bytes start. */
    public long append(byte[] bytes, int length) throws IOException {
        long start = end.getAndAdd(length);
        int done = 0;
        while (done < length) {
            try {
                done += channel.write(
                        ByteBuffer.wrap(bytes, done, Math.min(MAX_TRANSFER, length - done)), start + done);
            } catch (IOException e) {
                throw unusable(e);
            }
        }
        return start;
    }

    public void read(long position, byte[] into, int offset, int length) throws IOException {
        readFully(channel, position, into, offset, length);
    }

    public static void readFully(FileChannel channel, long position, byte[] into, int offset, int length)
            throws IOException {
        int done = 0;
        while (done < length) {
            // NIO copies through a native buffer of the transfer's size, which each thread then keeps.
            int read = channel.read(
                    ByteBuffer.wrap(into, offset + done, Math.min(MAX_TRANSFER, length - done)), position + done);
            if (read < 0) {
                throw new EOFException("The file ends early");
            }
            done += read;
        }
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
