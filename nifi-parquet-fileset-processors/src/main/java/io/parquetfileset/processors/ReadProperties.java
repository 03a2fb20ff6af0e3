package io.parquetfileset.processors;

import static java.util.Objects.requireNonNullElse;

import io.parquetfileset.catalog.FileSet;
import io.parquetfileset.filter.RowFilter;
import io.parquetfileset.lake.LakeIndex;
import io.parquetfileset.pattern.FileNames;
import io.parquetfileset.pattern.PathFacts;
import io.parquetfileset.pattern.PathPattern;
import io.parquetfileset.run.RunRequest;
import io.parquetfileset.run.UnitDocument;
import io.parquetfileset.scan.ColumnList;
import io.parquetfileset.scan.Query;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.services.Descriptors;
import io.parquetfileset.services.ValueProperties;
import io.parquetfileset.table.FileIndex;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.ValidationContext;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.components.Validator;
import org.apache.nifi.expression.ExpressionLanguageScope;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.processor.util.StandardValidators;
import org.jspecify.annotations.Nullable;

/** The properties that select files, rows and columns, and say how stored values are read. */
final class ReadProperties {
    static final PropertyDescriptor FILE_FILTER = fileFilter("all below it is read");
    static final PropertyDescriptor FILE = Descriptors.expression(
                    "File",
                    "One file below Directory, in place of File Filter, such as 2024/orders.parquet. It is taken literally.")
            .addValidator(Descriptors.parsedBy(file -> FileNames.relative(file, "File")))
            .build();
    static final PropertyDescriptor COLUMNS = Descriptors.expression(
                    "Columns",
                    "The columns to read, in output order, such as id AS \"order id\", address.city or *, _file_path. When unset, all. There are also _file_path, _file_size, _file_modified and _row_number.")
            .addValidator(Descriptors.parsedBy(ColumnList::split))
            .build();
    static final PropertyDescriptor ROW_FILTER = Descriptors.optional(
                    "Row Filter",
                    "An SQL condition that rows must meet, such as day >= DATE '2024-01-01' AND city = :city. Each :name takes its value from a dynamic property of that name. Folders, row groups and pages that cannot match are skipped.")
            .build();
    static final PropertyDescriptor IGNORE_EMPTY_FILES = Descriptors.flag(
                    "Ignore Empty Files",
                    true,
                    "What becomes of files with no bytes or no rows.",
                    "They are passed over.",
                    "Each gives an empty FlowFile that names it.")
            .build();
    static final PropertyDescriptor WORK_UNIT_SIZE = Descriptors.size(
                    "Work Unit Size",
                    "32 MB",
                    "The Parquet bytes that make one FlowFile. Small files are grouped, and large ones are split between row groups.")
            .build();
    static final PropertyDescriptor MAX_FILES = Descriptors.optional(
                    "Max Files Per Work Unit",
                    "The most files that make one FlowFile. With 1, each FlowFile has its file's path and partition values as attributes.")
            .addValidator(StandardValidators.POSITIVE_INTEGER_VALIDATOR)
            .build();
    static final PropertyDescriptor MINIMUM_FILE_AGE = Descriptors.optional(
                    "Minimum File Age",
                    "Files younger than this, such as 30 sec, are left for a later run. Files that compaction has made do not wait.")
            .addValidator(StandardValidators.TIME_PERIOD_VALIDATOR)
            .build();
    static final PropertyDescriptor COMPLETION_MARKER = Descriptors.optional(
                    "Completion Marker",
                    "A file name such as _SUCCESS. Files that have no such file beside or above them are left for a later run.")
            .build();

    static final PropertyDescriptor TABLE_VERSION = Descriptors.expression(
                    "Table Version",
                    "For a Delta or Iceberg table: a version, a snapshot's ID, or an instant such as 2027-01-04T10:00:00Z. When unset, the current one.")
            .build();

    static final List<PropertyDescriptor> READINESS = List.of(MINIMUM_FILE_AGE, COMPLETION_MARKER);
    static final List<PropertyDescriptor> UNITS = List.of(WORK_UNIT_SIZE, MAX_FILES, IGNORE_EMPTY_FILES);

    private ReadProperties() {}

    static PropertyDescriptor fileFilter(String ofAFolder) {
        return Descriptors.expression(
                        "File Filter",
                        "A pattern for the path below Directory, such as **/*.parquet or supplier={supp_key}/data.parquet, where {name} makes a column. Where it matches a folder, "
                                + ofAFolder + ".")
                .required(true)
                .defaultValue("*")
                .addValidator(Descriptors.parsedBy(PathPattern::parse))
                .build();
    }

    static PropertyDescriptor filterValue(String name) {
        return new PropertyDescriptor.Builder()
                .name(name)
                .description("The value of :" + name + " in Row Filter.")
                .dynamic(true)
                .expressionLanguageSupported(ExpressionLanguageScope.FLOWFILE_ATTRIBUTES)
                .addValidator(Validator.VALID)
                .build();
    }

