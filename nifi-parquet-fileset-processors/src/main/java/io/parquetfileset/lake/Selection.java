package io.parquetfileset.lake;

import io.parquetfileset.filter.PathPruner;
import io.parquetfileset.filter.RowFilter;
import io.parquetfileset.parquet.Limits;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.table.DataFile;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Gathers those of a table's files whose partition values may match, up to the limit for one run. Not thread-safe. */
final class Selection {
    private final PathPruner pruner;
    private final List<DataFile> files = new ArrayList<>();

    Selection(RowFilter filter, StructType schema, ZoneId zone) {
        pruner = filter.pruner(schema, zone);
    }

    void offer(DataFile file) {
        if (!pruner.mightMatch(file.facts())) {
            return;
        }
        if (files.size() >= Limits.LISTED) {
            throw new FileSetException(String.format(
                    Locale.ROOT,
                    "It has more than the limit of %,d files at this heap size. Narrow the selection with Row Filter, or give NiFi more heap.",
                    Limits.LISTED));
        }
        files.add(file);
    }

    void clear() {
        files.clear();
    }

    List<DataFile> sorted() {
        return files.stream().sorted(DataFile.ORDER).toList();
    }
}
