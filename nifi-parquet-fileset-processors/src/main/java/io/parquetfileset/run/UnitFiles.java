package io.parquetfileset.run;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.parquetfileset.filter.PathPruner;
import io.parquetfileset.pattern.FileNames;
import io.parquetfileset.pattern.PathFacts;
import io.parquetfileset.pattern.PathPattern;
import io.parquetfileset.rows.Texts;
import io.parquetfileset.scan.Query;
import io.parquetfileset.schema.ColumnType.DateType;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.ColumnType.TimestampType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Names;
import io.parquetfileset.schema.SchemaJson;
import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.table.DataFile;
import io.parquetfileset.table.FileIndex;
import io.parquetfileset.table.FileQuery;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Finds the files that a work unit names, within the reader's own selection, and takes their values from their paths. */
final class UnitFiles {
    private final FileIndex own;
    private final Function<String, FileIndex.@Nullable Place> locator;
    private final PathPruner pruner;
    private final StructType schema;
    private final Names columns;
    private final @Nullable PathPattern listedBy;

    /** Of a Delta or Iceberg table, which alone knows what to make of them: by their locations. */
    private final @Nullable Map<String, DataFile> ofTable;

    UnitFiles(UnitDocument unit, FileIndex own, Query query) throws IOException {
        if (unit.table() == null && own.version() != null) {
            throw new FileSetException(
                    "The work unit is of a plain folder, and this processor's Directory is a table. List it again.");
        }
        Set<String> named = unit.files().stream().map(UnitDocument.File::uri).collect(toSet());
        ofTable = unit.table() == null
                ? null
                : own.list(FileQuery.all(query.resources())).files().stream()
                        .filter(file -> named.contains(file.uri()))
                        .collect(toMap(DataFile::uri, file -> file, (first, later) -> first));
        this.own = own;
        locator = own.locator();
        pruner = query.filter().pruner(column -> null, query.options().zone()).forFilesWith(column -> null, null);
        schema = SchemaJson.readStruct(unit.schema());
        columns = new Names(schema);
        listedBy = unit.fileFilter() == null ? null : PathPattern.parse(unit.fileFilter());
    }

    /** Null for a file that the reader's Row Filter rules out by its path. */
    @Nullable
    DataFile find(UnitDocument.File file) throws IOException {
        if (ofTable != null && ofTable.get(file.uri()) instanceof DataFile known) {
            return known;
        }
        if (!(locator.apply(file.uri()) instanceof FileIndex.Place place)) {
            throw new FileSetException(
                    "The work unit names [%s], which is not under this processor's Directory.".formatted(file.uri()));
        }
        Storage storage = place.root();
        String path = FileNames.relative(place.path(), "The work unit's file");
        PathFacts ownFacts = place.facts();
        if (ownFacts == null) {
            throw new FileSetException(
                    "The work unit names [%s], which this processor's File Filter or File does not select."
                            .formatted(file.uri()));
        }
        if (!pruner.mightMatch(ownFacts)) {
            return null;
        }
        DataFile listed = new DataFile(
                storage,
                new Entry(path, false, file.size(), file.modified()),
                facts(file, path, place.rootFacts(), ownFacts));
        Entry now = storage.stat(path);
        if (listed.entry().equals(now) || !listed.isKept()) {
            // Part of a file can be read again only while its row groups lie where they did.
            boolean whole = file.firstGroup() == 0 && file.endGroup() < 0;
            return listed.with(
                    now != null && (whole || now.size() == file.size())
                            ? now
                            : new Entry(path, false, Math.max(1, file.size()), file.modified()));
        }
        return listed;
    }

    /** By the reader's own captures, then the lister's, then the folders; last, what the unit says of other columns. */
    private PathFacts facts(UnitDocument.File file, String path, PathFacts rootFacts, PathFacts ownFacts) {
        List<PathFacts.Value> values = new ArrayList<>(own.pattern().hasCaptures() ? ownFacts.values() : List.of());
        if (listedBy != null && listedBy.match(path, rootFacts) instanceof PathFacts listed) {
            values.addAll(listed.values());
        }
        PathPattern.factsOf(file.uri(), rootFacts).values().stream()
                .filter(this::fits)
                .forEach(values::add);
        file.partition().forEach((column, text) -> values.add(new PathFacts.Value(column, text, null)));
        Set<String> claimed =
                file.partition().keySet().stream().map(Names::fold).collect(toSet());
        Set<String> given = new HashSet<>();
        PathFacts facts = PathFacts.NONE;
        for (PathFacts.Value value : values) {
            String column = Names.fold(value.column());
            boolean wanted = claimed.contains(column)
                    || (columns.find(column) >= 0 && !ownFacts.about(column).isEmpty());
            if (wanted && given.add(column)) {
                facts = facts.with(new PathFacts.Value(value.column(), value.text(), null));
            }
        }
        return facts;
    }

    /** A folder such as {@code month=2024-01} is a date only by a pattern, which older units do not have. */
    private boolean fits(PathFacts.Value value) {
        int column = columns.find(value.column());
        return column < 0
                || value.text() == null
                || !(schema.type(column) instanceof DateType || schema.type(column) instanceof TimestampType)
                || Texts.moment(value.text()) != null;
    }
}
