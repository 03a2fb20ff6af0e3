package io.parquetfileset.services;

import io.parquetfileset.parquet.WriteOptions;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Names;
import io.parquetfileset.tasks.MemoryBudgets;
import io.parquetfileset.tasks.Resources;
import io.parquetfileset.tasks.StopSignal;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.nifi.components.AllowableValue;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.context.PropertyContext;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/** The properties that say how files are encoded. */
public final class EncodingProperties {

    private static final Pattern DIRECTION = Pattern.compile("(?is)(.*?)\\s+(ASC|DESC)");

    public static final PropertyDescriptor COMPRESSION = Descriptors.choice(
                    "Compression",
                    "The codec for pages.",
                    Descriptors.value("SNAPPY", "Fast, and read by every tool."),
                    Descriptors.value("ZSTD", "Smaller files, at some cost in time."),
                    Descriptors.value("GZIP", "Small files for old tools, and slow."),
                    Descriptors.value("LZ4_RAW", "As fast as SNAPPY. Older tools cannot read it."),
                    Descriptors.value("BROTLI", "Small files, and slow. Spark and Hive need a plug-in for it."),
                    Descriptors.value("UNCOMPRESSED", "The largest files."))
            .build();

    private static final List<String> CODECS = COMPRESSION.getAllowableValues().stream()
            .map(AllowableValue::getValue)
            .toList();
    public static final PropertyDescriptor COLUMN_COMPRESSION = Descriptors.optional(
                    "Column Compression", "Other codecs for some columns, such as comment=ZSTD, id=UNCOMPRESSED.")
            .addValidator(Descriptors.parsedBy(EncodingProperties::columnCodecs))
            .build();
    public static final PropertyDescriptor SORT_BY = Descriptors.optional(
                    "Sort By",
                    "The order of rows in the files that are written, such as customer, created DESC. Nulls come last. Filters on sorted columns skip the most.")
            .addValidator(Descriptors.parsedBy(Names::split))
            .build();
    public static final PropertyDescriptor BLOOM_FILTER_COLUMNS = Descriptors.optional(
                    "Bloom Filter Columns",
                    "Columns that get a Bloom filter, such as order_id, which lets a lookup of one value skip row groups.")
            .addValidator(Descriptors.parsedBy(Names::split))
            .build();
    public static final PropertyDescriptor ROW_GROUP_SIZE = Descriptors.size(
                    "Row Group Size",
                    "64 MB",
                    "The ceiling for one row group. Groups are smaller where their rows would take more than 48 MB of heap.")
            .build();
    public static final PropertyDescriptor MAX_FILE_SIZE = Descriptors.size(
                    "Max File Size", "512 MB", "The ceiling for one file. A partition with more rows gets more files.")
            .build();
    public static final PropertyDescriptor SPILL_DIRECTORY = Descriptors.optional(
                    "Spill Directory",
                    "A local folder, such as /var/tmp, for rows that do not fit the heap. When unset, the JVM's temporary folder. Only NiFi can read them, and they never outlive it.")
            .build();

    public static final List<PropertyDescriptor> ALL = List.of(
            COMPRESSION,
            COLUMN_COMPRESSION,
            SORT_BY,
            BLOOM_FILTER_COLUMNS,
            ROW_GROUP_SIZE,
            MAX_FILE_SIZE,
            SPILL_DIRECTORY);

    /** A file that is rewritten stays one file, with its rows in their order. */
    public static final List<PropertyDescriptor> FOR_REWRITING =
            List.of(COMPRESSION, COLUMN_COMPRESSION, BLOOM_FILTER_COLUMNS, ROW_GROUP_SIZE, SPILL_DIRECTORY);

    private EncodingProperties() {}

    public static PropertyDescriptor.Builder timestampUnit() {
        return Descriptors.choice(
                "Timestamp Unit",
                "How new timestamp columns are stored. A value with finer digits does not fit. Those that come from Parquet keep their own.",
                Descriptors.value("MICROS", "Microseconds, which all current tools read."),
                Descriptors.value("MILLIS", "Milliseconds."),
                Descriptors.value("NANOS", "Nanoseconds, from 1677 to 2262. Spark does not read them."),
                Descriptors.value("INT96", "Nanoseconds in the form that old Hive and Impala need."));
    }

    public static WriteOptions options(PropertyContext context) {
        List<WriteOptions.SortKey> sortBy = Names.split(Descriptors.text(context, SORT_BY)).stream()
                .map(key -> {
                    Matcher directed = DIRECTION.matcher(key);
                    return directed.matches()
                            ? new WriteOptions.SortKey(
                                    Names.split(directed.group(1)).getFirst(),
                                    directed.group(2).equalsIgnoreCase("DESC"))
                            : new WriteOptions.SortKey(key, false);
                })
                .toList();
        return new WriteOptions(
                CompressionCodecName.valueOf(Descriptors.text(context, COMPRESSION)),
                columnCodecs(Descriptors.text(context, COLUMN_COMPRESSION)),
                Names.split(Descriptors.text(context, BLOOM_FILTER_COLUMNS)),
                sortBy,
                Descriptors.bytes(context, ROW_GROUP_SIZE),
                Descriptors.bytes(context, MAX_FILE_SIZE),
                false);
    }

    static Resources resourcesOfAService(PropertyContext context) {
        return new Resources(
                Runtime.getRuntime().availableProcessors(),
                MemoryBudgets.SHARED,
                spillDirectory(context),
                StopSignal.NEVER);
    }

    public static Path spillDirectory(PropertyContext context) {
        return Path.of(
                context.getProperty(SPILL_DIRECTORY).isSet()
                        ? Descriptors.text(context, SPILL_DIRECTORY)
                        : System.getProperty("java.io.tmpdir"));
    }

    private static Map<String, CompressionCodecName> columnCodecs(String list) {
        Map<String, CompressionCodecName> codecs = new HashMap<>();
        for (String pair : Names.split(list)) {
            int equals = pair.lastIndexOf('=');
            String codec = pair.substring(equals + 1).strip().toUpperCase(Locale.ROOT);
            if (equals < 1 || !CODECS.contains(codec)) {
                throw new FileSetException("[%s] is not column=CODEC with one of %s.".formatted(pair, CODECS));
            }
            codecs.put(pair.substring(0, equals).strip(), CompressionCodecName.valueOf(codec));
        }
        return codecs;
    }
}
