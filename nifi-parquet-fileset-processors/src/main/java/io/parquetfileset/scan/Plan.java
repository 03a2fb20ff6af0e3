package io.parquetfileset.scan;

import static java.util.Objects.requireNonNullElse;

import io.parquetfileset.parquet.Footer;
import io.parquetfileset.parquet.ReadOptions;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.table.FileIndex;
import io.parquetfileset.table.Inspected;
import io.parquetfileset.table.Inspector;
import io.parquetfileset.table.Listing;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A run, ready to read: its schema, and its files cut into work units. */
public final class Plan {
    /** Which row groups of a file a run covers. */
    public interface Coverage {
        Coverage ALL = file -> new FileSplit(file, 0, file.groups().size());

        /** Null for none. */
        @Nullable
        FileSplit of(Inspected file);
    }

    /** Each file of a unit that fails becomes a FlowFile, and NiFi holds those of one unit in its heap. */
    private static final int MAX_UNIT_FILES = 20_000;

    private final Query query;
    private final boolean fixed;
    final Inspector inspector;
    private final List<Inspected> files;
    private final RunSchema schema;
    private final List<List<FileSplit>> units = new ArrayList<>();

    /** {@code known} and {@code fixed} are as for {@link RunSchema}. */
    public Plan(Listing listing, Query query, StructType known, boolean fixed, Coverage coverage) throws IOException {
        this.query = query;
        this.fixed = fixed;
        ReadOptions options = query.options();
        // A table says which bytes are text, and the others are cast back.
        inspector = new Inspector(
                listing.files(),
                new ReadOptions(
                        options.int96AsTimestamp(),
                        options.oldDataFormat(),
                        fixed || options.binaryAsString(),
                        options.legacyZone()),
                !query.filter().keepsAll(),
                query.resources());
        files = inspector.inspect();
        schema = new RunSchema(files, listing.pathTypes(), known, fixed, query);
        cut(coverage);
    }

    /** Lists the files that the query may match, and plans all of them. */
    public static Plan of(FileIndex index, Query query) throws IOException {
        return of(index, index.list(query.files()), query);
    }

    /** For a listing of the index, whose table then gives the schema. */
    public static Plan of(FileIndex index, Listing listing, Query query) throws IOException {
        return resume(index, listing, query, StructType.EMPTY, Coverage.ALL);
    }

    /** For the rest of a run that began with the columns {@code earlier}, which the files that are left may lack. */
    public static Plan resume(FileIndex index, Listing listing, Query query, StructType earlier, Coverage coverage)
            throws IOException {
        return new Plan(listing, query, requireNonNullElse(index.schema(), earlier), index.schema() != null, coverage);
    }

    public boolean hasFixedSchema() {
        return fixed;
    }

    public RunSchema schema() {
        return schema;
    }

    public Query query() {
        return query;
    }

    public List<Inspected> files() {
        return files;
    }

    /** Fails if any file's footer could not be read. */
    public void requireReadable() {
        for (Inspected file : files) {
            if (file.error() != null) {
                throw new FileSetException(file.error());
            }
        }
    }

    /** Each is some splits in file order. An empty file that is not ignored has a unit of its own. */
    public List<List<FileSplit>> units() {
        return units;
    }

    private void cut(Coverage coverage) {
        long bytes = 0;
        int withRows = 0;
        boolean open = false;
        for (Inspected file : files) {
            FileSplit covered = coverage.of(file);
            if (covered == null) {
                continue;
            }
            boolean alone = covered.empty() && !query.ignoreEmptyFiles();
            for (FileSplit split : split(covered)) {
                long size = size(split);
                int counts = split.inspected().rows() > 0 ? 1 : 0;
                if (!open
                        || alone
                        || units.getLast().size() == MAX_UNIT_FILES
                        || (counts > 0
                                && withRows > 0
                                && (size > query.unitBytes() - bytes || withRows == query.maxFiles()))) {
                    units.add(new ArrayList<>());
                    bytes = 0;
                    withRows = 0;
                }
                units.getLast().add(split);
                bytes += size;
                withRows += counts;
                open = !alone;
            }
        }
    }

    private static long size(FileSplit split) {
        return split.inspected().rows() == 0
                ? 0
                : split.wholeFile()
                        ? split.file().entry().size()
                        : split.inspected().groups().subList(split.firstGroup(), split.endGroup()).stream()
                                .mapToLong(Footer.Group::bytes)
                                .sum();
    }

    private List<FileSplit> split(FileSplit whole) {
        List<FileSplit> splits = new ArrayList<>();
        int first = whole.firstGroup();
        long bytes = 0;
        for (int group = first; group < whole.endGroup(); group++) {
            long size = whole.inspected().groups().get(group).bytes();
            if (group > first && size > query.unitBytes() - bytes) {
                splits.add(new FileSplit(whole.inspected(), first, group));
                first = group;
                bytes = 0;
            }
            bytes += size;
        }
        splits.add(new FileSplit(whole.inspected(), first, whole.endGroup()));
        return splits;
    }
}
