package io.parquetfileset.processors;

import static java.util.Objects.requireNonNullElse;

import io.parquetfileset.filter.RowFilter;
import io.parquetfileset.scan.ColumnList;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.services.ValueProperties;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.context.PropertyContext;
import org.jspecify.annotations.Nullable;

/**
 * The columns that Verify has just found, and where. NiFi validates every few seconds, so validation may not ask the store
 * itself; this lets it catch a misspelt name all the same.
 */
record SeenColumns(List<String> source, StructType columns, Instant when) {
    private static final Duration TRUSTED = Duration.ofMinutes(10);
    private static final List<PropertyDescriptor> SOURCE = List.of(
            LocationProperties.DIRECTORY,
            LocationProperties.CATALOG,
            LocationProperties.TABLE,
            ReadProperties.FILE_FILTER,
            ReadProperties.FILE,
            ValueProperties.USE_OLD_DATA_FORMAT);

    /** Null where an expression chooses the files, so that the next FlowFile may lead elsewhere. */
    static @Nullable SeenColumns of(PropertyContext context, StructType columns) {
        List<String> source = source(context);
        return source.stream().anyMatch(value -> value.contains("${"))
                ? null
                : new SeenColumns(source, columns, Instant.now());
    }

    private static List<String> source(PropertyContext context) {
        Map<String, String> set = context.getAllProperties();
        return SOURCE.stream()
                .map(property -> requireNonNullElse(
                        set.get(property.getName()), requireNonNullElse(property.getDefaultValue(), "")))
                .toList();
    }

    /** Fails for a name that is not among the columns, unless they are old or the properties lead elsewhere by now. */
    void check(PropertyContext context, RowFilter filter) {
        if (!source(context).equals(source) || when.plus(TRUSTED).isBefore(Instant.now())) {
            return;
        }
        String list = requireNonNullElse(context.getAllProperties().get(ReadProperties.COLUMNS.getName()), "");
        try {
            ColumnList.resolve(ColumnList.split(list.contains("${") ? "" : list), columns, columns.size());
            filter.columns(columns);
        } catch (FileSetException e) {
            throw new FileSetException(e.getMessage()
                    + " If it is new since the last Verify, take it out, press Verify, and put it back.");
        }
    }
}
