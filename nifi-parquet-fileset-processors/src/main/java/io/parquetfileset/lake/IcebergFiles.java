package io.parquetfileset.lake;

import static java.util.Objects.requireNonNullElse;

import io.parquetfileset.schema.FileSetException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.SeekableInputStream;
import org.jspecify.annotations.Nullable;

/** Iceberg's way to a table's metadata. {@code home} is where that metadata takes the table to lie. */
record IcebergFiles(TableFiles files, String home) implements FileIO {
    @Override
    public InputFile newInputFile(String location) {
        return new InputFile() {
            private @Nullable Long size;

            private SeekingStream open() {
                try {
                    SeekingStream in = files.stream(home, location, requireNonNullElse(size, 0L));
                    size = in.size();
                    return in;
                } catch (IOException e) {
                    throw new FileSetException(
                            e instanceof NoSuchFileException
                                    ? "A file of its metadata is gone"
                                    : "Its metadata cannot be read",
                            e);
                }
            }

            @Override
            public long getLength() {
                return open().size();
            }

            @Override
            public SeekableInputStream newStream() {
                return new Content(open());
            }

            @Override
            public String location() {
                return location;
            }

            @Override
            public boolean exists() {
                return getLength() >= 0;
            }
        };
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
    public OutputFile newOutputFile(String location) {
        throw new UnsupportedOperationException("Tables are only read");
    }

    @Override
    public void deleteFile(String location) {
        throw new UnsupportedOperationException("Tables are only read");
    }
}
