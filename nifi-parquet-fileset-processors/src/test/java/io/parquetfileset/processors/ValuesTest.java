package io.parquetfileset.processors;

import static io.parquetfileset.testing.Flow.json;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.parquetfileset.testing.Duck;
import io.parquetfileset.testing.Flow;
import io.parquetfileset.testing.Formats;
import io.parquetfileset.testing.LibraryFiles;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.HexFormat;
import java.util.Map;
import org.apache.nifi.json.JsonRecordSetWriter;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.io.api.Binary;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Values that other tools change, through every output format and NiFi's own writers. */
class ValuesTest {
    @TempDir
    Path folder;

    private Path file() {
        return folder.resolve("a.parquet");
    }

    private void assertReads(String expected, String... properties) throws IOException {
        assertThat(Formats.readInEveryFormat(file(), folder, properties)).containsExactly(json(expected));
    }

    private static Binary int96(LocalDate date, long nanos) {
        return new NanoTime((int) date.toEpochDay() + 2_440_588, nanos).toBinary();
    }

    @Test
    void theJvmIsInAZoneWithDaylightSaving() {
        assertThat(ZoneId.systemDefault()).isEqualTo(ZoneId.of("America/New_York"));
    }

    @Test
    void decimalsOnEveryPhysicalType() throws IOException {
        LibraryFiles.write(
                file(),
                "required int32 a (DECIMAL(5,2)); required int64 b (DECIMAL(18,18)); required fixed_len_byte_array(16) c (DECIMAL(38,1)); required binary d (DECIMAL(4,1)); required binary e (DECIMAL(50,0));",
                row -> row.append("a", 12345)
                        .append("b", -5L)
                        .append("c", Binary.fromConstantByteArray(new BigInteger("-" + "9".repeat(38)).toByteArray()))
                        .append("d", Binary.fromConstantByteArray(new byte[] {-1}))
                        .append(
                                "e",
                                Binary.fromConstantByteArray(
                                        BigInteger.TEN.pow(49).toByteArray())));
        assertReads("{'a':123.45,'b':-0.000000000000000005,'c':-" + "9".repeat(37) + ".9,'d':-0.1,'e':1"
                + "0".repeat(49) + "}");
    }

    @Test
    void unsignedIntegersStayPositive() throws IOException {
        Duck.write(
                file(),
                "SELECT 255::UTINYINT a, 3000000000::UINTEGER b, 18446744073709551615::UBIGINT c, (-9223372036854775808)::BIGINT d");
        assertReads("{'a':255,'b':3000000000,'c':18446744073709551615,'d':-9223372036854775808}");
    }

    @Test
    void int96ReachesTheYear9999AndHasItsOptions() throws IOException {
        Binary stored = int96(LocalDate.of(9999, 12, 31), 1);
        LibraryFiles.write(file(), "required int96 t;", row -> row.append("t", stored));
        assertReads("{'t':'9999-12-31T00:00:00.000000001Z'}");
        assertReads("{'t':'30/12/9999 19'}", "Date Time Format", "dd/MM/yyyy HH", "Time Zone", "America/New_York");
        assertReads("{'t':" + new BigInteger(stored.getBytes()) + "}", "INT96 As Timestamp", "false");
    }

    @Test
    void timesAndTimestampsKeepEveryDigitAndTheRepeatedHour() throws IOException {
        long second = Instant.parse("2024-11-03T05:30:00Z").getEpochSecond();
        LibraryFiles.write(
                file(),
                "required int64 a (TIMESTAMP(MILLIS,true)); required int64 b (TIMESTAMP(MICROS,true)); required int64 c (TIMESTAMP(NANOS,false)); required int64 d (TIME(NANOS,false)); required int32 e (TIME(MILLIS,true)); required int32 f (DATE);",
                row -> row.append("a", second * 1000)
                        .append("b", second * 1_000_000 + 123_456)
                        .append("c", -1L)
                        .append("d", 86_399_999_999_999L)
                        .append("e", 1500)
                        .append("f", -1));
        assertReads(
                "{'a':'2024-11-03T05:30:00Z','b':'2024-11-03T05:30:00.123456Z','c':'1969-12-31T23:59:59.999999999','d':'23:59:59.999999999','e':'00:00:01.500','f':'1969-12-31'}");
        assertReads(
                "{'a':1730611800000,'b':1730611800123456,'c':-1,'d':86399999999999,'e':1500,'f':'1969-12-31'}",
                "Use Datetime Types",
                "false");
        assertThat(Flow.read(file(), "Time Zone", "America/New_York", "Columns", "a,c"))
                .containsExactly(json("{'a':'2024-11-03T01:30:00-04:00','c':'1969-12-31T23:59:59.999999999'}"));
    }

    @Test
    void aWritersOwnSchemaGetsItsTypesButNeverAShiftedInstant() throws IOException {
        Duck.write(folder.resolve("a.parquet"), "SELECT DATE '2024-01-31' d, TIMESTAMPTZ '2024-07-01 12:00:00Z' t");
        Duck.write(folder.resolve("b.parquet"), "SELECT DATE '2024-01-31' d, TIMESTAMPTZ '2024-11-03 05:30:00Z' t");
        Flow flow = Flow.reader(folder)
                .recordWriter(
                        new JsonRecordSetWriter(),
                        "schema-access-strategy",
                        "schema-text-property",
                        "Date Format",
                        "dd.MM.yyyy",
                        "Timestamp Format",
                        "yyyy-MM-dd HH:mmXXX")
                .run();
        assertThat(flow.lines()).containsExactly(json("[{'d':'31.01.2024','t':'2024-07-01 08:00-04:00'}]"));
        assertThat(flow.error()).contains("b.parquet", "would change [2024-11-03T05:30:00Z]");
    }

