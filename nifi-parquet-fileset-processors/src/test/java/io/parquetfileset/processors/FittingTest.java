package io.parquetfileset.processors;

import static io.parquetfileset.testing.Flow.json;
import static io.parquetfileset.testing.Flow.jsons;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.parquetfileset.testing.Duck;
import io.parquetfileset.testing.Flow;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.nifi.avro.AvroReader;
import org.apache.nifi.csv.CSVReader;
import org.apache.nifi.json.JsonTreeReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Input as NiFi's readers give it, fitted to the target's schema. */
class FittingTest {
    @TempDir
    Path folder;

    private Flow csv(String... properties) {
        return Flow.writer(folder, "Partition By", "city").service("Record Reader", new CSVReader(), properties);
    }

    @Test
    void driftInOneCommitWidens() {
        Flow.writer(folder)
                .run(jsons(
                        "{'id':1,'n':1}",
                        "{'id':2,'n':1.6}",
                        "{'id':3,'n':null,'s':{'a':1}}",
                        "{'id':4,'s':{'b':'x'}}"))
                .succeeded();
        assertThat(Flow.read(folder))
                .containsExactly(jsons(
                        "{'id':1,'n':1.0,'s':null}",
                        "{'id':2,'n':1.6,'s':null}",
                        "{'id':3,'n':null,'s':{'a':1,'b':null}}",
                        "{'id':4,'n':null,'s':{'a':null,'b':'x'}}"));
    }

    @Test
    void driftAcrossCommitsIsInvalidAndTheFolderStaysReadable() {
        Flow flow = Flow.writer(folder, "Max FlowFiles Per Commit", "1")
                .run(jsons("{'n':1}", "{'n':1.6}", "{'n':null}", "{'n':'5000000000'}"));
        assertThat(flow.error()).contains("Record 1", "column [n]: value [1.6] does not fit INT64");
        flow.set("Invalid Records", "Route")
                .run(json("{'n':2.0} {'n':2.5}"))
                .succeeded()
                .one("success")
                .assertAttributeEquals("record.count", "1");
        flow.one("invalid")
                .assertContentEquals(
                        json(
                                "{'n':2.5,'_record_number':2,'_error':'column [n]: value [2.5] does not fit INT64 exactly'}\n"));
        assertThat(Duck.query("SELECT n FROM '" + folder + "/*.parquet' ORDER BY n"))
                .containsExactly("1", "2", "5000000000", null);
    }

    @Test
    void aColumnOfNullsWaitsForItsType() {
        Flow.writer(folder, "Max FlowFiles Per Commit", "1")
                .run(jsons("{'id':1,'n':null,'l':[]}", "{'id':2,'n':5,'l':[7]}"))
                .succeeded();
        assertThat(Flow.read(folder, "Columns", "id,n,l"))
                .containsExactlyInAnyOrder(jsons("{'id':1,'n':null,'l':null}", "{'id':2,'n':5,'l':[7]}"));
    }

    @Test
    void aLateFirstValueIsKept() {
        Flow.writer(folder)
                .run(json("{'id':1,'late':null}".repeat(20_000) + "{'id':2,'late':'x'}"))
                .succeeded();
        assertThat(Flow.read(folder)).hasSize(20_001).last().isEqualTo(json("{'id':2,'late':'x'}"));
    }

    @Test
    void aChoiceTakesTheCommonTypeElseText() {
        Flow.writer(folder)
                .run(
                        json(
                                "{'a':1,'b':1,'c':{'x':1},'d':9007199254740993,'l':[1,'x']} {'a':1.5,'b':'x','c':true,'d':0.5,'l':[]}"))
                .succeeded();
        assertThat(Flow.read(folder))
                .containsExactly(jsons(
                        "{'a':1.0,'b':'1','c':'{\\'x\\':1}','d':'9007199254740993','l':['1','x']}",
                        "{'a':1.5,'b':'x','c':'true','d':'0.5','l':[]}"));
    }

