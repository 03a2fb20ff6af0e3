package io.parquetfileset.bench;

import io.parquetfileset.sandbox.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;

/** Copies of a table by other writers, whose pages, encodings and row groups differ from DuckDB's. */
final class Rewriting {
    enum Writer {
        DUCKDB,
        SPARK,
        PRODUCT
    }

    private Rewriting() {}

    static Table by(Writer writer, Table original, Benchmark bench) throws IOException {
        if (writer == Writer.DUCKDB) {
            return original;
        }
        Path folder = Project.fresh(bench.work.resolve("rewritten"));
        Table copy = new Table(
                original.name() + (writer == Writer.SPARK ? ", by Spark" : ", by the product"),
                folder,
                original.key(),
                original.filter(),
                original.codec(),
                original.types());
        Path single = folder.resolve("single");
        if (writer == Writer.SPARK) {
            String create = "CREATE TABLE %s USING parquet OPTIONS (compression '" + original.codec()
                    + "') %s LOCATION '%s' AS SELECT %s * FROM parquet.`" + original.file() + "` %s";
            Spark.run(
                    folder,
                    create.formatted("single", "", single, "/*+ COALESCE(1) */", ""),
                    create.formatted(
                            "parts",
                            "PARTITIONED BY (" + original.key() + ")",
                            copy.partitions(),
                            "",
                            "DISTRIBUTE BY " + original.key()));
            Spark.tidy(folder);
        } else {
            String codec = original.codec().toUpperCase(Locale.ROOT);
            Stopwatch.write(
                    bench.nifi.group("single"),
                    original.file(),
                    Map.of("Input Format", "Parquet", "Compression", codec, "Max File Size", "100 GB"),
                    1,
                    single);
            Stopwatch.write(
                    bench.nifi.group("parts"),
                    original.file(),
                    Map.of("Input Format", "Parquet", "Compression", codec, "Partition By", original.key()),
                    1,
                    copy.partitions());
        }
        Files.move(
                Path.of(bench.duck
                        .column("FROM glob('" + single + "/*.parquet')")
                        .getFirst()),
                copy.file());
        return copy;
    }
}
