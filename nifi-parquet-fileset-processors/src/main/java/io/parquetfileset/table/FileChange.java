package io.parquetfileset.table;

/** A file that a commit added or removed. {@code path} is from the folder that was written to. */
public record FileChange(boolean added, String path, long rows, long bytes) {}
