package io.parquetfileset.parquet;

import io.parquetfileset.rows.Values;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.BinaryType;
import io.parquetfileset.schema.ColumnType.BoolType;
import io.parquetfileset.schema.ColumnType.DateType;
import io.parquetfileset.schema.ColumnType.DecimalType;
import io.parquetfileset.schema.ColumnType.FloatType;
import io.parquetfileset.schema.ColumnType.IntType;
import io.parquetfileset.schema.ColumnType.IntervalType;
import io.parquetfileset.schema.ColumnType.ListType;
import io.parquetfileset.schema.ColumnType.MapType;
import io.parquetfileset.schema.ColumnType.NullType;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.ColumnType.TextType;
import io.parquetfileset.schema.ColumnType.TimeType;
import io.parquetfileset.schema.ColumnType.TimestampType;
import io.parquetfileset.schema.ColumnType.UuidType;
import io.parquetfileset.schema.Names;
import io.parquetfileset.schema.Unit;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.format.SortingColumn;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.schema.ColumnOrder;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Type.Repetition;
import org.apache.parquet.schema.Types;
import org.jspecify.annotations.Nullable;

/** How a schema is stored: its Parquet types, and the settings of each leaf column. Immutable. */
public final class FileLayout {
    /** {@code route} leads from the column down to the leaf: a field's index, or {@link #ELEMENT}. */
    record Leaf(
            int column,
            Type root,
            int[] route,
            ColumnType type,
            ColumnDescriptor descriptor,
            CompressionCodecName codec,
            boolean bloomFilter) {
        /** A step into a list or map. */
        static final int ELEMENT = -1;
    }

    final MessageType message;
    final List<Leaf> leaves = new ArrayList<>();
    final List<SortingColumn> sortingColumns = new ArrayList<>();
    final WriteOptions options;
    private final StructType schema;

    /** Options that name a column outside {@code schema} do not apply. */
    public FileLayout(StructType schema, WriteOptions options) {
        this.schema = schema;
        this.options = options;
        message = new MessageType(
                "schema",
                schema.columns().stream()
                        .map(column -> field(column.name(), column.type(), Repetition.OPTIONAL))
                        .toList());
        Names names = new Names(schema);
        Map<Integer, CompressionCodecName> codecs = new HashMap<>();
        options.columnCodecs().forEach((name, codec) -> codecs.put(names.find(name), codec));
        List<Integer> filtered =
                options.bloomFilterColumns().stream().map(names::find).toList();
        Iterator<ColumnDescriptor> descriptors = message.getColumns().iterator();
        int[] firstLeaf = new int[schema.size()];
        for (int i = 0; i < schema.size(); i++) {
            int column = i;
            firstLeaf[i] = leaves.size();
            walk(
                    schema.type(i),
                    new int[0],
                    (route, type) -> leaves.add(new Leaf(
                            column,
                            message.getType(column),
                            route,
                            type,
                            descriptors.next(),
                            codecs.getOrDefault(column, options.codec()),
                            filtered.contains(column) && !(type instanceof BoolType))));
        }
        for (WriteOptions.SortKey key : options.sortBy()) {
            int column = names.find(key.column());
            if (column >= 0) {
                sortingColumns.add(new SortingColumn(firstLeaf[column], key.descending(), false));
            }
        }
    }

    public StructType schema() {
        return schema;
    }

    public int leafCount() {
        return leaves.size();
    }

    private static void walk(ColumnType type, int[] route, BiConsumer<int[], ColumnType> found) {
        switch (type) {
            case StructType struct -> {
                for (int i = 0; i < struct.size(); i++) {
                    walk(struct.type(i), then(route, i), found);
                }
            }
            case ListType list -> walk(list.element(), then(route, Leaf.ELEMENT), found);
            case MapType map -> walk(map.entry(), then(route, Leaf.ELEMENT), found);
            default -> found.accept(route, type);
        }
    }

    private static int[] then(int[] route, int step) {
        int[] longer = Arrays.copyOf(route, route.length + 1);
        longer[route.length] = step;
        return longer;
    }

