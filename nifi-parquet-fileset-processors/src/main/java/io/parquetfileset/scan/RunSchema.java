package io.parquetfileset.scan;

import io.parquetfileset.filter.BoundFilter;
import io.parquetfileset.filter.FieldPath;
import io.parquetfileset.filter.RowFilter;
import io.parquetfileset.pattern.PathFacts;
import io.parquetfileset.rows.Cast;
import io.parquetfileset.rows.Fitting;
import io.parquetfileset.rows.UnfitException;
import io.parquetfileset.rows.Vector;
import io.parquetfileset.schema.Column;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.NullType;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.ColumnType.TimestampType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Names;
import io.parquetfileset.schema.Resolution;
import io.parquetfileset.schema.Widening;
import io.parquetfileset.table.DataFile;
import io.parquetfileset.table.Inspected;
import io.parquetfileset.table.Overlay;
import io.parquetfileset.table.StoredColumns;
import java.io.IOException;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The columns of a run: merged over its files, with those of the path, and narrowed to what the query needs. */
public final class RunSchema {
    static final String ROW_NUMBER = "_row_number";
    private static final List<Column> FILE_COLUMNS = List.of(
            new Column("_file_path", ColumnType.STRING),
            new Column("_file_size", ColumnType.INT64),
            new Column("_file_modified", new TimestampType(Resolution.MILLIS, true)),
            new Column(ROW_NUMBER, ColumnType.INT64));

    /** For each needed column: its index in a file's schema, if it is there, as much of that as is read, and the cast from that. */
    record Mapping(StructType stored, int[] sources, ColumnType[] read, Cast[] casts) {}

    /** The columns that are output, then those that only the filter reads; of a struct, just the fields that either names. */
    final StructType needed;

    final BoundFilter filter;

    /** For each column of the output: where it is in {@link #needed}, and its last cast. */
    final FieldPath[] chosen;

    final Cast[] presented;
    final ZoneId zone;
    private final StructType ofFiles;
    private final StructType merged;
    private final StructType available;
    private final Names names;
    private final StructType output;
    private final @Nullable String statedAvroSchema;
    private final List<String> partitionColumns = new ArrayList<>();
    private volatile @Nullable Mapping last;

    /** {@code known} holds columns from an earlier look at the whole set; if {@code fixed}, the files add nothing to it. */
    RunSchema(List<Inspected> files, Map<String, ColumnType> pathTypes, StructType known, boolean fixed, Query query)
            throws IOException {
        zone = query.options().zone();

        boolean anyRows = files.stream().anyMatch(file -> file.rows() > 0);
        StoredColumns stored = new StoredColumns(known, fixed ? List.of() : files);
        ofFiles = stored.schema();
        merged = withPathColumns(ofFiles, files, pathTypes, fixed);
        List<Column> all = new ArrayList<>(merged.columns());
        Names own = new Names(merged);
        FILE_COLUMNS.stream().filter(column -> own.exactly(column.name()) < 0).forEach(all::add);
        available = new StructType(all);
        names = new Names(available);
        boolean nothingToRead = !anyRows && known.size() == 0;
        RowFilter rowFilter = nothingToRead ? RowFilter.NONE : query.filter();
        List<ColumnList.Chosen> wanted = ColumnList.resolve(
                query.columns().isEmpty() || nothingToRead ? List.of("*") : query.columns(), available, merged.size());
        needed = ColumnList.narrowed(
                available,
                Stream.concat(wanted.stream().map(ColumnList.Chosen::field), rowFilter.columns(available).stream())
                        .toList());
        if (!nothingToRead) {
            needed.names().forEach(stored::requireAgreement);
        }
        filter = rowFilter.bind(needed, zone);
        List<@Nullable String> stated = files.stream()
                .filter(file -> file.schema().size() > 0)
                .map(Inspected::avroSchema)
                .distinct()
                .limit(2)
                .toList();
        statedAvroSchema = stated.size() == 1
                        && wanted.stream()
                                .allMatch(column -> column.field().names().equals(List.of(column.name())))
                ? stated.getFirst()
                : null;
        Names neededNames = new Names(needed);
        chosen = wanted.stream()
                .map(column -> column.field().within(needed, neededNames))
                .toArray(FieldPath[]::new);
        output = (StructType) query.presentation()
                .type(new StructType(wanted.stream()
                        .map(column -> new Column(column.name(), column.field().type()))
                        .toList()));
        presented = Arrays.stream(chosen)
                .map(field -> query.presentation().cast(field.type(), zone))
                .toArray(Cast[]::new);
    }

