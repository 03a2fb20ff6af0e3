package io.parquetfileset.run;

import io.parquetfileset.scan.FilterCheck;
import io.parquetfileset.scan.Query;
import io.parquetfileset.table.FileIndex;
import io.parquetfileset.table.Listing;
import io.parquetfileset.table.Snapshot;
import io.parquetfileset.table.TableVersion;
import java.io.IOException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What a run is asked to read. {@code warnings} takes advice about settings that leave no file. */
public record RunRequest(FileIndex index, Query query, UnitDocument.Filters filters, Consumer<String> warnings) {
    /** Fails for a mistake in the filter even where it leaves no file to find it by. */
    public Listing list() throws IOException {
        return list(null);
    }

    RunRequest at(@Nullable TableVersion version) throws IOException {
        return version == null ? this : new RunRequest(index.at(version), query, filters, warnings);
    }

    Listing list(@Nullable Snapshot snapshot) throws IOException {
        Listing listing = index.list(query.files().at(snapshot));
        if (listing.warning() instanceof String warning) {
            warnings.accept(warning);
        }
        if (listing.files().isEmpty()) {
            FilterCheck.requireBindable(index, listing, query);
        }
        return listing;
    }
}
