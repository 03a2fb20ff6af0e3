package io.parquetfileset.processors;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.parquetfileset.testing.Duck;
import io.parquetfileset.testing.Flow;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** CSV as people save it, with nothing but Directory set unless a message asks for more. */
class CsvInputTest {
    private static final String CLEAN =
            "id,name,amount,sold\n1,Ann,1234.5,2026-12-31\n2,Bo Li,0.25,2027-01-04\n3,Zoë,-7,2027-02-03\n";
    private static final List<String> TYPES = List.of("id BIGINT", "name VARCHAR", "amount DOUBLE", "sold DATE");
    private static final String[] ROWS = Flow.jsons(
            "{'id':1,'name':'Ann','amount':1234.5,'sold':'2026-12-31'}",
            "{'id':2,'name':'Bo Li','amount':0.25,'sold':'2027-01-04'}",
            "{'id':3,'name':'Zoë','amount':-7.0,'sold':'2027-02-03'}");

    @TempDir
    Path folder;

    private List<String> types() {
        return Duck.types(folder + "/*.parquet");
    }

    private static String dated(String first, String second, String third) {
        return CLEAN.replace("2026-12-31", first).replace("2027-01-04", second).replace("2027-02-03", third);
    }

    static Stream<Arguments> forms() {
        String semicolons = CLEAN.replace(',', ';');
        return Stream.of(
                Arguments.of("clean", CLEAN),
                Arguments.of("semicolons", semicolons),
                Arguments.of("tabs", CLEAN.replace(',', '\t')),
                Arguments.of("bars", CLEAN.replace(',', '|')),
                Arguments.of("a sep line", "sep=^\r\n" + CLEAN.replace(',', '^')),
                Arguments.of("titles", "Sales report\nExported: Jan 4, 2027\n\n" + CLEAN),
                Arguments.of("padded titles", "Sales report;;;\n;;;\n" + semicolons),
                Arguments.of("a title right above", "Sales report\n" + CLEAN),
                Arguments.of("a comment", "# made by a tool, version 2\n" + CLEAN),
                Arguments.of("empty rows", "\n" + CLEAN.replace("\n2", "\n\n,,,\n  \n2") + "\n\n"),
                Arguments.of("CRLF", CLEAN.replace("\n", "\r\n")),
                Arguments.of("CR", CLEAN.replace('\n', '\r')),
                Arguments.of("no last line end", CLEAN.strip()),
                Arguments.of("a byte order mark", "\uFEFF" + CLEAN),
                Arguments.of("quotes everywhere", CLEAN.replaceAll("[^,\n]+", "\"$0\"")),
                Arguments.of("a separator at each end", CLEAN.replace("\n", ",\n")),
                Arguments.of("a blank after each separator", CLEAN.replace(",", ", ")),
                Arguments.of("decimal commas", semicolons.replace('.', ',')),
                Arguments.of("decimal commas in quotes", CLEAN.replaceAll("(\\d+)\\.(\\d+)", "\"$1,$2\"")),
                Arguments.of("thousands commas", CLEAN.replace("1234.5", "\"1,234.50\"")),
                Arguments.of("thousands points", semicolons.replace('.', ',').replace("1234,5", "1.234,50")),
                Arguments.of("thousands blanks", semicolons.replace('.', ',').replace("1234", "1\u202F234")),
                Arguments.of("thousands apostrophes", semicolons.replace("1234", "1'234")),
                Arguments.of("exponents", CLEAN.replace("1234.5", "1.2345E+03").replace("0.25", "2.5e-1")),
                Arguments.of(
                        "blanks around numbers",
                        CLEAN.replace("1234.5", " 1234.5 ").replace("-7", "\u22127\u00A0")),
                Arguments.of("a loss in brackets", CLEAN.replace("-7", "(7.00)")),
                Arguments.of("a minus at the end", CLEAN.replace("-7", "7.00-")),
                Arguments.of("days first", dated("31.12.2026", "04.01.2027", "03.02.2027")),
                Arguments.of("months first", dated("12/31/2026", "1/4/2027", "2/3/2027")),
                Arguments.of("years first", dated("2026/12/31", "2027/01/04", "2027/2/3")),
                Arguments.of("names of months", dated("31 Dec 2026", "4-JAN-2027", "\"February 3, 2027\"")));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("forms")
    void givesTheRowsAndTypesOfTheCleanFile(String form, String text) {
        Flow writer = Flow.textWriter(folder).run(text).succeeded();
        assertThat(types()).as(form).isEqualTo(TYPES);
        writer.run(text).succeeded();
        assertThat(Flow.read(folder)).hasSize(6).containsOnly(ROWS);
    }

    static Stream<Arguments> refused() {
        return Stream.of(
                Arguments.of(
                        dated("03/04/2027", "01/04/2027", "02/03/2027"),
                        "[03/04/2027] on line 2",
                        "sold DATE 'dd/MM/yyyy'"),
                Arguments.of(dated("12/31/26", "1/4/27", "2/3/27"), "[12/31/26] on line 2", "Column Types"),
                Arguments.of("id;amount\n1;1.200\n2;3\n", "[1.200] on line 2", "Decimal Mark"),
                Arguments.of("id,amount\n1,\"1,200\"\n", "[1,200] on line 2", "Decimal Mark"),
                Arguments.of("a;b\n1.5;2,5\n", "both decimal marks", "Decimal Mark"),
                Arguments.of(
                        CLEAN + "Total,,1227.75,\n", "Line 5 is invalid: it looks like a total", "Invalid Records"),
                Arguments.of(CLEAN + CLEAN, "Line 5 is invalid: it repeats the header", "Invalid Records"),
                Arguments.of(CLEAN + "4,Cy", "Line 5 is invalid: it ends before column [amount]", "Separator"),
                Arguments.of(
                        CLEAN + "4,Cy,1,5,2027-01-01",
                        "Line 5 is invalid: it goes on after the last column",
                        "Separator"),
                Arguments.of(
                        CLEAN + "4,\"Cy \"the\" Kid\",1,\n", "Line 5 is invalid: column [name] goes on after", "twice"),
                Arguments.of(
                        CLEAN + "4,\"Cy,1,\n5,Di,1,\n",
                        "Line 5 has a quote in column [name] that is never closed",
                        "whole"),
                Arguments.of(CLEAN.substring(CLEAN.indexOf('\n')), "looks like data", "Header"),
                Arguments.of("id,choices,weight\n1,\"1,2\",1.250\n", "[1.250] on line 2", "Decimal Mark"),
                Arguments.of("Pos;Menge\n1.1;1.200\n1.2;2.500\n", "[1.200] on line 2", "Decimal Mark"),
                Arguments.of("a,b\n31.12.2026,03/04/2027\n", "[03/04/2027] on line 2", "Column Types"),
                Arguments.of(
                        "\uFEFF\"id\",name\n1,Ann\n\uFEFF\"id\",name\n2,Bo",
                        "Line 3 is invalid: it repeats the header",
                        "Route"),
                Arguments.of("1,Ann,n/a\n2,Bo,5\n", "looks like data", "Header"),
                Arguments.of("2001,Ann\n2002,Bo\n", "looks like data", "Header"),
                Arguments.of("name\nSmith, John\nDoe, Jane\nLi, Di\n", "under a title", "Column Types"),
                Arguments.of("Staff\nname;city\nAnn;Rome\nBo;Oslo\n", "[name;city] under a title", "Column Types"),
                Arguments.of(
                        "k,v\n" + "row,1\n".repeat(60_000) + "Total,60000\n" + ",\n".repeat(40_000),
                        "Line 60002",
                        "total"),
                Arguments.of("a,b;c\nd,e;f\n", "[,] as well as by [;]", "Separator"),
                Arguments.of("amount\n1,5\n2,5\n", "Line 2 is invalid", "Separator"),
                Arguments.of("name\nAl\nBo\nCy\nLi, Di\n", "Line 5 is invalid", "Separator"),
                Arguments.of("<!DOCTYPE html>\n<html><body>502, sorry</body></html>", "no table", "HTML"),
                Arguments.of("<html>\r\n<head><title>502 Bad Gateway</title></head>", "no table", "HTML"),
                Arguments.of("// exported today\n{\"a\":1}", "Line 1 is a comment", "JSON"),
                Arguments.of("Internal Server Error", "no table", "one line"),
                Arguments.of("PK\3\4\0\0", "no text", "Record Reader"),
                Arguments.of("a,".repeat(20_001) + "\n1", "limit of 20,000 columns", "MAP"));
    }

    @ParameterizedTest(name = "{1}")
    @MethodSource("refused")
    void whatCouldBeMisreadFailsWithTheCauseAndTheSetting(String text, String cause, String setting)
            throws IOException {
        assertThat(Flow.textWriter(folder).run(text).error()).contains(cause, setting);
        assertThat(Flow.files(folder)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            true / FALSE                               | BOOLEAN       | true / false
            9223372036854775807 / -9223372036854775808 | BIGINT        | 9223372036854775807 / -9223372036854775808
            9223372036854775808 / 1                    | DECIMAL(38,0) | 9223372036854775808 / 1
            0.30000000000000004 / 1 / NaN / -0.0       | DOUBLE        | 0.30000000000000004 / 1.0 / nan / -0.0
            12345678901234567.89 / 0.5                 | DECIMAL(38,2) | 12345678901234567.89 / 0.50
            9007199254740993 / 0.5                     | DECIMAL(38,1) | 9007199254740993.0 / 0.5
            1.200 / 2                                  | DOUBLE        | 1.2 / 2.0
            007 / 12                                   | VARCHAR       | 007 / 12
            +4930123 / 12                              | VARCHAR       | +4930123 / 12
            (030) / (89) / 12                          | VARCHAR       | (030) / (89) / 12
            192.168.100.200                            | VARCHAR       | 192.168.100.200
            1.2.10 / 1.3.11                            | VARCHAR       | 1.2.10 / 1.3.11
            2024.1.2 / 2024.2.1                        | VARCHAR       | 2024.1.2 / 2024.2.1
            2026-12-31-05:00                           | VARCHAR       | 2026-12-31-05:00
            Nan / Inf                                  | VARCHAR       | Nan / Inf
            C:\\temp\\new / #5 / 5" disk               | VARCHAR       | C:\\temp\\new / #5 / 5" disk
            2027-02-30 / 2027-02-03                    | VARCHAR       | 2027-02-30 / 2027-02-03
            2027-01-04 10:00 / 2027-01-05              | TIMESTAMP     | 2027-01-04 10:00:00 / 2027-01-05 00:00:00
            12/31/2026 1:02:03.5 PM                    | TIMESTAMP     | 2026-12-31 13:02:03.5
            2027-01-04T10:00:00+01:00 / 0001-01-01T00:00Z | TIMESTAMP WITH TIME ZONE | 2027-01-04 09:00:00+00 / 0001-01-01 00:00:00+00
            2027-01-04T10:00Z / 2027-01-04T10:00       | VARCHAR       | 2027-01-04T10:00Z / 2027-01-04T10:00
            """)
    void aTypeHoldsAllValues(String cells, String type, String values) {
        Flow.textWriter(folder).run("k,v\nx," + cells.replace(" / ", "\nx,")).succeeded();
        assertThat(types()).containsExactly("k VARCHAR", "v " + type);
        assertThat(Duck.query("SELECT v::VARCHAR FROM '" + folder + "/*.parquet'"))
                .containsExactly(values.split(" / ", -1));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            1          | 1.5                  | DOUBLE        | 1.0
            1          | 1.0                  | DOUBLE        | 1.0
            1.50       | n/a                  | VARCHAR       | 1.50
            1          | 01                   | VARCHAR       | 1
            0.1        | 12345678901234567.89 | DECIMAL(38,2) | 0.10
            ``         | 5                    | BIGINT        |
            ""         | 5                    | BIGINT        |
            1.200      | 2,5                  | DOUBLE        | 1200.0
            03/04/2027 | 04/13/2027           | DATE          | 2027-03-04
            2027-01-04 | 2027-01-04 00:00     | TIMESTAMP     | 2027-01-04 00:00:00
            """)
    void theLastRowOfManyCanDecide(String usual, String last, String type, String first) {
        Flow writer = Flow.textWriter(folder, "Invalid Records", "Route")
                .run("k;v\nshort\n" + ("a row of some length;" + usual + "\n").repeat(50_000) + "z;" + last)
                .succeeded();
        writer.one("invalid").assertAttributeEquals("record.count", "1");
        assertThat(types()).containsExactly("k VARCHAR", "v " + type);
        assertThat(Duck.query("SELECT DISTINCT v::VARCHAR FROM '" + folder + "/*.parquet' WHERE k <> 'z'"))
                .containsExactly(first);
        assertThat(Duck.query("SELECT count(*) FROM '" + folder + "/*.parquet'"))
                .containsExactly("50001");
    }

    @Test
    void theTargetDecidesTypesAndNames() {
        Flow writer = Flow.textWriter(folder).run("code,amount\nA1,0.5\n").succeeded();
        writer.run("AMOUNT, Code\n2,1.50\n").succeeded();
        assertThat(Flow.read(folder))
                .containsOnly(Flow.jsons("{'code':'A1','amount':0.5}", "{'code':'1.50','amount':2.0}"));
        assertThat(writer.run("x,y\na,b\n").error()).contains("shares no column");
        assertThat(writer.run("code,amount\n\"a\nb\",1\nc,much\n").error())
                .contains("Line 4", "column [amount]", "[much]");
    }

    @Test
    void flowFilesOfOneCommitKeepEachOthersText() {
        Flow.textWriter(folder)
                .run("k,code,n\na,x,1\n", "k,code,n\nb,1.50,1.5\n")
                .succeeded();
        assertThat(Flow.read(folder))
                .containsOnly(Flow.jsons("{'k':'a','code':'x','n':1.0}", "{'k':'b','code':'1.50','n':1.5}"));
    }

    @Test
    void invalidRowsAreRoutedAsTheyStand() {
        Flow writer = Flow.textWriter(
                        folder, "Invalid Records", "Route", "Column Types", "amount DECIMAL(4,2)", "Partition By", "k")
                .run("k,amount\n1,1.5\n2,1.005\n3\n4,2\nTotal,4.505\n")
                .succeeded();
        assertThat(writer.one("invalid").getContent().lines())
                .satisfiesExactly(
                        line -> assertThat(line)
                                .startsWith(
                                        Flow.json(
                                                "{'k':'2','amount':'1.005','_line':3,'_record_number':2,'_error':'column [amount]")),
                        line -> assertThat(line).startsWith(Flow.json("{'_text':'3','_line':4")),
                        line -> assertThat(line).contains("Total,4.505", "total"));
        assertThat(writer.runner.getCounterValue("Rows Invalid")).isEqualTo(3);
        assertThat(Flow.read(folder)).containsExactly(Flow.jsons("{'amount':1.50,'k':1}", "{'amount':2.00,'k':4}"));
    }

    @Test
    void settingsSettleWhatTheFileDoesNot() {
        Flow.textWriter(
                        folder,
                        "Header",
                        "false",
                        "Separator",
                        "\\t",
                        "Decimal Mark",
                        ",",
                        "Null Text",
                        "NULL, \\N",
                        "Character Set",
                        "windows-1252",
                        "Column Types",
                        "${types}")
                .run(
                        "007\t1.200\t03.04.27\t1798797600\t\\N\r\n\"NULL\"\t\"NULL\"\tNULL\t\t\u0080\r\n"
                                .getBytes(ISO_8859_1),
                        Map.of(
                                "types",
                                "zip VARCHAR(5), amount NUMERIC(12,2), sold DATE 'dd.MM.yy', seen TIMESTAMP EPOCH_SECONDS, \"the unit\" text"))
                .succeeded();
        assertThat(Flow.read(folder))
                .containsExactly(Flow.jsons(
                        "{'zip':'007','amount':1200.00,'sold':'2027-04-03','seen':'2027-01-01T10:00:00Z','the unit':null}",
                        "{'zip':'NULL','amount':null,'sold':null,'seen':null,'the unit':'€'}"));
        Flow.textWriter(folder, "Header", "false").run("010;1,5;2027-01-01;;m").succeeded();
        assertThat(Flow.read(folder, "Columns", "amount", "Row Filter", "zip = '010'"))
                .containsExactly("{\"amount\":1.50}");
    }

    @ParameterizedTest
    @ValueSource(strings = {"ISO-8859-1", "UTF-16"})
    void aCharacterSetIsNeverGuessed(String charset) {
        byte[] bytes = CLEAN.getBytes(Charset.forName(charset));
        Flow writer = Flow.textWriter(folder);
        assertThat(writer.run(bytes, Map.of()).error())
                .contains(charset.equals("UTF-16") ? "Line 1" : "Line 4", "not UTF-8", "Character Set");
        writer.set("Character Set", charset).run(bytes, Map.of()).succeeded();
        assertThat(Flow.read(folder)).containsExactly(ROWS);
    }

    @Test
    void gzipIsReadToItsLastMember() throws IOException {
        ByteArrayOutputStream zipped = new ByteArrayOutputStream();
        for (String line : CLEAN.split("(?<=\n)", -1)) {
            try (GZIPOutputStream member = new GZIPOutputStream(zipped)) {
                member.write(line.getBytes(UTF_8));
            }
        }
        Flow writer = Flow.textWriter(folder);
        assertThat(writer.run(Arrays.copyOf(zipped.toByteArray(), 30), Map.of()).error())
                .contains("cut short");
        writer.run(zipped.toByteArray(), Map.of()).succeeded();
        assertThat(Flow.read(folder)).containsExactly(ROWS);
    }

    @Test
    void blankAndRepeatedNamesGetOthers() {
        Flow.textWriter(folder).run(",a,A,a_2,2026\n0,x,y,z,5\n").succeeded();
        assertThat(Flow.read(folder)).containsExactly(Flow.json("{'column1':0,'a':'x','A_3':'y','a_2':'z','2026':5}"));
    }

    @Test
    void aFewOtherCellsAndNewColumnsAreReported() {
        Flow writer =
                Flow.textWriter(folder).run("k,amount\na,1\nb,n/a\nc,2.50\n").succeeded();
        assertThat(writer.logged()).contains("Column [amount]", "[n/a] on line 3", "Null Text");
        writer.run("k,note\nd,x\n").succeeded();
        assertThat(writer.runner.getLogger().getInfoMessages().getLast().getMsg())
                .contains("new columns: [note]");
        assertThat(writer.runner.getCounterValue("Columns Added")).isOne();
    }

    @Test
    void nothingAndAHeaderAloneHaveNoRows() throws IOException {
        assertThat(Flow.textWriter(folder, "Partition By", "a")
                        .run("", "\n", "a,b\n", "[]")
                        .succeeded()
                        .all("success"))
                .hasSize(4);
        assertThat(Flow.files(folder)).isEmpty();
    }

    @Test
    void aLineThatNeverEndsIsRefused() {
        assertThat(Flow.textWriter(folder)
                        .run("a,b\n1,2\n3,\"" + "x\n".repeat(17_000_000))
                        .error())
                .contains("Line 3", "limit of 32 MB");
    }

    @Test
    void aTitleThatIsAlsoAColumnsNameStaysATitle() {
        String text = "Customer,,\ncustomer,city,amount\nAnn,Rome,5\nBo,Oslo,6";
        Flow.textWriter(folder).run(text, text).succeeded().run(text).succeeded();
        assertThat(Flow.read(folder))
                .hasSize(6)
                .allMatch(row -> row.matches(".\"customer\":\"(Ann|Bo)\",\"city\":\"\\w+\",\"amount\":\\d."));
    }

    @ParameterizedTest
    @ValueSource(strings = {"email,\na@x,\nb@x,bounced\nc@x,\nd@x,", "tags\na|b\nc|d\ne|f\ng"})
    void rowsOfTextAreNotTakenForTitles(String text) {
        Flow writer = Flow.textWriter(folder);
        assertThat(writer.run(text).error()).contains("under a title");
        writer.set("Column Types", text.split("\\W", 2)[0] + " STRING")
                .run(text)
                .succeeded();
        assertThat(Flow.read(folder)).hasSize(4);
    }

    @Test
    void aSecondReadingWarnsAndSpellsAsTheFirstWould() {
        String text = "a;b\n" + "1,5;1.200\n".repeat(50_000) + "n/a;4";
        Flow writer = Flow.textWriter(folder).run(text).succeeded();
        assertThat(writer.logged()).contains("[n/a] on line 50002");
        writer.run(text).succeeded();
        assertThat(Duck.query("SELECT DISTINCT b FROM '" + folder + "/*.parquet'"))
                .containsOnly("1200", "4");
    }

    @Test
    void decimalsOfOneCommitStayWithin38Digits() {
        Flow.textWriter(folder)
                .run("k,v\na,12345678901234567.89", "k,v\nb,12345678901234567.891")
                .succeeded();
        assertThat(types()).contains("v DECIMAL(38,3)");
    }

    @Test
    void theMarkOfUtf8ContradictsAnotherCharacterSet() {
        assertThat(Flow.textWriter(folder, "Character Set", "windows-1252")
                        .run("\uFEFF" + CLEAN)
                        .error())
                .contains("mark of UTF-8", "Character Set");
    }

    @Test
    void aHeaderOfTwoRowsIsAskedAboutUntilItsNamesAreKnown() {
        String text = "Buyer,,Order,\n" + CLEAN;
        Flow writer = Flow.textWriter(folder);
        assertThat(writer.run(text).error()).contains("[id,name,amount,sold] under a title", "Column Types");
        writer.set("Column Types", "id INT64, name STRING").run(text).succeeded();
        assertThat(Flow.read(folder)).containsExactly(ROWS);
        Flow.textWriter(folder).run(text).succeeded();
        assertThat(types()).isEqualTo(TYPES);
        assertThat(Flow.read(folder)).hasSize(6);
    }

    @Test
    void aTitleAboveOneColumnIsNotTakenForItsHeader() {
        String text = "Report\n\namount\n1\n2\n";
        Flow writer = Flow.textWriter(folder);
        assertThat(writer.run(text).error()).contains("[amount] under a title", "Column Types");
        writer.set("Column Types", "amount INT64").run(text).succeeded();
        assertThat(Flow.read(folder)).containsExactly("{\"amount\":1}", "{\"amount\":2}");
    }
}
