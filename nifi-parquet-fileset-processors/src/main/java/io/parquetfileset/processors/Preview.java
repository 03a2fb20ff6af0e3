package io.parquetfileset.processors;

import static java.util.stream.Collectors.joining;

import io.parquetfileset.run.RunRequest;
import io.parquetfileset.scan.Plan;
import io.parquetfileset.scan.Query;
import io.parquetfileset.schema.Column;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.table.DataFile;
import io.parquetfileset.table.FileIndex;
import io.parquetfileset.table.Listing;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What Verify shows of a selection: real calls that change nothing. */
final class Preview {
    private static final int FILES = 1000;
    private static final int NAMES = 5;
    private static final int COLUMNS = 100;

    private Preview() {}

    /** As {@link FileSetProcessor#preview}. */
    static @Nullable StructType run(RunRequest request, BiConsumer<String, String> report) throws IOException {
        return run(request.index(), request.list(), request.query(), report);
    }

    static @Nullable StructType run(FileIndex index, Listing listing, Query query, BiConsumer<String, String> report)
            throws IOException {
        List<DataFile> files = listing.files();
        if (files.isEmpty() && (listing.warning() != null || !listing.deferred().isEmpty())) {
            throw new FileSetException(listing.emptiness().reason());
        }
        report.accept(
                "Find files",
                files.isEmpty()
                        ? "0 files match. " + listing.emptiness().reason()
                        : String.format(
                                Locale.ROOT,
                                "%,d %s%s",
                                files.size(),
                                files.size() == 1 ? "file matches" : "files match",
                                abridged(files.stream().map(DataFile::label), files.size(), NAMES)));
        Plan plan = Plan.of(index, listing.with(files.subList(0, Math.min(files.size(), FILES))), query);
        report.accept(
                "Read schema",
                describe(plan.schema().output())
                        + (files.size() > FILES ? " (from the first " + FILES + " files)" : ""));
        plan.requireReadable();
        boolean sawAll = index.schema() != null
                || (!files.isEmpty()
                        && files.size() <= FILES
                        && query.filter().keepsAll()
                        && listing.deferred().isEmpty());
        return sawAll ? plan.schema().available() : null;
    }

    static String describe(StructType schema) {
        return schema.size()
                + (schema.size() == 1 ? " column" : " columns")
                + abridged(schema.columns().stream().map(Column::toString), schema.size(), COLUMNS);
    }

    private static String abridged(Stream<String> items, int count, int shown) {
        return count == 0 ? "" : items.limit(shown).collect(joining(", ", ": ", count > shown ? ", ..." : ""));
    }
}
