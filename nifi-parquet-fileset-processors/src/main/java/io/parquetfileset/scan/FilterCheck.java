package io.parquetfileset.scan;

import io.parquetfileset.filter.RowFilter;
import io.parquetfileset.pattern.PathFacts;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Names;
import io.parquetfileset.table.DataFile;
import io.parquetfileset.table.FileIndex;
import io.parquetfileset.table.Listing;
import java.io.IOException;
import java.util.List;

/** Finds the mistakes in a Row Filter that a run would miss because it reads no file, or tests no row. */
public final class FilterCheck {
    private FilterCheck() {}

    /** Fails as a run over the whole set would for a column that is not there, or a value of the wrong type. */
    public static void requireBindable(FileIndex index, Listing listing, Query query) throws IOException {
        if (query.filter().keepsAll()) {
            return;
        }
        DataFile sample = listing.files().isEmpty()
                ? index.anyFile(query.resources().stop())
                : listing.files().getFirst();
        if (sample == null && index.schema() == null) {
            return;
        }
        Query unfiltered = query.withoutSelection();
        StructType columns = columns(index, listing.with(sample == null ? List.of() : List.of(sample)), unfiltered);
        try {
            query.filter().columns(columns);
        } catch (FileSetException notInTheSample) {
            columns = columns(index, index.readyOrNot().list(unfiltered.files()), unfiltered);
        }
        // Files that cannot be read say nothing of the columns, and have their own message.
        if (columns.size() > 0) {
            query.filter().bind(columns, query.options().zone());
        }
    }

    private static StructType columns(FileIndex index, Listing listing, Query query) throws IOException {
        Plan plan = Plan.of(index, listing, query, Plan.Coverage.ALL);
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
