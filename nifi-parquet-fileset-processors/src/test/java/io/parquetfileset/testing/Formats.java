package io.parquetfileset.testing;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.parquetfileset.rows.Texts;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.Temporal;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.apache.commons.csv.QuoteMode;
import org.apache.nifi.avro.AvroRecordSetWriter;
import org.apache.nifi.csv.CSVRecordSetWriter;
import org.apache.nifi.json.JsonRecordSetWriter;

/** Checks that every output format says what JSON Lines says, and that JSON Lines says what DuckDB says. */
public final class Formats {
    private static final ObjectMapper JSON = new ObjectMapper()
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .configure(com.fasterxml.jackson.databind.cfg.JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES, false);

    private Formats() {}

    private static JsonNode parse(String json) {
        try {
            return JSON.readTree(json);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns the JSON Lines. */
    public static List<String> readInEveryFormat(Path source, Path scratch, String... properties) throws IOException {
        List<String> lines = Flow.read(source, properties);
        List<JsonNode> rows = lines.stream().map(Formats::parse).toList();
        assertCsv(
                rows,
                Flow.reader(source, properties)
                        .set("Output Format", "CSV")
                        .run()
                        .succeeded()
                        .one("success")
                        .getContent(),
                true);
        Path parquet = Files.write(
                Files.createTempFile(scratch, ".out", ".parquet"),
                Flow.reader(source, properties)
                        .set("Output Format", "Parquet")
                        .run()
                        .succeeded()
                        .one("success")
                        .toByteArray());
        assertThat(Flow.read(parquet)).isEqualTo(lines);
        assertCsv(
                rows,
                Flow.reader(source, properties)
                        .recordWriter(
                                new CSVRecordSetWriter(),
                                "CSV Format",
                                "custom",
                                "Trim Fields",
                                "false",
                                "Escape Character",
                                "")
                        .run()
                        .succeeded()
                        .one("success")
                        .getContent(),
                false);
        // NiFi's JSON writer has no way to say NaN unless it may use scientific notation.
        assertRows(
                rows,
                parse(Flow.reader(source, properties)
                                .recordWriter(new JsonRecordSetWriter(), "Allow Scientific Notation", "true")
                                .run()
                                .succeeded()
                                .one("success")
                                .getContent())
                        .valueStream()
                        .toList());
        assertRows(
                rows,
                avroRows(Flow.reader(source, properties)
                        .recordWriter(new AvroRecordSetWriter())
                        .run()
                        .succeeded()
                        .one("success")
                        .toByteArray()));
        return lines;
    }

    public static void assertAgreesWithDuckDb(List<String> lines, String query) {
        assertRows(
                lines.stream().map(Formats::parse).toList(),
                Duck.query("SELECT to_json(t) FROM (" + query + ") t").stream()
                        .map(row -> parse(row.replaceAll("(?<=[:,\\[])(NaN|-?Infinity)(?=[,}\\]])", "\"$1\"")))
                        .toList());
    }

    private static List<JsonNode> avroRows(byte[] content) throws IOException {
        List<JsonNode> rows = new ArrayList<>();
        try (org.apache.avro.file.DataFileStream<Object> stream = new org.apache.avro.file.DataFileStream<>(
                new ByteArrayInputStream(content), new org.apache.avro.generic.GenericDatumReader<>())) {
            stream.forEach(row -> rows.add(avro(row, stream.getSchema())));
        }
        return rows;
    }

    private static JsonNode avro(Object value, org.apache.avro.Schema declared) {
        org.apache.avro.Schema schema = declared.isUnion() ? declared.getTypes().getLast() : declared;
        ObjectNode object = JSON.createObjectNode();
        switch (value) {
            case org.apache.avro.generic.GenericRecord record ->
                schema.getFields()
                        .forEach(field -> object.set(
                                field.aliases().stream().findFirst().orElse(field.name()),
                                avro(record.get(field.pos()), field.schema())));
            case Map<?, ?> map ->
                map.forEach((key, item) -> object.set(key.toString(), avro(item, schema.getValueType())));
            case List<?> list -> {
                return JSON.createArrayNode()
                        .addAll(list.stream()
                                .map(item -> avro(item, schema.getElementType()))
                                .toList());
            }
            case ByteBuffer buffer -> {
                byte[] bytes = new byte[buffer.remaining()];
                buffer.get(bytes);
                return schema.getLogicalType() instanceof org.apache.avro.LogicalTypes.Decimal decimal
                        ? DecimalNode.valueOf(new BigDecimal(new BigInteger(bytes), decimal.getScale()))
                        : TextNode.valueOf(Base64.getEncoder().encodeToString(bytes));
            }
            case Integer days
            when schema.getLogicalType() != null -> {
                return TextNode.valueOf(LocalDate.ofEpochDay(days).toString());
            }
            case null -> {
                return NullNode.instance;
            }
            default -> {
                return value instanceof CharSequence || value.toString().matches("NaN|-?Infinity")
                        ? TextNode.valueOf(value.toString())
                        : parse(value.toString());
            }
        }
        return object;
    }

    private static void assertCsv(List<JsonNode> rows, String csv, boolean tellsNullFromEmpty) throws IOException {
        List<CSVRecord> records = CSVParser.parse(
                        csv,
                        CSVFormat.RFC4180
                                .builder()
                                .setQuoteMode(QuoteMode.ALL_NON_NULL)
                                .get())
                .getRecords();
        assertThat(records).hasSize(rows.size() + 1);
        for (int row = 0; row < rows.size(); row++) {
            for (int column = 0; column < rows.get(row).size(); column++) {
                JsonNode expected = rows.get(row).get(records.getFirst().get(column));
                String cell = records.get(row + 1).get(column);
                if (expected.isContainerNode() || expected.isNumber()) {
                    assertThat(same(expected, parse(cell)))
                            .as("%s is %s", cell, expected)
                            .isTrue();
                } else if (tellsNullFromEmpty) {
                    assertThat(cell).isEqualTo(expected.isNull() ? null : expected.asText());
                } else {
                    assertThat(requireNonNullElse(cell, "")).isEqualTo(expected.asText(""));
                }
            }
        }
    }

    private static void assertRows(List<JsonNode> ours, List<JsonNode> theirs) {
        assertThat(theirs).hasSameSizeAs(ours);
        for (int row = 0; row < ours.size(); row++) {
            assertThat(same(ours.get(row), theirs.get(row)))
                    .as("row %d: %s%nis %s", row, ours.get(row), theirs.get(row))
                    .isTrue();
        }
    }

    /** Equal, but for how each tool spells bytes, floats and times. */
    private static boolean same(JsonNode ours, JsonNode theirs) {
        if (ours.isObject()) {
            return theirs.isObject()
                    && ours.size() == theirs.size()
                    && ours.propertyStream()
                            .allMatch(field ->
                                    theirs.has(field.getKey()) && same(field.getValue(), theirs.get(field.getKey())));
        }
        if (ours.isArray()) {
            return theirs.isArray()
                    && ours.size() == theirs.size()
                    && IntStream.range(0, ours.size()).allMatch(i -> same(ours.get(i), theirs.get(i)));
        }
        if (ours.isNumber()) {
            BigDecimal other = theirs.isNumber() ? theirs.decimalValue() : Texts.number(theirs.asText());
            return other != null
                    && (ours.decimalValue().compareTo(other) == 0
                            || (ours.isFloatingPointNumber()
                                    && ours.decimalValue().precision() <= 9
                                    && Float.parseFloat(ours.asText()) == other.doubleValue()));
        }
        if (ours.equals(theirs) || !ours.isTextual()) {
            return ours.equals(theirs);
        }
        if (theirs.isTextual() && Texts.moment(ours.asText()) instanceof Temporal moment) {
            return Texts.moment(theirs.asText().replaceFirst("^\\d{5}", "+$0")) instanceof Temporal other
                    && Texts.instant(moment, ZoneOffset.UTC).equals(Texts.instant(other, ZoneOffset.UTC));
        }
        if (Texts.time(ours.asText()) instanceof LocalTime time) {
            return time.equals(Texts.time(theirs.asText()));
        }
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        theirs.forEach(each -> bytes.write(each.asInt()));
        Pattern.compile("(?s)\\\\x(..)|.")
                .matcher(theirs.asText())
                .results()
                .forEach(each -> bytes.write(
                        each.group(1) != null
                                ? HexFormat.fromHexDigits(each.group(1))
                                : each.group().charAt(0)));
        return !theirs.isNull()
                && Base64.getEncoder().encodeToString(bytes.toByteArray()).equals(ours.asText());
    }
}
