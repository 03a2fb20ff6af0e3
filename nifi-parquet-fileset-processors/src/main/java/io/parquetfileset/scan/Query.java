package io.parquetfileset.scan;

import io.parquetfileset.filter.RowFilter;
import io.parquetfileset.parquet.ReadOptions;
import io.parquetfileset.table.FileQuery;
import io.parquetfileset.tasks.Resources;
import java.util.List;

/**
 * What to read from the files, and how.
 *
 * @param columns empty for all
 * @param maxFiles for one work unit
 */
public record Query(
        List<String> columns,
        RowFilter filter,
        ReadOptions options,
        Presentation presentation,
        boolean ignoreEmptyFiles,
        long unitBytes,
        int maxFiles,
        Resources resources) {
    /** Every stored value as it is, in one work unit. */
    public static Query everything(Resources resources) {
        return everything(ReadOptions.DEFAULT, Presentation.EXACT, resources);
    }

    public static Query everything(ReadOptions options, Presentation presentation, Resources resources) {
        return new Query(
                List.of(), RowFilter.NONE, options, presentation, true, Long.MAX_VALUE, Integer.MAX_VALUE, resources);
    }

    /** For a {@link RowSearch}, which gives these columns of the matching rows, or none that matters. */
    public static Query searching(List<String> columns, RowFilter filter, ReadOptions options, Resources resources) {
        return everything(options, Presentation.EXACT, resources)
                .narrowed(columns.isEmpty() ? List.of(RunSchema.ROW_NUMBER) : columns, filter);
    }

    /** For a look at the columns alone, which then need not agree between files. */
    public Query withoutSelection() {
        return new Query(
                List.of(RunSchema.ROW_NUMBER),
                RowFilter.NONE,
                options,
                presentation,
                true,
                unitBytes,
                maxFiles,
                resources);
    }

    public FileQuery files() {
        return new FileQuery(filter, options, resources, null);
    }

    public Query narrowed(List<String> otherColumns, RowFilter more) {
        return new Query(
                columns.isEmpty() ? otherColumns : columns,
                filter.and(more),
                options,
                presentation,
                ignoreEmptyFiles,
                unitBytes,
                maxFiles,
                resources);
    }
}
