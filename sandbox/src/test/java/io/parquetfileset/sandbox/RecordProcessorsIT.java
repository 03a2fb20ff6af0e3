package io.parquetfileset.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import io.parquetfileset.testing.Duck;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.hsqldb.jdbc.JDBCDriver;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** NiFi's own record processors with ParquetRecordReader and ParquetRecordWriter, in a real NiFi whose zone is New York's. */
class RecordProcessorsIT {
    private static final String EVERY_TYPE = """
            SELECT range AS id, range % 2 = 0 AS flag, (range % 200)::UTINYINT AS small, 18446744073709551615::UBIGINT AS huge, range / 7 AS ratio, (range * 0.01)::DECIMAL(30,2) AS amount,
            TIMESTAMPTZ '2024-11-03 05:00:00.000001Z' + to_minutes(range % 200) AS instant, TIMESTAMP_NS '2024-03-10 02:30:00.000000001' AS reading, DATE '1582-10-10' AS day,
            TIME '23:59:59.999999' AS clock, md5(range::VARCHAR)::UUID AS uid, unhex('ff00') AS bytes, [range, NULL] AS items, {a: 'é'} AS nested, MAP {range % 3: 'x'} AS pairs""";

    private static Path work;
    private static NiFi nifi;

    @BeforeAll
    static void start() throws IOException {
        work = Checks.work("record-processors");
        nifi = NiFi.withProduct(work.resolve("nifi"))
                .withJvmOptions(List.of("-Duser.timezone=America/New_York"))
                .start();
    }

    @AfterAll
    static void stop() throws IOException {
        nifi.close();
        assertThat(Files.readString(nifi.log())).doesNotContain("OutOfMemoryError");
    }

    /** Gives a file for each of {@code selects} to the processor, and returns the Parquet files that come out. */
    private static String through(Step processor, String relationship, int expected, String... selects)
            throws IOException {
        Path folder = work.resolve(processor.id());
        for (int i = 0; i < selects.length; i++) {
            Duck.write(folder.resolve("in/" + i + ".parquet"), selects[i]);
        }
        Group group = processor.group();
        group.add("GetFile", Map.of("Input Directory", folder + "/in")).connect("success", processor);
        Step saver = group.add(
                        "PutFile", Map.of("Directory", folder + "/out", "Conflict Resolution Strategy", "replace"))
                .drop("failure");
        processor.connect(relationship, saver);
        FlowQueue saved = saver.keep("success");
        group.start();
        saved.await(expected);
        group.remove();
        return "read_parquet('" + folder + "/out/*')";
    }

    private static Step add(String type, String reader, String writer, Map<String, String> properties) {
        Group group = nifi.group(type);
        Map<String, String> all = new HashMap<>(properties);
        all.put(reader, group.service("ParquetRecordReader", Map.of()));
        all.put(writer, group.service("ParquetRecordWriter", Map.of()));
        return group.add(type, all);
    }

    private static void assertSameAs(String select, String files) {
        assertThat(Duck.query("SELECT column_type FROM (DESCRIBE FROM " + files + ")"))
                .isEqualTo(Duck.query("SELECT column_type FROM (DESCRIBE " + select + ")"));
        assertThat(Duck.difference(select, "FROM " + files)).isEmpty();
    }

    @Test
    void convertRecordKeepsEveryValueAndType() throws IOException {
        String rows = EVERY_TYPE + " FROM range(5000)";
        assertSameAs(
                rows,
                through(
                        add("ConvertRecord", "Record Reader", "Record Writer", Map.of())
                                .drop("failure"),
                        "success",
                        1,
                        rows));
    }

    @Test
    void soItDoesForAFlowFileAsLargeAsTheHeap() throws IOException {
        String rows = EVERY_TYPE
                + ", list_aggregate(list_transform(range(64), lambda x: md5((id * 64 + x)::VARCHAR)), 'string_agg', '') AS body FROM range(540000)";
        Step convert =
                add("ConvertRecord", "Record Reader", "Record Writer", Map.of()).drop("failure");
        String files = through(convert, "success", 1, rows);
        assertThat(Files.size(work.resolve(convert.id() + "/out/0.parquet"))).isGreaterThan(1L << 30);
        assertThat(Checks.fingerprint(files)).isEqualTo(Checks.fingerprint("(" + rows + ")"));
        Project.fresh(work.resolve(convert.id()));
    }

