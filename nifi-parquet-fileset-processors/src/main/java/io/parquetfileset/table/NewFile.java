package io.parquetfileset.table;

import io.parquetfileset.parquet.FooterReader;
import io.parquetfileset.parquet.ParquetInput;
import io.parquetfileset.parquet.ReadOptions;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.storage.ChangedFileException;
import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.FileSource;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.tasks.MemoryBudgets;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.concurrent.atomic.LongAdder;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A staged file, and where it is to appear. Any number of writers may publish it at once.
 *
 * @param wanted a name that others may want too
 * @param unique used if there is none, or it is taken
 * @param size 0 in a manifest of version 1
 */
public record NewFile(String staged, @Nullable String wanted, String unique, long size, long rows) {
    private static final Pattern COMMIT = Pattern.compile("([0-9a-f]{16})-\\d+\\.staged$");

    public String folder() {
        return Entry.parentOf(unique);
    }

    /** The same file, seen from a folder further up. */
    NewFile under(String prefix) {
        return new NewFile(
                Entry.join(prefix, staged),
                wanted == null ? null : Entry.join(prefix, wanted),
                Entry.join(prefix, unique),
                size,
                rows);
    }

    /** Under its unique name. Its time is not known. */
    Entry entry() {
        return new Entry(unique, false, size, 0);
    }

    Stream<@Nullable String> paths() {
        return Stream.of(staged, wanted, unique);
    }

    /**
     * Afterwards the staged file is gone. Returns the name that this call gave it, or null if there was nothing to move.
     *
     * @param again whether someone may have begun it before
     * @param kept a name is not used again while a replaced file is kept under it, so that a path means one file
     */
    @Nullable
    String publish(Storage storage, boolean again, FreeNames kept) throws IOException {
        try {
            // Where a move is a copy and a delete, a crash can leave both names.
            if (again && storage.has(unique, false)) {
                storage.delete(staged);
                return null;
            }
            if (wanted != null && kept.allow(wanted) && storage.moveIfAbsent(staged, wanted)) {
                return wanted;
            }
            if (wanted != null && storage.stat(wanted) instanceof Entry there && isAt(storage, there)) {
                storage.delete(staged);
                return null;
            }
            storage.move(staged, unique);
            return unique;
        } catch (IOException e) {
            if (storage.has(staged, false)) {
                throw e;
            }
            return null;
        }
    }

    /** Where it has been published, if it is still there and whole. */
    @Nullable
    Entry find(Storage storage) throws IOException {
        if (storage.stat(unique) instanceof Entry file) {
            return size == 0 || file.size() == size ? file : null;
        }
        return wanted != null && storage.stat(wanted) instanceof Entry file && isAt(storage, file) ? file : null;
    }

    /** Of a file under the wanted name: files carry their commit's identifier, and no commit wants one name twice. */
    boolean isAt(FileSource source, Entry file) throws IOException {
        Matcher commit = COMMIT.matcher(staged);
        if (file.folder() || (size > 0 && file.size() != size) || !commit.find()) {
            return false;
        }
        try (ParquetInput input = new ParquetInput(source, file, new LongAdder())) {
            return commit.group(1)
                    .equals(new FooterReader(ReadOptions.DEFAULT, false, MemoryBudgets.SHARED)
                            .read(input)
                            .commit());
        } catch (ErasedFileException erased) {
            return commit.group(1).equals(erased.standIn().commit());
        } catch (NoSuchFileException | ChangedFileException | FileSetException anotherFile) {
            return false;
        }
    }
}
