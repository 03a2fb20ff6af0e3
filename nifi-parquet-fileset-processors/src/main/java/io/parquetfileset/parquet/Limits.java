package io.parquetfileset.parquet;

import io.parquetfileset.schema.FileSetException;
import java.util.Locale;
import java.util.concurrent.CancellationException;

/** What is refused rather than allowed to exhaust the heap. The sizes grow with the heap. */
public final class Limits {
    private static final long HEAP_STEP = 128L << 20;

    /** Files and folders in one listing: a million at a 1 GB heap. A run keeps a few hundred bytes for each. */
    public static final long LISTED = heapSteps() * 125_000;

    /** 64 MB at a 1 GB heap. */
    static final long FOOTER_BYTES = sixteenthOfHeap();
    /** 320 MB at a 1 GB heap: for one column's dictionary and page, compressed and not. */
    static final long PAGE_BYTES = sixteenthOfHeap() * 5;

    /** 64 MB at a 1 GB heap: for one row as vectors. Printing or encoding it takes five times that. */
    public static final long ROW_BYTES = sixteenthOfHeap();

    /** Elements in the lists and maps of one column of a page that is passed over. */
    static final long ENTRIES = ROW_BYTES / 4;

    static final int NESTING = 200;

    /** Of what is written, nested fields included. */
    public static final int COLUMNS = 20_000;

    private Limits() {}

    /** The JVM reports a little less than it was given, so this is rounded up. */
    private static long heapSteps() {
        return Math.ceilDiv(Runtime.getRuntime().maxMemory(), HEAP_STEP);
    }

    private static long sixteenthOfHeap() {
        return Math.min(1L << 28, heapSteps() * HEAP_STEP / 16);
    }

    public static void requireColumns(int columns) {
        if (columns > COLUMNS) {
            throw new FileSetException(String.format(
                    Locale.ROOT,
                    "The rows have more than the limit of %,d columns, nested fields included. If the names are data, store them in a MAP.",
                    COLUMNS));
        }
    }

    public static void requireRow(long bytes) {
        if (bytes > ROW_BYTES) {
            throw new FileSetException(
                    "A row takes more than the limit of %d MB at this heap size. Leave out its largest columns, or give NiFi more heap."
                            .formatted(ROW_BYTES >> 20));
        }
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
