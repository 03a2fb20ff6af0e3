package io.parquetfileset.write;

import io.parquetfileset.pattern.PathFacts;
import io.parquetfileset.pattern.PathPattern;
import io.parquetfileset.table.FileChange;
import io.parquetfileset.table.FileIndex;
import io.parquetfileset.table.Revisions;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A file that a commit added or removed, with where it is and what its path says. */
public record ReportedFile(FileChange file, String location, PathFacts facts) {
    /** Those that the commits added, or those that they removed. */
    public static Stream<FileChange> files(List<List<ReportedFile>> commits, boolean added) {
        return commits.stream().flatMap(List::stream).map(ReportedFile::file).filter(file -> file.added() == added);
    }

    /** The files of each commit. */
    static List<List<ReportedFile>> of(List<Revisions.Made> commits, FileIndex index) {
        Function<String, FileIndex.@Nullable Place> locator = index.locator();
        return commits.stream()
                .map(commit -> commit.changes().stream()
                        .map(file -> {
                            String location = commit.root().describe(file.path());
                            return new ReportedFile(
                                    file,
                                    location,
                                    locator.apply(location) instanceof FileIndex.Place place
                                                    && place.facts() instanceof PathFacts facts
                                            ? facts
                                            : PathPattern.factsOf(file.path(), PathFacts.NONE));
                        })
                        .toList())
                .toList();
    }
}
