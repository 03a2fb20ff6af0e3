package io.parquetfileset.processors;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.parquetfileset.schema.Json;
import io.parquetfileset.services.ParquetRecordReader;
import io.parquetfileset.services.ParquetRecordWriter;
import io.parquetfileset.testing.Duck;
import io.parquetfileset.testing.Flow;
import io.parquetfileset.testing.RandomTable;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.avro.Conversions;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericFixed;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.DecoderFactory;
import org.apache.nifi.avro.AvroReader;
import org.apache.nifi.avro.AvroRecordSetWriter;
import org.apache.nifi.controller.ControllerService;
import org.apache.nifi.json.JsonRecordSetWriter;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.serialization.MalformedRecordException;
import org.apache.nifi.serialization.RecordReader;
import org.apache.nifi.serialization.RecordReaderFactory;
import org.apache.nifi.serialization.RecordSetWriter;
import org.apache.nifi.serialization.RecordSetWriterFactory;
import org.apache.nifi.serialization.SimpleRecordSchema;
import org.apache.nifi.serialization.record.MapRecord;
import org.apache.nifi.serialization.record.RecordField;
import org.apache.nifi.serialization.record.RecordFieldType;
import org.apache.nifi.util.MockComponentLog;
import org.apache.nifi.util.MockFlowFile;
import org.apache.parquet.avro.AvroParquetReader;
import org.apache.parquet.avro.AvroParquetWriter;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.hadoop.ParquetReader;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.io.LocalInputFile;
import org.apache.parquet.io.LocalOutputFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** ParquetRecordReader and ParquetRecordWriter, beside NiFi's own record services and parquet-avro. */
class RecordServicesTest {
    private static final Schema AVRO = new Schema.Parser().parse(Flow.json("""
            {'type':'record','name':'Order','namespace':'shop','doc':'One order','fields':[
              {'name':'id','type':'long','doc':'Its number'},
              {'name':'state','type':{'type':'enum','name':'State','symbols':['OPEN','PAID']},'default':'OPEN'},
              {'name':'total','type':{'type':'bytes','logicalType':'decimal','precision':9,'scale':2}},
              {'name':'hash','type':['null',{'type':'fixed','name':'Hash','size':2}],'default':null},
              {'name':'day','type':{'type':'int','logicalType':'date'}},
              {'name':'at','type':{'type':'long','logicalType':'timestamp-micros'}},
              {'name':'clock','type':{'type':'int','logicalType':'time-millis'}},
              {'name':'lines','type':{'type':'array','items':{'type':'record','name':'Line','fields':[{'name':'sku','type':'string'}]}}},
              {'name':'tags','type':{'type':'map','values':['null','double']}}]}"""));

    @TempDir
    Path folder;

    static IntStream seeds() {
        return RandomRowsTest.seeds();
    }

    private static <T extends ControllerService> T enabled(T service, String... properties) {
        Flow.reader("unused").service("Record Writer", service, properties);
        return service;
    }

    /** As ConvertRecord does. */
    private static byte[] convert(RecordReaderFactory from, byte[] content, RecordSetWriterFactory to)
            throws Exception {
        ComponentLog log = new MockComponentLog("test", "test");
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        try (RecordReader reader = from.createRecordReader(Map.of(), new ByteArrayInputStream(content), -1, log);
                RecordSetWriter writer = to.createWriter(
                        log, to.getSchema(Map.of(), reader.getSchema()), out, Map.<String, String>of())) {
            writer.write(reader.createRecordSet());
        }
        return out.toByteArray();
    }

    @Test
    void aLaterRecordWithAnotherFieldFailsEvenIfItHasNoMore() throws Exception {
        Function<String, MapRecord> with = name -> new MapRecord(
                new SimpleRecordSchema(List.of(new RecordField(name, RecordFieldType.INT.getDataType()))),
                Map.of(name, 1));
        try (RecordSetWriter writer = enabled(new ParquetRecordWriter())
                .createWriter(
                        new MockComponentLog("", this),
                        with.apply("a").getSchema(),
                        new ByteArrayOutputStream(),
                        Map.<String, String>of())) {
            writer.write(with.apply("a"));
            assertThatThrownBy(() -> writer.write(with.apply("b"))).hasMessageContaining("Record 2 has the field [b]");
        }
    }

