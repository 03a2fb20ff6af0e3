package io.parquetfileset.write;

import static java.util.Objects.requireNonNull;

import io.parquetfileset.parquet.EncodedGroup;
import io.parquetfileset.parquet.FileLayout;
import io.parquetfileset.parquet.Footer;
import io.parquetfileset.parquet.GroupEncoder;
import io.parquetfileset.parquet.ParquetOutput;
import io.parquetfileset.pattern.FileNames;
import io.parquetfileset.rows.Batch;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.sort.BlockReader;
import io.parquetfileset.sort.RowBuffer;
import io.parquetfileset.storage.Entry;
import io.parquetfileset.table.Transaction;
import io.parquetfileset.tasks.InOrder;
import io.parquetfileset.tasks.Resources;
import io.parquetfileset.tasks.Workers;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Encodes rows on workers and stages each partition's files in a transaction. Rows that need sorting, by partition or
 * by key, are buffered to the end; others are staged as they come. For one thread.
 */
final class FileStager implements Closeable {
    /** {@code file} is empty for generated names; {@code taken} if that name is known not to be free. */
    record Destination(String folder, String file, boolean taken) {}

    private record Encoded(RowBuffer.PartitionSlice slice, List<EncodedGroup> groups) {}

    private final FileLayout layout;
    private final Transaction transaction;
    private final Map<String, String> footerEntries;
    private final IntFunction<Destination> destinations;
    private final Resources resources;

    private final LongAdder rows = new LongAdder();
    private final RowBuffer buffer;

    /** Null where the rows are buffered. */
    private final @Nullable GroupEncoder direct;

    private @Nullable PartitionFiles large;
    private boolean empty = true;

    /** With {@code onePartition}, every row that is added has partition 0. */
    FileStager(
            FileLayout layout,
            boolean onePartition,
            Transaction transaction,
            Footer.WriterEntries writerEntries,
            Map<String, String> otherEntries,
            IntFunction<Destination> destinations,
            Resources resources) {
        this.layout = layout;
        this.transaction = transaction;
        this.destinations = destinations;
        this.resources = resources;
        footerEntries = new TreeMap<>(otherEntries);
        footerEntries.putAll(ParquetOutput.entries(transaction.id(), writerEntries));
        buffer = new RowBuffer(layout, resources);
        direct = onePartition && layout.options().sortBy().isEmpty()
                ? new GroupEncoder(layout, resources, this::appendToOnly)
                : null;
    }

    boolean isEmpty() {
        return empty;
    }

    /** At least one of the rows must have a partition. */
    void add(Batch batch, int[] partitions) throws IOException {
        empty = false;
        if (direct == null) {
            buffer.add(batch, partitions);
        } else {
            direct.add(batch);
        }
    }

    private void appendToOnly(List<EncodedGroup> groups) throws IOException {
        large = large != null ? large : new PartitionFiles(0);
        large.write(groups);
    }

    /** Fails unless the files then hold {@code expectedRows}. */
    void finish(long expectedRows, int parallelism) throws IOException {
        if (direct == null) {
            drain(parallelism);
        } else {
            direct.finish();
            requireNonNull(large).finish();
        }
        if (rows.sum() != expectedRows) {
            throw new FileSetException("The new files hold %d rows in place of %d, so none was published."
                    .formatted(rows.sum(), expectedRows));
        }
    }

    private void drain(int parallelism) throws IOException {
        try (InOrder<List<Encoded>> encoding =
                new InOrder<>(resources.threads() + 1, resources.memory().encoding(), this::append)) {
            buffer.drain(encoding, (work, last) -> {
                Callable<List<Encoded>> task = () -> encode(work, parallelism);
                if (last) {
                    encoding.finishWith(task);
                } else {
                    encoding.submit(task);
                }
            });
        }
    }

    /** What has been staged stays the transaction's to publish or remove. */
    @Override
    public void close() throws IOException {
        try (PartitionFiles unused = large;
                buffer;
                direct) {
            large = null;
        }
    }

    /** Writes the partitions that are whole in the work, and returns the pieces of the others. */
    private List<Encoded> encode(List<RowBuffer.PartitionSlice> work, int parallelism) throws IOException {
        List<Encoded> pieces = new ArrayList<>();
        List<RowBuffer.PartitionSlice> whole = new ArrayList<>();
        for (RowBuffer.PartitionSlice slice : work) {
            if (slice.first() && slice.last()) {
                whole.add(slice);
            } else {
                pieces.add(new Encoded(slice, encode(slice)));
            }
        }
        Workers.forEach(whole, parallelism, slice -> {
            try (PartitionFiles small = new PartitionFiles(slice.partition())) {
                small.write(encode(slice));
                small.finish();
            }
        });
        return pieces;
    }

    private List<EncodedGroup> encode(RowBuffer.PartitionSlice slice) throws IOException {
        resources.stop().check();
        Batch batch = BlockReader.read(layout.schema(), slice.blocks());
        slice.blocks().clear();
        return EncodedGroup.encode(layout, List.of(batch));
    }

    private void append(List<Encoded> pieces) throws IOException {
        for (Encoded piece : pieces) {
            if (piece.slice().first()) {
                large = new PartitionFiles(piece.slice().partition());
            }
            requireNonNull(large).write(piece.groups());
            if (piece.slice().last()) {
                large.finish();
            }
        }
    }

    /** One partition's files, of which one is open at a time. */
    private final class PartitionFiles implements Closeable {
        private final Destination destination;
        private boolean nameUsed;
        private Transaction.@Nullable Output stream;
        private @Nullable ParquetOutput output;

        PartitionFiles(int partition) {
            destination = destinations.apply(partition);
            nameUsed = destination.taken() || destination.file().isEmpty();
        }

        void write(List<EncodedGroup> groups) throws IOException {
            for (EncodedGroup group : groups) {
                if (output != null && !output.hasRoomFor(group)) {
                    finish();
                }
                if (output == null) {
                    stream = transaction.stage(
                            nameUsed ? null : Entry.join(destination.folder(), destination.file()),
                            number -> Entry.join(
                                    destination.folder(),
                                    FileNames.unique(destination.file(), transaction.id(), number)));
                    nameUsed = true;

                    output = new ParquetOutput(layout, stream);
                }
                output.write(group);
                requireNonNull(stream).countRows(group.rows());
                rows.add(group.rows());
            }
        }

        void finish() throws IOException {
            requireNonNull(output).finish(footerEntries);
            output = null;
            close();
        }

        @Override
        public void close() throws IOException {
            OutputStream open = stream;
            stream = null;
            if (open != null) {
                open.close();
            }
        }
    }
}
