package io.parquetfileset.bench;

import io.parquetfileset.sandbox.FlowQueue;
import io.parquetfileset.sandbox.Group;
import io.parquetfileset.sandbox.Project;
import io.parquetfileset.sandbox.Step;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Times flows in NiFi by the times that NiFi itself stamps on FlowFiles, so that polling adds nothing. */
final class Stopwatch {
    /** {@code attributes} are those of the FlowFile that ended the job. */
    record Timing(double seconds, Map<String, String> attributes) {
        private Duration withMargin() {
            return Duration.ofMillis((long) (1200 * seconds) + 150);
        }

        Timing orFaster(@Nullable Timing other) {
            return other != null && other.seconds < seconds ? other : this;
        }

        void expect(String attribute, long value) {
            if (!Long.toString(value).equals(attributes.get(attribute))) {
                throw new IllegalStateException("%s is not %d in %s".formatted(attribute, value, attributes));
            }
        }
    }

    /** What is done before each run, and not timed. */
    interface Preparation {
        void run() throws IOException;
    }

    private interface Lap {
        /** Leaves NiFi alone for {@code quiet} once the job has started, since answering requests takes from its cores. */
        Timing run(Duration quiet) throws IOException;
    }

    /** For the JIT compiler, which shares the cores with the job. */
    private static final Duration WARM_UP = Duration.ofSeconds(14);

    /** In place of a number of runs: just one, in a NiFi that has not run the job before. */
    static final int FIRST_RUN = 0;

    private static final Duration FIRST_RUN_QUIET = Duration.ofSeconds(7);

    private Stopwatch() {}

    /** Writes out what earlier jobs left in the page cache, which would otherwise be charged to this one. */
    static void settle() throws IOException {
        new ProcessBuilder("sync").start().onExit().join();
    }

    static double seconds(Runnable job) throws IOException {
        settle();
        long start = System.nanoTime();
        job.run();
        return (System.nanoTime() - start) / 1e9;
    }

    /** The fastest of {@code runs}. Unless that is 1, the runs that end within the warm-up come before those. */
    private static Timing best(int runs, Lap lap) throws IOException {
        if (runs == FIRST_RUN) {
            return lap.run(FIRST_RUN_QUIET);
        }
        long warm = System.nanoTime() + (runs == 1 ? 0 : WARM_UP.toNanos());
        Timing best = lap.run(Duration.ZERO);
        while (System.nanoTime() < warm) {
            best = lap.run(best.withMargin());
        }
        for (int run = 1; run < runs; run++) {
            best = lap.run(best.withMargin()).orFaster(best);
        }
        return best;
    }

    static double arrival(FlowQueue.Item item) {
        return item.age().minus(item.waiting()).toMillis() / 1e3;
    }

    /** From the creation of an empty FlowFile until ReadParquetFileSet passes it on. Without an {@code export} folder the rows are dropped. */
    static Timing read(Group group, Map<String, String> properties, int runs, @Nullable Path export)
            throws IOException {
        Step reader = group.add("ReadParquetFileSet", properties);
        Step saver = export == null ? null : saver(group, reader, export);
        return triggered(
                saver == null ? reader.drop("success", "failure", "incomplete") : reader.drop("failure", "incomplete"),
                "original",
                runs,
                saver);
    }

    /** From the creation of an empty FlowFile until the processor passes it on to {@code relationship}. */
    static Timing triggered(Step processor, String relationship, int runs, @Nullable Step saver) throws IOException {
        Group group = processor.group();
        Path inbox = Project.fresh(Project.ROOT.resolve("benchmarks/target/work/inbox"));
        Step trigger = group.add("GetFile", Map.of("Input Directory", inbox.toString()))
                .configure(Map.of("schedulingPeriod", "100 millis"));
        trigger.connect("success", processor);
        FlowQueue done = processor.keep(relationship);
        processor.start();
        trigger.start();
        Timing best = best(runs, quiet -> {
            group.clear();
            settle();
            Files.createFile(inbox.resolve("go"));
            LockSupport.parkNanos(quiet.toNanos());
            FlowQueue.Item item = done.first();
            return new Timing(arrival(item), item.attributes());
        });
        finish(group, saver);
        return best;
    }

    /** From the moment that the file is in NiFi's content repository, and on disk, until the processor passes it on. */
    static Timing consume(Group group, Path input, Step processor, int runs, Preparation preparation)
            throws IOException {
        Step gate = group.add("RouteOnAttribute", Map.of());
        Feed feed = Feed.of(group, input, gate);
        gate.connect("unmatched", processor);
        FlowQueue released = gate.keep("unmatched");
        FlowQueue done = processor.keep("success");
        processor.start();
        Timing best = best(runs, quiet -> {
            group.clear();
            preparation.run();
            feed.trigger().fire();
            feed.ready().await(1);
            settle();
            gate.start();
            LockSupport.parkNanos(quiet.toNanos());
            FlowQueue.Item item = done.first();
            gate.stop();
            return new Timing(arrival(item) - arrival(released.first()), item.attributes());
        });
        finish(group, null);
        return best;
    }

    static Timing write(Group group, Path input, Map<String, String> properties, int runs, Path target)
            throws IOException {
        Map<String, String> all = new HashMap<>(properties);
        all.put("Directory", target.toString());
        return consume(
                group,
                input,
                group.add("WriteParquetPartitioned", all).drop("failure"),
                runs,
                () -> Project.fresh(target));
    }

    /** Each run of {@code trigger} sends the file to a processor, and a clone to {@code ready}. */
    record Feed(Step trigger, FlowQueue ready) {
        static Feed of(Group group, Path file, Step to) {
            Step trigger = group.add("GenerateFlowFile", Map.of());
            Step fetch = group.add("FetchFile", Map.of("File to Fetch", file.toString()))
                    .drop("failure", "not.found", "permission.denied");
            trigger.connect("success", fetch);
            fetch.connect("success", to);
            Feed feed = new Feed(trigger, fetch.keep("success"));
            fetch.start();
            return feed;
        }
    }

    /** A PutFile that stays stopped until the timing is over. */
    static Step saver(Group group, Step from, Path folder) throws IOException {
        Step saver = group.add(
                        "PutFile", Map.of("Directory", Project.fresh(folder).toString()))
                .drop("success", "failure");
        from.connect("success", saver).configure(Map.of("name", "rows"));
        return saver;
    }

    static void finish(Group group, @Nullable Step saver) {
        if (saver != null) {
            saver.start();
            Project.await(
                    "the rows to be saved",
                    Duration.ofMinutes(10),
                    () -> group.queue("rows").size() == 0);
        }
        group.stop();
        group.clear();
    }
}
