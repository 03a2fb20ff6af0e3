package io.parquetfileset.bench;

import static java.util.Objects.requireNonNull;

import io.parquetfileset.sandbox.FlowQueue;
import io.parquetfileset.sandbox.Group;
import io.parquetfileset.sandbox.Project;
import io.parquetfileset.sandbox.Relay;
import io.parquetfileset.sandbox.Servers;
import io.parquetfileset.sandbox.Step;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Every processor on 10,000 small files, on local disk or on s3proxy behind a relay that holds each request back. */
final class SmallFiles {
    private static final int FILES = 10_000;
    private static final int ROWS_PER_FILE = 50;
    private static final int COMPACTED_FOLDERS = 200;
    static final Duration LATENCY = Duration.ofMillis(30);

    private final Benchmark bench;
    private final Path work;
    private final @Nullable Relay relay;

    private SmallFiles(Benchmark bench, Path work, @Nullable Relay relay) {
        this.bench = bench;
        this.work = work;
        this.relay = relay;
    }

    static void onDisk(Benchmark bench) throws IOException {
        bench.report.heading("job on local disk", "seconds");
        new SmallFiles(bench, Project.fresh(bench.work.resolve("small")), null).run();
    }

    /** The server and the relay share the cores with NiFi. */
    static void onS3(Benchmark bench) throws IOException {
        bench.report.heading(
                "job on S3", "seconds", "requests", "of them GETs of objects", "against one request after another");
        Path work = Project.fresh(bench.work.resolve("s3"));
        try (Servers servers = new Servers(work);
                Relay relay = new Relay(servers.s3())) {
            relay.delay(LATENCY);
            new SmallFiles(bench, work, relay).run();
        }
    }

    private void run() throws IOException {
        report("write 10,000 files", write("set", FILES, 1), "fileset.files.written", FILES);
        for (String format : List.of("CSV", "JSON Lines", "Parquet")) {
            read("read them as " + format, Map.of("Output Format", format), FILES);
        }
        read("pruned query", Map.of("Output Format", "CSV", "Row Filter", "k BETWEEN 200 AND 299"), 100);
        onSchedule();
        for (String job : List.of("List", "Describe")) {
            if (bench.wants(job)) {
                Step step = add(job + "ParquetFileSet", "set", Map.of());
                step = job.equals("List")
                        ? step.drop("success", "failure", "incomplete")
                        : step.drop("success", "failure").configure(Map.of("schedulingPeriod", "0 sec"));
                forgetRequests();
                report(job + " them", Stopwatch.triggered(step, "original", 1, null), "fileset.files.read", FILES);
            }
        }
        if (bench.wants("Compact")) {
            write("loads", COMPACTED_FOLDERS, 5);
            forgetRequests();
            report(
                    "Compact 200 folders of 5 files",
                    Stopwatch.triggered(
                            add("CompactParquetFileSet", "loads", Map.of())
                                    .drop("failure")
                                    .configure(Map.of("schedulingPeriod", "0 sec")),
                            "success",
                            1,
                            null),
                    "fileset.files.read",
                    5 * COMPACTED_FOLDERS);
            change(
                    "change a column's type in those 200 files",
                    "CompactParquetFileSet",
                    "loads",
                    Map.of("Column Types", "i STRING"),
                    "fileset.files.read",
                    COMPACTED_FOLDERS);
        }
        if (bench.wants("delete")) {
            change(
                    "delete a row, with its partition named",
                    "DeleteParquetRows",
                    "set",
                    Map.of("Row Filter", "k = 5 AND i = 5"),
                    "record.count",
                    1);
            change(
                    "delete a row that any file may hold",
                    "DeleteParquetRows",
                    "set",
                    Map.of(
                            "Row Filter",
                            "text = '%s'"
                                    .formatted(
                                            bench.duck.column("SELECT md5('6')").getFirst())),
                    "record.count",
                    1);
            change(
                    "drop 1,000 partitions",
                    "DeleteParquetRows",
                    "set",
                    Map.of("Row Filter", "k >= 9000"),
                    "record.count",
                    1000 * ROWS_PER_FILE);
        }
        if (bench.wants("upsert")) {
            upsert(10);
            upsert(1000);
        }
    }

