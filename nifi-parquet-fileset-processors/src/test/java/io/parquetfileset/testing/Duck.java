package io.parquetfileset.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** DuckDB, as a maker of files and a second opinion. */
public final class Duck {
    private static final Connection CONNECTION = connect();

    private Duck() {}

    private static Connection connect() {
        try {
            Connection connection = DriverManager.getConnection("jdbc:duckdb:");
            try (Statement statement = connection.createStatement()) {
                statement.execute(
                        "SET autoinstall_known_extensions = false; SET TimeZone = 'UTC'; SET enable_geoparquet_conversion = false");
            }
            return connection;
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    /** The first column of each row, as text. */
    public static List<String> query(String sql) {
        List<String> values = new ArrayList<>();
        try (Statement statement = CONNECTION.createStatement()) {
            if (statement.execute(sql)) {
                try (ResultSet rows = statement.getResultSet()) {
                    while (rows.next()) {
                        values.add(rows.getString(1));
                    }
                }
            }
        } catch (SQLException e) {
            throw new IllegalStateException(sql, e);
        }
        return values;
    }

    public static Path write(Path file, String select, String... options) throws IOException {
        Files.createDirectories(file.getParent());
        query("COPY (" + select + ") TO '" + file + "' ("
                + String.join(
                        ", ",
                        Stream.concat(Stream.of("FORMAT parquet"), Arrays.stream(options))
                                .toList()) + ")");
        return file;
    }

    /** Each column's name and type. */
    public static List<String> types(String files) {
        return query("SELECT column_name || ' ' || column_type FROM (DESCRIBE FROM '" + files + "')");
    }

    /** The rows that only one of two queries has. */
    public static List<String> difference(String a, String b) {
        return query("SELECT t::VARCHAR FROM (((" + a + ") EXCEPT ALL (" + b + ")) UNION ALL ((" + b + ") EXCEPT ALL ("
                + a + "))) t LIMIT 5");
    }
}
