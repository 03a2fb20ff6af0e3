package io.parquetfileset.table;

import io.parquetfileset.pattern.PathFacts;
import io.parquetfileset.pattern.PathText;
import io.parquetfileset.schema.ColumnType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The selected files, in {@link DataFile#ORDER}.
 *
 * @param pathTypes the types inferred for path columns, from pruned folders too, so that a filter does not change them
 * @param deferred files that are left for a later run
 * @param emptiness why there are no files, if there are none
 * @param history the replacing commits that it includes; null for files that were not found by listing
 */
public record Listing(
        List<DataFile> files,
        Map<String, ColumnType> pathTypes,
        List<DataFile> deferred,
        Emptiness emptiness,
        @Nullable HistoryView history) {
    /** {@code suspicious} where a setting is probably mistaken. */
    public record Emptiness(boolean suspicious, String reason) {}

    public static Listing of(List<DataFile> files) {
        Map<String, ColumnType> types = new HashMap<>();
        files.forEach(file -> infer(file.facts(), types));
        return new Listing(files, types, List.of(), new Emptiness(false, "There are no files."), null);
    }

    static void infer(PathFacts facts, Map<String, ColumnType> types) {
        for (PathFacts.Fact fact : facts.all()) {
            if (fact instanceof PathFacts.Value value
                    && value.text() != null
                    && !ColumnType.STRING.equals(types.get(value.column()))) {
                types.merge(
                        value.column(), PathText.infer(value.text()), (a, b) -> a.equals(b) ? a : ColumnType.STRING);
            }
        }
    }

    public Listing only(Predicate<DataFile> wanted) {
        return new Listing(
                files.stream().filter(wanted).toList(),
                pathTypes,
                deferred,
                files.isEmpty() ? emptiness : new Emptiness(false, emptiness.reason()),
                history);
    }

    /** Just these files, with what was learnt from all. */
    public Listing with(List<DataFile> some) {
        return new Listing(some, pathTypes, List.of(), emptiness, history);
    }

    /** Advice, where a setting leaves none of the files that are there. */
    public @Nullable String warning() {
        return files.isEmpty() && emptiness.suspicious() ? emptiness.reason() : null;
    }

    public Snapshot snapshot() {
        return history == null ? Snapshot.START : history.snapshot();
    }
}
