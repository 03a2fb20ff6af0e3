package io.parquetfileset.table;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.JsonNode;
import io.parquetfileset.pattern.PathText;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.Json;
import io.parquetfileset.schema.SchemaJson;
import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.Storage;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a folder's writers have agreed on. A stored format: see docs/stored-formats.md.
 *
 * @param keys those of its {@code key=value} folders, outermost first; null where they were not recorded
 * @param levels how many folders lie between it and a file
 * @param zone the zone of the date parts in its paths; null where none depends on one
 * @param zoneFromStart whether the folder had no files when the zone was recorded
 * @param bucketed the columns whose hash its paths hold
 * @param retyped the columns whose type has been changed, so that a file may have an earlier one
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record FolderRecord(
        int version,
        JsonNode columns,
        @Nullable List<String> keys,
        int levels,
        @Nullable String zone,
        boolean zoneFromStart,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> bucketed,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> retyped) {
    private static final String FOLDER = Bookkeeping.SCHEMA;
    private static final int VERSION = 1;

    /** A folder's record, with the number of its file. */
    public record Latest(int number, FolderRecord record) {}

    /** A record in a folder above, and the keys of the folders that lead down from there. */
    public record Inherited(Storage folder, FolderRecord record, List<String> keysBetween) {}

    public FolderRecord {
        bucketed = requireNonNullElse(bucketed, List.<String>of()).stream()
                .distinct()
                .toList();
        retyped = requireNonNullElse(retyped, List.<String>of()).stream()
                .distinct()
                .toList();
    }

    public FolderRecord(
            StructType schema, List<String> keys, int levels, @Nullable String zone, boolean zoneFromStart) {
        this(VERSION, SchemaJson.write(schema), keys, levels, zone, zoneFromStart, List.of(), List.of());
    }

    /** The same with another schema, and with more such columns. */
    public FolderRecord with(StructType schema, List<String> moreBucketed, List<String> moreRetyped) {
        return new FolderRecord(
                VERSION,
                SchemaJson.write(schema),
                keys,
                levels,
                zone,
                zoneFromStart,
                Stream.concat(bucketed.stream(), moreBucketed.stream()).toList(),
                Stream.concat(retyped.stream(), moreRetyped.stream()).toList());
    }

    static String path(int number) {
        return String.format(Locale.ROOT, "%s/%08d.json", FOLDER, number);
    }

    public StructType schema() {
        return SchemaJson.readStruct(columns);
    }

    public static @Nullable Latest latest(Storage storage) throws IOException {
        Entry file = storage.listIfPresent(FOLDER).stream()
                .filter(entry -> entry.name().matches("\\d{8}\\.json"))
                .max(Comparator.comparing(Entry::name))
                .orElse(null);
        if (file == null || !(storage.readText(file) instanceof String text)) {
            return null;
        }
        String what = "The schema record [" + storage.describe(file.path()) + "]";
        FolderRecord record = Json.read(text, FolderRecord.class, VERSION, what);
        return new Latest(Integer.parseInt(file.name().substring(0, 8)), record);
    }

    /** The nearest record of a folder that this one is a partition of. */
    public static @Nullable Inherited above(Storage storage) throws IOException {
        List<String> keys = new ArrayList<>();
        Storage folder = storage.resolved("");
        try {
            while (PathText.keyOf(Entry.nameOf(folder.describe(""))) instanceof String key
                    && folder.parent() instanceof Storage parent) {
                keys.addFirst(key);
                folder = parent;
                if (latest(folder) instanceof Latest latest) {
                    return new Inherited(folder, latest.record(), keys);
                }
            }
        } catch (AccessDeniedException ignored) {
            // Credentials are often limited to one prefix.
        }
        return null;
    }

    /** The zone in which every date part in the paths below this folder was taken, where that is known. */
    public static @Nullable ZoneId zoneOf(Storage storage) throws IOException {
        FolderRecord record = governing(storage);
        return record != null && record.zoneFromStart() && record.zone() != null ? ZoneId.of(record.zone()) : null;
    }

    /** The columns whose type has been changed, with the types that they have now. */
    static StructType retypedIn(Storage storage) throws IOException {
        return governing(storage) instanceof FolderRecord record
                ? new StructType(record.schema().columns().stream()
                        .filter(column -> record.retyped().contains(column.name()))
                        .toList())
                : StructType.EMPTY;
    }

    private static @Nullable FolderRecord governing(Storage storage) throws IOException {
        try {
            return latest(storage) instanceof Latest latest
                    ? latest.record()
                    : above(storage) instanceof Inherited inherited ? inherited.record() : null;
        } catch (AccessDeniedException e) {
            return null;
        }
    }

    /** Stores this under that number. False if another writer has taken the number for another record. */
    public boolean publish(Storage storage, int number) throws IOException {
        String draft = Bookkeeping.STAGING + "/" + UUID.randomUUID() + ".schema";
        storage.writeText(draft, Json.write(this));
        storage.force(List.of(draft));
        boolean first = storage.moveIfAbsent(draft, path(number));
        if (!first) {
            storage.delete(draft);
        }
        storage.force(List.of(FOLDER));
        return first
                || (latest(storage) instanceof Latest latest && latest.record().equals(this));
    }
}
