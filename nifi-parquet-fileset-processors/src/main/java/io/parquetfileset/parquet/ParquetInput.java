package io.parquetfileset.parquet;

import io.parquetfileset.rows.ByteSink;
import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.FileSource;
import io.parquetfileset.storage.RangeReader;
import io.parquetfileset.tasks.Workers;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;
import shaded.parquet.org.apache.thrift.TBase;
import shaded.parquet.org.apache.thrift.TException;

/** One file's bytes: opened on first use, fetched in merged ranges, and counted. For one thread at a time. */
public final class ParquetInput implements Closeable {
    record Span(long start, long end) {}

    private final FileSource storage;
    private final Entry file;
    private final NavigableMap<Long, Slice> fetched = new TreeMap<>();
    private final LongAdder counter;
    private @Nullable RangeReader reader;

    /** Adds the bytes that it fetches to {@code counter}. */
    public ParquetInput(FileSource storage, Entry file, LongAdder counter) {
        this.storage = storage;
        this.file = file;
        this.counter = counter;
    }

    FileSource source() {
        return storage;
    }

    long size() {
        return file.size();
    }

    boolean remote() {
        return storage.remote();
    }

    /** Serves later reads from bytes that are already at hand. */
    void keep(long position, Slice bytes) {
        fetched.put(position, bytes);
    }

    /** What is at hand from {@code position} on, if that is at least {@code length} bytes. */
    @Nullable
    Slice atHand(long position, long length) {
        Map.Entry<Long, Slice> near = fetched.floorEntry(position);
        return near != null
                        && position + length <= near.getKey() + near.getValue().length()
                ? near.getValue().from(position - near.getKey())
                : null;
    }

    /** Whether a range that metadata names lies within the file. */
    boolean holds(Footer.Extent extent) {
        return extent.length() > 0 && extent.length() <= size() - extent.offset();
    }

    /** Fills {@code into} from the file. False if the bytes are not such a structure. */
    boolean parse(Footer.Extent extent, TBase<?, ?> into) throws IOException {
        if (!holds(extent)) {
            return false;
        }
        Slice bytes = read(extent.offset(), extent.length());
        try {
            return new Thrift(true).parse(bytes, into) >= 0;
        } catch (TException | RuntimeException | StackOverflowError e) {
            return false;
        }
    }

    Slice read(long position, long length) throws IOException {
        Slice known = atHand(position, length);
        return known != null ? known.range(0, length) : fetch(position, length);
    }

    private Slice fetch(long position, long length) throws IOException {
        if (position < 0 || length < 0 || length > file.size() - position) {
            throw Limits.corrupt("it points past its own end");
        }
        if (length > Limits.PAGE_BYTES) {
            throw Limits.exceeded("A page or index", length, Limits.PAGE_BYTES);
        }
        byte[] bytes = new byte[(int) length + ByteSink.SLACK];
        readInto(position, bytes, 0, (int) length);
        return new Slice(bytes, 0, (int) length);
    }

    void readInto(long position, byte[] bytes, int offset, int length) throws IOException {
        reader().read(position, bytes, offset, length);
        counter.add(length);
    }

    private RangeReader reader() throws IOException {
        if (reader == null) {
            reader = storage.open(file);
        }
        return reader;
    }

    /** Fetches the spans now, joining those that lie close together. */
    void prefetch(List<Span> spans) throws IOException {
        long gap = remote() ? 32 << 10 : 512;
        List<Span> merged = new ArrayList<>();
        List<Span> sorted = new ArrayList<>(spans);
        sorted.sort(Comparator.comparingLong(Span::start));
        for (Span span : sorted) {
            if (atHand(span.start(), span.end() - span.start()) != null) {
                continue;
            }
            boolean joins = !merged.isEmpty() && span.start() - merged.getLast().end() <= gap;
            Span last = joins ? merged.removeLast() : span;
            merged.add(new Span(last.start(), Math.min(size(), Math.max(last.end(), span.end()))));
        }
        if (merged.isEmpty()) {
            return;
        }
        reader();
        Workers.forEach(merged, remote() ? 8 : 1, span -> {
            Slice bytes = fetch(span.start(), span.end() - span.start());
            synchronized (fetched) {
                keep(span.start(), bytes);
            }
        });
    }

    @Override
    public void close() throws IOException {
        if (reader != null) {
            reader.close();
        }
    }
}
