package io.parquetfileset.bench;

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

/** S3, as s3proxy behind a relay that holds each request back. They share the cores with NiFi. */
final class Remote {
    private static final int FILES = 10_000;
    private static final Duration LATENCY = Duration.ofMillis(30);

    private Remote() {}

    static void run(Benchmark bench) throws IOException {
        bench.report.heading(
                "job on S3, 30 ms a request",
                "seconds",
                "requests",
                "of them for objects' bytes",
                "against one request for each file in turn");
        Path work = Project.fresh(bench.work.resolve("s3"));
        bench.duck.run("COPY (SELECT i %% %d AS k, i, md5(i::VARCHAR) AS text FROM range(%d) r(i)) TO '%s/rows.parquet'"
                .formatted(FILES, 50 * FILES, work));
        try (Servers servers = new Servers(work);
                Relay relay = new Relay(servers.s3())) {
            relay.delay(LATENCY);
            Group writing = bench.nifi.group("s3");
            Step writer = writing.add(
                            "WriteParquetPartitioned",
                            onS3(writing, relay, Map.of("Input Format", "Parquet", "Partition By", "k")))
                    .drop("failure");
            report(
                    bench,
                    "write 10,000 small files",
                    Stopwatch.consume(writing, work.resolve("rows.parquet"), writer, 1, null),
                    relay,
                    1,
                    FILES);
            for (int files : List.of(FILES, 100)) {
                Group reading = bench.nifi.group("s3");
                Stopwatch.Timing timing = Stopwatch.read(
                        reading,
                        onS3(
                                reading,
                                relay,
                                Map.of(
                                        "Output Format",
                                        "CSV",
                                        "Row Filter",
                                        files == FILES ? "k >= 0" : "k BETWEEN 200 AND 299")),
                        bench.runs,
                        null);
                report(bench, files == FILES ? "read them all" : "pruned query", timing, relay, bench.runs, files);
            }
        }
    }

    private static Map<String, String> onS3(Group group, Relay relay, Map<String, String> own) {
        Map<String, String> properties = new HashMap<>(own);
        properties.putAll(Map.of(
                "Directory",
                "s3://bucket/set",
                "Storage Credentials",
                group.service("S3StorageCredentials", Servers.s3Credentials(relay.port()))));
        return properties;
    }

    private static void report(Benchmark bench, String job, Stopwatch.Timing timing, Relay relay, int runs, int files) {
        if (!Integer.toString(50 * files).equals(timing.attributes().get("record.count"))) {
            throw new IllegalStateException(job + " gave " + timing.attributes());
        }
        List<String> requests = relay.requests();
        bench.report.row(
                job,
                Report.seconds(timing.seconds()),
                Integer.toString(requests.size() / runs),
                Long.toString(requests.stream()
                                .filter(request -> request.startsWith("GET") && !request.contains("list-type"))
                                .count()
                        / runs),
                String.format(Locale.ROOT, "%.0fx", files * LATENCY.toMillis() / 1e3 / timing.seconds()));
    }
}
