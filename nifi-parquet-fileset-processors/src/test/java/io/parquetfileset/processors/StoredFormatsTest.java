package io.parquetfileset.processors;

import static io.parquetfileset.testing.Flow.json;
import static io.parquetfileset.testing.Flow.jsons;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.parquetfileset.testing.Duck;
import io.parquetfileset.testing.Flow;
import io.parquetfileset.testing.Inputs;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Base64;
import java.util.Map;
import org.apache.nifi.components.state.Scope;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Version 1 of each stored format, spelled out as users have it on disk. These samples never change. */
class StoredFormatsTest {
    private static final String COLUMNS = "[{'name':'v','type':'INT32'},{'name':'k','type':'STRING'}]";

    @TempDir
    Path folder;

    private Path file(String path, int value) throws IOException {
        Path file = Duck.write(
                folder.resolve(path),
                "SELECT " + value + " AS v",
                "KV_METADATA {'fileset.version': '1', 'fileset.commit': '00000000000000aa', 'fileset.load': 'night', 'fileset.partition.columns': '"
                        + json("[{'name':'k','type':'STRING'}]") + "'}");
        return Files.setLastModifiedTime(file, FileTime.fromMillis(5000));
    }

    private void document(String path, String text) throws IOException {
        Files.createDirectories(folder.resolve(path).getParent());
        Files.writeString(folder.resolve(path), json(text));
    }

    @Test
    void footerEntriesGiveTheTypeAndTheLoad() throws IOException {
        file("k=7/a.parquet", 1);
        Flow.writer(folder, "Partition By", "k", "Write Mode", "Overwrite Partitions", "Load Identifier", "night")
                .run(json("{'v':2,'k':'7'}"))
                .succeeded();
        assertThat(Flow.read(folder)).containsExactly(jsons("{'v':1,'k':'7'}", "{'v':2,'k':'7'}"));
    }

    @Test
    void aSchemaRecordBindsAndAPendingManifestIsFinished() throws IOException {
        document("_fileset/schema/00000001.json", "{'version':1,'columns':" + COLUMNS + "}");
        file("_fileset/staging/00000000000000aa-0.staged", 1);
        document(
                "_fileset/pending/00000000000000aa.json",
                "{'version':1,'inputs':{'u:1:ab':1},'moves':[{'staged':'_fileset/staging/00000000000000aa-0.staged','wanted':null,'unique':'k=7/new.parquet'}],'deletes':[{'path':'k=7/old.parquet','folder':false,'size':%d,'modified':5000}]}"
                        .formatted(Files.size(file("k=7/old.parquet", 0))));
        assertThat(Flow.writer(folder, "Partition By", "k")
                        .run(json("{'v':3000000000,'k':'8'}"))
                        .error())
                .contains("does not fit INT32");
        assertThat(Flow.files(folder)).containsExactly("k=7/new.parquet");
    }

    @Test
    void aWorkUnitIsRead() throws IOException {
        Path file = file("k=7/a.parquet", 1);
        String unit =
                "{'version':1,'schema':%s,'fixedSchema':false,'columns':['k','v'],'rowFilter':'v = :v','values':{'v':'1'},'files':[{'uri':'%s','size':%d,'modified':5000,'firstGroup':0,'endGroup':-1,'partition':{'k':'7'}}]}"
                        .formatted(COLUMNS, file, Files.size(file));
        assertThat(Flow.reader(folder)
                        .run(
                                json(unit).getBytes(UTF_8),
                                Map.of("mime.type", "application/vnd.parquet-fileset.unit+json"))
                        .lines())
                .containsExactly(json("{'k':'7','v':1}"));
    }

    @Test
    void aCursorGoesOnAfterItsFile() throws IOException {
        Path read = file("a.parquet", 1);
        file("b.parquet", 2);
        Flow flow = Flow.reader(folder);
        flow.run(Map.of(
                "fileset.cursor." + flow.runner.getProcessor().getIdentifier(),
                json(
                        "{'version':1,'id':'r','file':'%s','size':%d,'modified':5000,'nextGroup':-1,'fragments':1,'counted':false,'rows':1,'filesRead':1,'filesFailed':0,'bytesRead':1}"
                                .formatted(read, Files.size(read)))));
        assertThat(flow.lines()).containsExactly(json("{'v':2}"));
        assertThat(flow.total("record.count")).isEqualTo(2);
    }

    @Test
    void trackingStateSparesTheDeliveredFiles() throws IOException {
        Path delivered = file("a.parquet", 1);
        file("b.parquet", 2);
        Flow flow = Flow.reader(folder);
        flow.runner
                .getStateManager()
                .setState(
                        Map.of(
                                "version",
                                "1",
                                "selection",
                                Long.toHexString(
                                        murmur(json("{'Directory':'%s','File Filter':'*','Files To Read':'New Files'}")
                                                .formatted(folder))),
                                "files.0",
                                Base64.getEncoder()
                                        .encodeToString(ByteBuffer.allocate(8)
                                                .putLong(murmur(delivered + "\n" + Files.size(delivered) + "\n5000"))
                                                .array())),
                        Scope.CLUSTER);
        assertThat(flow.tick().lines()).containsExactly(json("{'v':2}"));
    }

    @Test
    void aFolderOfVersion1TakesNewRowsAndCompaction() throws IOException {
        Inputs.copy("version-1", folder);
        String layout = "city={city}/day={ts:yyyy-MM-dd}";
        Flow.writer(folder, "Partition By", layout, "Time Zone", "Europe/Berlin")
                .run(json("{'city':'Rome','ts':'2024-01-02T11:00:00Z','v':'4'}"))
                .succeeded();
        new Flow(CompactParquetFileSet.class, folder)
                .run()
                .one("success")
                .assertAttributeEquals("fileset.files.read", "3");
        assertThat(Flow.read(folder, "Columns", "city,day,v,note", "Output Format", "CSV"))
                .containsExactlyInAnyOrder(
                        "city,day,v,note",
                        "Rome,2024-01-02,1,",
                        "Rome,2024-01-02,2,x",
                        "Oslo,2024-01-02,3,",
                        "Rome,2024-01-02,4,");
        assertThat(Flow.read(folder, "File Filter", layout, "Row Filter", "ts < '2024-01-02'", "Columns", "v"))
                .containsExactly(json("{'v':1}"));
    }

    private static long murmur(String text) {
        return org.apache.commons.codec.digest.MurmurHash3.hash128x64(text.getBytes(UTF_8))[0];
    }
}
