package io.parquetfileset.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.parquetfileset.schema.Column;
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
import io.parquetfileset.schema.Resolution;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.avro.JsonProperties;
import org.apache.avro.LogicalType;
import org.apache.avro.Schema;
import org.apache.parquet.avro.AvroSchemaConverter;
import org.apache.parquet.avro.AvroWriteSupport;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.jspecify.annotations.Nullable;

/**
 * Schemas as Avro sees them, by parquet-avro and Avro's own library. Only what NiFi's readers and writers understand is
 * said in Avro's terms; any other type is a string. No row goes through Avro. Thread-safe.
 */
public final class AvroSchemas {
    /** The footer entry in which parquet-avro keeps the schema that a file was written with. */
    public static final String FOOTER_KEY = "parquet.avro.schema";

    /** Marks a schema that was made for records, and tells apart those that differ only in types that Avro lacks. */
    private static final String TYPES_PROPERTY = "fileset.types";

    private static final int MAX_ATTRIBUTE_BYTES = 64_000;

    private record Request(StructType columns, @Nullable String stated, boolean forRecords) {}

    private static final Cache<Request, String> TEXTS = Caffeine.newBuilder()
            .maximumWeight(4 << 20)
            .<Request, String>weigher((request, text) -> text.length())
            .executor(Runnable::run)
            .build();

    private AvroSchemas() {}

    /**
     * Avro's JSON. A name that Avro forbids is changed, and kept as an alias.
     *
     * @param stated the files' {@link #FOOTER_KEY}, whose name and fields are kept as far as they describe these columns
     */
    public static String of(StructType columns, @Nullable String stated) {
        return TEXTS.get(new Request(columns, stated, false), AvroSchemas::text);
    }

    /** As {@link #of}, for records in which every time and timestamp has NiFi's type for it. */
    public static String ofRecords(StructType columns, @Nullable String stated) {
        return TEXTS.get(new Request(columns, stated, true), AvroSchemas::text);
    }

    /** {@code mime.type}, and {@code avro.schema} where Avro allows the names and the text is short enough. */
    public static Map<String, String> attributes(String mimeType, StructType columns, @Nullable String stated) {
        Map<String, String> attributes = new HashMap<>(Map.of("mime.type", mimeType));
        String text = columns.size() < MAX_ATTRIBUTE_BYTES / 40 && !hasOddName(columns) ? of(columns, stated) : "";
        if (!text.isEmpty() && text.getBytes(UTF_8).length <= MAX_ATTRIBUTE_BYTES) {
            attributes.put("avro.schema", text);
        }
        return attributes;
    }

    /** How parquet-avro would store this schema. Null if it is one of ours, or has a union or a type that NiFi lacks. */
    public static @Nullable FileSchema layoutOf(String text) {
        if (!(parse(text) instanceof Schema schema) || schema.getProp(TYPES_PROPERTY) != null) {
            return null;
        }
        try {
            FileSchema layout = new FileSchema(
                    FileLayout.elements(converter().convert(schema)), ReadOptions.DEFAULT, LegacyCalendar.NONE);
            return describes(schema, derived(layout.type(), false)) ? layout : null;
        } catch (RuntimeException cannotBeStored) {
            return null;
        }
    }

    private static AvroSchemaConverter converter() {
        return new AvroSchemaConverter(new PlainParquetConfiguration(Map.of(
                AvroWriteSupport.WRITE_OLD_LIST_STRUCTURE,
                "false",
                AvroSchemaConverter.ADD_LIST_ELEMENT_RECORDS,
                "false")));
    }

    private static @Nullable Schema parse(@Nullable String text) {
        try {
            return text != null
                            && new Schema.Parser().parse(text) instanceof Schema schema
                            && schema.getType() == Schema.Type.RECORD
                    ? schema
                    : null;
        } catch (RuntimeException notASchema) {
            return null;
        }
    }

    private static String text(Request request) {
        Schema schema = derived(request.columns(), request.forRecords());
        if (parse(request.stated()) instanceof Schema stated) {
            if (describes(stated, schema)) {
                return stated.toString();
            }
            schema = Schema.createRecord(
                    stated.getName(),
                    stated.getDoc(),
                    stated.getNamespace(),
                    false,
                    schema.getFields().stream()
                            .map(field -> stated.getField(field.name()) instanceof Schema.Field own
                                            && describes(own.schema(), field.schema())
                                    ? own
                                    : field)
                            .map(field -> new Schema.Field(field, field.schema()))
                            .toList());
        }
        if (request.forRecords()) {
            schema.addProp(TYPES_PROPERTY, request.columns().toString());
        }
        return schema.toString();
    }

    private static Schema withoutNull(Schema schema) {
        return schema.isUnion() && schema.isNullable() && schema.getTypes().size() == 2
                ? schema.getTypes().get(schema.getTypes().getFirst().isNullable() ? 1 : 0)
                : schema;
    }

