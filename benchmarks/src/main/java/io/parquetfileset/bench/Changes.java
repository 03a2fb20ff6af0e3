package io.parquetfileset.bench;

import static java.util.Objects.requireNonNull;

import io.parquetfileset.sandbox.Group;
import io.parquetfileset.sandbox.Project;
import io.parquetfileset.sandbox.Step;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Deletions, upserts and a change of type on lineitem. DuckDB finds the files that must change, and writes their
 * partitions anew to another folder; it does not put them in place.
 */
final class Changes {
    private static final String KEY = "order_key, line_number";

    /** {@code files} has the table as DuckDB partitioned it by {@code column}, which the writer spells {@code partitionBy}. */
    private record Layout(String name, Path files, String column, String partitionBy) {}

    private final Benchmark bench;
    private final Table table;
    private final Path target;
    private final Path changes;

    Changes(Benchmark bench) throws IOException {
        this.bench = bench;
        table = Table.of("lineitem", bench.scale, bench.duck);
        target = bench.work.resolve("changed");
        changes = bench.work.resolve("changes.parquet");
    }

    void run() throws IOException {
        Path months = bench.work.resolve("months");
        bench.duck.run(
                "COPY (SELECT *, strftime(ship_date, '%%Y-%%m') AS month FROM '%s' ORDER BY month, order_key) TO '%s' (FORMAT parquet, PARTITION_BY month)"
                        .formatted(table.file(), months));
        Layout suppliers = new Layout("supplier", table.partitions(), "supp_key", "supp_key");
        bench.report.heading("partitions", "job", "seconds", "DuckDB", "files replaced");
        for (Layout layout : List.of(suppliers, new Layout("month", months, "month", "month={ship_date:yyyy-MM}"))) {
            String orders = String.join(
                    ", ",
                    bench.duck.column("SELECT order_key FROM '%s' GROUP BY 1 ORDER BY hash(order_key) LIMIT 15"
                            .formatted(table.file())));
            delete(layout, "delete one customer's 15 orders", "order_key IN (" + orders + ")", true);
            upsert(layout, "upsert 10,000 rows", 10_000, "true", KEY, true);
            upsert(layout, "upsert 1,000,000 rows", 1_000_000, "true", KEY, true);
            retype(layout);
        }
        delete(suppliers, "drop 1,000 partitions", "supp_key <= 1000", false);
        Path tenth = Project.fresh(bench.work.resolve("tenth"));
        for (int supplier = 1; supplier <= 1000 * bench.scale; supplier++) {
            link(table.partitions().resolve("supp_key=" + supplier), tenth.resolve("supp_key=" + supplier));
        }
        for (Layout layout :
                List.of(new Layout("a tenth of the suppliers", tenth, "supp_key", "supp_key"), suppliers)) {
            upsert(
                    layout,
                    "upsert 1,000 rows, with the supplier in the key",
                    1000,
                    "supp_key <= " + 1000 * bench.scale,
                    "supp_key, " + KEY,
                    false);
        }
    }

