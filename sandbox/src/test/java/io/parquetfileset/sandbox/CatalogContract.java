package io.parquetfileset.sandbox;

import static io.parquetfileset.testing.Flow.json;
import static io.parquetfileset.testing.Flow.jsons;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.parquetfileset.processors.CompactParquetFileSet;
import io.parquetfileset.processors.DescribeParquetFileSet;
import io.parquetfileset.processors.ListParquetFileSet;
import io.parquetfileset.schema.Json;
import io.parquetfileset.testing.DeltaLog;
import io.parquetfileset.testing.Duck;
import io.parquetfileset.testing.Flow;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.nifi.util.MockFlowFile;
import org.junit.jupiter.api.Test;

/** What holds for every catalog that keeps tables and their partitions. */
abstract class CatalogContract {
    static final String ROWS = json(
            "{'Name':'a','n':1,'City':'Milpitas'} {'Name':'b','n':2,'City':'San José'} {'Name':'c','n':3,'City':null} {'Name':'d','n':4,'City':''}");
    private static final String PARQUET = "MapredParquetInputFormat";
    private static final String ACCURATE = "COLUMN_STATS_ACCURATE";

    /** A table as another tool would have made it. */
    record Variant(String kind, String format, boolean bucketed, Map<String, String> parameters) {
        static Variant with(Map<String, String> parameters) {
            return new Variant("EXTERNAL_TABLE", PARQUET, false, parameters);
        }
    }

    abstract Path warehouse();

    abstract Flow on(String table, Flow flow);

    /** The parameters of each partition, by its value. */
    abstract Map<String, Map<String, String>> partitions(String table) throws Exception;

    abstract Map<String, String> parameters(String table) throws Exception;

    /** Of the table or, given its value, of a partition. */
    abstract String typeOfLastColumn(String table, String partition) throws Exception;

    /** Registers the files of {@code model} as another table, without partitions. */
    abstract void copy(String model, String table, Variant variant) throws Exception;

    abstract void addPartition(String table, String value, String location, Map<String, String> parameters)
            throws Exception;

    abstract void dropPartition(String table, String value) throws Exception;

    Flow create(String table) {
        return create(table, "City", ROWS);
    }

    Flow create(String table, String partitionBy, String rows) {
        Flow writer = on(table, Flow.writer(null, "Create Table", "true"));
        return (partitionBy == null ? writer : writer.set("Partition By", partitionBy))
                .run(rows)
                .succeeded();
    }

    List<String> read(String table, String... properties) {
        return on(table, Flow.reader(null, properties)).run().succeeded().lines();
    }

