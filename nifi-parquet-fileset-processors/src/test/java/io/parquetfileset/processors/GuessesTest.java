package io.parquetfileset.processors;

import static io.parquetfileset.testing.Flow.json;
import static io.parquetfileset.testing.Flow.jsons;
import static org.assertj.core.api.Assertions.assertThat;

import io.parquetfileset.testing.Duck;
import io.parquetfileset.testing.Flow;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.nifi.controller.ControllerService;
import org.apache.nifi.csv.CSVReader;
import org.apache.nifi.csv.CSVRecordSetWriter;
import org.apache.nifi.json.JsonTreeReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Values that can be read in two ways, or that NiFi's record services would change. */
class GuessesTest {
    private static final String DATED = json(
            "{'type':'record','name':'r','fields':[{'name':'v','type':'int'},{'name':'d1','type':{'type':'int','logicalType':'date'}}]}");

    @TempDir
    Path folder;

    private Flow declared(ControllerService reader, String schema, String... properties) {
        return Flow.writer(folder)
                .service(
                        "Record Reader",
                        reader,
                        Stream.concat(
                                        Stream.of(
                                                "schema-access-strategy",
                                                "schema-text-property",
                                                "schema-text",
                                                schema),
                                        Arrays.stream(properties))
                                .toArray(String[]::new));
    }

