package io.parquetfileset.catalog;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.parquetfileset.catalog.Metastore.Definition;
import io.parquetfileset.catalog.Metastore.Field;
import io.parquetfileset.catalog.Metastore.Name;
import io.parquetfileset.filter.RowFilter;
import io.parquetfileset.pattern.PathFacts;
import io.parquetfileset.schema.Column;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Names;
import io.parquetfileset.storage.Access;
import io.parquetfileset.table.TableFormats;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The Parquet tables of a Hive metastore or of Glue. */
public record MetastoreCatalog(Metastore store) implements Catalog.Registry {
    /** While this is set, Hive answers count(*), min and max from the metastore, without a look at the files. */
    private static final String STATISTICS_HOLD = "COLUMN_STATS_ACCURATE";

    @Override
    public String greet() throws IOException {
        return store.greet();
    }

    @Override
    public Catalog as(String user) {
        return new MetastoreCatalog(store.as(user));
    }

    @Override
    public Access access() {
        return store.access();
    }

    @Override
    public Table find(String text) throws IOException {
        Name name = Name.of(text);
        if (store.table(name) instanceof Definition definition) {
            return tableOf(text, definition);
        }
        String database = store.locationOf(name.database());
        if (database == null || database.isEmpty()) {
            throw new FileSetException((database == null
                            ? "Table [%s] does not exist, and nor does its database [%s]."
                            : "Table [%s] does not exist, and cannot be created until its database [%s] has a location.")
                    .formatted(text, name.database()));
        }
        return new Table(text, below(database, name.table()), StructType.EMPTY, List.of(), false, false);
    }

    private static Table tableOf(String text, Definition table) {
        if ("iceberg".equalsIgnoreCase(table.parameters().get("table_type"))
                && table.parameters().get("metadata_location") instanceof String metadata) {
            return Table.of(text, table.location(), new Table.Lake(TableFormats.Format.ICEBERG, metadata));
        }
        if (Definition.isDelta(table.parameters())) {
            return Table.of(text, table.location(), new Table.Lake(TableFormats.Format.DELTA, null));
        }
        if (refusal(table) instanceof String refusal) {
            throw new FileSetException("Table [%s] %s.".formatted(text, refusal));
        }
        requireParquet(table.format(), "Table [" + text + "]");
        return new Table(
                text,
                table.location(),
                new StructType(Stream.concat(table.columns().stream(), table.keys().stream())
                        .map(MetastoreCatalog::columnOf)
                        .toList()),
                table.keys().stream().map(Field::name).toList(),
                true,
                table.bucketed() || table.parameters().containsKey(SparkSchemas.KEY + ".numBuckets"));
    }

    private static Column columnOf(Field field) {
        return new Column(field.name(), HiveTypes.parse(field.type()));
    }

    private static @Nullable String refusal(Definition table) {
        Map<String, String> parameters = table.parameters();
        String provider = parameters.get("spark.sql.sources.provider");
        String other = Stream.of(parameters.get("table_type"), parameters.get("storage_handler"), provider)
                .filter(kind -> kind != null && !kind.matches("(?i)parquet|hive"))
                .findFirst()
                .orElse(null);
        String kind = table.kind().contains("VIEW")
                ? "a view"
                : Boolean.parseBoolean(parameters.get("transactional"))
                                || table.kind().equals("GOVERNED")
                        ? "transactional"
                        : other != null ? "managed by " + other : null;
        if (kind != null) {
            return "is " + kind + ", so its files are not its rows. Use a plain Parquet table";
        }
        boolean unlisted = Boolean.parseBoolean(parameters.get("projection.enabled"))
                || ("parquet".equalsIgnoreCase(provider)
                        && !"catalog".equals(parameters.get("spark.sql.partitionProvider")));
        return unlisted && !table.keys().isEmpty()
                ? "does not keep its partitions in the catalog. Set Directory to [" + table.location() + "] instead"
                : null;
    }

    private static void requireParquet(String format, String what) {
        if (!format.contains("Parquet") || format.contains("Hoodie")) {
            throw new FileSetException("%s is stored as %s. Only plain Parquet can be used.".formatted(what, format));
        }
    }

    @Override
    public List<Table.Partition> partitions(Table table, RowFilter filter, Predicate<PathFacts> wanted)
            throws IOException {
        if (table.partitionColumns().isEmpty()) {
            return Catalog.Registry.super.partitions(table, filter, wanted);
        }
        StructType schema = requireNonNull(table.schema());
        StructType keys = schema.select(
                IntStream.range(schema.size() - table.partitionColumns().size(), schema.size())
                        .toArray());
        List<Table.Partition> partitions = new ArrayList<>();
        for (Metastore.Partition partition :
                store.search(table, filter.testsOf(keys), name -> wanted.test(PartitionNames.facts(name)))) {
            requireParquet(partition.format(), "Partition [" + partition.name() + "]");
            partitions.add(new Table.Partition(
                    partition.name(), partition.location(), PartitionNames.facts(partition.name())));
        }
        return partitions;
    }

