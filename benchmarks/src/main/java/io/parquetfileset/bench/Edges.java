package io.parquetfileset.bench;

import static java.util.stream.Collectors.joining;

import io.parquetfileset.sandbox.FlowQueue;
import io.parquetfileset.sandbox.Group;
import io.parquetfileset.sandbox.Lineitem;
import io.parquetfileset.sandbox.Project;
import io.parquetfileset.sandbox.Step;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Jobs that something other than throughput decides: NiFi's record services, and the fixed cost of a small FlowFile. */
final class Edges {
    private static final int SMALL_FLOWFILES = 100;
    private static final int WARM_UP_RUNS = 10;
    private final Benchmark bench;

    Edges(Benchmark bench) {
        this.bench = bench;
    }

    void recordServices() throws IOException {
        bench.report.heading("job", "seconds", "the service alone", "ratio");
        Table table = Table.of("lineitem", bench.scale, bench.duck);
        for (boolean dateFormat : List.of(false, true)) {
            String job = "CSVReader" + (dateFormat ? " with a Date Format" : "") + " → a partition for each supplier";
            if (bench.wants(job)) {
                Group writing = bench.nifi.group("write");
                double written = Stopwatch.write(
                                writing,
                                table.csv(),
                                Map.of(
                                        "Record Reader",
                                        RecordServices.csvReader(writing, dateFormat),
                                        "Partition By",
                                        "supplier={supp_key}"),
                                bench.runs,
                                bench.work.resolve("out"))
                        .seconds();
                compare(job, written, alone(table, dateFormat, false, null));
                if (dateFormat) {
                    compare(
                            "the same, against that reader coercing its values",
                            written,
                            alone(table, true, true, null));
                }
            }
        }
        for (Format format : List.of(Format.CSV, Format.JSON_LINES)) {
            String job = "many files → NiFi's " + format.duckName.toUpperCase(Locale.ROOT) + " writer";
            if (!bench.wants(job)) {
                continue;
            }
            Group reading = bench.nifi.group("read");
            double read = Stopwatch.read(
                            reading,
                            Map.of(
                                    "Directory",
                                    table.partitions().toString(),
                                    "Output Format",
                                    "Record Writer",
                                    "Record Writer",
                                    RecordServices.writer(reading, format)),
                            bench.runs,
                            null)
                    .seconds();
            compare(job, read, alone(table, true, true, format));
        }
    }

    private double alone(Table table, boolean dateFormat, boolean coerce, @Nullable Format format) throws IOException {
        Group group = bench.nifi.group("alone");
        Map<String, String> properties = new HashMap<>(Map.of(
                "Record Reader", RecordServices.csvReader(group, dateFormat), "Coerce", Boolean.toString(coerce)));
        if (format != null) {
            properties.putAll(Map.of(
                    "Record Writer",
                    RecordServices.writer(group, format),
                    "Rows",
                    bench.duck
                            .column("SELECT count(*) FROM '" + table.file() + "'")
                            .getFirst()));
        }
        return Stopwatch.consume(group, table.csv(), group.add("RecordServiceAlone", properties), bench.runs, null)
                .seconds();
    }

    private void compare(String job, double ours, double alone) {
        bench.report.row(
                job, Report.seconds(ours), Report.seconds(alone), String.format(Locale.ROOT, "%.2f", ours / alone));
    }

    void latency() throws IOException {
        bench.report.heading("job, 10 rows, a FlowFile at a time", "milliseconds");
        Path work = Project.fresh(bench.work.resolve("latency"));
        String csv = Files.readAllLines(Lineitem.writeCsv(work.resolve("lineitem.csv"), 0.001)).stream()
                .limit(11)
                .collect(joining("\n"));
        bench.duck.run("COPY (%s LIMIT 10) TO '%s/ten.parquet'"
                .formatted(Table.readLineitem(work.resolve("lineitem.csv")), work));
        Group group = bench.nifi.group("latency");
        each(
                "write",
                group.add(
                                "WriteParquetPartitioned",
                                Map.of(
                                        "Directory",
                                        work + "/out",
                                        "Record Reader",
                                        RecordServices.csvReader(group),
                                        "Max FlowFiles Per Commit",
                                        "1"))
                        .drop("failure"),
                "success",
                csv);
        for (String format : List.of("JSON Lines", "CSV", "Parquet")) {
            each(
                    "read as " + format,
                    bench.nifi
                            .group("latency")
                            .add(
                                    "ReadParquetFileSet",
                                    Map.of("Directory", work + "/ten.parquet", "Output Format", format))
                            .drop("success", "failure", "incomplete"),
                    "original",
                    "go");
        }
    }

    /** The time from the creation of a queue of FlowFiles until the last has passed, divided by their number. */
    private void each(String job, Step processor, String relationship, String content) {
        Group group = processor.group();
        Step source = group.add(
                "GenerateFlowFile",
                Map.of("Batch Size", Integer.toString(SMALL_FLOWFILES), "generate-ff-custom-text", content));
        source.connect("success", processor);
        FlowQueue done = processor.keep(relationship);

        processor.start();
        double best = Double.MAX_VALUE;
        for (int run = 0; run < WARM_UP_RUNS + bench.runs; run++) {
            group.clear();
            source.fire();
            best = Math.min(
                    best,
                    done.await(SMALL_FLOWFILES).items().stream()
                            .mapToDouble(Stopwatch::arrival)
                            .max()
                            .orElseThrow());
        }
        Stopwatch.finish(group, null);
        bench.report.row(job, String.format(Locale.ROOT, "%.1f", best * 1000 / SMALL_FLOWFILES));
    }
}
