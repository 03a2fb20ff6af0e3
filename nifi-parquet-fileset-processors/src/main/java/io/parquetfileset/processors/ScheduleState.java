package io.parquetfileset.processors;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import io.parquetfileset.run.Progress;
import io.parquetfileset.run.Tracker;
import io.parquetfileset.scan.FileSplit;
import io.parquetfileset.scan.Plan;
import io.parquetfileset.scan.Query;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Json;
import io.parquetfileset.schema.SchemaJson;
import io.parquetfileset.services.Descriptors;
import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.table.DataFile;
import io.parquetfileset.table.Listing;
import io.parquetfileset.table.Selection;
import io.parquetfileset.tasks.StopSignal;
import java.io.IOException;
import java.util.Base64;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.state.Scope;
import org.apache.nifi.processor.ProcessContext;
import org.jspecify.annotations.Nullable;

/** What a processor without input has delivered, and where its run stands. A stored format: see docs/stored-formats.md. */
final class ScheduleState {
    static final String NEW_FILES = "New Files";
    static final PropertyDescriptor FILES_TO_READ = Descriptors.choice(
                    "Files To Read",
                    "Applies only without an incoming connection. New Files reads each file once, by its path, size and modification time; All Files reads everything at each run.",
                    NEW_FILES,
                    "All Files")
            .build();
    static final PropertyDescriptor TRACKING_DIRECTORY = Descriptors.optional(
                    "Tracking Directory",
                    "A folder that all nodes share, such as /shared/tracking, for what has been read. A cluster needs it beyond 60,000 files; otherwise NiFi's state holds that.")
            .dependsOn(FILES_TO_READ, NEW_FILES)
            .build();
    static final List<PropertyDescriptor> PROPERTIES = List.of(FILES_TO_READ, TRACKING_DIRECTORY);

    private static final int VERSION = 2;
    /** NiFi's state takes values under 64 KB, and ZooKeeper 1 MB in all. */
    private static final int VALUE_CHARACTERS = 60_000;

    private static final int MAX_FILES_IN_CLUSTER = 60_000;
    private static final long SAVE_INTERVAL = TimeUnit.SECONDS.toNanos(1);
    private static final List<PropertyDescriptor> SELECTING = List.of(
            LocationProperties.DIRECTORY,
            LocationProperties.TABLE,
            ReadProperties.FILE_FILTER,
            ReadProperties.FILE,
            ReadProperties.COLUMNS,
            ReadProperties.ROW_FILTER,
            FILES_TO_READ);

    private final ProcessContext context;
    private final String selection;
    private final String fileFilter;
    private final boolean tracking;
    private final @Nullable Storage directory;
    private final String folder;
    private final Tracker tracker;
    private Map<String, String> saved;
    private @Nullable Progress progress;
    /** Of the run that {@link #progress} belongs to. */
    private StructType schema;

    private boolean changed;
    private long savedAt = System.nanoTime();

    ScheduleState(Settings settings, String processor) throws IOException {
        context = settings.context();
        folder = processor;
        tracking = settings.text(FILES_TO_READ).equals(NEW_FILES);
        directory = tracking && settings.isSet(TRACKING_DIRECTORY)
                ? LocationProperties.storageAt(settings.text(TRACKING_DIRECTORY), settings)
                : null;
        // The text of expressions counts, not their values, or a filter on today's date would start afresh each day.
        Map<String, String> selecting = new TreeMap<>();
        context.getProperties().keySet().stream()
                .filter(property ->
                        !property.equals(LocationProperties.TABLE) || settings.isSet(LocationProperties.CATALOG))
                .filter(property -> (property.isDynamic() || SELECTING.contains(property)) && settings.isSet(property))
                .forEach(property -> selecting.put(
                        property.getName(), context.getProperty(property).getValue()));
        String withFileFilter = hash(selecting);
        Map<String, String> choosingFiles = new TreeMap<>();
        for (PropertyDescriptor property : List.of(ReadProperties.FILE_FILTER, ReadProperties.FILE)) {
            choosingFiles.put(property.getName(), selecting.remove(property.getName()));
        }
        fileFilter = hash(choosingFiles);
        selection = hash(selecting);
        // Version 1 hashed the File Filter along with the rest. One that has changed since was most likely the default.
        selecting.put(ReadProperties.FILE_FILTER.getName(), "*");
        List<String> same = List.of(selection, withFileFilter, hash(selecting));
        saved = context.getStateManager().getState(Scope.CLUSTER).toMap();
        if (!saved.isEmpty()) {
            Json.requireVersion(Integer.parseInt(saved.getOrDefault("version", "0")), VERSION, "The processor's state");
        }
        Map<String, String> state = same.contains(saved.getOrDefault("selection", "")) ? saved : Map.of();
        progress = state.get("run") instanceof String run ? Progress.parse(run) : null;
        schema = state.containsKey("schema.0")
                ? SchemaJson.readStruct(Json.read(
                        new String(Base64.getDecoder().decode(joinPieces(state, "schema.")), UTF_8),
                        JsonNode.class,
                        "The processor's state"))
                : StructType.EMPTY;
        tracker = new Tracker(
                state.get("tracking.file") instanceof String file
                        ? readFile(
                                LocationProperties.storageAt(requireNonNull(state.get("tracking.directory")), settings),
                                file)
                        : joinPieces(state, "files."));
        changed = (directory != null) != state.containsKey("tracking.file");
        if (!state.isEmpty() && !fileFilter.equals(state.get("filter"))) {
            tracker.filterChanged();
            changed = true;
        }
    }

