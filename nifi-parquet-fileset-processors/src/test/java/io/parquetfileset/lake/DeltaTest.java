package io.parquetfileset.lake;

import static io.parquetfileset.testing.DeltaLog.field;
import static io.parquetfileset.testing.Flow.json;
import static io.parquetfileset.testing.Flow.jsons;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.parquetfileset.processors.CompactParquetFileSet;
import io.parquetfileset.processors.DescribeParquetFileSet;
import io.parquetfileset.processors.ListParquetFileSet;
import io.parquetfileset.schema.Json;
import io.parquetfileset.testing.DeltaLog;
import io.parquetfileset.testing.Duck;
import io.parquetfileset.testing.Flow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.apache.nifi.util.MockFlowFile;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DeltaTest {
    @TempDir
    Path folder;

    private DeltaLog log;

    @BeforeEach
    void create() throws IOException {
        log = DeltaLog.ofCities(folder.resolve("a 100% table"));
        log.commit(log.add("San José+", 1, 2, true), log.add("Bern", 3, 4, true));
    }

    private static List<Integer> ids(Flow flow) {
        return flow.succeeded().lines().stream()
                .map(line -> Integer.valueOf(line.replaceFirst("\\D*(\\d+).*", "$1")))
                .sorted()
                .toList();
    }

    @Test
    void theLogSaysWhichFilesCountAndItsStatisticsPrune() throws IOException {
        log.commit(log.add("Bern", 5, 6, true), DeltaLog.remove("Bern", 3, 4, true));
        log.add("Uncommitted", 7, 8, true);
        assertThat(ids(Flow.reader(log.folder).run())).containsExactly(1, 2, 5, 6);
        for (String filter : List.of("id = 1", "city = 'San José+' AND id < 2", "id IN (0, 1) OR id > 6")) {
            Flow flow = Flow.reader(log.folder, "Row Filter", filter).run();
            assertThat(flow.lines()).containsExactly(json("{'id':1,'city':'San José+'}"));
            assertThat(flow.total("fileset.files.read")).isEqualTo(1);
        }
        assertThat(Flow.reader(log.folder, "Row Filter", "di = 1").run().error())
                .contains("[di]");
        assertThat(Flow.reader(log.folder, "File Filter", "*/*").run().error()).contains("chooses its own files");
    }

    @Test
    void tableVersionIsANumberOrAnInstant() throws IOException {
        log.commit(log.add("Bern", 5, 6, true));
        for (int version = 0; version < 3; version++) {
            Files.setLastModifiedTime(
                    log.entry(version), FileTime.from(Instant.parse("2026-01-0" + (version + 1) + "T00:00:00Z")));
        }
        assertThat(ids(Flow.reader(log.folder, "Table Version", "1").run())).containsExactly(1, 2, 3, 4);
        assertThat(ids(Flow.reader(log.folder, "Table Version", "2026-01-02T12:00:00Z")
                        .run()))
                .containsExactly(1, 2, 3, 4);
        assertThat(ids(Flow.reader(log.folder, "Table Version", "2026-02-01").run()))
                .hasSize(6);
        assertThat(Flow.reader(log.folder, "Table Version", "9").run().error()).contains("version 9");
        assertThat(Flow.reader(folder, "Table Version", "1").run().error()).contains("has no versions");
    }

    @Test
    void aScheduleGivesEachAppendedRowOnceAcrossARewriteAndRestarts() throws IOException {
        Flow reader = Flow.reader(log.folder);
        assertThat(ids(reader.tick())).containsExactly(1, 2, 3, 4);
        assertThat(ids(reader.tick())).isEmpty();
        log.commit(log.add("Bern", 5, 6, true));
        log.commit(
                log.add("Bern", 3, 6, false),
                DeltaLog.remove("Bern", 3, 4, false),
                DeltaLog.remove("Bern", 5, 6, false));
        log.commit(log.add("Bern", 7, 7, true));
        assertThat(ids(reader.tick())).containsExactly(5, 6, 7);

        log.commit(log.add("Bern", 3, 5, true), DeltaLog.remove("Bern", 3, 6, true));
        log.commit(log.add("Bern", 8, 8, true));
        assertThat(reader.tick().logged()).contains("Version 5 updates or deletes rows", "Changed Rows");
        assertThat(ids(reader.set("Changed Rows", "Skip").tick())).containsExactly(8);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRunThatIsStoppedHalfWayEndsOnItsVersion(boolean scheduled) throws IOException {
        Flow reader = Flow.reader(log.folder, "Max Files Per Work Unit", "1");
        assertThat(ids(reader.stopAfterOneUnit(scheduled))).containsExactly(3, 4);
        log.commit(log.add("Zug", 5, 6, true));
        log.commit(
                log.add("San José+", 1, 1, false),
                log.add("San José+", 2, 2, false),
                DeltaLog.remove("San José+", 1, 2, false));
        assertThat(ids(reader.stopAfterOneUnit(scheduled))).containsExactly(1, 2);
        if (scheduled) {
            assertThat(ids(reader.tick())).containsExactly(5, 6);
        } else {
            assertThat(reader.total("record.count")).isEqualTo(4);
        }
    }

    @Test
    void aSkippedCommitMayAddAColumnButNotPartitionAnew() throws IOException {
        Flow reader = Flow.reader(log.folder, "Changed Rows", "Skip").tick();
        Object[] columns = {field("id", "long"), field("city", "string"), field("new", "date")};
        log.commit(log.add("Bern", 5, 5, true));
        log.commit(DeltaLog.remove("Bern", 3, 4, true), DeltaLog.metadata(List.of("city"), Map.of(), columns));
        assertThat(ids(reader.tick())).containsExactly(5);
        log.commit(log.add("Bern", 6, 6, true));
        log.commit(DeltaLog.remove("Bern", 6, 6, true), DeltaLog.metadata(List.of(), Map.of(), columns));
        assertThat(reader.tick().logged()).contains("Version 5 has replaced it");
    }

    @Test
    void theTableSaysWhatATimestampMeansAndLooseStatisticsLoseNoRow() throws IOException {
        DeltaLog table = new DeltaLog(folder.resolve("loose"));
        table.commit(
                json(
                        "{'protocol':{'minReaderVersion':3,'minWriterVersion':7,'readerFeatures':['timestampNtz'],'writerFeatures':['timestampNtz']}}"),
                DeltaLog.metadata(
                        List.of(),
                        Map.of(),
                        field("ts", "timestamp"),
                        field("ntz", "timestamp_ntz"),
                        field("d", "decimal(38,18)")),
                table.add(
                        "a.parquet",
                        "SELECT TIMESTAMP '2027-01-04 10:00:00' AS ts, TIMESTAMPTZ '2027-01-04 10:00:00Z' AS ntz, 1.000000000000000001::DECIMAL(38,18) AS d",
                        Map.of(
                                "stats",
                                json(
                                        "{'numRecords':1,'minValues':{'d':1.0,'ntz':'2027-01-04 10:00:00'},'maxValues':{'d':1.0,'ntz':'2027-01-04 10:00:00'}}"))));
        for (String filter : List.of("d > 1", "ntz >= '2027-01-01'")) {
            assertThat(Flow.read(table.folder, "Time Zone", "Europe/Berlin", "Row Filter", filter))
                    .containsExactly(json(
                            "{'ts':'2027-01-04T11:00:00+01:00','ntz':'2027-01-04T10:00:00','d':1.000000000000000001}"));
        }
    }

    @Test
    void anAppendedFileThatIsGoneFailsAndCanBeReadOnceItIsBack() throws IOException {
        Flow reader = Flow.reader(log.folder).tick();
        log.commit(log.add("Bern", 5, 6, true));
        log.commit(
                log.add("Bern", 3, 6, false),
                DeltaLog.remove("Bern", 3, 4, false),
                DeltaLog.remove("Bern", 5, 6, false));
        Files.delete(log.folder.resolve("city=Bern/5-6.parquet"));
        MockFlowFile failed = reader.tick().one("failure");
        log.add("Bern", 5, 6, true);
        assertThat(ids(Flow.reader(log.folder).run(failed))).containsExactly(5, 6);
    }

    @Test
    void aWorkUnitStaysOnItsVersion() throws IOException {
        MockFlowFile unit = new Flow(ListParquetFileSet.class, log.folder).run().one("success");
        log.commit(
                DeltaLog.remove("Bern", 3, 4, true),
                DeltaLog.metadata(
                        List.of("city"), Map.of(), field("id", "long"), field("city", "string"), field("new", "date")));
        assertThat(Flow.reader(log.folder).run(unit).succeeded().lines())
                .hasSize(4)
                .contains(json("{'id':3,'city':'Bern'}"));
        assertThat(Flow.reader(Files.createDirectory(folder.resolve("other")))
                        .run(unit)
                        .error())
                .contains("is none now");
    }

    @Test
    void columnsAreFoundByTheirPhysicalNamesOrIds() throws IOException {
        for (String mode : List.of("name", "id")) {
            BiFunction<String, Integer, Object> mapped = (name, id) -> Map.of(
                    "name",
                    name,
                    "type",
                    id == 3 ? "date" : "long",
                    "nullable",
                    true,
                    "metadata",
                    Map.of("delta.columnMapping.id", id, "delta.columnMapping.physicalName", "col-" + id));
            DeltaLog table = new DeltaLog(folder.resolve(mode));
            table.commit(
                    json("{'protocol':{'minReaderVersion':2,'minWriterVersion':5}}"),
                    DeltaLog.metadata(
                            List.of("day"),
                            Map.of("delta.columnMapping.mode", mode),
                            mapped.apply("renamed", 1),
                            mapped.apply("col-2", 4),
                            mapped.apply("day", 3)),
                    table.add(
                            "a.parquet",
                            "SELECT 7 AS \"%s\", 8 AS \"col-2\"".formatted(mode.equals("id") ? "any" : "col-1"),
                            Map.of("partitionValues", Map.of("col-3", "2027-01-04")),
                            mode.equals("id") ? "FIELD_IDS {'any': 1, 'col-2': 2}" : "COMPRESSION zstd"));
            assertThat(Flow.read(table.folder, "Row Filter", "renamed = 7 AND day > '2027-01-01'"))
                    .containsExactly(jsons("{'renamed':7,'col-2':null,'day':'2027-01-04'}"));
        }
    }

    @Test
    void aMissingEntryAnUnknownFeatureAndAFileElsewhereFailWithTheCause() throws IOException {
        Flow behind = Flow.reader(log.folder).tick();
        log.commit(log.add("Bern", 5, 6, true)).commit(log.add("Bern", 7, 8, true));
        Files.move(log.entry(2), folder.resolve("aside"));
        assertThat(Flow.reader(log.folder).run().error()).contains("not contiguous");
        assertThat(behind.tick().logged()).contains("not contiguous");
        Files.move(folder.resolve("aside"), log.entry(2));

        Path secret = Duck.write(folder.resolve("secret.parquet"), "SELECT 1 AS id");
        for (String path : List.of("file://" + secret, "../secret.parquet")) {
            DeltaLog prying = DeltaLog.ofCities(folder.resolve("prying" + path.length()));
            prying.commit(prying.add("a.parquet", "SELECT 1 AS id", Map.of("path", path)));
            assertThat(Flow.reader(prying.folder).run().error())
                    .contains("secret.parquet")
                    .containsPattern("outside|\\.\\.");
        }

        log.commit(
                json(
                        "{'protocol':{'minReaderVersion':3,'minWriterVersion':7,'readerFeatures':['telepathy'],'writerFeatures':['telepathy']}}"));
        assertThat(Flow.reader(log.folder).run().error()).contains("telepathy");
    }

    @Test
    void aLogThatCannotBeFollowedFromItsLastEntryIsReadAgain() throws IOException {
        assertThat(ids(Flow.reader(log.folder).run())).hasSize(4);
        Files.delete(log.entry(1));
        assertThat(ids(Flow.reader(log.folder).run())).isEmpty();
    }

    @Test
    void itIsDescribedAndNeverChanged() throws IOException {
        assertThat(new Flow(DescribeParquetFileSet.class, log.folder)
                        .run()
                        .one("success")
                        .getContent())
                .contains("\"rowCount\":4", "\"version\":\"1\"", "\"partitionColumns\":[\"city\"]");
        for (Flow change : List.of(
                Flow.writer(log.folder),
                Flow.deleter(log.folder, "id = 1"),
                new Flow(CompactParquetFileSet.class, log.folder))) {
            assertThat(change.run(json("{'id':9}")).error()).contains("can only be read");
        }
        assertThat(Flow.files(log.folder)).noneMatch(path -> path.contains("_fileset"));
    }

    @Test
    void variantsAreJsonWhetherShreddedOrNot() throws IOException {
        List<String> documents = List.of(
                jsons("{'a':1,'b':{'c':[1.5,'x',null]},'z':true}", "{'a':2}", "{'a':'text'}", "[1,2]", "'plain'"));
        String rows = documents.stream()
                .map(document -> "SELECT '" + document + "'::JSON::VARIANT AS v")
                .collect(joining(" UNION ALL "));
        for (String option : List.of("COMPRESSION zstd", "SHREDDING {v: 'STRUCT(a INTEGER, z BOOLEAN)'}")) {
            Path file = Duck.write(folder.resolve("variants.parquet"), rows, option);
            assertThat(Flow.read(file))
                    .map(line -> Json.MAPPER.readValue(line, Map.class).get("v"))
                    .containsExactlyElementsOf(documents);
        }
    }
}
