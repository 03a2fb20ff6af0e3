package io.parquetfileset.bench;

import static java.util.stream.Collectors.joining;

import io.parquetfileset.sandbox.Group;
import io.parquetfileset.sandbox.Project;
import io.parquetfileset.sandbox.Walkthrough;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The main jobs on one table. Every output is checked against the table before its time counts. */
final class Throughput {
    private interface Peer {
        double seconds() throws IOException;
    }

    private final Benchmark bench;
    private final Table table;
    private final Path out;
    private final boolean lineitem;

    /** Whether each job is timed once, as the first of a NiFi that has just started. */
    private final boolean firstRuns;

    Throughput(Benchmark bench, Table table, boolean firstRuns) {
        this.firstRuns = firstRuns;
        this.bench = bench;
        this.table = table;
        out = bench.work.resolve("out");
        lineitem = table.name().equals("lineitem");
    }

    void run() throws IOException {
        read("many files → CSV", true, "", Format.CSV);

        read("one file → JSON Lines", false, "", Format.JSON_LINES);
        read("many files → Parquet", true, "", Format.PARQUET);
        write("Parquet → partitions", false, table.key(), table.key(), "");
        if (firstRuns) {
            return;
        }
        read("pruned query → CSV", true, table.filter(), Format.CSV);
        if (lineitem) {
            read("one file → CSV", false, "", Format.CSV);
            dialect();
            write("CSV → a partition for each supplier", true, "supplier={supp_key}", "supp_key", "/supp_key");
            write(
                    "CSV → a partition for each month",
                    true,
                    "month={ship_date:yyyy-MM}",
                    "left(ship_date::STRING, 7)",
                    "format(/ship_date, 'yyyy-MM')");
        }
    }

    private Group group(String job) throws IOException {
        if (firstRuns) {
            bench.nifi.kill();
            bench.nifi.start();
        }
        return bench.nifi.group(job);
    }

    private void read(String job, boolean many, String filter, Format format) throws IOException {
        if (!bench.wants(job)) {
            return;
        }
        Path input = many ? table.partitions() : table.file();
        String where = filter.isEmpty() ? "" : " WHERE " + filter;
        String expected = bench.duck
                .column(table.fingerprint("'" + table.file() + "'" + where, false))
                .getFirst();
        Map<String, String> properties =
                new HashMap<>(Map.of("Directory", input.toString(), "Output Format", format.label));
        if (many) {
            properties.put("File Filter", "*/*.parquet");
        }
        if (!filter.isEmpty()) {
            properties.put("Row Filter", filter);
        }
        if (format == Format.PARQUET) {
            properties.put("Work Unit Size", "100 GB");
        }
        int runs = filter.isEmpty() ? bench.runs : 3 * bench.runs;
        double ours = checked(
                expected,
                format,
                format == Format.CSV,
                () -> Stopwatch.read(group(job), properties, firstRuns ? Stopwatch.FIRST_RUN : runs, out)
                        .seconds());
        String query = "COPY (FROM '%s'%s) TO ".formatted(many ? input + "/*/*.parquet" : input, where);
        List<String> forms = new ArrayList<>(List.of(query + "'%s/rows' (FORMAT %s)".formatted(out, format.duckName)));
        if (format != Format.PARQUET) {
            forms.add(query + "'%s' (FORMAT %s, PER_THREAD_OUTPUT)".formatted(out, format.duckName));
        }
        double duck = checked(expected, format, false, () -> bench.fastestOfDuck(forms, runs, out));
        Double baseline = bench.withBaseline && lineitem && filter.isEmpty() && format != Format.PARQUET
                ? baselineRead(job, many, format)
                : null;
        Double spark = bench.withSpark && lineitem
                ? checked(
                        expected,
                        format,
                        false,
                        () -> spark(Spark.export("SELECT * FROM parquet.`%s`%s".formatted(input, where), format, out)))
                : null;
        report(job, ours, duck, baseline, spark);
        if (filter.isEmpty() && (many || format != Format.CSV)) {
            bench.report.count(table.name(), job, duck / ours);
        }
    }

    /** As the PolyBase example has it. No peer is timed, and only its rows are counted. */
    private void dialect() throws IOException {
        String job = "one file → CSV with bars and no quotes";
        if (bench.wants(job)) {
            Stopwatch.Timing timing = Stopwatch.read(
                    bench.nifi.group(job),
                    Map.of(
                            "Directory",
                            table.file().toString(),
                            "Output Format",
                            "CSV",
                            "Separator",
                            "|",
                            "Header",
                            "false",
                            "Quotes",
                            "Never"),
                    bench.runs,
                    null);
            if (!bench.duck
                    .column("SELECT count(*) FROM '" + table.file() + "'")
                    .contains(timing.attributes().get("record.count"))) {
                throw new IllegalStateException(job + " gave other rows");
            }
            bench.report.row(table.name(), job, Report.seconds(timing.seconds()), "", "", "");
        }
    }

