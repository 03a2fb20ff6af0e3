package io.parquetfileset.bench;

import static java.util.Objects.requireNonNull;

import io.parquetfileset.sandbox.DeltaCommits;
import io.parquetfileset.sandbox.Group;
import io.parquetfileset.sandbox.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.mapping.MappingUtil;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** The same files as a folder, as a Delta table and as an Iceberg table, each committed a thousand files at a time. */
final class TableJobs {
    private static final String KEY = "supp_key";
    private static final int COMMIT_FILES = 1000;

    private final Benchmark bench;

    /** Set while the tables are read from S3. */
    private @Nullable Mirror mirror;

    TableJobs(Benchmark bench) {
        this.bench = bench;
    }

    void run() throws IOException {
        bench.report.heading("files", "as", "→ CSV", "its library's reader", "pruned query", "files opened");
        Table lineitem = Table.of("lineitem", bench.scale, bench.duck);
        List<Path> files;
        try (Stream<Path> all = Files.walk(lineitem.partitions())) {
            files = all.filter(Files::isRegularFile).toList();
        }
        if (bench.wants("lineitem")) {
            compare(
                    files,
                    file -> lineitem.partitions().relativize(files.get(file)).toString(),
                    lineitem.filter(),
                    true);
        }
        for (int count : List.of(10, 10_000)) {
            if (bench.wants("small files on disk")) {
                compareSmall(count);
            }
            if (bench.wants("small files on S3")) {
                try (Mirror s3 = new Mirror(Project.fresh(bench.work.resolve("s3")))) {
                    mirror = s3;
                    compareSmall(count);
                } finally {
                    mirror = null;
                }
            }
        }
        if (bench.wants("300,000")) {
            compareSmall((int) (300_000 * bench.scale));
        }
    }

    private void compareSmall(int count) throws IOException {
        // A file system allows only so many links to one file.
        List<Path> small = new ArrayList<>();
        for (int i = 0; i < 10; i++) {
            small.add(bench.work.resolve(i + ".parquet"));
            bench.duck.run("COPY (SELECT range AS id FROM range(10)) TO '%s'".formatted(small.getLast()));
        }
        compare(
                IntStream.range(0, count).mapToObj(i -> small.get(i % 10)).toList(),
                file -> KEY + "=" + file / 100 + "/" + file + ".parquet",
                KEY + " = 0",
                false);
    }

    private void compare(List<Path> originals, IntFunction<String> names, String filter, boolean thoroughly)
            throws IOException {
        Path folder = Project.fresh(bench.work.resolve("table"));
        List<DeltaCommits.File> files = new ArrayList<>();
        for (int i = 0; i < originals.size(); i++) {
            Path link = folder.resolve(names.apply(i));
            Files.createDirectories(requireNonNull(link.getParent()));
            Files.createLink(link, originals.get(i));
            files.add(new DeltaCommits.File(
                    names.apply(i), Files.size(link), names.apply(i).split("[=/]", 3)[1]));
        }
        List<String> columns = bench.duck.column(
                "SELECT column_name || ' ' || replace(replace(lower(column_type), 'bigint', 'long'), 'varchar', 'string') FROM (DESCRIBE FROM '%s')"
                        .formatted(folder.resolve(names.apply(0))));
        List<List<DeltaCommits.File>> commits = IntStream.range(0, Math.ceilDiv(files.size(), COMMIT_FILES))
                .mapToObj(i -> files.subList(i * COMMIT_FILES, Math.min(files.size(), (i + 1) * COMMIT_FILES)))
                .toList();
        String rows = time(folder, files.size(), "a folder", filter, null, null);

        DeltaCommits delta = new DeltaCommits(folder, columns, KEY);
        for (List<DeltaCommits.File> commit : commits) {
            delta.append(commit);
        }
        time(folder, files.size(), "Delta", filter, rows, thoroughly ? () -> OwnReaders.delta(folder) : null);
        Files.delete(Project.fresh(folder.resolve("_delta_log")));

        Schema schema = new Schema(IntStream.range(0, columns.size())
                .mapToObj(i -> Types.NestedField.optional(
                        i + 1,
                        columns.get(i).split(" ", 2)[0],
                        Types.fromPrimitiveString(
                                columns.get(i).split(" ", 2)[1].replace("integer", "int"))))
                .toList());
        org.apache.iceberg.Table iceberg = new HadoopTables()
                .create(
                        schema,
                        PartitionSpec.builderFor(schema).identity(KEY).build(),
                        Map.of("schema.name-mapping.default", NameMappingParser.toJson(MappingUtil.create(schema))),
                        "file:" + folder);
        for (List<DeltaCommits.File> commit : commits) {
            AppendFiles append = iceberg.newFastAppend();
            commit.forEach(file -> append.appendFile(DataFiles.builder(iceberg.spec())
                    .withPath(iceberg.location() + "/" + file.path())
                    .withFileSizeInBytes(file.size())
                    .withRecordCount(Long.parseLong(rows) / files.size())
                    .withPartitionValues(List.of(file.partition()))
                    .build()));
            append.commit();
        }
        time(folder, files.size(), "Iceberg", filter, rows, thoroughly ? () -> OwnReaders.iceberg(folder) : null);
    }

    private interface Reader {
        long count() throws IOException;
    }

    private Stopwatch.Timing read(Path folder, String filter) throws IOException {
        Group group = bench.nifi.group("table");
        Map<String, String> properties =
                new HashMap<>(mirror == null ? Map.of("Directory", folder.toString()) : mirror.of(folder, group));
        properties.put("Output Format", "CSV");
        if (!filter.isEmpty()) {
            properties.put("Row Filter", filter);
        }
        return Stopwatch.read(group, properties, bench.runs, null);
    }

    /** Returns the number of rows. */
    private String time(
            Path folder, int files, String as, String filter, @Nullable String expected, @Nullable Reader own)
            throws IOException {
        Stopwatch.Timing all = read(folder, "");
        Stopwatch.Timing pruned = read(folder, filter);
        String rows = requireNonNull(all.attributes().get("record.count"));
        long start = System.nanoTime();
        if ((expected != null && !expected.equals(rows)) || (own != null && own.count() != Long.parseLong(rows))) {
            throw new IllegalStateException("As %s, the files gave %s rows".formatted(as, rows));
        }
        bench.report.row(
                files + (mirror == null ? "" : " on S3"),
                as,
                Report.seconds(all.seconds()),
                Report.against(own == null ? null : Double.valueOf((System.nanoTime() - start) / 1e9), all.seconds()),
                Report.seconds(pruned.seconds()),
                String.valueOf(pruned.attributes().get("fileset.files.read")));
        return rows;
    }
}
