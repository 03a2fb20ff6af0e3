package io.parquetfileset.bench;

import io.parquetfileset.sandbox.FlowQueue;
import io.parquetfileset.sandbox.Group;
import io.parquetfileset.sandbox.Project;
import io.parquetfileset.sandbox.Step;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Times flows in NiFi by the times that NiFi itself stamps on FlowFiles, so that polling adds nothing. */
final class Stopwatch {
    /** {@code attributes} are those of the FlowFile that ended the job. */
    record Timing(double seconds, Map<String, String> attributes) {}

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

    static double arrival(FlowQueue.Item item) {
        return item.age().minus(item.waiting()).toMillis() / 1e3;
    }

    /** From the creation of an empty FlowFile until ReadParquetFileSet passes it on. Without an {@code export} folder the rows are dropped. */
    static Timing read(Group group, Map<String, String> properties, int runs, @Nullable Path export)
            throws IOException {
        Step trigger = group.add("GenerateFlowFile", Map.of());
        Step reader = group.add("ReadParquetFileSet", properties);
        trigger.connect("success", reader);
        FlowQueue done = reader.keep("original");
        Step saver = export == null ? null : saver(group, reader, export);
        (saver == null ? reader.drop("success", "failure", "incomplete") : reader.drop("failure", "incomplete"))
                .start();
        Timing best = new Timing(Double.MAX_VALUE, Map.of());
        for (int run = 0; run < runs; run++) {
            group.clear();
            settle();
            trigger.fire();
            FlowQueue.Item item = done.first();
            best = arrival(item) < best.seconds() ? new Timing(arrival(item), item.attributes()) : best;
        }
        finish(group, saver);
        return best;
    }

    /** From the moment that the file is in NiFi's content repository until the processor passes it on. */
    static Timing consume(Group group, Path input, Step processor, int runs, @Nullable Path target) throws IOException {
        Feed feed = Feed.of(group, input, processor);
        FlowQueue done = processor.keep("success");
        processor.start();
        Timing best = new Timing(Double.MAX_VALUE, Map.of());
        for (int run = 0; run < runs; run++) {
            group.clear();
            if (target != null) {
                Project.fresh(target);
            }
            settle();
            feed.trigger().fire();
            FlowQueue.Item item = done.first();
            double seconds = arrival(item) - arrival(feed.ready().first());
            best = seconds < best.seconds() ? new Timing(seconds, item.attributes()) : best;
        }
        finish(group, null);
        return best;
    }

    static Timing write(Group group, Path input, Map<String, String> properties, int runs, Path target)
            throws IOException {
        Map<String, String> all = new HashMap<>(properties);
        all.put("Directory", target.toString());
        return consume(group, input, group.add("WriteParquetPartitioned", all).drop("failure"), runs, target);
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
