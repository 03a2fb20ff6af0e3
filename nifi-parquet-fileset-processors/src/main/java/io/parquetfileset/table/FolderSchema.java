package io.parquetfileset.table;

import static java.util.Objects.requireNonNull;

import io.parquetfileset.parquet.FooterReader;
import io.parquetfileset.parquet.ReadOptions;
import io.parquetfileset.pattern.PathFacts;
import io.parquetfileset.pattern.PathTemplate;
import io.parquetfileset.pattern.PathText;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Names;
import io.parquetfileset.schema.Widening;
import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.tasks.Resources;
import io.parquetfileset.tasks.StopSignal;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.time.ZoneId;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A folder's schema and layout, kept as numbered records under it so that two writers cannot give one new column two
 * types. A folder without a record has those of its files, and one without files starts afresh. For one commit at a time.
 */
public final class FolderSchema implements TargetSchema {
    private final Storage storage;
    private final DataProbe probe;
    private final PathTemplate template;
    private final ZoneId zone;
    private final Resources resources;
    private final StopSignal stop;
    private int number;

    /** What binds this commit: the folder's own record or, for a new partition of a folder, that folder's. */
    private @Nullable FolderRecord binding;

    private boolean recorded;
    private boolean empty;
    private @Nullable List<DataFile> files;

    public FolderSchema(Storage storage, DataProbe probe, PathTemplate template, ZoneId zone, Resources resources) {
        this.storage = storage;
        this.probe = probe;
        this.template = template;
        this.zone = zone;
        this.resources = resources;
        stop = resources.stop();
    }

    @Override
    public StructType load() throws IOException {
        FolderRecord.Latest latest = storage.has("", false) ? null : FolderRecord.latest(storage);
        number = latest == null ? 0 : latest.number();
        empty = !probe.hasData(stop);
        files = null;
        binding = latest == null || empty ? null : latest.record();
        recorded = binding != null;
        if (empty) {
            requireKeyOfSiblings();
            return inherited();
        }
        requireLayout(binding == null ? null : binding.keys());
        return binding != null ? binding.schema() : ofFiles();
    }

    /** A new Directory that is itself a partition folder must be one more of those beside it. */
    private void requireKeyOfSiblings() throws IOException {
        Storage own = storage.resolved("");
        if (PathText.keyOf(Entry.nameOf(own.describe(""))) instanceof String key
                && own.parent() instanceof Storage parent) {
            List<String> keys;
            try {
                keys = parent.names("").stream()
                        .filter(name -> !name.equals(Entry.nameOf(own.describe(""))))
                        .map(PathText::keyOf)
                        .filter(Objects::nonNull)
                        .distinct()
                        .toList();
            } catch (AccessDeniedException closedToUs) {
                return;
            }
            if (!keys.isEmpty() && !keys.contains(key) && new DataProbe(parent).hasData(stop)) {
                throw otherLayout(parent, keys, List.of(key));
            }
        }
    }

    private StructType inherited() throws IOException {
        if (!(FolderRecord.above(storage) instanceof FolderRecord.Inherited above)
                || !new DataProbe(above.folder()).hasData(stop)) {
            return StructType.EMPTY;
        }
        List<String> keys = Stream.concat(above.keysBetween().stream(), template.keys().stream())
                .toList();
        if (above.record().keys() instanceof List<String> theirs && !theirs.equals(keys)) {
            throw otherLayout(above.folder(), theirs, keys);
        }
        binding = above.record();
        Names inPath = new Names(above.keysBetween());
        return new StructType(binding.schema().columns().stream()
                .filter(column -> inPath.find(column.name()) < 0)
                .toList());
    }

    /** Where no layout is recorded, one file that has ours is enough. Where another is, all must have ours by now. */
    private void requireLayout(@Nullable List<String> recordedKeys) throws IOException {
        List<String> wanted = template.keys();
        if (wanted.equals(recordedKeys)) {
            return;
        }
        DataFile same = firstParquet(file -> keysOf(file).equals(wanted));
        DataFile other = same != null && recordedKeys == null
                ? null
                : firstParquet(file -> !keysOf(file).equals(wanted));
        if (other != null) {
            throw otherLayout(storage, keysOf(other), wanted);
        }
        if (same == null && recordedKeys != null) {
            throw otherLayout(storage, recordedKeys, wanted);
        }
    }

    private static List<String> keysOf(DataFile file) {
        return file.facts().all().stream().map(PathFacts.Fact::column).toList();
    }

    private @Nullable DataFile firstParquet(Predicate<DataFile> wanted) throws IOException {
        for (DataFile file : files()) {
            if (wanted.test(file) && FooterReader.isParquet(storage, file.entry())) {
                return file;
            }
        }
        return null;
    }

    private static FileSetException otherLayout(Storage folder, List<String> theirs, List<String> ours) {
        return new FileSetException(
                "[%s] is partitioned by %s, but these rows would be by %s, and other tools cannot read such a mix. Change Partition By, or write to another folder."
                        .formatted(
                                folder.describe(""),
                                theirs.isEmpty() ? "no key" : theirs,
                                ours.isEmpty() ? "no key" : ours));
    }

    private List<DataFile> files() throws IOException {
        if (files == null) {
            files = FolderIndex.of(storage).list(FileQuery.all(resources)).files();
        }
        return files;
    }

    private StructType ofFiles() throws IOException {
        List<Inspected> inspected = new Inspector(files(), ReadOptions.DEFAULT, false, resources).inspect();
        // Types that were merely inferred from folder names bind nobody.
        StoredColumns stored = new StoredColumns(StructType.EMPTY, inspected);
        stored.schema().names().forEach(stored::requireAgreement);
        return Widening.typed(stored.schema()) instanceof StructType typed ? typed : StructType.EMPTY;
    }

    @Override
    public void admit(List<String> folders, boolean dependsOnZone) throws IOException {
        if (dependsOnZone
                && binding != null
                && binding.zone() instanceof String theirs
                && !ZoneId.of(theirs).getRules().equals(zone.getRules())
                && !ZoneId.of(theirs).normalized().equals(zone.normalized())) {
            throw new FileSetException(
                    "The dates in the paths of [%s] are in %s, but Time Zone is %s. Set it to %2$s, or write to another folder."
                            .formatted(storage.describe(""), theirs, zone));
        }
        for (String folder : storage.remote() ? List.<String>of() : folders) {
            String top = folder.split("/", 2)[0];
            if (!top.isEmpty()
                    && storage.stat(top) instanceof Entry entry
                    && (entry.linked() || PathText.keyOf(top) == null)) {
                TableFormats.requirePlain(storage.resolved(folder));
            }
        }
    }

    @Override
    public boolean extend(StructType schema, boolean dependsOnZone) throws IOException {
        int levels =
                Math.max(template.levels(), recorded ? requireNonNull(binding).levels() : 0);
        FolderRecord plain = binding != null && binding.zone() != null
                ? new FolderRecord(schema, template.keys(), levels, binding.zone(), binding.zoneFromStart())
                : new FolderRecord(
                        schema, template.keys(), levels, dependsOnZone ? zone.getId() : null, dependsOnZone && empty);
        FolderRecord record = (binding == null ? plain : plain.with(schema, binding.bucketed(), binding.retyped()))
                .with(schema, template.bucketedColumns(), List.of());
        if (recorded && record.equals(binding)) {
            // A column may have got another type while the rows were being staged.
            return !storage.has(FolderRecord.path(number + 1), false);
        }
        new Summaries(storage).removeAround("");
        return record.publish(storage, number + 1);
    }
}