    @Override
    public void define(Table table, StructType schema, List<String> partitionColumns) throws IOException {
        Name name = Name.of(table.name());
        Definition before = store.table(name);
        if (before == null ? table.exists() : !tableOf(table.name(), before).equals(table)) {
            return;
        }
        // Columns that have not changed keep types such as varchar(10).
        Map<Column, Field> known = new HashMap<>();
        Stream.ofNullable(before)
                .flatMap(old -> old.columns().stream())
                .forEach(field -> known.put(columnOf(field), field));
        Function<Column, Field> field = column -> known.getOrDefault(
                column, new Field(Names.fold(column.name()), HiveTypes.name(column.type(), Names::fold)));
        Names names = new Names(schema);
        List<Column> keys = partitionColumns.stream()
                .map(key -> names.find(key) < 0
                        ? new Column(key, ColumnType.STRING)
                        : schema.columns().get(names.find(key)))
                .toList();
        List<Field> columns = schema.columns().stream()
                .filter(column -> !keys.contains(column))
                .map(field)
                .toList();
        if (before == null) {
            store.create(
                    name,
                    new Definition(
                            table.location(),
                            "EXTERNAL_TABLE",
                            Definition.INPUT_FORMAT,
                            false,
                            columns,
                            keys.stream().map(field).toList(),
                            Map.of("EXTERNAL", "TRUE", "classification", "parquet")));
        } else {
            store.alter(name, before, before.with(columns, SparkSchemas.updated(before, columns)));
        }
    }

    /** By the names of their partitions. */
    private static Map<String, String> named(Table table, Collection<String> folders) {
        return folders.stream()
                .filter(folder -> !folder.isEmpty()
                        && folder.split("/", -1).length
                                == table.partitionColumns().size())
                .collect(toMap(
                        folder -> PartitionNames.of(table, PartitionNames.values(folder)),
                        folder -> folder,
                        (first, later) -> first));
    }

    @Override
    public Map<String, String> refusals(Table table, List<String> folders) throws IOException {
        Map<String, String> refusals = new HashMap<>();
        for (String folder : table.partitionColumns().isEmpty() ? List.<String>of() : folders) {
            String name = PartitionNames.of(table, PartitionNames.values(folder));
            if (!PartitionNames.facts(name)
                    .toString()
                    .equalsIgnoreCase(PartitionNames.facts(folder).toString())) {
                refusals.put(
                        folder,
                        "The metastore would take the text in [%s] for null. Change that value.".formatted(folder));
            }
        }
        Map<String, String> byName = named(
                table,
                folders.stream().filter(folder -> !refusals.containsKey(folder)).toList());
        for (Metastore.Partition known : table.exists()
                ? store.partitions(table, List.copyOf(byName.keySet()))
                : List.<Metastore.Partition>of()) {
            String folder = requireNonNull(byName.get(known.name()));
            try {
                requireParquet(known.format(), "Partition [" + folder + "]");
            } catch (FileSetException e) {
                refusals.put(folder, FileSetException.explain(e));
            }
            if (!plain(known.location()).equals(plain(below(table.location(), folder)))) {
                refusals.put(
                        folder,
                        "Partition [%s] lies at [%s], outside its usual folder. Write to that location with Directory."
                                .formatted(folder, known.location()));
            }
        }
        return refusals;
    }

    private static String plain(String location) {
        return location.replaceFirst("^s3a:", "s3:")
                .replaceFirst("^file:/+", "/")
                .replaceFirst("/$", "");
    }

    private static String below(String location, String folder) {
        return location.replaceFirst("/$", "") + "/" + folder;
    }

    @Override
    public void register(Table table, List<String> folders) throws IOException {
        Map<String, String> unknown = new HashMap<>(named(table, folders));
        distrustStatistics(table, folders).forEach(known -> unknown.remove(known.name()));
        if (!unknown.isEmpty()) {
            unknown.replaceAll((name, folder) -> below(table.location(), folder));
            store.add(table, unknown);
        }
    }

    @Override
    public void noteChanged(Table table, List<String> folders) throws IOException {
        distrustStatistics(table, folders);
    }

    /** Returns the partitions that are known. */
    private List<Metastore.Partition> distrustStatistics(Table table, List<String> folders) throws IOException {
        Name name = Name.of(table.name());
        // An alteration does nothing where another has come first.
        for (int attempt = 0;
                table.partitionColumns().isEmpty()
                        && !folders.isEmpty()
                        && store.table(name) instanceof Definition before
                        && before.parameters().containsKey(STATISTICS_HOLD);
                attempt++) {
            if (attempt == 5) {
                throw new IOException("The statistics of table [" + table.name() + "] cannot be marked as outdated");
            }
            Map<String, String> parameters = new HashMap<>(before.parameters());
            parameters.remove(STATISTICS_HOLD);
            store.alter(name, before, before.with(before.columns(), parameters));
        }
        List<Metastore.Partition> known =
                store.partitions(table, List.copyOf(named(table, folders).keySet()));
        store.removeParameter(
                table,
                known.stream()
                        .filter(partition -> partition.parameters().containsKey(STATISTICS_HOLD))
                        .map(Metastore.Partition::name)
                        .toList(),
                STATISTICS_HOLD);
        return known;
    }

    @Override
    public void unregister(Table table, List<Table.Partition> partitions) throws IOException {
        store.drop(table, partitions.stream().map(Table.Partition::name).toList());
    }

    @Override
    public ColumnType typeFor(ColumnType type) {
        return HiveTypes.parse(HiveTypes.name(type, Names::fold));
    }

    @Override
    public void close() {
        store.close();
    }
}
