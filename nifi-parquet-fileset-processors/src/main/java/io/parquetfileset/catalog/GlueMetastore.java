package io.parquetfileset.catalog;

import static java.util.Objects.requireNonNullElse;

import io.parquetfileset.catalog.Metastore.Definition;
import io.parquetfileset.catalog.Metastore.Field;
import io.parquetfileset.catalog.Metastore.Name;
import io.parquetfileset.filter.KeyTest;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.storage.Access;
import io.parquetfileset.storage.Credentials;
import io.parquetfileset.tasks.Workers;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Predicate;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.glue.model.StorageDescriptor;
import software.amazon.awssdk.services.glue.model.TableInput;

/** The AWS Glue Data Catalog. */
public final class GlueMetastore implements Metastore {
    static final String NOT_FOUND = "EntityNotFoundException";
    static final String EXISTS = "AlreadyExistsException";

    private final Credentials.S3 credentials;
    private final @Nullable String catalogId;
    private final GlueCalls calls;

    /** Without a {@code catalogId}, the catalog of the identity's own account. */
    public GlueMetastore(Credentials.S3 credentials, String endpoint, @Nullable String catalogId) {
        this.credentials = credentials;
        this.catalogId = catalogId;
        calls = new GlueCalls(credentials, endpoint);
    }

    @Override
    public String greet() throws IOException {
        calls.call(glue ->
                glue.getDatabases(request -> request.catalogId(catalogId).maxResults(1)));
        return "Glue answers.";
    }

    @Override
    public Access access() {
        return Access.with(credentials);
    }

    @Override
    public @Nullable String locationOf(String database) throws IOException {
        return calls.attempt(
                        glue -> glue.getDatabase(
                                request -> request.catalogId(catalogId).name(database)),
                        NOT_FOUND)
                .map(reply -> requireNonNullElse(reply.database().locationUri(), ""))
                .orElse(null);
    }

    private Optional<software.amazon.awssdk.services.glue.model.Table> fetch(Name name) throws IOException {
        return calls.attempt(
                glue -> glue.getTable(request -> request.catalogId(catalogId)
                                .databaseName(name.database())
                                .name(name.table()))
                        .table(),
                NOT_FOUND);
    }

    @Override
    public @Nullable Definition table(Name name) throws IOException {
        return fetch(name).map(GlueMetastore::definitionOf).orElse(null);
    }

    private static Definition definitionOf(software.amazon.awssdk.services.glue.model.Table table) {
        StorageDescriptor storage = requireNonNullElse(
                table.storageDescriptor(), StorageDescriptor.builder().build());
        return new Definition(
                Definition.locationOf(
                        storage.location(),
                        table.parameters(),
                        storage.serdeInfo() == null ? null : storage.serdeInfo().parameters()),
                String.valueOf(table.tableType()),
                String.valueOf(storage.inputFormat()),
                requireNonNullElse(storage.numberOfBuckets(), 0) > 0
                        && !storage.bucketColumns().isEmpty(),
                fieldsOf(storage.columns()),
                fieldsOf(table.partitionKeys()),
                table.parameters());
    }

    static List<Field> fieldsOf(List<software.amazon.awssdk.services.glue.model.Column> columns) {
        return columns.stream()
                .map(column -> new Field(column.name(), column.type()))
                .toList();
    }

    /** Those that are {@code known} keep their comments and parameters. */
    private static List<software.amazon.awssdk.services.glue.model.Column> columns(
            List<Field> fields, List<software.amazon.awssdk.services.glue.model.Column> known) {
        Map<String, software.amazon.awssdk.services.glue.model.Column> byName = new HashMap<>();
        known.forEach(column -> byName.put(column.name(), column));
        return fields.stream()
                .map(field -> byName.getOrDefault(
                                field.name(),
                                software.amazon.awssdk.services.glue.model.Column.builder()
                                        .build())
                        .copy(column -> column.name(field.name()).type(field.type())))
                .toList();
    }

    @Override
    public void create(Name name, Definition table) throws IOException {
        TableInput input = TableInput.builder()
                .name(name.table())
                .tableType(table.kind())
                .parameters(table.parameters())
                .partitionKeys(columns(table.keys(), List.of()))
                .storageDescriptor(storage -> storage.columns(columns(table.columns(), List.of()))
                        .location(table.location())
                        .inputFormat(table.format())
                        .outputFormat(Definition.OUTPUT_FORMAT)
                        .numberOfBuckets(-1)
                        .serdeInfo(serde -> serde.serializationLibrary(Definition.SERDE)
                                .parameters(Map.of("serialization.format", "1"))))
                .build();
        calls.attempt(
                glue -> glue.createTable(request -> request.catalogId(catalogId)
                        .databaseName(name.database())
                        .tableInput(input)),
                EXISTS);
    }

