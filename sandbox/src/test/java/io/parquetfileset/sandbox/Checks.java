package io.parquetfileset.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/** DuckDB as the judge of what NiFi wrote. */
final class Checks {
    private Checks() {}

    static String duck(String sql) {
        try (Connection connection = DriverManager.getConnection("jdbc:duckdb:");
                Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(sql)) {
            return rows.next() ? rows.getString(1) : null;
        } catch (SQLException e) {
            throw new IllegalStateException(sql, e);
        }
    }

    /** The count and a hash of the rows, as text and in any order. */
    static String fingerprint(String source) {
        return duck("SELECT count(*) || '/' || sum(hash(t)) FROM (SELECT COLUMNS(*)::VARCHAR FROM " + source + ") t");
    }

    static String csv(Object files) {
        return "read_csv('" + files + "', all_varchar = true, header = true)";
    }

    static void assertWalkthrough(Walkthrough.Result result, int files) {
        assertThat(result.written()).containsEntry("fileset.files.written", Integer.toString(files));
        assertThat(result.read()).containsEntry("fileset.files.read", "100");
        assertThat(fingerprint(csv(result.output() + "/*")))
                .isEqualTo(fingerprint(csv(result.csv())
                        + " WHERE supp_key::INT BETWEEN 200 AND 299 AND ship_mode IN ('AIR','RAIL','SHIP')"));
    }

    static Path work(String name) throws IOException {
        return Project.fresh(Project.ROOT.resolve("sandbox/target/tests").resolve(name));
    }
}
