package io.parquetfileset.write;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.toSet;

import io.parquetfileset.parquet.FileSchema;
import io.parquetfileset.parquet.Footer;
import io.parquetfileset.pattern.FileNames;
import io.parquetfileset.pattern.PathFacts;
import io.parquetfileset.pattern.PathPattern;
import io.parquetfileset.schema.Names;
import io.parquetfileset.table.DataFile;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Files of one folder that can become one without any reader, ours or another tool, seeing a difference. */
final class MergeGroup {
    private static final String PANDAS = "pandas";
    private static final String ARROW = "ARROW:schema";
    private static final Pattern ROW_NUMBER_INDEX =
            Pattern.compile("\"kind\": \"range\", \"name\": null, \"start\": 0, \"stop\": \\d+, \"step\": 1");

    /** What the files must have in common, besides their columns. */
    private record Kind(
            @Nullable String load,
            long loadBegan,
            @Nullable String name,
            String pathFacts,
            Set<String> storedPathColumns,
            Map<String, String> entries) {}

    /** The little that is kept of a file's footer. */
    record Member(
            DataFile file,
            FileSchema schema,
            Footer.WriterEntries writerEntries,
            Map<String, String> entries,
            long rows) {
        /** {@code known} has one copy of the entries of files that have the same, since they may hold a whole schema. */
        Member(DataFile file, Footer footer, Map<Map<String, String>, Map<String, String>> known) {
            this(
                    file,
                    footer.storedSchema(),
                    footer.writerEntries(),
                    known.computeIfAbsent(footer.otherEntries(), same -> same),
                    footer.rows());
        }

        /** False where an entry is not text, or makes something of this very file's dictionaries or row numbers. */
        private boolean entriesOutlastAMerge() {
            return entries.entrySet().stream()
                            .noneMatch(entry -> entry.toString().indexOf('\uFFFD') >= 0)
                    && !(entries.get(ARROW) instanceof String schema && ArrowSchemas.hasDictionary(schema))
                    && !comparable(entries)
                            .getOrDefault(PANDAS, "")
                            .matches("(?s).*(\"kind\": \"range\"|\"categorical\").*");
        }

        private Kind kind() {
            Names stored = new Names(schema.type());
            return new Kind(
                    writerEntries.load(),
                    writerEntries.loadBegan(),
                    writerEntries.namedByColumn()
                            ? FileNames.withoutSuffix(file.entry().name())
                            : null,
                    file.facts().toString(),
                    PathPattern.factsOf(file.uri(), file.facts()).values().stream()
                            .map(PathFacts.Value::column)
                            .filter(name -> stored.find(name) >= 0)
                            .collect(toSet()),
                    comparable(entries));
        }
    }

    private final List<Member> members = new ArrayList<>();
    private Member widest;

    private MergeGroup(Member first) {
        widest = first;
        members.add(first);
    }

    /** The groups that have more than one file. */
    static List<MergeGroup> of(List<Member> files) {
        Map<Kind, List<MergeGroup>> byKind = new LinkedHashMap<>();
        for (Member file : files.stream().filter(Member::entriesOutlastAMerge).toList()) {
            List<MergeGroup> alike = byKind.computeIfAbsent(file.kind(), unused -> new ArrayList<>());
            if (alike.stream().noneMatch(group -> group.take(file))) {
                alike.add(new MergeGroup(file));
            }
        }
        return byKind.values().stream()
                .flatMap(List::stream)
                // Files without rows would leave no file, and so no schema.
                .filter(group ->
                        group.members.size() > 1 && group.members.stream().anyMatch(file -> file.rows() > 0))
                .toList();
    }

    private boolean take(Member file) {
        if (!widest.schema().covers(file.schema())) {
            if (!file.schema().covers(widest.schema())) {
                return false;
            }
            widest = file;
        }
        return members.add(file);
    }

    /**
     * The entries without the file's number of rows, which pandas records as an index that it ignores where the number
     * is another. Arrow's schema has a copy of that entry, before its columns.
     */
    private static Map<String, String> comparable(Map<String, String> entries) {
        if (!(entries.get(PANDAS) instanceof String pandas)) {
            return entries;
        }
        Map<String, String> comparable = new HashMap<>(entries);
        comparable.put(PANDAS, ROW_NUMBER_INDEX.matcher(pandas).replaceFirst(""));
        comparable.computeIfPresent(ARROW, (key, base64) -> {
            String schema = new String(org.apache.commons.codec.binary.Base64.decodeBase64(base64), ISO_8859_1);
            int copy = schema.indexOf(pandas);
            return copy < 0 ? base64 : schema.substring(copy + pandas.length()).replaceAll("^\0+|\0+$", "");
        });
        return comparable;
    }

    List<Member> members() {
        return members;
    }

    /** The file that has every column. */
    Member widest() {
        return widest;
    }
}
