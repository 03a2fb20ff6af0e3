package io.parquetfileset.bench;

import static java.util.stream.Collectors.joining;

import io.parquetfileset.sandbox.FlowQueue;
import io.parquetfileset.sandbox.Group;
import io.parquetfileset.sandbox.Project;
import io.parquetfileset.sandbox.Step;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Inputs at the edge of what the product is for, each at the 1 GB heap. They do not follow the scale. */
final class Extremes {
    private static final int MANY_FILES = 300_000;
    private final Benchmark bench;
    private final Path work;

    Extremes(Benchmark bench) {
        this.bench = bench;
        work = bench.work.resolve("extremes");
    }

    private interface Job {
        void run(String name) throws IOException;
    }

    void run() throws IOException {
        bench.report.heading("job", "seconds", "result");
        job("300,000 files", this::manyFiles);
        job("10 GB", this::manyBytes);
        job("3,600 columns", this::wide);
        job(
                "100,000 partitions",
                name -> write(
                        name, "SELECT i % 100000 AS k, i, md5(i::VARCHAR) AS text FROM range(3000000) r(i)", 100_000));
        job(
                "one partition with 90% of the rows",
                name -> write(
                        name,
                        "SELECT CASE WHEN i % 10 > 0 THEN 1 ELSE i % 10000 END AS k, i, md5(i::VARCHAR) AS text FROM range(12000000) r(i)",
                        -1));
        job(
                "2 GB of 16 KB values in one partition",
                name -> write(
                        name, "SELECT 1 AS k, i, repeat(md5(i::VARCHAR), 512) AS text FROM range(131072) r(i)", -1));
        job("a 5 GB FlowFile", this::largeFlowFile);
        Project.fresh(work);
    }

    private void job(String name, Job job) throws IOException {
        if (bench.wants(name)) {
            Project.fresh(work);
            job.run(name);
        }
    }

    private void row(String job, double seconds, String result) {
        bench.report.row(job, Report.seconds(seconds), result);
    }

    private Path table(String name, String select, String options) {
        bench.duck.run("COPY (%s) TO '%s' (%s)".formatted(select, work.resolve(name), options));
        return work.resolve(name);
    }

    /** The set is made of hard links, which saves time and disk. */
    private Path linked(Path file, int count) throws IOException {
        Path original = file;
        for (int i = 0; i < count; i++) {
            original = i % 30_000 == 0 ? Files.copy(file, work.resolve("original" + i)) : original;
            Files.createLink(
                    Files.createDirectories(work.resolve("set/k=" + i / 30)).resolve("part-" + i + ".parquet"),
                    original);
        }
        return work.resolve("set");
    }

    private void manyFiles(String name) throws IOException {
        Path set = linked(
                table("small", "SELECT i, 'text' || i AS text FROM range(10) r(i)", "FORMAT parquet"), MANY_FILES);
        readAndStop(name, set, 10L * MANY_FILES);
        Group group = bench.nifi.group(name);
        Step reader = group.add("ReadParquetFileSet", Map.of("Directory", set.toString()))
                .drop("failure", "original", "incomplete");
        FlowQueue rows = reader.keep("success");
        reader.runOnce().awaitIdle();
        int delivered = rows.size();
        double seconds = Stopwatch.seconds(() -> reader.runOnce().awaitIdle());
        if (delivered == 0 || rows.size() != delivered) {
            throw new IllegalStateException("The poll delivered files again");
        }
        row("poll of 300,000 known files", seconds, "nothing new");
        group.clear();
    }

    private void manyBytes(String name) throws IOException {
        Path file = table(
                "large", "SELECT i, hash(i) AS h, md5(i::VARCHAR) AS text FROM range(5000000) r(i)", "FORMAT parquet");
        int copies = (int) Math.ceilDiv(10_000_000_000L, Files.size(file));
        readAndStop(name, linked(file, copies), 5_000_000L * copies);
    }

    private void readAndStop(String name, Path set, long rows) throws IOException {
        Map<String, String> properties = Map.of("Directory", set.toString(), "Output Format", "CSV");
        Stopwatch.Timing timing = Stopwatch.read(bench.nifi.group(name), properties, 1, null);
        timing.expect("record.count", rows);
        row(name + " → CSV", timing.seconds(), String.format(Locale.ROOT, "%,d rows", rows));
        double slowest = 0;
        for (double share : List.of(0.05, 0.4, 0.7)) {
            Group group = bench.nifi.group(name);
            Step reader =
                    group.add("ReadParquetFileSet", properties).drop("success", "failure", "original", "incomplete");
            group.add("GenerateFlowFile", Map.of()).connect("success", reader);
            group.step("GenerateFlowFile").fire();
            reader.start();
            LockSupport.parkNanos((long) (Math.min(timing.seconds(), 10) * share * 1e9));
            long start = System.nanoTime();
            reader.stop();
            slowest = Math.max(slowest, (System.nanoTime() - start) / 1e9);
            group.clear();
        }
        row("stopping that run", slowest, "the slowest of three");
    }

