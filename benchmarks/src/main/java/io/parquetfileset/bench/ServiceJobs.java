package io.parquetfileset.bench;

import io.parquetfileset.sandbox.Group;
import io.parquetfileset.sandbox.Step;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;

/** ParquetRecordReader and ParquetRecordWriter on lineitem, beside the baseline's parquet-avro reader and writer. */
final class ServiceJobs {
    private final Benchmark bench;
    private final Table table;

    ServiceJobs(Benchmark bench) throws IOException {
        this.bench = bench;
        table = Table.of("lineitem", bench.scale, bench.duck);
    }

    void run() throws IOException {
        bench.report.heading("job", "seconds", "parquet-avro");
        String rows =
                bench.duck.column("SELECT count(*) FROM '" + table.file() + "'").getFirst();
        compare(
                "the reader alone",
                "RecordServiceAlone",
                table.file(),
                (group, kind) -> Map.of("Record Reader", group.service(kind + "Reader", Map.of())));
        compare(
                "the writer alone",
                "RecordServiceAlone",
                table.csv(),
                (group, kind) -> Map.of(
                        "Record Reader",
                        RecordServices.csvReader(group, true),
                        "Record Writer",
                        group.service(kind + "Writer", Map.of()),
                        "Rows",
                        rows));
        compare(
                "ConvertRecord, Parquet → Parquet",
                "ConvertRecord",
                table.file(),
                (group, kind) -> Map.of(
                        "Record Reader",
                        group.service(kind + "Reader", Map.of()),
                        "Record Writer",
                        group.service(kind + "Writer", Map.of())));
    }

    /** {@code properties} gets the start of the services' names. */
    private void compare(
            String job, String processor, Path input, BiFunction<Group, String, Map<String, String>> properties)
            throws IOException {
        if (!bench.wants(job)) {
            return;
        }
        List<Double> seconds = new ArrayList<>();
        for (String kind : List.of("ParquetRecord", "BaselineParquet")) {
            Group group = bench.nifi.group(job);
            Step step = group.add(processor, properties.apply(group, kind));
            seconds.add(Stopwatch.consume(
                            group,
                            input,
                            processor.equals("ConvertRecord") ? step.drop("failure") : step,
                            bench.runs,
                            () -> {})
                    .seconds());
        }
        bench.report.row(
                job, Report.seconds(seconds.getFirst()), Report.against(seconds.getLast(), seconds.getFirst()));
    }
}
