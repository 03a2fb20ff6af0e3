package io.parquetfileset.table;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One replacing commit. A stored format: see docs/stored-formats.md. Paths are from the history's root.
 *
 * @param rewrite whether the added files hold only rows of the removed ones
 * @param hidden marker files that are absent while it is under way
 * @param markers marker files that are there afterwards, besides those
 * @param load the steps of a load that it publishes
 * @param discarded staged files of those steps that are not published
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
record LogEntry(
        int version,
        String id,
        long time,
        long keepUntil,
        boolean rewrite,
        List<Group> groups,
        List<String> hidden,
        List<String> markers,
        @Nullable LoadSteps load,
        List<String> discarded) {
    static final int VERSION = 1;

    /** In a rewrite, files whose rows are exactly those of some others. */
    record Group(String folder, List<NewFile> added, List<OldFile> removed) {}

    /** {@code directory} is the one that the load was written to, and {@code name} that of its folder there. */
    record LoadSteps(String directory, String name, List<Long> steps) {}

    static LogEntry parse(String json, String what) {
        LogEntry entry = Bookkeeping.parse(json, LogEntry.class, VERSION, what);
        Bookkeeping.requireInside(
                Stream.of(
                                entry.added().stream().flatMap(NewFile::paths),
                                entry.removed().stream().map(OldFile::path),
                                Stream.of(entry.hidden, entry.markers, entry.discarded)
                                        .flatMap(List::stream),
                                entry.load == null
                                        ? Stream.<String>empty()
                                        : Stream.of(entry.load.directory(), entry.load.name()))
                        .flatMap(paths -> paths),
                what);
        return entry;
    }

    List<NewFile> added() {
        return groups.stream().flatMap(group -> group.added().stream()).toList();
    }

    List<OldFile> removed() {
        return groups.stream().flatMap(group -> group.removed().stream()).toList();
    }

    Set<String> folders() {
        return groups.stream().map(Group::folder).collect(toSet());
    }

    /** The data files that it adds or removes, by each name that they may have. */
    Set<String> touched() {
        return Stream.concat(
                        added().stream().flatMap(NewFile::paths),
                        removed().stream().map(OldFile::path))
                .filter(Objects::nonNull)
                .collect(toSet());
    }
}
