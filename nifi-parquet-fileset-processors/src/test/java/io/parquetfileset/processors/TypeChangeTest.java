package io.parquetfileset.processors;

import static org.assertj.core.api.Assertions.assertThat;

import io.parquetfileset.testing.Duck;
import io.parquetfileset.testing.Flow;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TypeChangeTest {
    @TempDir
    Path folder;

    private Flow append(String rows, String... properties) {
        return Flow.textWriter(folder, "Partition By", "k").set(properties).run("k,zip,amount,sold\n" + rows);
    }

    private Flow retype(String types) {
        return new Flow(CompactParquetFileSet.class, folder, "Column Types", types).run();
    }

    private List<String> types() {
        return Duck.query("SELECT DISTINCT name || ' ' || duckdb_type FROM parquet_schema('" + folder
                + "/**/*.parquet') WHERE type IS NOT NULL ORDER BY 1");
    }

    @Test
    void theWritersMessageLeadsToTheWayOut() {
        append("1,1234,5,01.02.2027\n2,99,7,\n", "Column Types", "sold STRING").succeeded();
        assertThat(append("1,AB1,1.25,\n").error()).contains("Column Types on CompactParquetFileSet");

        retype("ZIP STRING, amount DECIMAL(12,2), sold DATE 'dd.MM.yyyy'")
                .one("success")
                .assertAttributeEquals("record.count", "2");
        append("3,AB1,1.25,2027-03-04\n").succeeded();

        assertThat(types()).containsExactly("amount DECIMAL(12,2)", "sold DATE", "zip VARCHAR");
        assertThat(Flow.read(folder, "Output Format", "CSV"))
                .containsExactly("zip,amount,sold,k", "1234,5.00,2027-02-01,1", "99,7.00,,2", "AB1,1.25,2027-03-04,3");
        retype("zip STRING").one("success").assertAttributeEquals("record.count", "0");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            zip INT8           | column [zip]: value [1234] does not fit INT8
            amount INT64       | value [1.5] does not fit
            sold INT64         | value [007] does not fit
            zap STRING         | [zap] in Column Types does not exist
            k DECIMAL(5,2)     | names of folders
            """)
    void whatWouldNotFitChangesNothing(String types, String message) throws IOException {
        append("1,12,5,007\n2,1234,1.5,7\n").succeeded();
        List<String> before = Flow.files(folder);
        assertThat(retype(types.startsWith("sold") ? types : "sold BINARY, " + types)
                        .error())
                .contains(message);
        assertThat(Flow.files(folder)).isEqualTo(before);
        append("1,4321,2.5,c\n").succeeded();
        assertThat(types()).containsExactly("amount DOUBLE", "sold VARCHAR", "zip BIGINT");
    }

    @Test
    void timesAreConvertedOnlyInTheZoneOfTheirFolders() {
        append("1,1,1,2027-01-01T23:30:00Z\n", "Partition By", "d={sold:yyyy-MM-dd}", "Time Zone", "Europe/Berlin")
                .succeeded();
        Flow flow = retype("sold TIMESTAMP_NTZ");
        assertThat(flow.error()).contains("Set it to Europe/Berlin");
        flow.set("Time Zone", "Europe/Berlin").run().succeeded();
        assertThat(Flow.read(folder, "Columns", "sold,d", "Output Format", "CSV"))
                .contains("2027-01-02T00:30:00,2027-01-02");
    }

    @Test
    void writersConvertAsTheChangeDidAtEveryDepth(@TempDir Path inbox) throws IOException {
        Path rows = Duck.write(
                inbox.resolve("rows"), "SELECT 12345::DOUBLE AS id, encode('abc') AS name, [encode('é')] AS tags");
        Flow upserter = Flow.upserter(folder, "id");
        upserter.run(rows).succeeded();
        retype("id STRING, name STRING, tags LIST<STRING>").succeeded();
        String expected = Flow.json("{'id':'12345','name':'abc','tags':['é']}");
        assertThat(Flow.read(folder)).containsExactly(expected);
        upserter.run(rows).succeeded();
        assertThat(Flow.read(folder)).containsExactly(expected);
        assertThat(upserter.run(Duck.write(inbox.resolve("bad"), "SELECT 1 AS id, ['\\xFF'::BLOB] AS tags"))
                        .error())
                .contains("column [tags]", "not UTF-8");
    }

    @Test
    void aLabelFitsNoNumberAtAnyDepth(@TempDir Path inbox) throws IOException {
        Path rows = Duck.write(inbox.resolve("rows"), "SELECT [{zip: '007'}] AS places");
        Flow.textWriter(folder).run(rows).succeeded();
        assertThat(retype("places LIST<STRUCT<zip INT64>>").error()).contains("value [007] does not fit");
        Flow numbers = Flow.textWriter(inbox.resolve("numbers"));
        numbers.run(Duck.write(inbox.resolve("first"), "SELECT [{zip: 1}] AS places"))
                .succeeded();
        assertThat(numbers.run(rows).error()).contains("value [007] does not fit");
        numbers.set("Column Types", "places LIST<STRUCT<zip INT32>>").run(rows).succeeded();
    }

    @Test
    void aPartitionColumnCanBecomeText() {
        append("1,1,1,a\n").succeeded();
        retype("k STRING").succeeded();
        append("x,1,1,a\n").succeeded();
        assertThat(Flow.read(folder, "Columns", "k", "Row Filter", "k = '1'")).containsExactly(Flow.json("{'k':'1'}"));
    }

    @Test
    void bucketsPartitionsAndWaitingLoadsAreRefused() {
        append("1,1,1,a\n", "Partition By", "b={zip:bucket(4)}").succeeded();
        assertThat(retype("zip STRING").error()).contains("buckets of [zip]");
        assertThat(retype("amount DOUBLE")
                        .set("Directory", folder + "/b=0")
                        .run()
                        .error())
                .contains("Name the whole folder");
        assertThat(retype("amount DOUBLE").set("Row Filter", "b = 0").invalidity())
                .contains("clear Row Filter");
        append(
                        "1,1,1,a\n",
                        "Partition By",
                        "b={zip:bucket(4)}",
                        "Write Mode",
                        "Overwrite Partitions",
                        "Load Identifier",
                        "tonight",
                        "Load Size",
                        "2")
                .succeeded();
        assertThat(retype("amount STRING").error()).contains("Load [tonight]");
    }

    @Test
    void anotherToolsFilesThatDisagreeAreMended() throws IOException {
        Duck.write(
                folder.resolve("k=1/a.parquet"),
                "SELECT 1 AS zip, encode('é') AS name",
                "FIELD_IDS {zip: 4}",
                "KV_METADATA {owner: 'x', pandas: '{}'}");
        Duck.write(folder.resolve("k=2/a.parquet"), "SELECT 'AB' AS zip, 'b' AS name");
        retype("zip STRING, name STRING").succeeded();
        assertThat(Flow.read(folder, "Output Format", "CSV")).containsExactly("zip,name,k", "1,é,1", "AB,b,2");
        assertThat(Duck.query("SELECT field_id FROM parquet_schema('" + folder + "/k=1/*') WHERE name = 'zip'"))
                .containsExactly("4");
        assertThat(Duck.query("SELECT key::VARCHAR FROM parquet_kv_metadata('" + folder + "/k=1/*')"))
                .contains("owner")
                .doesNotContain("pandas");
    }

    @Test
    void aScheduledReaderThatIsBehindGetsOldAndNewRowsOnce() {
        Flow reader = Flow.reader(folder, "Columns", "zip");
        append("1,1,1,a\n").succeeded();
        assertThat(reader.tick().lines()).hasSize(1);
        append("1,2,1,a\n").succeeded();
        new Flow(CompactParquetFileSet.class, folder).run().succeeded();
        retype("zip STRING").succeeded();
        append("1,AB,1,a\n").succeeded();
        assertThat(reader.tick().lines()).containsExactlyInAnyOrder(Flow.jsons("{'zip':'2'}", "{'zip':'AB'}"));
        assertThat(reader.tick().lines()).isEmpty();
    }
}