    @ParameterizedTest
    @ValueSource(strings = {"20270102", "\"20270102\"", "1798884000000"})
    void aNumberThatIsOneDateNamesItsFolder(String value) throws IOException {
        Flow.writer(folder, "Partition By", "{d:yyyy-MM-dd}", "File", "f")
                .run("{\"d\":" + value + "}")
                .succeeded();
        assertThat(Flow.files(folder)).containsExactly("2027-01-02/f");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"1798797600", "46389", "0", "20271302", "202701021030", "20270102103000", "1798797600000000"})
    void anyOtherNumberIsInvalid(String value) throws IOException {
        assertThat(Flow.writer(folder, "Partition By", "{d:yyyy-MM-dd}")
                        .run("{\"d\":" + value + "}")
                        .error())
                .contains("column [d]: value [" + value + "]", "yyyyMMdd");
        Duck.write(folder.resolve("a.parquet"), "SELECT now() AS t");
        assertThat(Flow.writer(folder).run("{\"t\":" + value + "}").error()).contains("value [" + value + "]");
    }

    @ParameterizedTest
    @ValueSource(strings = {"commons-csv", "jackson-csv", "fast-csv"})
    void aBareNumberInADateFieldOfCsvIsNotLeftToNiFi(String parser) {
        Flow flow = declared(new CSVReader(), DATED, "Skip Header Line", "true", "csv-reader-csv-parser", parser)
                .set("Invalid Records", "Route")
                .run("v,d1\n1,1970-01-01\n2,20270102\n3,1798797600\n4,\"20270103\"");
        assertThat(flow.one("invalid").getContent()).contains("1798797600", "could be seconds");
        assertThat(Flow.read(folder))
                .containsExactly(
                        jsons("{'v':1,'d1':'1970-01-01'}", "{'v':2,'d1':'2027-01-02'}", "{'v':4,'d1':'2027-01-03'}"));
    }

    @Test
    void aDateFormatStillGivesTheDaysOf1970() {
        declared(new CSVReader(), DATED, "Date Format", "dd.MM.yyyy")
                .run("1,01.01.1970\n2,02.01.1971\n")
                .succeeded();
        declared(new CSVReader(), DATED, "Date Format", "yyyyMMdd")
                .run("3,19700101\n4,19720229\n")
                .succeeded();
        assertThat(Flow.read(folder, "Columns", "d1", "Output Format", "CSV"))
                .containsExactlyInAnyOrder("d1", "1970-01-01", "1971-01-02", "1970-01-01", "1972-02-29");
    }

    @Test
    void aQuotedNumberInJsonIsNotLeftToNiFiAtAnyDepth() {
        declared(
                        new JsonTreeReader(),
                        json("{'type':'record','name':'o','fields':[{'name':'r','type':") + DATED + "}]}")
                .run(json("{'r':{'v':1,'d1':'20270102'}} {'r':{'v':2,'d1':20270103}}"))
                .succeeded();
        assertThat(Flow.read(folder))
                .containsExactly(jsons("{'r':{'v':1,'d1':'2027-01-02'}}", "{'r':{'v':2,'d1':'2027-01-03'}}"));
    }

    @Test
    void namesWithDigitsAndUtf16DoNotHideABareNumber() {
        declared(
                        new JsonTreeReader(),
                        DATED,
                        "Date Format",
                        "yyyy-MM-dd",
                        "starting-field-strategy",
                        "NESTED_FIELD",
                        "starting-field-name",
                        "2")
                .run(json("{'2' : [{'v':1,'d1':'1975-05-05'}]}"))
                .succeeded();
        declared(new CSVReader(), DATED, "csvutils-character-set", "UTF-16LE")
                .run("2,20270102\n".getBytes(java.nio.charset.StandardCharsets.UTF_16LE), Map.of())
                .succeeded();
        assertThat(Flow.read(folder))
                .containsExactlyInAnyOrder(jsons("{'v':1,'d1':'1975-05-05'}", "{'v':2,'d1':'2027-01-02'}"));
    }

    @Test
    void aDoubleThatMayHaveBeenRoundedFitsNoExactColumn() throws IOException {
        Duck.write(folder.resolve("a.parquet"), "SELECT 1::DECIMAL(20,2) AS m, 1::BIGINT AS n, 'x' AS s");
        for (String row : jsons(
                "{'m':12345678901234567.89}",
                "{'m':10000000000000000.01}",
                "{'n':9007199254740993.0}",
                "{'s':12345678901234567.89}",
                "{'s':{'m':12345678901234567.89}}")) {
            assertThat(Flow.writer(folder).run(row).error()).contains("may have been rounded");
        }
        Flow.writer(folder)
                .run(json("{'m':'12345678901234567.89'} {'m':1234567890123.45}"))
                .succeeded();
        assertThat(Flow.read(folder, "Columns", "m", "Output Format", "CSV"))
                .containsExactly("m", "1.00", "12345678901234567.89", "1234567890123.45");
    }

    @Test
    void aClockReadingThatIsTwoInstantsOrNoneIsInvalid() throws IOException {
        Duck.write(folder.resolve("a.parquet"), "SELECT now() AS t");
        for (String row : jsons("{'t':'2024-10-27 02:30'}", "{'t':'2024-03-31 02:30'}")) {
            assertThat(Flow.writer(folder, "Time Zone", "Europe/Berlin")
                            .run(row)
                            .error())
                    .contains("skip or repeat");
        }
    }

    @Test
    void aSmallDecimalReachesARecordWriterWithoutAnExponent() throws IOException {
        Duck.write(folder.resolve("a.parquet"), "SELECT 0.00000001::DECIMAL(12,8) AS a, 0::DECIMAL(38,10) AS b");
        assertThat(Flow.reader(folder)
                        .recordWriter(new CSVRecordSetWriter())
                        .run()
                        .lines())
                .containsExactly("a,b", "0.00000001,0.0000000000");
    }

    @Test
    void aRecordsUuidAndTimeAreTextUnlessTheTargetHasTheirTypes() throws IOException {
        String schema = json(
                "{'type':'record','name':'r','fields':[{'name':'u','type':{'type':'string','logicalType':'uuid'}},{'name':'t','type':{'type':'int','logicalType':'time-millis'}}]}");
        String row = "00112233-4455-6677-8899-aabbccddeeff,10:15:00\n";
        declared(new CSVReader(), schema, "Time Format", "HH:mm:ss").run(row).succeeded();
        assertThat(Duck.query("SELECT typeof(u) || typeof(t) || t FROM '" + folder + "/*.parquet'"))
                .containsExactly("VARCHARVARCHAR10:15:00");
        Path typed = Duck.write(folder.resolve("typed/a.parquet"), "SELECT uuid() AS u, TIME '10:15' AS t")
                .getParent();
        declared(new CSVReader(), schema, "Time Format", "HH:mm:ss")
                .set("Directory", typed.toString())
                .run(row)
                .succeeded();
        assertThat(Duck.query("SELECT typeof(u) || typeof(t) || t FROM '" + typed + "/part*.parquet'"))
                .containsExactly("UUIDTIME10:15:00");
    }
}
