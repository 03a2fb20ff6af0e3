package io.parquetfileset.model;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.parquetfileset.catalog.FileSet;
import io.parquetfileset.filter.RowFilter;
import io.parquetfileset.parquet.ReadOptions;
import io.parquetfileset.parquet.WriteOptions;
import io.parquetfileset.pattern.PathTemplate;
import io.parquetfileset.rows.DeclaredTypes;
import io.parquetfileset.scan.Query;
import io.parquetfileset.schema.Column;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Resolution;
import io.parquetfileset.storage.Access;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.table.FileQuery;
import io.parquetfileset.table.FolderIndex;
import io.parquetfileset.table.FolderSchema;
import io.parquetfileset.table.WritableFolder;
import io.parquetfileset.table.WritableFolders;
import io.parquetfileset.tasks.Resources;
import io.parquetfileset.write.Append;
import io.parquetfileset.write.Compaction;
import io.parquetfileset.write.Deletion;
import io.parquetfileset.write.Input;
import io.parquetfileset.write.Outcome;
import io.parquetfileset.write.PartitionedWrite;
import io.parquetfileset.write.TypeChange;
import io.parquetfileset.write.Upsert;
import io.parquetfileset.write.WriteMode;
import io.parquetfileset.write.WriteSettings;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.function.Executable;

/**
 * One seed of the model for changes of rows: upserts, deletions, a change of type, appends, compactions and readers on one
 * folder. A row's {@code id} is its key times 1,000, plus its version. Upserts have the keys below {@link #UPSERTED}.
 */
final class KeyedLake {
    private static final Duration KEEP = Duration.ofDays(1);
    private static final Resources RESOURCES = Resources.of(1);
    private static final int UPSERTED = 4;
    private static final int DOOMED_BY_FEED = 3;
    private static final StructType SCHEMA = new StructType(Stream.of("id", "key", "v", "k")
            .map(name -> new Column(name, ColumnType.INT64))
            .toList());

    private record Row(int key, int version, int partition) {
        long id() {
            return 1000L * key + version;
        }
    }

    /** A write, or a deletion of these rows. Times are the store's. */
    private static final class Change {
        final List<Row> rows;
        long started = Long.MAX_VALUE;
        long confirmed = Long.MAX_VALUE;

        Change(List<Row> rows) {
            this.rows = rows;
        }

        List<Long> ids() {
            return rows.stream().map(Row::id).toList();
        }
    }

    private final Random random;
    private final Scheduler scheduler;
    private final MemoryStore store;
    private final Readers readers;
    private final int stepsPerFault;
    private final String fileName;
    private final List<Change> appends = new ArrayList<>();
    private final List<Change> upserts = new ArrayList<>();
    private final List<Change> deletions = new ArrayList<>();

    KeyedLake(long seed, boolean withoutConflictCheck) {
        random = new Random(seed * 7919);
        scheduler = new Scheduler(random);
        store = new MemoryStore(scheduler, random, withoutConflictCheck);
        readers = new Readers(store, scheduler, random, List.of("id", "v"));
        stepsPerFault = List.of(0, 500, 2000).get(random.nextInt(3));
        fileName = random.nextBoolean() ? "" : "data.parquet";
    }

    private interface Attempt {
        /** Whether it has succeeded. */
        boolean run() throws IOException;
    }

    /** A processor on some node, which starts again with nothing in memory after a crash. */
    private final class Node {
        Storage storage;
        WritableFolders folders;

        Node() {
            restart();
        }

        void restart() {
            storage = store.new Member(stepsPerFault).at("t");
            folders = new WritableFolders(() -> Instant.ofEpochMilli(store.now()));
        }

        FileSet fileSet() {
            return new FileSet(storage, Access.NONE, null, null);
        }

