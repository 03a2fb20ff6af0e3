package io.parquetfileset.write;

/** What has become of one input. */
public sealed interface Outcome {
    record Written(long rows) implements Outcome {}

    record Failed(String reason) implements Outcome {}

    /** The commit had no room for it, and it should be offered again. */
    record Deferred() implements Outcome {}

    /** Its rows may be in the folder, but its commit cannot be finished now. It should be offered again later. */
    record Held(String reason) implements Outcome {}
}
