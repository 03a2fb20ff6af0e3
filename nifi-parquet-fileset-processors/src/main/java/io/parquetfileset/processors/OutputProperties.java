package io.parquetfileset.processors;

import static java.util.Objects.requireNonNullElse;

import io.parquetfileset.parquet.ParquetContentOutput;
import io.parquetfileset.record.RecordWriterOutput;
import io.parquetfileset.rows.RowOutput;
import io.parquetfileset.services.Descriptors;
import io.parquetfileset.text.CsvOptions;
import io.parquetfileset.text.ScalarText;
import io.parquetfileset.text.TextOutput;
import java.util.List;
import java.util.Locale;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.ValidationContext;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.context.PropertyContext;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.serialization.RecordSetWriterFactory;

/** The reader's properties that say what its rows become. */
final class OutputProperties {
    private static final String JSON_LINES = "JSON Lines";
    private static final String CSV = "CSV";
    private static final String PARQUET = "Parquet";
    private static final String RECORDS = "Record Writer";

    static final PropertyDescriptor OUTPUT_FORMAT = Descriptors.choice(
                    "Output Format",
                    "The format of the rows. The three built-in ones are the fastest.",
                    Descriptors.value(JSON_LINES, "One JSON object on each line."),
                    Descriptors.value(CSV, "UTF-8 text, with nested values as JSON."),
                    Descriptors.value(PARQUET, "One Parquet file, with the same types."),
                    Descriptors.value(RECORDS, "Whatever that service writes, such as Avro or XML."))
            .build();

    static final PropertyDescriptor RECORD_WRITER = Descriptors.optional(
                    "Record Writer",
                    "The service that writes the rows, such as an AvroRecordSetWriter. Dates and times reach NiFi's own as ISO-8601 text, unless its schema gives them a type.")
            .required(true)
            .identifiesControllerService(RecordSetWriterFactory.class)
            .dependsOn(OUTPUT_FORMAT, RECORDS)
            .build();

    private static final PropertyDescriptor SEPARATOR = new PropertyDescriptor.Builder()
            .name("Separator")
            .displayName("Separator")
            .description("The character between cells; \\t for a tab.")
            .required(true)
            .defaultValue(",")
            .addValidator(Descriptors.parsedBy(InputProperties::separator))
            .dependsOn(OUTPUT_FORMAT, CSV)
            .build();

    private static final PropertyDescriptor HEADER = Descriptors.flag(
                    "Header",
                    true,
                    "Whether each FlowFile begins with the names of the columns.",
                    "It does.",
                    "It has only rows.")
            .dependsOn(OUTPUT_FORMAT, CSV)
            .build();

    private static final PropertyDescriptor NULL_TEXT = Descriptors.optional(
                    "Null Text",
                    "What stands for a null, such as NULL or \\N. When unset, nothing does. A value that reads the same is put in quotes.")
            .dependsOn(OUTPUT_FORMAT, CSV)
            .build();

    private static final PropertyDescriptor QUOTES = Descriptors.choice(
                    "Quotes",
                    "Which cells are put in double quotes. A null never is.",
                    Descriptors.value(
                            "As Needed",
                            "Those with a separator, a quote or a line break, and those that would read as null."),
                    Descriptors.value("Always", "All."),
                    Descriptors.value("Never", "None. A value that needs them fails its file."))
            .dependsOn(OUTPUT_FORMAT, CSV)
            .build();

    private static final PropertyDescriptor TIMESTAMP_FORMAT = Descriptors.optional(
                    "Timestamp Format",
                    "A DateTimeFormatter pattern for timestamps, such as yyyy-MM-dd HH:mm:ss.SSS, in Time Zone. It drops what it does not name. When unset, ISO-8601 with every digit.")
            .addValidator(Descriptors.parsedBy(ScalarText::timestampFormat))
            .dependsOn(OUTPUT_FORMAT, JSON_LINES, CSV)
            .build();

    /** Those of the built-in text formats. */
    static final List<PropertyDescriptor> TEXT = List.of(SEPARATOR, HEADER, NULL_TEXT, QUOTES, TIMESTAMP_FORMAT);

    private OutputProperties() {}

    static List<ValidationResult> validate(ValidationContext context) {
        return CSV.equals(context.getProperty(OUTPUT_FORMAT).getValue())
                        && context.getProperty(NULL_TEXT).isSet()
                ? List.of(Descriptors.check(NULL_TEXT.getName(), () -> csvOptions(context)))
                : List.of();
    }

    private static CsvOptions csvOptions(PropertyContext context) {
        return new CsvOptions(
                InputProperties.separator(context.getProperty(SEPARATOR).getValue()),
                context.getProperty(HEADER).asBoolean(),
                requireNonNullElse(context.getProperty(NULL_TEXT).getValue(), ""),
                CsvOptions.Quotes.valueOf(
                        context.getProperty(QUOTES).getValue().replace(' ', '_').toUpperCase(Locale.ROOT)));
    }

    static RowOutput format(Settings settings, ComponentLog log) {
        return switch (settings.text(OUTPUT_FORMAT)) {
            case CSV -> TextOutput.csv(csvOptions(settings.context()), scalars(settings));
            case PARQUET -> new ParquetContentOutput(LocationProperties.resources(settings));
            case RECORDS ->
                new RecordWriterOutput(
                        settings.context().getProperty(RECORD_WRITER).asControllerService(RecordSetWriterFactory.class),
                        log,
                        settings.attributes(),
                        LocationProperties.zone(settings));
            default -> TextOutput.jsonLines(scalars(settings));
        };
    }

    private static ScalarText scalars(Settings settings) {
        return new ScalarText(
                LocationProperties.zone(settings),
                settings.isSet(TIMESTAMP_FORMAT) ? ScalarText.timestampFormat(settings.text(TIMESTAMP_FORMAT)) : null);
    }
}
