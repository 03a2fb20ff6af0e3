package io.parquetfileset.catalog;

import static java.util.stream.Collectors.joining;

import io.parquetfileset.pattern.PathFacts;
import io.parquetfileset.pattern.PathPattern;
import io.parquetfileset.pattern.PathText;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Hive's names for partitions. The marks for null and empty text stand in a metastore as they do in a folder's name. */
final class PartitionNames {
    private PartitionNames() {}

    static String of(Table table, List<String> values) {
        return IntStream.range(0, values.size())
                .mapToObj(i -> PathText.escape(table.partitionColumns().get(i)) + "=" + PathText.escape(values.get(i)))
                .collect(joining("/"));
    }

    static List<String> values(String name) {
        return Arrays.stream(name.split("/", -1))
                .map(level -> PathText.unescape(level.substring(level.indexOf('=') + 1)))
                .toList();
    }

    static PathFacts facts(String name) {
        return PathPattern.factsOf(name + "/", PathFacts.NONE);
    }
}