    private static Type field(String name, ColumnType type, Repetition repetition) {
        return switch (type) {
            case StructType struct ->
                new GroupType(
                        repetition,
                        name,
                        struct.columns().stream()
                                .map(column -> field(column.name(), column.type(), Repetition.OPTIONAL))
                                .toList());
            case ListType list ->
                Types.buildGroup(repetition)
                        .as(LogicalTypeAnnotation.listType())
                        .addField(new GroupType(
                                Repetition.REPEATED, "list", field("element", list.element(), Repetition.OPTIONAL)))
                        .named(name);
            case MapType map ->
                Types.buildGroup(repetition)
                        .as(LogicalTypeAnnotation.mapType())
                        .addField(new GroupType(
                                Repetition.REPEATED,
                                "key_value",
                                field("key", map.key(), Repetition.REQUIRED),
                                field("value", map.value(), Repetition.OPTIONAL)))
                        .named(name);
            default -> {
                Types.PrimitiveBuilder<PrimitiveType> primitive = Types.primitive(physical(type), repetition)
                        .length(length(type))
                        .as(annotation(type));
                // Left alone, floats get a newer order that not every reader knows.
                yield (type instanceof FloatType ? primitive.columnOrder(ColumnOrder.typeDefined()) : primitive)
                        .named(name);
            }
        };
    }

    private static PrimitiveTypeName physical(ColumnType type) {
        if (length(type) > 0) {
            return PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY;
        }
        return switch (type) {
            case BoolType unused -> PrimitiveTypeName.BOOLEAN;
            case IntType integer when integer.bits() == 64 -> PrimitiveTypeName.INT64;
            case DecimalType decimal when decimal.precision() > 9 -> PrimitiveTypeName.INT64;
            case TimeType time when time.unit() != Unit.MILLIS -> PrimitiveTypeName.INT64;
            case TimestampType timestamp ->
                timestamp.unit() == Unit.INT96 ? PrimitiveTypeName.INT96 : PrimitiveTypeName.INT64;
            case FloatType floating -> floating.bits() == 32 ? PrimitiveTypeName.FLOAT : PrimitiveTypeName.DOUBLE;
            default -> Values.heldAsBytes(type) ? PrimitiveTypeName.BINARY : PrimitiveTypeName.INT32;
        };
    }

    private static int length(ColumnType type) {
        return switch (type) {
            case DecimalType decimal
            when !decimal.fitsLong() -> BigInteger.TEN.pow(decimal.precision()).bitLength() / 8 + 1;
            case FloatType floating when floating.bits() == 16 -> 2;
            case BinaryType binary -> binary.length();
            case UuidType unused -> 16;
            case IntervalType unused -> 12;
            default -> 0;
        };
    }

    private static @Nullable LogicalTypeAnnotation annotation(ColumnType type) {
        return switch (type) {
            case NullType unused -> LogicalTypeAnnotation.unknownType();
            case IntType integer
            when !integer.signed() || integer.bits() < 32 ->
                LogicalTypeAnnotation.intType(integer.bits(), integer.signed());
            case FloatType floating when floating.bits() == 16 -> LogicalTypeAnnotation.float16Type();
            case DecimalType decimal -> LogicalTypeAnnotation.decimalType(decimal.scale(), decimal.precision());
            case DateType unused -> LogicalTypeAnnotation.dateType();
            case TimeType time ->
                LogicalTypeAnnotation.timeType(
                        time.utc(),
                        LogicalTypeAnnotation.TimeUnit.valueOf(time.unit().name()));
            case TimestampType timestamp
            when timestamp.unit() != Unit.INT96 ->
                LogicalTypeAnnotation.timestampType(
                        timestamp.instant(),
                        LogicalTypeAnnotation.TimeUnit.valueOf(timestamp.unit().name()));
            case TextType text ->
                text.kind().equals("ENUM")
                        ? LogicalTypeAnnotation.enumType()
                        : text.kind().equals("JSON")
                                ? LogicalTypeAnnotation.jsonType()
                                : LogicalTypeAnnotation.stringType();
            case UuidType unused -> LogicalTypeAnnotation.uuidType();
            case IntervalType unused -> LogicalTypeAnnotation.intervalType();
            default -> null;
        };
    }
}
