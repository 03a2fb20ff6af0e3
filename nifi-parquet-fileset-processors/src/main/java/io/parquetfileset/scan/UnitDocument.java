package io.parquetfileset.scan;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.parquetfileset.filter.RowFilter;
import io.parquetfileset.pattern.FileNames;
import io.parquetfileset.pattern.PathFacts;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Json;
import io.parquetfileset.schema.SchemaJson;
import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.StopSignal;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.storage.Workers;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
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
        List<File> files) {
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

    public static UnitDocument of(Plan plan, List<Part> parts, String rowFilter, Map<String, String> values) {
        return new UnitDocument(
                VERSION,
                SchemaJson.write(plan.schema().merged()),
                plan.hasFixedSchema(),
                plan.query().columns(),
                rowFilter,
                values,
                parts.stream()
                        .map(part -> {
                            Map<String, @Nullable String> partition = new LinkedHashMap<>();
                            part.file().facts().values().forEach(value -> partition.put(value.column(), value.text()));
                            return new File(
                                    part.file().uri(),
                                    part.file().entry().size(),
                                    part.file().entry().modified(),
                                    part.firstGroup(),
                                    part.wholeFile() ? -1 : part.endGroup(),
                                    partition);
                        })
                        .toList());
    }

    public static UnitDocument parse(String json) {
        Json.requireVersion(
                Json.read(json, JsonNode.class, NAME).path("version").asInt(), VERSION, NAME);
        return Json.read(json, UnitDocument.class, NAME);
    }

    /** Plans just this unit, whose files must lie under the roots. A whole file is read as it is now, since it may have been mended. */
    public Plan plan(List<Selection.Root> roots, Query query, Plan.Coverage left, StopSignal stop) throws IOException {
        NavigableMap<String, Storage> byLocation = new TreeMap<>();
        roots.forEach(root -> byLocation.put(root.storage().describe(""), root.storage()));
        List<DataFile> found = Collections.synchronizedList(new ArrayList<>());
        Map<String, File> byUri = new HashMap<>();
        files.forEach(file -> byUri.put(file.uri(), file));
        Workers.forEach(
                files,
                roots.isEmpty() ? 1 : roots.getFirst().storage().parallelism(query.threads()),
                file -> found.add(locate(file, byLocation)));
        found.sort(DataFile.ORDER);
        return new Plan(
                Listing.of(found),
                query.narrowed(columns, RowFilter.parse(rowFilter, values)),
                SchemaJson.readStruct(schema),
                fixedSchema,
                inspected -> {
                    File file = requireNonNull(byUri.get(inspected.file().uri()));
                    Part rest = left.of(inspected);
                    if (rest == null) {
                        return null;
                    }
                    int first = Math.max(rest.firstGroup(), file.firstGroup());
                    int groups = inspected.groups().size();
                    return inspected.error() != null
                            ? new Part(inspected, first, file.endGroup())
                            : new Part(
                                    inspected,
                                    Math.min(first, groups),
                                    file.endGroup() < 0
                                            ? groups
                                            : Math.clamp(file.endGroup(), Math.min(first, groups), groups));
                },
                stop);
    }

    private static DataFile locate(File file, NavigableMap<String, Storage> roots) throws IOException {
        String root = file.uri();
        while (!roots.containsKey(root) && !roots.containsKey(root + "/") && !root.isEmpty()) {
            root = Entry.parentOf(root);
        }
        Storage storage = roots.getOrDefault(root, roots.get(root + "/"));
        if (storage == null) {
            throw new FileSetException(
                    "The work unit names [%s], which is not under this processor's Directory.".formatted(file.uri()));
        }
        String path = FileNames.relative(requireNonNull(storage.pathOf(file.uri())), "The work unit's file");
        Entry now = storage.stat(path);
        boolean whole = file.firstGroup() == 0 && file.endGroup() < 0;
        PathFacts facts = PathFacts.NONE;
        for (Map.Entry<String, @Nullable String> value : file.partition().entrySet()) {
            facts = facts.with(new PathFacts.Value(value.getKey(), value.getValue(), null));
        }
        // Part of a file can be read again only while its row groups lie where they did.
        return new DataFile(
                storage,
                now != null && (whole || now.size() == file.size())
                        ? now
                        : new Entry(path, false, Math.max(1, file.size()), file.modified()),
                facts);
    }
}
