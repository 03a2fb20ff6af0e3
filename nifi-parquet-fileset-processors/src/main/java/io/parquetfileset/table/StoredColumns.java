package io.parquetfileset.table;

import static java.util.Objects.requireNonNull;

import io.parquetfileset.schema.Column;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.FloatType;
import io.parquetfileset.schema.ColumnType.IntType;
import io.parquetfileset.schema.ColumnType.ListType;
import io.parquetfileset.schema.ColumnType.MapType;
import io.parquetfileset.schema.ColumnType.NullType;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.Names;
import io.parquetfileset.schema.SchemaMerger;
import io.parquetfileset.storage.Storage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** The columns that some files store, merged. A column that a file holds only nulls in takes its type from the others. */
public final class StoredColumns {
    private final SchemaMerger declared = new SchemaMerger();

    /** The same, with the leaves that hold only nulls left without a type. */
    private final SchemaMerger valued = new SchemaMerger();

    private final StructType schema;

    /** Files that a reader was behind on, or that a slow append has brought, can have the earlier types of these. */
    private final StructType retyped;

    /** {@code known} holds columns from an earlier look at the whole set. */
    public StoredColumns(StructType known, List<Inspected> files) throws IOException {
        IdentityHashMap<StructType, BitSet> withValues = new IdentityHashMap<>();
        List<Inspected> examples = new ArrayList<>();
        // A file without rows has no say in a type, but it can still name the columns of an empty set.
        boolean anyRows = files.stream().anyMatch(file -> file.rows() > 0);
        for (Inspected file :
                files.stream().filter(each -> each.rows() > 0 || !anyRows).toList()) {
            withValues
                    .computeIfAbsent(file.schema(), first -> {
                        examples.add(file);
                        return new BitSet();
                    })
                    .or(file.leavesWithValues());
        }
        declared.add(known, "the other files");
        valued.add(known, "the other files");
        for (Inspected file : examples) {
            declared.add(file.schema(), file.file().label());
            valued.add(
                    (StructType)
                            untyped(file.schema(), requireNonNull(withValues.get(file.schema())), new AtomicInteger()),
                    file.file().label());
        }
        List<Column> byDeclaration = declared.schema().columns();
        List<Column> byValues = valued.schema().columns();
        retyped = !byValues.stream().allMatch(column -> valued.agreesOn(column.name()))
                        && files.getFirst().file().source() instanceof Storage folder
                ? FolderRecord.retypedIn(folder)
                : StructType.EMPTY;
        Names settled = new Names(retyped);
        schema = new StructType(IntStream.range(0, byValues.size())
                .mapToObj(i -> settled.find(byValues.get(i).name()) >= 0
                        ? new Column(
                                byValues.get(i).name(),
                                retyped.type(settled.find(byValues.get(i).name())))
                        : isDeclared(byDeclaration.get(i), byValues.get(i).type())
                                ? byDeclaration.get(i)
                                : byValues.get(i))
                .toList());
    }

    /** Declared types stand where they agree, but for pandas' DOUBLE in a column without values, which could round. */
    private boolean isDeclared(Column column, ColumnType ofValues) {
        return ofValues instanceof NullType
                || (declared.agreesOn(column.name())
                        && !(column.type() instanceof FloatType && ofValues instanceof IntType));
    }

    public StructType schema() {
        return schema;
    }

    public void requireAgreement(String column) {
        if (!agreesOn(column)) {
            valued.requireAgreement(column);
        }
    }

    public boolean agreesOn(String column) {
        return valued.agreesOn(column) || new Names(retyped).find(column) >= 0;
    }

    private static ColumnType untyped(ColumnType type, BitSet withValues, AtomicInteger leaf) {
        return switch (type) {
            case StructType struct ->
                new StructType(struct.columns().stream()
                        .map(column -> new Column(column.name(), untyped(column.type(), withValues, leaf)))
                        .toList());
            case ListType list -> new ListType(untyped(list.element(), withValues, leaf));
            case MapType map ->
                new MapType(untyped(map.key(), withValues, leaf), untyped(map.value(), withValues, leaf));
            default -> withValues.get(leaf.getAndIncrement()) ? type : ColumnType.NULL;
        };
    }
}
