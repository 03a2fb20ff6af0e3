package io.parquetfileset.bench;

import static java.util.stream.Collectors.joining;

import io.parquetfileset.sandbox.Lineitem;
import io.parquetfileset.sandbox.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * A test table, as one Parquet file and as partitions, written by DuckDB.
 *
 * @param key the partition column
 * @param filter selects about one partition in a hundred
 */
record Table(String name, Path folder, String key, String filter, String codec, Map<String, String> types) {
    static final List<String> NAMES =
            List.of("lineitem", "events", "sparse", "documents", "trades", "readings", "requests");

    /** Made once, and kept until the build is cleaned. */
    static Table of(String name, double scale, Duck duck) throws IOException {
        Path folder = Project.ROOT.resolve("benchmarks/target/tables/" + name + "-" + scale);
        String filter = "part BETWEEN 100 AND %d AND id >= 1000".formatted(99 + partitionsOf(name) / 100);
        Table table = name.equals("lineitem")
                ? new Table(
                        name,
                        folder,
                        "supp_key",
                        "supp_key BETWEEN 200 AND 299 AND ship_mode IN ('AIR','RAIL','SHIP')",
                        "snappy",
                        new LinkedHashMap<>())
                : new Table(
                        name,
                        folder,
                        "part",
                        filter,
                        name.equals("events") || name.equals("documents") ? "zstd" : "snappy",
                        new LinkedHashMap<>());
        if (!Files.exists(folder.resolve("complete"))) {
            Project.fresh(folder);
            table.write(scale, duck);
            Files.createFile(folder.resolve("complete"));
        }
        duck.column("SELECT column_name || ' ' || column_type FROM (DESCRIBE FROM '%s')".formatted(table.file()))
                .forEach(column -> table.types.put(column.split(" ", 2)[0], column.split(" ", 2)[1]));
        return table;
    }

    private static int partitionsOf(String name) {
        return switch (name) {
            case "readings" -> 4000;
            case "requests" -> 200;
            default -> 1000;
        };
    }

    private void write(double scale, Duck duck) throws IOException {
        duck.run("COPY (%s) TO '%s' (COMPRESSION %s)"
                .formatted(
                        name.equals("lineitem") ? readLineitem(Lineitem.writeCsv(csv(), scale)) : generate(name, scale),
                        file(),
                        codec));
        duck.run(
                "COPY (FROM '%s' ORDER BY %s) TO '%s' (FORMAT parquet, COMPRESSION %s, PARTITION_BY %2$s, WRITE_PARTITION_COLUMNS)"
                        .formatted(file(), key, partitions(), codec));
    }

    static String readLineitem(Path csv) {
        return "FROM read_csv('%s', types = {line_number: 'INTEGER', quantity: 'DECIMAL(15,2)', extended_price: 'DECIMAL(15,2)', discount: 'DECIMAL(15,2)', tax: 'DECIMAL(15,2)', line_status: 'VARCHAR'})"
                .formatted(csv);
    }

