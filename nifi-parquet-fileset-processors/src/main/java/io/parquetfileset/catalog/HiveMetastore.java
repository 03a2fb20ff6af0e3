package io.parquetfileset.catalog;

import static java.util.Objects.requireNonNullElse;

import io.parquetfileset.catalog.Metastore.Definition;
import io.parquetfileset.catalog.Metastore.Field;
import io.parquetfileset.catalog.Metastore.Name;
import io.parquetfileset.filter.KeyTest;
import io.parquetfileset.storage.Clients;
import io.parquetfileset.storage.Credentials;
import io.parquetfileset.tasks.StopDeadline;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.commons.collections4.ListUtils;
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
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.jspecify.annotations.Nullable;

/** Hive's own metastore, over Thrift. */
public final class HiveMetastore implements Metastore {
    private static final int BATCH = 500;

    private final List<URI> servers;
    private final Credentials.@Nullable Kerberos kerberos;
    private final @Nullable String impersonated;

    /** A connection acts as one user. */
    private final Clients<MetastoreConnection> connections;

    public HiveMetastore(List<URI> servers, Credentials.@Nullable Kerberos kerberos) {
        this(servers, kerberos, null, new Clients<>());
    }

    private HiveMetastore(
            List<URI> servers,
            Credentials.@Nullable Kerberos kerberos,
            @Nullable String impersonated,
            Clients<MetastoreConnection> connections) {
        this.servers = servers;
        this.kerberos = kerberos;
        this.impersonated = impersonated;
        this.connections = connections;
    }

    @Override
    public Metastore as(String user) {
        return new HiveMetastore(servers, kerberos, user, connections);
    }

    private <T> T call(MetastoreConnection.Call<T> call) throws IOException {
        return StopDeadline.remote(() -> {
            try (Clients<MetastoreConnection>.Lease lease = connections.lease(
                    Optional.ofNullable(impersonated),
                    () -> new MetastoreConnection(servers, kerberos, impersonated))) {
                return lease.client.call(call);
            }
        });
    }

    @Override
    public String greet() throws IOException {
        return "The metastore answers, and has %d databases."
                .formatted(call(ThriftHiveMetastore.Client::get_all_databases).size());
    }

    @Override
    public @Nullable String locationOf(String database) throws IOException {
        return call(client -> {
                    try {
                        return Optional.of(
                                requireNonNullElse(client.get_database(database).getLocationUri(), ""));
                    } catch (NoSuchObjectException e) {
                        return Optional.<String>empty();
                    }
                })
                .orElse(null);
    }

    private static Optional<org.apache.hadoop.hive.metastore.api.Table> fetch(
            ThriftHiveMetastore.Client client, Name name) throws org.apache.thrift.TException {
        GetTableRequest request = new GetTableRequest(name.database(), name.table());
        // Without this, a transactional table gives an error that does not say what it is.
        request.setCapabilities(new ClientCapabilities(List.of(ClientCapability.INSERT_ONLY_TABLES)));
        try {
            return Optional.of(client.get_table_req(request).getTable());
        } catch (NoSuchObjectException e) {
            return Optional.empty();
        }
    }

    @Override
    public @Nullable Definition table(Name name) throws IOException {
        return call(client -> fetch(client, name))
                .map(HiveMetastore::definitionOf)
                .orElse(null);
    }

    private static Definition definitionOf(org.apache.hadoop.hive.metastore.api.Table table) {
        StorageDescriptor storage = table.getSd();
        Function<List<FieldSchema>, List<Field>> fields = given -> given.stream()
                .map(field -> new Field(field.getName(), field.getType()))
                .toList();
        return new Definition(
                Definition.locationOf(
                        storage.getLocation(),
                        requireNonNullElse(table.getParameters(), Map.of()),
                        storage.getSerdeInfo() == null
                                ? null
                                : storage.getSerdeInfo().getParameters()),
                String.valueOf(table.getTableType()),
                String.valueOf(storage.getInputFormat()),
                storage.getNumBuckets() > 0 && storage.getBucketColsSize() > 0,
                fields.apply(storage.getCols()),
                fields.apply(table.getPartitionKeys()),
                requireNonNullElse(table.getParameters(), Map.of()));
    }

    /** Those that are {@code known} keep their comments. */
    private static List<FieldSchema> columns(List<Field> fields, List<FieldSchema> known) {
        Map<String, String> comments = new HashMap<>();
        known.forEach(column -> comments.put(column.getName(), column.getComment()));
        return fields.stream()
                .map(field -> new FieldSchema(field.name(), field.type(), comments.get(field.name())))
                .toList();
    }

