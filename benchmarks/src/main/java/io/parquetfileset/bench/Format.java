package io.parquetfileset.bench;

import static java.util.stream.Collectors.joining;

import java.nio.file.Path;

/** What a job leaves in its output folder, and how DuckDB reads that back. */
enum Format {
    CSV("CSV", "csv"),
    JSON_LINES("JSON Lines", "json"),
    PARQUET("Parquet", "parquet"),
    PARTITIONS("", "parquet");

    final String label;
    final String duckName;

    Format(String label, String duckName) {
        this.label = label;
        this.duckName = duckName;
    }

    String source(Path folder, Table table) {
        return switch (this) {
            case CSV ->
                "read_csv('%s/*', header = true, all_varchar = true, delim = ',', quote = '\"', escape = '\"')"
                        .formatted(folder);
            case JSON_LINES ->
                "read_json('%s/*', format = 'newline_delimited', columns = {%s})"
                        .formatted(
                                folder,
                                table.types().entrySet().stream()
                                        .map(column -> "\"%s\": '%s'"
                                                .formatted(
                                                        column.getKey(),
                                                        column.getValue().startsWith("DECIMAL")
                                                                ? "VARCHAR"
                                                                : column.getValue()))
                                        .collect(joining(", ")));
            case PARQUET -> "read_parquet('%s/*')".formatted(folder);
            case PARTITIONS -> "read_parquet('%s/*/*.parquet')".formatted(folder);
        };
    }
}
