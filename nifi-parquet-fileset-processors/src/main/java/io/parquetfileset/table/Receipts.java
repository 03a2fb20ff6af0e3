package io.parquetfileset.table;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.parquetfileset.schema.Json;
import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.tasks.Workers;
import java.io.IOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The appends whose success NiFi has recorded, for as long as it could forget that in a power cut. That time passes only while
 * NiFi runs, so another process's receipts are as old as they were when it made its last. Manifests are put
 * together in bundles, so that neither their space nor the time to find one grows with the commits. For one thread at
 * a time.
 */
final class Receipts {
    /** Outlasts the time for which NiFi may hold a committed session in memory alone. */
    private static final Duration KEEP = Duration.ofMinutes(10);

    /** Of a writer that commits without pause, only so many bundles are kept beyond a minute. */
    private static final int KEPT_BUNDLES = 32;

    private static final Duration KEEP_AT_LEAST = Duration.ofMinutes(1);
    /** For a node that is down. */
    private static final Duration KEEP_AT_MOST = Duration.ofDays(30);

    private static final String THIS_PROCESS = "by" + Bookkeeping.newId();
    private static final Pattern NAME = Pattern.compile("(\\d{1,18})-(?:(by\\p{XDigit}+)-)?.*");
    private static final int IN_A_BUNDLE = 128;
    private static final int BUNDLE_CHARACTERS = 1 << 20;
    private static final String KEYS = ".keys";
    private static final String BUNDLE = ".bundle";

    private final Storage storage;
    private final InstantSource clock;

    /** For each manifest and bundle, the sorted hashes of its inputs' keys. */
    private final Map<String, long[]> index = new HashMap<>();

    /** This writer's own manifests that are not in a bundle yet, with their texts. */
    private final Map<String, String> loose = new LinkedHashMap<>();

    private int looseCharacters;

    Receipts(Storage storage, InstantSource clock) {
        this.storage = storage;
        this.clock = clock;
    }

    private static long[] hashes(Collection<String> keys) {
        return keys.stream().mapToLong(Hashes::of).sorted().toArray();
    }

    private static long timeOf(String name) {
        Matcher parts = NAME.matcher(name);
        return parts.matches() ? Long.parseLong(parts.group(1)) : Long.MAX_VALUE;
    }

    /** Empty in version 1. */
    private static String processOf(String name) {
        Matcher parts = NAME.matcher(name);
        return parts.matches() ? requireNonNullElse(parts.group(2), "") : "";
    }

    private String newPath(String name) {
        return Bookkeeping.DONE + "/" + clock.millis() + "-" + THIS_PROCESS + "-" + name;
    }

    /** Takes in what other writers, and this one before a restart, have stored. */
    void refresh() throws IOException {
        long oldest = clock.millis() - KEEP_AT_MOST.toMillis();
        AtomicBoolean bundledMeanwhile = new AtomicBoolean(true);
        while (bundledMeanwhile.getAndSet(false)) {
            Map<String, long[]> found = new ConcurrentHashMap<>();
            List<String> paths = storage.names(Bookkeeping.DONE).stream()
                    .filter(name -> timeOf(name) >= oldest && (name.endsWith(KEYS) || name.endsWith(".json")))
                    .map(name -> Bookkeeping.DONE + "/" + name)
                    .filter(path -> !index.containsKey(path))
                    .toList();
            Workers.forEach(paths, storage.parallelism(1), path -> {
                if (!(read(path) instanceof String text)) {
                    bundledMeanwhile.set(true);
                } else if (!path.endsWith(KEYS)) {
                    found.put(
                            path,
                            hashes(Manifest.parse(text, storage.describe(path))
                                    .inputs()
                                    .keySet()));
                } else {
                    found.put(path, Hashes.fromText(text));
                }
            });
            index.putAll(found);
        }
    }

    private @Nullable String read(String path) throws IOException {
        return storage.stat(path) instanceof Entry file ? storage.readText(file) : null;
    }

