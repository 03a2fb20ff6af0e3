package io.parquetfileset.table;

import io.parquetfileset.storage.ChangedFileException;
import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.FileSource;
import io.parquetfileset.storage.RangeReader;
import io.parquetfileset.storage.Storage;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import org.jspecify.annotations.Nullable;

/**
 * Tells a file that cannot be read from a store that is down. A fault is the file's own only if another file can be
 * read between two tries; otherwise it is a {@link StoreUnavailableException}.
 *
 * @param witness another file of the run, if there is one
 */
record WitnessedSource(FileSource source, @Nullable DataFile witness) implements FileSource {
    private interface Call<T> {
        T run() throws IOException;
    }

    @Override
    public String describe(String path) {
        return source.describe(path);
    }

    @Override
    public String adviceOnOtherFormats() {
        return source.adviceOnOtherFormats();
    }

    @Override
    public boolean remote() {
        return source.remote();
    }

    @Override
    public RangeReader open(Entry file) throws IOException {
        RangeReader reader = judged(file, () -> new KeptFiles(source).open(file));
        return new RangeReader() {
            @Override
            public void read(long position, byte[] into, int offset, int length) throws IOException {
                judged(file, () -> {
                    reader.read(position, into, offset, length);
                    return into;
                });
            }

            @Override
            public void close() throws IOException {
                reader.close();
            }
        };
    }

    private <T> T judged(Entry file, Call<T> call) throws IOException {
        try {
            return call.run();
        } catch (NoSuchFileException | ChangedFileException | EOFException answer) {
            throw answer;
        } catch (IOException e) {
            if (witness == null ? !(e instanceof AccessDeniedException && isListed(file)) : !isReadable(witness)) {
                throw new StoreUnavailableException(describe(file.path()), e);
            }
            return call.run();
        }
    }

    private boolean isListed(Entry file) {
        try {
            return source instanceof Storage storage && storage.stat(file.path()) != null;
        } catch (IOException e) {
            return false;
        }
    }

    private static boolean isReadable(DataFile file) {
        try (RangeReader reader = file.source().open(file.entry())) {
            reader.read(0, new byte[1], 0, 1);
            return true;
        } catch (NoSuchFileException | ChangedFileException answer) {
            return true;
        } catch (IOException e) {
            return e instanceof AccessDeniedException
                    && new WitnessedSource(file.source(), null).isListed(file.entry());
        }
    }
}
