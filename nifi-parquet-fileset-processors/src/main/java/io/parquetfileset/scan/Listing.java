package io.parquetfileset.scan;

import io.parquetfileset.pattern.PathFacts;
import io.parquetfileset.pattern.PathPattern;
import io.parquetfileset.pattern.PathText;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.storage.Entry;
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
 * @param unmatched a file that the pattern passed over
 */
public record Listing(
        List<DataFile> files,
        Map<String, ColumnType> pathTypes,
        List<DataFile> deferred,
        @Nullable String unmatched) {
    public static Listing of(List<DataFile> files) {
        Map<String, ColumnType> types = new HashMap<>();
        files.forEach(file -> infer(file.facts(), types));
        return new Listing(files, types, List.of(), null);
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
                files.stream().filter(wanted).toList(), pathTypes, deferred, files.isEmpty() ? unmatched : null);
    }

    /** Advice, where the pattern matched nothing though there are files. */
    public @Nullable String warning(PathPattern pattern) {
        if (!files.isEmpty() || unmatched == null) {
            return null;
        }
        String name = Entry.nameOf(unmatched);
        return "File Filter [%s] matches no file. It is matched against the whole path below Directory, such as [%s], which [**/*%s] would match."
                .formatted(
                        pattern,
                        unmatched,
                        name.contains(".") ? PathPattern.quote(name.substring(name.lastIndexOf('.'))) : "");
    }
}
