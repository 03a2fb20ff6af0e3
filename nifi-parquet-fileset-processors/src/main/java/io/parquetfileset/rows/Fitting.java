package io.parquetfileset.rows;

import io.parquetfileset.schema.Column;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.FloatType;
import io.parquetfileset.schema.ColumnType.ListType;
import io.parquetfileset.schema.ColumnType.MapType;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.ColumnType.TextType;
import io.parquetfileset.schema.ColumnType.TimestampType;
import io.parquetfileset.schema.Names;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Appends Java objects, as {@link Boxing} gives them or as text, to vectors of a given type. Not thread-safe. */
public final class Fitting {
    /** Stands for a value that is known not to be what its source said, and so fits nowhere. */
    public record Damaged(Object value, String reason) {
        @Override
        public String toString() {
            return value.toString();
        }
    }

    private final ZoneId zone;
    private final boolean dropUnknownFields;
    private final boolean doublesFromText;
    private boolean refusesLabels;
    private final IdentityHashMap<List<Column>, Names> fieldNames = new IdentityHashMap<>();

    /** {@code zone} is for timestamps without an offset. */
    public Fitting(ZoneId zone) {
        this(zone, false, false);
    }

    /** With {@code doublesFromText}, a double is what a parser made of some digits, and not the value itself. */
    public Fitting(ZoneId zone, boolean dropUnknownFields, boolean doublesFromText) {
        this.doublesFromText = doublesFromText;
        this.zone = zone;
        this.dropUnknownFields = dropUnknownFields;
    }

    /** A copy for which text such as 007, whose spelling matters, fits no number at any depth. */
    public Fitting refusingLabels() {
        Fitting strict = new Fitting(zone, dropUnknownFields, doublesFromText);
        strict.refusesLabels = true;
        return strict;
    }

    /** A vector of one row, for a literal or a path's value. In the hour that clocks repeat, it is the earlier one. */
    public static Vector single(ColumnType type, @Nullable Object value, ZoneId zone) {
        Vector vector = Vector.empty(type, 1);
        Object moment =
                type instanceof TimestampType && value instanceof String text ? Texts.moment(text.strip()) : value;
        new Fitting(zone)
                .add(
                        type,
                        vector,
                        type instanceof TimestampType timestamp
                                        && timestamp.instant()
                                        && moment instanceof LocalDateTime local
                                ? Texts.instant(local, zone)
                                : value);
        return vector;
    }

    /** Of a value that does not depend on a zone. */
    public static boolean fits(ColumnType type, Object value) {
        try {
            single(type, value, ZoneOffset.UTC);
            return true;
        } catch (UnfitException e) {
            return false;
        }
    }

    /** Any value as text, a nested one as JSON. */
    public static String text(Object value) {
        return ScalarFitting.text(value);
    }

    /** Adds one row. After an {@link UnfitException}, truncate the vector before adding more. */
    public void add(ColumnType type, Vector vector, @Nullable Object value) {
        if (value == null || (value instanceof String text && text.isEmpty() && !(type instanceof TextType))) {
            vector.addNull();
            return;
        }
        if (value instanceof Damaged damaged) {
            throw new UnfitException("value [%s] %s".formatted(damaged, damaged.reason()));
        }
        if (type instanceof TextType ? doublesFromText : value instanceof Double && !(type instanceof FloatType)) {
            requireUnrounded(value);
        }
        if (refusesLabels && ColumnType.isNumeric(type) && value instanceof String text && Texts.isLabel(text)) {
            throw UnfitException.of(text, type);
        }
        try {
            switch (vector.values()) {
                case Longs longs -> longs.add(ScalarFitting.toLong(type, value, zone));
                case Bytes bytes ->
                    bytes.add(ScalarFitting.toBytes(
                            type, type instanceof TextType && !doublesFromText ? plainDigits(value) : value, zone));
                case Structs structs -> addStruct((StructType) type, structs, value);
                case Lists lists -> addList(type, lists, value);
            }
        } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
            throw UnfitException.of(value, type);
        }
        vector.addRow();
    }

    /** A float that becomes text is a number that should not have been one, such as an identifier. */
    private static Object plainDigits(Object value) {
        if (!(value instanceof Double || value instanceof Float)) {
            return value;
        }
        double magnitude = Math.abs(((Number) value).doubleValue());
        return (magnitude < 1e21 && magnitude > 1e-21) || value.toString().equals("0.0")
                ? new BigDecimal(value.toString()).stripTrailingZeros()
                : value;
    }

    private static void requireUnrounded(@Nullable Object value) {
        switch (value) {
            case Double number -> ScalarFitting.requireUnrounded(number);
            case List<?> items -> items.forEach(Fitting::requireUnrounded);
            case Map<?, ?> fields -> fields.values().forEach(Fitting::requireUnrounded);
            case null, default -> {}
        }
    }

    private void addStruct(StructType type, Structs structs, Object value) {
        if (!(value instanceof Map<?, ?> given)) {
            throw UnfitException.of(value, type);
        }
        Names names = fieldNames.computeIfAbsent(type.columns(), unused -> new Names(type));
        @Nullable Object[] fields = new Object[type.size()];
        given.forEach((name, field) -> {
            if (field != null) {
                int index = names.find(String.valueOf(name));
                if (index >= 0 && fields[index] == null) {
                    fields[index] = field;
                } else if (index >= 0 || !(dropUnknownFields || holdsNothing(field))) {
                    throw new UnfitException("field [%s] has no place in %s".formatted(name, type));
                }
            }
        });
        for (int i = 0; i < fields.length; i++) {
            try {
                add(type.type(i), structs.field(i), fields[i]);
            } catch (UnfitException e) {
                throw e.in(type.name(i));
            }
        }
        structs.endValue();
    }

    /** True for null, and for a list or struct with nothing but that in it. */
    public static boolean holdsNothing(@Nullable Object value) {
        return switch (value) {
            case null -> true;
            case List<?> list -> list.stream().allMatch(Fitting::holdsNothing);
            case Map<?, ?> map -> map.values().stream().allMatch(Fitting::holdsNothing);
            default -> false;
        };
    }

    private void addList(ColumnType type, Lists lists, Object value) {
        switch (value) {
            case List<?> items
            when type instanceof ListType list -> items.forEach(item -> add(list.element(), lists.elements(), item));
            case Map<?, ?> items
            when type instanceof MapType map ->
                items.forEach((key, item) -> addEntry(map, lists.elements(), key, item));
            case Boxing.Entries items
            when type instanceof MapType map -> {
                for (int i = 0; i < items.keys().size(); i++) {
                    addEntry(
                            map,
                            lists.elements(),
                            items.keys().get(i),
                            items.values().get(i));
                }
            }
            default -> throw UnfitException.of(value, type);
        }
        lists.endValue();
    }

    private void addEntry(MapType type, Vector entries, @Nullable Object key, @Nullable Object value) {
        Structs pairs = (Structs) entries.values();
        add(type.key(), pairs.field(0), key);
        if (pairs.field(0).position(pairs.count()) == Vector.NULL) {
            throw new UnfitException("a map key is null");
        }
        add(type.value(), pairs.field(1), value);
        pairs.endValue();
        entries.addRow();
    }
}
