package io.parquetfileset.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.parquetfileset.parquet.WriteOptions;
import io.parquetfileset.pattern.PathTemplate;
import io.parquetfileset.rows.DeclaredTypes;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.table.FileQuery;
import io.parquetfileset.table.FolderIndex;
import io.parquetfileset.table.FolderSchema;
import io.parquetfileset.table.LoadRules;
import io.parquetfileset.table.WritableFolder;
import io.parquetfileset.table.WritableFolders;
import io.parquetfileset.tasks.Resources;
import io.parquetfileset.write.Append;
import io.parquetfileset.write.Compaction;
import io.parquetfileset.write.Input;
import io.parquetfileset.write.LoadParts;
import io.parquetfileset.write.Outcome;
import io.parquetfileset.write.PartitionedWrite;
import io.parquetfileset.write.WriteMode;
import io.parquetfileset.write.WriteSettings;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.function.Executable;

/** One seed of the model: writers, loads, compactions and readers on one folder, and the rules that they must keep. */
final class Lake {
    private static final Duration KEEP = Duration.ofDays(1);
    private static final Resources RESOURCES = Resources.of(1);

    private final Random random;
    private final Scheduler scheduler;
    private final MemoryStore store;
    private final int stepsPerFault;
    private final String fileName;
    private final List<Shipment> shipments = new ArrayList<>();
    private final Readers readers;

    Lake(long seed, boolean withoutConflictCheck) {
        random = new Random(seed * 7919);
        scheduler = new Scheduler(random);
        store = new MemoryStore(scheduler, random, withoutConflictCheck);
        readers = new Readers(store, scheduler, random, List.of("id"));
        stepsPerFault = List.of(0, 300, 1000).get(random.nextInt(3));
        fileName = random.nextBoolean() ? "" : "data.parquet";
    }

    /** A processor on some node, which starts again with nothing in memory after a crash. */
    private final class Writer {
        MemoryStore.Member node;
        WritableFolders folders;

        Writer() {
            restart();
        }

        void restart() {
            node = store.new Member(stepsPerFault);
            folders = new WritableFolders(() -> Instant.ofEpochMilli(store.now()));
        }

        /** As NiFi retries a FlowFile, and a user replays one that failed. */
        void send(Shipment shipment, int part, int flowFile) {
            boolean intoPartition = !shipment.load && shipment.partitions.size() == 1 && shipment.number % 2 == 1;
            Input input = shipment.part(part, !intoPartition, flowFile);
            shipment.started = Math.min(shipment.started, store.now());
            for (int attempt = 0; attempt < 200; attempt++) {
                try {
                    if (write(shipment, input, intoPartition)) {
                        return;
                    }
                } catch (MemoryStore.Crash e) {
                    restart();
                } catch (IOException e) {
                    assertThat(FileSetException.explain(e)).contains("The store is down");
                }
            }
            throw new AssertionError("Shipment " + shipment.number + " is stuck");
        }

        private boolean write(Shipment shipment, Input input, boolean intoPartition) throws IOException {
            WritableFolder folder = folders.of(node.at(intoPartition ? "t/k=" + shipment.partitions.getFirst() : "t"));
            PathTemplate template = PathTemplate.parse(intoPartition ? "" : "k", fileName);
            WriteSettings settings = new WriteSettings(
                    template,
                    DeclaredTypes.NONE,
                    WriteSettings.NewColumns.ADD,
                    false,
                    WriteOptions.DEFAULT,
                    ZoneOffset.UTC,
                    null,
                    RESOURCES);
            int size = shipment.parts > 1 ? shipment.parts : 0;
            WriteMode mode = shipment.load
                    ? new LoadParts(
                            folder,
                            new LoadRules(
                                    "load " + shipment.number,
                                    LoadRules.IfExists.OVERWRITE,
                                    size,
                                    size > 0,
                                    KEEP,
                                    "_SUCCESS"),
                            settings)
                    : new Append(folder, settings);
            folder.tidy(warning -> {});
            PartitionedWrite.Result result = new PartitionedWrite(
                            folder.storage(),
                            mode,
                            new FolderSchema(folder.storage(), folder.probe(), template, ZoneOffset.UTC, RESOURCES),
                            settings)
                    .write(List.of(input));
            Outcome outcome = result.outcomes().get(input);
            if (outcome instanceof Outcome.Written) {
                shipment.begun = Math.min(shipment.begun, store.now());
                shipment.confirmed =
                        result.effect().whole() ? Math.min(shipment.confirmed, store.now()) : shipment.confirmed;
                mode.acknowledge(List.of(input));
                return true;
            }
            if (outcome instanceof Outcome.Failed(String reason) && reason.contains("which began after")) {
                shipment.refused = true;
                return true;
            }
            assertThat(outcome.toString()).contains("The store is down");
            return false;
        }

