package io.parquetfileset.catalog;

import static java.util.Objects.requireNonNull;

import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Names;
import io.parquetfileset.table.TargetSchema;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** The schema of a catalog's table, which is created or extended as rows require. For one commit at a time. */
public final class TableSchema implements TargetSchema {
    private final Catalog.Registry catalog;
    private final List<String> partitionColumns;
    private Table table;

    public TableSchema(Catalog.Registry catalog, Table table, List<String> partitionColumns) {
        this.catalog = catalog;
        this.table = table;
        this.partitionColumns = partitionColumns;
    }

    @Override
    public StructType load() {
        return requireNonNull(table.schema());
    }

    @Override
    public boolean extend(StructType schema, boolean dependsOnZone) throws IOException {
        if (schema.equals(table.schema())) {
            return true;
        }
        Table before = table;
        catalog.define(table, schema, partitionColumns);
        table = catalog.find(table.name());
        if (table.equals(before)) {
            throw new FileSetException("Table [%s] cannot take the columns %s."
                    .formatted(
                            table.name(),
                            schema.columns().stream()
                                    .filter(column -> !load().columns().contains(column))
                                    .toList()));
        }
        if (!table.location().equals(before.location())
                || !table.partitionColumns()
                        .equals(partitionColumns.stream().map(Names::fold).toList())) {
            throw new FileSetException(
                    "Table [%s] has just been defined otherwise by another writer. Try again.".formatted(table.name()));
        }
        // The catalog has its own spelling and types, so the rows are fitted again.
        return schema.equals(table.schema());
    }

    @Override
    public Map<String, String> refusals(List<String> folders) throws IOException {
        return catalog.refusals(table, folders);
    }

    @Override
    public void noteLosses(List<String> folders) throws IOException {
        catalog.noteChanged(table, folders);
    }

    @Override
    public void announce(List<String> folders) throws IOException {
        catalog.register(table, folders);
    }
}