    private void change(
            String job, String type, String folder, Map<String, String> properties, String attribute, int expected)
            throws IOException {
        Step step = add(type, folder, properties).drop("failure").configure(Map.of("schedulingPeriod", "0 sec"));
        forgetRequests();
        report(job, Stopwatch.triggered(step, "success", 1, null), attribute, expected);
    }

    private void upsert(int partitions) throws IOException {
        Path rows = work.resolve("rows.parquet");
        bench.duck.run(
                "COPY (SELECT i AS k, i, 'changed' AS text FROM range(%d) r(i)) TO '%s'".formatted(partitions, rows));
        Step writer = add(
                        "WriteParquetPartitioned",
                        "set",
                        Map.of("Write Mode", "Upsert", "Key Columns", "k, i", "Partition By", "k"))
                .drop("failure");
        report(
                String.format(Locale.ROOT, "upsert a row in each of %,d partitions", partitions),
                Stopwatch.consume(writer.group(), rows, writer, 1, this::forgetRequests),
                "record.count",
                partitions);
    }

    private Step add(String type, String folder, Map<String, String> own) {
        Group group = bench.nifi.group(type);
        Map<String, String> properties = new HashMap<>(own);
        properties.put("Directory", relay == null ? work.resolve(folder).toString() : "s3://bucket/" + folder);
        if (relay != null) {
            properties.put(
                    "Storage Credentials", group.service("S3StorageCredentials", Servers.s3Credentials(relay.port())));
        }
        return group.add(type, properties);
    }

    private Stopwatch.Timing write(String folder, int partitions, int loads) throws IOException {
        Path rows = work.resolve("rows.parquet");
        bench.duck.run("COPY (SELECT i %% %d AS k, i, md5(i::VARCHAR) AS text FROM range(%d) r(i)) TO '%s'"
                .formatted(partitions, ROWS_PER_FILE * partitions, rows));
        Step writer = add("WriteParquetPartitioned", folder, Map.of("Input Format", "Parquet", "Partition By", "k"))
                .drop("failure");
        Stopwatch.Timing timing = Stopwatch.consume(writer.group(), rows, writer, 1, this::forgetRequests);
        return loads == 1 ? timing : write(folder, partitions, loads - 1);
    }

    private void read(String job, Map<String, String> properties, int files) throws IOException {
        if (!bench.wants(job)) {
            return;
        }
        Stopwatch.Timing best = null;
        for (int run = 0; run < bench.runs; run++) {
            Step reader = add("ReadParquetFileSet", "set", properties).drop("success", "failure", "incomplete");
            forgetRequests();
            best = Stopwatch.triggered(reader, "original", 1, null).orFaster(best);
        }
        report(job, requireNonNull(best), "record.count", ROWS_PER_FILE * files);
    }

    /** By the wall clock, since no FlowFile marks the start. */
    private void onSchedule() throws IOException {
        if (!bench.wants("on a schedule")) {
            return;
        }
        Step reader = add("ReadParquetFileSet", "set", Map.of("Output Format", "CSV"))
                .drop("failure", "original", "incomplete");
        FlowQueue rows = reader.keep("success");
        for (String job : List.of("read them on a schedule", "poll again, and find none new")) {
            forgetRequests();
            double seconds = Stopwatch.seconds(() -> reader.runOnce().awaitIdle());
            long delivered = rows.items().stream()
                    .mapToLong(item -> Long.parseLong(item.attributes().getOrDefault("record.count", "0")))
                    .sum();
            report(
                    job,
                    new Stopwatch.Timing(seconds, Map.of("rows", Long.toString(delivered))),
                    "rows",
                    ROWS_PER_FILE * FILES);
        }
        reader.group().clear();
    }

    private void forgetRequests() {
        if (relay != null) {
            relay.requests();
        }
    }

    private void report(String job, Stopwatch.Timing timing, String attribute, int expected) {
        timing.expect(attribute, expected);
        if (relay == null) {
            bench.report.row(job, Report.seconds(timing.seconds()));
            return;
        }
        List<String> requests = relay.requests();
        bench.report.row(
                job,
                Report.seconds(timing.seconds()),
                Integer.toString(requests.size()),
                Long.toString(requests.stream()
                        .filter(request -> request.startsWith("GET") && !request.contains("list-type"))
                        .count()),
                String.format(Locale.ROOT, "%.0fx", requests.size() * LATENCY.toMillis() / 1e3 / timing.seconds()));
    }
}