        void compact(String directory) {
            try {
                Storage storage = node.at(directory);
                folders.of(storage).tidy(warning -> {});
                assertThat(new Compaction(folders, new Compaction.Settings(WriteOptions.DEFAULT, KEEP, null, RESOURCES))
                                .compact(FolderIndex.of(storage)
                                        .list(FileQuery.all(RESOURCES))
                                        .files())
                                .errors())
                        .allMatch(error -> error.contains("The store is down") || error.contains("keep changing"));
            } catch (MemoryStore.Crash e) {
                restart();
            } catch (IOException e) {
                assertThat(FileSetException.explain(e)).contains("The store is down");
            }
        }
    }

    private Shipment shipment(boolean load, List<Integer> partitions, int parts) {
        shipments.add(new Shipment(shipments.size(), load, partitions, parts));
        return shipments.getLast();
    }

    void run() throws Throwable {
        Writer first = new Writer();
        for (int i = 0; i < 2; i++) {
            first.send(shipment(false, List.of(0, 1, 2), 1), 0, 0);
        }
        List<Shipment> loads = IntStream.range(0, 3)
                .mapToObj(i -> shipment(true, List.of(1, 2), 1 + random.nextInt(2)))
                .toList();
        List<Executable> actors = new ArrayList<>();
        for (int node = 0; node < 2; node++) {
            int own = node;
            Writer appender = new Writer();
            Writer loader = new Writer();
            Writer compactor = new Writer();
            actors.add(scheduler.inTurns(4, i -> {
                Shipment rows = shipment(
                        false,
                        random.nextBoolean() ? List.of(0, 1 + random.nextInt(2)) : List.of(random.nextInt(3)),
                        1);
                return () -> appender.send(rows, 0, 0);
            }));
            // A load of one part is sent by both nodes.
            actors.add(scheduler.inTurns(
                    loads.size(), i -> () -> loader.send(loads.get(i), own % loads.get(i).parts, own)));
            actors.add(scheduler.inTurns(
                    3, i -> () -> compactor.compact(random.nextBoolean() ? "t" : "t/k=" + random.nextInt(3))));
        }
        actors.add(scheduler.inTurns(5, i -> () -> readers.poll(random.nextInt(4))));
        actors.add(scheduler.inTurns(2, i -> () -> read(false)));
        actors.add(scheduler.inTurns(2, i -> () -> read(true)));
        scheduler.run(actors);

        new Writer().compact("t");
        List<Long> rows = read(false);
        readers.poll(Integer.MAX_VALUE);
        readers.poll(Integer.MAX_VALUE);
        assertThat(readers.delivered.ids)
                .as("the scheduled reader")
                .doesNotHaveDuplicates()
                .containsAll(rows);
        assertThat(loads).allMatch(load -> load.refused || load.confirmed < Long.MAX_VALUE, "is published or refused");
        assertThat(readers.seenByOtherTools()).containsExactlyInAnyOrderElementsOf(rows);
    }

    private List<Long> read(boolean asUnits) throws IOException {
        long start = store.now();
        List<Long> ids = readers.read(asUnits);
        judge(ids, start);
        return ids;
    }

    /** The rules for a read that began at {@code start}. */
    private void judge(List<Long> ids, long start) {
        assertThat(ids).as("a read").doesNotHaveDuplicates();
        List<Shipment> shown = shipments.stream()
                .filter(each -> each.load && !Collections.disjoint(each.ids(), ids))
                .toList();
        assertThat(shown).as("the loads in %s", ids).hasSizeLessThan(2);
        Shipment load = shown.isEmpty() ? null : shown.getFirst();
        assertThat(ids).as("a load is whole").containsAll(load == null ? List.of() : load.ids());
        for (Shipment each : shipments.stream()
                .filter(shipment -> shipment.confirmed < start)
                .toList()) {
            if (each.load) {
                assertThat(load != null && load.begun >= each.started)
                        .as("load %d or a later one is in %s", each.number, ids)
                        .isTrue();
                continue;
            }
            for (long id : each.ids()) {
                if (load == null || Shipment.partitionOf(id) == 0 || each.started > load.confirmed) {
                    assertThat(ids).as("an appended row").contains(id);
                } else if (each.confirmed < load.started) {
                    assertThat(ids).as("a replaced row").doesNotContain(id);
                }
            }
        }
    }
}