    @Test
    void newColumnsFollowTheirPolicyAndForeignFilesSetTheSchema() throws IOException {
        Duck.write(folder.resolve("a.parquet"), "SELECT 1.50::DECIMAL(4,2) AS price, {a: 1} AS s");
        assertThat(Flow.writer(folder, "New Columns", "Fail")
                        .run(json("{'price':1,'s':{'b':1}}"))
                        .error())
                .contains("Column [s.b] is not in the target's schema");
        assertThat(Flow.writer(folder).run(json("{'price':1.234}")).error()).contains("DECIMAL(4,2)");
        Flow.writer(folder, "New Columns", "Ignore")
                .run(json("{'PRICE':2.1,'x':1,'s':{'a':2,'b':1}}"))
                .succeeded();
        assertThat(Flow.read(folder))
                .containsExactly(jsons("{'price':1.50,'s':{'a':1}}", "{'price':2.10,'s':{'a':2}}"));
    }

    @Test
    void parquetRowsThatDoNotFitAreRoutedToo(@TempDir Path scratch) throws IOException {
        Duck.write(folder.resolve("a.parquet"), "SELECT [1::TINYINT] AS l");
        Flow flow = Flow.parquetWriter(folder, "Invalid Records", "Route")
                .run(Duck.write(scratch.resolve("b.parquet"), "FROM (VALUES ([2]), ([3, 300]), ([4])) t(l)"));
        assertThat(flow.one("invalid").getContent()).contains("[3,300]", "INT8");
        assertThat(Flow.read(folder)).containsExactly(jsons("{'l':[1]}", "{'l':[2]}", "{'l':[4]}"));
        assertThat(flow.run("id,name").error()).contains("not Parquet");
    }

    @Test
    void everyRecordTypeIsWritten() throws IOException {
        org.apache.avro.Schema schema = new org.apache.avro.Schema.Parser().parse(json("""
{'type':'record','name':'r','fields':[{'name':'b','type':'boolean'},{'name':'i','type':'int'},{'name':'f','type':'float'},{'name':'y','type':'bytes'},
{'name':'m','type':{'type':'bytes','logicalType':'decimal','precision':30,'scale':2}},{'name':'d','type':{'type':'int','logicalType':'date'}},
{'name':'t','type':{'type':'long','logicalType':'timestamp-millis'}},{'name':'u','type':{'type':'string','logicalType':'uuid'}},{'name':'e','type':{'type':'enum','name':'e','symbols':['A']}},
{'name':'map','type':{'type':'map','values':{'type':'array','items':['null','long']}}},{'name':'c','type':['null','int','string']},{'name':'none','type':['null','string']}]}"""));
        ByteArrayOutputStream avro = new ByteArrayOutputStream();
        try (org.apache.avro.file.DataFileWriter<Object> out = new org.apache.avro.file.DataFileWriter<>(
                        new org.apache.avro.generic.GenericDatumWriter<>(schema))
                .create(schema, avro)) {
            out.append(
                    new org.apache.avro.generic.GenericDatumReader<>(schema)
                            .read(
                                    null,
                                    org.apache.avro.io.DecoderFactory.get()
                                            .jsonDecoder(
                                                    schema,
                                                    json(
                                                            "{'b':true,'i':1,'f':1.1,'y':'hi','m':'{','d':19000,'t':1730601000001,'u':'00112233-4455-6677-8899-aabbccddeeff','e':'A','map':{'k':[{'long':1},null]},'c':{'int':5},'none':null}"))));
        }
        Flow.writer(folder)
                .service("Record Reader", new AvroReader())
                .run(avro.toByteArray(), Map.of())
                .succeeded();
        assertThat(Flow.read(folder))
                .containsExactly(
                        json(
                                "{'b':true,'i':1,'f':1.1,'y':'aGk=','m':1.23,'d':'2022-01-08','t':'2024-11-03T02:30:00.001Z','u':'00112233-4455-6677-8899-aabbccddeeff','e':'A','map':{'k':[1,null]},'c':'5','none':null}"));
    }

    @ParameterizedTest
    @CsvSource({"MILLIS, 123", "MICROS, 123456", "NANOS, 123456789", "INT96, 123456789"})
    void timestampsKeepTheDigitsOfTheirUnitAndRefuseMore(String unit, String digits) {
        Flow flow = Flow.writer(folder, "Timestamp Unit", unit)
                .service("Record Reader", new JsonTreeReader(), "Timestamp Format", "yyyy-MM-dd'T'HH:mm:ss.SSSSSSSSSX");
        flow.run(json("{'t':'2024-07-01T00:00:00." + (digits + "000000").substring(0, 9) + "Z'}"))
                .succeeded();
        assertThat(Flow.read(folder)).containsExactly(json("{'t':'2024-07-01T00:00:00." + digits + "Z'}"));
        assertThat(flow.run(json("{'t':'2024-07-01T00:00:00.123456789Z'}")).errors())
                .hasSize(digits.length() < 9 ? 1 : 0);
    }

