package io.parquetfileset.bench;

import io.parquetfileset.sandbox.FlowQueue;
import io.parquetfileset.sandbox.Group;
import io.parquetfileset.sandbox.Project;
import io.parquetfileset.sandbox.Step;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Each of the {@link Shapes} through every output, the writer and compaction: one after another, and all six at once. */
final class HeapSuite {
    private static final List<String> OUTPUTS = List.of("JSON Lines", "CSV", "Parquet", "Record Writer");

    /** A processor with its FlowFile waiting, and where the file's rows must be afterwards, how many times. */
    private record Job(
            Step processor,
            FlowQueue done,
            FlowQueue failed,
            @Nullable Path written,
            int copies) {}

    private final Benchmark bench;
    private final Path work;
    private final Path file;

    HeapSuite(Benchmark bench) {
        this.bench = bench;
        work = bench.work.resolve("heap");
        file = work.resolve("shape.parquet");
    }

    void run() throws IOException {
        bench.report.heading(
                "shape", "JSON Lines", "CSV", "Parquet", "Record Writer", "write", "compact two", "all six at once");
        for (Shapes.Shape shape : new Shapes(bench.duck).all()) {
            if (bench.wants(shape.name())) {
                Project.fresh(work);
                shape.maker().write(file);
                bench.report.row(measure(shape.name()).toArray(String[]::new));
            }
            try (Stream<String> log = Files.lines(bench.nifi.log())) {
                if (log.anyMatch(
                        line -> line.contains("OutOfMemoryError") || line.contains("more heap than is free"))) {
                    throw new IllegalStateException("NiFi ran out of memory");
                }
            }
        }
        Project.fresh(work);
    }

    private List<String> measure(String name) throws IOException {
        List<String> cells = new ArrayList<>(List.of(name));
        String expected = fingerprint(file.toString(), 1);
        for (int job = 0; job < 6; job++) {
            cells.add(time(List.of(prepare(job)), expected));
        }
        List<Job> all = new ArrayList<>();
        for (int job = 0; job < 6; job++) {
            all.add(prepare(job));
        }
        cells.add(time(all, expected));
        return cells;
    }

    /** The number of rows, and a sum of their hashes, for each copy. */
    private String fingerprint(String files, int copies) {
        return bench.duck
                .column("SELECT count(*) // %2$d || '/' || sum(hash(t)) // %2$d FROM '%1$s' t".formatted(files, copies))
                .getFirst();
    }

    private Job prepare(int job) throws IOException {
        Group group = bench.nifi.group("heap");
        if (job == OUTPUTS.size()) {
            Path out = Project.fresh(work.resolve("written"));
            Step writer = group.add("WriteParquetPartitioned", Map.of("Directory", out.toString()));
            Stopwatch.Feed feed = Stopwatch.Feed.of(
                    group, file, writer.configure(Map.of("properties", Map.of("Input Format", "Parquet"))));
            feed.trigger().fire();
            feed.ready().await(1);
            return new Job(writer, writer.keep("success"), writer.keep("failure"), out, 1);
        }
        Step source = group.add("GenerateFlowFile", Map.of());
        Job prepared = job < OUTPUTS.size() ? reader(group, OUTPUTS.get(job)) : compactor(group);
        FlowQueue waiting = source.connect("success", prepared.processor());
        source.fire();
        waiting.await(1);
        return prepared;
    }

    private Job reader(Group group, String output) {
        Map<String, String> properties = new HashMap<>(Map.of("Directory", file.toString(), "Output Format", output));
        if (output.equals("Record Writer")) {
            properties.put("Record Writer", group.service("JsonRecordSetWriter", Map.of()));
        }
        Step reader = group.add("ReadParquetFileSet", properties).drop("success", "failure");
        return new Job(reader, reader.keep("original"), reader.keep("incomplete"), null, 1);
    }

    private Job compactor(Group group) throws IOException {
        Path folder = Project.fresh(work.resolve("compacted"));
        Files.createLink(folder.resolve("a.parquet"), file);
        Files.createLink(folder.resolve("b.parquet"), file);
        Step compactor =
                group.add("CompactParquetFileSet", Map.of("Directory", folder.toString(), "Max File Size", "10 GB"));
        return new Job(compactor, compactor.keep("success"), compactor.keep("failure"), folder, 2);
    }

    /** The seconds until all have ended, marked if any was refused at a limit. */
    private String time(List<Job> jobs, String expected) {
        long start = System.nanoTime();
        jobs.forEach(job -> job.processor().start());
        for (Job job : jobs) {
            Project.await(
                    "a job",
                    Duration.ofMinutes(10),
                    () -> job.done().size() + job.failed().size() > 0);
        }
        String seconds = Report.seconds((System.nanoTime() - start) / 1e9);
        boolean refused = false;
        for (Job job : jobs) {
            refused |= !hasItsRows(job, expected);
            job.processor().group().remove();
        }
        return refused ? "refused in " + seconds : seconds;
    }

    private boolean hasItsRows(Job job, String expected) {
        if (job.failed().size() > 0) {
            String error = String.valueOf(job.failed().first().attributes().get("fileset.error"));
            if (!error.contains("the limit of")) {
                throw new IllegalStateException(error);
            }
            return false;
        }
        long rows = Long.parseLong(job.done().first().attributes().get("record.count")) / job.copies();
        if (!expected.startsWith(rows + "/")
                || (job.written() != null
                        && !fingerprint(job.written() + "/*.parquet", job.copies())
                                .equals(expected))) {
            throw new IllegalStateException("A job gave other rows than " + expected);
        }
        return true;
    }
}
