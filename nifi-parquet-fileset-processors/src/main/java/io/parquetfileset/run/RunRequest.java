package io.parquetfileset.run;

import io.parquetfileset.scan.FilterCheck;
import io.parquetfileset.scan.Query;
import io.parquetfileset.table.FileIndex;
import io.parquetfileset.table.Listing;
import java.io.IOException;
import java.util.function.Consumer;

/** What a run is asked to read. {@code warnings} takes advice about settings that leave no file. */
public record RunRequest(FileIndex index, Query query, UnitDocument.Filters filters, Consumer<String> warnings) {
    /** Fails for a mistake in the filter even where it leaves no file to find it by. */
    public Listing list() throws IOException {
        Listing listing = index.list(query.files());
        if (listing.warning() instanceof String warning) {
            warnings.accept(warning);
        }
        if (listing.files().isEmpty()) {
            FilterCheck.requireBindable(index, listing, query);
        }
        return listing;
    }
}