    @Override
    public void alter(Name name, Definition before, Definition after) throws IOException {
        software.amazon.awssdk.services.glue.model.Table old = fetch(name).orElse(null);
        if (old == null || !definitionOf(old).equals(before)) {
            return;
        }
        StorageDescriptor storage = old.storageDescriptor()
                .copy(own -> own.columns(
                        columns(after.columns(), old.storageDescriptor().columns())));
        // Glue has no cascade. The partitions come first, so that a retry after a crash still finds the table to
        // change.
        boolean cascades = !before.keys().isEmpty() && !before.columns().equals(after.columns());
        if (cascades) {
            partitionsOf(name).cascade(storage);
        }
        // What an update leaves out is erased.
        TableInput input = TableInput.builder()
                .name(old.name())
                .description(old.description())
                .owner(old.owner())
                .retention(old.retention())
                .lastAccessTime(old.lastAccessTime())
                .lastAnalyzedTime(old.lastAnalyzedTime())
                .tableType(old.tableType())
                .partitionKeys(old.partitionKeys())
                .storageDescriptor(storage)
                .parameters(after.parameters())
                .build();
        calls.attempt(
                glue -> glue.updateTable(request -> request.catalogId(catalogId)
                        .databaseName(name.database())
                        .tableInput(input)
                        .versionId(old.versionId())),
                "ConcurrentModificationException");
        // For partitions that were added meanwhile, and for a change that came first.
        if (cascades) {
            partitionsOf(name).cascade(storageOf(name));
        }
    }

    private StorageDescriptor storageOf(Name name) throws IOException {
        return fetch(name)
                .orElseThrow(() -> new IOException("Table [" + name.table() + "] has been dropped"))
                .storageDescriptor();
    }

    @Override
    public List<Partition> search(Table table, List<KeyTest> tests, Predicate<String> wanted) throws IOException {
        Map<String, Partition> found = new TreeMap<>();
        Workers.Action<List<software.amazon.awssdk.services.glue.model.Partition>> keep = page -> page.stream()
                .map(partition -> partitionOf(table, partition))
                .filter(partition -> wanted.test(partition.name()))
                .forEach(partition -> found.put(partition.name(), partition));
        partitionsOf(Name.of(table.name())).search(tests, keep);
        return List.copyOf(found.values());
    }

    private static Partition partitionOf(Table table, software.amazon.awssdk.services.glue.model.Partition partition) {
        StorageDescriptor storage = requireNonNullElse(
                partition.storageDescriptor(), StorageDescriptor.builder().build());
        String name = PartitionNames.of(table, partition.values());
        if (storage.location() == null) {
            throw new FileSetException("Partition [%s] has no location. Give it one, or drop it.".formatted(name));
        }
        return new Partition(
                name,
                storage.location(),
                requireNonNullElse(storage.inputFormat(), Definition.INPUT_FORMAT),
                partition.parameters());
    }

    @Override
    public List<Partition> partitions(Table table, List<String> names) throws IOException {
        Queue<Partition> found = new ConcurrentLinkedQueue<>();
        partitionsOf(Name.of(table.name())).fetch(names, partition -> found.add(partitionOf(table, partition)));
        return List.copyOf(found);
    }

    @Override
    public void add(Table table, Map<String, String> locations) throws IOException {
        Name name = Name.of(table.name());
        StorageDescriptor common = storageOf(name);
        partitionsOf(name).create(locations, common);
        StorageDescriptor now = storageOf(name);
        if (!now.columns().equals(common.columns())) {
            partitionsOf(name).cascade(now);
        }
    }

    @Override
    public void drop(Table table, List<String> names) throws IOException {
        partitionsOf(Name.of(table.name())).drop(names);
    }

    @Override
    public void removeParameter(Table table, List<String> names, String parameter) throws IOException {
        partitionsOf(Name.of(table.name())).removeParameter(names, parameter);
    }

    private GluePartitions partitionsOf(Name name) {
        return new GluePartitions(calls, catalogId, name);
    }

    @Override
    public void close() {
        calls.close();
    }
}
