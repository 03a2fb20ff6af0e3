package io.parquetfileset.lake;

import io.parquetfileset.pattern.FileNames;
import io.parquetfileset.pattern.PathFacts;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.storage.Access;
import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.FileSource;
import io.parquetfileset.storage.RangeReader;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.storage.Stores;
import io.parquetfileset.table.DataFile;
import io.parquetfileset.table.Overlay;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import org.jspecify.annotations.Nullable;

/**
 * The files that a table's metadata names. They never change, so each is known by its size alone.
 *
 * @param outside how other folders are reached; null if the table may name only files in its own
 */
record TableFiles(Storage root, @Nullable Access outside) implements FileSource {
    /** Tables spell one place in several ways. */
    private static String plain(String location) {
        return location.replaceFirst("^s3[an]:", "s3:")
                .replaceFirst("^file:(//[^/]*)?/+", "/")
                .replaceFirst("/+$", "");
    }

    /** The path of a location below a folder; null if it lies elsewhere. */
    static @Nullable String below(String folder, String location) {
        String prefix = folder.endsWith("/") ? folder : folder + "/";
        if (location.startsWith(prefix)) {
            return location.substring(prefix.length());
        }
        return plain(location).startsWith(plain(folder) + "/")
                ? plain(location).substring(plain(folder).length() + 1)
                : null;
    }

    /** {@code home} is where the table's metadata takes it to lie, which for a copy is not so. */
    DataFile locate(
            String home, String location, long size, long modified, PathFacts facts, @Nullable Overlay overlay) {
        String path = below(home, location) instanceof String own ? own : below(describe(""), location);
        if (path != null) {
            return new DataFile(
                    this,
                    new Entry(
                            FileNames.relative(path.replaceFirst("^/+", ""), "The table's file"),
                            false,
                            size,
                            modified),
                    facts,
                    null,
                    overlay);
        }
        if (outside == null) {
            throw new FileSetException(
                    "The table [%s] names [%s], which lies outside its folder. Read it through its catalog."
                            .formatted(describe(""), location));
        }
        return new DataFile(
                new TableFiles(Stores.at(Entry.parentOf(location), outside), null),
                new Entry(Entry.nameOf(location), false, size, modified),
                facts,
                null,
                overlay);
    }

    /** A file of the table's metadata, whose size is looked up where it is not known. */
    SeekingStream stream(String home, String location, long size) throws IOException {
        DataFile file = locate(home, location, size, 0, PathFacts.NONE, null);
        TableFiles source = (TableFiles) file.source();
        Entry entry = size > 0 ? file.entry() : source.root.stat(file.entry().path());
        if (entry == null) {
            throw new NoSuchFileException(file.uri());
        }
        return new SeekingStream(source, entry);
    }

    @Override
    public String describe(String path) {
        return root.describe(path);
    }

    @Override
    public String adviceOnOtherFormats() {
        return "Only a table's Parquet files can be read.";
    }

    @Override
    public boolean remote() {
        return root.remote();
    }

    @Override
    public int parallelism(int threads) {
        return root.parallelism(threads);
    }

    @Override
    public RangeReader open(Entry file) throws IOException {
        return root.open(file.ofAnyTime());
    }
}
