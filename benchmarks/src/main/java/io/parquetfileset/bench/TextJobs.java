package io.parquetfileset.bench;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** CSV and JSON Lines into one file and into partitions, with the types inferred by both sides. */
final class TextJobs {
    private final Benchmark bench;
    private final Table table;
    private final Path out;

    TextJobs(Benchmark bench, Table table) {
        this.bench = bench;
        this.table = table;
        out = bench.work.resolve("out");
    }

    void run() throws IOException {
        for (Format format : List.of(Format.CSV, Format.JSON_LINES)) {
            job(format, false);
            job(format, true);
        }
    }

    private void job(Format format, boolean partitioned) throws IOException {
        String job = format.label + (partitioned ? " → partitions" : " → one file");
        if (!bench.wants(job)) {
            return;
        }
        Path input = table.text(format, bench.duck);
        double ours = Stopwatch.write(
                        bench.nifi.group(job),
                        input,
                        partitioned ? Map.of("Partition By", table.key()) : Map.of(),
                        bench.runs,
                        out)
                .seconds();
        check(format, out + (partitioned ? "/*/*.parquet" : "/*.parquet"));
        // Unsorted, DuckDB makes a dozen files for each of a thousand partitions, and takes several times as long.
        String copy = partitioned
                ? "COPY (FROM '%s' ORDER BY %s) TO '%s' (FORMAT parquet, PARTITION_BY %2$s)"
                        .formatted(input, table.key(), out)
                : "COPY (FROM '%s') TO '%s/rows.parquet'".formatted(input, out);
        double duck = bench.fastestOfDuck(List.of(copy), bench.runs, out);
        bench.report.row(table.name(), job, Report.seconds(ours), Report.against(duck, ours));
        bench.report.count(table.name(), job, duck / ours);
    }

    /** A double stands for its shortest digits, and an inferred struct may be the table's map. */
    private void check(Format format, String files) {
        String asText = table.types().entrySet().stream()
                .filter(column -> column.getValue().startsWith("DECIMAL"))
                .map(column -> "\"%1$s\"::VARCHAR AS \"%1$s\"".formatted(column.getKey()))
                .collect(joining(", "));
        String rows = "(SELECT * %s FROM '%s')".formatted(asText.isEmpty() ? "" : "REPLACE (" + asText + ")", files);
        if (!bench.duck
                .column(table.fingerprint(rows, format == Format.JSON_LINES))
                .equals(bench.duck.column(table.fingerprint("'" + table.file() + "'", false)))) {
            throw new IllegalStateException("The rows in " + out + " are not the table's");
        }
    }
}