    private static String hash(Map<String, String> properties) {
        return Long.toHexString(Tracker.hash(Json.write(properties)));
    }

    private static void putPieces(Map<String, String> state, String prefix, String text) {
        for (int at = 0; at < text.length(); at += VALUE_CHARACTERS) {
            state.put(
                    prefix + at / VALUE_CHARACTERS, text.substring(at, Math.min(text.length(), at + VALUE_CHARACTERS)));
        }
    }

    private static String joinPieces(Map<String, String> state, String prefix) {
        return IntStream.iterate(0, i -> i + 1)
                .mapToObj(i -> state.get(prefix + i))
                .takeWhile(Objects::nonNull)
                .collect(joining());
    }

    private static String readFile(Storage storage, String path) throws IOException {
        String text = storage.stat(path) instanceof Entry file ? storage.readText(file) : null;
        if (text == null) {
            throw new FileSetException(
                    "The tracking file [%s] is gone. Restore it, or clear this processor's state to read everything again."
                            .formatted(storage.describe(path)));
        }
        return text;
    }

    /** False once another node has saved, or a user has cleared the state. */
    synchronized boolean isCurrent() throws IOException {
        return saved.equals(context.getStateManager().getState(Scope.CLUSTER).toMap());
    }

    synchronized Progress progress() {
        return progress != null ? progress : Progress.start();
    }

    /** Plans what is left of the unfinished run, or a new one. */
    synchronized Plan plan(Selection selection, Listing all, Query query, StopSignal stop) throws IOException {
        Listing unread = unread(all);
        Progress left = progress();
        StructType earlier = progress == null ? StructType.EMPTY : schema;
        Plan plan;
        try {
            plan = Plan.resume(selection, unread, query, earlier, left, stop);
        } catch (FileSetException e) {
            if (unread.files().size() == all.files().size() && earlier.size() == 0) {
                throw e;
            }
            // The new files may lack a column that the delivered ones have, and it is then null.
            Set<DataFile> wanted = new HashSet<>(unread.files());
            plan = Plan.of(selection, all, query, file -> wanted.contains(file.file()) ? left.of(file) : null, stop);
        }
        schema = plan.schema().ofFiles();
        return plan;
    }

    private Listing unread(Listing listing) {
        if (!tracking) {
            return listing;
        }
        if (directory == null && listing.files().size() > MAX_FILES_IN_CLUSTER && context.isConnectedToCluster()) {
            throw new FileSetException(String.format(
                    Locale.ROOT,
                    "The set has %,d files, and a cluster's state can track %,d. Set Tracking Directory.",
                    listing.files().size(),
                    MAX_FILES_IN_CLUSTER));
        }
        int known = tracker.size();
        Listing unread = tracker.unread(listing);
        changed |= tracker.size() != known;
        return unread;
    }

    /** Call after the session has committed. {@code next} is null at the end of a run. */
    synchronized void delivered(List<FileSplit> splits, @Nullable Progress next) throws IOException {
        splits.stream().filter(split -> tracking && split.endsFile()).forEach(split -> tracker.add(split.file()));
        changed |= !splits.isEmpty() || progress != null;
        progress = next;
        if (next == null || System.nanoTime() - savedAt > SAVE_INTERVAL) {
            save();
        }
    }

    synchronized void save() throws IOException {
        if (!changed) {
            return;
        }
        Map<String, String> state = new HashMap<>(
                Map.of("version", Integer.toString(VERSION), "selection", selection, "filter", fileFilter));
        if (progress != null) {
            state.put("run", Json.write(progress));
            putPieces(
                    state,
                    "schema.",
                    Base64.getEncoder()
                            .encodeToString(SchemaJson.write(schema).toString().getBytes(UTF_8)));
        }
        String files = tracker.toText();
        String file = Entry.join(folder, UUID.randomUUID() + ".tracking");
        if (directory != null) {
            directory.writeText(file, files);
            directory.force(List.of(file, folder, ""));
            state.putAll(Map.of("tracking.directory", directory.describe(""), "tracking.file", file));
        } else {
            putPieces(state, "files.", files);
        }
        context.getStateManager().setState(state, Scope.CLUSTER);
        String before = saved.get("tracking.file");
        saved = state;
        changed = false;
        savedAt = System.nanoTime();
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
