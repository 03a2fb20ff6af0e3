package io.parquetfileset.bench;

import com.fasterxml.jackson.databind.JsonNode;
import io.parquetfileset.sandbox.FlowQueue;
import io.parquetfileset.sandbox.Group;
import io.parquetfileset.sandbox.Project;
import io.parquetfileset.sandbox.Step;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What an append, a poll and a start cost in a new folder, and after many commits and compactions in it. */
final class LongHistory {
    private static final int COMMITS = 50_000;
    private static final int COMMITS_A_COMPACTION = 50;
    private static final int MEASURED_APPENDS = 300;
    private static final int SAMPLES = 5;

    private final Benchmark bench;

    LongHistory(Benchmark bench) {
        this.bench = bench;
    }

    void run() throws IOException {
        bench.report.heading(
                "milliseconds", "append", "a writer's start", "poll", "a reader's start", "KB of bookkeeping");
        Path warmUp = Project.fresh(bench.work.resolve("warm-up"));
        age(warmUp, COMMITS / 10);
        measure(warmUp);
        Path folder = Project.fresh(bench.work.resolve("history"));
        report("in a new folder", folder);
        age(folder, COMMITS);
        try (Stream<Path> log = Files.list(folder.resolve("_fileset/log/0"))) {
            report(String.format(Locale.ROOT, "after %,d commits and %,d compactions", COMMITS, log.count()), folder);
        }
    }

    private void report(String when, Path folder) throws IOException {
        List<String> cells = new ArrayList<>(List.of(when));
        Arrays.stream(measure(folder)).forEach(millis -> cells.add(String.format(Locale.ROOT, "%.1f", millis)));
        try (Stream<Path> files = Files.walk(folder.resolve("_fileset"))) {
            cells.add(Long.toString(files.filter(Files::isRegularFile)
                            .filter(file -> !file.toString().endsWith(".replaced"))
                            .mapToLong(file -> file.toFile().length())
                            .sum()
                    / 1000));
        }
        bench.report.row(cells.toArray(String[]::new));
    }

    private static Step writer(Group group, Path folder) {
        return group.add(
                        "WriteParquetPartitioned",
                        Map.of(
                                "Directory",
                                folder.toString(),
                                "Record Reader",
                                group.service("CSVReader", Map.of()),
                                "Partition By",
                                "k",
                                "Max FlowFiles Per Commit",
                                "1"))
                .drop("failure");
    }

    private static Step source(Step writer, int flowFiles) {
        Step source = writer.group()
                .add(
                        "GenerateFlowFile",
                        Map.of("Batch Size", Integer.toString(flowFiles), "generate-ff-custom-text", "k,v\n1,1\n1,2"));
        source.connect("success", writer);
        return source;
    }

    private static Step compactor(Group group, Path folder) {
        return group.add("CompactParquetFileSet", Map.of("Directory", folder.toString()))
                .drop("failure")
                .configure(Map.of("schedulingPeriod", "0 sec"));
    }

    private void age(Path folder, int commits) {
        Group group = bench.nifi.group("history");
        Step writer = writer(group, folder);
        Step counter = group.add(
                        "RouteOnAttribute", Map.of("due", "${nextInt():mod(" + COMMITS_A_COMPACTION + "):equals(0)}"))
                .drop("unmatched");
        Step compactor = compactor(group, folder);
        writer.connect("success", counter);
        counter.connect("due", compactor);
        FlowQueue compacted = compactor.keep("success");
        Step source = source(writer, commits);
        List.of(writer, counter, compactor).forEach(Step::start);
        source.fire();
        compacted.await(commits / COMMITS_A_COMPACTION);
        group.remove();
    }

    private double[] measure(Path folder) throws IOException {
        Stopwatch.settle();
        Group group = bench.nifi.group("history");
        Step writer = writer(group, folder);
        Step many = source(writer, MEASURED_APPENDS);
        Step one = source(writer, 1);
        FlowQueue done = writer.keep("success");
        writer.start();
        double append = median(writer, () -> send(many, MEASURED_APPENDS, done));
        double writerStart = median(writer, () -> {
            writer.stop();
            writer.start();
            send(one, 1, done);
        });
        // Each poll is to list as many files.
        compactor(group, folder)
                .drop("success", "failure")
                .configure(Map.of("schedulingPeriod", "1 day"))
                .start();
        Project.await(
                "the compaction",
                Duration.ofMinutes(1),
                () -> folder.resolve("k=1").toFile().list() instanceof String[] files && files.length == 1);
        Step reader = group.add("ReadParquetFileSet", Map.of("Directory", folder.toString()))
                .drop("success", "failure", "original", "incomplete")
                .configure(Map.of("schedulingPeriod", "20 millis", "yieldDuration", "1 millis"))
                .start();
        double poll = median(reader, () -> LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(1)));
        reader.stop();
        double readerStart = median(reader, () -> {
            int before = tasks(reader).path("taskCount").asInt();
            reader.fire();
            Project.await(
                    "a poll",
                    Duration.ofMinutes(1),
                    () -> tasks(reader).path("taskCount").asInt() > before);
        });
        group.remove();
        return new double[] {append, writerStart, poll, readerStart};
    }

    private static void send(Step source, int flowFiles, FlowQueue done) {
        int before = done.size();
        source.fire();
        done.await(before + flowFiles);
        // NiFi counts a task a moment after its FlowFile has arrived.
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(100));
    }

    private static JsonNode tasks(Step step) {
        return step.group().rest().get("/processors/" + step.id()).at("/status/aggregateSnapshot");
    }

    /** Of the mean times that NiFi counts for a task of the processor while {@code work} is done. */
    private static double median(Step step, Runnable work) {
        return IntStream.range(0, SAMPLES)
                .mapToDouble(sample -> {
                    JsonNode before = tasks(step);
                    work.run();
                    JsonNode after = tasks(step);
                    return (after.path("tasksDurationNanos").asLong()
                                    - before.path("tasksDurationNanos").asLong())
                            / 1e6
                            / (after.path("taskCount").asLong()
                                    - before.path("taskCount").asLong());
                })
                .sorted()
                .toArray()[SAMPLES / 2];
    }
}