    static List<ValidationResult> validate(ValidationContext context, @Nullable SeenColumns seen) {
        List<ValidationResult> results = new ArrayList<>(LocationProperties.validate(context));
        Map<String, String> values = new HashMap<>();
        context.getProperties().forEach((property, value) -> {
            if (property.isDynamic()) {
                // It parses wherever a value can stand.
                values.put(property.getName(), "[]");
            }
        });
        String filter = requireNonNullElse(context.getProperty(ROW_FILTER).getValue(), "");
        results.add(
                filter.contains("${")
                        ? Descriptors.invalid(
                                ROW_FILTER.getName(),
                                "expressions are not evaluated here. Write :name, and put the expression in a dynamic property of that name")
                        : Descriptors.check(ROW_FILTER.getName(), () -> RowFilter.parse(filter, values)));
        if (seen != null && results.stream().allMatch(ValidationResult::isValid)) {
            results.add(Descriptors.check("Column names", () -> seen.check(context, RowFilter.parse(filter, values))));
        }
        if (context.getProperty(FILE).isSet()
                && !"*".equals(context.getProperty(FILE_FILTER).getValue())) {
            results.add(Descriptors.invalid(FILE.getName(), "it takes the place of File Filter. Clear one of the two"));
        }
        return results;
    }

    static Map<String, String> filterValues(Settings settings) {
        Map<String, String> values = new TreeMap<>();
        settings.context().getProperties().keySet().stream()
                .filter(PropertyDescriptor::isDynamic)
                .forEach(property -> values.put(property.getName(), settings.text(property)));
        return values;
    }

    static RunRequest request(Settings settings, ComponentLog log) throws IOException {
        Query query = query(settings);
        return request(
                settings,
                log,
                query,
                index(settings, query.filter(), partition -> true, ScheduleProperties.skipsChanges(settings)));
    }

    /** For a processor that changes the files, and so takes no Delta or Iceberg table. */
    static RunRequest requestOfFolder(Settings settings, ComponentLog log) throws IOException {
        Query query = query(settings);
        return request(settings, log, query, folderIndex(settings, query.filter()));
    }

    private static RunRequest request(Settings settings, ComponentLog log, Query query, FileIndex index) {
        return new RunRequest(
                index,
                query,
                new UnitDocument.Filters(
                        settings.text(ROW_FILTER),
                        filterValues(settings),
                        index.pattern().toString()),
                warning -> log.warn("{}", warning));
    }

    /** Of a catalog's partitions, just those that are {@code wanted} and that the filter does not rule out. */
    static FileIndex index(Settings settings, RowFilter filter, Predicate<PathFacts> wanted, boolean skipsChanges)
            throws IOException {
        FileSet set = LocationProperties.fileSet(settings);
        String version = settings.strict(TABLE_VERSION).strip();
        LakeIndex table = LakeIndex.of(set, version, LocationProperties.zone(settings), skipsChanges);
        if (table == null
                ? !version.isEmpty()
                : settings.isSet(FILE) || !settings.text(FILE_FILTER).equals("*")) {
            throw new FileSetException((table == null
                            ? "[%s] is not a Delta or Iceberg table, and has no versions. Clear Table Version."
                            : "[%s] is a table, which chooses its own files. Clear File and File Filter, and use Row Filter.")
                    .formatted(set.directory().describe("")));
        }
        return table != null ? table : folderIndex(settings, set, filter, wanted);
    }

    /** As {@link #requestOfFolder}. */
    static FileIndex folderIndex(Settings settings, RowFilter filter) throws IOException {
        FileSet set = LocationProperties.fileSet(settings);
        set.requireChangeable();
        return folderIndex(settings, set, filter, partition -> true);
    }

    private static FileIndex folderIndex(Settings settings, FileSet set, RowFilter filter, Predicate<PathFacts> wanted)
            throws IOException {
        // An attribute that is the whole filter is a pattern; one within a pattern is text.
        PathPattern pattern = PathPattern.parse(
                settings.isOneExpression(FILE_FILTER)
                        ? settings.strict(FILE_FILTER)
                        : settings.strict(FILE_FILTER, PathPattern::quote));
        if (set.schema() != null && settings.isSet(FILE)) {
            throw new FileSetException(
                    "File cannot be used with a metastore's table. Use File Filter, which is matched within each partition.");
        }
        return set.index(filter, LocationProperties.zone(settings), wanted)
                .selecting(pattern, settings.isSet(FILE) ? FileNames.relative(settings.strict(FILE), "File") : null)
                .readyBy(
                        settings.isSet(MINIMUM_FILE_AGE) ? settings.duration(MINIMUM_FILE_AGE) : Duration.ZERO,
                        settings.isSet(COMPLETION_MARKER) ? settings.text(COMPLETION_MARKER) : null);
    }

    /** A processor that does not offer a property gets its default. */
    static Query query(Settings settings) {

        return new Query(
                ColumnList.split(settings.strict(COLUMNS)),
                RowFilter.parse(settings.text(ROW_FILTER), filterValues(settings)),
                ValueProperties.options(settings.context()),
                ValueProperties.presentation(settings.context()),
                settings.flag(IGNORE_EMPTY_FILES),
                settings.bytes(WORK_UNIT_SIZE),
                (int) settings.number(MAX_FILES, Integer.MAX_VALUE),
                LocationProperties.resources(settings));
    }
}
