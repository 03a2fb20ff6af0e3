package io.parquetfileset.scan;

import io.parquetfileset.filter.RowFilter;
import io.parquetfileset.pattern.PathFacts;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Names;
import io.parquetfileset.table.DataFile;
import io.parquetfileset.table.Lister;
import io.parquetfileset.table.Listing;
import io.parquetfileset.table.Selection;
import io.parquetfileset.tasks.StopSignal;
import java.io.IOException;
import java.util.List;

/** Finds the mistakes in a Row Filter that a run would miss because it reads no file, or tests no row. */
public final class FilterCheck {
    private FilterCheck() {}

    /** Fails as a run over the whole set would for a column that is not there, or a value of the wrong type. */
    public static void requireBindable(Selection selection, Listing listing, Query query, StopSignal stop)
            throws IOException {
        if (query.filter().keepsAll()) {
            return;
        }
        DataFile sample = listing.files().isEmpty()
                ? Lister.anyFile(selection, stop)
                : listing.files().getFirst();
        if (sample == null && selection.table() == null) {
            return;
        }
        Query unfiltered = query.withoutSelection();
        StructType columns =
                columns(selection, listing.with(sample == null ? List.of() : List.of(sample)), unfiltered, stop);
        try {
            query.filter().columns(columns);
        } catch (FileSetException notInTheSample) {
            columns =
                    columns(selection, Lister.list(selection.readyOrNot(), unfiltered.files(), stop), unfiltered, stop);
        }
        // Files that cannot be read say nothing of the columns, and have their own message.
        if (columns.size() > 0) {
            query.filter().bind(columns, query.options().zone());
        }
    }

    private static StructType columns(Selection selection, Listing listing, Query query, StopSignal stop)
            throws IOException {
        Plan plan = Plan.of(selection, listing, query, Plan.Coverage.ALL, stop);
        return plan.schema().ofFiles().size() == 0
                ? StructType.EMPTY
                : plan.schema().available();
    }

    /** For a processor that takes whole folders: fails if the filter could not leave any out. */
    public static void requireChoosesFolders(Listing listing, RowFilter filter) {
        List<String> pathColumns = listing.files().stream()
                .flatMap(file -> file.facts().all().stream())
                .map(PathFacts.Fact::column)
                .distinct()
                .toList();
        if (!filter.keepsAll() && !listing.files().isEmpty() && !filter.canRuleOutBy(new Names(pathColumns))) {
            throw new FileSetException(
                    "The Row Filter would choose every folder: here it can test only the columns that paths give, which are %s. Use those, or clear it."
                            .formatted(pathColumns));
        }
    }
}
