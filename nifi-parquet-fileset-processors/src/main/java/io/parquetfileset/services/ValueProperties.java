package io.parquetfileset.services;

import io.parquetfileset.parquet.ReadOptions;
import io.parquetfileset.scan.Presentation;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.List;
import java.util.Locale;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.context.PropertyContext;

/** The properties that say how stored values are read. */
public final class ValueProperties {
    public static final PropertyDescriptor INT96_AS_TIMESTAMP = Descriptors.flag(
                    "INT96 As Timestamp",
                    true,
                    "How INT96, in which Hive and Impala write timestamps, is read.",
                    "As an instant.",
                    "As the big-endian signed integer that its 12 bytes spell.")
            .build();

    public static final PropertyDescriptor DATE_TIME_FORMAT = Descriptors.optional(
                    "Date Time Format",
                    "When set, INT96 timestamps become text in this DateTimeFormatter pattern, such as yyyy-MM-dd HH:mm:ss.")
            .addValidator(Descriptors.parsedBy(pattern -> new DateTimeFormatterBuilder().appendPattern(pattern)))
            .dependsOn(INT96_AS_TIMESTAMP, "true")
            .build();

    public static final PropertyDescriptor USE_DATETIME_TYPES = Descriptors.flag(
                    "Use Datetime Types",
                    true,
                    "Whether dates, times and timestamps keep their types.",
                    "They keep them.",
                    "Dates are ISO text such as 2024-01-31, and INT32 and INT64 times and timestamps are their stored integers.")
            .build();

    public static final PropertyDescriptor USE_OLD_DATA_FORMAT = Descriptors.flag(
                    "Use Old Data Format",
                    false,
                    "Whether lists and maps show the groups that they are stored in.",
                    "As in {\"list\": [{\"element\": 1}]}.",
                    "As in [1].")
            .build();

    public static final PropertyDescriptor BINARY_AS_STRING = Descriptors.flag(
                    "Binary As String",
                    false,
                    "How bytes without an annotation are read.",
                    "As UTF-8 text, as Impala and early Spark meant them.",
                    "As bytes.")
            .build();

    /** Each component says what it means there. */
    public static final PropertyDescriptor TIME_ZONE = Descriptors.withDefault("Time Zone", "UTC", "")
            .addValidator(Descriptors.parsedBy(ZoneId::of))
            .build();

    /** Those that decide a column's type in the files. */
    public static final List<PropertyDescriptor> TYPES =
            List.of(INT96_AS_TIMESTAMP, USE_OLD_DATA_FORMAT, BINARY_AS_STRING);

    public static final List<PropertyDescriptor> ALL =
            Descriptors.concat(TYPES, List.of(DATE_TIME_FORMAT, USE_DATETIME_TYPES));

    private ValueProperties() {}

    /** {@code uses} goes on from "The zone, such as Europe/Berlin, ". */
    public static PropertyDescriptor timeZone(String uses) {
        return Descriptors.describedAs(TIME_ZONE, "The zone, such as Europe/Berlin, " + uses);
    }

    public static ZoneId zone(PropertyContext context) {
        return ZoneId.of(Descriptors.text(context, TIME_ZONE));
    }

    public static ReadOptions options(PropertyContext context) {
        return new ReadOptions(
                Descriptors.isOn(context, INT96_AS_TIMESTAMP),
                Descriptors.isOn(context, USE_OLD_DATA_FORMAT),
                Descriptors.isOn(context, BINARY_AS_STRING),
                zone(context));
    }

    public static Presentation presentation(PropertyContext context) {
        return new Presentation(
                Descriptors.isOn(context, USE_DATETIME_TYPES),
                Descriptors.isOn(context, INT96_AS_TIMESTAMP)
                                && context.getProperty(DATE_TIME_FORMAT).getValue() instanceof String pattern
                        ? DateTimeFormatter.ofPattern(pattern, Locale.US)
                        : null);
    }
}
