package io.parquetfileset.table;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toCollection;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.parquetfileset.schema.Json;
import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.Storage;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The steps of one load, from all nodes in one order: which parts are staged, and which of those are published. A
 * stored format: see docs/stored-formats.md. For one thread at a time.
 */
final class LoadLog {
    static final Duration KEEP = Duration.ofDays(30);
    private static final int VERSION = 1;
    private static final int NAMES_SHOWN = 20;

    /**
     * The first step has only the load's identifier and size. Each other one stages parts, or says of earlier steps that
     * they are published, or void.
     *
     * @param size 0 where it is not known
     * @param partitions for each file, the name that tells its partition from others in its folder, or empty text
     */
    @JsonInclude(JsonInclude.Include.NON_EMPTY)
    record Step(
            int version,
            String id,
            long time,
            @Nullable String load,
            int size,
            Map<String, Load.Receipt> parts,
            List<NewFile> files,
            List<String> partitions,
            List<Long> published,
            List<Long> voided) {
        Step {
            parts = requireNonNullElse(parts, Map.of());
            files = requireNonNullElse(files, List.of());
            partitions = requireNonNullElse(partitions, List.of());
            published = requireNonNullElse(published, List.of());
            voided = requireNonNullElse(voided, List.of());
        }

        static Step beginning(String load, long time, int size) {
            return new Step(
                    VERSION,
                    Bookkeeping.newId(),
                    time,
                    load,
                    size,
                    Map.of(),
                    List.of(),
                    List.of(),
                    List.of(),
                    List.of());
        }

        static Step staging(
                long time, int size, Map<String, Load.Receipt> parts, List<NewFile> files, List<String> partitions) {
            return new Step(
                    VERSION, Bookkeeping.newId(), time, null, size, parts, files, partitions, List.of(), List.of());
        }

        static Step settling(long time, List<Long> published, List<Long> voided) {
            return new Step(
                    VERSION, Bookkeeping.newId(), time, null, 0, Map.of(), List.of(), List.of(), published, voided);
        }
    }

    private final Storage directory;
    private final String name;
    private final NumberedLog log;

    /** The steps that staged parts, and are not void. */
    private final NavigableMap<Long, Step> staging = new TreeMap<>();

    private final Map<String, Long> stepOfPart = new HashMap<>();
    private final NavigableSet<Long> unpublished = new TreeSet<>();
    private @Nullable Step first;
    private long last;
    private long lastTime;
    private int size;

    LoadLog(Storage directory, String name) {
        this.directory = directory;
        this.name = name;
        log = logOf(directory, "", name);
    }

    private static NumberedLog logOf(Storage storage, String directory, String name) {
        return new NumberedLog(
                storage,
                Entry.join(directory, Bookkeeping.LOADS + "/" + name),
                Entry.join(directory, Bookkeeping.STAGING));
    }

    /** For whoever finishes the commit. Saying it twice does no harm. */
    static void notePublished(Storage root, LogEntry.LoadSteps load, long time) throws IOException {
        NumberedLog log = logOf(root, load.directory(), load.name());
        String step = Json.write(Step.settling(time, load.steps(), List.of()));
        long last = log.last();
        while (last > 0 && !log.claim(last + 1, step)) {
            last = log.lastFrom(last + 1);
        }
    }

    /** The staged files of the loads that lack a part, each with its load's identifier. */
    static Map<NewFile, String> waitingFiles(Storage directory) throws IOException {
        Map<NewFile, String> files = new HashMap<>();
        try {
            for (String name : directory.names(Bookkeeping.WAITING)) {
                LoadLog log = new LoadLog(directory, name);
                log.refresh();
                log.unpublished.forEach(number -> log.step(number)
                        .files()
                        .forEach(file -> files.put(
                                file, String.valueOf(requireNonNull(log.first).load()))));
            }
        } catch (AccessDeniedException ignored) {
            // Credentials are often limited to one prefix.
        }
        return files;
    }

    String name() {
        return name;
    }

    /** Reads the steps that are new. A log that has been deleted, or begun again, is read from its start. */
    void refresh() throws IOException {
        if (first != null && !(read(1) instanceof Step now && now.id().equals(first.id()))) {
            first = null;
            last = 0;
            size = 0;
            staging.clear();
            stepOfPart.clear();
            unpublished.clear();
        }
        while (read(last + 1) instanceof Step step) {
            take(step);
        }
    }

    private @Nullable Step read(long number) throws IOException {
        String what = "The load's step [" + directory.describe(log.path(number)) + "]";
        Step step = log.read(number) instanceof String json ? Json.read(json, Step.class, VERSION, what) : null;
        Bookkeeping.requireInside(
                step == null ? Stream.empty() : step.files().stream().flatMap(NewFile::paths), what);
        return step;
    }

