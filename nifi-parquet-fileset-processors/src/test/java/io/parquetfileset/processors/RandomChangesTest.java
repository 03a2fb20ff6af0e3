package io.parquetfileset.processors;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.parquetfileset.testing.Duck;
import io.parquetfileset.testing.Flow;
import io.parquetfileset.testing.RandomTable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Seeded deletions and upserts on tables of random shape, against DuckDB's DELETE and MERGE. */
class RandomChangesTest {
    @TempDir
    Path folder;

    static IntStream seeds() {
        return RandomRowsTest.seeds();
    }

    private Path target() {
        return folder.resolve("target");
    }

    private void assertSameAsModel(String what) throws IOException {
        assertThat(
                        Flow.files(target()).isEmpty()
                                ? Duck.query("FROM model")
                                : Duck.difference(
                                        "FROM model",
                                        "SELECT %s FROM read_parquet('%s/**/*.parquet', hive_types = {p: BIGINT})"
                                                .formatted(
                                                        String.join(
                                                                ",",
                                                                Duck.query("SELECT column_name FROM (DESCRIBE model)")),
                                                        target())))
                .as(what)
                .isEmpty();
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void deletionsAgreeWithDuckDb(int seed) throws IOException {
        RandomTable table = new RandomTable(300 + seed, 5000);
        Path source = Duck.write(
                folder.resolve("source.parquet"),
                "SELECT *, nullif(id // 700 % 4, 3) AS p FROM (" + table.select() + ")");
        if (seed % 2 == 0) {
            Duck.query("COPY (FROM '%s') TO '%s' (FORMAT parquet, PARTITION_BY p, ROW_GROUP_SIZE 2048)"
                    .formatted(source, target()));
        } else {
            Flow.parquetWriter(
                            target(),
                            "Partition By",
                            "p",
                            "Sort By",
                            table.flatColumn(),
                            "Row Group Size",
                            "8 KB",
                            "Max File Size",
                            "40 KB")
                    .run(source)
                    .succeeded();
        }
        Duck.query("CREATE OR REPLACE TABLE model AS FROM '" + source + "'");
        for (int i = 0; i < 5 && !Flow.files(target()).isEmpty(); i++) {
            String filter = List.of("%s", "%s AND p = 1", "p IS NULL OR %s AND id < 900", "NOT (%s OR p <> 0)", "%s")
                    .get(i)
                    .formatted(table.filter(source, i % 3));
            String count =
                    Duck.query("SELECT count(*) FROM model WHERE " + filter).getFirst();
            Duck.query("DELETE FROM model WHERE " + filter);
            assertThat(Flow.deleter(target(), filter).run().one("success").getAttribute("record.count"))
                    .as(filter)
                    .isEqualTo(count);
            assertSameAsModel(filter);
        }
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void upsertsAgreeWithDuckDb(int seed) throws IOException {
        RandomTable table = new RandomTable(400 + seed, 3000);
        String keys = Stream.of(
                        List.of(table.flatColumn()),
                        List.of("p", table.flatColumn()),
                        List.of(table.flatColumn(), table.flatColumn()),
                        List.of("k"))
                .map(columns -> columns.stream().distinct().collect(joining(", ")))
                .toList()
                .get(seed % 4);
        boolean versioned = seed % 3 > 0;
        Path source = Duck.write(
                folder.resolve("source.parquet"),
                "SELECT *, (hash(id, 1) % 400)::BIGINT AS k, nullif(hash(id, 2) % 5, 0)::BIGINT AS p, nullif(hash(id, 3) % 6, 0)::BIGINT AS v FROM ("
                        + table.select() + ")");
        String deleteWhen = "p = 2 AND (" + table.filter(source, 1) + ")";
        Flow flow = Flow.upserter(
                target(),
                keys,
                "Partition By",
                "p",
                "Delete When",
                deleteWhen,
                "Invalid Records",
                "Route",
                "Row Group Size",
                "4 KB");
        if (versioned) {
            flow.set("Latest By", "v");
        }
        Duck.query("CREATE OR REPLACE TABLE model AS FROM '" + source + "' LIMIT 0");
        String valid = keys.replace(",", " IS NOT NULL AND") + " IS NOT NULL"
                + (versioned ? " AND (v IS NOT NULL OR (" + deleteWhen + ") IS NOT TRUE)" : "");
        for (int batch = 0; batch < 4; batch++) {
            Path changes = Duck.write(
                    folder.resolve("changes.parquet"),
                    "FROM '%s' WHERE id %% 4 = %d ORDER BY id".formatted(source, batch));
            flow.run(changes)
                    .one("success")
                    .assertAttributeEquals(
                            "record.count",
                            Duck.query("SELECT count(*) FROM '%s' WHERE %s".formatted(changes, valid))
                                    .getFirst());
            Duck.query("""
                    CREATE OR REPLACE TABLE latest AS FROM '%s' WHERE %s QUALIFY row_number() OVER (PARTITION BY %s ORDER BY %s id DESC) = 1;
                    MERGE INTO model USING latest USING (%3$s)
                    WHEN MATCHED AND %s AND latest.id IN (SELECT id FROM latest WHERE %s) THEN DELETE
                    WHEN MATCHED AND %5$s THEN UPDATE
                    WHEN NOT MATCHED AND latest.id NOT IN (SELECT id FROM latest WHERE %6$s) THEN INSERT
                    """.formatted(
                            changes,
                            valid,
                            keys,
                            versioned ? "v DESC NULLS LAST," : "",
                            versioned ? "coalesce(latest.v, 0) >= coalesce(model.v, 0)" : "true",
                            deleteWhen));
            assertSameAsModel(keys + ", batch " + batch);
        }
    }
}
