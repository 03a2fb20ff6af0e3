package io.parquetfileset.table;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.parquetfileset.parquet.Footer;
import io.parquetfileset.parquet.FooterReader;
import io.parquetfileset.parquet.NotParquetException;
import io.parquetfileset.parquet.ParquetInput;
import io.parquetfileset.parquet.ReadOptions;
import io.parquetfileset.pattern.FileNames;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.tasks.Resources;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** Finds out what a partition holds, as one load sees it. Thread-safe. */
public final class PartitionContents {
    static final String SUCCESS_MARKER = "_SUCCESS";

    /** {@code name} is empty unless files are named by a column; then the folder is shared and the name is the partition. */
    public record Partition(String folder, String name) {}

    /**
     * What a load finds in one partition.
     *
     * @param begun whether the load has files there, so that it has dealt with the older ones
     * @param laterLoad one that began later and has written there
     * @param others the files that are not the load's, unless it has begun there
     * @param hiddenNames the names in the folder that are not data
     */
    public record State(boolean begun, @Nullable String laterLoad, List<OldFile> others, Set<String> hiddenNames) {
        private static final State BEGUN = new State(true, null, List.of(), Set.of());
    }

    /** {@code rows} is negative for a file that is no part of the partition. */
    private record Origin(@Nullable String load, long began, long rows) {}

    interface OtherBeginnings {
        boolean include(String partition, long time) throws IOException;
    }

    private final Storage storage;
    private final OtherBeginnings otherBeginnings;
    private final String load;

    /** A file of the load in each partition where one has been seen, so that no part but the first lists it. */
    private final Map<Partition, String> ownFiles = new ConcurrentHashMap<>();

    private final Cache<Entry, Origin> origins =
            Caffeine.newBuilder().maximumSize(20_000).executor(Runnable::run).build();
    private final long began;

    PartitionContents(Storage storage, String load, long began, OtherBeginnings otherBeginnings) {
        this.storage = storage;
        this.otherBeginnings = otherBeginnings;
        this.load = load;
        this.began = began;
    }

    long began() {
        return began;
    }

    public State of(Partition partition, Resources resources) throws IOException {
        resources.stop().check();
        if (ownFiles.get(partition) instanceof String own && storage.has(own, false)) {
            return State.BEGUN;
        }
        FooterReader footers = new FooterReader(ReadOptions.DEFAULT, false, resources.memory());
        List<OldFile> others = new ArrayList<>();
        Set<String> hidden = new HashSet<>();
        String later = null;
        for (Entry file : storage.listIfPresent(partition.folder())) {
            if (FileNames.hidden(file.name())) {
                hidden.add(file.name());
            } else if (!file.folder()
                    && (partition.name().isEmpty()
                            || FileNames.withoutSuffix(file.name()).equals(partition.name()))) {
                Origin origin = origins.getIfPresent(file) instanceof Origin known ? known : read(file, footers);
                origins.put(file, origin);
                // Version 1 did not record when a load began.
                if (load.equals(origin.load())
                        && (origin.began() == began
                                || origin.began() == 0
                                || otherBeginnings.include(partition.folder(), origin.began()))) {
                    if (FileNames.isUnique(file.name())) {
                        ownFiles.put(partition, file.path());
                    }
                    return State.BEGUN;
                }
                later = origin.began() > began ? origin.load() : later;
                if (origin.rows() >= 0) {
                    others.add(new OldFile(file, origin.rows()));
                }
            }
        }
        return new State(false, later, others, hidden);
    }

    /** A file that is plainly something else, such as a note, is no part of the partition. */
    private Origin read(Entry file, FooterReader footers) throws IOException {
        try (ParquetInput input = new ParquetInput(new KeptFiles(storage), file, new LongAdder())) {
            Footer footer = footers.read(input);
            return new Origin(
                    footer.writerEntries().load(), footer.writerEntries().loadBegan(), footer.rows());
        } catch (NoSuchFileException deletedMeanwhile) {
            return new Origin(null, 0, -1);
        } catch (NotParquetException e) {
            return new Origin(null, 0, file.name().endsWith(".parquet") ? 0 : -1);
        } catch (FileSetException damaged) {
            return new Origin(null, 0, 0);
        }
    }
}
