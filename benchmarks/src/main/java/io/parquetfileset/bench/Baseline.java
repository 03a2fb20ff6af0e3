package io.parquetfileset.bench;

import io.parquetfileset.sandbox.FlowQueue;
import io.parquetfileset.sandbox.Group;
import io.parquetfileset.sandbox.Project;
import io.parquetfileset.sandbox.Step;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;

/** The jobs as NiFi's own Parquet processors would do them, with one task each. They take minutes, so each runs once. */
final class Baseline {
    private Baseline() {}

    /** ListFile, then a fetch for each file. */
    static double read(Group group, Path folder, boolean recurse, Format format, Path out) throws IOException {
        Step list = group.add(
                "ListFile",
                Map.of(
                        "Input Directory",
                        folder.toString(),
                        "File Filter",
                        ".*\\.parquet",
                        "Recurse Subdirectories",
                        Boolean.toString(recurse),
                        "Include File Attributes",
                        "false"));
        Step fetch = group.add(
                "BaselineFetchParquet",
                Map.of("File", "${absolute.path}${filename}", "Record Writer", RecordServices.writer(group, format)));
        list.connect("success", fetch);
        Step saver = Stopwatch.saver(group, fetch, out);
        int files;
        try (Stream<Path> all = Files.walk(folder, recurse ? 2 : 1)) {
            files = (int)
                    all.filter(file -> file.toString().endsWith(".parquet")).count();
        }
        fetch.start();
        double seconds = Stopwatch.seconds(() -> {
            list.fire();
            group.queue("rows").await(files);
        });
        Stopwatch.finish(group, saver);
        return seconds;
    }

    /** PartitionRecord, then a file for each FlowFile. */
    static double write(Group group, Path csv, String recordPath, int partitions, Path out) throws IOException {
        String reader = RecordServices.csvReader(group, true);
        Step partition = group.add(
                        "PartitionRecord",
                        Map.of(
                                "record-reader",
                                reader,
                                "record-writer",
                                RecordServices.writer(group, Format.CSV),
                                "part",
                                recordPath))
                .drop("original", "failure");
        Step put = group.add(
                "BaselinePutParquet",
                Map.of("File", Project.fresh(out) + "/part=${part}/data.parquet", "Record Reader", reader));
        partition.connect("success", put);
        FlowQueue done = put.keep("success");
        Stopwatch.Feed feed = Stopwatch.Feed.of(group, csv, partition);
        feed.trigger().fire();
        feed.ready().await(1);
        put.start();
        double seconds = Stopwatch.seconds(() -> {
            partition.start();
            done.await(partitions);
        });
        Stopwatch.finish(group, null);
        return seconds;
    }
}
