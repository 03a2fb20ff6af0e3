package io.parquetfileset.model;

import io.parquetfileset.filter.RowFilter;
import io.parquetfileset.parquet.ReadOptions;
import io.parquetfileset.pattern.PathFacts;
import io.parquetfileset.run.Progress;
import io.parquetfileset.run.Run;
import io.parquetfileset.run.RunRequest;
import io.parquetfileset.run.Schedule;
import io.parquetfileset.run.StateStore;
import io.parquetfileset.run.UnitDocument;
import io.parquetfileset.scan.FileSplit;
import io.parquetfileset.scan.Plan;
import io.parquetfileset.scan.Presentation;
import io.parquetfileset.scan.Query;
import io.parquetfileset.scan.UnitScan;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.Json;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.table.DataFile;
import io.parquetfileset.table.FolderIndex;
import io.parquetfileset.table.Listing;
import io.parquetfileset.tasks.Resources;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** The model's readers of the folder {@code t}. They give the first of their columns. */
final class Readers {
    private static final Resources RESOURCES = Resources.of(1);
    final Collector delivered = new Collector();
    private final MemoryStore store;
    private final Scheduler scheduler;
    private final Random random;
    private final List<String> columns;
    private Map<String, String> state = Map.of();

    Readers(MemoryStore store, Scheduler scheduler, Random random, List<String> columns) {
        this.store = store;
        this.scheduler = scheduler;
        this.random = random;
        this.columns = columns;
    }

    private RunRequest request() {
        Query query = new Query(
                columns, RowFilter.NONE, ReadOptions.DEFAULT, Presentation.EXACT, true, Long.MAX_VALUE, 1, RESOURCES);
        return new RunRequest(
                FolderIndex.of(store.new Member(0).at("t")),
                query,
                new UnitDocument.Filters("", Map.of(), "*"),
                warning -> {});
    }

    /** A scheduled reader that starts from its stored state, and is stopped after some units. */
    void poll(int units) throws IOException {
        Schedule schedule =
                new Schedule(new Schedule.Settings("reader", true, null, Map.of(), Map.of()), new StateStore() {
                    @Override
                    public Map<String, String> load() {
                        return state;
                    }

                    @Override
                    public void save(Map<String, String> saved) {
                        state = saved;
                    }

                    @Override
                    public boolean isSmall() {
                        return false;
                    }

                    @Override
                    public Storage storageAt(String location) {
                        throw new AssertionError(location);
                    }
                });
        Run run = schedule.next(request());
        if (run.finished()) {
            schedule.delivered(List.of(), null);
        }
        for (int unit = 0; unit <= units && !run.finished(); unit++) {
            scheduler.pause(0);
            List<FileSplit> splits = run.readNext(delivered, Long.MAX_VALUE);
            schedule.delivered(splits, run.finished() ? null : run.progress());
        }
        schedule.save();
    }

    /** A run that is now and then started again from its cursor, either of rows or of work units that wait in a queue. */
    List<Long> read(boolean asUnits) throws IOException {
        Collector output = new Collector();
        Run run = Run.of(request(), Progress.start());
        while (!run.finished()) {
            scheduler.pause(random.nextInt(10));
            if (asUnits) {
                run.listNext(output);
            } else {
                run.readNext(output, Long.MAX_VALUE);
            }
            run = run.finished() || random.nextBoolean()
                    ? run
                    : Run.of(request(), Progress.parse(Json.write(run.progress())));
        }
        for (UnitDocument unit : output.units) {
            scheduler.pause(random.nextInt(10));
            Run.of(unit, request().index(), request().query(), Progress.start()).readNext(output, Long.MAX_VALUE);
        }
        return output.ids;
    }

    /** Once all that is unfinished has been finished: the rows of the files that lie in the partitions. */
    List<Long> seenByOtherTools() throws IOException {
        Storage storage = store.new Member(0).at("t");
        List<DataFile> files = new ArrayList<>();
        for (int k = 0; k < 3; k++) {
            storage.list("k=" + k, name -> !name.startsWith("_") && !name.startsWith("."))
                    .forEach(file -> files.add(new DataFile(storage, file, PathFacts.NONE)));
        }
        return firstColumnOf(files, Query.everything(RESOURCES));
    }

    /** The rows of every published or kept file, at this very step. */
    List<Long> storedAnywhere() throws IOException {
        Storage storage = store.frozen();
        return firstColumnOf(
                store.paths(path -> path.matches(".*\\.(parquet|replaced)"))
                        .map(file -> new DataFile(storage, file, PathFacts.NONE))
                        .toList(),
                Query.searching(List.of("id"), RowFilter.NONE, ReadOptions.DEFAULT, RESOURCES));
    }

    private static List<Long> firstColumnOf(List<DataFile> files, Query query) throws IOException {
        Plan plan = new Plan(Listing.of(files), query, StructType.EMPTY, false, Plan.Coverage.ALL);
        Collector all = new Collector();
        all.rows(new UnitScan(plan, plan.units().getFirst(), Long.MAX_VALUE)).send(null);
        return all.ids;
    }
}
