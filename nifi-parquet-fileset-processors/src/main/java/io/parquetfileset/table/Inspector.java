package io.parquetfileset.table;

import io.parquetfileset.parquet.Footer;
import io.parquetfileset.parquet.FooterReader;
import io.parquetfileset.parquet.ParquetInput;
import io.parquetfileset.parquet.ReadOptions;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.Interned;
import io.parquetfileset.tasks.Resources;
import io.parquetfileset.tasks.Workers;
import java.io.IOException;
import java.lang.ref.SoftReference;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Reads a run's footers. It keeps the first ones for their rows to be read with, unless the heap gets short. */
public final class Inspector {
    private final FooterReader footers;
    private final Resources resources;
    private final Interned schemas = new Interned();
    private final AtomicLong room = new AtomicLong(Runtime.getRuntime().maxMemory() / 10);
    private volatile StructType lastSchema = StructType.EMPTY;

    private final List<DataFile> files;
    private final List<DataFile> witnesses;

    public Inspector(List<DataFile> files, ReadOptions options, boolean statistics, Resources resources) {
        this.resources = resources;
        this.files = files;
        witnesses = Stream.of(files, files.reversed())
                .flatMap(all ->
                        all.stream().filter(file -> file.entry().size() > 0).limit(1))
                .toList();
        footers = new FooterReader(options, statistics, resources.memory());
    }

    public ParquetInput open(DataFile file, LongAdder bytesRead) {
        DataFile witness = null;
        for (DataFile other : witnesses) {
            witness = other.entry().equals(file.entry()) && other.source().equals(file.source()) ? witness : other;
        }
        return new ParquetInput(new WitnessedSource(file.source(), witness), file.entry(), bytesRead);
    }

    public List<Inspected> inspect() throws IOException {
        Inspected[] inspected = new Inspected[files.size()];
        Workers.forEach(
                IntStream.range(0, files.size()).boxed().toList(),
                files.isEmpty() ? 1 : files.getFirst().source().parallelism(resources.threads()),
                i -> {
                    resources.stop().check();
                    inspected[i] = inspect(files.get(i));
                });
        return List.of(inspected);
    }

    Inspected inspect(DataFile file) throws StoreUnavailableException {
        LongAdder bytes = new LongAdder();
        String error = null;
        boolean gone = false;
        if (file.entry().size() > 0) {
            try (ParquetInput input = open(file, bytes)) {
                Footer footer = footers.read(input);
                StructType schema = footer.schema().equals(lastSchema) ? lastSchema : schemas.of(footer.schema());
                lastSchema = schema;
                return new Inspected(
                        file,
                        schema,
                        footer.leavesWithValues(),
                        footer.writerEntries().partitionColumns(),
                        List.copyOf(footer.groups()),
                        bytes.sum(),
                        null,
                        false,
                        room.addAndGet(-footer.weight()) > 0 ? new SoftReference<>(footer) : null);
            } catch (StoreUnavailableException e) {
                throw e;
            } catch (IOException | RuntimeException | OutOfMemoryError e) {
                resources.stop().check();
                error = file.explain(e);
                gone = e instanceof FileGoneException;
            }
        }
        return new Inspected(
                file, StructType.EMPTY, new BitSet(), StructType.EMPTY, List.of(), bytes.sum(), error, gone, null);
    }

    /** The footer as it was kept, or read again. */
    public Footer footer(Inspected file, ParquetInput input) throws IOException {
        Footer kept = file.footer() == null ? null : file.footer().get();
        return kept != null ? kept : footers.read(input);
    }
}