    /** Values come from hashes of the row number, so every run has the same. */
    private static String generate(String name, double scale) {
        String columns = switch (name) {
            case "events" -> """
TIMESTAMPTZ '2024-01-01' + to_microseconds(i * 7919 + r % 1000) AS happened, ['view', 'click', 'buy', 'scroll'][r % 4 + 1] AS kind,
{id: r % 500000, country: 'C' || r % 60, premium: r % 7 = 0} AS visitor, list_transform(range(r % 5), lambda x: 'tag' || (r // 7 + x) % 200) AS tags,
list_transform(range(r % 3), lambda x: {sku: (r // 11 + x) % 90000, price: (r // 13 % 50000) / 100}) AS items, MAP {'page': '/p/' || r % 3000, 'ref': 'r' || r % 11} AS details""";
            case "sparse" ->
                IntStream.range(0, 200)
                        .mapToObj(c -> "CASE WHEN hash(i, %d) %% 20 = 0 THEN %s END AS c%1$d"
                                .formatted(
                                        c,
                                        List.of("r % 100000", "'v' || r % 1000", "r % 1000000 / 1000")
                                                .get(c % 3)))
                        .collect(joining(", "));
            case "documents" ->
                "md5(i::VARCHAR) AS digest, 'https://example.org/' || md5(r::VARCHAR) AS url, list_aggregate(list_transform(range(8 + r % 16), lambda x: md5((r + x)::VARCHAR)), 'string_agg', ' ') AS body";
            case "trades" -> """
TIMESTAMPTZ '2024-01-01' + to_microseconds(i * 5003 + r % 5000) AS traded, TIMESTAMP '2024-01-02' + to_seconds(r % 9000000) AS settled, 'S' || r % 3000 AS symbol,
((r % 100000000)::DECIMAL(18,0) * 0.0001)::DECIMAL(18,4) AS price, (r::DECIMAL(28,0) * 0.0000001)::DECIMAL(38,10) AS notional, (r % 10000)::INTEGER AS quantity, sqrt(r) AS risk""";
            case "readings" ->
                "TIMESTAMP '2024-01-01' + to_seconds(i // 4) AS taken, (r % 40)::SMALLINT AS channel, (r // 41 % 90000 / 100)::FLOAT AS value";
            case "requests" -> """
    TIMESTAMPTZ '2024-01-01' + to_milliseconds(i * 3) AS received, concat_ws('.', r % 223, r // 223 % 256, r // 57089 % 256, r // 14614799 % 256) AS address, ['GET', 'GET', 'GET', 'POST', 'PUT'][r % 5 + 1] AS method,
    '/shop/' || ['books', 'garden', 'tools', 'toys'][r // 5 % 4 + 1] || '/item?id=' || r % 700000 || '&page=' || r % 9 AS path, [200, 200, 200, 304, 404, 500][r // 7 % 6 + 1] AS status, r // 3 % 90000 AS bytes,
    'Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/' || 90 + r % 40 || '.0.' || r % 7 AS agent, CASE WHEN r % 3 = 0 THEN md5((r % 200000)::VARCHAR)::UUID END AS visit, r % 11 = 0 AS cached""";
            default -> throw new IllegalArgumentException("No table is named " + name + "; there are " + NAMES);
        };
        int rows = switch (name) {
            case "events" -> 2_000_000;
            case "trades" -> 4_000_000;
            case "readings" -> 8_000_000;
            case "requests" -> 3_000_000;
            default -> 600_000;
        };
        return "SELECT i AS id, (hash(i, -1) % " + partitionsOf(name) + ")::BIGINT AS part, " + columns
                + " FROM (SELECT range AS i, (hash(range) >> 12)::BIGINT AS r FROM range(" + (long) (rows * scale)
                + "))";
    }

    Table withoutDecimals() {
        Map<String, String> others = new LinkedHashMap<>(types);
        others.values().removeIf(type -> type.startsWith("DECIMAL"));
        return new Table(name, folder, key, filter, codec, others);
    }

    Path csv() {
        return folder.resolve("table.csv");
    }

    /** The table as CSV or JSON Lines, made once. */
    Path text(Format format, Duck duck) {
        Path text = format == Format.CSV ? csv() : folder.resolve("table.json");
        if (!Files.exists(text)) {
            duck.run("COPY (FROM '%s') TO '%s' (FORMAT %s)".formatted(file(), text, format.duckName));
        }
        return text;
    }

    Path file() {
        return folder.resolve("table.parquet");
    }

    Path partitions() {
        return folder.resolve("partitions");
    }

    /** A query for the number of rows and a sum of their hashes, whatever their order and stored types. */
    String fingerprint(String source, boolean nestedAsJson) {
        String values = types.entrySet().stream()
                .map(column -> "\"%s\"%s::%s"
                        .formatted(
                                column.getKey(),
                                nestedAsJson && column.getValue().matches(".*(STRUCT|MAP|\\[]).*") ? "::JSON" : "",
                                column.getValue()))
                .collect(joining(", "));
        return "SELECT count(*) || '/' || coalesce(sum(hash(%s)), 0) FROM %s".formatted(values, source);
    }
}
