package io.parquetfileset.processors;

import static io.parquetfileset.testing.Flow.json;
import static io.parquetfileset.testing.Flow.jsons;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.parquetfileset.schema.Json;
import io.parquetfileset.services.DirectoryCatalog;
import io.parquetfileset.testing.Duck;
import io.parquetfileset.testing.Flow;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.nifi.schema.access.SchemaNotFoundException;
import org.apache.nifi.serialization.record.SchemaIdentifier;
import org.apache.nifi.util.MockFlowFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ListAndDescribeTest {
    @TempDir
    Path folder;

    @Test
    void unitsCarryTheRunsSchemaFilterAndPathValues() throws IOException {
        Duck.write(folder.resolve("007/a.parquet"), "FROM range(3) r(id)");
        Duck.write(folder.resolve("8/a.parquet"), "SELECT 1.5::DOUBLE id, 'x' x");
        Flow list = new Flow(
                        ListParquetFileSet.class,
                        folder,
                        "File Filter",
                        "{k}/*",
                        "Row Filter",
                        "id > :n",
                        "n",
                        "1",
                        "Max Files Per Work Unit",
                        "1")
                .run();
        assertThat(list.all("success").stream()
                        .flatMap(unit -> Flow.reader(folder).run(unit).succeeded().lines().stream()))
                .containsExactly(jsons("{'id':2.0,'x':null,'k':'007'}", "{'id':1.5,'x':'x','k':'8'}"));
        MockFlowFile unit = list.all("success").getFirst();
        assertThat(Flow.reader(folder.resolve("8"))
                        .run(unit.getContent().replace("/007/", "/8/../007/").getBytes(UTF_8), unit.getAttributes())
                        .error())
                .contains("stays inside");
    }

    @Test
    void describesFromFooters() throws IOException {
        Flow.writer(folder, "Partition By", "city")
                .run(json("{'city':'Milpitas','n':1,'s':{'a b':[1]}} {'city':'Rome','n':2} {'city':'Rome','n':3}"))
                .succeeded();
        JsonNode all = Json.MAPPER.readTree(new Flow(DescribeParquetFileSet.class, folder, "List Files", "true")
                .run()
                .one("success")
                .getContent());
        LongSummaryStatistics sizes = Flow.files(folder).stream()
                .mapToLong(name -> folder.resolve(name).toFile().length())
                .summaryStatistics();
        assertThat(Stream.of("fileCount", "rowCount", "byteCount", "minFileSize", "maxFileSize")
                        .map(name -> all.get(name).asLong()))
                .containsExactly(2L, 3L, sizes.getSum(), sizes.getMin(), sizes.getMax());
        assertThat(all.get("hiveDdl").asText())
                .contains("(`n` bigint, `s` struct<`a b`:array<bigint>>) PARTITIONED BY (`city` string)");
        assertThat(new org.apache.avro.Schema.Parser()
                        .parse(all.get("avroSchema").toString())
                        .getFields())
                .hasSize(3);
        assertThat(all.get("files")).hasSize(2);
        JsonNode one =
                Json.MAPPER.readTree(new Flow(DescribeParquetFileSet.class, folder, "Row Filter", "city = 'Milpitas'")
                        .tick()
                        .one("success")
                        .getContent());
        assertThat(one.get("partitions"))
                .hasToString(json("[{'location':'" + folder + "/city=Milpitas','values':{'city':'Milpitas'}}]"));
    }

    @Test
    void foldersAreTablesAndSchemas() throws IOException, SchemaNotFoundException {
        DirectoryCatalog catalog = new DirectoryCatalog();
        Flow writer =
                Flow.writer(null, "Table", "${table}").service("Catalog", catalog, "Directory", folder.toString());
        byte[] row = json("{'city':'Rome','n':1}").getBytes(UTF_8);
        assertThat(writer.run(row, Map.of("table", "sales.orders")).error())
                .contains("Table [sales.orders] does not exist");
        assertThat(writer.run(row, Map.of("table", "../x")).error()).contains("not of the form");
        writer.set("Create Table", "true", "Partition By", "city")
                .run(row, Map.of("table", "sales.orders"))
                .succeeded();
        writer.runner.removeProperty("Partition By");
        writer.run(row, Map.of("table", "sales.orders")).succeeded();
        assertThat(Flow.files(folder.resolve("sales/orders")))
                .hasSize(2)
                .allMatch(path -> path.startsWith("city=Rome/"));
        assertThat(Flow.reader(null, "Table", "sales.orders")
                        .service("Catalog", new DirectoryCatalog(), "Directory", folder.toString())
                        .run()
                        .lines())
                .hasSize(2);
        assertThat(catalog.retrieveSchema(
                                SchemaIdentifier.builder().name("sales.orders").build())
                        .getFieldNames())
                .containsExactly("n", "city");
        assertThat(Flow.reader(null).invalidity()).contains("either Directory, or Catalog and Table");
    }
}