    /** A stored column's type stands; else the declared one, else the one that the writer recorded, else the inferred. */
    private StructType withPathColumns(
            StructType stored, List<Inspected> files, Map<String, ColumnType> inferred, boolean fixed) {
        Map<String, PathFacts.Value> given = new LinkedHashMap<>();
        Map<String, ColumnType> recorded = new HashMap<>();
        StructType lastRecorded = StructType.EMPTY;
        for (Inspected file : files) {
            file.file()
                    .facts()
                    .values()
                    .forEach(value -> given.merge(
                            Names.fold(value.column()),
                            value,
                            (first, later) -> first.declared() == null && later.declared() != null ? later : first));
            if (!file.partitionColumns().equals(lastRecorded)) {
                lastRecorded = file.partitionColumns();
                lastRecorded
                        .columns()
                        .forEach(column ->
                                recorded.merge(Names.fold(column.name()), column.type(), Widening::commonOrText));
            }
        }
        List<Column> columns = new ArrayList<>(stored.columns());
        Names storedNames = new Names(stored);
        given.forEach((folded, value) -> {
            int index = storedNames.find(value.column());
            ColumnType type = value.declared() != null
                    ? value.declared()
                    : recorded.getOrDefault(folded, inferred.getOrDefault(value.column(), ColumnType.STRING));
            if (index < 0 && (!fixed || value.declared() != null)) {
                columns.add(new Column(value.column(), type));
            }
            if (index >= 0 && stored.type(index) instanceof NullType) {
                columns.set(index, new Column(stored.name(index), type));
            }
            if (index >= 0 || !fixed) {
                partitionColumns.add(index < 0 ? value.column() : stored.name(index));
            }
        });
        return new StructType(columns);
    }

    /** What the rows of the run look like. */
    public StructType output() {
        return output;
    }

    /** As {@link Rows#statedAvroSchema}; none where Columns renames any. */
    public @Nullable String statedAvroSchema() {
        return statedAvroSchema;
    }

    /** Every column that the files store. */
    public StructType ofFiles() {
        return ofFiles;
    }

    /** Every column of the files and their paths, as stored. */
    public StructType merged() {
        return merged;
    }

    /** Every column that a query may name. */
    public StructType available() {
        return available;
    }

    public List<String> partitionColumns() {
        return partitionColumns;
    }

    Mapping mapping(StructType stored) {
        Mapping known = last;
        if (known != null && known.stored().equals(stored)) {
            return known;
        }
        Names storedNames = new Names(stored);
        int[] sources = needed.names().stream()
                .mapToInt(name -> storedNames.counterpart(name, names))
                .toArray();
        ColumnType[] read = new ColumnType[sources.length];
        Arrays.setAll(
                read,
                i -> sources[i] < 0 ? ColumnType.NULL : ColumnList.within(stored.type(sources[i]), needed.type(i)));
        Cast[] casts = new Cast[sources.length];
        Arrays.setAll(casts, i -> sources[i] < 0 ? Cast.NONE : Cast.between(read[i], needed.type(i), zone));
        Mapping mapping = new Mapping(stored, sources, read, casts);
        last = mapping;
        return mapping;
    }

    /** The one value of a needed column that the file does not store: from its path, about the file, or null. */
    Vector constant(int column, DataFile file) {
        String name = needed.name(column);
        Object value = names.exactly(name) < merged.size()
                ? file.overlay() instanceof Overlay table ? table.valueOf(name, file) : pathValue(name, file)
                : switch (name) {
                    case "_file_path" -> file.uri();
                    case "_file_size" -> file.entry().size();
                    default ->
                        file.overlay() != null && file.entry().modified() == 0
                                ? null
                                : Instant.ofEpochMilli(file.entry().modified());
                };
        try {
            Vector vector = Fitting.single(needed.type(column), value, zone);
            vector.values().share();
            return vector;
        } catch (UnfitException e) {
            throw new FileSetException("Its path gives %s. Rename the folder, or declare another type in File Filter."
                    .formatted(e.in(name).getMessage()));
        }
    }

    private static @Nullable String pathValue(String name, DataFile file) {
        for (PathFacts.Value value : file.facts().values()) {
            if (value.column().equalsIgnoreCase(name)) {
                return value.text();
            }
        }
        return null;
    }

    boolean isRowNumber(int column) {
        return needed.name(column).equals(ROW_NUMBER) && names.exactly(ROW_NUMBER) >= merged.size();
    }
}