    @ParameterizedTest
    @ValueSource(strings = {"commons-csv", "jackson-csv", "fast-csv"})
    void inferredCsvLosesNoDigit(String parser) {
        csv("csv-reader-csv-parser", parser)
                .run("city,price,zip,n,long\nRome,12345678.91,00184,1,0.1234567890123456789012\nRome,0.1,10100,,1.5\n")
                .succeeded();
        assertThat(Flow.read(folder))
                .containsExactly(jsons(
                        "{'price':1.234567891E7,'zip':'00184','n':1,'long':'0.1234567890123456789012','city':'Rome'}",
                        "{'price':0.1,'zip':'10100','n':null,'long':'1.5','city':'Rome'}"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "city,n,note\nKöln,1,\nRome,,é\n",
                "city,n,note\r\nKöln,1,\r\nRome,,é\r\n",
                "\uFEFFcity,n,note\nKöln,1,\nRome,,é",
                "CITY,n,note\n\nKöln,1,\n\nRome,,é\n\n",
                "\"city\",\"n\",\"note\"\n\"Köln\",\"1\",\"\"\n\"Rome\",\"\",\"é\"\n"
            })
    void csvAsPeopleSaveIt(String text) {
        for (Flow flow : List.of(
                csv(),
                csv(
                        "schema-access-strategy",
                        "schema-text-property",
                        "Skip Header Line",
                        "true",
                        "schema-text",
                        json(
                                "{'type':'record','name':'r','fields':[{'name':'city','type':'string'},{'name':'n','type':['null','long']},{'name':'note','type':['null','string']}]}")))) {
            flow.set(
                            "Write Mode",
                            "Overwrite Partitions",
                            "Load Identifier",
                            UUID.randomUUID().toString())
                    .run(text)
                    .succeeded();
            assertThat(Flow.read(folder))
                    .containsExactly(jsons("{'n':1,'note':null,'city':'Köln'}", "{'n':null,'note':'é','city':'Rome'}"));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"[{'city':'Köln','n':1}]", "\uFEFF{'City':'Köln','n':1}\r\n\r\n"})
    void jsonAsPeopleSaveIt(String text) {
        Flow.writer(folder, "Partition By", "city").run(json(text)).succeeded();
        assertThat(Flow.read(folder)).containsExactly(json("{'n':1,'city':'Köln'}"));
    }

    @Test
    void ambiguousCsvGetsAMessageAndWritesNothing() throws IOException {
        assertThat(csv().run("city;n\nRome;1\n").error()).contains("Column [city] in Partition By", "city;n");
        assertThat(csv().run("city,n\nRome,1\nParis, Texas,2\n").error())
                .contains("Record 2", "more values than there are columns");
        assertThat(Flow.writer(folder)
                        .service(
                                "Record Reader",
                                new CSVReader(),
                                "schema-access-strategy",
                                "schema-text-property",
                                "Skip Header Line",
                                "true",
                                "schema-text",
                                json(
                                        "{'type':'record','name':'r','fields':[{'name':'city','type':'string'},{'name':'note','type':'string'},{'name':'absent','type':['null','string']}]}"))
                        .run("city,note\nParis, Texas,hello\n")
                        .error())
                .contains("more values than there are columns");
        assertThat(csv().run("city,n\nKöln,1\n".getBytes(ISO_8859_1), Map.of()).error())
                .contains("Record 1", "Character Set");
        assertThat(Flow.files(folder)).isEmpty();
    }

    @Test
    void anInstantThatTheReaderMayHaveMovedIsInvalid() {
        String row = json("{'t':'2024-11-03T05:30:00Z'}");
        assertThat(Flow.writer(folder)
                        .service("Record Reader", new JsonTreeReader(), "Timestamp Format", "yyyy-MM-dd'T'HH:mm:ssX")
                        .run(row)
                        .error())
                .contains("hour that America/New_York repeats");
    }

    @Test
    void aPostcodeDoesNotFitANumberColumn() {
        assertThat(csv().run("city,zip\nRome,12345\n", "city,zip\nRome,00501\n").error())
                .contains("value [00501] does not fit INT64");
    }
}
