package io.parquetfileset.bench;

import io.parquetfileset.sandbox.Project;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Spark in a JVM of its own, since its libraries clash with everything else. */
final class Spark {
    private Spark() {}

    /** Runs SQL statements in one session, and returns the seconds that the last one took. */
    static double run(Path work, String... statements) throws IOException {
        return run(work, List.of(), statements);
    }

    /** With a metastore on this port as its catalog. */
    static void runOnMetastore(Path work, int port, String... statements) throws IOException {
        run(
                work,
                List.of(
                        "-Dspark.sql.catalogImplementation=hive",
                        "-Dspark.hadoop.hive.metastore.uris=thrift://127.0.0.1:" + port),
                statements);
    }

    private static double run(Path work, List<String> options, String... statements) throws IOException {
        Path module = Project.ROOT.resolve("benchmarks/spark/target");
        Path timing = work.resolve("spark-seconds");
        List<String> arguments = new ArrayList<>(options);
        arguments.add("-Xmx8g");
        Stream.of(
                        "java.lang",
                        "java.lang.invoke",
                        "java.nio",
                        "java.net",
                        "java.util",
                        "java.util.concurrent",
                        "sun.nio.ch",
                        "sun.util.calendar",
                        "jdk.internal.ref")
                .forEach(name -> arguments.add("--add-opens=java.base/" + name + "=ALL-UNNAMED"));
        arguments.addAll(List.of(
                "-cp",
                module.resolve("classes") + File.pathSeparator + Files.readString(module.resolve("classpath")),
                "io.parquetfileset.spark.SparkSql",
                timing.toString()));
        arguments.addAll(List.of(statements));
        Stopwatch.settle();
        if (Project.start(Project.java(work.resolve("spark.log"), arguments).directory(work.toFile()))
                        .onExit()
                        .join()
                        .exitValue()
                != 0) {
            throw new IOException("Spark failed; see " + work.resolve("spark.log"));
        }
        return Double.parseDouble(Files.readString(timing));
    }

    static String export(String query, Format format, Path out) {
        return "INSERT OVERWRITE DIRECTORY '%s' USING %s OPTIONS (header 'true', escape '\"', ignoreLeadingWhiteSpace 'false', ignoreTrailingWhiteSpace 'false') %s"
                .formatted(out, format.duckName, query);
    }

    /** Removes what Spark leaves beside its data. */
    static void tidy(Path out) throws IOException {
        try (Stream<Path> files = Files.walk(out)) {
            for (Path file : files.filter(each -> each.getFileName().toString().matches("_SUCCESS|\\..*\\.crc"))
                    .toList()) {
                Files.delete(file);
            }
        }
    }
}