        /** As NiFi retries a FlowFile. Now and then it crashes between the work and the session's commit. */
        void retry(Change change, Attempt attempt) {
            change.started = store.now();
            for (int tries = 0; tries < 200; tries++) {
                try {
                    folders.of(storage).tidy(warning -> {});
                    if (attempt.run()) {
                        change.confirmed = store.now();
                        return;
                    }
                } catch (MemoryStore.Crash e) {
                    restart();
                } catch (IOException | FileSetException e) {
                    assertThat(FileSetException.explain(e)).contains("The store is down");
                }
            }
            throw new AssertionError(change.ids() + " is stuck");
        }

        void commitSession(Runnable acknowledge) {
            if (stepsPerFault > 0 && random.nextInt(5) == 0) {
                scheduler.pause(random.nextInt(50));
                throw new MemoryStore.Crash();
            }
            acknowledge.run();
        }

        void write(Change change, boolean upsert) {
            PathTemplate template = PathTemplate.parse("k", fileName);
            WriteSettings settings = new WriteSettings(
                    template,
                    DeclaredTypes.NONE,
                    WriteSettings.NewColumns.ADD,
                    false,
                    WriteOptions.DEFAULT,
                    ZoneOffset.UTC,
                    null,
                    RESOURCES);
            Input input = Shipment.input(
                    change.ids().toString(),
                    0,
                    SCHEMA,
                    change.rows.stream()
                            .map(row -> new Object[] {
                                row.id(), (long) row.key(), (long) row.version(), (long) row.partition()
                            })
                            .toList());
            Upsert.Rules rules = new Upsert.Rules(
                    List.of("key"), "id", RowFilter.parse("key = " + DOOMED_BY_FEED + " AND k = 0", Map.of()), KEEP);
            retry(change, () -> {
                WritableFolder folder = folders.of(storage);
                FolderSchema schema = new FolderSchema(storage, folder.probe(), template, ZoneOffset.UTC, RESOURCES);
                WriteMode mode = upsert
                        ? new Upsert(folders, storage, schema, this::fileSet, rules, settings)
                        : new Append(folder, settings);
                Outcome outcome = new PartitionedWrite(storage, mode, schema, settings)
                        .write(List.of(input))
                        .outcomes()
                        .get(input);
                if (outcome instanceof Outcome.Written) {
                    commitSession(() -> mode.acknowledge(List.of(input)));
                    return true;
                }
                assertThat(outcome.toString()).contains("The store is down");
                return false;
            });
        }

        void delete(Change change) {
            Query query = Query.searching(
                    List.of(),
                    RowFilter.parse(
                            change.ids().stream().map(String::valueOf).collect(joining(",", "id IN (", ")")), Map.of()),
                    ReadOptions.DEFAULT,
                    RESOURCES);
            retry(change, () -> {
                Deletion deletion = new Deletion(
                        folders,
                        FolderIndex.of(storage),
                        query,
                        new Deletion.Settings(
                                WriteOptions.DEFAULT,
                                KEEP,
                                Duration.ZERO,
                                change.ids().toString(),
                                true));
                assertThat(deletion.run().rows()).as("the rows deleted").isEqualTo(change.rows.size());
                assertThat(readers.storedAnywhere()).as("copies").doesNotContainAnyElementsOf(change.ids());
                commitSession(deletion::acknowledge);
                return true;
            });
        }

        void compact(String types) {
            Compaction.Settings settings = new Compaction.Settings(WriteOptions.DEFAULT, KEEP, null, RESOURCES);
            retry(new Change(List.of()), () -> {
                if (!types.isEmpty()) {
                    new TypeChange(
                                    folders,
                                    fileSet(),
                                    DeclaredTypes.parse(types, Resolution.MICROS),
                                    ZoneOffset.UTC,
                                    settings)
                            .run();
                }
                assertThat(new Compaction(folders, settings)
                                .compact(FolderIndex.of(storage)
                                        .list(FileQuery.all(RESOURCES))
                                        .files())
                                .errors())
                        .allMatch(error -> error.contains("The store is down") || error.contains("keep changing"));
                return true;
            });
        }
    }

    private static Change planned(List<Change> kind, List<Row> rows) {
        kind.add(new Change(rows));
        return kind.getLast();
    }

