package io.parquetfileset.catalog;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.parquetfileset.catalog.Metastore.Definition;
import io.parquetfileset.catalog.Metastore.Field;
import io.parquetfileset.catalog.Metastore.Name;
import io.parquetfileset.filter.KeyTest;
import io.parquetfileset.pattern.PathText;
import io.parquetfileset.schema.ColumnType;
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
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.glue.model.BatchGetPartitionResponse;
import software.amazon.awssdk.services.glue.model.BatchUpdatePartitionRequestEntry;
import software.amazon.awssdk.services.glue.model.GetPartitionsResponse;
import software.amazon.awssdk.services.glue.model.PartitionInput;
import software.amazon.awssdk.services.glue.model.PartitionValueList;
import software.amazon.awssdk.services.glue.model.StorageDescriptor;
import software.amazon.awssdk.services.glue.model.TableInput;

/** The AWS Glue Data Catalog. The sizes of batches are the most that its API takes. */
public final class GlueMetastore implements Metastore {
    private static final String NOT_FOUND = "EntityNotFoundException";
    private static final String EXISTS = "AlreadyExistsException";
    private static final int EXPRESSION_LENGTH = 2048;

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

    private static List<Field> fieldsOf(List<software.amazon.awssdk.services.glue.model.Column> columns) {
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
            cascade(name, storage);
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
            cascade(name, storageOf(name));
        }
    }

    private void cascade(Name name, StorageDescriptor table) throws IOException {
        list(
                name,
                null,
                true,
                page -> update(
                        name,
                        page.stream()
                                .filter(partition -> !fieldsOf(
                                                partition.storageDescriptor().columns())
                                        .equals(fieldsOf(table.columns())))
                                .toList(),
                        partition -> partition.copy(changed -> changed.storageDescriptor(
                                partition.storageDescriptor().copy(own -> own.columns(table.columns()))))));
    }

    private StorageDescriptor storageOf(Name name) throws IOException {
        return fetch(name)
                .orElseThrow(() -> new IOException("Table [" + name.table() + "] has been dropped"))
                .storageDescriptor();
    }

    /** False if Glue refuses the expression, as it does for some names and types of keys, and for null in a number. */
    private boolean list(
            Name name,
            @Nullable String expression,
            boolean withColumns,
            Workers.Action<List<software.amazon.awssdk.services.glue.model.Partition>> action)
            throws IOException {
        String[] expected = expression == null ? new String[0] : new String[] {"InvalidInputException"};
        String token = null;
        do {
            String from = token;
            GetPartitionsResponse page = calls.attempt(
                            glue -> glue.getPartitions(request -> request.catalogId(catalogId)
                                    .databaseName(name.database())
                                    .tableName(name.table())
                                    .expression(expression)
                                    .excludeColumnSchema(!withColumns)
                                    .maxResults(1000)
                                    .nextToken(from)),
                            expected)
                    .orElse(null);
            if (page == null) {
                return false;
            }
            action.run(page.partitions());
            token = page.nextToken();
        } while (token != null && !token.isEmpty());
        return true;
    }

    @Override
    public List<Partition> search(Table table, List<KeyTest> tests, Predicate<String> wanted) throws IOException {
        Map<String, Partition> found = new TreeMap<>();
        Workers.Action<List<software.amazon.awssdk.services.glue.model.Partition>> keep = page -> page.stream()
                .map(partition -> partitionOf(table, partition))
                .filter(partition -> wanted.test(partition.name()))
                .forEach(partition -> found.put(partition.name(), partition));
        if (!list(Name.of(table.name()), expression(tests), false, keep)) {
            list(Name.of(table.name()), null, false, keep);
        }
        return List.copyOf(found.values());
    }

    private static @Nullable String expression(List<KeyTest> tests) {
        String all = "";
        for (KeyTest test : tests) {
            String key = test.key().name();
            String quote = test.key().type() instanceof ColumnType.IntType ? "" : "'";
            String values =
                    test.values().stream().map(value -> quote + value + quote).collect(joining(", "));
            String part = test.operator().equals("IN")
                    ? (test.values().size() == 1 ? "%s = %s" : "%s IN (%s)").formatted(key, values)
                    : key + " " + test.operator() + " " + values;
            if (test.operator().startsWith("<") && test.key().type() instanceof ColumnType.TextType) {
                part = "(%s OR %s = '%s')".formatted(part, key, PathText.EMPTY);
            }
            String longer = all.isEmpty() ? part : all + " AND " + part;
            all = key.matches("[a-z]\\w*") && longer.length() <= EXPRESSION_LENGTH ? longer : all;
        }
        return all.isEmpty() ? null : all;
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

    private static List<PartitionValueList> keysOf(List<String> names) {
        return names.stream()
                .map(name -> PartitionValueList.builder()
                        .values(PartitionNames.values(name))
                        .build())
                .toList();
    }

    private void fetch(
            Table table, List<String> names, Consumer<software.amazon.awssdk.services.glue.model.Partition> action)
            throws IOException {
        Name name = Name.of(table.name());
        calls.inBatches(keysOf(names), 1000, (glue, keys) -> {
            BatchGetPartitionResponse reply = glue.batchGetPartition(request -> request.catalogId(catalogId)
                    .databaseName(name.database())
                    .tableName(name.table())
                    .partitionsToGet(keys));
            reply.partitions().forEach(action);
            return reply.unprocessedKeys();
        });
    }

    @Override
    public List<Partition> partitions(Table table, List<String> names) throws IOException {
        Queue<Partition> found = new ConcurrentLinkedQueue<>();
        fetch(table, names, partition -> found.add(partitionOf(table, partition)));
        return List.copyOf(found);
    }

    @Override
    public void add(Table table, Map<String, String> locations) throws IOException {
        Name name = Name.of(table.name());
        StorageDescriptor common = storageOf(name);
        List<PartitionInput> all = locations.entrySet().stream()
                .map(each -> PartitionInput.builder()
                        .values(PartitionNames.values(each.getKey()))
                        .storageDescriptor(common.copy(own -> own.location(each.getValue())))
                        .build())
                .toList();
        calls.inBatches(all, 100, (glue, inputs) -> {
            Set<List<String>> left = glue
                    .batchCreatePartition(request -> request.catalogId(catalogId)
                            .databaseName(name.database())
                            .tableName(name.table())
                            .partitionInputList(inputs))
                    .errors()
                    .stream()
                    .filter(error -> GlueCalls.isStillToDo(error.errorDetail(), EXISTS))
                    .map(error -> error.partitionValues())
                    .collect(toSet());
            return inputs.stream()
                    .filter(input -> left.contains(input.values()))
                    .toList();
        });
        StorageDescriptor now = storageOf(name);
        if (!now.columns().equals(common.columns())) {
            cascade(name, now);
        }
    }

    @Override
    public void drop(Table table, List<String> names) throws IOException {
        Name name = Name.of(table.name());
        calls.inBatches(
                keysOf(names),
                25,
                (glue, keys) -> glue
                        .batchDeletePartition(request -> request.catalogId(catalogId)
                                .databaseName(name.database())
                                .tableName(name.table())
                                .partitionsToDelete(keys))
                        .errors()
                        .stream()
                        .filter(error -> GlueCalls.isStillToDo(error.errorDetail(), NOT_FOUND))
                        .map(error -> PartitionValueList.builder()
                                .values(error.partitionValues())
                                .build())
                        .toList());
    }

    @Override
    public void removeParameter(Table table, List<String> names, String parameter) throws IOException {
        Queue<software.amazon.awssdk.services.glue.model.Partition> found = new ConcurrentLinkedQueue<>();
        fetch(table, names, found::add);
        update(Name.of(table.name()), List.copyOf(found), partition -> {
            Map<String, String> parameters = new HashMap<>(partition.parameters());
            parameters.remove(parameter);
            return partition.copy(changed -> changed.parameters(parameters));
        });
    }

    private void update(
            Name name,
            List<software.amazon.awssdk.services.glue.model.Partition> partitions,
            UnaryOperator<software.amazon.awssdk.services.glue.model.Partition> change)
            throws IOException {
        List<BatchUpdatePartitionRequestEntry> all = partitions.stream()
                .map(change)
                .map(partition -> BatchUpdatePartitionRequestEntry.builder()
                        .partitionValueList(partition.values())
                        .partitionInput(input -> input.values(partition.values())
                                .storageDescriptor(partition.storageDescriptor())
                                .parameters(partition.parameters())
                                .lastAccessTime(partition.lastAccessTime())
                                .lastAnalyzedTime(partition.lastAnalyzedTime()))
                        .build())
                .toList();
        calls.inBatches(all, 100, (glue, entries) -> {
            Set<List<String>> left = glue
                    .batchUpdatePartition(request -> request.catalogId(catalogId)
                            .databaseName(name.database())
                            .tableName(name.table())
                            .entries(entries))
                    .errors()
                    .stream()
                    .filter(error -> GlueCalls.isStillToDo(error.errorDetail(), NOT_FOUND))
                    .map(error -> error.partitionValueList())
                    .collect(toSet());
            return entries.stream()
                    .filter(entry -> left.contains(entry.partitionValueList()))
                    .toList();
        });
    }

    @Override
    public void close() {
        calls.close();
    }
}
