package io.parquetfileset.sandbox;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.parquetfileset.services.S3StorageCredentials;
import io.parquetfileset.testing.Flow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/**
 * Two NiFis append to, reload and compact one folder beside scheduled readers. {@code -Dkills=100} makes the long run.
 * Appended rows have the ids from 0, and the rows of load n those from (n + 1) * LOAD.
 */
class SharedFolderIT {
    private static final int ROWS = 12;
    private static final long LOAD = 1_000_000;

    private Path work;
    private String directory;
    private Map<String, String> credentials = Map.of();
    private int appends;
    private int loads;

    /** One NiFi, with all of its input queued so that the source plays no part in a crash. */
    private final class Node implements AutoCloseable {
        final NiFi nifi;
        final int number;
        Group group;
        Map<String, String> location;
        final List<FlowQueue> waiting = new ArrayList<>();
        final List<FlowQueue> done = new ArrayList<>();
        final List<FlowQueue> failed = new ArrayList<>();

        Node(int number) throws IOException {
            this.number = number;
            nifi = NiFi.withProduct(work.resolve("nifi" + number))
                    .withJvmOptions(List.of("-XX:TieredStopAtLevel=1"))
                    .launch();
        }

        void build() throws IOException {
            nifi.await(
                    "NiFi to start",
                    () -> nifi.rest().get("/flow/process-groups/root").has("processGroupFlow"));
            group = nifi.group("shared");
            location = new HashMap<>(Map.of("Directory", directory));
            if (!credentials.isEmpty()) {
                location.put("Storage Credentials", group.service("S3StorageCredentials", credentials));
            }
            String csv = group.service("CSVReader", Map.of());
            writer(
                    "append",
                    appends,
                    file -> (2 * file + number) * ROWS,
                    "100 ms",
                    Map.of("Record Reader", csv, "Partition By", "k", "Max FlowFiles Per Commit", "2"));
            writer(
                    "load",
                    loads,
                    file -> (file + 1) * LOAD + (long) number * ROWS,
                    "300 ms",
                    Map.of(
                            "Record Reader",
                            csv,
                            "Partition By",
                            "k",
                            "File",
                            "data.parquet",
                            "Write Mode",
                            "Overwrite Partitions",
                            "Load Identifier",
                            "${filename}",
                            "Load Size",
                            "2"));
            failed.add(add("CompactParquetFileSet", Map.of(), "1 sec")
                    .drop("success")
                    .keep("failure"));
            if (number == 0) {
                Step reader = add("ReadParquetFileSet", Map.of("Output Format", "Parquet"), "500 ms");
                Step saver = group.add(
                                "WriteParquetPartitioned",
                                Map.of("Directory", work.resolve("delivered").toString(), "Input Format", "Parquet"))
                        .drop("success");
                reader.drop("original", "incomplete").connect("success", saver);
                failed.addAll(List.of(reader.keep("failure"), saver.keep("failure")));
            }
        }

        private Step add(String type, Map<String, String> own, String period) {
            Map<String, String> properties = new HashMap<>(location);
            properties.putAll(own);
            return group.add(type, properties).configure(Map.of("schedulingPeriod", period));
        }

        private void writer(String name, int files, LongUnaryOperator firstId, String period, Map<String, String> own)
                throws IOException {
            Path input = Files.createDirectory(work.resolve(name + number));
            for (int file = 0; file < files; file++) {
                Files.writeString(
                        input.resolve("%05d.csv".formatted(file)),
                        LongStream.range(firstId.applyAsLong(file), firstId.applyAsLong(file) + ROWS)
                                .mapToObj(id -> (id < LOAD ? id % 3 : 3 + id % 2) + "," + id + "\n")
                                .collect(joining("", "k,id\n", "")));
            }
            Step source = group.add("GetFile", Map.of("Input Directory", input.toString(), "Batch Size", "10000"));
            Step writer = add("WriteParquetPartitioned", own, period);
            waiting.add(source.connect("success", writer));
            done.add(writer.keep("success"));
            failed.add(writer.keep("failure"));
            source.start();
            waiting.getLast().await(files);
            source.stop();
        }

        int count(List<FlowQueue> queues) {
            return queues.stream().mapToInt(FlowQueue::size).sum();
        }

