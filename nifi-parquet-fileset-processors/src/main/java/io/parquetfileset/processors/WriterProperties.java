package io.parquetfileset.processors;

import io.parquetfileset.catalog.WriteTarget;
import io.parquetfileset.filter.RowFilter;
import io.parquetfileset.pattern.FileNames;
import io.parquetfileset.pattern.PathPattern;
import io.parquetfileset.pattern.PathTemplate;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Names;
import io.parquetfileset.services.Descriptors;
import io.parquetfileset.services.EncodingProperties;
import io.parquetfileset.table.LoadRules;
import io.parquetfileset.write.Upsert;
import io.parquetfileset.write.WriteSettings;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.PropertyValue;
import org.apache.nifi.processor.util.StandardValidators;
import org.jspecify.annotations.Nullable;

/** The writer's properties that say where and how its rows land. */
final class WriterProperties {

    static final String ROUTE = "Route";
    static final List<String> MODES =
            List.of("Append", "Overwrite Partitions", "Fail If Partition Exists", "Skip Existing Partitions", "Upsert");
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
    static final PropertyDescriptor WRITE_MODE = Descriptors.choice(
                    "Write Mode",
                    "What happens to the rows that are there already.",
                    Descriptors.value(MODES.get(0), "They stay, and the new rows get files of their own."),
                    Descriptors.value(MODES.get(1), "Those in the partitions that the load has rows for are replaced."),
                    Descriptors.value(
                            MODES.get(2),
                            "The FlowFile fails if a partition that it has rows for has files from elsewhere."),
                    Descriptors.value(
                            MODES.get(3), "The rows for partitions that have files from elsewhere are left out."),
                    Descriptors.value(
                            MODES.get(4), "Each is replaced by the new row that has its key, in whichever partition."))
            .build();
    static final PropertyDescriptor LOAD_IDENTIFIER = Descriptors.expression(
                    "Load Identifier",
                    "Names one load, such as ${fragment.identifier}. FlowFiles of one load never overwrite, fail or skip each other, so each new load needs a new value.")
            .required(true)
            .dependsOn(WRITE_MODE, MODES.get(1), MODES.get(2), MODES.get(3))
            .build();
    static final PropertyDescriptor LOAD_SIZE = Descriptors.expression(
                    "Load Size",
                    "How many FlowFiles the load has. Its partitions are then replaced in one commit, when the last has come. When unset, fragment.count if Load Identifier is the FlowFile's fragment.identifier and no attribute chooses the Directory or Table; otherwise each FlowFile is published as it comes.")
            .addValidator(StandardValidators.POSITIVE_INTEGER_VALIDATOR)
            .dependsOn(WRITE_MODE, MODES.get(1))
            .build();
    static final PropertyDescriptor LOAD_TIMEOUT = Descriptors.withDefault(
                    "Load Timeout",
                    "1 hour",
                    "After this, a load that is not whole raises an error bulletin that names what is missing. Its parts are kept for 30 days.")
            .addValidator(StandardValidators.TIME_PERIOD_VALIDATOR)
            .dependsOn(WRITE_MODE, MODES.get(1))
            .build();
    static final PropertyDescriptor KEY_COLUMNS = Descriptors.optional(
                    "Key Columns",
                    "The columns that tell rows apart, such as order_id, line. A key is unique in all that lies below Directory, so a row whose partition value changes moves. A row with a null in its key is invalid.")
            .required(true)
            .addValidator(Descriptors.parsedBy(Names::split))
            .dependsOn(WRITE_MODE, MODES.get(4))
            .build();

    static final PropertyDescriptor LATEST_BY = Descriptors.optional(
                    "Latest By",
                    "A column such as updated_at or version: a row never replaces, or deletes, one with a greater value. When unset, and between equal values, the row that comes later wins.")
            .addValidator(Descriptors.parsedBy(text -> {
                if (Names.split(text).size() != 1) {
                    throw new FileSetException("It must name one column.");
                }
            }))
            .dependsOn(WRITE_MODE, MODES.get(4))
            .build();

    static final PropertyDescriptor DELETE_WHEN = Descriptors.optional(
                    "Delete When",
                    "For a change feed: an SQL condition such as op = 'D'. A row that meets it deletes the stored row of its key, and needs no other values but that of Latest By.")
            .addValidator(Descriptors.parsedBy(text -> RowFilter.parse(text, Map.of())))
            .dependsOn(WRITE_MODE, MODES.get(4))
            .build();

