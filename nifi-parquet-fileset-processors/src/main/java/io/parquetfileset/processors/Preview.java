package io.parquetfileset.processors;

import static java.util.stream.Collectors.joining;

import io.parquetfileset.scan.FilterCheck;
import io.parquetfileset.scan.Plan;
import io.parquetfileset.scan.Query;
import io.parquetfileset.schema.Column;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.table.DataFile;
import io.parquetfileset.table.Lister;
import io.parquetfileset.table.Listing;
import io.parquetfileset.table.Selection;
import io.parquetfileset.tasks.StopSignal;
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

    /** Reports each step's name and finding. Returns the set's columns if it has seen all of its files, else null. */
    static @Nullable StructType run(Settings settings, BiConsumer<String, String> report) throws IOException {
        Query query = ReadProperties.query(settings);
        Selection selection = ReadProperties.selection(settings, query);
        return run(selection, Lister.list(selection, query.files(), StopSignal.NEVER), query, report);
    }

    static @Nullable StructType run(
            Selection selection, Listing listing, Query query, BiConsumer<String, String> report) throws IOException {
        List<DataFile> files = listing.files();
        if (files.isEmpty()) {
            FilterCheck.requireBindable(selection, listing, query, StopSignal.NEVER);
            if (listing.warning() != null || !listing.deferred().isEmpty()) {
                throw new FileSetException(listing.emptiness().reason());
            }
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
        Plan plan = Plan.of(
                selection,
                listing.with(files.subList(0, Math.min(files.size(), FILES))),
                query,
                Plan.Coverage.ALL,
                StopSignal.NEVER);
        report.accept(
                "Read schema",
                describe(plan.schema().output())
                        + (files.size() > FILES ? " (from the first " + FILES + " files)" : ""));
        plan.requireReadable();
        boolean sawAll = selection.table() != null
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
