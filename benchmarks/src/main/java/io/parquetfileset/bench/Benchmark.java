package io.parquetfileset.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.parquetfileset.sandbox.NiFi;
import io.parquetfileset.sandbox.Project;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import picocli.CommandLine;

/** {@code ./dev bench}. */
@CommandLine.Command(
        name = "./dev bench",
        description = "Times the product in a real NiFi with a 1 GB heap, beside its peers.")
@SuppressWarnings("NullAway.Init") // The sandbox's parts exist once the options are known.
public final class Benchmark implements Callable<Integer> {
    enum Suite {
        THROUGHPUT,
        FIRST,
        TEXT,
        CHANGES,
        RECORDS,
        SERVICES,
        TABLES,
        LATENCY,
        HISTORY,
        GROWTH,
        EXTREMES,
        HEAP,
        PROCESSORS,
        S3,
        EXCHANGE
    }

    @CommandLine.Option(
            names = "--suites",
            split = ",",
            description = "Any of ${COMPLETION-CANDIDATES}. Default: ${DEFAULT-VALUE}.")
    private List<Suite> suites = List.of(Suite.THROUGHPUT);

    @CommandLine.Option(
            names = "--tables",
            split = ",",
            description =
                    "Any of lineitem, events, sparse, documents, trades, readings, requests, or all. Default: ${DEFAULT-VALUE}.")
    private List<String> tables = List.of("lineitem");

    @CommandLine.Option(
            names = "--written-by",
            split = ",",
            description =
                    "Who writes the tables: any of ${COMPLETION-CANDIDATES}. Spark needs --spark. Default: ${DEFAULT-VALUE}.")
    private List<Rewriting.Writer> writers = List.of(Rewriting.Writer.DUCKDB);

    @CommandLine.Option(
            names = "--jobs",
            description = "Only the jobs whose names contain a match of this regular expression.")
    private String jobs = "";

    @CommandLine.Option(
            names = "--scale",
            description = "The size of the tables. Default: ${DEFAULT-VALUE}, which is TPC-H's scale 1.")
    double scale = 1;

    @CommandLine.Option(names = "--runs", description = "The best of this many runs counts. Default: ${DEFAULT-VALUE}.")
    int runs = 3;

    @CommandLine.Option(
            names = "--no-baseline",
            negatable = true,
            description = "Whether to time stand-ins for NiFi's own Parquet processors, which takes minutes.")
    boolean withBaseline = true;

    @CommandLine.Option(
            names = "--spark",
            description = "Build Spark, which the exchange suite needs, and time it too.")
    boolean withSpark;

    @CommandLine.Option(names = "--jvm", description = "An option for NiFi's JVM, such as -XX:StartFlightRecording.")
    private List<String> jvmOptions = List.of();

    @CommandLine.Option(names = "--help", usageHelp = true, description = "Show this text.")
    boolean help;

    final Report report = new Report();
    Path work;
    NiFi nifi;
    Duck duck;

    public static void main(String[] arguments) {
        System.setProperty("patience.minutes", "60");
        System.setOut(new PrintStream(new FileOutputStream(FileDescriptor.out), true, UTF_8));
        System.exit(new CommandLine(new Benchmark())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .execute(arguments));
    }

    /** DuckDB's seconds in the fastest of some forms of one job, which writes to {@code out}. */
    double fastestOfDuck(List<String> forms, int times, Path out) throws IOException {
        double best = Double.MAX_VALUE;
        for (String form : forms) {
            for (int run = 0; run < times; run++) {
                Project.fresh(out);
                best = Math.min(best, Stopwatch.seconds(() -> duck.run(form)));
            }
        }
        return best;
    }

    boolean wants(String job) {
        return Pattern.compile(jobs).matcher(job).find();
    }

    @Override
    public Integer call() throws IOException, SQLException {
        tables = tables.contains("all") ? Table.NAMES : tables;
        work = Project.fresh(Project.ROOT.resolve("benchmarks/target/work"));

        try (NiFi started = NiFi.withProduct(work.resolve("nifi"))
                        .install(Project.nar("benchmarks/baseline-nar"))
                        .withJvmOptions(jvmOptions)
                        .start();
                Duck judge = new Duck(work)) {
            nifi = started;
            duck = judge;
            System.out.printf(
                    "%d cores, %s, Java %s, DuckDB %s, scale %s%n",
                    Runtime.getRuntime().availableProcessors(),
                    System.getProperty("os.arch"),
                    Runtime.version().feature(),
                    duck.column("SELECT version()").getFirst(),
                    scale);
            for (Suite suite : suites) {
                switch (suite) {
                    case THROUGHPUT -> throughput(false);
                    case FIRST -> throughput(true);
                    case TEXT -> text();
                    case CHANGES -> new Changes(this).run();
                    case RECORDS -> new RecordBounds(this).run();
                    case SERVICES -> new ServiceJobs(this).run();
                    case TABLES -> new TableJobs(this).run();
                    case LATENCY -> new Latency(this).run();
                    case HISTORY -> new LongHistory(this).run();
                    case GROWTH -> Growth.run(this, tables);
                    case EXTREMES -> new Extremes(this).run();
                    case HEAP -> new HeapSuite(this).run();
                    case PROCESSORS -> SmallFiles.onDisk(this);
                    case S3 -> SmallFiles.onS3(this);
                    case EXCHANGE -> SparkExchange.run(this);
                }
            }
        }
        return 0;
    }

    private void throughput(boolean firstRuns) throws IOException {
        report.heading("table", "job", "seconds", "DuckDB", "baseline", "Spark");
        for (String name : tables) {
            for (Rewriting.Writer writer : writers) {
                new Throughput(this, Rewriting.by(writer, Table.of(name, scale, duck), this), firstRuns).run();
            }
        }
        report.summarize(work.resolve(firstRuns ? "first.svg" : "speed.svg"));
    }

    private void text() throws IOException {
        report.heading("table", "job", "seconds", "DuckDB");
        for (String name : tables) {
            new TextJobs(this, Table.of(name, scale, duck)).run();
        }
        report.summarize(work.resolve("text.svg"));
    }
}
