package io.parquetfileset.sandbox;

import static io.parquetfileset.testing.Flow.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.parquetfileset.processors.CompactParquetFileSet;
import io.parquetfileset.processors.ListParquetFileSet;
import io.parquetfileset.schema.Json;
import io.parquetfileset.services.AzureBlobCredentials;
import io.parquetfileset.services.CredentialsService;
import io.parquetfileset.services.KerberosStorageCredentials;
import io.parquetfileset.services.S3StorageCredentials;
import io.parquetfileset.storage.Access;
import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.RangeReader;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.storage.Stores;
import io.parquetfileset.tasks.Workers;
import io.parquetfileset.testing.DeltaLog;
import io.parquetfileset.testing.Flow;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.nifi.util.MockFlowFile;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** One set of promises, kept by every store. Simple HDFS is used before Kerberos is, and again after. */
@ParameterizedClass
@ValueSource(
        strings = {
            "local",
            "hdfs",
            "kerberos hdfs",
            "kerberos webhdfs",
            "webhdfs",
            "s3",
            "wasb key",
            "wasb sas",
            "abfs key",
            "abfs sas"
        })
class StorageContractIT {
    private record Store(String url, Supplier<CredentialsService> service, Map<String, String> properties) {}

    private static final Map<String, Store> STORES = new HashMap<>();
    private static Servers servers;

    @org.junit.jupiter.params.Parameter
    String kind;

    private String directory;
    private Storage storage;

    @BeforeAll
    static void start() throws IOException {
        Path work = Checks.work("contract");
        servers = new Servers(work);
        Servers.Hdfs simple = servers.hdfs(false);
        Servers.Hdfs secure = servers.hdfs(true);
        System.setProperty("java.security.krb5.conf", secure.krb5().toString());
        String azure = servers.azurite();
        STORES.putAll(Map.of(
                "local",
                new Store(work.toString(), null, null),
                "hdfs",
                new Store(simple.url(), null, null),
                "webhdfs",
                new Store(simple.webUrl(), null, null),
                "kerberos hdfs",
                new Store(secure.url(), KerberosStorageCredentials::new, secure.credentials()),
                "kerberos webhdfs",
                new Store(secure.webUrl(), KerberosStorageCredentials::new, secure.credentials()),
                "s3",
                new Store("s3a://bucket", S3StorageCredentials::new, Servers.s3Credentials(servers.s3()))));
        for (String scheme : List.of("wasb", "abfs")) {
            STORES.put(
                    scheme + " key",
                    new Store(
                            scheme + "://" + azure,
                            AzureBlobCredentials::new,
                            Map.of("Account Name", Servers.AZURE_ACCOUNT, "Account Key", Servers.AZURE_KEY)));
            STORES.put(
                    scheme + " sas",
                    new Store(
                            scheme + "://" + azure,
                            AzureBlobCredentials::new,
                            Map.of("Account Name", Servers.AZURE_ACCOUNT, "SAS Token", "?" + Servers.azureSas())));
        }
    }

    @AfterAll
    static void stop() {
        servers.close();
    }

    @BeforeEach
    void open() {
        Store store = STORES.get(kind);
        directory = store.url() + "/" + UUID.randomUUID();
        CredentialsService service =
                store.service() == null ? null : store.service().get();
        if (service != null) {
            Flow.reader(directory).service("Storage Credentials", service, store.properties());
        }
        storage = Stores.at(directory, service == null ? Access.NONE : service.access());
    }

    private Flow connected(Flow flow) {
        Store store = STORES.get(kind);
        return store.service() == null
                ? flow
                : flow.service("Storage Credentials", store.service().get(), store.properties());
    }

    private List<String> read(String... properties) {
        return connected(Flow.reader(directory, properties)).run().succeeded().lines();
    }

