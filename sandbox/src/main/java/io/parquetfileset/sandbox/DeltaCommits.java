package io.parquetfileset.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Makes files that lie in a folder a Delta table with one partition column, by writing its log. */
public final class DeltaCommits {
    public record File(String path, long size, String partition) {}

    private final Path log;
    private final String key;
    private int next;

    /** Each column is its name, a blank, and Delta's name for its type. */
    public DeltaCommits(Path folder, List<String> columns, String key) throws IOException {
        this.key = key;
        log = folder.resolve("_delta_log");
        List<Map<String, Object>> fields = columns.stream()
                .map(column -> column.split(" ", 2))
                .map(column -> Map.<String, Object>of(
                        "name", column[0], "type", column[1], "nullable", true, "metadata", Map.of()))
                .toList();
        commit(List.of(
                Map.of("protocol", Map.of("minReaderVersion", 1, "minWriterVersion", 2)),
                Map.of(
                        "metaData",
                        Map.of(
                                "id", UUID.randomUUID().toString(),
                                "format", Map.of("provider", "parquet", "options", Map.of()),
                                "schemaString",
                                        Rest.JSON.writeValueAsString(Map.of("type", "struct", "fields", fields)),
                                "partitionColumns", List.of(key),
                                "configuration", Map.of()))));
    }

    public void append(List<File> files) throws IOException {
        commit(files.stream()
                .map(file -> Map.of(
                        "add",
                        Map.of(
                                "path",
                                        URLEncoder.encode(file.path(), UTF_8)
                                                .replace("+", "%20")
                                                .replace("%2F", "/"),
                                "size", file.size(),
                                "modificationTime", System.currentTimeMillis(),
                                "dataChange", true,
                                "partitionValues", Map.of(key, file.partition()))))
                .toList());
    }

    private void commit(List<?> actions) throws IOException {
        StringBuilder lines = new StringBuilder();
        for (Object action : actions) {
            lines.append(Rest.JSON.writeValueAsString(action)).append('\n');
        }
        Examples.deliver(log, "%020d.json".formatted(next++), lines.toString().getBytes(UTF_8));
    }
}