    @Test
    void mergeRecordJoinsFilesOfOneSchemaAndKeepsOthersApart() throws IOException {
        Step merge = add(
                        "MergeRecord",
                        "record-reader",
                        "record-writer",
                        Map.of("min-records", "300", "max-bin-age", "1 min"))
                .drop("failure", "original");
        String files = through(
                merge,
                "merged",
                1,
                EVERY_TYPE + " FROM range(100)",
                EVERY_TYPE.replace("TIMESTAMP_NS", "TIMESTAMPTZ") + " FROM range(1)",
                EVERY_TYPE + " FROM range(100, 300)");
        assertSameAs(EVERY_TYPE + " FROM range(300)", files);
    }

    @Test
    void queryRecordSelectsAndAggregates() throws IOException {
        String rows =
                "SELECT range AS id, (range * 0.25)::DECIMAL(12,2) AS amount, 'c' || range % 3 AS city, DATE '2027-01-04' AS d, TIMESTAMPTZ '2027-01-04 10:00:00.123Z' AS ts, TIMESTAMP '2027-07-04 10:00:00' AS local_ts FROM range(1000)";
        assertSameAs(
                "SELECT * REPLACE (amount::DECIMAL(38,2) AS amount) FROM (" + rows + ") WHERE id > 990 AND city = 'c1'",
                through(
                        add(
                                        "QueryRecord",
                                        "record-reader",
                                        "record-writer",
                                        Map.of("rows", "SELECT * FROM FLOWFILE WHERE id > 990 AND city = 'c1'"))
                                .drop("failure", "original"),
                        "rows",
                        1,
                        rows));
        assertThat(Duck.difference(
                        "SELECT city, count(*), sum(amount) FROM (" + rows + ") GROUP BY 1",
                        "FROM "
                                + through(
                                        add(
                                                        "QueryRecord",
                                                        "record-reader",
                                                        "record-writer",
                                                        Map.of(
                                                                "rows",
                                                                "SELECT city, COUNT(*) AS n, SUM(amount) AS total FROM FLOWFILE GROUP BY city"))
                                                .drop("failure", "original"),
                                        "rows",
                                        1,
                                        rows)))
                .isEmpty();
    }

    @Test
    void putDatabaseRecordLoadsAnEmbeddedDatabase() throws IOException, SQLException, URISyntaxException {
        String url = "jdbc:hsqldb:file:" + work.resolve("database")
                + ";shutdown=true;hsqldb.lock_file=false;hsqldb.write_delay=false";
        try (Connection database = DriverManager.getConnection(url);
                Statement statement = database.createStatement()) {
            statement.execute(
                    "CREATE TABLE orders (id BIGINT, amount DECIMAL(30,2), sold DATE, seen TIMESTAMP(6), name VARCHAR(20), bytes VARBINARY(20))");
        }
        Group group = nifi.group("database");
        String pool = group.service(
                "DBCPConnectionPool",
                Map.of(
                        "Database Connection URL",
                        url,
                        "Database Driver Class Name",
                        JDBCDriver.class.getName(),
                        "database-driver-locations",
                        Path.of(JDBCDriver.class
                                        .getProtectionDomain()
                                        .getCodeSource()
                                        .getLocation()
                                        .toURI())
                                .toString()));
        Step put = group.add(
                        "PutDatabaseRecord",
                        Map.of(
                                "put-db-record-record-reader",
                                group.service("ParquetRecordReader", Map.of()),
                                "put-db-record-dcbp-service",
                                pool,
                                "put-db-record-statement-type",
                                "INSERT",
                                "put-db-record-table-name",
                                "ORDERS"))
                .drop("failure", "retry");
        through(
                put,
                "success",
                1,
                "SELECT range AS id, 123456789012345678901234.56 AS amount, DATE '2027-01-04' AS sold, TIMESTAMP '2027-01-04 10:00:00.123456' AS seen, 'größe' AS name, unhex('ff') AS bytes FROM range(3000)");
        try (Connection database = DriverManager.getConnection(url);
                Statement statement = database.createStatement();
                ResultSet rows = statement.executeQuery(
                        "SELECT count(DISTINCT id), amount, sold, seen, name, bytes FROM orders GROUP BY amount, sold, seen, name, bytes")) {
            assertThat(rows.next()).isTrue();
            List<String> cells = new ArrayList<>();
            for (int column = 1; column <= 6; column++) {
                cells.add(rows.getString(column));
            }
            assertThat(String.join(" ", cells))
                    .isEqualTo("3000 123456789012345678901234.56 2027-01-04 2027-01-04 10:00:00.123456 größe ff");
        }
    }
}