    private void wide(String name) throws IOException {
        // Plain row groups of this width need more memory than DuckDB should take here.
        Path file = table(
                "wide",
                IntStream.range(0, 3600)
                        .mapToObj(c ->
                                (c % 3 == 0 ? "'v' || hash(i, %d) %% 100000" : "hash(i, %d) %% 10000000").formatted(c)
                                        + " AS c" + c)
                        .collect(joining(", ", "SELECT ", " FROM range(8200) r(i)")),
                "FORMAT parquet, ROW_GROUP_SIZE 4096");
        Stopwatch.Timing zipped = Stopwatch.write(
                bench.nifi.group(name),
                table("wide.csv.gz", "FROM read_parquet('" + file + "')", "FORMAT csv"),
                Map.of(),
                1,
                work.resolve("out"));
        zipped.expect("record.count", 8200);
        row(
                "writing " + name + " from gzipped CSV",
                zipped.seconds(),
                Files.size(work.resolve("wide.csv.gz")) / 1_000_000 + " MB");
        Stopwatch.Timing written = Stopwatch.write(
                bench.nifi.group(name), file, Map.of("Input Format", "Parquet"), 1, work.resolve("out"));
        written.expect("record.count", 8200);
        row("writing " + name, written.seconds(), written.attributes().get("fileset.files.written") + " files");
        Map<String, String> eleven = Map.of(
                "Columns", IntStream.range(0, 11).mapToObj(c -> "c" + 300 * c).collect(joining(",")));
        share("11 of 3,600 columns, DuckDB's file", file, eleven, 8200);
        share("11 of 3,600 columns, our files", work.resolve("out"), eleven, 8200);
    }

    private void share(String name, Path source, Map<String, String> selection, long rows) throws IOException {
        Map<String, String> properties = new HashMap<>(selection);
        properties.put("Directory", source.toString());
        Stopwatch.Timing timing = Stopwatch.read(bench.nifi.group(name), properties, 2, null);
        timing.expect("record.count", rows);
        long size;
        try (Stream<Path> files = Files.walk(source)) {
            size = files.filter(file ->
                            Files.isRegularFile(file) && !file.toString().contains("_fileset"))
                    .mapToLong(file -> file.toFile().length())
                    .sum();
        }
        row(
                name,
                timing.seconds(),
                String.format(
                        Locale.ROOT,
                        "%.2f%% of %,d MB fetched",
                        100.0 * Long.parseLong(timing.attributes().get("fileset.bytes.read")) / size,
                        size / 1_000_000));
    }

    private void write(String name, String select, int files) throws IOException {
        Path file = table("input", select, "FORMAT parquet");
        Stopwatch.Timing timing = Stopwatch.write(
                bench.nifi.group(name),
                file,
                Map.of("Input Format", "Parquet", "Partition By", "k"),
                1,
                work.resolve("out"));
        if (files > 0) {
            timing.expect("fileset.files.written", files);
        }
        String check = "SELECT count(*) || '/' || sum(hash(k::BIGINT, i, text)) FROM read_parquet('%s')";
        if (!bench.duck.column(check.formatted(file)).equals(bench.duck.column(check.formatted(work + "/out/k=*/*")))) {
            throw new IllegalStateException(name + " wrote other rows");
        }
        row(
                name,
                timing.seconds(),
                timing.attributes().get("record.count") + " rows in "
                        + timing.attributes().get("fileset.files.written") + " files");
    }

    private void largeFlowFile(String name) throws IOException {
        String select =
                "SELECT i AS id, i % 5 AS k, list_aggregate(list_transform(range(8), lambda x: sha256((8 * i + x)::VARCHAR)), 'string_agg', '') AS text FROM range(9600000) r(i)";
        Group group = bench.nifi.group(name);
        Map<String, String> properties = Map.of(
                "Record Reader",
                group.service(
                        "CSVReader",
                        Map.of(
                                "csv-reader-csv-parser",
                                "fast-csv",
                                "schema-access-strategy",
                                "schema-text-property",
                                "Skip Header Line",
                                "true",
                                "schema-text",
                                "{'type':'record','name':'r','fields':[{'name':'id','type':'long'},{'name':'k','type':'int'},{'name':'text','type':'string'}]}"
                                        .replace('\'', '"'))),
                "Partition By",
                "k",
                "Sort By",
                "id",
                "Max File Size",
                "2 GB");
        Path csv = table("input", select, "FORMAT csv");
        Stopwatch.Timing timing = Stopwatch.write(group, csv, properties, 1, work.resolve("out"));
        timing.expect("record.count", 9_600_000);
        row(
                name + ", sorted",
                timing.seconds(),
                String.format(
                        Locale.ROOT,
                        "%,d MB of CSV in %s files",
                        Files.size(csv) / 1_000_000,
                        timing.attributes().get("fileset.files.written")));
        share("one key in a sorted 1 GB file", work.resolve("out/k=0"), Map.of("Row Filter", "id = 5000000"), 1);
    }
}
