package io.parquetfileset.bench;

import static java.util.Objects.requireNonNull;

import io.parquetfileset.sandbox.FlowQueue;
import io.parquetfileset.sandbox.Group;
import io.parquetfileset.sandbox.Lineitem;
import io.parquetfileset.sandbox.Project;
import io.parquetfileset.sandbox.Servers;
import io.parquetfileset.sandbox.Step;
import java.io.IOException;
import java.nio.file.Files;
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
        throughMetastore(bench, work);
        if (!bench.wants("walkthrough")) {
            return;
        }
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

    /** Spark reads a table that the writer made, and one of its own to which the writer added every type. */
    private static void throughMetastore(Benchmark bench, Path work) throws IOException {
        try (Servers servers = new Servers(work)) {
            int port = servers.metastore(work.resolve("warehouse"), null).getFirst();
            Spark.runOnMetastore(
                    work,
                    port,
                    "CREATE TABLE sparks (ID BIGINT, part STRING) USING parquet PARTITIONED BY (part) LOCATION '%s/sparks'"
                            .formatted(work));
            for (String table : List.of("writers", "sparks")) {
                Group group = bench.nifi.group(table);
                Step writer = group.add(
                                "WriteParquetPartitioned",
                                Map.of(
                                        "Catalog",
                                        group.service(
                                                "HiveMetastoreCatalog",
                                                Map.of("Metastore URIs", "thrift://127.0.0.1:" + port)),
                                        "Table",
                                        table,
                                        "Create Table",
                                        "true",
                                        "Partition By",
                                        "part"))
                        .drop("failure");
                FlowQueue written = writer.keep("success");
                Path input = Project.fresh(work.resolve("input"));
                Files.copy(work.resolve("types.parquet"), input.resolve("types.parquet"));
                group.add("GetFile", Map.of("Input Directory", input.toString()))
                        .connect("success", writer);
                group.start();
                written.await(1);
                group.stop();
            }
            Spark.runOnMetastore(
                    work,
                    port,
                    "SET spark.sql.parquet.outputTimestampType=TIMESTAMP_MICROS",
                    "INSERT OVERWRITE DIRECTORY '%s/of-writers' USING parquet SELECT * FROM writers".formatted(work),
                    "INSERT OVERWRITE DIRECTORY '%s/of-sparks' USING parquet SELECT * FROM sparks".formatted(work));
        }
        for (String table : List.of("writers", "sparks")) {
            bench.duck.run("SET TimeZone = 'UTC'");
            requireEqual(
                    bench,
                    "SELECT * FROM '%s/types.parquet'".formatted(work),
                    work.resolve("of-" + table) + "/*.parquet");
            bench.report.row("every type, in the metastore's table " + table, "", "all equal");
        }
    }

    private static void requireEqual(Benchmark bench, String expected, String files) {
        String columns = String.join(
                ", ",
                bench.duck.column(
                        "SELECT '\"' || column_name || '\"::' || column_type FROM (DESCRIBE " + expected + ")"));
        String found = "SELECT %s FROM read_parquet('%s')".formatted(columns, files);
        List<String> different = bench.duck.column(
                "SELECT t::VARCHAR FROM ((%1$s EXCEPT ALL %2$s) UNION ALL (%2$s EXCEPT ALL %1$s)) t LIMIT 3"
                        .formatted(expected, found));
        if (!different.isEmpty()) {
            throw new IllegalStateException("Rows came back from Spark changed, such as " + different);
        }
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
        requireEqual(bench, "SELECT %s FROM '%s'".formatted(expectedColumns, source), back + "/*");
        bench.report.row(name, String.valueOf(files), rows + ", all equal");
    }
}