    static final PropertyDescriptor KEEP_REPLACED = CommitProperties.keepReplaced()
            .dependsOn(WRITE_MODE, MODES.get(1), MODES.get(4))
            .build();
    static final PropertyDescriptor COMPLETION_MARKER = Descriptors.optional(
                    "Completion Marker",
                    "A file name such as _SUCCESS. An empty file of that name is put in each partition once its commit, or its load, is whole.")
            .addValidator(Descriptors.parsedBy(name -> {
                if (!name.matches("[^/\\\\]+") || !FileNames.hidden(name) || name.matches("\\.\\.?|_fileset")) {
                    throw new FileSetException(
                            "It must be one name that starts with _ or a dot, so that readers do not take it for data.");
                }
            }))
            .build();
    static final PropertyDescriptor NEW_COLUMNS = Descriptors.choice(
                    "New Columns",
                    "What happens to a column that the target does not have yet.",
                    Descriptors.value("Add", "The target gains it. Earlier rows have null there."),
                    Descriptors.value("Fail", "The FlowFile fails."),
                    Descriptors.value("Ignore", "It is left out."))
            .build();
    static final PropertyDescriptor INVALID_RECORDS = Descriptors.choice(
                    "Invalid Records",
                    "What happens to a row that does not fit the target's types, such as 1.6 in an integer column.",
                    Descriptors.value("Fail", "None of the FlowFile is written."),
                    Descriptors.value(
                            ROUTE, "Adds the relationship invalid, which gets such rows. The rest is written."))
            .build();
    static final PropertyDescriptor KEEP_PARTITION_COLUMNS = Descriptors.flag(
                    "Keep Partition Columns",
                    false,
                    "Whether the files also store the columns that column=value folders hold. Columns that a path holds in any other way are always stored.",
                    "For tools that read single files.",
                    "As Hive and Spark do.")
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
                    "What happens if Table does not exist.",
                    "It is created in its database's folder, with the rows' columns and those of Partition By.",
                    "The FlowFile fails.")
            .dependsOn(LocationProperties.CATALOG)
            .build();

    /** What FlowFiles must agree on to share a commit. */
    record Target(
            List<Object> location,
            String file,
            String columnTypes,
            @Nullable LoadRules load) {}

    private WriterProperties() {}

    static boolean overwrites(Settings settings) {
        return settings.text(WRITE_MODE).equals(MODES.get(1));
    }

    private static @Nullable String marker(Settings settings) {
        return settings.isSet(COMPLETION_MARKER) ? settings.text(COMPLETION_MARKER) : null;
    }

    /** Null for any other mode. */
    static Upsert.@Nullable Rules upsert(Settings settings) {
        return settings.text(WRITE_MODE).equals(MODES.get(4))
                ? new Upsert.Rules(
                        Names.split(settings.text(KEY_COLUMNS)),
                        settings.isSet(LATEST_BY)
                                ? Names.split(settings.text(LATEST_BY)).getFirst()
                                : null,
                        settings.isSet(DELETE_WHEN) ? RowFilter.parse(settings.text(DELETE_WHEN), Map.of()) : null,
                        settings.duration(KEEP_REPLACED))
                : null;
    }

    /** Null for Append and Upsert. */
    private static @Nullable LoadRules load(Settings settings) {
        if (!MODES.subList(1, 4).contains(settings.text(WRITE_MODE))) {
            return null;
        }
        String identifier = settings.strict(LOAD_IDENTIFIER);
        Map<String, String> attributes = settings.attributes();
        boolean fragments = overwrites(settings)
                && identifier.equals(attributes.get(Attributes.FRAGMENT_ID))
                && allFragmentsCome(settings);
        String size = overwrites(settings) && settings.isSet(LOAD_SIZE)
                ? settings.strict(LOAD_SIZE).strip()
                : fragments ? attributes.get(Attributes.FRAGMENT_COUNT) : null;
        if (size != null && !size.matches("0*[1-9]\\d{0,8}")) {
            throw new FileSetException(
                    "The size of load [%s] is [%s], which is not a number of FlowFiles. Check Load Size."
                            .formatted(identifier, size));
        }
        // ReadParquetFileSet gives the count to its last FlowFile alone.
        boolean countWillCome = fragments
                && attributes.containsKey(Attributes.FRAGMENT_INDEX)
                && attributes.getOrDefault(Attributes.SPLIT_FROM, "").startsWith(identifier)
                && attributes.containsKey(Attributes.SOURCE_DIRECTORY);
        return new LoadRules(
                identifier,
                LoadRules.IfExists.valueOf(
                        settings.text(WRITE_MODE).split(" ", 2)[0].toUpperCase(Locale.ROOT)),
                size == null ? 0 : Integer.parseInt(size),
                size != null || countWillCome,
                settings.duration(KEEP_REPLACED),
                marker(settings));
    }

    /** Not once they have been merged, nor where each may choose another target. */
    private static boolean allFragmentsCome(Settings settings) {
        if (settings.attributes().get("merge.count") instanceof String merged
                && (merged.equals("1") || !settings.attributes().containsKey(Attributes.FRAGMENT_INDEX))) {
            return false;
        }
        PropertyValue target = settings.context()
                .getProperty(
                        settings.isSet(LocationProperties.CATALOG)
                                ? LocationProperties.TABLE
                                : LocationProperties.DIRECTORY);
        try {
            return Objects.equals(
                    target.evaluateAttributeExpressions(Map.of()).getValue(),
                    target.evaluateAttributeExpressions(settings.attributes()).getValue());
        } catch (RuntimeException needsAttributes) {
            return false;
        }
    }

    static Target target(Settings settings) {
        return new Target(
                LocationProperties.identity(settings),
                settings.strict(FILE, PathPattern::quote),
                settings.text(InputProperties.COLUMN_TYPES),
                load(settings));
    }

    static WriteTarget destination(Settings settings, String file) throws IOException {
        PathTemplate template = PathTemplate.parse(settings.text(PARTITION_BY), file);
        return WriteTarget.of(
                LocationProperties.fileSet(settings),
                template,
                EncodingProperties.options(settings.context()),
                settings.flag(CREATE_TABLE),
                settings.stop());
    }

    static WriteSettings writeSettings(Settings settings, WriteTarget target) {
        return new WriteSettings(
                target.template(),
                InputProperties.declared(settings),
                WriteSettings.NewColumns.valueOf(settings.text(NEW_COLUMNS).toUpperCase(Locale.ROOT)),
                settings.flag(KEEP_PARTITION_COLUMNS),
                target.options(),
                LocationProperties.zone(settings),
                marker(settings),
                LocationProperties.resources(settings));
    }
}
