package io.parquetfileset.processors;

import io.parquetfileset.rows.DeclaredTypes;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Names;
import io.parquetfileset.schema.Resolution;
import io.parquetfileset.services.Descriptors;
import io.parquetfileset.services.EncodingProperties;
import io.parquetfileset.text.input.TextOptions;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Objects;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.ValidationContext;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.processor.util.StandardValidators;
import org.apache.nifi.serialization.RecordReaderFactory;

/** The writer's properties that say what its input is. */
final class InputProperties {
    static final String AUTOMATIC = "Automatic";
    static final String CSV = "CSV";
    static final String JSON = "JSON";
    static final String PARQUET = "Parquet";
    static final String RECORDS = "Record Reader";

    static final PropertyDescriptor INPUT_FORMAT = Descriptors.choice(
                    "Input Format",
                    "How the FlowFile is read. CSV and JSON may be gzipped.",
                    Descriptors.value(
                            AUTOMATIC,
                            "By the Record Reader if one is set; otherwise as Parquet, JSON or CSV, by its first bytes."),
                    Descriptors.value(CSV, "As RFC 4180, with its own separator."),
                    Descriptors.value(JSON, "As one object after another, or an array of them."),
                    Descriptors.value(PARQUET, "As a Parquet file, whose types are kept."),
                    Descriptors.value(RECORDS, "By the Record Reader."))
            .build();

    static final PropertyDescriptor RECORD_READER = Descriptors.optional(
                    "Record Reader",
                    "A service that reads the FlowFile, such as an AvroReader or an XMLReader. CSV, JSON and Parquet need none, and are faster without.")
            .identifiesControllerService(RecordReaderFactory.class)
            .dependsOn(INPUT_FORMAT, AUTOMATIC, RECORDS)
            .build();

    static final PropertyDescriptor COLUMN_TYPES = Descriptors.expression(
                    "Column Types",
                    "Types for new columns, and how dates are spelled, such as zip STRING, amount DECIMAL(12,2), sold DATE 'dd.MM.yyyy', seen TIMESTAMP EPOCH_SECONDS, tags MAP<STRING, INT64>. Other columns keep the input's type, or have one inferred from all their values. A column that the target has keeps its type.")
            .addValidator(Descriptors.parsedBy(text -> DeclaredTypes.parse(text, Resolution.MICROS)))
            .build();

    static final PropertyDescriptor SEPARATOR = new PropertyDescriptor.Builder()
            .name("Separator")
            .displayName("Separator")
            .description(
                    "The character between the cells of CSV; \\t for a tab. When unset, the file's own: comma, semicolon, tab or bar.")
            .addValidator(Descriptors.parsedBy(InputProperties::separator))
            .dependsOn(INPUT_FORMAT, AUTOMATIC, CSV)
            .build();

    static final PropertyDescriptor HEADER = Descriptors.flag(
                    "Header",
                    true,
                    "Whether CSV begins with the names of its columns.",
                    "Its first row has them.",
                    "Column Types or else the target names them, in order.")
            .dependsOn(INPUT_FORMAT, AUTOMATIC, CSV)
            .build();

    static final PropertyDescriptor CHARACTER_SET = Descriptors.withDefault(
                    "Character Set",
                    "UTF-8",
                    "The encoding of CSV and JSON, such as windows-1252 or UTF-16. It is never guessed, and bytes that it cannot decode fail the FlowFile.")
            .addValidator(StandardValidators.CHARACTER_SET_VALIDATOR)
            .dependsOn(INPUT_FORMAT, AUTOMATIC, CSV, JSON)
            .build();

    static final PropertyDescriptor NULL_TEXT = Descriptors.optional(
                    "Null Text",
                    "Cells of CSV that mean null, such as NULL, \\N. An empty cell always does. In a text column, a cell in quotes stays text.")
            .addValidator(Descriptors.parsedBy(Names::split))
            .dependsOn(INPUT_FORMAT, AUTOMATIC, CSV)
            .build();

    static final PropertyDescriptor DECIMAL_MARK = Descriptors.optional(
                    "Decimal Mark",
                    "The point or the comma of 1.5 and 1,5. The other may stand between thousands. When unset, the file's own.")
            .allowableValues(Descriptors.value(".", "As in 1,234.5."), Descriptors.value(",", "As in 1.234,5."))
            .dependsOn(INPUT_FORMAT, AUTOMATIC, CSV, JSON)
            .build();

    static final PropertyDescriptor TIMESTAMP_UNIT = EncodingProperties.timestampUnit()
            .dependsOn(INPUT_FORMAT, AUTOMATIC, CSV, JSON, RECORDS)
            .build();

    /** Those that only the built-in CSV and JSON have. */
    static final List<PropertyDescriptor> TEXT = List.of(SEPARATOR, HEADER, CHARACTER_SET, NULL_TEXT, DECIMAL_MARK);

    private InputProperties() {}

    static char separator(String text) {
        String plain = text.equals("\\t") ? "\t" : text;
        if (!plain.matches("[\\p{ASCII}&&[^\\p{Alnum}\"\r\n\0]]")) {
            throw new FileSetException(
                    "It must be one ASCII character, and no letter, digit or quote. Write a tab as \\t.");
        }
        return plain.charAt(0);
    }

    static List<ValidationResult> validate(ValidationContext context) {
        String format = context.getProperty(INPUT_FORMAT).getValue();
        boolean hasReader = context.getProperty(RECORD_READER).isSet();
        if (RECORDS.equals(format) && !hasReader) {
            return List.of(Descriptors.invalid(RECORD_READER.getName(), "set one, or choose another Input Format"));
        }
        return TEXT.stream()
                .filter(property -> AUTOMATIC.equals(format) && hasReader)
                .filter(property ->
                        !Objects.equals(context.getProperty(property).getValue(), property.getDefaultValue()))
                .map(property -> Descriptors.invalid(
                        property.getName(), "the Record Reader has its own settings, so clear one of the two"))
                .toList();
    }

    static boolean usesRecordReader(Settings settings) {
        String format = settings.text(INPUT_FORMAT);
        return format.equals(RECORDS) || (format.equals(AUTOMATIC) && settings.isSet(RECORD_READER));
    }

    static Resolution timestampUnit(Settings settings) {
        return Resolution.valueOf(settings.text(TIMESTAMP_UNIT));
    }

    static DeclaredTypes declared(Settings settings) {
        return DeclaredTypes.parse(settings.text(COLUMN_TYPES), timestampUnit(settings));
    }

    static TextOptions textOptions(Settings settings) {
        return new TextOptions(
                switch (settings.text(INPUT_FORMAT)) {
                    case CSV -> TextOptions.Format.CSV;
                    case JSON -> TextOptions.Format.JSON;
                    default -> TextOptions.Format.BY_FIRST_BYTES;
                },
                settings.isSet(SEPARATOR) ? separator(settings.text(SEPARATOR)) : null,
                settings.flag(HEADER),
                Charset.forName(settings.text(CHARACTER_SET)),
                settings.isSet(NULL_TEXT) ? Names.split(settings.text(NULL_TEXT)) : List.of(),
                settings.isSet(DECIMAL_MARK) ? settings.text(DECIMAL_MARK).charAt(0) : null,
                timestampUnit(settings),
                LocationProperties.zone(settings));
    }
}
