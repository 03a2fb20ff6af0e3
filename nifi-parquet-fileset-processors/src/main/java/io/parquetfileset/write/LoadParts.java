package io.parquetfileset.write;

import static java.util.stream.Collectors.toSet;

import io.parquetfileset.parquet.Footer;
import io.parquetfileset.pattern.FileNames;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.storage.Entry;
import io.parquetfileset.table.Load;
import io.parquetfileset.table.LoadRefusedException;
import io.parquetfileset.table.LoadRules;
import io.parquetfileset.table.PartitionContents;
import io.parquetfileset.table.Transaction;
import io.parquetfileset.table.WritableFolder;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Writes inputs as parts of a {@link Load}, which overwrites, fails on or skips the partitions that have other files. */
public final class LoadParts implements WriteMode {
    private final WritableFolder folder;
    private final Load load;
    private final LoadRules rules;
    private final WriteSettings settings;
    private final Map<PartitionContents.Partition, Set<String>> taken = new ConcurrentHashMap<>();

    public LoadParts(WritableFolder folder, LoadRules rules, WriteSettings settings) {
        this.folder = folder;
        this.rules = rules;
        this.settings = settings;
        load = folder.load(rules.identifier());
    }

    @Override
    public Map<Input, Outcome> recover(List<Input> inputs) throws IOException {
        load.begin(rules, settings.resources().threads());
        Map<Input, Outcome> outcomes = new HashMap<>();
        List<Input> fresh = new ArrayList<>();
        for (Input input : inputs) {
            try {
                if (load.rowsOf(input.part(), rules, settings.resources()) instanceof Long rows) {
                    outcomes.put(input, new Outcome.Written(rows));
                } else {
                    fresh.add(input);
                }
            } catch (LoadRefusedException e) {
                outcomes.put(input, new Outcome.Failed(FileSetException.explain(e)));
            }
        }
        int room = load.room(rules);
        Set<String> keys = new HashSet<>();
        for (Input input : fresh) {
            if (room == 0) {
                outcomes.put(input, new Outcome.Failed(FileSetException.explain(load.full())));
            } else if (keys.size() == room || !keys.add(input.part().key())) {
                outcomes.put(input, new Outcome.Deferred());
            }
        }
        return outcomes;
    }

    @Override
    public boolean admits(PartitionContents.Partition partition) throws IOException {
        PartitionContents.State state = load.contents().of(partition, settings.resources());
        taken.put(
                partition,
                state.others().stream()
                        .map(file -> Entry.nameOf(file.path()))
                        .filter(name -> !FileNames.isUnique(name))
                        .collect(toSet()));
        return rules.admit(state, folder.storage().describe(partition.folder()));
    }

    @Override
    public boolean isTaken(PartitionContents.Partition partition, String name) {
        return taken.getOrDefault(partition, Set.of()).contains(name);
    }

    @Override
    public Footer.WriterEntries entries(StructType partitionColumns, boolean namedByColumn) {
        return new Footer.WriterEntries(partitionColumns, rules.identifier(), load.began(), namedByColumn);
    }

    @Override
    public Transaction begin() {
        return load.stage();
    }

    @Override
    public boolean commit(Transaction transaction, Map<Input, Long> rows) throws IOException {
        Map<Load.Part, Long> parts = new HashMap<>();
        rows.forEach((input, count) -> parts.put(input.part(), count));
        return load.add(transaction, parts, rules, settings.template().fileHoldsColumn());
    }

    @Override
    public @Nullable Effect finish(List<Input> written) throws IOException {
        if (written.isEmpty()) {
            return new Effect(List.of(), Set.of(), false);
        }
        return load.publish(written.stream().map(Input::part).toList(), rules, settings.resources())
                        instanceof Load.Published done
                ? new Effect(done.changes(), done.folders(), done.whole())
                : null;
    }
}
