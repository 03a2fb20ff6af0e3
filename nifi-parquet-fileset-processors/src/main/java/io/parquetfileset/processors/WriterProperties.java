package io.parquetfileset.processors;

import io.parquetfileset.catalog.WriteTarget;
import io.parquetfileset.pattern.PathPattern;
import io.parquetfileset.pattern.PathTemplate;
import io.parquetfileset.services.Descriptors;
import io.parquetfileset.write.WriteSettings;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.processor.util.StandardValidators;
import org.apache.nifi.serialization.RecordReaderFactory;
import org.jspecify.annotations.Nullable;

/** The writer's properties that say what its input is, and where and how its rows land. */
final class WriterProperties {
    static final String RECORDS = "Record Reader";
    static final String ROUTE = "Route";
    static final List<String> MODES =
            List.of("Append", "Overwrite Partitions", "Fail If Partition Exists", "Skip Existing Partitions");
    static final PropertyDescriptor INPUT_FORMAT = Descriptors.choice(
                    "Input Format",
                    "How the FlowFile is read. Parquet is the fastest, and keeps its types exactly.",
                    RECORDS,
                    "Parquet")
            .build();
    static final PropertyDescriptor RECORD_READER = Descriptors.optional(
                    "Record Reader", "The service that reads the FlowFile, such as a CSVReader or a JsonTreeReader.")
            .required(true)
            .identifiesControllerService(RecordReaderFactory.class)
            .dependsOn(INPUT_FORMAT, RECORDS)
            .build();
    static final PropertyDescriptor PARTITION_BY = Descriptors.optional(
                    "Partition By",
                    "Columns, such as region, day for folders region=.../day=..., or a pattern, such as supplier={supp_key}, {created:yyyy}/{created:MM} or b={id:bucket(16)}.")
            .addValidator(Descriptors.parsedBy(text -> PathTemplate.parse(text, "")))
            .build();
    static final PropertyDescriptor FILE = Descriptors.expression(
                    "File",
                    "The name of the file in each folder, such as data.parquet or {city}.parquet. When unset, names are generated. A name that is taken gets a suffix.")
            .addValidator(Descriptors.parsedBy(text -> PathTemplate.parse("", text)))
            .build();
    static final PropertyDescriptor WRITE_MODE = Descriptors.withDefault(
                    "Write Mode",
                    MODES.getFirst(),
                    "What happens where a partition that has rows in the FlowFile already has files. Other partitions are never touched.")
            .allowableValues(MODES.toArray(String[]::new))
            .build();
    static final PropertyDescriptor LOAD_IDENTIFIER = Descriptors.expression(
                    "Load Identifier",
                    "Names one load, such as ${fragment.identifier}. FlowFiles of one load never overwrite, fail or skip each other, so each new load needs a new value.")
            .required(true)
            .dependsOn(WRITE_MODE, MODES.get(1), MODES.get(2), MODES.get(3))
            .build();
    static final PropertyDescriptor NEW_COLUMNS = Descriptors.choice(
                    "New Columns",
                    "What happens to a column that the target does not have yet.",
                    "Add",
                    "Fail",
                    "Ignore")
            .build();
    static final PropertyDescriptor INVALID_RECORDS = Descriptors.choice(
                    "Invalid Records",
                    "What happens to a row that does not fit the target's types, such as 1.6 in an integer column. Fail writes none of the FlowFile; Route sends such rows to invalid and writes the rest.",
                    "Fail",
                    ROUTE)
            .build();
    static final PropertyDescriptor KEEP_PARTITION_COLUMNS = Descriptors.flag(
                    "Keep Partition Columns",
                    false,
                    "Whether the files also store the columns that column=value folders hold. Columns that a path holds in any other way are always stored.")
            .build();
    static final PropertyDescriptor TIMESTAMP_UNIT = Descriptors.choice(
                    "Timestamp Unit",
                    "How new timestamp columns are stored. A value with finer digits is invalid. INT96 is for old Hive and Impala.",
                    "MICROS",
                    "MILLIS",
                    "NANOS",
                    "INT96")
            .dependsOn(INPUT_FORMAT, RECORDS)
            .build();
    static final PropertyDescriptor MAX_FLOWFILES = Descriptors.withDefault(
                    "Max FlowFiles Per Commit",
                    "1000",
                    "How many queued FlowFiles for one target are written together, which makes fewer and larger files.")
            .addValidator(StandardValidators.POSITIVE_INTEGER_VALIDATOR)
            .build();

    static final PropertyDescriptor CREATE_TABLE = Descriptors.flag(
                    "Create Table",
                    false,
                    "Whether a Table that does not exist is created, in its database's folder, with the rows' columns and those of Partition By.")
            .dependsOn(LocationProperties.CATALOG)
            .build();

    /** What FlowFiles must agree on to share a commit. */
    record Target(
            List<Object> location, String file, @Nullable String load) {}

    private WriterProperties() {}

    static WriteSettings.Mode mode(Settings settings) {
        return WriteSettings.Mode.valueOf(
                settings.text(WRITE_MODE).split(" ", 2)[0].toUpperCase(Locale.ROOT));
    }

    static Target target(Settings settings) {
        return new Target(
                LocationProperties.identity(settings),
                settings.strict(FILE, PathPattern::quote),
                mode(settings) == WriteSettings.Mode.APPEND ? null : settings.strict(LOAD_IDENTIFIER));
    }

    static WriteTarget destination(Settings settings, String file) throws IOException {
        PathTemplate template = PathTemplate.parse(settings.text(PARTITION_BY), file);
        return WriteTarget.of(
                LocationProperties.fileSet(settings), template, settings.flag(CREATE_TABLE), settings.stop());
    }

    static WriteSettings writeSettings(Settings settings, PathTemplate template, @Nullable String load) {
        return new WriteSettings(
                template,
                mode(settings),
                load,
                WriteSettings.NewColumns.valueOf(settings.text(NEW_COLUMNS).toUpperCase(Locale.ROOT)),
                settings.flag(KEEP_PARTITION_COLUMNS),
                EncodingProperties.options(settings),
                LocationProperties.zone(settings),
                LocationProperties.resources(settings));
    }
}
