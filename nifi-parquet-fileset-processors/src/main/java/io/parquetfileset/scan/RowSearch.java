package io.parquetfileset.scan;

import static java.util.Objects.requireNonNull;

import io.parquetfileset.parquet.Footer;
import io.parquetfileset.parquet.FooterReader;
import io.parquetfileset.parquet.GroupMemory;
import io.parquetfileset.parquet.ParquetInput;
import io.parquetfileset.rows.Batch;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.table.Inspected;
import io.parquetfileset.tasks.MemoryBudget;
import io.parquetfileset.tasks.Resources;
import io.parquetfileset.tasks.Workers;
import java.io.IOException;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.IntUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Finds out which rows of a plan's files match its filter, by their numbers. Thread-safe. */
public final class RowSearch {
    /** Any thread may call it. {@code numbers} gives each row's number in its file, and is good only during the call. */
    public interface Visitor {
        void visit(Batch matching, IntUnaryOperator numbers);
    }

    private final Plan plan;
    private final Resources resources;

    public RowSearch(Plan plan) {
        this.plan = plan;
        resources = plan.query().resources();
    }

    /** On workers: as many small files at once as the store rewards, and of the others one for each thread. */
    public static void forEach(List<Inspected> files, int threads, Workers.Action<Inspected> action)
            throws IOException {
        Map<Boolean, List<Inspected>> bySize = files.stream()
                .collect(Collectors.partitioningBy(file -> file.file().entry().size() < FooterReader.SMALL_FILE));
        Workers.forEach(requireNonNull(bySize.get(false)), threads, action);
        Workers.forEach(
                requireNonNull(bySize.get(true)),
                files.isEmpty() ? 1 : files.getFirst().file().source().parallelism(threads),
                action);
    }

    public BitSet matching(Inspected file) throws IOException {
        BitSet rows = new BitSet();
        forEachGroup(file, (group, source) -> {
            if (source.matchesWhole()) {
                synchronized (rows) {
                    rows.set(Math.toIntExact(group.firstRow()), Math.toIntExact(group.firstRow() + group.rows()));
                }
            } else {
                read(source, (batch, numbers) -> {
                    synchronized (rows) {
                        IntStream.range(0, batch.size()).map(numbers).forEach(rows::set);
                    }
                });
            }
        });
        return rows;
    }

    public void visit(Inspected file, Visitor visitor) throws IOException {
        forEachGroup(file, (group, source) -> read(source, visitor));
    }

    private static void read(GroupSource source, Visitor visitor) throws IOException {
        while (source.next() instanceof Batch batch) {
            visitor.visit(batch, row -> Math.toIntExact(source.numberOf(row)));
        }
    }

    private interface GroupAction {
        void run(Footer.Group group, GroupSource source) throws IOException;
    }

    private void forEachGroup(Inspected file, GroupAction action) throws IOException {
        file.requireReadable();
        if (file.rows() == 0) {
            return;
        }
        try {
            Footer footer;
            try (ParquetInput input = plan.inspector.open(file.file(), new LongAdder())) {
                footer = plan.inspector.footer(file, input);
            }
            Workers.forEach(
                    IntStream.range(0, footer.groups().size())
                            .filter(group -> footer.groups().get(group).rows() > 0)
                            .boxed()
                            .toList(),
                    Math.ceilDiv(resources.threads(), plan.files().size()),
                    group -> {
                        resources.stop().check();
                        try (ParquetInput input = plan.inspector.open(file.file(), new LongAdder());
                                MemoryBudget.Lease lease =
                                        resources.memory().decoding().holder().lease();
                                GroupMemory pages = new GroupMemory(lease, resources.spillDirectory())) {
                            action.run(
                                    footer.groups().get(group),
                                    new GroupSource(
                                            plan.schema(),
                                            file.file(),
                                            footer,
                                            group,
                                            input,
                                            pages,
                                            resources,
                                            resources.stop()));
                        }
                    });
        } catch (FileSetException e) {
            throw new FileSetException(file.file().explain(e));
        }
    }
}
