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
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Names;
import io.parquetfileset.schema.Resolution;
import java.io.IOException;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.SortingColumn;
import org.apache.parquet.format.TypeDefinedOrder;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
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
    private static final ParquetMetadataConverter CONVERTER = new ParquetMetadataConverter();
    /**
     * @param route leads from the column down to the leaf: a field's index, or {@link #ELEMENT}
     * @param optional whether the column, and then the end of each step, may be null
     */
    record Leaf(
            int column,
            int[] route,
            boolean[] optional,
            ColumnType type,
            ColumnDescriptor descriptor,
            CompressionCodecName codec,
            boolean bloomFilter) {
        /** A step into a list or map. */
        static final int ELEMENT = -1;
    }

    /** How decimals are stored. */
    enum Decimals {
        /** As integers, where those hold them. */
        COMPACT,
        OF_FIXED_LENGTH,
        AS_BYTES
    }

    final MessageType message;
    /** The schema for the footer, where parquet-java would store another. */
    final @Nullable List<SchemaElement> exactSchema;

    final List<Leaf> leaves = new ArrayList<>();
    final List<SortingColumn> sortingColumns = new ArrayList<>();
    final WriteOptions options;
    private final StructType schema;

    /** Options that name a column outside {@code schema} do not apply. */
    public FileLayout(StructType schema, WriteOptions options) {
        this(
                message("schema", schema, options.forOlderReaders() ? Decimals.OF_FIXED_LENGTH : Decimals.COMPACT),
                null,
                options);
    }

    static MessageType message(String name, StructType schema, Decimals decimals) {
        return new MessageType(
                name,
                schema.columns().stream()
                        .map(column -> field(column.name(), column.type(), Repetition.OPTIONAL, decimals))
                        .toList());
    }

    /** Stores each column just as an existing file does. */
    public FileLayout(FileSchema stored, WriteOptions options) {
        this(message(stored), stored, options);
    }

    private FileLayout(MessageType message, @Nullable FileSchema given, WriteOptions options) {
        this.message = message;
        this.options = options;
        List<SchemaElement> converted = elements(message);
        FileSchema stored = given != null ? given : new FileSchema(converted, ReadOptions.DEFAULT, LegacyCalendar.NONE);
        List<SchemaElement> exact = stored.stored.elements().toList();
        exactSchema = exact.equals(converted) ? null : exact;
        schema = stored.type();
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
                    stored.column(i),
                    new int[0],
                    new boolean[0],
                    (route, optional, type) -> leaves.add(new Leaf(
                            column,
                            route,
                            optional,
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

    public WriteOptions options() {
        return options;
    }

    public StructType schema() {
        return schema;
    }

    public int leafCount() {
        return leaves.size();
    }

    static List<SchemaElement> elements(MessageType message) {
        return CONVERTER.toParquetMetadata(
                        1,
                        new ParquetMetadata(
                                new org.apache.parquet.hadoop.metadata.FileMetaData(message, Map.of(), ""), List.of()))
                .schema;
    }

    private static MessageType message(FileSchema stored) {
        FileMetaData footer = new FileMetaData(1, stored.stored.elements().toList(), 0, List.of())
                .setColumn_orders(Collections.nCopies(
                        stored.leaves().size(),
                        org.apache.parquet.format.ColumnOrder.TYPE_ORDER(new TypeDefinedOrder())));
        try {
            return CONVERTER.fromParquetMetadata(footer).getFileMetaData().getSchema();
        } catch (IOException | RuntimeException e) {
            throw new FileSetException("Its schema breaks a rule of the format, and so cannot be written back.");
        }
    }

    private interface LeafConsumer {
        void accept(int[] route, boolean[] optional, ColumnType type);
    }

    private static void walk(Node node, int[] route, boolean[] above, LeafConsumer found) {
        boolean[] optional = Arrays.copyOf(above, above.length + 1);
        optional[above.length] = node.levels().defined() > node.levels().present();
        switch (node) {
            case Node.Variant unused -> throw new FileSetException("A VARIANT column cannot be written back.");
            case Node.Struct struct -> {
                for (int i = 0; i < struct.fields().size(); i++) {
                    walk(struct.fields().get(i), then(route, i), optional, found);
                }
            }
            case Node.Repeated list -> walk(list.element(), then(route, Leaf.ELEMENT), optional, found);
            case Node.Leaf leaf -> found.accept(route, optional, leaf.type());
        }
    }

    private static int[] then(int[] route, int step) {
        int[] longer = Arrays.copyOf(route, route.length + 1);
        longer[route.length] = step;
        return longer;
    }

    private static Type field(String name, ColumnType type, Repetition repetition, Decimals decimals) {
        return switch (type) {
            case StructType struct ->
                new GroupType(
                        repetition,
                        name,
                        struct.columns().stream()
                                .map(column -> field(column.name(), column.type(), Repetition.OPTIONAL, decimals))
                                .toList());
            case ListType list ->
                Types.buildGroup(repetition)
                        .as(LogicalTypeAnnotation.listType())
                        .addField(new GroupType(
                                Repetition.REPEATED,
                                "list",
                                field("element", list.element(), Repetition.OPTIONAL, decimals)))
                        .named(name);
            case MapType map ->
                Types.buildGroup(repetition)
                        .as(LogicalTypeAnnotation.mapType())
                        .addField(new GroupType(
                                Repetition.REPEATED,
                                "key_value",
                                field("key", map.key(), Repetition.REQUIRED, decimals),
                                field("value", map.value(), Repetition.OPTIONAL, decimals)))
                        .named(name);
            default -> {
                Types.PrimitiveBuilder<PrimitiveType> primitive = Types.primitive(physical(type, decimals), repetition)
                        .length(length(type, decimals))
                        .as(annotation(type));
                // Left alone, floats get a newer order that not every reader knows.
                yield (type instanceof FloatType ? primitive.columnOrder(ColumnOrder.typeDefined()) : primitive)
                        .named(name);
            }
        };
    }

    private static PrimitiveTypeName physical(ColumnType type, Decimals decimals) {
        if (length(type, decimals) > 0) {
            return PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY;
        }
        return switch (type) {
            case BoolType unused -> PrimitiveTypeName.BOOLEAN;
            case IntType integer when integer.bits() == 64 -> PrimitiveTypeName.INT64;
            case DecimalType unused when decimals == Decimals.AS_BYTES -> PrimitiveTypeName.BINARY;
            case DecimalType decimal when decimal.precision() > 9 -> PrimitiveTypeName.INT64;
            case TimeType time when time.unit() != Resolution.MILLIS -> PrimitiveTypeName.INT64;
            case TimestampType timestamp ->
                timestamp.unit() == Resolution.INT96 ? PrimitiveTypeName.INT96 : PrimitiveTypeName.INT64;
            case FloatType floating -> floating.bits() == 32 ? PrimitiveTypeName.FLOAT : PrimitiveTypeName.DOUBLE;
            default -> Values.heldAsBytes(type) ? PrimitiveTypeName.BINARY : PrimitiveTypeName.INT32;
        };
    }

    private static int length(ColumnType type, Decimals decimals) {
        return switch (type) {
            case DecimalType decimal
            when decimals == Decimals.OF_FIXED_LENGTH || (decimals == Decimals.COMPACT && !decimal.fitsLong()) ->
                BigInteger.TEN.pow(decimal.precision()).bitLength() / 8 + 1;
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
            when timestamp.unit() != Resolution.INT96 ->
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
