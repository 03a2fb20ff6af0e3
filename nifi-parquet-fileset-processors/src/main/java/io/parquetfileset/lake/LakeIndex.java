package io.parquetfileset.lake;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.parquetfileset.catalog.FileSet;
import io.parquetfileset.catalog.Table;
import io.parquetfileset.filter.RowFilter;
import io.parquetfileset.pattern.PathFacts;
import io.parquetfileset.pattern.PathPattern;
import io.parquetfileset.rows.Texts;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.table.DataFile;
import io.parquetfileset.table.FileIndex;
import io.parquetfileset.table.FileQuery;
import io.parquetfileset.table.Listing;
import io.parquetfileset.table.TableFormats;
import io.parquetfileset.table.TableVersion;
import io.parquetfileset.tasks.StopDeadline;
import io.parquetfileset.tasks.StopSignal;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.Temporal;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One version of a Delta or Iceberg table, whose own library says which files it has. */
public final class LakeIndex implements FileIndex {
    /** Each work unit asks for all files of its version. */
    private static final Cache<List<Object>, Listing> WHOLE = Caffeine.newBuilder()
            .maximumSize(4)
            .softValues()
            .expireAfterAccess(Duration.ofMinutes(1))
            .executor(Runnable::run)
            .build();

    /** What each format does. Its calls may throw its library's own exceptions. */
    interface Format {
        TableVersion version();

        StructType schema();

        Format at(TableVersion version) throws IOException;

        /** As Table Version has it. */
        Format at(long number) throws IOException;

        Format at(Instant time) throws IOException;

        /** Offers at least the files with matching rows. */
        void find(RowFilter filter, ZoneId zone, Selection found) throws IOException;

        /** The commits after that version up to this one, in order. */
        void commitsAfter(long number, Consumer<Commit> action) throws IOException;
    }

    /** {@code changesRows} if it updates or deletes any. A mere rewrite has no files. */
    record Commit(long number, boolean changesRows, List<DataFile> added) {}

    private final TableFiles files;
    private final Format table;
    private final @Nullable Long after;
    private final boolean skipsChanges;

    /** Whether it was asked for by a work unit or a run that goes on. */
    private final boolean pinned;

    private LakeIndex(TableFiles files, Format table, @Nullable Long after, boolean skipsChanges, boolean pinned) {
        this.files = files;
        this.table = table;
        this.after = after;
        this.skipsChanges = skipsChanges;
        this.pinned = pinned;
    }

    /**
     * Null unless the set is such a table.
     *
     * @param version a number, an instant, or nothing for the current one
     * @param skipsChanges whether, among the commits since a version, those that update or delete rows are passed over
     */
    public static @Nullable LakeIndex of(FileSet set, String version, ZoneId zone, boolean skipsChanges)
            throws IOException {
        Table.Lake named = set.table() == null ? null : set.table().lake();
        TableFormats.Format format =
                named != null ? named.format() : set.schema() == null ? TableFormats.formatOf(set.directory()) : null;
        if (format == null) {
            return null;
        }
        TableFiles files = new TableFiles(set.directory(), named == null ? null : set.access());
        Format table = explained(files, () -> {
            Format current = format == TableFormats.Format.DELTA
                    ? DeltaTable.of(files)
                    : IcebergTable.of(files, named == null ? null : named.metadata());
            if (version.isEmpty()) {
                return current;
            }
            if (version.matches("\\d{1,19}")) {
                return current.at(Long.parseLong(version));
            }
            if (Texts.moment(version) instanceof Temporal moment) {
                return current.at(Texts.instant(moment, zone));
            }
            throw new FileSetException(
                    "Table Version [%s] is neither a number nor an instant such as 2027-01-04T10:00:00Z."
                            .formatted(version));
        });
        return new LakeIndex(files, table, null, skipsChanges, false);
    }

    private static <T> T explained(TableFiles files, Callable<T> call) throws IOException {
        try {
            return StopDeadline.remote(call);
        } catch (CancellationException e) {
            throw e;
        } catch (IOException | RuntimeException e) {
            throw new FileSetException("Cannot read the table [%s]".formatted(files.describe("")), e);
        }
    }

    @Override
    public TableVersion version() {
        return table.version().since(after);
    }

    @Override
    public FileIndex at(TableVersion version) throws IOException {
        if (!version.table().equals(table.version().table())) {
            throw new FileSetException("[%s] is another table than the one that this began with. Start afresh."
                    .formatted(files.describe("")));
        }
        Format then = version.since(null).equals(table.version()) ? table : explained(files, () -> table.at(version));
        return new LakeIndex(files, then, version.after(), skipsChanges, true);
    }

    @Override
    public Listing list(FileQuery query) throws IOException {
        List<Object> key = List.of(files, version());
        boolean shared = pinned && after == null && query.filter().keepsAll();
        if (shared && WHOLE.getIfPresent(key) instanceof Listing known) {
            return known;
        }
        ZoneId zone = query.options().zone();
        List<DataFile> found = explained(files, () -> {
            Selection selection = new Selection(query.filter(), schema(), zone);
            if (after == null) {
                table.find(query.filter(), zone, selection);
            } else {
                findAppended(after, selection);
            }
            return selection.sorted();
        });
        Listing listing = new Listing(
                found, Map.of(), List.of(), new Listing.Emptiness(false, "The table has no such rows."), null);
        if (shared) {
            WHOLE.put(key, listing);
        }
        return listing;
    }

    private void findAppended(long number, Selection found) throws IOException {
        if (number != table.version().number()) {
            table.commitsAfter(number, commit -> {
                if (!commit.changesRows()) {
                    commit.added().forEach(found::offer);
                } else if (!skipsChanges) {
                    throw new FileSetException(
                            "Version %d updates or deletes rows, so the appended rows alone no longer tell its story. Set Changed Rows to Skip, or clear this processor's state to read all of it."
                                    .formatted(commit.number()));
                }
            });
        }
    }

    @Override
    public Storage directory() {
        return files.root();
    }

    @Override
    public StructType schema() {
        return table.schema();
    }

    @Override
    public PathPattern pattern() {
        return PathPattern.ALL;
    }

    @Override
    public Map<String, PathFacts> partitions() {
        return Map.of();
    }

    /** The schema needs none. */
    @Override
    public @Nullable DataFile anyFile(StopSignal stop) {
        return null;
    }

    @Override
    public FileIndex readyOrNot() {
        return this;
    }

    /** No file can be read by its location alone. */
    @Override
    public Function<String, @Nullable Place> locator() {
        return location -> null;
    }

    @Override
    public void requireReadable() {}
}
