package io.parquetfileset.catalog;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.parquetfileset.pattern.PathFacts;
import io.parquetfileset.pattern.PathPattern;
import io.parquetfileset.pattern.PathText;
import io.parquetfileset.schema.Column;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Names;
import io.parquetfileset.storage.Credentials;
import io.parquetfileset.tasks.StopDeadline;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.hive.metastore.api.AddPartitionsRequest;
import org.apache.hadoop.hive.metastore.api.AlreadyExistsException;
import org.apache.hadoop.hive.metastore.api.ClientCapabilities;
import org.apache.hadoop.hive.metastore.api.ClientCapability;
import org.apache.hadoop.hive.metastore.api.DropPartitionsRequest;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.NoSuchObjectException;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.RequestPartsSpec;
import org.apache.hadoop.hive.metastore.api.SerDeInfo;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.jspecify.annotations.Nullable;

/** The Parquet tables of a Hive metastore. */
public final class HiveCatalog implements Catalog.Registry {
    private static final int BATCH = 500;
    private static final String PARQUET = "org.apache.hadoop.hive.ql.io.parquet.";

    private record Name(String database, String table) {
        static Name of(String name) {
            List<String> parts = Table.parts(Names.fold(name));
            return new Name(parts.size() == 1 ? "default" : parts.getFirst(), parts.getLast());
        }
    }

    private final MetastoreConnection connection;

    public HiveCatalog(List<URI> servers, Credentials.@Nullable Kerberos kerberos) {
        connection = new MetastoreConnection(servers, kerberos);
    }

    @Override
    public String greet() throws IOException {
        return "The metastore answers, and has %d databases."
                .formatted(connection.call(client -> client.get_all_databases()).size());
    }

    private Optional<org.apache.hadoop.hive.metastore.api.Table> fetch(Name name) throws IOException {
        GetTableRequest request = new GetTableRequest(name.database(), name.table());
        // Without this, a transactional table gives an error that does not say what it is.
        request.setCapabilities(new ClientCapabilities(List.of(ClientCapability.INSERT_ONLY_TABLES)));
        return connection.call(client -> {
            try {
                return Optional.of(client.get_table_req(request).getTable());
            } catch (NoSuchObjectException e) {
                return Optional.empty();
            }
        });
    }

    @Override
    public Table find(String text) throws IOException {
        Name name = Name.of(text);
        org.apache.hadoop.hive.metastore.api.Table table = fetch(name).orElse(null);
        if (table == null) {
            String database = connection.call(client -> {
                try {
                    return client.get_database(name.database()).getLocationUri();
                } catch (NoSuchObjectException e) {
                    throw new FileSetException("Table [%s] does not exist, and nor does its database [%s]."
                            .formatted(text, name.database()));
                }
            });
            return new Table(text, database + "/" + name.table(), StructType.EMPTY, List.of(), false);
        }
        Map<String, String> parameters = requireNonNullElse(table.getParameters(), Map.of());
        String other = Stream.of("table_type", "storage_handler", "spark.sql.sources.provider")
                .map(parameters::get)
                .filter(kind -> kind != null && !kind.matches("(?i)parquet|hive"))
                .findFirst()
                .orElse(null);
        String refusal = String.valueOf(table.getTableType()).contains("VIEW")
                ? "a view"
                : Boolean.parseBoolean(parameters.get("transactional"))
                        ? "transactional"
                        : other != null ? "managed by " + other : null;
        if (refusal != null) {
            throw new FileSetException("Table [%s] is %s, so its files are not its rows. Use a plain Parquet table."
                    .formatted(text, refusal));
        }
        requireParquet(table.getSd(), "Table [" + text + "]");
        return new Table(
                text,
                table.getSd().getLocation(),
                new StructType(Stream.concat(table.getSd().getCols().stream(), table.getPartitionKeys().stream())
                        .map(field -> new Column(field.getName(), HiveTypes.parse(field.getType())))
                        .toList()),
                table.getPartitionKeys().stream().map(FieldSchema::getName).toList(),
                true);
    }

