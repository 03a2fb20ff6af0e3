package io.parquetfileset.rows;

import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.BinaryType;
import io.parquetfileset.schema.ColumnType.DecimalType;
import io.parquetfileset.schema.ColumnType.IntervalType;
import io.parquetfileset.schema.ColumnType.ListType;
import io.parquetfileset.schema.ColumnType.MapType;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.ColumnType.TextType;
import io.parquetfileset.schema.ColumnType.TimestampType;
import io.parquetfileset.schema.ColumnType.UuidType;
import io.parquetfileset.schema.Resolution;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The non-null values behind a {@link Vector}. One thread appends; once handed on they are only read, by any thread.
 */
public abstract sealed class Values permits Longs, Bytes, Lists, Structs {
    int count;
    private @Nullable Map<Object, Object> derived;

    /** Empty values in the representation of {@code type}. */
    public static Values of(ColumnType type, int capacity) {
        return switch (type) {
            case StructType struct ->
                new Structs(
                        struct.columns().stream()
                                .map(column -> Vector.empty(column.type(), capacity))
                                .toArray(Vector[]::new),
                        0);
            case ListType list -> new Lists(new int[capacity + 1], 0, Vector.empty(list.element(), capacity));
            case MapType map -> of(new ListType(map.entry()), capacity);
            default -> heldAsBytes(type) ? new Bytes(capacity, capacity * 8) : new Longs(capacity);
        };
    }

    /** Whether a scalar type is held in {@link Bytes}; all others are held in {@link Longs}. */
    public static boolean heldAsBytes(ColumnType type) {
        return switch (type) {
            case DecimalType decimal -> !decimal.fitsLong();
            case TimestampType timestamp -> timestamp.unit() == Resolution.INT96;
            default ->
                type instanceof TextType
                        || type instanceof BinaryType
                        || type instanceof UuidType
                        || type instanceof IntervalType;
        };
    }

    public final int count() {
        return count;
    }

    /** Marks these values as a dictionary that many rows and batches point into. */
    public final void share() {
        derived = new ConcurrentHashMap<>(4);
    }

    public final boolean shared() {
        return derived != null;
    }

    /** Computes something from these values; for a dictionary, only once for each key. */
    public final <T> T derive(Object key, Class<T> type, Function<Values, T> compute) {
        return derived == null
                ? compute.apply(this)
                : type.cast(derived.computeIfAbsent(key, unused -> compute.apply(this)));
    }

    /** About the bytes that these values take. */
    public abstract long weight();

    /** New values with those of some rows of these, none of them null. */
    abstract Values copyOf(Vector rows);

    /** How many values lie inside these, at every depth. */
    long innerCells() {
        return 0;
    }

    /** Goes through the scalars: these values, or those that lie inside them. */
    public void visit(Consumer<Values> visitor) {
        visitor.accept(this);
    }

    /** Of scalars: appends a value from others of the same representation. */
    public final void addCopy(Values from, int at) {
        if (this instanceof Longs longs) {
            longs.add(((Longs) from).get(at));
        } else {
            Bytes bytes = (Bytes) from;
            ((Bytes) this).addPadded(bytes.array(), bytes.start(at), bytes.length(at));
        }
    }

    /** Of scalars: appends some rows, none of them null, from a vector of the same representation. */
    public void addAll(Vector from, int first, int end) {
        throw new UnsupportedOperationException("Only scalars are copied in bulk");
    }

    public final void clear() {
        truncate(0);
    }

    abstract void truncate(int newCount);
}
