package io.parquetfileset.spark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.SparkSession;

/** Runs SQL statements on all local cores, and writes the seconds of the last one to the file named first. */
public final class SparkSql {
    private SparkSql() {}

    public static void main(String[] arguments) throws IOException {
        SparkSession spark = SparkSession.builder()
                .master("local[*]")
                .config("spark.ui.enabled", false)
                .config("spark.driver.host", "127.0.0.1")
                .config("spark.sql.session.timeZone", "UTC")
                .config("spark.sql.shuffle.partitions", Runtime.getRuntime().availableProcessors())
                .config("spark.log.level", "WARN")
                .getOrCreate();
        spark.range(1000).count();
        long start = 0;
        for (String statement : List.of(arguments).subList(1, arguments.length)) {
            start = System.nanoTime();
            spark.sql(statement).collectAsList();
        }
        Files.writeString(Path.of(arguments[0]), Double.toString((System.nanoTime() - start) / 1e9));
        spark.stop();
    }
}