    private static void requireParquet(StorageDescriptor storage, String what) {
        String format = String.valueOf(storage.getInputFormat());
        if (!format.contains("Parquet") || format.contains("Hoodie")) {
            throw new FileSetException("%s is stored as %s. Only plain Parquet can be used.".formatted(what, format));
        }
    }

    @Override
    public List<Table.Partition> partitions(Table table, Predicate<PathFacts> wanted) throws IOException {
        if (table.partitionColumns().isEmpty()) {
            return Catalog.Registry.super.partitions(table, wanted);
        }
        Name name = Name.of(table.name());
        List<String> names =
                connection
                        .call(client -> client.get_partition_names(name.database(), name.table(), (short) -1))
                        .stream()
                        .filter(folder -> wanted.test(PathPattern.factsOf(folder + "/", PathFacts.NONE)))
                        .toList();
        List<Table.Partition> partitions = new ArrayList<>();
        for (Partition partition : fetch(name, names)) {
            String folder = folder(table, partition.getValues());
            requireParquet(partition.getSd(), "Partition [" + folder + "]");
            partitions.add(new Table.Partition(
                    folder, partition.getSd().getLocation(), PathPattern.factsOf(folder + "/", PathFacts.NONE)));
        }
        return partitions;
    }

    private List<Partition> fetch(Name name, List<String> partitions) throws IOException {
        List<Partition> found = new ArrayList<>();
        for (List<String> batch : batches(partitions)) {
            found.addAll(
                    connection.call(client -> client.get_partitions_by_names(name.database(), name.table(), batch)));
        }
        return found;
    }

    private static <T> List<List<T>> batches(List<T> items) {
        return IntStream.range(0, Math.ceilDiv(items.size(), BATCH))
                .mapToObj(i -> items.subList(i * BATCH, Math.min(items.size(), (i + 1) * BATCH)))
                .toList();
    }

    /** Hive's name for a partition. */
    private static String folder(Table table, List<String> values) {
        return IntStream.range(0, values.size())
                .mapToObj(i -> PathText.escape(table.partitionColumns().get(i)) + "=" + PathText.escape(values.get(i)))
                .collect(joining("/"));
    }

    /** The marks for null and empty text stand in the metastore as they do in the folder. */
    private static List<String> values(String folder) {
        return Arrays.stream(folder.split("/", -1))
                .map(name -> PathText.unescape(name.substring(name.indexOf('=') + 1)))
                .toList();
    }

    @Override
    public void define(Table table, StructType schema, List<String> partitionColumns) throws IOException {
        StopDeadline.remote(() -> {
            defineInTurn(table, schema, partitionColumns);
            return table;
        });
    }

    private synchronized void defineInTurn(Table table, StructType schema, List<String> partitionColumns)
            throws IOException {
        if (!find(table.name()).equals(table)) {
            return;
        }
        Name name = Name.of(table.name());
        org.apache.hadoop.hive.metastore.api.Table definition =
                fetch(name).orElseGet(() -> blank(name, table.location()));
        // Columns that have not changed keep their comments, and types such as varchar(10).
        Map<Column, FieldSchema> known = new HashMap<>();
        Stream.concat(definition.getSd().getCols().stream(), definition.getPartitionKeys().stream())
                .forEach(field -> known.put(new Column(field.getName(), HiveTypes.parse(field.getType())), field));
        Function<Column, FieldSchema> field = column -> known.getOrDefault(
                column, new FieldSchema(Names.fold(column.name()), HiveTypes.name(column.type(), Names::fold), null));
        Names names = new Names(schema);
        List<Column> keys = partitionColumns.stream()
                .map(key -> names.find(key) < 0
                        ? new Column(key, ColumnType.STRING)
                        : schema.columns().get(names.find(key)))
                .toList();
        definition
                .getSd()
                .setCols(schema.columns().stream()
                        .filter(column -> !keys.contains(column))
                        .map(field)
                        .toList());
        definition.setPartitionKeys(keys.stream().map(field).toList());
        connection.call(client -> {
            try {
                if (table.exists()) {
                    client.alter_table_with_cascade(name.database(), name.table(), definition, true);
                } else {
                    client.create_table(definition);
                }
                return true;
            } catch (AlreadyExistsException byAnotherWriter) {
                return false;
            }
        });
    }

