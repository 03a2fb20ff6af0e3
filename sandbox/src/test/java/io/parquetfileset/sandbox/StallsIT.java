package io.parquetfileset.sandbox;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.parquetfileset.processors.CompactParquetFileSet;
import io.parquetfileset.processors.DescribeParquetFileSet;
import io.parquetfileset.services.AzureBlobCredentials;
import io.parquetfileset.services.HiveMetastoreCatalog;
import io.parquetfileset.services.S3StorageCredentials;
import io.parquetfileset.services.StorageCredentials;
import io.parquetfileset.storage.Access;
import io.parquetfileset.storage.Stores;
import io.parquetfileset.tasks.MemoryBudget;
import io.parquetfileset.tasks.MemoryBudgets;
import io.parquetfileset.testing.Duck;
import io.parquetfileset.testing.Flow;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.nifi.processor.AbstractSessionFactoryProcessor;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A store that stops answering holds up only its own processor, and that one can be stopped. */
class StallsIT {
    private static final Duration TO_STOP = Duration.ofSeconds(5);
    private static Servers servers;
    private static Relay s3;
    private static Relay azurite;
    private static String azure;
    private static Path work;
    private static Path large;

    @BeforeAll
    static void start() throws IOException {
        work = Checks.work("stalls");
        servers = new Servers(work);
        s3 = new Relay(servers.s3());
        String[] container = servers.azurite().split(":", -1);
        azurite = new Relay(Integer.parseInt(container[1]));
        azure = "abfs://" + container[0] + ":" + azurite.port();
        // One row group of 300 MB, which is small on disk.
        large = Duck.write(
                work.resolve("large.parquet"),
                "SELECT i, repeat('x', 3000) || i AS text FROM range(100000) r(i)",
                "COMPRESSION zstd");
    }

    @AfterEach
    void answerAgain() {
        for (Relay relay : List.of(s3, azurite)) {
            relay.stall(request -> false);
            relay.refuse(request -> false);
        }
    }

    @AfterAll
    static void stop() throws IOException {
        azurite.close();
        s3.close();
        servers.close();
    }

    private static Flow withKeys(String store, Flow flow) {
        return store.equals("s3")
                ? flow.service("Storage Credentials", new S3StorageCredentials(), Servers.s3Credentials(s3.port()))
                : flow.service(
                        "Storage Credentials",
                        new AzureBlobCredentials(),
                        "Account Name",
                        Servers.AZURE_ACCOUNT,
                        "Account Key",
                        Servers.AZURE_KEY);
    }

    private static Access accessOf(Flow flow) {
        return flow.runner
                .getProcessContext()
                .getProperty("Storage Credentials")
                .asControllerService(StorageCredentials.class)
                .access();
    }

    private static String folder(String store, String name) {
        return (store.equals("s3") ? "s3://bucket" : azure) + "/" + name;
    }

    /** Stalls the requests that match once {@code spared} have passed, and counts down when the first one stalls. */
    private static CountDownLatch stall(String store, String requests, int spared) {
        CountDownLatch stalled = new CountDownLatch(spared + 1);
        (store.equals("s3") ? s3 : azurite).stall(request -> {
            if (!request.matches(requests)) {
                return false;
            }
            stalled.countDown();
            return stalled.getCount() == 0;
        });
        return stalled;
    }

    private static Future<?> trigger(Flow flow) {
        FutureTask<Flow> task = new FutureTask<>(() -> flow.runner.run(1, false), flow);
        Thread.ofPlatform().daemon().start(task);
        return task;
    }

    /** The FlowFile must be back in its queue, with nothing said of it. */
    private static void assertStops(Flow flow, Future<?> running) {
        assertThat(running).isNotDone();
        ((AbstractSessionFactoryProcessor) flow.runner.getProcessor()).updateScheduledFalse();
        assertThat(running).succeedsWithin(TO_STOP);
        assertThat(flow.runner.getQueueSize().getObjectCount()).isOne();
        assertThat(flow.succeeded().logged()).isEmpty();
    }

    private static void assertLocalWorkGoesOn(Future<?> stalled) throws IOException {
        Path out = Files.createTempDirectory(work, "local");
        Flow.parquetWriter(out).run(large).succeeded();
        assertThat(Flow.reader(out, "Output Format", "Parquet")
                        .run()
                        .succeeded()
                        .total("record.count"))
                .isEqualTo(100_000);
        assertThat(stalled).isNotDone();
    }

    private static void await(CountDownLatch stalled) throws InterruptedException {
        assertThat(stalled.await(1, TimeUnit.MINUTES)).isTrue();
    }

    @ParameterizedTest
    @ValueSource(strings = {"s3", "azure"})
    void aReadThatStalls(String store) throws IOException, InterruptedException {
        Path source = Duck.write(
                work.resolve(store + ".parquet"), "SELECT i, md5(i::VARCHAR) AS text FROM range(1500000) r(i)");
        withKeys(store, Flow.parquetWriter(folder(store, "read"))).run(source).succeeded();
        Flow reader = withKeys(store, Flow.reader(folder(store, "read"), "Columns", "text"));
        CountDownLatch stalled = stall(store, "GET [^?]*\\.parquet.*", 2);
        reader.runner.enqueue("");
        Future<?> running = trigger(reader);
        await(stalled);
        assertLocalWorkGoesOn(running);
        assertStops(reader, running);
    }