    @Override
    public void create(Name name, Definition table) throws IOException {
        StorageDescriptor storage = new StorageDescriptor(
                columns(table.columns(), List.of()),
                table.location(),
                table.format(),
                Definition.OUTPUT_FORMAT,
                false,
                -1,
                new SerDeInfo(name.table(), Definition.SERDE, Map.of()),
                List.of(),
                List.of(),
                Map.of());
        String owner = MetastoreConnection.userName(kerberos, impersonated);
        call(client -> {
            try {
                client.create_table(new org.apache.hadoop.hive.metastore.api.Table(
                        name.table(),
                        name.database(),
                        owner,
                        0,
                        0,
                        0,
                        storage,
                        columns(table.keys(), List.of()),
                        table.parameters(),
                        null,
                        null,
                        table.kind()));
                return true;
            } catch (AlreadyExistsException byAnotherWriter) {
                return false;
            }
        });
    }

    /** Hive has no conditional change, so the look and the change are as close together as they can be. */
    @Override
    public void alter(Name name, Definition before, Definition after) throws IOException {
        call(client -> {
            synchronized (connections) {
                org.apache.hadoop.hive.metastore.api.Table table =
                        fetch(client, name).orElse(null);
                if (table == null || !definitionOf(table).equals(before)) {
                    return false;
                }
                table.getSd().setCols(columns(after.columns(), table.getSd().getCols()));
                table.setParameters(after.parameters());
                client.alter_table_with_cascade(name.database(), name.table(), table, true);
                return true;
            }
        });
    }

    @Override
    public List<Partition> search(Table table, List<KeyTest> tests, Predicate<String> wanted) throws IOException {
        Name name = Name.of(table.name());
        return partitions(
                table,
                call(client -> client.get_partition_names(name.database(), name.table(), (short) -1)).stream()
                        .filter(wanted)
                        .toList());
    }

    @Override
    public List<Partition> partitions(Table table, List<String> names) throws IOException {
        Name name = Name.of(table.name());
        List<Partition> found = new ArrayList<>();
        for (List<String> batch : ListUtils.partition(names, BATCH)) {
            call(client -> client.get_partitions_by_names(name.database(), name.table(), batch))
                    .forEach(partition -> found.add(new Partition(
                            PartitionNames.of(table, partition.getValues()),
                            partition.getSd().getLocation(),
                            String.valueOf(partition.getSd().getInputFormat()),
                            requireNonNullElse(partition.getParameters(), Map.of()))));
        }
        return found;
    }

    @Override
    public void add(Table table, Map<String, String> locations) throws IOException {
        Name name = Name.of(table.name());
        StorageDescriptor common = call(client -> fetch(client, name))
                .orElseThrow(() -> new IOException("Table [" + table.name() + "] has been dropped"))
                .getSd();
        for (List<String> batch : ListUtils.partition(List.copyOf(locations.keySet()), BATCH)) {
            AddPartitionsRequest request = new AddPartitionsRequest(
                    name.database(),
                    name.table(),
                    batch.stream()
                            .map(partition -> {
                                StorageDescriptor own = common.deepCopy();
                                own.setLocation(locations.get(partition));
                                return new org.apache.hadoop.hive.metastore.api.Partition(
                                        PartitionNames.values(partition),
                                        name.database(),
                                        name.table(),
                                        0,
                                        0,
                                        own,
                                        Map.of());
                            })
                            .toList(),
                    true);
            request.setNeedResult(false);
            call(client -> client.add_partitions_req(request));
        }
    }

    @Override
    public void drop(Table table, List<String> names) throws IOException {
        Name name = Name.of(table.name());
        for (List<String> batch : ListUtils.partition(names, BATCH)) {
            DropPartitionsRequest request =
                    new DropPartitionsRequest(name.database(), name.table(), RequestPartsSpec.names(batch));
            request.setDeleteData(false);
            request.setIfExists(true);
            request.setNeedResult(false);
            call(client -> client.drop_partitions_req(request));
        }
    }

    @Override
    public void removeParameter(Table table, List<String> names, String parameter) throws IOException {
        Name name = Name.of(table.name());
        for (List<String> batch : ListUtils.partition(names, BATCH)) {
            call(client -> {
                List<org.apache.hadoop.hive.metastore.api.Partition> partitions =
                        client.get_partitions_by_names(name.database(), name.table(), batch);
                partitions.forEach(partition -> partition.getParameters().remove(parameter));
                client.alter_partitions(name.database(), name.table(), partitions);
                return true;
            });
        }
    }

    @Override
    public void close() {
        connections.closeIdle();
    }
}
