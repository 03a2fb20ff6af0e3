package io.parquetfileset.scan;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.parquetfileset.catalog.HiveTypes;
import io.parquetfileset.pattern.PathFacts;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Json;
import io.parquetfileset.schema.SchemaJson;
import io.parquetfileset.storage.Entry;
import io.parquetfileset.table.DataFile;
import io.parquetfileset.table.FileIndex;
import io.parquetfileset.table.Inspected;
import io.parquetfileset.table.Listing;
import io.parquetfileset.table.TableVersion;
import io.parquetfileset.tasks.Resources;
import io.parquetfileset.tasks.Workers;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.LongAdder;

/** What footers say about a file set, as JSON. */
public final class Description {
    private Description() {}

    public static ObjectNode of(
            Plan plan, FileIndex index, Listing listing, String name, JsonNode avroSchema, boolean listFiles)
            throws IOException {
        plan.requireReadable();
        LongAdder deleted = new LongAdder();
        Resources resources = plan.query().resources();
        Workers.forEach(
                listing.files().stream().filter(DataFile::hasDeletes).toList(),
                resources.threads(),
                file -> deleted.add(
                        requireNonNull(file.overlay()).deleted(file, resources).getLongCardinality()));
        if (plan.schema().output().size() == 0) {
            throw new FileSetException("There is nothing to describe. "
                    + (listing.files().isEmpty() ? listing.emptiness().reason() : "The files have no columns."));
        }
        StructType schema = plan.schema().output();
        List<String> partitionColumns = plan.schema().partitionColumns();
        LongSummaryStatistics sizes = plan.files().stream()
                .mapToLong(file -> file.file().entry().size())
                .summaryStatistics();
        String location = index.directory().describe("");
        ObjectNode description = Json.MAPPER
                .createObjectNode()
                .put("location", location)
                .put("fileCount", sizes.getCount())
                .put(
                        "rowCount",
                        plan.files().stream().mapToLong(Inspected::rows).sum() - deleted.sum())
                .put("byteCount", sizes.getSum())
                .put("minFileSize", sizes.getCount() == 0 ? null : Long.valueOf(sizes.getMin()))
                .put("maxFileSize", sizes.getCount() == 0 ? null : Long.valueOf(sizes.getMax()));
        description.set("columns", SchemaJson.write(schema));
        partitionColumns.forEach(description.putArray("partitionColumns")::add);
        description.set("avroSchema", avroSchema);
        if (index.version() instanceof TableVersion version) {
            description.put("version", Long.toString(version.number()));
        } else {
            description.put("hiveDdl", HiveTypes.ddl(name, schema, partitionColumns, location));
        }
        if (!plan.query().filter().keepsAll()) {
            description.set("partitions", partitions(plan, index));
        }
        if (listFiles) {
            ArrayNode files = description.putArray("files");
            plan.files()
                    .forEach(file -> files.addPOJO(new FileLine(
                            file.file().uri(),
                            file.file().entry().size(),
                            file.rows(),
                            file.groups().size(),
                            Instant.ofEpochMilli(file.file().entry().modified()).toString())));
        }
        return description;
    }

    private record FileLine(String path, long size, long rows, int rowGroups, String modified) {}

    private static ArrayNode partitions(Plan plan, FileIndex index) {
        Map<String, PathFacts> folders = new TreeMap<>(index.partitions());
        if (index.schema() == null || index.version() != null) {
            plan.files()
                    .forEach(file -> folders.putIfAbsent(
                            Entry.parentOf(file.file().uri()), file.file().facts()));
        }
        ArrayNode partitions = Json.MAPPER.createArrayNode();
        folders.forEach((location, facts) -> {
            ObjectNode values = partitions.addObject().put("location", location).putObject("values");
            facts.values().forEach(value -> values.put(value.column(), value.text()));
        });
        return partitions;
    }
}