    @ParameterizedTest
    @CsvSource({
        "s3, PUT .*\\.staged.*",
        "s3, PUT [^?]*/part-.*",
        "s3, PUT .*/pending/.*json.*",
        "azure, PUT .*\\.staged.*"
    })
    void anUploadThatStallsLeavesEachRowOnceAfterTheNextStart(String store, String requests)
            throws IOException, InterruptedException {
        String folder = folder(store, "upload" + requests.length());
        Flow writer = withKeys(store, Flow.parquetWriter(folder));
        CountDownLatch stalled = stall(store, requests, 0);
        writer.runner.enqueue(large);
        Future<?> running = trigger(writer);
        await(stalled);
        assertLocalWorkGoesOn(running);
        assertStops(writer, running);
        answerAgain();
        writer.run().succeeded();
        assertThat(withKeys(store, Flow.reader(folder, "Columns", "i")).run().lines())
                .hasSize(100_000)
                .doesNotHaveDuplicates();
        // A manifest that was left as a draft could still be committed by a request that arrives late.
        assertThat(Stores.at(folder, accessOf(writer)).names("_fileset/staging"))
                .noneMatch(name -> name.endsWith(".manifest"));
    }

    @Test
    void aCompactionThatIsRetryingStops() throws InterruptedException {
        withKeys("s3", Flow.writer("s3://bucket/retries", "Max FlowFiles Per Commit", "1"))
                .run("{\"v\":1}", "{\"v\":2}")
                .succeeded();
        Flow compactor = withKeys("s3", new Flow(CompactParquetFileSet.class, "s3://bucket/retries"));
        CountDownLatch refused = new CountDownLatch(1);
        s3.refuse(request -> {
            if (request.startsWith("PUT")) {
                refused.countDown();
            }
            return refused.getCount() == 0;
        });
        compactor.runner.enqueue("");
        Future<?> running = trigger(compactor);
        await(refused);
        assertStops(compactor, running);
        answerAgain();
        assertThat(withKeys("s3", Flow.reader("s3://bucket/retries")).run().lines())
                .hasSize(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"hdfs", "thrift"})
    void aServerThatAcceptsAndNeverAnswers(String scheme) throws IOException {
        try (ServerSocket silent = new ServerSocket(0, 8, InetAddress.getLoopbackAddress())) {
            String url = scheme + "://127.0.0.1:" + silent.getLocalPort();
            Flow flow = scheme.equals("hdfs")
                    ? new Flow(DescribeParquetFileSet.class, url + "/t")
                    : Flow.reader(null, "Table", "db.t")
                            .service("Catalog", new HiveMetastoreCatalog(), "Metastore URIs", url);
            flow.runner.enqueue("");
            Future<?> running = trigger(flow);
            silent.setSoTimeout(60_000);
            try (Socket unused = silent.accept()) {
                assertStops(flow, running);
            }
        }
    }

    @Test
    void aWriterThatWaitsForMemoryStops() throws IOException {
        Path row = Duck.write(work.resolve("row.parquet"), "SELECT repeat('x', 30000000) AS text");
        Flow writer = Flow.parquetWriter(work.resolve("waiting"));
        try (MemoryBudget.Lease turn = MemoryBudgets.SHARED.encoding().holder().lease()) {
            turn.require(1L << 32);
            writer.runner.enqueue(row);
            Future<?> running = trigger(writer);
            assertThatThrownBy(() -> running.get(2, TimeUnit.SECONDS)).isInstanceOf(TimeoutException.class);
            assertThat(Flow.writer(work.resolve("small"))
                            .run("{\"v\":1}")
                            .succeeded()
                            .all("success"))
                    .hasSize(1);
            assertStops(writer, running);
        }
        assertThat(writer.run().succeeded().all("success")).hasSize(1);
    }

    /** The tests' heap is 1 GB, which buffers for all of them would pass. */
    @Test
    void manyLargeFilesTakeTheirNamesOnS3() throws IOException {
        Path source = Duck.write(
                work.resolve("named.parquet"),
                "SELECT i % 64 AS k, repeat('x', 8000) || i AS text FROM range(68000) r(i)",
                "COMPRESSION zstd",
                "ROW_GROUP_SIZE 2048");
        withKeys(
                        "s3",
                        Flow.parquetWriter(
                                "s3://bucket/named",
                                "Partition By",
                                "k",
                                "File",
                                "data.parquet",
                                "Compression",
                                "UNCOMPRESSED"))
                .run(source)
                .one("success")
                .assertAttributeEquals("fileset.files.written", "64");
        assertThat(withKeys(
                                "s3",
                                Flow.reader(
                                        "s3://bucket/named",
                                        "File Filter",
                                        "*/data.parquet",
                                        "Output Format",
                                        "Parquet"))
                        .run()
                        .total("record.count"))
                .isEqualTo(68_000);
    }
}
