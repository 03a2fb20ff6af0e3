package io.parquetfileset.write;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.parquetfileset.storage.Entry;
import io.parquetfileset.table.FileChange;
import io.parquetfileset.table.Ledger;
import io.parquetfileset.table.Transaction;
import io.parquetfileset.table.WritableFolder;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Adds files, and waits for nobody. */
public final class Append implements WriteMode {
    private final WritableFolder folder;
    private final WriteSettings settings;
    private final Set<FileChange> changes = new LinkedHashSet<>();

    /** Large inputs are nearly always new, so they are staged first, and looked for once that has given their keys. */
    private List<Input> putOff = List.of();

    public Append(WritableFolder folder, WriteSettings settings) {
        this.folder = folder;
        this.settings = settings;
    }

    @Override
    public Map<Input, Outcome> recover(List<Input> given) throws IOException {
        putOff = given.size() == 1 && !given.getFirst().hasKeyAtHand() ? given : List.of();
        List<Input> inputs = putOff.isEmpty() ? given : List.of();
        Map<String, Ledger.Earlier> earlier = earlier(inputs);
        Map<Input, Outcome> outcomes = new HashMap<>();
        Set<String> keys = new HashSet<>();
        for (Input input : inputs) {
            switch (earlier.get(input.key())) {
                case Ledger.Appended appended -> {
                    outcomes.put(input, new Outcome.Written(appended.rows()));
                    changes.addAll(appended.changes());
                }
                case Ledger.Unfinished(String reason) -> outcomes.put(input, new Outcome.Held(reason));
                case Ledger.PartlyLost(String reason) -> outcomes.put(input, new Outcome.Failed(reason));
                case null -> {
                    if (!keys.add(input.key())) {
                        outcomes.put(input, new Outcome.Deferred());
                    }
                }
            }
        }
        return outcomes;
    }

    private Map<String, Ledger.Earlier> earlier(List<Input> inputs) throws IOException {
        return inputs.isEmpty()
                ? Map.of()
                : folder.ledger()
                        .recover(
                                inputs.stream().collect(toMap(Input::key, Input::hasSucceededHere, Boolean::logicalOr)),
                                settings.resources().threads());
    }

    @Override
    public boolean confirmNew() throws IOException {
        boolean confirmed = earlier(putOff).isEmpty();
        putOff = List.of();
        return confirmed;
    }

    @Override
    public Transaction begin() {
        return folder.begin();
    }

    @Override
    public boolean commit(Transaction transaction, Map<Input, Long> rows) throws IOException {
        if (!transaction.files().isEmpty()) {
            Map<String, Long> byKey = new HashMap<>();
            rows.forEach((input, count) -> byKey.put(input.key(), count));
            changes.addAll(transaction.append(
                    folder.ledger(),
                    byKey,
                    settings.marker(),
                    settings.resources().threads()));
        }
        return true;
    }

    @Override
    public Effect finish(List<Input> written) {
        return new Effect(
                List.copyOf(changes),
                changes.stream().map(change -> Entry.parentOf(change.path())).collect(toSet()),
                true);
    }

    @Override
    public void acknowledge(List<Input> written) {
        folder.ledger().acknowledge(written.stream().map(Input::key).toList());
    }
}
