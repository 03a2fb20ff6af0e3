package io.parquetfileset.sandbox;

import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import picocli.CommandLine;

/** {@code ./dev demo}. */
@CommandLine.Command(name = "./dev demo", description = "Runs an example flow in a real NiFi on loopback.")
public final class Demo implements Callable<Integer> {
    static final double DEFAULT_SCALE = 0.1;
    private static final String WALKTHROUGH = "supplier-walkthrough";

    @CommandLine.Parameters(
            arity = "0..1",
            paramLabel = "NAME",
            description =
                    "One of supplier-walkthrough (the default), read-folder, catalog-lookup, nightly-reload, change-feed, retention, delta-new-rows and cluster-read.")
    private String name = WALKTHROUGH;

    @CommandLine.Option(names = "--stay", description = "Leave NiFi running, and print the address of its canvas.")
    private boolean stay;

    @CommandLine.Option(
            names = "--scale",
            description =
                    "The TPC-H scale of the walkthrough; 1 is 6 million rows and 10,000 suppliers. Default: ${DEFAULT-VALUE}.")
    private double scale = DEFAULT_SCALE;

    @CommandLine.Option(names = "--help", usageHelp = true, description = "Show this text.")
    boolean help;

    public static void main(String[] arguments) {
        System.setProperty("patience.minutes", "60");
        System.exit(new CommandLine(new Demo()).execute(arguments));
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (!name.equals(WALKTHROUGH) && !Examples.WITHOUT_SERVER.contains(name)) {
            System.err.println("[" + name + "] is not a flow that runs without a server; see --help.");
            return 2;
        }
        try (Workspace workspace = Workspace.claim(Project.ROOT.resolve("sandbox/target"), "demo")) {
            run(workspace.folder());
        }
        return 0;
    }

    private void run(Path work) throws IOException, InterruptedException {
        System.out.println("Starting NiFi with a 1 GB heap...");
        try (Cluster cluster = name.equals("cluster-read") ? new Cluster(work) : null;
                NiFi nifi = cluster != null
                        ? cluster.primary()
                        : NiFi.withProduct(work.resolve("nifi")).start()) {
            if (name.equals(WALKTHROUGH)) {
                walkthrough(nifi, work);
            } else {
                System.out.println("The result is in " + Examples.runOnSampleOrders(nifi, name, work));
            }
            if (stay) {
                System.out.println("The canvas is at " + nifi.url() + "/nifi; press Ctrl-C to stop");
                new CountDownLatch(1).await();
            }
        }
    }

    private void walkthrough(NiFi nifi, Path work) throws IOException {
        Walkthrough.Result result =
                Walkthrough.run(nifi, work, scale, work.resolve("suppliers").toString(), flow -> {});
        String files = result.written().get("fileset.files.written");
        System.out.printf(
                "Wrote %s rows to %s files in %s%n",
                result.written().get("record.count"), files, work.resolve("suppliers"));
        System.out.printf(
                "The query opened %s of %s files and found %s rows%n",
                result.read().get("fileset.files.read"), files, result.read().get("record.count"));
        System.out.println("The result is in " + result.output());
    }
}