    private static void link(Path from, Path to) throws IOException {
        try (Stream<Path> files = Files.walk(from)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                Path copy = to.resolve(from.relativize(file));
                Files.createDirectories(requireNonNull(copy.getParent()));
                Files.createLink(copy, file);
            }
        }
    }

    /** A folder's first write reads every footer to record the schema, so for an upsert that record stays. */
    private void restore(Layout layout, String processor) throws IOException {
        Path record = target.resolve("_fileset/schema");
        Path aside = Project.fresh(bench.work.resolve("schema"));
        if (processor.startsWith("Write") && Files.exists(record)) {
            link(record, aside);
        }
        link(layout.files(), Project.fresh(target));
        link(aside, record);
    }

    private static String rowsIn(Path folder) {
        return "read_parquet('%s/*=*/*.parquet', filename = true, union_by_name = true)".formatted(folder);
    }

    /** For the timed statements, where a merge of schemas would slow DuckDB down. */
    private static String glob(Layout layout) {
        return "read_parquet('%s/*/*.parquet', filename = true)".formatted(layout.files());
    }

    private void delete(Layout layout, String job, String filter, boolean withDuck) throws IOException {
        compare(
                layout,
                job,
                "DeleteParquetRows",
                Map.of("Row Filter", filter),
                Files.writeString(bench.work.resolve("trigger"), ""),
                "(FROM %s WHERE NOT (%s))".formatted(rowsIn(layout.files()), filter),
                withDuck ? byHand(layout, "WHERE " + filter, "FROM touched WHERE NOT (" + filter + ")") : null);
    }

    /** Nine in ten of the rows change a stored one, and the others are new. */
    private void upsert(Layout layout, String job, int rows, String among, String key, boolean withDuck)
            throws IOException {
        bench.duck.run(
                "COPY (SELECT * REPLACE ('changed' AS comment, if(hash(part_key) %% 10 = 0, -order_key, order_key) AS order_key) FROM (FROM '%s' WHERE %s ORDER BY hash(%s) LIMIT %d)) TO '%s'"
                        .formatted(table.file(), among, KEY, (int) (rows * bench.scale), changes));
        String merged = "FROM %%s ANTI JOIN '%s' USING (%s) UNION ALL BY NAME SELECT *%s FROM '%1$s'"
                .formatted(
                        changes, key, layout.column().equals("month") ? ", left(ship_date::STRING, 7) AS month" : "");
        compare(
                layout,
                job,
                "WriteParquetPartitioned",
                Map.of("Write Mode", "Upsert", "Key Columns", key, "Partition By", layout.partitionBy()),
                changes,
                "(" + merged.formatted(rowsIn(layout.files())) + ")",
                withDuck
                        ? byHand(
                                layout,
                                "SEMI JOIN '%s' USING (%s)".formatted(changes, key),
                                merged.formatted("touched"))
                        : null);
    }

    private void retype(Layout layout) throws IOException {
        compare(
                layout,
                "change a column's type",
                "CompactParquetFileSet",
                Map.of("Column Types", "part_key STRING"),
                Files.writeString(bench.work.resolve("trigger"), ""),
                rowsIn(layout.files()),
                copy(layout, "SELECT * EXCLUDE filename REPLACE (part_key::STRING AS part_key) FROM " + glob(layout)));
    }

    private String byHand(Layout layout, String finding, String rows) {
        return "SET VARIABLE files = (SELECT list(DISTINCT filename) FROM %s %s); %s"
                .formatted(
                        glob(layout),
                        finding,
                        copy(layout, "WITH touched AS (FROM read_parquet(getvariable('files'))) " + rows));
    }

    private String copy(Layout layout, String rows) {
        return "COPY (FROM (%s) /*order*/) TO '%s' (FORMAT parquet, PARTITION_BY %s)"
                .formatted(rows, bench.work.resolve("out"), layout.column());
    }

    private void compare(
            Layout layout,
            String job,
            String processor,
            Map<String, String> properties,
            Path input,
            String expected,
            @Nullable String byHand)
            throws IOException {
        if (!bench.wants(job + " by " + layout.name())) {
            return;
        }
        Group group = bench.nifi.group(job);
        Map<String, String> all = new HashMap<>(properties);
        all.put("Directory", target.toString());
        Step step = group.add(processor, all).drop("failure").configure(Map.of("schedulingPeriod", "0 sec"));
        Project.fresh(target);
        double ours = Stopwatch.consume(group, input, step, bench.runs, () -> restore(layout, processor))
                .seconds();
        if (!bench.duck
                .column(table.fingerprint(rowsIn(target), false))
                .equals(bench.duck.column(table.fingerprint(expected, false)))) {
            throw new IllegalStateException(job + " left other rows in " + target);
        }
        // Unsorted, DuckDB makes a dozen files for each of thousands of partitions.
        Double duck = byHand == null
                ? null
                : bench.fastestOfDuck(
                        Stream.of("ORDER BY " + layout.column(), "")
                                .limit(layout.column().equals("month") ? 2 : 1)
                                .map(order -> byHand.replace("/*order*/", order))
                                .toList(),
                        bench.runs,
                        bench.work.resolve("out"));
        try (Stream<Path> kept = Files.walk(target.resolve("_fileset/replaced"))) {
            bench.report.row(
                    layout.name(),
                    job,
                    Report.seconds(ours),
                    Report.against(duck, ours),
                    Long.toString(kept.filter(Files::isRegularFile).count()));
        }
    }
}
