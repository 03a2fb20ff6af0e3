package io.parquetfileset.write;

import com.fasterxml.jackson.databind.JsonNode;
import io.parquetfileset.pattern.PathFacts;
import io.parquetfileset.pattern.PathPattern;
import io.parquetfileset.scan.DataFile;
import io.parquetfileset.scan.Lister;
import io.parquetfileset.scan.Listing;
import io.parquetfileset.scan.Plan;
import io.parquetfileset.scan.Query;
import io.parquetfileset.scan.Selection;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Json;
import io.parquetfileset.schema.SchemaJson;
import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.StopSignal;
import io.parquetfileset.storage.Storage;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.UUID;

/**
 * A folder's schema, kept as numbered files under it so that two writers cannot give one new column two types. A folder
 * without that record has the merged schema of its files. For one commit at a time.
 */
public final class FolderSchema implements TargetSchema {
    private static final String FOLDER = "_fileset/schema";
    private static final int VERSION = 1;

    private record Stored(int version, JsonNode columns) {}

    private final Storage storage;
    private final int threads;
    private final StopSignal stop;
    private int number;
    private StructType loaded = StructType.EMPTY;

    public FolderSchema(Storage storage, int threads, StopSignal stop) {
        this.storage = storage;
        this.threads = threads;
        this.stop = stop;
    }

    @Override
    public StructType load() throws IOException {
        Entry latest = storage.listIfPresent(FOLDER).stream()
                .filter(file -> file.name().matches("\\d{8}\\.json"))
                .max(Comparator.comparing(Entry::name))
                .orElse(null);
        String text = latest == null ? null : storage.readText(latest);
        if (latest == null || text == null) {
            number = 0;
            loaded = ofFiles();
            return loaded;
        }
        String what = "The schema record [" + storage.describe(latest.path()) + "]";
        Stored stored = Json.read(text, Stored.class, what);
        Json.requireVersion(stored.version(), VERSION, what);
        number = Integer.parseInt(latest.name().substring(0, 8));
        loaded = SchemaJson.readStruct(stored.columns());
        return loaded;
    }

    private StructType ofFiles() throws IOException {
        Entry root = storage.stat("");
        if (root == null) {
            return StructType.EMPTY;
        }
        if (!root.folder()) {
            throw new FileSetException("Directory [%s] is a file. Name a folder.".formatted(storage.describe("")));
        }
        Query query = Query.everything(threads);
        List<DataFile> files =
                Lister.list(Selection.of(storage, PathPattern.ALL), query, stop).files();
        // Types that were merely inferred from folder names bind nobody.
        Plan plan = Plan.of(
                Listing.of(files.stream()
                        .map(file -> new DataFile(file.source(), file.entry(), PathFacts.NONE))
                        .toList()),
                query,
                stop);
        return SchemaEvolution.typed(plan.schema().merged()) instanceof StructType typed ? typed : StructType.EMPTY;
    }

    @Override
    public boolean extend(StructType schema) throws IOException {
        if (number > 0 && schema.equals(loaded)) {
            return true;
        }
        String draft = "_fileset/staging/" + UUID.randomUUID() + ".schema";
        storage.writeText(draft, Json.write(new Stored(VERSION, SchemaJson.write(schema))));
        storage.force(List.of(draft));
        boolean first = storage.moveIfAbsent(draft, String.format(Locale.ROOT, "%s/%08d.json", FOLDER, number + 1));
        if (first) {
            storage.force(List.of(FOLDER));
        } else {
            storage.delete(draft);
        }
        return first;
    }
}
