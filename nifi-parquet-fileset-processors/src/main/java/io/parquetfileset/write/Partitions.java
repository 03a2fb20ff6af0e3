package io.parquetfileset.write;

import io.parquetfileset.pattern.PathRenderer;
import io.parquetfileset.rows.Batch;
import io.parquetfileset.rows.ByteSink;
import io.parquetfileset.rows.Bytes;
import io.parquetfileset.rows.DistinctValues;
import io.parquetfileset.rows.UnfitException;
import io.parquetfileset.rows.Values;
import io.parquetfileset.rows.Vector;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.sort.RowBuffer;
import io.parquetfileset.table.PartitionContents;
import io.parquetfileset.tasks.Workers;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The partitions that a commit has rows for, numbered in order of first sight. */
final class Partitions {
    static final int LIMIT = 200_000;
    static final int NONE = RowBuffer.NO_PARTITION;

    /** The input has more partitions than one commit can hold. */
    static final class TooMany extends FileSetException {
        private static final long serialVersionUID = 1L;

        TooMany(List<String> columns) {
            super(String.format(
                    Locale.ROOT,
                    "Partitioning by %s makes more than the limit of %,d partitions. Choose a column with fewer values, or a bucket such as {%s:bucket(64)}.",
                    columns,
                    LIMIT,
                    columns.getLast()));
        }
    }

    interface Admission {
        /** False if the partition's rows are left out. A {@link FileSetException} fails each input that has some. */
        boolean admits(PartitionContents.Partition partition) throws IOException;
    }

    interface Rejection {
        void reject(int row, UnfitException reason) throws IOException;
    }

    private final PathRenderer renderer;
    private final Admission admission;
    private final int parallelism;
    private final boolean namedByColumn;
    private final ByteSink key = new ByteSink(64);
    private DistinctValues keys = new DistinctValues(new Bytes(16, 256), 16);
    private int[] partitionOfKey = new int[16];
    private final Map<PathRenderer.Place, Integer> numbers = new HashMap<>();
    private final List<PathRenderer.Place> places = new ArrayList<>();

    /** The partitions that take no rows, each with the fault if that is one. */
    private final Map<Integer, Optional<FileSetException>> closed = new ConcurrentHashMap<>();

    private final int onlyColumn;

    /** Where that column comes with a dictionary: the partition of null and of each entry, plus one, once it is known. */
    private int[] partitionOfEntry = new int[0];

    private @Nullable Values dictionary;
    private int inspected;

    Partitions(PathRenderer renderer, Admission admission, int parallelism, boolean namedByColumn) {
        this.renderer = renderer;
        this.admission = admission;
        this.parallelism = parallelism;
        this.namedByColumn = namedByColumn;
        onlyColumn = renderer.onlyColumn();
    }

    PathRenderer.Place place(int partition) {
        return places.get(partition);
    }

    PartitionContents.Partition partition(int number) {
        return new PartitionContents.Partition(
                place(number).folder(), namedByColumn ? place(number).file() : "");
    }

    /** The partition of each row. */
    int[] assign(Batch batch, Rejection rejection) throws IOException {
        int[] assigned = new int[batch.size()];
        // Many keys can share a place, as days share a month, so the keys are only a cache.
        if (keys.values().count() > 2 * LIMIT) {
            keys = new DistinctValues(new Bytes(16, 256), 16);
        }
        Vector entries =
                onlyColumn >= 0 && batch.column(onlyColumn).values().shared() ? batch.column(onlyColumn) : null;
        if (entries != null && entries.values() != dictionary) {
            dictionary = entries.values();
            partitionOfEntry = new int[dictionary.count() + 1];
        }
        for (int row = 0; row < assigned.length; row++) {
            try {
                assigned[row] =
                        entries == null ? partition(batch, row) : partition(batch, row, entries.position(row) + 1);
            } catch (UnfitException e) {
                assigned[row] = NONE;
                rejection.reject(row, e);
            }
        }
        admit(assigned);
        return assigned;
    }

    private int partition(Batch batch, int row, int entry) {
        if (partitionOfEntry[entry] == 0) {
            partitionOfEntry[entry] = partition(batch, row) + 1;
        }
        return partitionOfEntry[entry] - 1;
    }

    private int partition(Batch batch, int row) {
        key.resize(0);
        renderer.key(batch, row, key);
        int known = keys.values().count();
        int number = keys.number(key.array(), 0, key.size());
        if (number == known) {
            if (number == partitionOfKey.length) {
                partitionOfKey = Arrays.copyOf(partitionOfKey, 2 * number);
            }
            partitionOfKey[number] = NONE;
        }
        if (partitionOfKey[number] == NONE) {
            partitionOfKey[number] = numbers.computeIfAbsent(renderer.place(batch, row), place -> {
                if (places.size() == LIMIT) {
                    throw new TooMany(renderer.columns());
                }
                places.add(place);
                return places.size() - 1;
            });
        }
        return partitionOfKey[number];
    }

    private void admit(int[] assigned) throws IOException {
        int fresh = places.size() - inspected;
        Workers.forEach(
                IntStream.range(inspected, places.size()).boxed().toList(),
                Math.min(parallelism, 1 + fresh / 4),
                number -> {
                    try {
                        if (!admission.admits(partition(number))) {
                            closed.put(number, Optional.empty());
                        }
                    } catch (FileSetException e) {
                        closed.put(number, Optional.of(e));
                    }
                });
        inspected = places.size();
        for (int row = 0; row < assigned.length && !closed.isEmpty(); row++) {
            if (closed.get(assigned[row]) instanceof Optional<FileSetException> fault) {
                if (fault.isPresent()) {
                    throw fault.get();
                }
                assigned[row] = NONE;
            }
        }
    }
}
