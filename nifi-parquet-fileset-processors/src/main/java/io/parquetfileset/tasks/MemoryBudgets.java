package io.parquetfileset.tasks;

/**
 * The shares of a heap.
 *
 * @param decoding for row groups being decoded
 * @param footers for footers being parsed
 * @param encoding for rows being sorted or encoded
 * @param buffering for rows waiting for their file. Beyond it they spill, which costs less than the collector's work on
 *     a fuller heap
 */
public record MemoryBudgets(
        MemoryBudget decoding, MemoryBudget footers, MemoryBudget encoding, MemoryBudget buffering) {
    /** Those that all processors and services in the NAR draw on. */
    public static final MemoryBudgets SHARED = ofHeap(Runtime.getRuntime().maxMemory());

    public static MemoryBudgets ofHeap(long bytes) {
        return new MemoryBudgets(
                new MemoryBudget(bytes / 4),
                new MemoryBudget(bytes / 20 * 3),
                new MemoryBudget(bytes / 4),
                new MemoryBudget(bytes / 20));
    }
}