    /** {@code expression} gives the partition in SQL, and {@code recordPath} in NiFi's RecordPath. */
    private void write(String job, boolean fromCsv, String partitionBy, String expression, String recordPath)
            throws IOException {
        if (!bench.wants(job)) {
            return;
        }
        String expected = bench.duck
                .column(table.fingerprint("'" + table.file() + "'", false))
                .getFirst();
        int partitions = Integer.parseInt(bench.duck
                .column("SELECT count(DISTINCT %s) FROM '%s'".formatted(expression, table.file()))
                .getFirst());
        Group group = group(job);
        Map<String, String> properties = fromCsv
                ? Map.of("Column Types", Walkthrough.columnTypes(), "Partition By", partitionBy, "File", "data.parquet")
                : Map.of("Input Format", "Parquet", "Partition By", partitionBy);
        double ours = checked(
                expected,
                Format.PARTITIONS,
                false,
                () -> Stopwatch.write(
                                group,
                                fromCsv ? table.csv() : table.file(),
                                properties,
                                firstRuns ? Stopwatch.FIRST_RUN : bench.runs,
                                out)
                        .seconds());
        int files = bench.duck.column("FROM glob('" + out + "/*/*.parquet')").size();
        if (files != partitions) {
            throw new IllegalStateException("%s made %d files for %d partitions".formatted(job, files, partitions));
        }
        String key = fromCsv ? "folder" : table.key();
        String rows = fromCsv
                ? "SELECT *, %s AS folder %s".formatted(expression, Table.readLineitem(table.csv()))
                : "FROM '" + table.file() + "'";
        // Unsorted, DuckDB makes a dozen files for each of thousands of partitions, and takes several times as long.
        List<String> forms = (partitions > 100 ? Stream.of(" ORDER BY " + key) : Stream.of(" ORDER BY " + key, ""))
                .map(order -> "COPY (%s%s) TO '%s' (FORMAT parquet, PARTITION_BY %s)".formatted(rows, order, out, key))
                .toList();
        double duck = checked(expected, Format.PARTITIONS, false, () -> bench.fastestOfDuck(forms, bench.runs, out));
        Double baseline = bench.withBaseline && fromCsv
                ? checked(
                        expected,
                        Format.PARTITIONS,
                        false,
                        () -> Baseline.write(bench.nifi.group(job), table.csv(), recordPath, partitions, out))
                : null;
        Double spark = bench.withSpark && fromCsv
                ? checked(
                        expected,
                        Format.PARTITIONS,
                        false,
                        () -> spark(
                                "CREATE TEMPORARY VIEW input (%s) USING csv OPTIONS (path '%s', header 'true')"
                                        .formatted(
                                                table.types().entrySet().stream()
                                                        .map(column -> column.getKey() + " "
                                                                + column.getValue()
                                                                        .replace("VARCHAR", "STRING"))
                                                        .collect(joining(", ")),
                                                table.csv()),
                                "CREATE TABLE output USING parquet PARTITIONED BY (folder) LOCATION '%s' AS SELECT *, %s AS folder FROM input DISTRIBUTE BY folder"
                                        .formatted(out, expression)))
                : null;
        report(job, ours, duck, baseline, spark);
        if (!fromCsv) {
            bench.report.count(table.name(), job, duck / ours);
        }
    }

    /** The baseline drops the fraction of a decimal that is stored as an integer, so only its other columns can agree. */
    private double baselineRead(String job, boolean many, Format format) throws IOException {
        Table others = table.withoutDecimals();
        double seconds =
                Baseline.read(bench.nifi.group(job), many ? table.partitions() : table.folder(), many, format, out);
        if (!bench.duck
                .column(others.fingerprint(format.source(out, table), false))
                .equals(bench.duck.column(others.fingerprint("'" + table.file() + "'", false)))) {
            throw new IllegalStateException("The baseline gave other rows in " + out);
        }
        return seconds;
    }

    private void report(String job, double ours, double duck, @Nullable Double baseline, @Nullable Double spark) {
        bench.report.row(
                table.name(),
                job,
                Report.seconds(ours),
                Report.against(duck, ours),
                Report.against(baseline, ours),
                Report.against(spark, ours));
    }

    private double spark(String... statements) throws IOException {
        Project.fresh(out);
        double seconds = Spark.run(Project.fresh(bench.work.resolve("spark")), statements);
        Spark.tidy(out);
        return seconds;
    }

    private double checked(String expected, Format format, boolean nestedAsJson, Peer peer) throws IOException {
        double seconds = peer.seconds();
        String found = bench.duck
                .column(table.fingerprint(format.source(out, table), nestedAsJson))
                .getFirst();
        if (!found.equals(expected)) {
            throw new IllegalStateException("The rows in %s are %s, not %s".formatted(out, found, expected));
        }
        return seconds;
    }
}