    private void take(Step step) {
        last++;
        first = first != null ? first : step;
        lastTime = step.time();
        size = step.size() > 0 ? step.size() : size;
        if (!step.parts().isEmpty()) {
            staging.put(last, step);
            unpublished.add(last);
            step.parts().keySet().forEach(part -> stepOfPart.put(part, last));
        }
        step.published().forEach(unpublished::remove);
        for (long number : step.voided()) {
            unpublished.remove(number);
            if (staging.remove(number) instanceof Step voided) {
                voided.parts().keySet().forEach(stepOfPart::remove);
            }
        }
    }

    /** Adds the step, unless others have come since the last {@link #refresh}; then it takes those in. */
    boolean add(Step step) throws IOException {
        boolean added = log.claim(last + 1, Json.write(step));
        if (added) {
            take(step);
        } else {
            refresh();
        }
        return added;
    }

    /** Sees to it that the load has begun, and returns when it did. */
    long begin(String identifier, int partsInAll, long now) throws IOException {
        refresh();
        if (first == null) {
            Expiry.ofLoad(directory, name, now + KEEP.toMillis());
            add(Step.beginning(identifier, now, partsInAll));
        }
        return requireNonNull(first).time();
    }

    boolean beganAt(long time) throws IOException {
        return read(1) instanceof Step step && step.time() == time;
    }

    /** The number of parts, or 0 while no part has said it. */
    int size() {
        return size;
    }

    int partCount() {
        return stepOfPart.size();
    }

    /** Null for a part that has not come. */
    @Nullable
    Long stepOf(String part) {
        return stepOfPart.get(part);
    }

    Step step(long number) {
        return requireNonNull(staging.get(number));
    }

    List<Long> steps() {
        return List.copyOf(staging.keySet());
    }

    NavigableSet<Long> unpublished() {
        return Collections.unmodifiableNavigableSet(unpublished);
    }

    private String waitingMark() {
        return Bookkeeping.WAITING + "/" + name;
    }

    void setWaiting(boolean waiting) throws IOException {
        if (!waiting) {
            directory.delete(waitingMark());
        } else if (!directory.has(waitingMark(), false)) {
            directory.writeText(waitingMark(), "");
        }
    }

    /** Returns whether the load still waits. It is overdue if it began before {@code deadline}. */
    boolean reportIfOverdue(long deadline, Consumer<String> errors) throws IOException {
        refresh();
        if (first == null || (size > 0 && partCount() >= size && unpublished.isEmpty())) {
            setWaiting(false);
            return false;
        }
        if (first.time() <= deadline) {
            errors.accept(
                    "Load [%s] to [%s] began at %s and is not whole, so its partitions keep their old rows. %s Send what is missing, or delete [%s] to give it up."
                            .formatted(
                                    first.load(),
                                    directory.describe(""),
                                    Instant.ofEpochMilli(first.time()),
                                    missing(),
                                    directory.describe(waitingMark())));
        }
        return true;
    }

    private String missing() {
        String count = size == 0
                ? "It has %d parts, but not the last, which has fragment.count.".formatted(partCount())
                : "It has %d of its %d parts.".formatted(partCount(), size);
        Set<String> have = staging.values().stream()
                .flatMap(step -> step.parts().values().stream())
                .map(Load.Receipt::label)
                .collect(toCollection(TreeSet::new));
        if (size == 0 || have.isEmpty() || !have.stream().allMatch(label -> label.matches("\\d+"))) {
            return have.isEmpty()
                    ? count
                    : count + " These have come: "
                            + have.stream().limit(NAMES_SHOWN).toList() + ".";
        }
        // Some of NiFi's processors count from 0, and others from 1.
        Stream<String> outer = have.contains("0") || have.contains(Integer.toString(size))
                ? Stream.empty()
                : Stream.of("0 or " + size);
        return count + " Missing by fragment.index: "
                + Stream.concat(
                                outer,
                                IntStream.range(1, size)
                                        .mapToObj(Integer::toString)
                                        .filter(index -> !have.contains(index)))
                        .limit(NAMES_SHOWN)
                        .toList()
                + ".";
    }

    /** Forgets the load, unless it has taken a step within the time for which loads are kept. */
    void expire(long now) throws IOException {
        refresh();
        if (lastTime + KEEP.toMillis() > now) {
            Expiry.ofLoad(directory, name, lastTime + KEEP.toMillis());
        } else {
            setWaiting(false);
            log.delete();
        }
    }
}
