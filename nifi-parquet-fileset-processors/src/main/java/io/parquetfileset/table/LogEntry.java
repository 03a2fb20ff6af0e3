package io.parquetfileset.table;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.parquetfileset.schema.Json;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One replacing commit. A stored format: see docs/stored-formats.md. Paths are from the history's root.
 *
 * @param rewrite whether the added files of each group that removes any hold only rows of the removed ones
 * @param hidden marker files that are absent while it is under way
 * @param markers marker files that are there afterwards, besides those
 * @param load the steps of a load that it publishes
 * @param discarded staged files that are not published
 * @param redacted in a deletion, which keeps none of the files that it replaces: the same done to files that earlier
 *     commits have kept. Null in any other commit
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
        List<String> discarded,
        @Nullable List<Group> redacted) {
    static final int VERSION = 1;

    /** Files that take the place of others. In a deletion, at most one takes that of one, and {@code standIn} says how. */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    record Group(
            String folder,
            List<NewFile> added,
            List<OldFile> removed,
            @Nullable StandIn standIn) {
        Group(String folder, List<NewFile> added, List<OldFile> removed) {
            this(folder, added, removed, null);
        }

        /** The files that it adds or removes, by each name that they may have. */
        Stream<String> paths() {
            return Stream.concat(
                            added.stream().flatMap(NewFile::paths),
                            removed.stream().map(OldFile::path))
                    .filter(Objects::nonNull);
        }
    }

    /** {@code directory} is the one that the load was written to, and {@code name} that of its folder there. */
    record LoadSteps(String directory, String name, List<Long> steps) {}

    static LogEntry parse(String json, String what) {
        LogEntry entry = Json.read(json, LogEntry.class, VERSION, what);
        Bookkeeping.requireInside(
                Stream.of(
                                entry.allGroups().flatMap(Group::paths),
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

    /** {@code names} gives the name that each new file has got. */
    List<FileChange> changes(Function<NewFile, String> names) {
        return Stream.concat(
                        added().stream().map(file -> new FileChange(true, names.apply(file), file.rows(), file.size())),
                        removed().stream().map(file -> new FileChange(false, file.path(), file.rows(), file.size())))
                .toList();
    }

    boolean erases() {
        return redacted != null;
    }

    boolean bringsRows() {
        return !rewrite || groups.stream().anyMatch(group -> group.removed().isEmpty());
    }

    Stream<Group> allGroups() {
        return Stream.concat(groups.stream(), requireNonNullElse(redacted, List.<Group>of()).stream());
    }

    Set<String> touched() {
        return allGroups().flatMap(Group::paths).collect(toSet());
    }
}
