package io.parquetfileset.sandbox;

import static io.parquetfileset.testing.Flow.json;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.parquetfileset.catalog.Catalog;
import io.parquetfileset.catalog.HiveMetastore;
import io.parquetfileset.catalog.MetastoreCatalog;
import io.parquetfileset.schema.Column;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.services.HiveMetastoreCatalog;
import io.parquetfileset.storage.Credentials;
import io.parquetfileset.storage.KerberosLogin;
import io.parquetfileset.testing.Duck;
import io.parquetfileset.testing.Flow;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.hadoop.shaded.javax.ws.rs.core.Variant;
import org.apache.nifi.csv.CSVReader;
import org.apache.nifi.reporting.InitializationException;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.transport.TSocket;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MetastoreIT extends CatalogContract {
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

    @Override
    Path warehouse() {
        return work.resolve("warehouse");
    }

    @Override
    Flow on(String table, Flow flow) {
        return flow.set("Table", table).service("Catalog", new HiveMetastoreCatalog(), "Metastore URIs", uris());
    }

    private static Table table(String name) throws TException {
        return metastore.get_table_req(new GetTableRequest("default", name)).getTable();
    }

    @Override
    Map<String, Map<String, String>> partitions(String table) throws TException {
        return metastore.get_partitions("default", table, (short) -1).stream()
                .collect(toMap(partition -> partition.getValues().getFirst(), Partition::getParameters));
    }

    @Override
    Map<String, String> parameters(String table) throws TException {
        return table(table).getParameters();
    }

    @Override
    String typeOfLastColumn(String table, String partition) throws TException {
        return (partition == null
                        ? table(table).getSd()
                        : metastore
                                .get_partition("default", table, List.of(partition))
                                .getSd())
                .getCols()
                .getLast()
                .getType();
    }

    @Override
    void copy(String model, String name, Variant variant) throws TException {
        Table table = table(model);
        table.setTableName(name);
        table.setTableType(variant.kind());
        table.setParameters(new HashMap<>(variant.parameters()));
        table.putToParameters("EXTERNAL", Boolean.toString(variant.kind().startsWith("EXTERNAL")));
        table.putToParameters("DO_NOT_UPDATE_STATS", "true");
        table.getSd().setInputFormat(variant.format());
        table.getSd().setNumBuckets(variant.bucketed() ? 4 : -1);
        table.getSd().setBucketCols(variant.bucketed() ? List.of("n") : List.of());
        metastore.create_table(table);
    }

    @Override
    void addPartition(String table, String value, String location, Map<String, String> parameters) throws TException {
        Partition partition = new Partition(
                List.of(value), "default", table, 0, 0, table(table).getSd(), new HashMap<>(parameters));
        partition.getSd().setLocation(location);
        partition.putToParameters("numFiles", "1");
        partition.putToParameters("totalSize", "1");
        partition.putToParameters("numFilesErasureCoded", "0");
        metastore.add_partition(partition);
    }

    @Override
    void dropPartition(String table, String value) throws TException {
        metastore.drop_partition("default", table, List.of(value), false);
    }

    @Test
    void aConnectionThatIsCutIsMadeAgain() throws IOException {
        create("cut");
        Flow reader = on("cut", Flow.reader(null)).run();
        relay.cutConnections();
        assertThat(reader.run().succeeded().lines()).hasSize(4);
    }

    /** The server notes in each new table who it acted as, and makes the table's folder as that user. */
    @Test
    void theMetastoreActsAsTheUserWhoWritesTheFiles() throws IOException, TException {
        create("owned");
        assertThat(parameters("owned")).containsEntry("made.as", System.getProperty("user.name"));
        Credentials.Kerberos nifi = new Credentials.Kerberos(
                new KerberosLogin("nifi@SANDBOX.TEST", realm.keytab().toString()), "hive/localhost@SANDBOX.TEST");
        for (int port : ports) {
            boolean plain = port == ports.getFirst();
            try (Catalog catalog = new MetastoreCatalog(
                    new HiveMetastore(List.of(URI.create("thrift://localhost:" + port)), plain ? null : nifi))) {
                Catalog.Registry asAlice = (Catalog.Registry) catalog.as("alice");
                asAlice.define(
                        asAlice.find("of" + port),
                        new StructType(List.of(new Column("n", ColumnType.INT64))),
                        List.of());
            }
            assertThat(parameters("of" + port)).containsEntry("made.as", "alice");
            assertThat(table("of" + port).getOwner()).isEqualTo("alice");
        }
    }

    @Test
    void hivesOwnReaderReadsEveryType() throws IOException {
        Path rows = Duck.write(work.resolve("types.parquet"), """
                SELECT true AS flag, -1::TINYINT AS i8, -2::SMALLINT AS i16, -3 AS i32, -4::BIGINT AS i64, 4000000000::UINTEGER AS u32,
                18446744073709551615::UBIGINT AS u64, 0.5::FLOAT AS f, 0.1::DOUBLE AS d, -1.25::DECIMAL(5,2) AS d5, 123456789012.345::DECIMAL(18,3) AS d18,
                -12345678901234567890.123456::DECIMAL(38,6) AS d38, DATE '2027-01-04' AS day, TIMESTAMPTZ '2027-01-04 10:00:00.123456Z' AS ts,
                'größe' AS text, 'ab'::BLOB AS bytes, '00112233-4455-6677-8899-aabbccddeeff'::UUID AS id, TIME '23:59:59' AS clock, NULL::INT AS nothing,
                [1.5::DECIMAL(4,1)] AS list, {a: 1, b: ['x']} AS nested, MAP {'k': 2} AS map, 'p' AS part FROM range(50)""");
        on("types", Flow.parquetWriter(null, "Create Table", "true", "Partition By", "part"))
                .run(rows)
                .succeeded();
        assertThat(servers.readWithHive(ports.getFirst(), "types")).hasSize(50).containsOnly(json("""
                {'flag':true,'i8':-1,'i16':-2,'i32':-3,'i64':-4,'u32':4000000000,'u64':18446744073709551615,'f':0.5,'d':0.1,'d5':-1.25,\
                'd18':123456789012.345,'d38':-12345678901234567890.123456,'day':'2027-01-04','ts':'2027-01-04 10:00:00.123456','text':'größe','bytes':ab,\
                'id':'00112233-4455-6677-8899-aabbccddeeff','clock':'23:59:59','nothing':null,'list':[1.5],'nested':{'a':1,'b':['x']},'map':{'k':2}}"""));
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