    /** Whether values of the {@code derived} schema are what a {@code stated} one means, which may say more of them. */
    private static boolean describes(Schema stated, Schema derived) {
        Schema own = withoutNull(stated);
        Schema other = withoutNull(derived);
        String logicalType = own.getProp(LogicalType.LOGICAL_TYPE_PROP);
        Schema.Type kind = own.getType() == Schema.Type.ENUM
                ? Schema.Type.STRING
                : own.getType() == Schema.Type.FIXED ? Schema.Type.BYTES : own.getType();
        if (kind != other.getType()) {
            return false;
        }
        return switch (kind) {
            case RECORD ->
                own.getFields().stream()
                                .map(Schema.Field::name)
                                .toList()
                                .equals(other.getFields().stream()
                                        .map(Schema.Field::name)
                                        .toList())
                        && own.getFields().stream()
                                .allMatch(field -> describes(
                                        field.schema(),
                                        other.getField(field.name()).schema()));
            case ARRAY -> describes(own.getElementType(), other.getElementType());
            case MAP -> describes(own.getValueType(), other.getValueType());
            default ->
                kind == Schema.Type.STRING
                        || (Objects.equals(logicalType, other.getProp(LogicalType.LOGICAL_TYPE_PROP))
                                && Objects.equals(own.getLogicalType(), other.getLogicalType()));
        };
    }

    private static Schema derived(StructType columns, boolean forRecords) {
        StructType known = (StructType) knownToNiFi(columns, forRecords, new AtomicInteger(1));
        return named(converter().convert(FileLayout.message("row", known, FileLayout.Decimals.AS_BYTES)), columns);
    }

    /** Its fields are numbered, since parquet-avro names a record after its field, and Avro allows few names there. */
    private static ColumnType knownToNiFi(ColumnType type, boolean forRecords, AtomicInteger fields) {
        return switch (type) {
            case StructType struct ->
                new StructType(struct.columns().stream()
                        .map(column -> new Column(
                                "row" + fields.incrementAndGet(), knownToNiFi(column.type(), forRecords, fields)))
                        .toList());
            case ListType list -> new ListType(knownToNiFi(list.element(), forRecords, fields));
            case MapType map -> new MapType(ColumnType.STRING, knownToNiFi(map.value(), forRecords, fields));
            case IntType integer ->
                integer.exceedsLong()
                        ? new DecimalType(20, 0)
                        : integer.fitsInt() ? ColumnType.INT32 : ColumnType.INT64;
            case FloatType floating -> floating.bits() == 64 ? type : ColumnType.FLOAT;
            case TimeType time ->
                time.unit() != Resolution.NANOS
                        ? new TimeType(time.unit(), true)
                        : forRecords ? new TimeType(Resolution.MICROS, true) : ColumnType.STRING;
            case TimestampType timestamp ->
                timestamp.instant() && timestamp.unit().compareTo(Resolution.MICROS) <= 0
                        ? type
                        : forRecords ? new TimestampType(Resolution.MICROS, true) : ColumnType.STRING;
            case BinaryType unused -> ColumnType.BINARY;
            case BoolType unused -> type;
            case DecimalType unused -> type;
            case DateType unused -> type;
            case TextType unused -> ColumnType.STRING;
            case UuidType unused -> ColumnType.STRING;
            case IntervalType unused -> ColumnType.STRING;
            case NullType unused -> ColumnType.STRING;
        };
    }

    /** The schema with the fields' own names in place of their numbers. */
    private static Schema named(Schema schema, ColumnType type) {
        if (schema.isUnion()) {
            return Schema.createUnion(Schema.create(Schema.Type.NULL), named(withoutNull(schema), type));
        }
        if (!(type instanceof StructType struct)) {
            return type instanceof ListType list
                    ? Schema.createArray(named(schema.getElementType(), list.element()))
                    : type instanceof MapType map
                            ? Schema.createMap(named(schema.getValueType(), map.value()))
                            : schema;
        }
        List<String> names = names(struct);
        List<Schema.Field> fields = new ArrayList<>();
        for (int i = 0; i < struct.size(); i++) {
            fields.add(new Schema.Field(
                    names.get(i),
                    named(schema.getFields().get(i).schema(), struct.type(i)),
                    null,
                    JsonProperties.NULL_VALUE));
            if (!names.get(i).equals(struct.name(i))) {
                fields.getLast().addAlias(struct.name(i));
            }
        }
        return Schema.createRecord(schema.getName(), null, schema.getNamespace(), false, fields);
    }

    public static boolean hasOddName(ColumnType type) {
        if (type instanceof StructType struct) {
            return !names(struct).equals(struct.names())
                    || struct.columns().stream().anyMatch(column -> hasOddName(column.type()));
        }
        return type instanceof ListType list
                ? hasOddName(list.element())
                : type instanceof MapType map && hasOddName(map.value());
    }

    /** The fields' names as Avro allows them, and still distinct. */
    public static List<String> names(StructType struct) {
        Set<String> taken = new HashSet<>(struct.names());
        List<String> names = new ArrayList<>();
        for (String name : struct.names()) {
            StringBuilder allowed = new StringBuilder(name.isEmpty() || Character.isDigit(name.charAt(0)) ? "_" : "");
            name.chars().forEach(each -> allowed.append(Character.isLetterOrDigit(each) ? (char) each : '_'));
            while (!name.contentEquals(allowed) && !taken.add(allowed.toString())) {
                allowed.append('_');
            }
            names.add(allowed.toString());
        }
        return names;
    }
}
