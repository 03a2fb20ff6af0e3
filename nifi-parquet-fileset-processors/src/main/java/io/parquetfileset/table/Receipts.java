package io.parquetfileset.table;

import static java.util.Objects.requireNonNull;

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
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The appends whose success NiFi has recorded, for as long as it could forget that in a power cut. Manifests are put
 * together in bundles, so that neither their space nor the time to find one grows with the commits. For one thread at
 * a time.
 */
final class Receipts {
    /** Outlasts the time for which NiFi may hold a committed session in memory alone. */
    private static final Duration KEEP = Duration.ofMinutes(10);

    /** Of a writer that commits without pause, only so many bundles are kept beyond a minute. */
    private static final int KEPT_BUNDLES = 32;

    private static final Duration KEEP_AT_LEAST = Duration.ofMinutes(1);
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
        return name.matches("\\d{1,18}-.*") ? Long.parseLong(name.substring(0, name.indexOf('-'))) : Long.MAX_VALUE;
    }

    /** Takes in what other writers, and this one before a restart, have stored. */
    void refresh() throws IOException {
        long oldest = clock.millis() - KEEP.toMillis();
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

    /** The manifests that have any of these inputs. */
    List<Manifest> holding(Collection<String> keys) throws IOException {
        long[] wanted = hashes(keys);
        List<Manifest> found = new ArrayList<>();
        for (String path : List.copyOf(index.keySet())) {
            long[] known = requireNonNull(index.get(path));
            if (Arrays.stream(wanted).noneMatch(hash -> Arrays.binarySearch(known, hash) >= 0)) {
                continue;
            }
            if (!(read(path.replace(KEYS, BUNDLE)) instanceof String text)) {
                index.remove(path);
                storage.delete(path);
                refresh();
                return holding(keys);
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
        String path = Bookkeeping.DONE + "/" + clock.millis() + "-" + Entry.nameOf(pending);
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
        String path = Bookkeeping.DONE + "/" + clock.millis() + "-" + id;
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
        List<String> names = storage.names(Bookkeeping.DONE);
        long now = clock.millis();
        long crowdedOut = names.stream()
                .filter(name -> name.endsWith(KEYS))
                .map(Receipts::timeOf)
                .sorted(Comparator.reverseOrder())
                .skip(KEPT_BUNDLES)
                .findFirst()
                .orElse(0L);
        long oldest = Math.max(now - KEEP.toMillis(), Math.min(crowdedOut, now - KEEP_AT_LEAST.toMillis()));
        Predicate<String> expired = name -> timeOf(name) < (name.endsWith(".json") ? now - KEEP.toMillis() : oldest);
        index.keySet().removeIf(path -> expired.test(Entry.nameOf(path)));
        loose.keySet().retainAll(index.keySet());
        Workers.forEach(
                names.stream().filter(expired).toList(),
                storage.parallelism(1),
                name -> storage.delete(Bookkeeping.DONE + "/" + name));
    }
}
