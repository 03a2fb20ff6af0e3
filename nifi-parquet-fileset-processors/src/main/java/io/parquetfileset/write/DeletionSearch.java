package io.parquetfileset.write;

import static java.util.Objects.requireNonNullElse;

import io.parquetfileset.scan.FilterCheck;
import io.parquetfileset.scan.Plan;
import io.parquetfileset.scan.Query;
import io.parquetfileset.scan.RowSearch;
import io.parquetfileset.scan.RunSchema;
import io.parquetfileset.schema.Column;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Names;
import io.parquetfileset.schema.Widening;
import io.parquetfileset.table.DataFile;
import io.parquetfileset.table.FileIndex;
import io.parquetfileset.table.Inspected;
import io.parquetfileset.table.Listing;
import io.parquetfileset.tasks.Workers;
import java.io.IOException;
import java.util.BitSet;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Finds the rows that a deletion's filter matches, in one listing of a file set and in the copies under {@code _fileset}. */
final class DeletionSearch {
    /** Any thread may call it. */
    interface Finding {
        void accept(Inspected file, BitSet matching) throws IOException;
    }

    private final FileIndex index;
    private final Query query;
    private final Listing listing;
    private final StructType stored;

    /** Those of the files that are in their place; null if there are none. */
    private @Nullable StructType columns;

    /** Fails for a mistake in the filter, even where it leaves no file. */
    DeletionSearch(FileIndex index, Query query) throws IOException {
        this.index = index;
        this.query = query;
        // Whether 10 is more than '5' depends on all names of that key, also those that the filter would rule out.
        listing = index.list(
                query.filter().dependsOnTypes() && index.schema() == null
                        ? query.withoutSelection().files()
                        : query.files());
        RunSchema checked = FilterCheck.requireBindable(index, listing, query);
        stored = checked == null ? StructType.EMPTY : checked.ofFiles();
        columns = checked == null ? null : checked.merged();
        if (columns != null) {
            // A file's path, time and row numbers say nothing of the copies of its rows.
            query.filter().columns(columns);
        }
    }

    Listing listing() {
        return listing;
    }

    /** Of those of the listed files that are {@code wanted}. */
    void inPlace(Predicate<DataFile> wanted, Finding finding) throws IOException {
        List<DataFile> files = listing.files().stream().filter(wanted).toList();
        if (!files.isEmpty()) {
            Plan plan = Plan.resume(index, listing.with(files), query, stored, Plan.Coverage.ALL);
            columns = plan.schema().ofFiles().size() == 0
                    ? columns
                    : plan.schema().merged();
            RowSearch search = new RowSearch(plan);
            RowSearch.forEach(
                    plan.files(), query.resources().threads(), file -> finding.accept(file, search.matching(file)));
        }
    }

    /**
     * Of copies, which are judged as if they had the types of the files in their place. One that cannot be read that
     * way, or for which {@code finding} fails, goes to {@code inDoubt}.
     */
    void hidden(List<DataFile> copies, Finding finding, Workers.Action<Inspected> inDoubt) throws IOException {
        if (copies.isEmpty()) {
            return;
        }
        Plan plan = new Plan(
                Listing.of(copies),
                query,
                requireNonNullElse(columns, StructType.EMPTY),
                columns != null,
                Plan.Coverage.ALL);
        RowSearch search = new RowSearch(plan);
        StructType current = plan.schema().merged();
        List<Column> tested = current.size() == 0
                ? List.of()
                : query.filter().columns(current).stream()
                        .map(field -> current.columns().get(field.indexes().getFirst()))
                        .toList();
        RowSearch.forEach(plan.files(), query.resources().threads(), file -> {
            if (tested.stream().anyMatch(column -> wasRetyped(file.schema(), column))) {
                inDoubt.run(file);
                return;
            }
            try {
                finding.accept(file, search.matching(file));
            } catch (FileSetException e) {
                inDoubt.run(file);
            }
        });
    }

    /** Only a change of type knows what it has made of the values, by its own zone and pattern. */
    private static boolean wasRetyped(StructType copy, Column now) {
        int column = new Names(copy).find(now.name());
        return column >= 0
                && !(now.type() instanceof ColumnType.BinaryType && copy.type(column) instanceof ColumnType.TextType)
                && !now.type().equals(Widening.common(now.type(), copy.type(column)));
    }
}
