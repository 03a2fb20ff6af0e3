package io.parquetfileset.bench;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** DuckDB: a peer, the maker of the test tables, and the judge of all outputs. */
final class Duck implements AutoCloseable {
    private final Connection connection;

    Duck(Path work) throws SQLException {
        connection = DriverManager.getConnection("jdbc:duckdb:");
        run(
                "SET autoinstall_known_extensions = false; SET TimeZone = 'UTC'; SET preserve_insertion_order = false; SET temp_directory = '"
                        + work.resolve("duckdb") + "'");
    }

    void run(String sql) {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        } catch (SQLException e) {
            throw new IllegalStateException(sql, e);
        }
    }

    List<String> column(String sql) {
        try (Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(sql)) {
            List<String> values = new ArrayList<>();
            while (rows.next()) {
                values.add(rows.getString(1));
            }
            return values;
        } catch (SQLException e) {
            throw new IllegalStateException(sql, e);
        }
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }
}
