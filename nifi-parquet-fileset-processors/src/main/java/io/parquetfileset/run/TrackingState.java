package io.parquetfileset.run;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Json;
import io.parquetfileset.schema.SchemaJson;
import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.table.Hashes;
import io.parquetfileset.table.Snapshot;
import io.parquetfileset.table.TableVersion;
import java.io.IOException;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A scheduled reader's state as it is stored: see docs/stored-formats.md. For one thread at a time. */
final class TrackingState {
    private static final int VERSION = 2;
    private static final String NAME = "The processor's state";

    /** NiFi's state takes values under 64 KB. */
    private static final int VALUE_CHARACTERS = 60_000;

    private final StateStore store;
    private final @Nullable Storage directory;
    private final String folder;
    private final String selection;
    private final String fileFilter;
    private Map<String, String> saved;

    /** What was saved, if that was for the same selection. */
    private final Map<String, String> loaded;

    TrackingState(Schedule.Settings settings, StateStore store) throws IOException {
        this.store = store;
        folder = settings.processor();
        directory = settings.trackingDirectory() == null ? null : store.storageAt(settings.trackingDirectory());
        selection = hash(List.of(settings.selecting()));
        fileFilter = hash(List.of(settings.choosingFiles()));
        saved = store.load();
        if (!saved.isEmpty()) {
            Json.requireVersion(Integer.parseInt(saved.getOrDefault("version", "0")), VERSION, NAME);
        }
        // Version 1 hashed the File Filter along with the rest. One that has changed since was most likely the default.
        List<String> same = List.of(
                selection,
                hash(List.of(settings.selecting(), settings.choosingFiles())),
                hash(List.of(settings.selecting(), Map.of("File Filter", "*"))));
        loaded = same.contains(saved.getOrDefault("selection", "")) ? saved : Map.of();
    }

    private static String hash(List<Map<String, String>> properties) {
        Map<String, String> sorted = new TreeMap<>();
        properties.forEach(sorted::putAll);
        return Long.toHexString(Hashes.of(Json.write(sorted)));
    }

    boolean isCurrent() throws IOException {
        return saved.equals(store.load());
    }

    boolean filterChanged() {
        return !loaded.isEmpty() && !fileFilter.equals(loaded.get("filter"));
    }

    /** Whether the delivered files are not stored where they now belong. */
    boolean mustMove() {
        return (directory != null) != loaded.containsKey("tracking.file");
    }

    @Nullable
    Progress progress() {
        return loaded.get("run") instanceof String run
                ? Progress.parse(run)
                : loaded.containsKey("run.0") ? Progress.parse(decoded("run.")) : null;
    }

    /** The replacing commits that the delivered files are up to date with; null before the first run has ended. */
    @Nullable
    Snapshot position() {
        if (loaded.containsKey("history.0")) {
            return Json.read(decoded("history."), Snapshot.class, NAME);
        }
        return "1".equals(loaded.get("version")) ? Snapshot.START : null;
    }

    /** The version of a Delta or Iceberg table whose rows are delivered. */
    @Nullable
    TableVersion table() {
        return loaded.get("table") instanceof String json ? Json.read(json, TableVersion.class, NAME) : null;
    }

    private String decoded(String prefix) {
        return new String(Base64.getDecoder().decode(joinPieces(prefix)), UTF_8);
    }

    private static String encoded(Object document) {
        return Base64.getEncoder().encodeToString(Json.write(document).getBytes(UTF_8));
    }

    StructType schema() {
        return loaded.containsKey("schema.0")
                ? SchemaJson.readStruct(Json.read(decoded("schema."), JsonNode.class, NAME))
                : StructType.EMPTY;
    }

    Tracker tracker() throws IOException {
        if (!(loaded.get("tracking.file") instanceof String path)) {
            return new Tracker(joinPieces("files."));
        }
        Storage storage = store.storageAt(requireNonNull(loaded.get("tracking.directory")));
        if (storage.stat(path) instanceof Entry file && storage.readText(file) instanceof String text) {
            return new Tracker(text);
        }
        throw new FileSetException(
                "The tracking file [%s] is gone. Restore it, or clear this processor's state to read everything again."
                        .formatted(storage.describe(path)));
    }

    private String joinPieces(String prefix) {
        return IntStream.iterate(0, i -> i + 1)
                .mapToObj(i -> loaded.get(prefix + i))
                .takeWhile(Objects::nonNull)
                .collect(joining());
    }

    private static void putPieces(Map<String, String> state, String prefix, String text) {
        for (int at = 0; at < text.length(); at += VALUE_CHARACTERS) {
            state.put(
                    prefix + at / VALUE_CHARACTERS, text.substring(at, Math.min(text.length(), at + VALUE_CHARACTERS)));
        }
    }

    /** {@code schema} is that of the unfinished run, if there is one. */
    void save(
            Tracker tracker,
            @Nullable Snapshot position,
            @Nullable TableVersion table,
            @Nullable Progress progress,
            StructType schema)
            throws IOException {
        Map<String, String> state = new HashMap<>(
                Map.of("version", Integer.toString(VERSION), "selection", selection, "filter", fileFilter));
        if (progress != null) {
            putPieces(state, "run.", encoded(progress));
            putPieces(state, "schema.", encoded(SchemaJson.write(schema)));
        }
        if (table != null) {
            state.put("table", Json.write(table));
        }
        if (position != null) {
            putPieces(state, "history.", encoded(position));
        }
        String file = Entry.join(folder, UUID.randomUUID() + ".tracking");
        if (directory != null) {
            directory.writeText(file, tracker.toText());
            directory.force(List.of(file, folder, ""));
            state.putAll(Map.of("tracking.directory", directory.describe(""), "tracking.file", file));
        } else {
            putPieces(state, "files.", tracker.toText());
        }
        store.save(state);
        String before = saved.get("tracking.file");
        saved = state;
        // The file before this one stays, since a power cut can take NiFi's state back to it.
        if (directory != null) {
            for (Entry old : directory.listIfPresent(folder)) {
                if (old.name().endsWith(".tracking")
                        && !old.path().equals(file)
                        && !old.path().equals(before)) {
                    directory.delete(old.path());
                }
            }
        }
    }
}
