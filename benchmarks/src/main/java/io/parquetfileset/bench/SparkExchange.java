package io.parquetfileset.bench;

import static java.util.Objects.requireNonNull;

import io.parquetfileset.sandbox.Lineitem;
import io.parquetfileset.sandbox.Project;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Spark reads what the writer wrote, with its partitions discovered, and the reader reads what Spark wrote of it. */
final class SparkExchange {
    /** Spark has no type for UUID, INTERVAL, FLOAT16 or nanoseconds, and by default none for times of day. */
    private static final String EVERY_TYPE = """
SELECT i AS id, ['a b', 'größe', 'x/y=z', NULL][i % 4 + 1] AS part, i % 2 = 0 AS flag, (i % 100)::TINYINT AS i8, (i % 100)::SMALLINT AS i16, i::INTEGER AS i32,
200::UTINYINT AS u8, 3000000000::UINTEGER AS u32, 18446744073709551615::UBIGINT AS u64, (i / 8)::FLOAT AS f, CASE WHEN i = 3 THEN 'NaN'::DOUBLE ELSE i / 7 END AS d,
(i * 0.01)::DECIMAL(5,2) AS d5, (i * -0.001)::DECIMAL(18,3) AS d18, (i::DECIMAL(38,0) * 12345678901234567890.5)::DECIMAL(38,6) AS d38, DATE '1990-01-01' + i::INTEGER AS day,
TIMESTAMPTZ '2024-11-03 05:30:00Z' + to_microseconds(i) AS instant, TIMESTAMP '2024-01-01' + to_microseconds(i) AS local, nullif('t' || i % 9, 't0') AS text, unhex(md5(i::VARCHAR)) AS bytes,
[i, NULL] AS list, {a: i, b: ['x']} AS struct, MAP {'k': [i]} AS map FROM range(1000) r(i)""";

    private SparkExchange() {}

    static void run(Benchmark bench) throws IOException {
        bench.report.heading("set", "files that Spark read", "rows back from Spark's files");
        Path work = Project.fresh(bench.work.resolve("exchange"));
        bench.duck.run("COPY (%s) TO '%s/types.parquet'".formatted(EVERY_TYPE, work));
        exchange(bench, "every type", work.resolve("types.parquet"), "part", "part", "*");
        bench.duck.run("COPY (%s) TO '%s/lineitem.parquet'"
                .formatted(Table.readLineitem(Lineitem.writeCsv(work.resolve("lineitem.csv"), bench.scale)), work));
        exchange(
                bench,
                "walkthrough",
                work.resolve("lineitem.parquet"),
                "supplier={supp_key}",
                "supplier",
                "*, supp_key AS supplier");
        Project.fresh(work);
    }

    private static void exchange(
            Benchmark bench, String name, Path source, String partitionBy, String key, String expectedColumns)
            throws IOException {
        Path work = requireNonNull(source.getParent());
        Path ours = work.resolve("ours");
        Path theirs = Project.fresh(work.resolve("theirs"));
        Path back = work.resolve("back");
        String files = Stopwatch.write(
                        bench.nifi.group(name),
                        source,
                        Map.of("Input Format", "Parquet", "Partition By", partitionBy),
                        1,
                        ours)
                .attributes()
                .get("fileset.files.written");
        Spark.run(
                work,
                "CREATE TABLE copy USING parquet PARTITIONED BY (%s) LOCATION '%s' AS SELECT * FROM parquet.`%s`"
                        .formatted(key, theirs, ours));
        String rows = Stopwatch.read(
                        bench.nifi.group(name),
                        Map.of("Directory", theirs.toString(), "Output Format", "Parquet"),
                        1,
                        back)
                .attributes()
                .get("record.count");
        String expected = "SELECT %s FROM '%s'".formatted(expectedColumns, source);
        String columns = String.join(
                ", ",
                bench.duck.column(
                        "SELECT '\"' || column_name || '\"::' || column_type FROM (DESCRIBE " + expected + ")"));
        List<String> different =
                bench.duck.column("SELECT t::VARCHAR FROM (%s EXCEPT ALL SELECT %s FROM read_parquet('%s/*')) t LIMIT 3"
                        .formatted(expected, columns, back));
        if (!different.isEmpty()
                || !bench.duck
                        .column("SELECT count(*) FROM '" + source + "'")
                        .getFirst()
                        .equals(rows)) {
            throw new IllegalStateException("%s rows came back from Spark, without %s".formatted(rows, different));
        }
        bench.report.row(name, String.valueOf(files), rows + ", all equal");
    }
}
