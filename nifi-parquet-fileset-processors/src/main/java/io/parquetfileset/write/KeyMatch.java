package io.parquetfileset.write;

import io.parquetfileset.rows.ByteSink;
import io.parquetfileset.scan.Plan;
import io.parquetfileset.scan.RowSearch;
import io.parquetfileset.table.Inspected;
import io.parquetfileset.tasks.MemoryBudget;
import io.parquetfileset.tasks.Resources;
import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Which rows of an upsert and of its target give way. Keys that do not fit the heap together are dealt into several
 * rounds by their hash, each of which reads the stored keys again.
 *
 * @param superseded the numbers of the incoming rows that a later one, incoming or stored, leaves without effect
 * @param replaced the stored rows that go, by their file
 */
record KeyMatch(BitSet superseded, Map<Inspected, BitSet> replaced) {
    private static final long SMALLEST_ROUND = 8 << 20;

    /** {@code stored} gives the rows that may have one of the keys, with {@link KeyColumns#needed}; null if there are none. */
    static KeyMatch of(KeySpool keys, @Nullable Plan stored, Upsert.Rules rules, Resources resources)
            throws IOException {
        KeyMatch match = new KeyMatch(new BitSet(), Collections.synchronizedMap(new IdentityHashMap<>()));
        long weight = keys.bytes() + (long) KeyTable.KEY_WEIGHT * keys.count();
        try (MemoryBudget.Lease lease = resources.memory().encoding().holder().lease()) {
            int rounds = 1;
            while (weight / rounds > SMALLEST_ROUND && !lease.tryGrow(weight / rounds)) {
                rounds += 1 + rounds / 4;
            }
            for (int round = 0; round < rounds; round++) {
                KeyTable table = match.incoming(keys, round, rounds);
                if (stored != null) {
                    match.meet(table, stored, rules);
                }
                table.outdatedRows().forEach(match.superseded::set);
            }
        }
        return match;
    }

    private KeyTable incoming(KeySpool keys, int round, int rounds) throws IOException {
        KeyTable table = new KeyTable(keys.count() / rounds, (int) (keys.bytes() / rounds / 2));
        CRC32C hash = new CRC32C();
        keys.forEach((row, array, start, keyLength, versionLength) -> {
            hash.reset();
            hash.update(array, start, rounds == 1 ? 0 : keyLength);
            if (hash.getValue() % rounds == round) {
                table.add(row, array, start, keyLength, versionLength, superseded);
            }
        });
        table.seal();
        return table;
    }

    private void meet(KeyTable table, Plan stored, Upsert.Rules rules) throws IOException {
        KeyColumns columns = new KeyColumns(stored.schema().output(), rules);
        RowSearch search = new RowSearch(stored);
        RowSearch.forEach(
                stored.files(),
                stored.query().resources().threads(),
                file -> search.visit(file, (batch, numbers) -> {
                    ByteSink scratch = new ByteSink(64);
                    int[] going = IntStream.range(0, batch.size())
                            .filter(row -> table.meet(batch, row, columns, scratch))
                            .map(numbers)
                            .toArray();
                    if (going.length > 0) {
                        BitSet rows = replaced.computeIfAbsent(file, unused -> new BitSet());
                        synchronized (rows) {
                            Arrays.stream(going).forEach(rows::set);
                        }
                    }
                }));
    }
}