    @Test
    void aTableIsCreatedRegisteredDescribedReadAndExtended() throws Exception {
        create("default.people");
        assertThat(partitions("people")).hasSize(4).containsKeys("Milpitas", "San José", "__HIVE_DEFAULT_PARTITION__");
        JsonNode description = Json.MAPPER.readTree(
                on("people", new Flow(DescribeParquetFileSet.class, null, "Row Filter", "city = 'Milpitas'"))
                        .run()
                        .one("success")
                        .getContent());
        assertThat(description.at("/partitions/0/location").asText()).isEqualTo(warehouse() + "/people/city=Milpitas");
        assertThat(description.get("columns").findValuesAsText("name")).containsExactly("name", "n", "city");

        on("people", Flow.writer(null))
                .run(json("{'name':'e','n':5,'city':'Milpitas','tags':[{'x':1.5}]}"))
                .succeeded();
        assertThat(typeOfLastColumn("people", null))
                .isEqualTo(typeOfLastColumn("people", "San José"))
                .isEqualTo("array<struct<x:double>>");
        Flow reader = on("people", Flow.reader(null, "Row Filter", "city = 'Milpitas'"))
                .run();
        assertThat(reader.lines())
                .containsExactlyInAnyOrder(jsons(
                        "{'name':'a','n':1,'tags':null,'city':'Milpitas'}",
                        "{'name':'e','n':5,'tags':[{'x':1.5}],'city':'Milpitas'}"));
        assertThat(reader.total("fileset.files.read")).isEqualTo(2);
        assertThat(read("people", "Row Filter", "city IS NULL OR city = ''", "Columns", "n,city"))
                .containsExactlyInAnyOrder(jsons("{'n':3,'city':null}", "{'n':4,'city':''}"));
        assertThat(read("people", "Row Filter", "city < '2'", "Columns", "n")).containsExactly("{\"n\":4}");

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
    void aPartitionElsewhereIsReadInTheTablesTypesAndFailsOnlyTheFlowFileThatHasRowsForIt() throws Exception {
        create("moved");
        Path elsewhere = Duck.write(
                warehouse().resolveSibling("elsewhere/000000_0"), "SELECT 'z'::BLOB AS NAME, 9::SMALLINT AS n");
        addPartition("moved", "Oslo", "file:" + elsewhere.getParent(), Map.of());
        Duck.write(warehouse().resolve("moved/city=Unregistered/a.parquet"), "SELECT 9 AS n");
        assertThat(read("moved", "Row Filter", "n = 9")).containsExactly(json("{'name':'z','n':9,'city':'Oslo'}"));
        MockFlowFile unit =
                on("moved", new Flow(ListParquetFileSet.class, null)).run().one("success");
        assertThat(on("moved", Flow.reader(null)).run(unit).succeeded().lines()).hasSize(5);

        Flow writer = on("moved", Flow.writer(null))
                .run(
                        json("{'n':10,'city':'Bern'}"),
                        json("{'n':11,'city':'Bern'} {'n':12,'city':'Oslo'}"),
                        json("{'n':13,'city':'Rome'}"));
        assertThat(writer.one("failure").getAttribute("fileset.error")).contains("outside its usual folder");
        assertThat(read("moved", "Row Filter", "n > 9", "Columns", "n")).containsExactly(jsons("{'n':10}", "{'n':13}"));
    }

    @Test
    void aTablesRowsAreUpsertedDeletedAndRetyped() throws Exception {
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
        assertThat(partitions("changed")).containsOnlyKeys("Bern", "Milpitas", "San José");
        assertThat(typeOfLastColumn("changed", null))
                .isEqualTo(typeOfLastColumn("changed", "Bern"))
                .isEqualTo("string");
        assertThat(read("changed"))
                .containsExactly(jsons("{'name':'x','n':'1','city':'Bern'}", "{'name':'y','n':'5','city':'San José'}"));
    }

    @Test
    void aRetryRegistersWhatACrashLeftUnregistered() throws Exception {
        MockFlowFile written = create("crashed").one("success");
        dropPartition("crashed", "Milpitas");
        on("crashed", Flow.writer(null, "Partition By", "City")).run(written).succeeded();
        assertThat(partitions("crashed")).containsKey("Milpitas");
        assertThat(read("crashed")).hasSize(4);
    }

    @Test
    void morePartitionsThanABatchAreAddedChangedAndDropped() throws Exception {
        create(
                "many",
                "k",
                IntStream.range(0, 130)
                        .mapToObj(k -> json("{'v':1,'k':" + k + "}"))
                        .collect(joining()));
        on("many", Flow.writer(null)).run(json("{'v':1,'w':true,'k':null}")).succeeded();
        assertThat(typeOfLastColumn("many", "129")).isEqualTo("boolean");
        assertThat(read("many", "Row Filter", "k BETWEEN 9 AND 100")).hasSize(92);
        on("many", Flow.deleter(null, "k < 60")).run().one("success");
        assertThat(partitions("many")).hasSize(71);
    }

    @Test
    void statisticsAreNoLongerCalledAccurateWhereRowsHaveChanged() throws Exception {
        Map<String, String> accurate = Map.of(ACCURATE, json("{'BASIC_STATS':'true'}"), "numRows", "1");
        create(
                "counted",
                "k",
                json(
                        "{'n':1,'k':'appended'} {'n':2,'k':'deleted'} {'n':3,'k':'deleted'} {'n':4,'k':'left'} {'n':5,'k':'same'}"));
        for (String value : partitions("counted").keySet()) {
            dropPartition("counted", value);
            addPartition("counted", value, "file:" + warehouse().resolve("counted/k=" + value), accurate);
        }
        on("counted", Flow.writer(null)).run(json("{'n':6,'k':'appended'}")).succeeded();
        on("counted", Flow.deleter(null, "n = 2")).run().one("success");
        on("counted", Flow.upserter(null, "n")).run(json("{'n':4,'k':'new'}")).succeeded();
        partitions("counted")
                .forEach((value, parameters) ->
                        assertThat(parameters.containsKey(ACCURATE)).as(value).isEqualTo(value.equals("same")));

        create("flat", null, ROWS);
        for (Flow change : List.of(Flow.writer(null), Flow.deleter(null, "n = 1"))) {
            String table = "flat"
                    + change.runner.getProcessor().getClass().getSimpleName().length();
            copy("flat", table, Variant.with(accurate));
            assertThat(parameters(table)).containsKey(ACCURATE);
            on(table, change).run(ROWS).succeeded();
            assertThat(parameters(table)).doesNotContainKey(ACCURATE);
        }
    }

    @Test
    void sparksOwnCopyOfTheSchemaGainsNewColumns() throws Exception {
        create("forspark", "k", json("{'n':1,'k':'a'}"));
        String n = "{'name':'N','type':'long','nullable':true,'metadata':{'comment':'kept'}}";
        String k = "{'name':'K','type':'string','nullable':true,'metadata':{}}";
        copy(
                "forspark",
                "spark",
                Variant.with(
                        Map.of("spark.sql.sources.schema", json("{'type':'struct','fields':[" + n + "," + k + "]}"))));
        on("spark", Flow.writer(null)).run(json("{'n':2,'l':[1],'k':'a'}")).succeeded();
        assertThat(parameters("spark"))
                .doesNotContainKey("spark.sql.sources.schema")
                .containsEntry("spark.sql.sources.schema.numParts", "1");
        assertThat(Json.MAPPER.readTree(parameters("spark").get("spark.sql.sources.schema.part.0")))
                .isEqualTo(Json.MAPPER.readTree(json("{'type':'struct','fields':[" + n
                        + ",{'name':'l','type':{'type':'array','elementType':'long','containsNull':true},'nullable':true,'metadata':{}},"
                        + k + "]}")));
    }

    @Test
    void aBucketedTableIsReadButNotChanged() throws Exception {
        create("unbucketed", null, ROWS);
        copy("unbucketed", "bucketed", new Variant("EXTERNAL_TABLE", PARQUET, true, Map.of()));
        for (Flow change :
                List.of(Flow.writer(null), Flow.deleter(null, "n = 1"), new Flow(CompactParquetFileSet.class, null))) {
            assertThat(on("bucketed", change).run(ROWS).error()).contains("is bucketed");
        }
        assertThat(read("bucketed")).hasSize(4);
    }

    @Test
    void filesAreWrittenAsOldHiveAndImpalaNeedThem() {
        on("old", Flow.textWriter(null, "Create Table", "true", "Column Types", "d DECIMAL(5,2)"))
                .run("d,s\n" + "1.5,a\n".repeat(100))
                .succeeded();
        assertThat(Duck.query("SELECT type || ' ' || contains(encodings, 'PLAIN_DICTIONARY') FROM parquet_metadata('"
                        + warehouse() + "/old/*.parquet')"))
                .containsExactly("FIXED_LEN_BYTE_ARRAY true", "BYTE_ARRAY true");
    }

    @Test
    void aDeltaTableIsReadByItsLogAndNotChanged() throws Exception {
        create("fordelta");
        DeltaLog log = DeltaLog.ofCities(warehouse().resolve("fordelta"));
        log.commit(log.add("Bern", 1, 1, true));
        copy("fordelta", "delta", Variant.with(Map.of("spark.sql.sources.provider", "delta")));
        assertThat(read("delta")).containsExactly(json("{'id':1,'city':'Bern'}"));
        assertThat(on("delta", Flow.writer(null)).run(ROWS).error()).contains("can only be read");
    }

    @Test
    void anIcebergTableIsReadFromTheMetadataThatTheCatalogNames() throws Exception {
        create("foriceberg");
        org.apache.iceberg.Schema schema =
                new org.apache.iceberg.Schema(org.apache.iceberg.types.Types.NestedField.optional(
                        1, "n", org.apache.iceberg.types.Types.LongType.get()));
        Path file = Duck.write(warehouse().resolve("foriceberg/data/a.parquet"), "SELECT 7 AS n", "FIELD_IDS {n: 1}");
        org.apache.iceberg.Table table = new org.apache.iceberg.hadoop.HadoopTables()
                .create(schema, "file:" + file.getParent().getParent());
        table.newAppend()
                .appendFile(org.apache.iceberg.DataFiles.builder(table.spec())
                        .withPath("file:" + file)
                        .withFileSizeInBytes(Files.size(file))
                        .withRecordCount(1)
                        .build())
                .commit();
        table.newDelete().deleteFile("file:" + file).commit();
        copy(
                "foriceberg",
                "iceberg",
                Variant.with(Map.of(
                        "table_type",
                        "ICEBERG",
                        "metadata_location",
                        table.location() + "/metadata/v2.metadata.json")));
        assertThat(read("iceberg")).containsExactly(json("{'n':7}"));
    }

    @Test
    void otherKindsOfTableAreRefused() throws Exception {
        create("model");
        Map<String, Variant> kinds = Map.of(
                "view", new Variant("VIRTUAL_VIEW", PARQUET, false, Map.of()),
                "managed by HUDI", Variant.with(Map.of("table_type", "HUDI")),
                "Orc", new Variant("EXTERNAL_TABLE", "OrcInputFormat", false, Map.of()),
                "does not keep its partitions", Variant.with(Map.of("projection.enabled", "true")),
                "transactional",
                        new Variant(
                                "MANAGED_TABLE",
                                PARQUET,
                                false,
                                Map.of("transactional", "true", "transactional_properties", "insert_only")));
        for (Map.Entry<String, Variant> kind : kinds.entrySet()) {
            String table = "t" + kind.getKey().length();
            copy("model", table, kind.getValue());
            assertThat(on(table, Flow.reader(null)).run().error()).contains(kind.getKey());
        }
        assertThat(on("absent", Flow.reader(null)).run().error()).contains("Table [absent] does not exist");
        assertThat(on("absent.t", Flow.writer(null, "Create Table", "true"))
                        .run("{}")
                        .error())
                .contains("nor does its database");
    }
}
