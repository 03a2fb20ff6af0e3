package io.parquetfileset.sandbox;

import static io.parquetfileset.testing.Flow.json;
import static io.parquetfileset.testing.Flow.jsons;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.parquetfileset.processors.CompactParquetFileSet;
import io.parquetfileset.processors.DescribeParquetFileSet;
import io.parquetfileset.processors.ListParquetFileSet;
import io.parquetfileset.schema.Json;
import io.parquetfileset.services.HiveMetastoreCatalog;
import io.parquetfileset.testing.Duck;
import io.parquetfileset.testing.Flow;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.nifi.csv.CSVReader;
import org.apache.nifi.reporting.InitializationException;
import org.apache.nifi.util.MockFlowFile;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.transport.TSocket;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MetastoreIT {
    private static final String ROWS = json(
            "{'Name':'a','n':1,'City':'Milpitas'} {'Name':'b','n':2,'City':'San José'} {'Name':'c','n':3,'City':null} {'Name':'d','n':4,'City':''}");
    private static Path work;
    private static Servers servers;
    private static Servers.Hdfs realm;
    private static List<Integer> ports;
    private static Relay relay;
    private static ThriftHiveMetastore.Client metastore;

    @BeforeAll
    static void start() throws IOException, TException {
        work = Checks.work("metastore");
        servers = new Servers(work);
        realm = servers.hdfs(true);
        System.setProperty("java.security.krb5.conf", realm.krb5().toString());
        ports = servers.metastore(work.resolve("warehouse"), realm);
        relay = new Relay(ports.getFirst());
        TSocket socket = new TSocket("127.0.0.1", ports.getFirst());
        socket.open();
        metastore = new ThriftHiveMetastore.Client(new TBinaryProtocol(socket));
    }

    @AfterAll
    static void stop() throws IOException {
        relay.close();
        servers.close();
    }

    private static String uris() {
        return "thrift://127.0.0.1:" + relay.port();
    }

    private static Flow on(String table, Flow flow) {
        return flow.set("Table", table).service("Catalog", new HiveMetastoreCatalog(), "Metastore URIs", uris());
    }

    private static Flow create(String table) {
        return on(table, Flow.writer(null, "Create Table", "true", "Partition By", "City"))
                .run(ROWS)
                .succeeded();
    }

    private static List<String> partitions(String table) throws TException {
        return metastore.get_partition_names("default", table, (short) -1);
    }

    @Test
    void aTableIsCreatedRegisteredDescribedReadAndExtended() throws IOException, TException {
        create("default.people");
        assertThat(partitions("people"))
                .hasSize(4)
                .contains("city=Milpitas", "city=San José", "city=__HIVE_DEFAULT_PARTITION__");
        JsonNode description = Json.MAPPER.readTree(
                on("people", new Flow(DescribeParquetFileSet.class, null, "Row Filter", "city = 'Milpitas'"))
                        .run()
                        .one("success")
                        .getContent());
        assertThat(description.at("/partitions/0/location").asText())
                .isEqualTo(work + "/warehouse/people/city=Milpitas");
        assertThat(description.get("columns").findValuesAsText("name")).containsExactly("name", "n", "city");
        on("people", Flow.writer(null))
                .run(json("{'name':'e','n':5,'city':'Milpitas','tags':[{'x':1.5}]}"))
                .succeeded();
        assertThat(metastore.get_fields("default", "people").getLast().getType())
                .isEqualTo("array<struct<x:double>>");
        Flow reader = on("people", Flow.reader(null, "Row Filter", "city = 'Milpitas'"))
                .run();
        assertThat(reader.lines())
                .containsExactlyInAnyOrder(jsons(
                        "{'name':'a','n':1,'tags':null,'city':'Milpitas'}",
                        "{'name':'e','n':5,'tags':[{'x':1.5}],'city':'Milpitas'}"));
        assertThat(reader.total("fileset.files.read")).isEqualTo(2);
        relay.cutConnections();
        assertThat(reader.set("Row Filter", "city IS NULL OR city = ''", "Columns", "n,city")
                        .run()
                        .lines())
                .containsExactlyInAnyOrder(jsons("{'n':3,'city':null}", "{'n':4,'city':''}"));
        on("people", new Flow(CompactParquetFileSet.class, null))
                .run()
                .one("success")
                .assertAttributeEquals("fileset.files.read", "2");
        assertThat(on("people", Flow.writer(null, "Partition By", "n"))
                        .run(ROWS)
                        .error())
                .contains("is partitioned by [city]");
    }

    @Test
    void aPartitionElsewhereIsReadInTheTablesTypesButNotWrittenTo() throws IOException, TException {
        create("moved");
        Partition partition = metastore
                .get_partitions_by_names("default", "moved", List.of("city=Milpitas"))
                .getFirst();
        partition.setValues(List.of("Oslo"));
        partition
                .getSd()
                .setLocation("file:"
                        + Duck.write(work.resolve("elsewhere/000000_0"), "SELECT 'z'::BLOB AS NAME, 9::SMALLINT AS n")
                                .getParent());
        metastore.add_partition(partition);
        Duck.write(work.resolve("warehouse/moved/city=Unregistered/a.parquet"), "SELECT 9 AS n");
        assertThat(on("moved", Flow.reader(null, "Row Filter", "n = 9")).run().lines())
                .containsExactly(json("{'name':'z','n':9,'city':'Oslo'}"));
        MockFlowFile unit =
                on("moved", new Flow(ListParquetFileSet.class, null)).run().one("success");
        assertThat(on("moved", Flow.reader(null)).run(unit).succeeded().lines()).hasSize(5);
        assertThat(on("moved", Flow.writer(null))
                        .run(json("{'n':1,'city':'Oslo'}"))
                        .error())
                .contains("outside its usual folder");
    }

    @Test
    void aTablesRowsAreUpsertedDeletedAndRetyped() throws TException {
        create("changed");
        on("changed", Flow.upserter(null, "n"))
                .run(json("{'name':'x','n':1,'city':'Bern'} {'name':'y','n':5,'city':'San José'}"))
                .succeeded();
        on("changed", Flow.deleter(null, "n IN (2, 3, 4)"))
                .run()
                .one("success")
                .assertAttributeEquals("record.count", "3");
        on("changed", new Flow(CompactParquetFileSet.class, null, "Column Types", "n STRING"))
                .run()
                .one("success");

        assertThat(partitions("changed")).containsExactly("city=Bern", "city=Milpitas", "city=San José");
        assertThat(metastore.get_fields("default", "changed").getLast().getType())
                .isEqualTo("string");
        assertThat(on("changed", Flow.reader(null)).run().lines())
                .containsExactly(jsons("{'name':'x','n':'1','city':'Bern'}", "{'name':'y','n':'5','city':'San José'}"));
    }

    @Test
    void aRetryRegistersWhatACrashLeftUnregistered() throws TException {
        MockFlowFile written = create("crashed").one("success");
        metastore.drop_partition("default", "crashed", List.of("Milpitas"), false);
        on("crashed", Flow.writer(null, "Partition By", "City")).run(written).succeeded();
        assertThat(partitions("crashed")).contains("city=Milpitas");
        assertThat(on("crashed", Flow.reader(null)).run().lines()).hasSize(4);
    }

    @Test
    void aCsvReaderTakesATablesSchemaByName(@TempDir Path folder) throws InitializationException {
        create("named");
        Flow flow = Flow.writer(folder);
        HiveMetastoreCatalog registry = new HiveMetastoreCatalog();
        flow.runner.addControllerService("registry", registry, Map.of("Metastore URIs", uris()));
        flow.runner.enableControllerService(registry);
        flow.service(
                        "Record Reader",
                        new CSVReader(),
                        "schema-access-strategy",
                        "schema-name",
                        "schema-registry",
                        "registry",
                        "schema-name",
                        "default.named")
                .run("007,42,Rome\n")
                .succeeded();
        assertThat(Flow.read(folder)).containsExactly(json("{'name':'007','n':42,'city':'Rome'}"));
    }

    @Test
    void otherKindsOfTableAreRefused() throws TException {
        create("model");
        Map<String, Consumer<Table>> kinds = Map.of(
                "view",
                table -> table.setTableType("VIRTUAL_VIEW"),
                "ICEBERG",
                table -> table.putToParameters("table_type", "ICEBERG"),
                "Orc",
                table -> table.getSd().setInputFormat("OrcInputFormat"),
                "transactional",
                table -> {
                    table.setTableType("MANAGED_TABLE");
                    table.setParameters(Map.of("transactional", "true", "transactional_properties", "insert_only"));
                });
        for (Map.Entry<String, Consumer<Table>> kind : kinds.entrySet()) {
            Table table = metastore
                    .get_table_req(new GetTableRequest("default", "model"))
                    .getTable();
            table.setTableName("t" + kind.getKey().length());
            kind.getValue().accept(table);
            metastore.create_table(table);
            assertThat(on(table.getTableName(), Flow.reader(null)).run().error())
                    .contains(kind.getKey());
        }
        assertThat(on("absent", Flow.reader(null)).run().error()).contains("Table [absent] does not exist");
        assertThat(on("absent.t", Flow.writer(null, "Create Table", "true"))
                        .run("{}")
                        .error())
                .contains("nor does its database");
    }

    @Test
    void theNextUriIsTriedAndKerberosWorks() throws IOException {
        create("secured");
        String closed = "thrift://127.0.0.1:" + Project.freePort();
        assertThat(Flow.reader(null, "Table", "secured")
                        .service("Catalog", new HiveMetastoreCatalog(), "Metastore URIs", closed)
                        .run()
                        .error())
                .contains("No metastore answers", "Connection refused");
        Map<String, String> properties = new HashMap<>(realm.credentials());
        properties.putAll(Map.of(
                "Metastore URIs",
                closed + ", thrift://localhost:" + ports.getLast(),
                "Service Principal",
                "hive/localhost@SANDBOX.TEST"));
        assertThat(Flow.reader(null, "Table", "secured")
                        .service("Catalog", new HiveMetastoreCatalog(), properties)
                        .run()
                        .succeeded()
                        .lines())
                .hasSize(4);
    }
}
