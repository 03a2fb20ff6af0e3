package io.parquetfileset.sandbox;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** {@code -Dkills=100} makes the long run. */
class CrashIT {
    private static final int ROWS = 400;
    private static final int FLOWFILES_A_ROUND = 300;

    /** Queues FlowFiles of distinct rows before the writer, so that the source plays no part in a crash. */
    private static void feed(Path input, Step source, int first) throws IOException {
        for (int file = first; file < first + FLOWFILES_A_ROUND; file++) {
            Files.writeString(
                    input.resolve(file + ".csv"),
                    IntStream.range(file * ROWS, (file + 1) * ROWS)
                            .mapToObj(id -> id % 20 + "," + id + "\n")
                            .collect(joining("", "k,id\n", "")));
        }
        source.start();
        Project.await(
                "the input to be taken",
                Duration.ofMinutes(1),
                () -> input.toFile().list().length == 0);
        source.stop();
    }

    @Test
    void fourTasksThatAreKilledLeaveEachRowOnce() throws IOException {
        int kills = Integer.getInteger("kills", 3);
        Path work = Checks.work("crash");
        Path input = Files.createDirectory(work.resolve("input"));
        Path target = work.resolve("target");
        Random random = new Random(1);
        try (NiFi nifi = NiFi.withProduct(work.resolve("nifi")).start()) {
            Group group = nifi.group("crash");
            Step source = group.add("GetFile", Map.of("Input Directory", input.toString(), "Batch Size", "1000"));
            Step writer = group.add(
                            "WriteParquetPartitioned",
                            Map.of(
                                    "Directory",
                                    target.toString(),
                                    "Record Reader",
                                    group.service("CSVReader", Map.of()),
                                    "Partition By",
                                    "k",
                                    "File",
                                    "data.parquet",
                                    "Max FlowFiles Per Commit",
                                    "7"))
                    .configure(Map.of("concurrentlySchedulableTaskCount", 4));
            FlowQueue waiting = source.connect("success", writer);
            FlowQueue done = writer.keep("success");
            FlowQueue failed = writer.keep("failure");
            for (int round = 0; round <= kills; round++) {
                feed(input, source, round * FLOWFILES_A_ROUND);
                // NiFi saves the flow a moment after a change, and must come back with this one.
                LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(1));
                long before = published(target);
                writer.start();
                if (round < kills) {
                    long more = 1L + random.nextInt(400);
                    while (published(target) < before + more) {
                        LockSupport.parkNanos(1_000_000);
                    }
                    nifi.kill();
                    nifi.start().await("the flow to be back", () -> done.size() + waiting.size() > 0);
                    writer.stop();
                }
            }
            done.await((kills + 1) * FLOWFILES_A_ROUND);
            assertThat(failed.size()).isZero();
            long rows = (kills + 1L) * FLOWFILES_A_ROUND * ROWS;
            assertThat(Checks.duck(
                            "SELECT count(*) || ' ' || count(DISTINCT id) FROM read_parquet('" + target + "/k=*/*')"))
                    .isEqualTo(rows + " " + rows);
        }
    }

    private static long published(Path target) {
        return IntStream.range(0, 20)
                .mapToObj(k -> target.resolve("k=" + k).toFile().list())
                .filter(Objects::nonNull)
                .mapToLong(names -> names.length)
                .sum();
    }
}
