package io.parquetfileset.rows;

import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.BinaryType;
import io.parquetfileset.schema.ColumnType.DecimalType;
import io.parquetfileset.schema.ColumnType.FloatType;
import io.parquetfileset.schema.ColumnType.IntType;
import io.parquetfileset.schema.ColumnType.ListType;
import io.parquetfileset.schema.ColumnType.MapType;
import io.parquetfileset.schema.ColumnType.NullType;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.ColumnType.TextType;
import io.parquetfileset.schema.Names;
import io.parquetfileset.schema.Widening;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Converts vectors from one type to another, exactly or with an {@link UnfitException}. Thread-safe. */
public interface Cast {
    Cast NONE = vector -> vector;

    Vector apply(Vector vector);

    /** Struct fields are matched by name: those that {@code to} lacks are dropped, and those that it adds are null. */
    static Cast between(ColumnType from, ColumnType to, ZoneId zone) {
        return nested(from, to, (a, b) -> sameRepresentation(a, b) ? NONE : boxed(a, b, zone, value -> value));
    }

    /** Follows two types down for as long as they have the same shape, and leaves what differs there to {@code rest}. */
    static Cast nested(ColumnType from, ColumnType to, BiFunction<ColumnType, ColumnType, Cast> rest) {
        if (from.equals(to)) {
            return NONE;
        }
        if (from instanceof NullType) {
            return vector -> Vector.nulls(to, vector.size());
        }
        if (from instanceof StructType a && to instanceof StructType b) {
            return structs(a, b, rest);
        }
        if (from instanceof MapType a && to instanceof MapType b) {
            return nested(new ListType(a.entry()), new ListType(b.entry()), rest);
        }
        if (from instanceof ListType a && to instanceof ListType b) {
            Cast elements = nested(a.element(), b.element(), rest);
            return vector -> {
                Lists lists = (Lists) vector.values();
                return vector.with(lists.withElements(elements.apply(lists.elements())));
            };
        }
        return rest.apply(from, to);
    }

    /** Passes each value through {@code change} as an object; for a dictionary, once for each entry. */
    static Cast boxed(ColumnType from, ColumnType to, ZoneId zone, UnaryOperator<Object> change) {
        Function<Values, Vector> convert = values -> {
            Vector converted = Vector.empty(to, values.count());
            Fitting fitting = new Fitting(zone);
            for (int at = 0; at < values.count(); at++) {
                fitting.add(to, converted, change.apply(Boxing.value(from, values, at)));
            }
            if (values.shared()) {
                converted.values().share();
            }
            return converted;
        };
        return vector -> {
            Vector converted = vector.values().derive(convert, Vector.class, convert);
            int[] positions = vector.positions();
            return positions == null ? converted : converted.take(positions, vector.size());
        };
    }

    private static Cast structs(StructType from, StructType to, BiFunction<ColumnType, ColumnType, Cast> rest) {
        Names names = new Names(from);
        Names wanted = new Names(to);
        int[] sources = to.names().stream()
                .mapToInt(name -> names.counterpart(name, wanted))
                .toArray();
        Cast[] casts = new Cast[sources.length];
        Arrays.setAll(casts, i -> sources[i] < 0 ? NONE : nested(from.type(sources[i]), to.type(i), rest));
        return vector -> {
            Structs structs = (Structs) vector.values();
            Vector[] fields = new Vector[sources.length];
            Arrays.setAll(
                    fields,
                    i -> sources[i] < 0
                            ? Vector.nulls(to.type(i), structs.count())
                            : casts[i].apply(structs.field(sources[i])));
            return vector.with(new Structs(fields, structs.count()));
        };
    }

    private static boolean sameRepresentation(ColumnType from, ColumnType to) {
        return switch (from) {
            case IntType unused -> to instanceof IntType && to.equals(Widening.common(from, to));
            case FloatType a -> to instanceof FloatType b && b.bits() > a.bits();
            case DecimalType a ->
                to instanceof DecimalType b
                        && a.scale() == b.scale()
                        && a.fitsLong() == b.fitsLong()
                        && b.precision() > a.precision();
            case TextType unused -> to instanceof TextType || to.equals(ColumnType.BINARY);
            case BinaryType unused -> to.equals(ColumnType.BINARY);
            default -> false;
        };
    }
}
