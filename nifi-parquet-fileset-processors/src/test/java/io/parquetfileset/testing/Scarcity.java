package io.parquetfileset.testing;

import io.parquetfileset.tasks.MemoryBudget;
import java.util.ArrayList;
import java.util.List;

/** Takes all that some budgets will grant, as other processors might, until it is closed. */
public final class Scarcity implements AutoCloseable {
    private final List<MemoryBudget.Lease> leases = new ArrayList<>();

    private Scarcity() {}

    public static Scarcity of(MemoryBudget... budgets) {
        Scarcity scarcity = new Scarcity();
        for (MemoryBudget budget : budgets) {
            long bytes = 1L << 40;
            while (bytes > 0) {
                MemoryBudget.Lease lease = budget.holder().lease();
                scarcity.leases.add(lease);
                bytes = lease.tryGrow(bytes) ? bytes : bytes / 2;
            }
        }
        return scarcity;
    }

    @Override
    public void close() {
        leases.forEach(MemoryBudget.Lease::close);
    }
}
