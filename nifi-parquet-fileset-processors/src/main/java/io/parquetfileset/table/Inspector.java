package io.parquetfileset.table;

import io.parquetfileset.parquet.AvroSchemas;
import io.parquetfileset.parquet.Footer;
import io.parquetfileset.parquet.FooterReader;
import io.parquetfileset.parquet.ParquetInput;
import io.parquetfileset.parquet.ReadOptions;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.Interned;
import io.parquetfileset.storage.Entry;
import io.parquetfileset.tasks.Resources;
import io.parquetfileset.tasks.Workers;
import java.io.IOException;
import java.lang.ref.SoftReference;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a run's footers. It keeps the first ones for their rows to be read with, unless the heap gets short. */
public final class Inspector {
    private final FooterReader footers;
    private final Resources resources;
    private final Interned schemas = new Interned();
    private final Map<String, String> avroSchemas = new ConcurrentHashMap<>();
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
                Footer footer = footer(file, input);
                StructType schema = footer.schema().equals(lastSchema) ? lastSchema : schemas.of(footer.schema());
                lastSchema = schema;
                return new Inspected(
                        file,
                        schema,
                        footer.leavesWithValues(),
                        footer.writerEntries().partitionColumns(),
                        file.overlay() == null
                                        && footer.otherEntries().get(AvroSchemas.FOOTER_KEY) instanceof String text
                                ? avroSchemas.computeIfAbsent(text, same -> same)
                                : null,
                        List.copyOf(footer.groups()),
                        bytes.sum(),
                        null,
                        false,
                        room.addAndGet(-footer.weight()) > 0 ? new SoftReference<>(footer) : null);
            } catch (ErasedFileException e) {
                return inOriginalGroups(file, e.standIn());
            } catch (StoreUnavailableException e) {
                throw e;
            } catch (IOException | RuntimeException | OutOfMemoryError e) {
                resources.stop().check();
                error = file.explain(e);
                gone = e instanceof FileGoneException;
            }
        }
        return new Inspected(
                file,
                StructType.EMPTY,
                new BitSet(),
                StructType.EMPTY,
                null,
                List.of(),
                bytes.sum(),
                error,
                gone,
                null);
    }

    /** The file that has what a deletion has left of {@code original}; null if it has left nothing. */
    public @Nullable Inspected inspectStandIn(DataFile original, StandIn standIn) throws StoreUnavailableException {
        if (standIn.name() == null) {
            return null;
        }
        String path = Entry.join(Entry.parentOf(original.entry().path()), standIn.name());
        return inspect(original.with(new Entry(path, false, standIn.size(), 1)));
    }

    /** The original with its stand-in's rows, so that cursors and work units, which count its row groups, stay true. */
    private Inspected inOriginalGroups(DataFile original, StandIn standIn) throws StoreUnavailableException {
        Inspected rest = inspectStandIn(original, standIn);
        if (rest == null || rest.rows() == 0) {
            return new Inspected(
                    original,
                    StructType.EMPTY,
                    new BitSet(),
                    StructType.EMPTY,
                    null,
                    List.of(),
                    0,
                    rest == null ? null : rest.error(),
                    rest != null && rest.gone(),
                    null);
        }
        List<Footer.Group> groups = new ArrayList<>();
        long firstRow = 0;
        for (int group = 0; group + 1 < standIn.rowGroups().size(); group++) {
            List<Footer.Group> parts = rest.groups()
                    .subList(standIn.rowGroups().get(group), standIn.rowGroups().get(group + 1));
            groups.add(new Footer.Group(
                    firstRow,
                    parts.stream().mapToLong(Footer.Group::rows).sum(),
                    parts.stream().mapToLong(Footer.Group::bytes).sum(),
                    parts.stream().mapToLong(Footer.Group::uncompressedBytes).sum()));
            firstRow += groups.getLast().rows();
        }
        return new Inspected(
                original,
                rest.schema(),
                rest.leavesWithValues(),
                rest.partitionColumns(),
                rest.avroSchema(),
                groups,
                rest.bytesRead(),
                null,
                false,
                null);
    }

    /** The footer as it was kept, or read again. */
    public Footer footer(Inspected file, ParquetInput input) throws IOException {
        Footer kept = file.footer() == null ? null : file.footer().get();
        return kept != null ? kept : footer(file.file(), input);
    }

    public Footer footer(DataFile file, ParquetInput input) throws IOException {
        return footers.read(
                input, file.overlay() == null ? null : file.overlay().fields());
    }
}
