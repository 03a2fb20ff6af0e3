package io.parquetfileset.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** Runs the flows in examples/flows that need no server, on a small table of orders. */
public final class Examples {
    public static final Set<String> WITHOUT_SERVER = Set.of(
            "read-folder",
            "catalog-lookup",
            "nightly-reload",
            "cluster-read",
            "change-feed",
            "retention",
            "delta-new-rows");
    private static final List<String> CITIES = List.of("Milpitas", "Köln", "San José");

    private Examples() {}

    public static Path definition(String name) {
        return Project.ROOT.resolve("examples/flows/" + name + ".json");
    }

    /** Puts a file where a running GetFile can never see it half written. */
    public static void deliver(Path folder, String name, byte[] content) throws IOException {
        Files.move(Files.write(Files.createDirectories(folder).resolve("." + name), content), folder.resolve(name));
    }

    /** Writes 300 orders in three cities to {@code warehouse/sales/orders}. */
    public static Path writeSampleOrders(NiFi nifi, Path work) throws IOException {
        Path orders = work.resolve("warehouse/sales/orders");
        Group group = nifi.group("Sample orders");
        Step source = group.add(
                        "GetFile",
                        Map.of(
                                "Input Directory",
                                Files.createDirectories(work.resolve("sample")).toString()))
                .configure(Map.of("executionNode", "PRIMARY"));
        Step writer = group.add(
                        "WriteParquetPartitioned",
                        Map.of("Directory", orders.toString(), "Partition By", "city", "File", "orders.parquet"))
                .drop("failure");
        source.connect("success", writer);
        FlowQueue written = writer.keep("success");
        deliver(
                work.resolve("sample"),
                "orders.csv",
                IntStream.range(0, 300)
                        .mapToObj(id -> id + "," + id % 50 + ".25," + CITIES.get(id % 3) + "\n")
                        .collect(joining("", "id,amount,city\n", ""))
                        .getBytes(UTF_8));
        group.start();
        written.await(1);
        group.remove();
        return orders;
    }

    /** Returns the folder of the result. */
    public static Path runOnSampleOrders(NiFi nifi, String name, Path work) throws IOException {
        if (name.equals("change-feed") || name.equals("retention")) {
            return name.equals("retention") ? runRetention(nifi, work) : runChangeFeed(nifi, work);
        }
        Path orders = writeSampleOrders(nifi, work);
        if (name.equals("delta-new-rows")) {
            return runDelta(nifi, orders, work);
        }
        Path input = work.resolve("input");
        for (int part = 1; part <= 2; part++) {
            deliver(
                    input,
                    "orders-2027-01-02-" + part + ".csv",
                    ("id,amount,city\n" + (1000 + part) + ",9.5,Milpitas\n").getBytes(UTF_8));
        }
        Group flow = nifi.importFlow(
                definition(name),
                Map.of(
                        "directory",
                        orders.toString(),
                        "warehouse",
                        work.resolve("warehouse").toString(),
                        "input",
                        input.toString(),
                        "output",
                        work.resolve("output").toString(),
                        "unit",
                        "1 B"));
        flow.start();
        switch (name) {
            case "nightly-reload" -> flow.queue("compacted").await(2);
            case "cluster-read" -> flow.queue("written").await(CITIES.size());
            default -> flow.queue("saved").await(name.equals("read-folder") ? CITIES.size() : 1);
        }
        flow.stop();
        return name.equals("nightly-reload") ? orders : work.resolve("output");
    }

    /** Makes the orders a Delta table, a city in each commit. */
    private static Path runDelta(NiFi nifi, Path orders, Path work) throws IOException {
        List<DeltaCommits.File> files = new ArrayList<>();
        for (String city : CITIES) {
            String path = "city=" + city + "/orders.parquet";
            files.add(new DeltaCommits.File(path, Files.size(orders.resolve(path)), city));
        }
        DeltaCommits log = new DeltaCommits(orders, List.of("id long", "amount decimal(18,2)", "city string"), "city");
        Group flow = nifi.importFlow(
                definition("delta-new-rows"),
                Map.of(
                        "directory",
                        orders.toString(),
                        "output",
                        work.resolve("output").toString()));
        flow.start();
        for (int i = 0; i < files.size(); i++) {
            log.append(files.subList(i, i + 1));
            flow.queue("saved").await(i + 1);
        }
        flow.stop();
        return work.resolve("output");
    }

    /** Imports a flow that takes files from {@code input} to {@code directory}, and starts it. */
    private static Group start(NiFi nifi, String name, Path work) throws IOException {
        Group flow = nifi.importFlow(
                definition(name),
                Map.of(
                        "input",
                        Files.createDirectories(work.resolve("input")).toString(),
                        "directory",
                        work.resolve("table").toString()));
        flow.start();
        return flow;
    }

    /** Customer 1 moves, 2 leaves, and a late change of 3 has no effect. */
    private static Path runChangeFeed(NiFi nifi, Path work) throws IOException {
        Group flow = start(nifi, "change-feed", work);
        List<String> feeds =
                List.of("I,1,1,Ada,DE\nI,2,2,Ben,DE\nI,4,3,Cem,TR\n", "U,5,1,Ada,FR\nD,6,2,,\nU,3,3,Late,TR\n");
        for (int i = 0; i < feeds.size(); i++) {
            deliver(
                    work.resolve("input"),
                    i + ".csv",
                    ("op,sequence,id,name,country\n" + feeds.get(i)).getBytes(UTF_8));
            flow.queue("applied").await(i + 1);
        }
        flow.stop();
        return work.resolve("table");
    }

    /** Of an event on each of the last 40 days and today, 31 stay. */
    private static Path runRetention(NiFi nifi, Path work) throws IOException {
        Group flow = start(nifi, "retention", work);
        Step deleter = flow.step("Keep 30 days");
        deleter.stop();
        LocalDate today = LocalDate.now(ZoneOffset.UTC);
        deliver(
                work.resolve("input"),
                "events.csv",
                IntStream.rangeClosed(0, 40)
                        .mapToObj(age -> age + "," + today.minusDays(age) + "T00:00:00Z\n")
                        .collect(joining("", "id,created\n", ""))
                        .getBytes(UTF_8));
        Project.await(
                "the events", Duration.ofMinutes(1), () -> flow.queue("written").size() == 1);
        flow.clear();
        deleter.start();
        Project.await(
                "the deletion",
                Duration.ofMinutes(1),
                () -> flow.queue("deleted").size() == 1);
        flow.stop();
        return work.resolve("table");
    }
}
