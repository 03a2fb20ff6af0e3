package io.parquetfileset.write;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.parquetfileset.filter.BoundFilter;
import io.parquetfileset.filter.ValueSet;
import io.parquetfileset.rows.Batch;
import io.parquetfileset.rows.UnfitException;
import io.parquetfileset.rows.Vector;
import io.parquetfileset.schema.Column;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Names;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gathers the keys of one pass of an upsert, and leaves out the rows that delete, and those that an earlier pass has
 * found to be superseded. Rows are numbered across the pass's inputs.
 */
final class UpsertScreen implements RowScreen {
    interface Matcher {
        /** The rows that are superseded. {@code values} has those of each key column. */
        BitSet superseded(KeySpool keys, KeyColumns columns, SequencedMap<String, ValueSet> values) throws IOException;
    }

    private final Upsert.Rules rules;
    private final WriteSettings settings;
    private final BitSet leftOut;
    private final Matcher matcher;
    private final KeySpool keys;
    private final BitSet deleting = new BitSet();
    private final List<ValueSet.Builder> values = new ArrayList<>();
    private @Nullable KeyColumns columns;
    private @Nullable BoundFilter deleteWhen;
    private int seen;

    UpsertScreen(Upsert.Rules rules, WriteSettings settings, BitSet leftOut, Matcher matcher) {
        this.rules = rules;
        this.settings = settings;
        this.leftOut = leftOut;
        this.matcher = matcher;
        keys = new KeySpool(settings.resources());
    }

    private List<String> conditionColumns(StructType known) {
        return rules.deleteWhen() == null ? List.of() : rules.deleteWhen().columnNames(new Names(known));
    }

    @Override
    public List<String> columnNames() {
        return Stream.concat(rules.columns().stream(), conditionColumns(StructType.EMPTY).stream())
                .toList();
    }

    @Override
    public boolean leavesOutUnplacedRows() {
        return rules.deleteWhen() != null;
    }

    @Override
    public StructType columns(StructType target, StructType incoming) {
        Names given = new Names(incoming);
        rules.requireColumns(given);
        List<Column> all = new ArrayList<>(target.columns());
        for (String name : Stream.concat(rules.columns().stream(), conditionColumns(incoming).stream())
                .toList()) {
            if (new Names(new StructType(all)).find(name) >= 0) {
                continue;
            }
            ColumnType type = given.find(name) < 0 ? ColumnType.NULL : incoming.type(given.find(name));
            if (rules.columns().contains(name) && !(type instanceof ColumnType.NullType)) {
                throw new FileSetException(
                        "Column [%s] is not in the target, so stored rows cannot be compared by it. Set New Columns to Add."
                                .formatted(name));
            }
            all.add(new Column(name, requireNonNullElse(settings.declared().type(name), type)));
        }
        return new StructType(all);
    }

    /** Were a misspelt name taken for null, the rows that delete would be written. */
    @Override
    public void requireColumnsIn(StructType target, StructType incoming) {
        Names known = new Names(Stream.of(incoming, target, settings.declared().columns())
                .flatMap(each -> each.names().stream())
                .map(Names::fold)
                .distinct()
                .toList());
        for (String name : conditionColumns(incoming)) {
            try {
                known.require(name, "Delete When");
            } catch (FileSetException e) {
                throw new FileSetException(
                        e.getMessage() + " If only some FlowFiles have it, name it in Column Types.");
            }
        }
    }

    @Override
    public int @Nullable [] select(StructType schema, Batch batch, Partitions.Rejection invalid) throws IOException {
        KeyColumns bound = columns != null && columns.schema().equals(schema) ? columns : bind(schema);
        BitSet out = leftOut.get(seen, Math.addExact(seen, batch.size()));
        // An input that failed before its rows were accepted has left their numbers to these.
        deleting.clear(seen, Integer.MAX_VALUE);
        BitSet keyless = new BitSet();
        for (int column : bound.keys()) {
            for (int row = 0; batch.column(column).positions() != null && row < batch.size(); row++) {
                if (batch.column(column).position(row) == Vector.NULL && !keyless.get(row)) {
                    keyless.set(row);
                    invalid.reject(row, new UnfitException("a key may not be null").in(schema.name(column)));
                }
            }
        }
        out.or(keyless);
        for (int row : deleteWhen == null ? new int[0] : deleteWhen.select(batch::column, batch.size())) {
            out.set(row);
            deleting.set(seen + row);
            if (!keyless.get(row) && bound.lacksVersion(batch, row)) {
                invalid.reject(
                        row,
                        new UnfitException("a row that deletes needs a value to compare")
                                .in(requireNonNull(rules.latestBy())));
            }
        }
        if (out.isEmpty()) {
            return null;
        }
        out.flip(0, batch.size());
        return out.stream().toArray();
    }

    /** A pass in which the keys' types change is spoiled, so their values need not be carried over. */
    private KeyColumns bind(StructType schema) {
        KeyColumns bound = new KeyColumns(schema, rules);
        if (columns == null || !columns.needed().equals(bound.needed())) {
            values.clear();
            Arrays.stream(bound.keys()).forEach(column -> values.add(new ValueSet.Builder(schema.type(column))));
        }
        deleteWhen = rules.deleteWhen() == null ? null : rules.deleteWhen().bind(schema, settings.zone());
        columns = bound;
        return bound;
    }

    @Override
    public void accept(Batch batch, BitSet invalid) throws IOException {
        KeyColumns bound = requireNonNull(columns);
        for (int i = 0; i < values.size(); i++) {
            values.get(i).add(batch.column(bound.keys()[i]));
        }
        for (int row = invalid.nextClearBit(0); row < batch.size(); row = invalid.nextClearBit(row + 1)) {
            keys.add(seen + row, batch, row, bound);
        }
        seen += batch.size();
    }

    @Override
    public boolean confirm() throws IOException {
        if (columns == null) {
            return true;
        }
        SequencedMap<String, ValueSet> sets = new LinkedHashMap<>();
        for (int i = 0; i < values.size(); i++) {
            sets.put(columns.schema().name(columns.keys()[i]), values.get(i).build());
        }
        BitSet wrong = (BitSet) matcher.superseded(keys, columns, sets).clone();
        wrong.xor(leftOut);
        wrong.andNot(deleting);
        return wrong.isEmpty();
    }

    @Override
    public void close() throws IOException {
        keys.close();
    }
}
