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
import java.util.stream.Stream;

/** The fixed cost of a small FlowFile. */
final class Latency {
    private static final int SMALL_FLOWFILES = 100;
    private static final int WARM_UP_RUNS = 10;
    private final Benchmark bench;

    Latency(Benchmark bench) {
        this.bench = bench;
    }

    void run() throws IOException {
        bench.report.heading("job, 10 rows, a FlowFile at a time", "milliseconds");
        Path work = Project.fresh(bench.work.resolve("latency"));
        String csv = Files.readAllLines(Lineitem.writeCsv(work.resolve("lineitem.csv"), 0.001)).stream()
                .limit(11)
                .collect(joining("\n"));
        bench.duck.run("COPY (%s LIMIT 10) TO '%s/ten.parquet'"
                .formatted(Table.readLineitem(work.resolve("lineitem.csv")), work));
        for (boolean records : List.of(false, true)) {
            Group group = bench.nifi.group("latency");
            Map<String, String> properties =
                    new HashMap<>(Map.of("Directory", work + "/out" + records, "Max FlowFiles Per Commit", "1"));
            if (records) {
                properties.put("Record Reader", RecordServices.csvReader(group));
            }
            each(
                    records ? "write through CSVReader" : "write CSV",
                    group.add("WriteParquetPartitioned", properties).drop("failure"),
                    "success",
                    csv);
        }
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
        Group upserts = bench.nifi.group("latency");
        each(
                "upsert CSV",
                upserts.add(
                                "WriteParquetPartitioned",
                                Map.of(
                                        "Directory",
                                        work + "/upserted",
                                        "Max FlowFiles Per Commit",
                                        "1",
                                        "Write Mode",
                                        "Upsert",
                                        "Key Columns",
                                        "order_key, line_number"))
                        .drop("failure"),
                "success",
                csv);
        each(
                "a deletion that finds no row",
                bench.nifi
                        .group("latency")
                        .add(
                                "DeleteParquetRows",
                                Map.of("Directory", work + "/upserted", "Row Filter", "order_key = 0"))
                        .drop("failure")
                        .configure(Map.of("schedulingPeriod", "0 sec")),
                "success",
                "go");
        Group converting = bench.nifi.group("latency");
        Step encode = converting
                .add(
                        "ConvertRecord",
                        Map.of(
                                "Record Reader",
                                RecordServices.csvReader(converting, true),
                                "Record Writer",
                                converting.service("ParquetRecordWriter", Map.of())))
                .drop("failure");
        Step decode = converting
                .add(
                        "ConvertRecord",
                        Map.of(
                                "Record Reader",
                                converting.service("ParquetRecordReader", Map.of()),
                                "Record Writer",
                                converting.service("ParquetRecordWriter", Map.of())))
                .drop("failure");
        encode.connect("success", decode);
        each(
                "CSV → ParquetRecordWriter, then ParquetRecordReader → ParquetRecordWriter",
                encode,
                decode,
                "success",
                csv);
    }

    private void each(String job, Step processor, String relationship, String content) {
        each(job, processor, processor, relationship, content);
    }

    /** The time from the creation of a queue of FlowFiles until the last has passed, divided by their number. */
    private void each(String job, Step processor, Step last, String relationship, String content) {
        Group group = processor.group();
        Step source = group.add(
                "GenerateFlowFile",
                Map.of("Batch Size", Integer.toString(SMALL_FLOWFILES), "generate-ff-custom-text", content));
        source.connect("success", processor);
        FlowQueue done = last.keep(relationship);
        Stream.of(processor, last).distinct().forEach(Step::start);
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
