package io.parquetfileset.processors;

import static io.parquetfileset.testing.Flow.json;
import static io.parquetfileset.testing.Flow.jsons;
import static org.assertj.core.api.Assertions.assertThat;

import io.parquetfileset.testing.Duck;
import io.parquetfileset.testing.Flow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CompactionTest {
    @TempDir
    Path folder;

    private Flow compact(String... properties) {
        return new Flow(CompactParquetFileSet.class, folder, properties).run();
    }

    @Test
    void keepsEveryRowColumnTypeAndName() throws IOException {
        Flow.writer(folder, "Partition By", "k", "File", "data.parquet", "Max FlowFiles Per Commit", "1")
                .run(jsons("{'k':'1','v':2} {'k':'2','v':0}", "{'k':'1','v':1,'s':{'a':[1]}}", "{'k':'1','v':3}"))
                .succeeded();
        List<String> before = Flow.read(folder, "Columns", "k,v,s");
        compact("Sort By", "v DESC").one("success").assertAttributeEquals("fileset.files.read", "3");
        assertThat(Flow.files(folder)).hasSize(2).contains("k=2/data.parquet");
        assertThat(Flow.read(folder, "File Filter", "*/data.parquet", "Columns", "k,v,s"))
                .containsExactlyInAnyOrderElementsOf(before)
                .startsWith(json("{'k':'1','v':3,'s':null}"));
        compact().one("success").assertAttributeEquals("fileset.files.read", "0");
    }

    @Test
    void anUnreadableFileLeavesItsFolderAloneAndTheFilterOnlyChoosesFolders() throws IOException {
        for (String name : List.of("k=1/a", "k=1/b", "k=2/a", "k=2/b", "k=3/a", "k=3/b")) {
            Duck.write(folder.resolve(name + ".parquet"), "FROM range(3) r(v)");
        }
        Files.writeString(folder.resolve("k=1/c.parquet"), "PAR1 and nothing more");
        assertThat(compact("Row Filter", "k < 3 AND v = 0").error()).contains("k=1] was left as it is", "c.parquet");
        assertThat(Flow.files(folder))
                .hasSize(6)
                .contains("k=1/a.parquet", "k=1/b.parquet", "k=3/a.parquet", "k=3/b.parquet");
        assertThat(Flow.read(folder.resolve("k=2"))).hasSize(6);
    }

    @Test
    void aLoadThatIsUnderWayKeepsItsRows() {
        Flow load = Flow.writer(
                        folder,
                        "Write Mode",
                        "Overwrite Partitions",
                        "Load Identifier",
                        "a",
                        "Max FlowFiles Per Commit",
                        "1")
                .run(jsons("{'v':1}", "{'v':2}"));
        compact().one("success").assertAttributeEquals("fileset.files.written", "1");
        load.run(json("{'v':3}"));
        assertThat(Flow.read(folder)).hasSize(3);
    }

    @Test
    void filesThatAreNamedByAColumnStayApart() throws IOException {
        Flow.writer(folder, "File", "{city}.parquet", "Max FlowFiles Per Commit", "1")
                .run(jsons("{'city':'A'} {'city':'B'}", "{'city':'A'}"))
                .succeeded();
        compact().one("success").assertAttributeEquals("fileset.files.read", "2");
        Flow.writer(folder, "File", "{city}.parquet", "Write Mode", "Overwrite Partitions", "Load Identifier", "a")
                .run(json("{'city':'A'}"))
                .succeeded();
        assertThat(Flow.read(folder)).containsExactly(jsons("{'city':'A'}", "{'city':'B'}"));
    }
}