    @Test
    void listsReadsRangesAndPublishes() throws IOException {
        assertThat(storage.stat("")).isNull();
        byte[] content = new byte[9 << 20];
        new Random(1).nextBytes(content);
        try (OutputStream out = storage.create("staged/large")) {
            out.write(content);
        }
        storage.move("staged/large", "a/b/large");
        Entry file = storage.stat("a/b/large");
        assertThat(storage.listIfPresent("a/b")).containsExactly(file);
        assertThat(storage.listIfPresent("staged")).isEmpty();
        assertThat(storage.stat("a").folder()).isTrue();
        byte[] range = new byte[100];
        try (RangeReader reader = storage.open(file)) {
            reader.read(content.length - 100, range, 0, 100);
        }
        assertThat(range).isEqualTo(Arrays.copyOfRange(content, content.length - 100, content.length));
        storage.delete("a/b/large");
        storage.delete("a/b/large");
        assertThat(storage.readText(file)).isNull();
        storage.writeText("a/b/large", "another file by now");
        assertThatThrownBy(() -> storage.readText(new Entry("a/b/large", false, 5, 0)))
                .hasMessageContaining("changed after it was listed");
        Entry listed = storage.listIfPresent("a/b").getFirst();
        storage.writeText("a/b/large", "and a longer one after that");
        assertThatThrownBy(() -> storage.readText(listed)).hasMessageContaining("changed after it was listed");
    }

    @Test
    void aTakenNameIsNeverReplaced() throws IOException {
        for (String text : List.of("first", "second")) {
            storage.writeText(text, text);
            assertThat(storage.moveIfAbsent(text, "x/name")).isEqualTo(text.equals("first"));
        }
        assertThat(storage.readText(storage.stat("x/name"))).isEqualTo("first");
        assertThat(storage.stat("second")).isNotNull();
    }

    @Test
    void aLoadAndACompactionReachAScheduledReaderOnce() {
        Flow reader = connected(Flow.reader(directory, "Columns", "v"));
        Flow appender = connected(Flow.writer(directory, "Partition By", "k"));
        Flow loader = connected(Flow.writer(
                directory,
                "Partition By",
                "k",
                "Write Mode",
                "Overwrite Partitions",
                "Load Identifier",
                "a",
                "Load Size",
                "2"));
        appender.run(json("{'v':1,'k':1} {'v':2,'k':2}")).succeeded();
        loader.run(json("{'v':3,'k':2}")).succeeded();
        assertThat(reader.tick().lines()).containsExactly(json("{'v':1}"), json("{'v':2}"));
        loader.run(json("{'v':4,'k':2}")).succeeded();
        appender.run(json("{'v':5,'k':1}")).succeeded();
        connected(new Flow(CompactParquetFileSet.class, directory))
                .run()
                .one("success")
                .assertAttributeEquals("fileset.files.read", "4");
        assertThat(reader.tick().succeeded().lines())
                .containsExactlyInAnyOrder(json("{'v':3}"), json("{'v':4}"), json("{'v':5}"));
        assertThat(reader.tick().lines()).isEmpty();
        assertThat(read()).hasSize(4).doesNotHaveDuplicates().doesNotContain(json("{'v':2,'k':2}"));
    }

    @Test
    void rowsAreUpsertedDeletedAndRetypedBesideQueuedWorkUnits() throws IOException {
        Flow upserter = connected(Flow.upserter(directory, "id", "Partition By", "k", "File", "data.parquet"));
        upserter.run("id,v,k\n1,1,1\n2,2,1\n3,3,2\n4,4,3\n").succeeded();
        MockFlowFile unit =
                connected(new Flow(ListParquetFileSet.class, directory)).run().one("success");
        upserter.run("id,v,k\n4,5,1\n").succeeded();

        connected(Flow.deleter(directory, "id IN (2, 3)"))
                .run()
                .one("success")
                .assertAttributeEquals("record.count", "2");
        connected(new Flow(CompactParquetFileSet.class, directory, "Column Types", "v STRING"))
                .run()
                .one("success");

        assertThat(connected(Flow.reader(directory)).run(unit).succeeded().lines())
                .containsExactly(json("{'id':1,'v':1,'k':1}"), json("{'id':4,'v':4,'k':3}"));
        assertThat(read()).containsExactlyInAnyOrder(json("{'id':1,'v':'1','k':1}"), json("{'id':4,'v':'5','k':1}"));
        assertThat(storage.names("")).doesNotContain("k=2");
    }

    @Test
    void listsMoreThanAThousandEntries() throws IOException {
        List<String> names = IntStream.range(0, 1010).mapToObj(i -> "f" + i).toList();
        Workers.forEach(names, 8, name -> storage.writeText(name, ""));
        assertThat(storage.listIfPresent("").stream().map(Entry::path)).containsExactlyInAnyOrderElementsOf(names);
    }

