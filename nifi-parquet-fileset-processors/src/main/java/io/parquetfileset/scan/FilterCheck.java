package io.parquetfileset.scan;

import io.parquetfileset.filter.RowFilter;
import io.parquetfileset.pattern.PathFacts;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Names;
import io.parquetfileset.table.DataFile;
import io.parquetfileset.table.FileIndex;
import io.parquetfileset.table.Listing;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds the mistakes in a Row Filter that a run would miss because it reads no file, or tests no row. */
public final class FilterCheck {
    private FilterCheck() {}

    /**
     * Fails as a run over the whole set would for a column that is not there, or a value of the wrong type. Returns the
     * columns that it has checked against, if there were any.
     */
    public static @Nullable RunSchema requireBindable(FileIndex index, Listing listing, Query query)
            throws IOException {
        if (query.filter().keepsAll()) {
            return null;
        }
        DataFile sample = listing.files().isEmpty()
                ? index.anyFile(query.resources().stop())
                : listing.files().getFirst();
        if (sample == null && index.schema() == null) {
            return null;
        }
        Query unfiltered = query.withoutSelection();
        RunSchema columns = Plan.of(index, listing.with(sample == null ? List.of() : List.of(sample)), unfiltered)
                .schema();
        try {
            query.filter().columns(columns.available());
        } catch (FileSetException notInTheSample) {
            columns = Plan.of(index.readyOrNot(), unfiltered).schema();
        }
        // Files that cannot be read say nothing of the columns, and have their own message.
        if (columns.ofFiles().size() == 0) {
            return null;
        }
        query.filter().bind(columns.available(), query.options().zone());
        return columns;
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