    private Path copy(Path file, String... writerProperties) throws Exception {
        return Files.write(
                folder.resolve("copy.parquet"),
                convert(
                        enabled(new ParquetRecordReader()),
                        Files.readAllBytes(file),
                        enabled(new ParquetRecordWriter(), writerProperties)));
    }

    private static void assertSame(Path copy, Path original) {
        Function<Path, JsonNode> columns = file -> Json.read(
                        new Flow(DescribeParquetFileSet.class, file)
                                .run()
                                .one("success")
                                .getContent(),
                        JsonNode.class,
                        "It")
                .get("columns");
        assertThat(columns.apply(copy)).isEqualTo(columns.apply(original));
        assertThat(Flow.read(copy)).isEqualTo(Flow.read(original));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void randomTablesComeBackWithTheirValuesAndTypes(int seed) throws Exception {
        Path file = Duck.write(folder.resolve("a.parquet"), new RandomTable(500 + seed, 3000).select());
        assertSame(copy(file), file);
        assertThat(Duck.difference("FROM '" + file + "'", "FROM '" + folder + "/copy.parquet'"))
                .isEmpty();
    }

    @Test
    void soDoTheValuesThatNiFisOwnTypesWouldChange() throws Exception {
        Path file = Duck.write(folder.resolve("a.parquet"), """
                SELECT TIMESTAMPTZ '2024-11-03 05:30:00.000001Z' + to_hours(range) AS repeated, TIMESTAMP_NS '2024-03-10 02:30:00.000000001' AS skipped,
                TIMESTAMPTZ '0001-01-01 00:00:00Z' AS ancient, DATE '1582-10-10' AS gap, TIME '23:59:59.999999' AS t, INTERVAL 14 MONTHS AS span, 200::UTINYINT AS small,
                'NaN'::FLOAT AS nan, -0.0::DOUBLE AS zero, ''::BLOB AS no_bytes, '' AS no_text, '{}'::JSON AS doc, MAP {[1]: 'a'} AS by_list, MAP {'\\xFF'::BLOB: 1} AS by_bytes, 1 AS "odd name" FROM range(2)""");
        assertSame(copy(file), file);
        Path throughTheReader = Files.write(
                folder.resolve("b.parquet"),
                Flow.reader(file)
                        .recordWriter(new ParquetRecordWriter(), "Sort By", "repeated")
                        .run()
                        .one("success")
                        .toByteArray());
        assertSame(throughTheReader, file);
        Flow.textWriter(folder.resolve("set"))
                .service("Record Reader", new ParquetRecordReader())
                .run(file)
                .succeeded();
        assertSame(folder.resolve("set"), file);
    }

    @Test
    void theWriterHasTheFileOptionsAndRefusesWhatDoesNotFit() throws Exception {
        Path file = Duck.write(folder.resolve("a.parquet"), "SELECT range AS id, range / 2 AS half FROM range(50000)");
        Path sorted = copy(
                file,
                "Sort By",
                "id DESC",
                "Compression",
                "ZSTD",
                "Column Types",
                "half DECIMAL(9,1)",
                "Row Group Size",
                "50 KB");
        assertThat(Flow.read(sorted)).hasSize(50_000).startsWith(Flow.json("{'id':49999,'half':24999.5}"));
        assertThat(Duck.query(
                        "SELECT DISTINCT compression FROM parquet_metadata('" + sorted + "') WHERE row_group_id > 0"))
                .containsExactly("ZSTD");
        assertThatThrownBy(() -> copy(file, "Column Types", "half INT64"))
                .hasMessageContainingAll("Record 2 ", "column [half]", "[0.5]");
        assertThatThrownBy(() -> copy(Files.writeString(folder.resolve("a.csv"), "a,b\n1,2\n3,4\n")))
                .isInstanceOf(MalformedRecordException.class)
                .hasMessageContaining("Choose a Record Reader");
        Path empty = Duck.write(folder.resolve("empty.parquet"), "SELECT 1 AS id LIMIT 0");
        assertSame(copy(empty), empty);
    }

    @Test
    void nifisOwnWritersTakeTheRecords() throws Exception {
        byte[] file = Files.readAllBytes(
                Duck.write(
                        folder.resolve("a.parquet"),
                        "SELECT 1.50 AS d, DATE '1500-01-02' AS day, TIMESTAMP '2027-01-04 10:00:00.123456' AS ts, [1, NULL] AS l"));
        assertThat(convert(
                        enabled(new ParquetRecordReader()),
                        file,
                        enabled(new JsonRecordSetWriter(), "Timestamp Format", "yyyy-MM-dd HH:mm:ss.SSSSSS")))
                .asString(UTF_8)
                .contains("\"d\":1.50", "\"ts\":\"2027-01-04 10:00:00.123456\"", "\"l\":[1,null]");
        byte[] avro = convert(enabled(new ParquetRecordReader()), file, enabled(new AvroRecordSetWriter()));
        assertThat(Flow.read(
                        Files.write(
                                folder.resolve("b.parquet"),
                                convert(enabled(new AvroReader()), avro, enabled(new ParquetRecordWriter()))),
                        "Columns",
                        "d, l"))
                .containsExactly(Flow.json("{'d':1.50,'l':[1,null]}"));
    }

    private static List<GenericRecord> byParquetAvro(Path file) throws IOException {
        List<GenericRecord> records = new ArrayList<>();
        try (ParquetReader<GenericRecord> reader = AvroParquetReader.<GenericRecord>builder(
                        new LocalInputFile(file), new PlainParquetConfiguration())
                .withDataModel(new GenericData())
                .build()) {
            while (reader.read() instanceof GenericRecord record) {
                records.add(record);
            }
        }
        return records;
    }

    @Test
    void aFileOfParquetAvroKeepsItsAvroSchema() throws Exception {
        Path file = folder.resolve("a.parquet");
        GenericRecord order = new GenericDatumReader<GenericRecord>(AVRO)
                .read(
                        null,
                        DecoderFactory.get()
                                .jsonDecoder(
                                        AVRO,
                                        Flow.json(
                                                "{'id':1,'state':'PAID','total':'\\u0004\\u00D2','hash':{'shop.Hash':'ab'},'day':20000,'at':1730611800000001,'clock':5,'lines':[{'sku':'x'}],'tags':{'a':null}}")));
        try (ParquetWriter<GenericRecord> writer = AvroParquetWriter.<GenericRecord>builder(new LocalOutputFile(file))
                .withConf(new PlainParquetConfiguration())
                .withDataModel(new GenericData())
                .withSchema(AVRO)
                .build()) {
            writer.write(order);
        }

        MockFlowFile rows = Flow.reader(file).run().one("success");
        assertThat(rows.getAttribute("avro.schema")).isEqualTo(AVRO.toString());
        assertThat(rows.getContent()).contains("\"total\":12.34", "\"at\":\"2024-11-03T05:30:00.000001Z\"");
        assertThat(Flow.reader(file, "Columns", "state, _row_number")
                        .run()
                        .one("success")
                        .getAttribute("avro.schema"))
                .contains("\"Order\"", "PAID", "_row_number");

        List<GenericRecord> copied = byParquetAvro(copy(file));
        assertThat(copied).containsExactly(order);
        assertThat(copied.getFirst().getSchema().toString()).isEqualTo(AVRO.toString());
    }

    @Test
    void parquetAvroReadsWhatWeWrite() throws Exception {
        Path file = Duck.write(
                folder.resolve("a.parquet"),
                "SELECT range AS id, 12.34 AS d, ['a', NULL] AS l, {long: {x: 1}} AS s, MAP {'k': 1} AS m, DATE '1970-01-03' AS day FROM range(20)");
        Flow.parquetWriter(folder.resolve("set"), "File", "b.parquet")
                .run(Duck.write(folder.resolve("plain.parquet"), "SELECT * EXCLUDE (d, s) FROM '" + file + "'"))
                .succeeded();
        assertThat(byParquetAvro(folder.resolve("set/b.parquet")))
                .hasSize(20)
                .first()
                .asString()
                .contains("\"id\": 0", "\"m\": {\"k\": 1}", "\"day\": 2");
        GenericRecord first = byParquetAvro(
                        copy(Duck.write(folder.resolve("c.parquet"), "SELECT * EXCLUDE s FROM '" + file + "'")))
                .getFirst();
        Schema decimal = first.getSchema().getField("d").schema().getTypes().getLast();
        assertThat(new Conversions.DecimalConversion()
                        .fromFixed((GenericFixed) first.get("d"), decimal, decimal.getLogicalType()))
                .isEqualTo("12.34");
        assertThat(new Schema.Parser()
                        .parse(Flow.reader(file).run().one("success").getAttribute("avro.schema"))
                        .getFields())
                .hasSize(6);
    }
}
