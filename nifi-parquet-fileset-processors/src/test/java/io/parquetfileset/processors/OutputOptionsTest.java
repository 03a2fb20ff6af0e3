package io.parquetfileset.processors;

import static org.assertj.core.api.Assertions.assertThat;

import io.parquetfileset.testing.Duck;
import io.parquetfileset.testing.Flow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.nifi.util.MockFlowFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Columns with fields and aliases, the later parts of Row Filter, and the dialects of text. */
class OutputOptionsTest {
    @TempDir
    Path folder;

    private Path people() throws IOException {
        return Duck.write(folder.resolve("people.parquet"), """
                SELECT * FROM (VALUES (1, {city: 'Köln', geo: {lat: 1.5, lon: 2.5}}, 'x', 7), (2, NULL, 'ÉCOLE', 8), (3, {city: NULL, geo: NULL}, NULL, 9))
                t(id, addr, "a.b", "paid as agreed")""");
    }

    private static List<String> csv(Path file, String... properties) {
        return Flow.reader(file, "Output Format", "CSV")
                .set(properties)
                .run()
                .succeeded()
                .lines();
    }

    @Test
    void columnsTakesFieldsAliasesAndAStar() throws IOException {
        Path file = people();
        assertThat(
                        csv(
                                file,
                                "Columns",
                                "ID AS \"order, id\", addr.CITY, addr.geo.lat as y, a.b, paid as agreed, \"paid as agreed\" AS p"))
                .containsExactly(
                        "\"order, id\",city,y,a.b,paid as agreed,p", "1,Köln,1.5,x,7,7", "2,,,ÉCOLE,8,8", "3,,,,9,9");
        assertThat(csv(file, "Columns", "_row_number AS n, *, id").getFirst())
                .isEqualTo("n,id,addr,a.b,paid as agreed");
        assertThat(Flow.read(file, "Columns", "addr.geo", "Row Filter", "addr.city = 'Köln' AND addr IS NOT NULL"))
                .containsExactly(Flow.json("{'geo':{'lat':1.5,'lon':2.5}}"));
        assertThat(Flow.reader(file, "Columns", "addr.town").run().error()).contains("[town] in Columns", "city");
        assertThat(Flow.reader(file, "Columns", "addr.city AS id, id").run().error())
                .contains("Give one another with AS");
        MockFlowFile unit = new Flow(ListParquetFileSet.class, folder, "Columns", "addr.city AS c")
                .run()
                .one("success");
        assertThat(Flow.reader(folder).run(unit).lines()).startsWith(Flow.json("{'c':'Köln'}"));
    }

    @Test
    void aFieldThatIsNotChosenIsNotFetched() throws IOException {
        Duck.write(
                folder.resolve("a.parquet"),
                "SELECT {bulk: md5(range::VARCHAR), n: range % 3} AS s FROM range(100000)");
        Duck.write(folder.resolve("b.parquet"), "SELECT {other: 1} AS s");
        Flow flow = Flow.reader(folder, "Columns", "s.n").run();
        assertThat(flow.lines())
                .hasSize(100_001)
                .startsWith("{\"n\":0}", "{\"n\":1}")
                .endsWith("{\"n\":null}");
        assertThat(flow.total("fileset.bytes.read")).isLessThan(Files.size(folder.resolve("a.parquet")) / 20);
    }

    @Test
    void rowFilterHasIlikeAndAnArrayAfterIn() throws IOException {
        Path file = people();
        assertThat(csv(file, "Columns", "id", "Row Filter", "\"a.b\" ILIKE 'éc_le' OR addr.city ILIKE 'KÖ%'"))
                .containsExactly("id", "1", "2");
        assertThat(csv(file, "Columns", "id", "Row Filter", "\"a.b\" NOT ILIKE 'X'"))
                .containsExactly("id", "2");
        Flow flow = Flow.reader(file, "Columns", "id", "Row Filter", "id IN :ids", "ids", "${ids}");
        assertThat(flow.run(Map.of("ids", "[3, \"1\", null]")).lines()).containsExactly("{\"id\":1}", "{\"id\":3}");
        assertThat(flow.run(Map.of("ids", "[]")).succeeded().lines()).isEmpty();
        assertThat(flow.run(Map.of("ids", "1) OR (1=1")).error()).contains("must be a JSON array");
        assertThat(flow.set("Row Filter", "id NOT IN :ids")
                        .run(Map.of("ids", "[1, null]"))
                        .lines())
                .isEmpty();
    }

    private Path values() throws IOException {
        return Duck.write(folder.resolve("values.parquet"), """
                SELECT * FROM (VALUES (-1.5, 'a,b', TIMESTAMPTZ '2027-01-04 10:00:00.123456Z', [1, 2]), (NULL, 'NULL', NULL, NULL), (2.0, '', NULL, [])) t(n, s, ts, l)""");
    }

    @Test
    void csvHasASeparatorANullTextQuotesAndATimestampFormat() throws IOException {
        Path file = values();
        assertThat(csv(
                        file,
                        "Separator",
                        ";",
                        "Null Text",
                        "NULL",
                        "Header",
                        "false",
                        "Timestamp Format",
                        "MMM d; HH:mm",
                        "Time Zone",
                        "Europe/Berlin"))
                .containsExactly("-1.5;a,b;\"Jan 4; 11:00\";[1,2]", "NULL;\"NULL\";NULL;NULL", "2.0;\"\";NULL;[]");
        assertThat(csv(file, "Quotes", "Always", "Columns", "n, s, l"))
                .containsExactly(
                        "\"n\",\"s\",\"l\"", "\"-1.5\",\"a,b\",\"[1,2]\"", ",\"NULL\",", "\"2.0\",\"\",\"[]\"");
        assertThat(csv(file, "Separator", "-", "Null Text", "2.0", "Columns", "n"))
                .containsExactly("n", "\"-1.5\"", "2.0", "\"2.0\"");
        assertThat(csv(file, "Quotes", "Never", "Separator", "\\t", "Null Text", "\\N", "Columns", "s, l"))
                .containsExactly("s\tl", "a,b\t[1,2]", "NULL\t\\N", "\t[]");
        assertThat(Flow.reader(file, "Output Format", "CSV", "Null Text", "a,b").invalidity())
                .contains("may not hold the separator");
    }

    @Test
    void withoutQuotesAValueThatNeedsThemFails() throws IOException {
        Flow flow = Flow.reader(values(), "Output Format", "CSV", "Quotes", "Never");
        assertThat(flow.run().error()).contains("Column [s]", "[a,b]", "needs quotes");
        assertThat(flow.set("Separator", "|").run().error()).contains("would read as null");
    }

    @Test
    void jsonLinesHasATimestampFormatAndTheTypeThatNiFisViewerKnows() throws IOException {
        Path file = Duck.write(folder.resolve("a.parquet"), "SELECT [TIMESTAMP '2027-01-04 10:00:00.5'] AS l");
        MockFlowFile rows = Flow.reader(file, "Timestamp Format", "dd.MM.yyyy HH:mm:ss.SS")
                .run()
                .one("success");
        rows.assertContentEquals("{\"l\":[\"04.01.2027 10:00:00.50\"]}\n");
        rows.assertAttributeEquals("mime.type", "application/json");
        assertThat(Flow.reader(file, "Timestamp Format", "HH:mmXXX").run().error())
                .contains("has no offset");
    }
}
