package io.parquetfileset.processors;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRow;
import io.parquetfileset.testing.Flow;
import java.io.IOException;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random tables of several blocks, whose boundaries fall anywhere, against FastCSV and Jackson. */
class RandomTextTest {
    private static final List<String> PIECES = List.of(
            "a",
            "é",
            "\uD83D\uDE00",
            " ",
            "\"",
            "\"\"",
            ",",
            ";",
            "\t",
            "\n",
            "\r\n",
            "\r",
            "\\",
            "{",
            "}\n{",
            "]",
            "long enough to pass a word");
    private static final ObjectMapper JACKSON = new ObjectMapper();

    @TempDir
    Path folder;

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("seeds", 6));
    }

    private static String text(Random random) {
        return IntStream.range(0, random.nextInt(random.nextInt(200) == 0 ? 3000 : 6))
                .mapToObj(i -> PIECES.get(random.nextInt(PIECES.size())))
                .collect(joining());
    }

    /** Of up to 17 digits, and of every size. */
    private static double number(Random random) {
        return random.nextBoolean()
                ? random.nextInt(2_000_000) / 100.0 - 10_000
                : random.nextGaussian() * Math.pow(10, random.nextInt(40) - 20);
    }

    private static LocalDateTime moment(Random random) {
        return LocalDateTime.ofEpochSecond(
                random.nextLong(-62_000_000_000L, 250_000_000_000L), 1000 * random.nextInt(1_000_000), ZoneOffset.UTC);
    }

    private static String csv(Random random, char separator, String end, int rows) {
        StringBuilder csv = new StringBuilder("id,text,number,moment,more".replace(',', separator));
        for (int row = 0; row < rows; row++) {
            csv.append(end)
                    .append(Stream.of(
                                    random.nextLong() >> random.nextInt(64),
                                    text(random),
                                    number(random),
                                    moment(random),
                                    text(random))
                            .map(String::valueOf)
                            .map(cell -> cell.matches("(?s)\".*|.*[\r\n" + separator + "].*") || random.nextInt(9) == 0
                                    ? '"' + cell.replace("\"", "\"\"") + '"'
                                    : cell)
                            .collect(joining(String.valueOf(separator))));
        }
        return csv.toString();
    }

    private static String json(Random random, int rows) throws IOException {
        List<String> objects = new ArrayList<>();
        boolean pretty = random.nextBoolean();
        for (int row = 0; row < rows; row++) {
            ObjectNode object = JACKSON.createObjectNode()
                    .put("id", random.nextLong() >> random.nextInt(64))
                    .put("text", "t" + text(random));
            for (int item = random.nextInt(3); item > 0; item--) {
                object.withArrayProperty("items")
                        .addObject()
                        .put("number", number(random))
                        .put("flag", random.nextBoolean())
                        .putArray("texts")
                        .add("t" + text(random));
            }
            objects.add((pretty ? JACKSON.writerWithDefaultPrettyPrinter() : JACKSON.writer())
                    .withFeatures(
                            random.nextBoolean()
                                    ? new JsonWriteFeature[] {JsonWriteFeature.ESCAPE_NON_ASCII}
                                    : new JsonWriteFeature[0])
                    .writeValueAsString(object));
        }
        return random.nextBoolean()
                ? "[" + String.join(",\n", objects) + "]"
                : String.join(random.nextBoolean() ? "\n" : "", objects);
    }

    private List<JsonNode> written(String text, int threads) throws IOException {
        Path out = folder.resolve("out" + threads);
        Flow.textWriter(out, "Threads", Integer.toString(threads)).run(text).succeeded();
        return rowsOf(String.join("\n", Flow.read(out)));
    }

    /** Row by row, so that a failure shows one. */
    private static void assertSame(List<?> expected, List<?> rows) {
        assertThat(rows.size()).isEqualTo(expected.size()).isGreaterThanOrEqualTo(5000);
        for (int row = 0; row < rows.size(); row++) {
            assertThat((Object) rows.get(row)).as("row %d", row).isEqualTo(expected.get(row));
        }
    }

    private static List<JsonNode> rowsOf(String json) throws IOException {
        try (MappingIterator<JsonNode> rows = JACKSON.readerFor(JsonNode.class).readValues(json)) {
            return rows.readAll();
        }
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void csvGivesTheRowsThatFastCsvDoes(int seed) throws IOException {
        char separator = ",;\t".charAt(seed % 3);
        String csv =
                csv(new Random(seed), separator, List.of("\n", "\r\n", "\r").get(seed / 2 % 3), 8000);
        // NiFi's version of FastCSV loses some of these rows unless they end in CRLF.
        String reference = csv(new Random(seed), separator, "\r\n", 8000);
        List<List<Object>> expected = CsvReader.builder().fieldSeparator(separator).build(reference).stream()
                .skip(1)
                .map(CsvRow::getFields)
                .map(row -> List.<Object>of(
                        Long.parseLong(row.get(0)),
                        row.get(1),
                        Double.parseDouble(row.get(2)),
                        LocalDateTime.parse(row.get(3)),
                        row.get(4)))
                .toList();
        for (int threads : new int[] {1, 4}) {
            assertSame(
                    expected,
                    written(csv, threads).stream()
                            .map(row -> List.<Object>of(
                                    row.get("id").longValue(),
                                    row.get("text").asText(""),
                                    row.get("number").doubleValue(),
                                    LocalDateTime.parse(row.get("moment").asText()),
                                    row.get("more").asText("")))
                            .toList());
        }
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void jsonGivesTheRowsThatJacksonDoes(int seed) throws IOException {
        String json = json(new Random(31L * seed * seed), 5000);
        for (int threads : new int[] {1, 4}) {
            List<JsonNode> rows = written(json, threads);
            rows.stream().filter(row -> row.get("items").isNull()).forEach(row -> ((ObjectNode) row).remove("items"));
            assertSame(rowsOf(json), rows);
        }
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void damagedTextGivesRowsOrAClearFailure(int seed) throws IOException {
        Random random = new Random(seed);
        for (int round = 0; round < 60; round++) {
            byte[] whole = (round % 2 == 0 ? csv(random, ',', "\n", 5) : json(random, 5)).getBytes(UTF_8);
            byte[] bytes = Arrays.copyOf(whole, random.nextBoolean() ? whole.length : random.nextInt(whole.length) + 1);
            for (int damage = random.nextInt(4); damage > 0; damage--) {
                bytes[random.nextInt(bytes.length)] = (byte)
                        (random.nextInt(5) == 0 ? random.nextInt() : "\"\\,{}[]:\n0-e ".charAt(random.nextInt(13)));
            }
            Path out = folder.resolve("out" + round);
            Flow writer = Flow.textWriter(out, "Invalid Records", round % 4 < 2 ? "Fail" : "Route")
                    .run(bytes, Map.of());
            if (!writer.errors().isEmpty()) {
                assertThat(writer.error())
                        .matches("(?s)(Line \\d+|The |Column |Cannot write to .*Every value).*")
                        .doesNotContain("Exception", "java.");
                assertThat(Flow.files(out)).isEmpty();
            } else if (!Flow.files(out).isEmpty()) {
                writer.one("success")
                        .assertAttributeEquals(
                                "record.count",
                                Long.toString(Flow.reader(out).run().total("record.count")));
            }
        }
    }
}
