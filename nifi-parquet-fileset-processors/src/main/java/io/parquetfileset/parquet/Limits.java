package io.parquetfileset.parquet;

import io.parquetfileset.schema.FileSetException;
import java.util.concurrent.CancellationException;

/** What is refused rather than allowed to exhaust the heap. The sizes grow with the heap. */
public final class Limits {
    /** 64 MB at a 1 GB heap. */
    static final long FOOTER_BYTES = shareOfHeap(16);
    /** 256 MB at a 1 GB heap: for one page, and for the pages of all columns that are in use at once. */
    static final long PAGE_BYTES = shareOfHeap(4);
    /** Elements in the lists and maps of one column of a batch. */
    static final long ENTRIES = PAGE_BYTES / 16;

    static final int NESTING = 200;

    private Limits() {}

    private static long shareOfHeap(int divisor) {
        return Math.min(1L << 29, Math.ceilDiv(Runtime.getRuntime().maxMemory(), 128L << 20) * (128L << 20) / divisor);
    }

    static FileSetException exceeded(String what, long bytes, long limit) {
        return new FileSetException(
                "%s takes %d MB, past the limit of %d MB at this heap size. Rewrite the file in smaller pieces, or give NiFi more heap."
                        .formatted(what, bytes >> 20, limit >> 20));
    }

    /** For what a decoder throws on bytes that it did not expect, whose own text would mean nothing to a user. */
    static RuntimeException corrupt(String how, RuntimeException fault) {
        return fault instanceof FileSetException || fault instanceof CancellationException ? fault : corrupt(how);
    }

    public static FileSetException corrupt(String how) {
        return new FileSetException("The file is corrupt: %s. Restore it from its source.".formatted(how));
    }
}
