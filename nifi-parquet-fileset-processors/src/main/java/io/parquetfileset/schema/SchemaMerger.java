package io.parquetfileset.schema;

import io.parquetfileset.schema.ColumnType.StructType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Merges the schemas of many files by name, in any letter case unless one file has both. It remembers enough to name both sides of a conflict. */
public final class SchemaMerger {
    private record Sighting(ColumnType type, String file) {}

    private final Map<String, ColumnType> merged = new LinkedHashMap<>();
    private final Map<String, List<Sighting>> sightings = new HashMap<>();
    private final Map<String, String> conflicts = new HashMap<>();

    public void add(StructType schema, String file) {
        List<String> spellings = List.copyOf(merged.keySet());
        Names known = new Names(spellings);
        Names given = new Names(schema);
        for (Column spelled : schema.columns()) {
            int index = known.counterpart(spelled.name(), given);
            Column column = index < 0 ? spelled : new Column(spellings.get(index), spelled.type());
            List<Sighting> earlier = sightings.computeIfAbsent(column.name(), name -> new ArrayList<>());
            if (earlier.stream().anyMatch(sighting -> sighting.type().equals(column.type()))) {
                continue;
            }
            ColumnType common = Widening.common(merged.getOrDefault(column.name(), ColumnType.NULL), column.type());
            if (common == null) {
                Sighting other = earlier.stream()
                        .filter(sighting -> Widening.common(sighting.type(), column.type()) == null)
                        .findFirst()
                        .orElse(earlier.getFirst());
                conflicts.putIfAbsent(column.name(), conflict(column.name(), other, new Sighting(column.type(), file)));
            } else {
                merged.put(column.name(), common);
            }
            earlier.add(new Sighting(column.type(), file));
        }
    }

    /** Every column seen, in order of first sight. A column with a conflict has its first type. */
    public StructType schema() {
        return new StructType(merged.entrySet().stream()
                .map(entry -> new Column(entry.getKey(), entry.getValue()))
                .toList());
    }

    public boolean agreesOn(String column) {
        return !conflicts.containsKey(column);
    }

    /** Fails if the files disagree about this column. Only the columns that a run uses need to agree. */
    public void requireAgreement(String column) {
        String conflict = conflicts.get(column);
        if (conflict != null) {
            throw new FileSetException(conflict);
        }
    }

    private static String conflict(String column, Sighting a, Sighting b) {
        boolean unannotated = Set.of(ColumnType.STRING, ColumnType.BINARY).containsAll(List.of(a.type(), b.type()));
        return "Column [%s] is %s in [%s] but %s in [%s]. %s"
                .formatted(
                        column,
                        a.type(),
                        a.file(),
                        b.type(),
                        b.file(),
                        unannotated
                                ? "Set Binary As String, or leave it out with Columns."
                                : "Leave it out with Columns, or read the files separately.");
    }
}
