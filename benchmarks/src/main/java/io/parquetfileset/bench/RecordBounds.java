package io.parquetfileset.bench;

import io.parquetfileset.sandbox.Group;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Jobs through NiFi's own record services, each beside the time that its service takes alone. */
final class RecordBounds {
    private interface Service {
        String addTo(Group group) throws IOException;
    }

    private final Benchmark bench;

    RecordBounds(Benchmark bench) {
        this.bench = bench;
    }

    void run() throws IOException {
        bench.report.heading("job", "seconds", "the service alone", "ratio");
        Table lineitem = Table.of("lineitem", bench.scale, bench.duck);
        write(
                "CSVReader → a partition for each supplier",
                RecordServices::csvReader,
                lineitem.csv(),
                "supplier={supp_key}",
                List.of(false));
        write(
                "CSVReader with a Date Format → the same",
                group -> RecordServices.csvReader(group, true),
                lineitem.csv(),
                "supplier={supp_key}",
                List.of(false, true));
        String json = "JsonTreeReader, inferring → partitions of events";
        if (bench.wants(json)) {
            Path events = bench.work.resolve("events.json");
            bench.duck.run("COPY (SELECT * EXCLUDE details FROM '%s') TO '%s' (FORMAT json)"
                    .formatted(Table.of("events", bench.scale, bench.duck).file(), events));
            write(json, group -> group.service("JsonTreeReader", Map.of()), events, "part", List.of(false));
        }
        read("many files → CSVRecordSetWriter", group -> RecordServices.writer(group, Format.CSV), lineitem);
        read("many files → JsonRecordSetWriter", group -> RecordServices.writer(group, Format.JSON_LINES), lineitem);
        read("many files → AvroRecordSetWriter", group -> group.service("AvroRecordSetWriter", Map.of()), lineitem);
    }

    /** {@code coercions} says in which ways the reader is timed alone. The product never has it coerce. */
    private void write(String job, Service reader, Path input, String partitionBy, List<Boolean> coercions)
            throws IOException {
        if (!bench.wants(job)) {
            return;
        }
        Group group = bench.nifi.group(job);
        double ours = Stopwatch.write(
                        group,
                        input,
                        Map.of("Record Reader", reader.addTo(group), "Partition By", partitionBy),
                        bench.runs,
                        bench.work.resolve("out"))
                .seconds();
        for (boolean coerce : coercions) {
            Group alone = bench.nifi.group("alone");
            compare(
                    coerce ? "the same, against that reader coercing its values" : job,
                    ours,
                    alone,
                    input,
                    Map.of("Record Reader", reader.addTo(alone), "Coerce", Boolean.toString(coerce)));
        }
    }

    private void read(String job, Service writer, Table table) throws IOException {
        if (!bench.wants(job)) {
            return;
        }
        Group group = bench.nifi.group(job);
        Stopwatch.Timing ours = Stopwatch.read(
                group,
                Map.of(
                        "Directory",
                        table.partitions().toString(),
                        "Output Format",
                        "Record Writer",
                        "Record Writer",
                        writer.addTo(group)),
                bench.runs,
                null);
        String rows =
                bench.duck.column("SELECT count(*) FROM '" + table.file() + "'").getFirst();
        ours.expect("record.count", Long.parseLong(rows));
        Group alone = bench.nifi.group("alone");
        compare(
                job,
                ours.seconds(),
                alone,
                table.csv(),
                Map.of(
                        "Record Reader",
                        RecordServices.csvReader(alone, true),
                        "Record Writer",
                        writer.addTo(alone),
                        "Rows",
                        rows));
    }

    private void compare(String job, double ours, Group group, Path input, Map<String, String> properties)
            throws IOException {
        double alone = Stopwatch.consume(
                        group, input, group.add("RecordServiceAlone", properties), bench.runs, () -> {})
                .seconds();
        bench.report.row(
                job, Report.seconds(ours), Report.seconds(alone), String.format(Locale.ROOT, "%.2f", ours / alone));
    }
}