    /** Two rows for each of these partitions, under keys of their own. */
    private Change newRows(int... partitions) {
        int first = 10 * (appends.size() + 1);
        return planned(
                appends,
                IntStream.range(0, 2 * partitions.length)
                        .mapToObj(i -> new Row(first + i, 0, partitions[i / 2]))
                        .toList());
    }

    void run() throws Throwable {
        List<Row> doomed = new ArrayList<>();
        for (int i = 0; i < 2; i++) {
            new Node().write(newRows(0, 1, 2), false);
            doomed.addAll(appends.getLast().rows.subList(i, 6));
        }
        Collections.shuffle(doomed, random);
        List<Integer> versions = IntStream.rangeClosed(1, 6).boxed().collect(toCollection(ArrayList::new));
        Collections.shuffle(versions, random);
        List<Executable> actors = new ArrayList<>();
        for (int own = 0; own < 2; own++) {
            Node appender = new Node();
            Node upserter = new Node();
            Node deleter = new Node();
            Node compactor = new Node();
            String types = own == 0 ? "v STRING" : "";
            actors.add(scheduler.inTurns(2, i -> {
                Change rows = newRows(random.nextInt(3));
                return () -> appender.write(rows, false);
            }));
            actors.add(scheduler.inTurns(3, i -> {
                int version = versions.removeLast();
                Change rows = planned(
                        upserts,
                        Stream.of(0, 1 + random.nextInt(UPSERTED - 1))
                                .map(key -> new Row(key, version, random.nextInt(3)))
                                .toList());
                return () -> upserter.write(rows, true);
            }));
            actors.add(scheduler.inTurns(2, i -> {
                Change rows = planned(deletions, List.of(doomed.removeLast(), doomed.removeLast()));
                return () -> deleter.delete(rows);
            }));
            actors.add(scheduler.inTurns(2, i -> () -> compactor.compact(i == 0 ? "" : types)));
        }
        actors.add(scheduler.inTurns(5, i -> () -> readers.poll(random.nextInt(4))));
        actors.add(scheduler.inTurns(2, i -> () -> read(false)));
        actors.add(scheduler.inTurns(2, i -> () -> read(true)));
        scheduler.run(actors);

        new Node().compact("v STRING");
        List<Long> rows = read(false);
        readers.poll(Integer.MAX_VALUE);
        readers.poll(Integer.MAX_VALUE);
        assertThat(readers.delivered.ids)
                .as("the scheduled reader")
                .doesNotHaveDuplicates()
                .containsAll(rows);
        assertThat(readers.seenByOtherTools()).containsExactlyInAnyOrderElementsOf(rows);
    }

    private List<Long> read(boolean asUnits) throws IOException {
        long start = store.now();
        List<Long> ids = readers.read(asUnits);
        assertThat(ids.stream().map(id -> id / 1000)).as("the keys of a read").doesNotHaveDuplicates();
        Set<Long> doomed = deletions.stream()
                .filter(each -> each.started < store.now())
                .flatMap(each -> each.ids().stream())
                .collect(toSet());
        for (Change append : confirmed(appends, start)) {
            assertThat(ids)
                    .as("appended rows")
                    .containsAll(append.ids().stream()
                            .filter(id -> !doomed.contains(id))
                            .toList());
        }
        confirmed(deletions, start)
                .forEach(deletion -> assertThat(ids).as("deleted rows").doesNotContainAnyElementsOf(deletion.ids()));
        // An upsert of which one row shows must be there whole.
        Stream<Change> shown = upserts.stream().filter(upsert -> !Collections.disjoint(upsert.ids(), ids));
        Stream.concat(confirmed(upserts, start).stream(), shown)
                .flatMap(upsert -> upsert.rows.stream())
                .filter(row -> row.key() != DOOMED_BY_FEED)
                .forEach(row -> assertThat(ids)
                        .as("%s or a later one", row)
                        .anyMatch(id -> id / 1000 == row.key() && id >= row.id()));
        return ids;
    }

    private static List<Change> confirmed(List<Change> changes, long before) {
        return changes.stream().filter(change -> change.confirmed < before).toList();
    }
}
