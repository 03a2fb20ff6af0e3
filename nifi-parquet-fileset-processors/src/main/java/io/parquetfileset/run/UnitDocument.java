package io.parquetfileset.run;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.JsonNode;
import io.parquetfileset.filter.RowFilter;
import io.parquetfileset.pattern.PathFacts;
import io.parquetfileset.scan.FileSplit;
import io.parquetfileset.scan.Plan;
import io.parquetfileset.scan.Query;
import io.parquetfileset.schema.Json;
import io.parquetfileset.schema.SchemaJson;
import io.parquetfileset.table.DataFile;
import io.parquetfileset.table.FileIndex;
import io.parquetfileset.table.Listing;
import io.parquetfileset.table.TableVersion;
import io.parquetfileset.tasks.Workers;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A work unit as the content of a FlowFile, to be read on another node or after a failure. A stored format: see
 * docs/stored-formats.md.
 */
public record UnitDocument(
        int version,
        JsonNode schema,
        boolean fixedSchema,
        List<String> columns,
        String rowFilter,
        Map<String, String> values,
        @Nullable String fileFilter,
        List<File> files,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable TableVersion table) {
    public static final String MIME_TYPE = "application/vnd.parquet-fileset.unit+json";
    private static final int VERSION = 1;
    private static final String NAME = "The work unit in this FlowFile";

    /** {@code endGroup} is -1 for a whole file. */
    public record File(
            String uri,
            long size,
            long modified,
            int firstGroup,
            int endGroup,
            Map<String, @Nullable String> partition) {}

    /** The settings that a run's units carry along. */
    public record Filters(
            String rowFilter,
            Map<String, String> values,
            @Nullable String fileFilter) {}

    Filters filters() {
        return new Filters(rowFilter, values, fileFilter);
    }

    static UnitDocument of(Plan plan, List<FileSplit> splits, Filters filters, @Nullable TableVersion table) {
        return new UnitDocument(
                VERSION,
                SchemaJson.write(plan.schema().merged()),
                plan.hasFixedSchema(),
                plan.query().columns(),
                filters.rowFilter(),
                filters.values(),
                filters.fileFilter(),
                splits.stream()
                        .map(split -> {
                            Map<String, @Nullable String> partition = new LinkedHashMap<>();
                            split.file().facts().values().forEach(value -> partition.put(value.column(), value.text()));
                            return new File(
                                    split.file().uri(),
                                    split.file().entry().size(),
                                    split.file().entry().modified(),
                                    split.firstGroup(),
                                    split.wholeFile() ? -1 : split.endGroup(),
                                    partition);
                        })
                        .toList(),
                table);
    }

    public static UnitDocument parse(String json) {
        return Json.read(json, UnitDocument.class, VERSION, NAME);
    }

    /** Whether a catalog's partition is one that the unit claims a file in. */
    public boolean names(PathFacts partition) {
        return files.stream()
                .anyMatch(file -> partition.values().stream()
                        .allMatch(value -> Objects.equals(file.partition().get(value.column()), value.text())));
    }

    /**
     * Plans just this unit. Its content is data like any other, so it can only narrow what the reader's own selection
     * allows. A whole file is read as it is now, since it may have been mended.
     */
    public Plan plan(FileIndex own, Query query, Plan.Coverage left) throws IOException {
        own.requireReadable();
        UnitFiles located = new UnitFiles(this, own, query);
        List<DataFile> found = Collections.synchronizedList(new ArrayList<>());
        Map<String, File> byUri = new HashMap<>();
        files.forEach(file -> byUri.put(file.uri(), file));
        Workers.forEach(files, own.directory().parallelism(query.resources().threads()), file -> {
            if (located.find(file) instanceof DataFile wanted) {
                found.add(wanted);
            }
        });
        found.sort(DataFile.ORDER);
        return new Plan(
                Listing.of(found),
                query.narrowed(columns, RowFilter.parse(rowFilter, values)),
                SchemaJson.readStruct(schema),
                fixedSchema,
                inspected -> {
                    File file = requireNonNull(byUri.get(inspected.file().uri()));
                    FileSplit rest = left.of(inspected);
                    if (rest == null) {
                        return null;
                    }
                    int first = Math.max(rest.firstGroup(), file.firstGroup());
                    int groups = inspected.groups().size();
                    return inspected.error() != null
                            ? new FileSplit(inspected, first, file.endGroup())
                            : new FileSplit(
                                    inspected,
                                    Math.min(first, groups),
                                    file.endGroup() < 0
                                            ? groups
                                            : Math.clamp(file.endGroup(), Math.min(first, groups), groups));
                });
    }
}
