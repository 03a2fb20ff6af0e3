package io.parquetfileset.write;

import static java.util.Objects.requireNonNullElse;

import io.parquetfileset.parquet.Limits;
import io.parquetfileset.pattern.PathTemplate;
import io.parquetfileset.rows.DeclaredTypes;
import io.parquetfileset.schema.Column;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.ListType;
import io.parquetfileset.schema.ColumnType.MapType;
import io.parquetfileset.schema.ColumnType.NullType;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Names;
import io.parquetfileset.schema.Widening;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How a target's schema grows with its input. A type that the target already has never changes. */
public final class SchemaEvolution {
    /** Every file has every column, so a target that gains one for each row grows with the square of its rows. */
    private static final int MAX_GROWN_COLUMNS = 4096;

    private final WriteSettings.NewColumns policy;
    private final boolean keepsUntyped;

    /** Without {@code keepsUntyped}, the parts of a column that have held only nulls wait for a value. */
    SchemaEvolution(WriteSettings.NewColumns policy, boolean keepsUntyped) {
        this.policy = policy;
        this.keepsUntyped = keepsUntyped;
    }

    static boolean isRelated(StructType target, List<String> incoming) {
        Names names = new Names(target);
        return target.size() == 0 || incoming.isEmpty() || incoming.stream().anyMatch(name -> names.find(name) >= 0);
    }

    /** Fails for rows that cannot be meant for this target, such as CSV whose first row was taken for its header. */
    static void requireRelated(StructType target, StructType incoming) {
        if (!isRelated(target, incoming.names())) {
            throw new FileSetException(
                    "The FlowFile shares no column with the target: it has %s, and the target %s. Check that it has a header and belongs here."
                            .formatted(
                                    incoming.names().stream().limit(10).toList(),
                                    target.names().stream().limit(10).toList()));
        }
    }

    static void requireWithinLimit(StructType before, StructType grown) {
        int columns = ColumnType.leaves(grown);
        Limits.requireColumns(columns);
        if (before.size() > 0 && columns > Math.max(MAX_GROWN_COLUMNS, ColumnType.leaves(before))) {
            throw new FileSetException(String.format(
                    Locale.ROOT,
                    "New columns would give the target %,d, past the limit of %,d that it may grow to. If the names are data, store them in a MAP; or set New Columns to Ignore.",
                    columns,
                    MAX_GROWN_COLUMNS));
        }
    }

    /** {@code current} is {@code fixed} plus what this commit has added, which may still widen. */
    StructType extend(StructType fixed, StructType current, StructType incoming, String path) {
        return Widening.merged(
                current,
                incoming,
                (index, column) -> index < 0
                        ? admitted(column, fixed.size() > 0, path)
                        : extend(
                                index < fixed.size() ? fixed.type(index) : ColumnType.NULL,
                                current.type(index),
                                column.type(),
                                path + column.name() + "."));
    }

    /** The type of a new column, or null to leave it out. The policy guards only a target that has columns. */
    private @Nullable ColumnType admitted(Column column, boolean guarded, String path) {
        if (guarded && policy == WriteSettings.NewColumns.FAIL && Widening.typed(column.type()) != null) {
            throw new FileSetException(
                    "Column [%s%s] is not in the target's schema. Remove it, or set New Columns to Add or Ignore."
                            .formatted(path, column.name()));
        }
        return !guarded || policy == WriteSettings.NewColumns.ADD ? kept(column.type()) : null;
    }

    private @Nullable ColumnType kept(ColumnType type) {
        return keepsUntyped ? type : Widening.typed(type);
    }

    private ColumnType extend(ColumnType fixed, ColumnType current, ColumnType incoming, String path) {
        if (current instanceof StructType a && incoming instanceof StructType b) {
            return extend(fixed instanceof StructType struct ? struct : StructType.EMPTY, a, b, path);
        }
        if (current instanceof ListType a && incoming instanceof ListType b) {
            return new ListType(extend(
                    fixed instanceof ListType list ? list.element() : ColumnType.NULL, a.element(), b.element(), path));
        }
        if (current instanceof MapType a && incoming instanceof MapType b) {
            return new MapType(
                    a.key(),
                    extend(fixed instanceof MapType map ? map.value() : ColumnType.NULL, a.value(), b.value(), path));
        }
        ColumnType common = fixed instanceof NullType
                ? Widening.commonToWrite(current, requireNonNullElse(kept(incoming), ColumnType.NULL))
                : null;
        return common == null ? current : common;
    }

    /** The input's schema with the types that the user has given. A declared struct keeps the fields that it does not name. */
    static StructType asDeclared(StructType incoming, DeclaredTypes declared) {
        SchemaEvolution adding = new SchemaEvolution(WriteSettings.NewColumns.ADD, true);
        return new StructType(incoming.columns().stream()
                .map(column -> declared.type(column.name()) instanceof ColumnType type
                        ? new Column(column.name(), adding.extend(type, type, column.type(), ""))
                        : column)
                .toList());
    }

    /** The columns, and the fields within them, that {@code grown} has and {@code before} has not. */
    static List<String> added(ColumnType before, ColumnType grown, String path) {
        if (before instanceof ListType a && grown instanceof ListType b) {
            return added(a.element(), b.element(), path);
        }
        if (before instanceof MapType a && grown instanceof MapType b) {
            return added(a.value(), b.value(), path);
        }
        List<String> added = new ArrayList<>();
        if (before instanceof StructType a && grown instanceof StructType b && !a.equals(b)) {
            Names known = new Names(a);
            for (Column column : b.columns()) {
                int index = known.exactly(column.name());
                added.addAll(
                        index < 0
                                ? List.of(path + column.name())
                                : added(a.type(index), column.type(), path + column.name() + "."));
            }
        }
        return added;
    }

    /** The input's schema with the path's columns spelled and typed as the pattern has them. */
    static StructType forTemplate(StructType incoming, PathTemplate template) {
        List<Column> columns = new ArrayList<>(incoming.columns());
        Names names = new Names(incoming);
        for (String name : template.columns()) {
            int index = names.require(name, "Partition By or File");
            columns.set(index, new Column(name, requireNonNullElse(template.declared(name), incoming.type(index))));
        }
        return new StructType(columns);
    }

    /** The input's schema, and as nulls the path's columns that it lacks. */
    static StructType withPathColumns(StructType incoming, PathTemplate template) {
        Names given = new Names(incoming);
        return new StructType(Stream.concat(
                        incoming.columns().stream(),
                        template.columns().stream()
                                .filter(name -> given.find(name) < 0)
                                .map(name -> new Column(name, ColumnType.NULL)))
                .toList());
    }

    /** Adds the path's columns that have no type yet, since even their nulls need a folder. */
    static StructType withUntyped(StructType schema, StructType incoming, PathTemplate template) {
        List<Column> columns = new ArrayList<>(schema.columns());
        Names names = new Names(schema);
        Names given = new Names(incoming);
        for (String name : template.columns()) {
            if (names.find(name) < 0) {
                columns.add(new Column(name, incoming.type(given.find(name))));
            }
        }
        return new StructType(columns);
    }
}
