package io.parquetfileset.write;

import io.parquetfileset.parquet.FooterReader;
import io.parquetfileset.parquet.NotParquetException;
import io.parquetfileset.parquet.ParquetInput;
import io.parquetfileset.parquet.ReadOptions;
import io.parquetfileset.pattern.FileNames;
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
import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.tasks.Workers;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The partitions that a commit has rows for, numbered in order of first sight, and what they already hold. */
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

    interface Rejection {
        void reject(int row, UnfitException reason) throws IOException;
    }

    private final PathRenderer renderer;
    private final Storage storage;
    private final WriteSettings settings;
    private final FooterReader footers;
    private final ByteSink key = new ByteSink(64);
    private DistinctValues keys = new DistinctValues(new Bytes(16, 256), 16);
    private int[] partitionOfKey = new int[16];
    private final Map<PathRenderer.Place, Integer> numbers = new HashMap<>();
    private final List<PathRenderer.Place> places = new ArrayList<>();
    private final Map<Integer, List<Entry>> existing = new ConcurrentHashMap<>();
    private final int onlyColumn;

    /** Where that column comes with a dictionary: the partition of null and of each entry, plus one, once it is known. */
    private int[] partitionOfEntry = new int[0];

    private @Nullable Values dictionary;
    private int inspected;

    Partitions(PathRenderer renderer, Storage storage, WriteSettings settings) {
        this.renderer = renderer;
        this.storage = storage;
        this.settings = settings;
        footers = new FooterReader(
                ReadOptions.DEFAULT, false, settings.resources().memory());
        onlyColumn = renderer.onlyColumn();
    }

    PathRenderer.Place place(int partition) {
        return places.get(partition);
    }

    /** The partition's files from other loads. Always empty when appending. */
    List<Entry> existing(int partition) {
        return existing.getOrDefault(partition, List.of());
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
        if (settings.mode() != WriteSettings.Mode.APPEND) {
            applyMode(assigned);
        }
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

    private void applyMode(int[] assigned) throws IOException {
        Workers.forEach(
                IntStream.range(inspected, places.size()).boxed().toList(),
                storage.parallelism(settings.resources().threads()),
                this::inspect);
        inspected = places.size();
        for (int row = 0; row < assigned.length && settings.mode() != WriteSettings.Mode.OVERWRITE; row++) {
            if (existing.containsKey(assigned[row])) {
                if (settings.mode() == WriteSettings.Mode.FAIL) {
                    throw new FileSetException(
                            "Partition [%s] already has [%s], which is not from load [%s]. Remove it, or choose another Write Mode."
                                    .formatted(
                                            storage.describe(
                                                    place(assigned[row]).folder()),
                                            existing(assigned[row]).getFirst().name(),
                                            settings.load()));
                }
                assigned[row] = NONE;
            }
        }
    }

    private void inspect(int partition) throws IOException {
        settings.resources().stop().check();
        PathRenderer.Place place = place(partition);
        List<Entry> others = new ArrayList<>();
        for (Entry file : storage.listIfPresent(place.folder())) {
            // Where the file's name holds a column, the folder is shared and the name is the partition.
            boolean belongs = !settings.template().fileHoldsColumn()
                    || FileNames.withoutSuffix(file.name()).equals(place.file());
            if (belongs && !file.folder() && !FileNames.hidden(file.name()) && isFromAnotherLoad(file)) {
                others.add(file);
            }
        }
        if (!others.isEmpty()) {
            existing.put(partition, others);
        }
    }

    /** A file that is plainly something else, such as a note, is no part of the partition. */
    private boolean isFromAnotherLoad(Entry file) throws IOException {
        try (ParquetInput input = new ParquetInput(storage, file, new LongAdder())) {
            return !Objects.equals(footers.read(input).writerEntries().load(), settings.load());
        } catch (NoSuchFileException deletedMeanwhile) {
            return false;
        } catch (NotParquetException e) {
            return file.name().endsWith(".parquet");
        } catch (FileSetException damaged) {
            return true;
        }
    }
}
