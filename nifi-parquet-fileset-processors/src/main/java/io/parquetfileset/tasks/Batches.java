package io.parquetfileset.tasks;

import java.util.List;
import java.util.stream.IntStream;

/** Cuts a list to the size that one request can take. */
public final class Batches {
    private Batches() {}

    public static <T> List<List<T>> of(List<T> items, int size) {
        return IntStream.range(0, Math.ceilDiv(items.size(), size))
                .mapToObj(i -> items.subList(i * size, Math.min(items.size(), (i + 1) * size)))
                .toList();
    }
}