    private static org.apache.hadoop.hive.metastore.api.Table blank(Name name, String location) {
        StorageDescriptor storage = new StorageDescriptor(
                List.of(),
                location,
                PARQUET + "MapredParquetInputFormat",
                PARQUET + "MapredParquetOutputFormat",
                false,
                -1,
                new SerDeInfo(name.table(), PARQUET + "serde.ParquetHiveSerDe", Map.of()),
                List.of(),
                List.of(),
                Map.of());
        return new org.apache.hadoop.hive.metastore.api.Table(
                name.table(),
                name.database(),
                System.getProperty("user.name"),
                0,
                0,
                0,
                storage,
                List.of(),
                Map.of("EXTERNAL", "TRUE"),
                null,
                null,
                "EXTERNAL_TABLE");
    }

    @Override
    public void requireRegistrable(Table table, List<String> folders) throws IOException {
        if (table.partitionColumns().isEmpty()) {
            return;
        }
        Map<String, String> byName = new HashMap<>();
        for (String folder : folders) {
            String name = folder(table, values(folder));
            if (!PathPattern.factsOf(name + "/", PathFacts.NONE)
                    .toString()
                    .equalsIgnoreCase(
                            PathPattern.factsOf(folder + "/", PathFacts.NONE).toString())) {
                throw new FileSetException(
                        "The metastore would take the text in [%s] for null. Change that value.".formatted(folder));
            }
            byName.put(name, folder);
        }
        for (Partition known : fetch(Name.of(table.name()), List.copyOf(byName.keySet()))) {
            String folder = byName.get(folder(table, known.getValues()));
            requireParquet(known.getSd(), "Partition [" + folder + "]");
            if (!known.getSd().getLocation().replaceFirst("/$", "").equals(location(table, folder))) {
                throw new FileSetException(
                        "Partition [%s] lies at [%s], outside its usual folder. Write to that location with Directory."
                                .formatted(folder, known.getSd().getLocation()));
            }
        }
    }

    private static String location(Table table, @Nullable String folder) {
        return table.location().replaceFirst("/$", "") + "/" + folder;
    }

    @Override
    public void register(Table table, List<String> folders) throws IOException {
        if (table.partitionColumns().isEmpty() || folders.isEmpty()) {
            return;
        }
        Name name = Name.of(table.name());
        StorageDescriptor common = fetch(name)
                .orElseThrow(() -> new IOException("Table [" + table.name() + "] has been dropped"))
                .getSd();
        for (List<String> batch : batches(folders)) {
            AddPartitionsRequest request = new AddPartitionsRequest(
                    name.database(),
                    name.table(),
                    batch.stream()
                            .map(folder -> {
                                StorageDescriptor own = common.deepCopy();
                                own.setLocation(location(table, folder));
                                return new Partition(
                                        values(folder), name.database(), name.table(), 0, 0, own, Map.of());
                            })
                            .toList(),
                    true);
            request.setNeedResult(false);
            connection.call(client -> client.add_partitions_req(request));
        }
    }

    @Override
    public void unregister(Table table, List<Table.Partition> partitions) throws IOException {
        Name name = Name.of(table.name());
        for (List<Table.Partition> batch : batches(partitions)) {
            DropPartitionsRequest request = new DropPartitionsRequest(
                    name.database(),
                    name.table(),
                    RequestPartsSpec.names(
                            batch.stream().map(Table.Partition::name).toList()));
            request.setDeleteData(false);
            request.setIfExists(true);
            request.setNeedResult(false);
            connection.call(client -> client.drop_partitions_req(request));
        }
    }

    @Override
    public ColumnType typeFor(ColumnType type) {
        return HiveTypes.parse(HiveTypes.name(type, Names::fold));
    }

    @Override
    public void close() {
        connection.close();
    }
}
