package io.parquetfileset.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** Runs the flows in examples/flows that need no server, on a small table of orders. */
public final class Examples {
    public static final Set<String> WITHOUT_SERVER =
            Set.of("read-folder", "catalog-lookup", "nightly-reload", "cluster-read");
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
                        "WriteParquetPartitioned", Map.of("Directory", orders.toString(), "Partition By", "city"))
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
        Path orders = writeSampleOrders(nifi, work);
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
}