        /** Every second kill waits a moment for a commit that replaces files to be under way. */
        void work(int kills) throws IOException {
            Random random = new Random(number);
            for (int kill = 0; kill < kills; kill++) {
                awaitProgress();
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1000 + random.nextInt(4000)));
                for (int i = 0; kill % 2 == 0 && i < 2000 && !anyCommitIsOpen(); i++) {
                    LockSupport.parkNanos(1_000_000);
                }
                nifi.kill();
                nifi.start();
            }
            awaitProgress();
            nifi.await("the input to be written", () -> count(waiting) == 0);
        }

        private void awaitProgress() {
            nifi.await("the flow to be back", () -> count(waiting) + count(done) > 0);
            int before = count(waiting);
            nifi.await("a write", () -> before == 0 || count(waiting) < before);
        }

        private boolean anyCommitIsOpen() {
            return Path.of(directory, "_fileset/open").toFile().list() instanceof String[] marks && marks.length > 0;
        }

        @Override
        public void close() {
            nifi.close();
        }
    }

    private Flow reader() {
        Flow reader = Flow.reader(directory, "Columns", "id");
        return credentials.isEmpty()
                ? reader
                : reader.service("Storage Credentials", new S3StorageCredentials(), credentials);
    }

    private static List<Long> ids(Flow flow) {
        return flow.succeeded().lines().stream()
                .map(line -> Long.valueOf(line.replaceAll("\\D", "")))
                .sorted()
                .toList();
    }

    private void run(int killsOfEach) throws IOException, InterruptedException, ExecutionException {
        appends = 80 * killsOfEach + 60;
        loads = 12 * killsOfEach + 10;
        List<Long> polled = new ArrayList<>();
        Flow poller = reader();
        try (Node first = new Node(0);
                Node second = new Node(1);
                ExecutorService pool = Executors.newCachedThreadPool()) {
            List<Node> nodes = List.of(first, second);
            for (Node node : nodes) {
                node.build();
            }
            nodes.forEach(node -> node.group.start());
            List<Future<?>> working = new ArrayList<>();
            for (Node node : nodes) {
                working.add(pool.submit((Callable<?>) () -> {
                    node.work(killsOfEach);
                    return null;
                }));
            }
            while (!working.stream().allMatch(Future::isDone)) {
                polled.addAll(ids(poller.tick()));
                LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(1));
            }
            for (Future<?> each : working) {
                each.get();
            }
            for (Node node : nodes) {
                for (FlowQueue failures : node.failed) {
                    assertThat(failures.items())
                            .allSatisfy(item -> assertThat(item.attributes().get("fileset.error"))
                                    .contains("which began after"));
                }
            }
            List<Long> rows = ids(reader().run());
            long load = rows.getLast() / LOAD * LOAD;
            assertThat(rows)
                    .isEqualTo(LongStream.concat(
                                    LongStream.range(0, 2L * appends * ROWS), LongStream.range(load, load + 2 * ROWS))
                            .boxed()
                            .toList());
            assertThat(load).isPositive();
            polled.addAll(ids(poller.tick()));
            assertThat(polled).as("the reader that is never killed").doesNotHaveDuplicates();
            assertThat(new HashSet<>(polled).containsAll(rows)).isTrue();
            Project.await(
                    "NiFi's reader to have every row",
                    Duration.ofMinutes(1),
                    () -> new HashSet<>(delivered()).containsAll(rows));
            if (killsOfEach == 0) {
                assertThat(delivered()).doesNotHaveDuplicates();
            }
        }
    }

    private List<Long> delivered() {
        return ids(Flow.reader(work.resolve("delivered"), "Columns", "id").run());
    }

    @Test
    void eachRowIsThereOnceThroughKills() throws IOException, InterruptedException, ExecutionException {
        work = Checks.work("shared-folder");
        directory = Files.createDirectory(work.resolve("orders")).toString();
        run(Integer.getInteger("kills", 4) / 2);
        assertThat(Checks.duck("SELECT count(*) || ' ' || count(DISTINCT id) FROM read_parquet('" + directory
                        + "/k=*/*.parquet')"))
                .isEqualTo("%d %<d".formatted(2 * ROWS * (appends + 1)));
    }

    @Test
    void eachRowIsThereOnceOnS3() throws IOException, InterruptedException, ExecutionException {
        work = Checks.work("shared-bucket");
        try (Servers servers = new Servers(work)) {
            credentials = Servers.s3Credentials(servers.s3());
            directory = "s3://bucket/orders";
            run(0);
        }
    }
}
