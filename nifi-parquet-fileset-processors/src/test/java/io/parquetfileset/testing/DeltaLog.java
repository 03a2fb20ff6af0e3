package io.parquetfileset.testing;

import static io.parquetfileset.testing.Flow.json;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.parquetfileset.schema.Json;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Writes a Delta table's log by its protocol, with data files from DuckDB. */
public final class DeltaLog {
    public final Path folder;
    private int next;

    public DeltaLog(Path folder) {
        this.folder = folder;
    }

    /** Of the columns {@code id} and {@code city}, partitioned by the second. */
    public static DeltaLog ofCities(Path folder) throws IOException {
        return new DeltaLog(folder)
                .commit(
                        json("{'protocol':{'minReaderVersion':1,'minWriterVersion':2}}"),
                        metadata(List.of("city"), Map.of(), field("id", "long"), field("city", "string")));
    }

    public static Map<String, Object> field(String name, Object type) {
        return Map.of("name", name, "type", type, "nullable", true, "metadata", Map.of());
    }

    public static String metadata(List<String> partitionColumns, Map<String, String> properties, Object... fields) {
        return Json.write(Map.of(
                "metaData",
                Map.of(
                        "id",
                        "table",
                        "format",
                        Map.of("provider", "parquet", "options", Map.of()),
                        "schemaString",
                        Json.write(Map.of("type", "struct", "fields", List.of(fields))),
                        "partitionColumns",
                        partitionColumns,
                        "configuration",
                        properties)));
    }

    private static String encoded(String path) {
        return URLEncoder.encode(path, UTF_8).replace("+", "%20").replace("%2F", "/");
    }

    /** A file of {@link #ofCities} with the IDs from {@code first} to {@code last}. */
    public String add(String city, int first, int last, boolean dataChange) throws IOException {
        return add(
                "city=%s/%d-%d.parquet".formatted(city, first, last),
                "SELECT range AS id FROM range(%d, %d)".formatted(first, last + 1),
                Map.of(
                        "partitionValues",
                        Map.of("city", city),
                        "dataChange",
                        dataChange,
                        "stats",
                        json("{'numRecords':%d,'minValues':{'id':%d},'maxValues':{'id':%d},'nullCount':{'id':0}}"
                                .formatted(last - first + 1, first, last))));
    }

    public String add(String path, String select, Map<String, Object> more, String... options) throws IOException {
        Map<String, Object> add = new HashMap<>(Map.of(
                "path",
                encoded(path),
                "size",
                Files.size(Duck.write(folder.resolve(path), select, options)),
                "modificationTime",
                1,
                "dataChange",
                true,
                "partitionValues",
                Map.of()));
        add.putAll(more);
        return Json.write(Map.of("add", add));
    }

    public static String remove(String city, int first, int last, boolean dataChange) {
        return Json.write(Map.of(
                "remove",
                Map.of(
                        "path",
                        encoded("city=%s/%d-%d.parquet".formatted(city, first, last)),
                        "dataChange",
                        dataChange)));
    }

    public Path entry(int version) {
        return folder.resolve("_delta_log/%020d.json".formatted(version));
    }

    public DeltaLog commit(String... actions) throws IOException {
        Files.createDirectories(entry(0).getParent());
        Files.move(Files.write(folder.resolve("_delta_log/.draft"), List.of(actions)), entry(next++));
        return this;
    }
}