    /** The manifests that have any of these inputs, which are as for {@link Ledger#recover}. Old ones hold back only retries. */
    List<Manifest> holding(Map<String, Boolean> inputs) throws IOException {
        long[] wanted = hashes(inputs.keySet());
        List<Manifest> found = new ArrayList<>();
        for (String path : List.copyOf(index.keySet())) {
            long[] known = requireNonNull(index.get(path));
            if (Arrays.stream(wanted).noneMatch(hash -> Arrays.binarySearch(known, hash) >= 0)) {
                continue;
            }
            boolean recent = timeOf(Entry.nameOf(path)) >= clock.millis() - KEEP.toMillis();
            List<String> keys = inputs.keySet().stream()
                    .filter(key -> recent || !requireNonNull(inputs.get(key)))
                    .toList();
            if (!(read(path.replace(KEYS, BUNDLE)) instanceof String text)) {
                index.remove(path);
                storage.delete(path);
                refresh();
                return holding(inputs);
            }
            text.lines()
                    .map(line -> Manifest.parse(line, storage.describe(path)))
                    .filter(manifest -> keys.stream().anyMatch(manifest.inputs()::containsKey))
                    .forEach(found::add);
        }
        return found;
    }

    /** Moves a manifest here from {@code pending}. */
    void add(String pending, Manifest manifest) throws IOException {
        String path = newPath(Entry.nameOf(pending));
        index.put(path, hashes(manifest.inputs().keySet()));
        storage.move(pending, path);
        String text = Json.write(manifest);
        loose.put(path, text);
        looseCharacters += text.length();
        if (loose.size() >= IN_A_BUNDLE || looseCharacters >= BUNDLE_CHARACTERS) {
            bundle();
        }
    }

    private void bundle() throws IOException {
        Map<String, String> manifests = new LinkedHashMap<>(loose);
        loose.clear();
        looseCharacters = 0;
        String id = Bookkeeping.newId();
        String path = newPath(id);
        String draft = Bookkeeping.STAGING + "/" + id + KEYS;
        long[] keys = manifests.keySet().stream()
                .map(index::get)
                .filter(Objects::nonNull)
                .flatMapToLong(Arrays::stream)
                .sorted()
                .toArray();
        storage.writeText(path + BUNDLE, String.join("\n", manifests.values()));
        storage.writeText(draft, Hashes.toText(keys));
        storage.force(List.of(path + BUNDLE, draft));
        storage.move(draft, path + KEYS);
        storage.force(List.of(Bookkeeping.DONE));
        index.put(path + KEYS, keys);
        index.keySet().removeAll(manifests.keySet());
        Workers.forEach(List.copyOf(manifests.keySet()), storage.parallelism(1), storage::delete);
        sweep();
    }

    void sweep() throws IOException {
        Set<String> listed = Set.copyOf(storage.names(Bookkeeping.DONE));
        Set<String> expired = listed.stream()
                .filter(name -> NAME.matcher(name).matches())
                .collect(Collectors.groupingBy(Receipts::processOf))
                .values()
                .stream()
                .flatMap(this::expired)
                .map(name -> Bookkeeping.DONE + "/" + name)
                .collect(Collectors.toSet());
        // One that is gone may have become part of a bundle, which holding then looks for.
        long recent = clock.millis() - KEEP.toMillis();
        index.keySet()
                .removeIf(path -> expired.contains(path)
                        || (!listed.contains(Entry.nameOf(path)) && timeOf(Entry.nameOf(path)) < recent));
        loose.keySet().retainAll(index.keySet());
        Workers.forEach(List.copyOf(expired), storage.parallelism(1), storage::delete);
    }

    /** Of the receipts of one process. */
    private Stream<String> expired(List<String> names) {
        long now = processOf(names.getFirst()).equals(THIS_PROCESS)
                ? clock.millis()
                : names.stream().mapToLong(Receipts::timeOf).max().orElseThrow();
        if (clock.millis() - now > KEEP_AT_MOST.toMillis()) {
            return names.stream();
        }
        long crowdedOut = names.stream()
                .filter(name -> name.endsWith(KEYS))
                .map(Receipts::timeOf)
                .sorted(Comparator.reverseOrder())
                .skip(KEPT_BUNDLES)
                .findFirst()
                .orElse(0L);
        long oldest = Math.max(now - KEEP.toMillis(), Math.min(crowdedOut, now - KEEP_AT_LEAST.toMillis()));
        return names.stream().filter(name -> timeOf(name) < (name.endsWith(".json") ? now - KEEP.toMillis() : oldest));
    }
}
