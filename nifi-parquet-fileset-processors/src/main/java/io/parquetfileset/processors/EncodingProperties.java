package io.parquetfileset.processors;

import io.parquetfileset.parquet.WriteOptions;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Names;
import io.parquetfileset.services.Descriptors;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/** The properties that say how files are encoded. */
final class EncodingProperties {
    private static final List<String> CODECS = List.of("SNAPPY", "ZSTD", "GZIP", "LZ4_RAW", "BROTLI", "UNCOMPRESSED");
    private static final Pattern DIRECTION = Pattern.compile("(?is)(.*?)\\s+(ASC|DESC)");

    static final PropertyDescriptor COMPRESSION = Descriptors.withDefault(
                    "Compression", "SNAPPY", "The codec for pages. ZSTD makes smaller files at some cost in time.")
            .allowableValues(CODECS.toArray(String[]::new))
            .build();
    static final PropertyDescriptor COLUMN_COMPRESSION = Descriptors.optional(
                    "Column Compression", "Other codecs for some columns, such as comment=ZSTD, id=UNCOMPRESSED.")
            .addValidator(Descriptors.parsedBy(EncodingProperties::columnCodecs))
            .build();
    static final PropertyDescriptor SORT_BY = Descriptors.optional(
                    "Sort By",
                    "The order of rows within each partition's files, such as customer, created DESC. Nulls come last. Filters on sorted columns skip the most.")
            .addValidator(Descriptors.parsedBy(Names::split))
            .build();
    static final PropertyDescriptor BLOOM_FILTER_COLUMNS = Descriptors.optional(
                    "Bloom Filter Columns",
                    "Columns that get a Bloom filter, such as order_id, which lets a lookup of one value skip row groups.")
            .addValidator(Descriptors.parsedBy(Names::split))
            .build();
    static final PropertyDescriptor ROW_GROUP_SIZE = Descriptors.size(
                    "Row Group Size",
                    "64 MB",
                    "The ceiling for one row group. Groups are smaller where their rows would take more than 48 MB of heap.")
            .build();
    static final PropertyDescriptor MAX_FILE_SIZE = Descriptors.size(
                    "Max File Size", "512 MB", "The ceiling for one file. A partition with more rows gets more files.")
            .build();
    static final PropertyDescriptor SPILL_DIRECTORY = Descriptors.optional(
                    "Spill Directory",
                    "A local folder, such as /var/tmp, for rows that do not fit the heap. When unset, the JVM's temporary folder. Only NiFi can read them, and they never outlive it.")
            .build();

    static final List<PropertyDescriptor> ALL = List.of(
            COMPRESSION,
            COLUMN_COMPRESSION,
            SORT_BY,
            BLOOM_FILTER_COLUMNS,
            ROW_GROUP_SIZE,
            MAX_FILE_SIZE,
            SPILL_DIRECTORY);

    /** A file that is rewritten stays one file, with its rows in their order. */
    static final List<PropertyDescriptor> FOR_REWRITING =
            List.of(COMPRESSION, COLUMN_COMPRESSION, BLOOM_FILTER_COLUMNS, ROW_GROUP_SIZE, SPILL_DIRECTORY);

    private EncodingProperties() {}

    static WriteOptions options(Settings settings) {
        List<WriteOptions.SortKey> sortBy = Names.split(settings.text(SORT_BY)).stream()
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
                CompressionCodecName.valueOf(settings.text(COMPRESSION)),
                columnCodecs(settings.text(COLUMN_COMPRESSION)),
                Names.split(settings.text(BLOOM_FILTER_COLUMNS)),
                sortBy,
                settings.bytes(ROW_GROUP_SIZE),
                settings.bytes(MAX_FILE_SIZE));
    }

    static Path spillDirectory(Settings settings) {
        return Path.of(
                settings.isSet(SPILL_DIRECTORY)
                        ? settings.text(SPILL_DIRECTORY)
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
