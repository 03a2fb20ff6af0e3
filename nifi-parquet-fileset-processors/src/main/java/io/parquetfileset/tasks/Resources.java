package io.parquetfileset.tasks;

import java.nio.file.Path;

/** What one run or one commit may use of the machine, and the signal that ends it. */
public record Resources(int threads, MemoryBudgets memory, Path spillDirectory, StopSignal stop) {
    /** For work that no processor's properties govern. */
    public static Resources of(int threads) {
        return new Resources(
                threads, MemoryBudgets.SHARED, Path.of(System.getProperty("java.io.tmpdir")), StopSignal.NEVER);
    }
}
