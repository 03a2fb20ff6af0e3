package io.parquetfileset.catalog;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.parquetfileset.filter.KeyTest;
import io.parquetfileset.pattern.PathText;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.tasks.Workers;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.glue.model.BatchGetPartitionResponse;
import software.amazon.awssdk.services.glue.model.BatchUpdatePartitionRequestEntry;
import software.amazon.awssdk.services.glue.model.GetPartitionsResponse;
import software.amazon.awssdk.services.glue.model.Partition;
import software.amazon.awssdk.services.glue.model.PartitionInput;
import software.amazon.awssdk.services.glue.model.PartitionValueList;
import software.amazon.awssdk.services.glue.model.StorageDescriptor;

/** The partitions of one table in Glue. The sizes of batches are the most that its API takes. */
record GluePartitions(GlueCalls calls, @Nullable String catalogId, Metastore.Name name) {
    private static final int EXPRESSION_LENGTH = 2048;

    /** Gives every partition the columns of its table. */
    void cascade(StorageDescriptor table) throws IOException {
        list(
                null,
                true,
                page -> update(
                        page.stream()
                                .filter(partition -> !GlueMetastore.fieldsOf(
                                                partition.storageDescriptor().columns())
                                        .equals(GlueMetastore.fieldsOf(table.columns())))
                                .toList(),
                        partition -> partition.copy(changed -> changed.storageDescriptor(
                                partition.storageDescriptor().copy(own -> own.columns(table.columns()))))));
    }

    /** Gives at least the partitions that pass the tests, a page at a time, and perhaps some twice. */
    void search(List<KeyTest> tests, Workers.Action<List<Partition>> action) throws IOException {
        if (!list(expression(tests), false, action)) {
            list(null, false, action);
        }
    }

    /** False if Glue refuses the expression, as it does for some names and types of keys, and for null in a number. */
    private boolean list(@Nullable String expression, boolean withColumns, Workers.Action<List<Partition>> action)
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

    private static List<PartitionValueList> keysOf(List<String> names) {
        return names.stream()
                .map(name -> PartitionValueList.builder()
                        .values(PartitionNames.values(name))
                        .build())
                .toList();
    }

    void fetch(List<String> names, Consumer<Partition> action) throws IOException {
        calls.inBatches(keysOf(names), 1000, (glue, keys) -> {
            BatchGetPartitionResponse reply = glue.batchGetPartition(request -> request.catalogId(catalogId)
                    .databaseName(name.database())
                    .tableName(name.table())
                    .partitionsToGet(keys));
            reply.partitions().forEach(action);
            return reply.unprocessedKeys();
        });
    }

    void create(Map<String, String> locations, StorageDescriptor common) throws IOException {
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
                    .filter(error -> GlueCalls.isStillToDo(error.errorDetail(), GlueMetastore.EXISTS))
                    .map(error -> error.partitionValues())
                    .collect(toSet());
            return inputs.stream()
                    .filter(input -> left.contains(input.values()))
                    .toList();
        });
    }

    void drop(List<String> names) throws IOException {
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
                        .filter(error -> GlueCalls.isStillToDo(error.errorDetail(), GlueMetastore.NOT_FOUND))
                        .map(error -> PartitionValueList.builder()
                                .values(error.partitionValues())
                                .build())
                        .toList());
    }

    void removeParameter(List<String> names, String parameter) throws IOException {
        Queue<Partition> found = new ConcurrentLinkedQueue<>();
        fetch(names, found::add);
        update(List.copyOf(found), partition -> {
            Map<String, String> parameters = new HashMap<>(partition.parameters());
            parameters.remove(parameter);
            return partition.copy(changed -> changed.parameters(parameters));
        });
    }

    private void update(List<Partition> partitions, UnaryOperator<Partition> change) throws IOException {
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
                    .filter(error -> GlueCalls.isStillToDo(error.errorDetail(), GlueMetastore.NOT_FOUND))
                    .map(error -> error.partitionValueList())
                    .collect(toSet());
            return entries.stream()
                    .filter(entry -> left.contains(entry.partitionValueList()))
                    .toList();
        });
    }
}