    @Test
    void sparksLegacyCalendarIsRebased() throws IOException {
        LocalDate julian = LocalDate.of(1001, 1, 7);
        LibraryFiles.write(
                file(),
                "required int32 d (DATE); required int64 t (TIMESTAMP(MICROS,true)); required int96 n;",
                writer -> writer.withExtraMetaData(Map.of(
                        "org.apache.spark.version",
                        "3.5.0",
                        "org.apache.spark.legacyDateTime",
                        "",
                        "org.apache.spark.legacyINT96",
                        "",
                        "org.apache.spark.timeZone",
                        "UTC")),
                1,
                (row, i) -> row.append("d", (int) julian.toEpochDay())
                        .append("t", julian.toEpochDay() * 86_400_000_000L + 1)
                        .append("n", int96(julian, 0)));
        assertReads(
                "{'d':'1001-01-01','t':'1001-01-01T00:00:00.000001Z','n':'1001-01-01T00:00:00Z'}",
                "Row Filter",
                "d = DATE '1001-01-01'");
    }

    @Test
    void oddNamesAreKept() throws IOException {
        Duck.write(
                file(),
                json("SELECT 1 'unit-price', 2 'a.b', 3 'größe', 4 '1st', 5 unit_price, struct_pack('x y' := 6) s"));
        assertReads(
                "{'unit-price':1,'a.b':2,'größe':3,'1st':4,'unit_price':5,'s':{'x y':6}}",
                "Row Filter",
                json("'unit-price' = 1 AND a.b = 2 AND größe = 3 AND s.'x y' = 6"));
    }

    @Test
    void nestedValuesKeepTheirShape() throws IOException {
        Duck.write(file(), "SELECT ['a', NULL] l, [{element: 1}] e, MAP {1: 'x', 2: NULL} m");
        assertReads("{'l':['a',null],'e':[{'element':1}],'m':{'1':'x','2':null}}");
        assertThat(Flow.read(file(), "Use Old Data Format", "true", "Columns", "l,m"))
                .containsExactly(
                        json(
                                "{'l':{'list':[{'element':'a'},{'element':null}]},'m':{'key_value':[{'key':1,'value':'x'},{'key':2,'value':null}]}}"));
    }

    @Test
    void legacyListsAreLists() throws IOException {
        LibraryFiles.write(
                file(),
                "optional group a (LIST) { repeated int32 item; } optional group b (LIST) { repeated group array { required int32 x; } } optional group c (LIST) { repeated group c_tuple { required int32 x; } } repeated int32 d;",
                row -> {
                    row.addGroup("a").append("item", 1);
                    row.addGroup("b").addGroup("array").append("x", 2);
                    row.addGroup("c").addGroup("c_tuple").append("x", 3);
                });
        assertReads("{'a':[1],'b':[{'x':2}],'c':[{'x':3}],'d':[]}");
    }

    @Test
    void theRarerTypes() throws IOException {
        LibraryFiles.write(
                file(),
                "required fixed_len_byte_array(16) u (UUID); required binary e (ENUM); required binary j (JSON); required fixed_len_byte_array(12) i (INTERVAL); required binary b; required double n; required binary s (STRING);",
                row -> row.append(
                                "u",
                                Binary.fromConstantByteArray(
                                        HexFormat.of().parseHex("00112233445566778899aabbccddeeff")))
                        .append("e", "RED")
                        .append("j", "[1]")
                        .append("i", Binary.fromConstantByteArray(HexFormat.of().parseHex("0e00000003000000dc050000")))
                        .append("b", "hi")
                        .append("n", Double.NEGATIVE_INFINITY)
                        .append("s", "\1\t"));
        assertReads(
                "{'u':'00112233-4455-6677-8899-aabbccddeeff','e':'RED','j':'[1]','i':'P14M3DT1.5S','b':'aGk=','n':'-Infinity','s':'\\u0001\\t'}");
        assertReads("{'b':'hi'}", "Binary As String", "true", "Columns", "b");
    }

    @Test
    void textThatIsNotUtf8IsRefused() throws IOException {
        LibraryFiles.write(
                file(),
                "required binary s (STRING);",
                row -> row.append("s", Binary.fromConstantByteArray("größe".getBytes(ISO_8859_1))));
        assertThat(Flow.reader(file()).run().error()).contains("Column [s]", "not valid UTF-8");
    }

    @Test
    void csvTellsNullFromEmptyText() throws IOException {
        Duck.write(file(), "SELECT NULL::VARCHAR a, '' b, 'x,\"y\"' c, [1, 2] d");
        assertThat(Flow.reader(file(), "Output Format", "CSV")
                        .run()
                        .one("success")
                        .getContent())
                .isEqualTo("a,b,c,d\n,\"\",\"x,\"\"y\"\"\",\"[1,2]\"\n");
    }

    @Test
    void aZeroRowFileAndAStaleCountChangeNothing() throws IOException {
        Duck.write(file(), "SELECT 'text' AS id WHERE false");
        Duck.write(folder.resolve("b.parquet"), "FROM range(10) r(id)");
        assertThat(Formats.readInEveryFormat(folder, folder)).hasSize(10);
        Flow flow = Flow.reader(folder).run(Map.of("record.count", "3"));
        assertThat(flow.lines()).hasSize(10);
        flow.one("success").assertAttributeEquals("record.count", "10");
    }
}