    @Test
    void foldersOfAnyDepthAreReadWhole() throws IOException {
        List<String> rows = IntStream.range(0, 24)
                .mapToObj(i -> json("{'v':%d,'a':%d,'b':%d}".formatted(i, i / 2, i % 2)))
                .toList();
        connected(Flow.writer(directory, "Partition By", "a, b"))
                .run(String.join("", rows))
                .succeeded();
        assertThat(read()).containsExactlyInAnyOrderElementsOf(rows);
        assertThat(read("Row Filter", "a IN (1, 2, 3, 10)")).hasSize(8).contains(rows.get(21));
    }

    @Test
    void awkwardNamesComeBackAndOverwriteReplacesOnePartition() {
        List<String> rows = Stream.of("a b", "a+b", "100%", "größe", "x/y:z", "q?#&=", "*[1]", "Acme Inc.")
                .map(key -> json("{'v':1,'k':'" + key + "'}"))
                .toList();
        connected(Flow.writer(directory, "Partition By", "k", "File", "data.parquet"))
                .run(String.join("", rows))
                .succeeded();
        assertThat(read()).containsExactlyInAnyOrderElementsOf(rows);
        connected(Flow.writer(
                        directory,
                        "Partition By",
                        "k",
                        "File",
                        "data.parquet",
                        "Write Mode",
                        "Overwrite Partitions",
                        "Load Identifier",
                        "a"))
                .run(json("{'v':2,'k':'a+b'}"))
                .succeeded();
        assertThat(read("Row Filter", "k LIKE 'a%'"))
                .containsExactlyInAnyOrder(json("{'v':2,'k':'a+b'}"), rows.getFirst());
    }

    @Test
    void aPartitionOfADeltaTableIsRefusedAndVerifyLeavesNothing() throws IOException {
        assertThat(connected(Flow.writer(directory + "/plain")).verify())
                .hasSize(3)
                .allMatch(step -> step.startsWith("SUCCESSFUL"));
        assertThat(storage.listIfPresent("plain")).isEmpty();
        storage.writeText("delta/_delta_log/0.json", "{}");
        storage.writeText("delta/day=1/a.parquet", "PAR1");
        assertThat(connected(Flow.reader(directory + "/delta/day=1")).run().error())
                .contains("Delta table");
    }

    @Test
    void aCopyOfADeltaTableIsReadWhereAPlainFolderHasJustBeen(@TempDir Path local) throws IOException {
        connected(Flow.writer(directory + "/table")).run(json("{'id':0}")).succeeded();
        assertThat(connected(Flow.reader(directory + "/table")).run().lines()).hasSize(1);
        DeltaLog log = DeltaLog.ofCities(local);
        log.commit(log.add("San José", 1, 1, true));
        for (String path : List.of(
                "city=San José/1-1.parquet",
                "_delta_log/" + log.entry(0).getFileName(),
                "_delta_log/" + log.entry(1).getFileName())) {
            try (OutputStream out = storage.create("table/" + path)) {
                Files.copy(local.resolve(path), out);
            }
        }
        assertThat(connected(Flow.reader(directory + "/table"))
                        .run()
                        .succeeded()
                        .lines())
                .containsExactly(json("{'id':1,'city':'San José'}"));
    }

    @Test
    void aRetryAfterACrashLeavesEachRowOnce() throws IOException {
        byte[] rows = json("{'v':1,'k':1} {'v':2,'k':2}").getBytes(UTF_8);
        Map<String, String> identity = connected(Flow.writer(directory, "Partition By", "k"))
                .run(rows, Map.of())
                .one("success")
                .getAttributes();
        // Takes the folder back to the middle of that commit: its manifest pending, and one file still staged.
        Entry manifest = storage.listIfPresent("_fileset/done").getFirst();
        JsonNode move = Json.MAPPER.readTree(storage.readText(manifest)).at("/moves/0");
        storage.move(manifest.path(), "_fileset/pending/" + manifest.name().replaceFirst("\\d+-", ""));
        storage.move(move.get("unique").asText(), move.get("staged").asText());
        assertThat(read()).hasSize(1);
        connected(Flow.writer(directory, "Partition By", "k"))
                .run(rows, identity)
                .one("success")
                .assertAttributeEquals("record.count", "2");
        assertThat(read()).containsExactly(json("{'v':1,'k':1}"), json("{'v':2,'k':2}"));
    }
}
