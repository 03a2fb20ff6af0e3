package io.parquetfileset.lake;

import static java.util.Objects.requireNonNull;

import io.delta.kernel.defaults.engine.fileio.FileIO;
import io.delta.kernel.defaults.engine.fileio.InputFile;
import io.delta.kernel.defaults.engine.fileio.OutputFile;
import io.delta.kernel.defaults.engine.fileio.SeekableInputStream;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.utils.CloseableIterator;
import io.delta.kernel.utils.FileStatus;
import io.parquetfileset.storage.Entry;
import java.io.EOFException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.Comparator;
import java.util.Optional;

/** Delta Kernel's way to a table's log. It is told of a made-up location, since it takes real ones for encoded URIs. */
record DeltaFiles(TableFiles files) implements FileIO {
    static final String HOME = "delta://table/root";

    private String pathOf(String location) {
        return requireNonNull(TableFiles.below(HOME, location), location);
    }

    private static FileStatus statusOf(Entry file) {
        return FileStatus.of(HOME + "/" + file.path(), file.size(), file.modified());
    }

    @Override
    public CloseableIterator<FileStatus> listFrom(String location) throws IOException {
        String first = pathOf(location);
        return Utils.toCloseableIterator(
                files.root().list(Entry.parentOf(first), name -> name.compareTo(Entry.nameOf(first)) >= 0).stream()
                        .filter(entry -> !entry.folder())
                        .sorted(Comparator.comparing(Entry::path))
                        .map(DeltaFiles::statusOf)
                        .iterator());
    }

    @Override
    public FileStatus getFileStatus(String location) throws IOException {
        if (files.root().stat(pathOf(location)) instanceof Entry file) {
            return statusOf(file);
        }
        throw new FileNotFoundException(files.describe(pathOf(location)));
    }

    @Override
    public String resolvePath(String location) {
        return location;
    }

    @Override
    public InputFile newInputFile(String location, long size) {
        return new InputFile() {
            @Override
            public long length() throws IOException {
                return open(location, size).size();
            }

            @Override
            public String path() {
                return location;
            }

            @Override
            public SeekableInputStream newStream() throws IOException {
                return new Content(open(location, size));
            }
        };
    }

    /** Only the sizes of the log's entries can be believed: for a deletion vector, it is that of one part of the file. */
    private SeekingStream open(String location, long size) throws IOException {
        try {
            return files.stream(HOME, location, location.matches(".*/_delta_log/\\d{20}\\.json") ? size : 0);
        } catch (NoSuchFileException e) {
            throw new FileNotFoundException(e.getMessage());
        }
    }

    private static final class Content extends SeekableInputStream {
        private final SeekingStream in;

        Content(SeekingStream in) {
            this.in = in;
        }

        @Override
        public long getPos() {
            return in.position;
        }

        @Override
        public void seek(long position) {
            in.position = position;
        }

        @Override
        public void readFully(byte[] into, int offset, int length) throws IOException {
            if (in.readNBytes(into, offset, length) < length) {
                throw new EOFException();
            }
        }

        @Override
        public int read() throws IOException {
            return in.read();
        }

        @Override
        public int read(byte[] into, int offset, int length) throws IOException {
            return in.read(into, offset, length);
        }

        @Override
        public void close() throws IOException {
            in.close();
        }
    }

    @Override
    public Optional<String> getConf(String name) {
        return Optional.empty();
    }

    @Override
    public boolean mkdirs(String location) {
        throw new UnsupportedOperationException("Tables are only read");
    }

    @Override
    public OutputFile newOutputFile(String location) {
        throw new UnsupportedOperationException("Tables are only read");
    }

    @Override
    public boolean delete(String location) {
        throw new UnsupportedOperationException("Tables are only read");
    }

    @Override
    public void copyFileAtomically(String from, String to, boolean overwrite) {
        throw new UnsupportedOperationException("Tables are only read");
    }
}
