package io.parquetfileset.table;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;

import io.parquetfileset.filter.PathPruner;
import io.parquetfileset.filter.RowFilter;
import io.parquetfileset.pattern.PathFacts;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.NullType;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.storage.Entry;
import io.parquetfileset.tasks.StopSignal;
import io.parquetfileset.tasks.Workers;
import java.io.IOException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Finds the files of a selection, and leaves out those whose paths show that the filter matches none of their rows. */
final class Lister {
    private Lister() {}

    static Listing list(FolderIndex selection, FileQuery query) throws IOException {
        StopSignal stop = query.resources().stop();
        RowFilter filter = query.filter();
        ZoneId zone = query.options().zone();
        Map<String, ColumnType> types = byName(requireNonNullElse(selection.schema(), StructType.EMPTY));
        boolean buckets = selection.pattern().hasBuckets() && !filter.keepsAll();
        boolean sampled = selection.schema() == null
                && (buckets || filter.dependsOnTypes())
                && learnTypes(
                        FolderWalk.first(
                                selection,
                                (buckets ? RowFilter.NONE : filter).pruner(column -> ColumnType.INT64, zone),
                                stop),
                        query,
                        types);
        PathPruner byPath = filter.pruner(types::get, zone);
        PathPruner lenient = byPath.forFilesWith(column -> null, null);
        Listing listing = FolderWalk.all(selection, lenient, query);
        if (filter.keepsAll()) {
            return listing;
        }
        if (sampled) {
            // The types of the other path columns are known now that all names have been seen.
            listing.pathTypes().forEach(types::putIfAbsent);
        }
        Map<String, List<DataFile>> doubtful = listing.files().stream()
                .filter(file -> !byPath.mightMatch(file.facts()) && lenient.mightMatch(file.facts()))
                .collect(groupingBy(file -> Entry.parentOf(file.uri())));
        Set<DataFile> kept = ConcurrentHashMap.newKeySet();
        Workers.forEach(
                List.copyOf(doubtful.values()),
                selection.directory().parallelism(query.resources().threads()),
                folder -> kept.addAll(storingFinerTimes(folder, byPath, selection, query)));
        return listing.only(file -> byPath.mightMatch(file.facts()) || kept.contains(file));
    }

    /**
     * Of files in one folder that match only if they store a finer time than their path gives: those that may. The
     * oldest and the newest speak for all, since a writer's columns change over time.
     */
    private static List<DataFile> storingFinerTimes(
            List<DataFile> files, PathPruner byPath, FolderIndex selection, FileQuery query) throws IOException {
        List<DataFile> byAge = files.stream()
                .sorted(Comparator.comparingLong(file -> file.entry().modified()))
                .toList();
        Set<StructType> schemas = new HashSet<>();
        for (List<DataFile> end : byAge.size() == 1 ? List.of(byAge) : List.of(byAge, byAge.reversed())) {
            for (DataFile file : end) {
                if (inspect(file, query) instanceof Inspected inspected) {
                    schemas.add(inspected.schema());
                    break;
                }
            }
        }
        List<PathPruner> pruners = new ArrayList<>();
        for (StructType schema : schemas) {
            Map<String, ColumnType> stored = byName(schema);
            if (files.getFirst().facts().all().stream().anyMatch(fact -> stored.containsKey(fact.column()))) {
                pruners.add(byPath.forFilesWith(
                        column -> stored.getOrDefault(column, ColumnType.NULL),
                        FolderRecord.zoneOf(selection.directory())));
            }
        }
        return files.stream()
                .filter(file -> pruners.stream().anyMatch(pruner -> pruner.mightMatch(file.facts())))
                .toList();
    }

    private static Map<String, ColumnType> byName(StructType schema) {
        Map<String, ColumnType> types = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        schema.columns().forEach(column -> types.put(column.name(), column.type()));
        return types;
    }

    /** Null unless the file has rows. */
    private static @Nullable Inspected inspect(@Nullable DataFile file, FileQuery query) throws IOException {
        Inspected inspected = file == null
                ? null
                : new Inspector(List.of(file), query.options(), false, query.resources()).inspect(file);
        return inspected == null || inspected.rows() == 0 ? null : inspected;
    }

    /** Which bucket a value is in, and whether 9 is less than 10, depend on types that only a file can tell. */
    private static boolean learnTypes(@Nullable DataFile sample, FileQuery query, Map<String, ColumnType> types)
            throws IOException {
        if (!(inspect(sample, query) instanceof Inspected file)) {
            return false;
        }
        types.putAll(byName(file.partitionColumns()));
        for (PathFacts.Value value : file.file().facts().values()) {
            if (value.declared() != null) {
                types.put(value.column(), value.declared());
            }
        }
        types.putAll(byName(file.schema()));
        return !types.values().removeIf(NullType.class::isInstance);
    }
}
