package io.parquetfileset.processors;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.parquetfileset.testing.Duck;
import io.parquetfileset.testing.Flow;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** JSON as people save it, and Column Types for every input. */
class JsonInputTest {
    private static final String FIRST =
            "{'id':1,'at':'2027-01-04T10:00:00Z','who':{'name':'Zoë \\\\ \\u20ac\\ud83d\\ude00','tags':['a']},'price':1.5}";
    private static final String SECOND = "{'price':2,'id':2,'who':{'tags':[]},'at':null}";

    @TempDir
    Path folder;

    private List<String> types() {
        return Duck.types(folder + "/*.parquet");
    }

    private Flow write(String text, String... properties) {
        return Flow.textWriter(folder, properties).run(Flow.json(text));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "1\n2\n",
                "12",
                "\uFEFF1\r\n\r\n2",
                "[1,2]",
                "[\n  1 ,\n  2\n]\n",
                "[1][2]",
                "1,\n2,\n",
                "[\n\t1,\n\t2]"
            })
    void everyLayoutGivesTheSameRows(String layout) {
        String text = layout.replace("2", "#").replace("1", FIRST).replace("#", SECOND);
        write(layout.contains("\t") ? text.replaceAll("[{,]", "$0\n    ").replace("':", "' : ") : text)
                .succeeded();
        assertThat(types())
                .containsExactly(
                        "id BIGINT",
                        "at TIMESTAMP WITH TIME ZONE",
                        "who STRUCT(\"name\" VARCHAR, tags VARCHAR[])",
                        "price DOUBLE");
        assertThat(Flow.read(folder))
                .containsExactly(Flow.jsons(
                        "{'id':1,'at':'2027-01-04T10:00:00Z','who':{'name':'Zoë \\\\ €\uD83D\uDE00','tags':['a']},'price':1.5}",
                        "{'id':2,'at':null,'who':{'name':null,'tags':[]},'price':2.0}"));
    }

    @Test
    void digitsAndMixedValuesAreKept() {
        write("{'big':12345678901234567.89,'zip':'123','mixed':1.50,'nan':NaN}{'mixed':{'a': [1]},'nan':1}")
                .succeeded();
        assertThat(types()).containsExactly("big DECIMAL(38,2)", "zip VARCHAR", "mixed VARCHAR", "nan DOUBLE");
        assertThat(Duck.query("SELECT concat_ws(' ', big, zip, mixed) FROM '" + folder + "/*.parquet'"))
                .containsExactly("12345678901234567.89 123 1.50", "{\"a\": [1]}");
    }

    @ParameterizedTest
    @ValueSource(ints = {400, 60_000})
    void keysThatAreDataMakeAMap(int rows) {
        write(IntStream.range(0, rows)
                        .mapToObj(i -> "{'id':" + i + ",'scores':{'u" + i + "':1}}\n")
                        .collect(joining()))
                .succeeded();
        assertThat(types()).containsExactly("id BIGINT", "scores MAP(VARCHAR, BIGINT)");
        assertThat(Flow.read(folder)).hasSize(rows).contains(Flow.json("{'id':399,'scores':{'u399':1}}"));
    }

    @Test
    void aKeyThatComesLateIsKept() {
        write("{'id':1,'o':{'a':1}}\n".repeat(60_000) + "{'id':2,'o':{'b':[true]},'k':'x'}", "Partition By", "k")
                .succeeded();
        assertThat(Flow.read(folder, "Row Filter", "id = 2"))
                .containsExactly(Flow.json("{'id':2,'o':{'a':null,'b':[true]},'k':'x'}"));
        assertThat(Flow.read(folder)).hasSize(60_001);
    }

    @Test
    void rowsThatEachHaveAColumnOfTheirOwnStayWithinTheHeap() {
        IntFunction<String> rows = count ->
                IntStream.range(0, count).mapToObj(i -> "{'c" + i + "':1}").collect(joining());
        assertThat(write(rows.apply(100_000)).error()).contains("limit of 20,000 columns");
        write(rows.apply(4000)).succeeded();
        assertThat(Flow.read(folder, "Columns", "c3999", "Row Filter", "c3999 = 1"))
                .hasSize(1);
    }

    @Test
    void invalidRowsAreRouted() {
        write("{'id':1,'o':{'n':1}}").succeeded();
        String text =
                "{'id':2}\n{'id':3,'o':{'n':0.10}}\n{'id':4,'o':\n{'id':5}\noops\n{'id':6,'id':7}\n{'id':'8'}\n{'id':9,'o':[1]}";
        assertThat(write(text).error()).contains("Line 2", "column [o.n]", "[0.10]");
        Flow writer = write(text, "Invalid Records", "Route").succeeded();
        assertThat(writer.one("invalid").getContent().lines())
                .satisfiesExactly(
                        line -> assertThat(line).startsWith(Flow.json("{'id':3,'o':{'n':0.10},'_line':2")),
                        line -> assertThat(line).contains("\"_line\":3", "not valid JSON"),
                        line -> assertThat(line).contains("\"_text\":\"oops\"", "\"_line\":5", "column 1"),
                        line -> assertThat(line).contains("[id] is repeated"),
                        line -> assertThat(line).contains("\"_line\":8", "column [o]"));
        assertThat(Duck.query("SELECT id FROM '" + folder + "/*.parquet' ORDER BY id"))
                .containsExactly("1", "2", "5", "8");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            [{'a':1},{'a':2}       | column 17 is the end of the text
            [{'a':1},]             | column 10 has []], where there should be an object
            [1,2]                  | where there should be an object
            {'a':01}               | Line 1 is invalid: it is not valid JSON: column 7
            {'a':'C:\\data'}       | a backslash is written twice
            {'a':'\\ud800'}        | surrogate
            {a:1}                  | a key, in double quotes
            {'a':{}},'b':5}        | Line 1 is invalid: it is not valid JSON: column 10
            {'d':'03/04/2027'}     | d DATE 'dd/MM/yyyy'
            """)
    void whatIsNotJsonFailsWithItsPlace(String text, String message) {
        assertThat(write(text).error()).contains(message);
    }

    @Test
    void deepNestingIsRefused() {
        assertThat(write("{'a':" + "[".repeat(100_000)).error()).contains("limit of 50 levels");
    }

    @Test
    void ignoredColumnsAreNotJudged() {
        write("{'id':1}").succeeded();
        write("{'id':2,'d':'03/04/2027','o':{'a':1}}", "New Columns", "Ignore").succeeded();
        assertThat(Flow.read(folder)).containsOnly("{\"id\":1}", "{\"id\":2}");
    }

    @ParameterizedTest
    @ValueSource(strings = {"JSON", "CSV", "Record Reader", "Parquet"})
    void columnTypesServeEveryInput(String input) throws IOException {
        Path out = folder.resolve("out");
        String[] types = {
            "Column Types",
            "zip STRING, amount DECIMAL(12,2), sold DATE 'dd.MM.yyyy', seen TIMESTAMP EPOCH_SECONDS, tags MAP<STRING, INT64>"
        };
        String json = Flow.json("{'zip':12345,'amount':1.5,'sold':'03.04.2027','seen':1798797600,'tags':{'a':1}}");
        Flow writer = switch (input) {
            case "JSON" -> Flow.textWriter(out, types).run(json);
            case "CSV" ->
                Flow.textWriter(out, types).run("zip,amount,sold,seen,tags\n12345,1.5,03.04.2027,1798797600,{\"a\":1}");
            case "Parquet" ->
                Flow.textWriter(out, types)
                        .run(
                                Duck.write(
                                        folder.resolve("in.parquet"),
                                        "SELECT 12345 AS zip, 1.5::DOUBLE AS amount, '03.04.2027' AS sold, 1798797600 AS seen, {a: 1} AS tags"));
            default -> Flow.writer(out, types).run(json);
        };
        writer.succeeded();
        assertThat(Duck.types(out + "/*.parquet"))
                .containsExactly(
                        "zip VARCHAR",
                        "amount DECIMAL(12,2)",
                        "sold DATE",
                        "seen TIMESTAMP WITH TIME ZONE",
                        "tags MAP(VARCHAR, BIGINT)");
        assertThat(Flow.read(out))
                .containsExactly(
                        Flow.json(
                                "{'zip':'12345','amount':1.50,'sold':'2027-04-03','seen':'2027-01-01T10:00:00Z','tags':{'a':1}}"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            zip STRNIG                       | but has [STRNIG]
            order id INT                     | double quotes
            a DECIMAL                        | needs (
            a INT, a INT                     | twice
            a DATE 'dd.mm.yyyy'              | MM is the month
            a TIMESTAMP 'yyyy-MM-dd hh:mm'   | HH the hour
            """)
    void mistakenColumnTypesAreInvalid(String types, String message) {
        assertThat(Flow.textWriter(folder, "Column Types", types).invalidity()).contains(message);
    }

    @Test
    void aSettingThatWouldHaveNoEffectIsNoticed() {
        assertThat(Flow.textWriter(folder, "Column Types", "zpi STRING")
                        .run("zip,a\n1,x")
                        .error())
                .contains("[zpi] in Column Types", "zip");
        assertThat(write("{'zip':1}", "Column Types", "zpi STRING").succeeded().logged())
                .contains("[zpi]");
        assertThat(write("{'zip':'007'}", "Column Types", "zip STRING").error()).contains("[007] does not fit INT64");
        assertThat(Flow.writer(folder, "Separator", ";").invalidity()).contains("Record Reader has its own");
        assertThat(Flow.textWriter(folder, "Input Format", "Record Reader").invalidity())
                .contains("set one");
    }

    @Test
    void aColumnOfJsonHoldsJson() {
        write("{'v':'123'}{'v':123}{'v':{\n'a b': 1}}", "Column Types", "v JSON")
                .succeeded();
        assertThat(Duck.query("SELECT v FROM '" + folder + "/*.parquet'"))
                .containsExactly("\"123\"", "123", "{\"a b\":1}");
    }
}
