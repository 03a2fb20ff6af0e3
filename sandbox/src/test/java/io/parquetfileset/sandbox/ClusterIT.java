package io.parquetfileset.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import io.parquetfileset.testing.Duck;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** Two nodes, one folder. */
class ClusterIT {
    private static long rows(FlowQueue queue) {
        return queue.items().stream()
                .mapToLong(item -> Long.parseLong(item.attributes().get("record.count")))
                .sum();
    }

    private static Set<String> nodes(FlowQueue queue) {
        return queue.items().stream().map(FlowQueue.Item::node).collect(Collectors.toSet());
    }

    @Test
    void nodesShareReadingAndWritingAndOneTakesOverTheSchedule() throws IOException {
        Path work = Checks.work("cluster");
        Path source = work.resolve("source");
        for (int i = 0; i < 24; i++) {
            Duck.write(
                    source.resolve(i + ".parquet"),
                    "SELECT id, id %% 3 AS k FROM range(%d, %d) r(id)".formatted(100 * i, 100 * i + 100));
        }
        try (Cluster cluster = new Cluster(work)) {
            NiFi primary = cluster.primary();
            NiFi other = cluster.nodes().get(1 - cluster.nodes().indexOf(primary));
            Group shared = other.importFlow(
                    Examples.definition("cluster-read"),
                    Map.of(
                            "directory",
                            source.toString(),
                            "output",
                            work.resolve("target").toString(),
                            "unit",
                            "1 B",
                            "column",
                            "k"));
            shared.start();
            FlowQueue written = shared.queue("written").await(24);
            assertThat(nodes(written)).hasSize(2);
            assertThat(Checks.fingerprint("read_parquet('" + work + "/target/k=*/*')"))
                    .isEqualTo(Checks.fingerprint("'" + source + "/*.parquet'"));
            shared.stop();

            Group scheduled = other.group("scheduled");
            Step reader = scheduled
                    .add("ReadParquetFileSet", Map.of("Directory", source.toString(), "Max Files Per Work Unit", "1"))
                    .drop("failure", "original", "incomplete")
                    .configure(Map.of("schedulingPeriod", "1 sec"));
            Step saver = scheduled
                    .add(
                            "PutFile",
                            Map.of("Directory", work.resolve("delivered").toString()))
                    .drop("failure");
            reader.connect("success", saver);
            FlowQueue delivered = saver.keep("success");
            scheduled.start();
            assertThat(nodes(delivered.await(24))).hasSize(1);
            assertThat(rows(delivered)).isEqualTo(2400);
            primary.kill();
            Files.move(
                    Duck.write(work.resolve("late.parquet"), "SELECT -1 AS id, 0 AS k"),
                    source.resolve("late.parquet"));
            other.await("the late file", () -> Files.exists(work.resolve("delivered/late.jsonl")));
            other.await("the cluster to answer", () -> delivered.size() > 0);
            assertThat(rows(delivered)).as("the rows that the new primary read").isEqualTo(1);
        }
    }
}
