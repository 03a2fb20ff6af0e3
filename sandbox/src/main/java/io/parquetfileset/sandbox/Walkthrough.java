package io.parquetfileset.sandbox;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Consumer;

/** Runs examples/flows/supplier-walkthrough.json on a generated CSV. */
public final class Walkthrough {
    public static final Path FLOW = Examples.definition("supplier-walkthrough");

    /** The attributes after the write and after the read, the input, and the folder of the result. */
    public record Result(Map<String, String> written, Map<String, String> read, Path csv, Path output) {}

    private Walkthrough() {}

    public static String columnTypes() throws IOException {
        return new ObjectMapper()
                .readTree(FLOW.toFile())
                .findPath("Column Types")
                .asText();
    }

    /** {@code prepare} may change the flow before it starts. */
    public static Result run(NiFi nifi, Path work, double scale, String directory, Consumer<Group> prepare)
            throws IOException {
        Path csv = Lineitem.writeCsv(work.resolve("lineitem.csv"), scale);
        Files.createLink(Files.createDirectories(work.resolve("input")).resolve("lineitem.csv"), csv);
        Group flow = nifi.importFlow(
                FLOW,
                Map.of(
                        "input",
                        work.resolve("input").toString(),
                        "suppliers",
                        directory,
                        "output",
                        work.resolve("output").toString()));
        prepare.accept(flow);
        flow.start();

        Map<String, String> read = flow.queue("query done").first().attributes();
        Map<String, String> written = flow.queue("written").first().attributes();
        flow.queue("saved").await(1);
        flow.stop();
        return new Result(written, read, csv, work.resolve("output"));
    }
}
