package io.parquetfileset.write;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.parquetfileset.parquet.EncodedGroup;
import io.parquetfileset.parquet.FileLayout;
import io.parquetfileset.parquet.FileSchema;
import io.parquetfileset.parquet.Footer;
import io.parquetfileset.parquet.GroupEncoder;
import io.parquetfileset.parquet.Limits;
import io.parquetfileset.parquet.ParquetInput;
import io.parquetfileset.parquet.ParquetOutput;
import io.parquetfileset.parquet.ReadOptions;
import io.parquetfileset.parquet.StoredRows;
import io.parquetfileset.parquet.WriteOptions;
import io.parquetfileset.pattern.FileNames;
import io.parquetfileset.rows.Batch;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.storage.Entry;
import io.parquetfileset.table.DataFile;
import io.parquetfileset.table.Inspected;
import io.parquetfileset.table.Inspector;
import io.parquetfileset.table.Revision;
import io.parquetfileset.table.Transaction;
import io.parquetfileset.tasks.Resources;
import io.parquetfileset.tasks.Workers;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Writes one file again as one file, with its rows in their order and its row groups' edges where they were. Thread-safe;
 * a file is decoded on the calling thread.
 */
final class FileRewriter {
    /** What a new file has in place of its original's schema, footer entries and values. */
    record Form(
            FileSchema schema,
            Footer.WriterEntries writerEntries,
            Map<String, String> otherEntries,
            UnaryOperator<Batch> conversion) {
        static Form of(Footer footer) {
            return new Form(footer.storedSchema(), footer.writerEntries(), footer.otherEntries(), batch -> batch);
        }
    }

    private record Storing(FileSchema schema, List<String> bloomFilterColumns) {}

    private final WriteOptions options;
    private final Resources resources;
    private final Inspector inspector;
    private final Cache<Storing, FileLayout> layouts =
            Caffeine.newBuilder().maximumSize(16).executor(Runnable::run).build();

    FileRewriter(ReadOptions reading, WriteOptions options, Resources resources) {
        this.options = options;
        this.resources = resources;
        inspector = new Inspector(List.of(), reading, false, resources);
    }

    /** For {@link #without}. */
    static FileRewriter asStored(WriteOptions options, Resources resources) {
        return new FileRewriter(ReadOptions.AS_STORED, options, resources);
    }

    /** Stages what is left of the file without these rows, for the folder {@code folder} of the commit. */
    Revision.Successor without(BitSet rows, Inspected file, Revision commit, String folder) throws IOException {
        // Only a name that is not unique needs the footer to say who wrote the file.
        return rows.cardinality() == file.rows()
                        && (file.rows() == 0
                                || FileNames.isUnique(file.file().entry().name()))
                ? new Revision.Successor(null, List.of(), null)
                : rewrite(file.file(), rows, Form::of, commit, folder);
    }

    Revision.Successor rewrite(
            DataFile file, BitSet dropped, Function<Footer, Form> forms, Revision commit, String folder)
            throws IOException {
        resources.stop().check();
        try (ParquetInput input = inspector.open(file, new LongAdder())) {
            Footer footer = inspector.footer(file, input);
            if (dropped.cardinality() == footer.rows()) {
                return new Revision.Successor(null, List.of(), footer.commit());
            }
            footer.storedSchema().requireRewritable();
            Form form = forms.apply(footer);
            Transaction transaction = commit.transaction();
            String name = FileNames.withoutSuffix(file.entry().name());
            Transaction.Output stream = transaction.stage(
                    null,
                    number -> Entry.join(
                            folder, FileNames.unique(FileNames.isUnique(name) ? "" : name, transaction.id(), number)));
            List<Integer> rowGroups;
            try (stream) {
                FileLayout layout =
                        layouts.get(new Storing(form.schema(), footer.columnsWithBloomFilters()), this::layout);
                ParquetOutput output = new ParquetOutput(layout, stream);
                rowGroups = copy(footer, input, dropped, form, layout, groups -> {
                    for (EncodedGroup group : groups) {
                        output.write(group);
                        stream.countRows(group.rows());
                    }
                });
                Map<String, String> entries = new TreeMap<>(form.otherEntries());
                // What was not text cannot be written back.
                entries.entrySet().removeIf(entry -> entry.toString().indexOf('\uFFFD') >= 0);
                entries.putAll(ParquetOutput.entries(transaction.id(), form.writerEntries()));
                output.finish(entries);
            }
            if (stream.file().rows() != footer.rows() - dropped.cardinality()) {
                throw Limits.corrupt("its footer counts other rows than were read");
            }
            return new Revision.Successor(stream.file(), rowGroups, footer.commit());
        } catch (FileSetException e) {
            throw new FileSetException("Cannot rewrite [" + file.uri() + "]", e);
        }
    }

    /** The rows keep their order, whatever Sort By says, and a column keeps its Bloom filter. */
    private FileLayout layout(Storing storing) {
        return new FileLayout(
                storing.schema(),
                new WriteOptions(
                        options.codec(),
                        options.columnCodecs(),
                        Stream.concat(options.bloomFilterColumns().stream(), storing.bloomFilterColumns().stream())
                                .toList(),
                        List.of(),
                        options.rowGroupBytes(),
                        Long.MAX_VALUE,
                        options.forOlderReaders()));
    }

    /** Returns {@link StandIn#rowGroups}. */
    private List<Integer> copy(
            Footer footer,
            ParquetInput input,
            BitSet dropped,
            Form form,
            FileLayout layout,
            Workers.Action<List<EncodedGroup>> output)
            throws IOException {
        List<Long> rowsBeforeOld = new ArrayList<>();
        List<Long> rowsBeforeNew = new ArrayList<>(List.of(0L));
        long kept = 0;
        try (GroupEncoder encoder = new GroupEncoder(layout, resources, groups -> {
            output.run(groups);
            groups.forEach(group -> rowsBeforeNew.add(rowsBeforeNew.getLast() + group.rows()));
        })) {
            for (int index = 0; index < footer.groups().size(); index++) {
                Footer.Group group = footer.groups().get(index);
                int row = Math.toIntExact(group.firstRow());
                rowsBeforeOld.add(kept);
                if (dropped.nextClearBit(row) >= row + group.rows()) {
                    continue;
                }
                encoder.endGroup();
                try (StoredRows batches = new StoredRows(footer, index, input, resources)) {
                    for (Batch batch = batches.next(); batch != null; row += batch.size(), batch = batches.next()) {
                        resources.stop().check();
                        Batch rest = without(dropped, row, batch);
                        if (rest.size() > 0) {
                            encoder.add(form.conversion().apply(rest));
                            kept += rest.size();
                        }
                    }
                }
            }
            encoder.finish();
        }
        rowsBeforeOld.add(kept);
        return rowsBeforeOld.stream()
                .map(rows -> Collections.binarySearch(rowsBeforeNew, rows))
                .toList();
    }

    private static Batch without(BitSet dropped, int firstRow, Batch batch) {
        BitSet own = dropped.get(firstRow, firstRow + batch.size());
        if (own.isEmpty()) {
            return batch;
        }
        own.flip(0, batch.size());

        return batch.take(own.stream().toArray(), own.cardinality());
    }
}
