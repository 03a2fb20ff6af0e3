package io.parquetfileset.write;

import static java.util.Objects.requireNonNull;

import io.parquetfileset.rows.Batch;
import io.parquetfileset.rows.ByteSink;
import io.parquetfileset.tasks.MemoryBudget;
import io.parquetfileset.tasks.Resources;
import io.parquetfileset.tasks.SpillFile;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The keys of an upsert's rows in the order in which they came, each with its row's number and version. They stay in
 * memory while the shared budget has room, and spill otherwise. For one thread.
 */
final class KeySpool implements Closeable {
    private static final int PAGE_BYTES = 256 << 10;
    private static final int HEADER = 12;

    interface Visitor {
        /** The key lies at {@code start}, and its version right after it. The array has {@link ByteSink#SLACK}. */
        void visit(int row, byte[] array, int start, int keyLength, int versionLength);
    }

    /** Without {@code bytes}, it lies in the spill file. */
    private record Page(byte @Nullable [] bytes, long position, int length) {}

    private final Resources resources;
    private final MemoryBudget.Lease kept;
    private final List<Page> pages = new ArrayList<>();
    private final CRC32C checksum = new CRC32C();
    private ByteSink open = new ByteSink(1024);
    private @Nullable SpillFile spill;
    private long bytes;
    private int count;

    KeySpool(Resources resources) {
        this.resources = resources;
        kept = resources.memory().buffering().holder().lease();
    }

    void add(int number, Batch batch, int row, KeyColumns columns) throws IOException {
        int header = open.size();
        open.reserve(HEADER);
        open.resize(header + HEADER);
        columns.writeKey(batch, row, open);
        int version = open.size();
        columns.writeVersion(batch, row, open);
        ByteSink.setInt(open.array(), header, number);
        ByteSink.setInt(open.array(), header + 4, version - header - HEADER);
        ByteSink.setInt(open.array(), header + 8, open.size() - version);
        count++;
        if (open.size() >= PAGE_BYTES) {
            closePage();
        }
    }

    private void closePage() throws IOException {
        checksum.update(open.array(), 0, open.size());
        bytes += open.size();
        if (spill == null && (pages.isEmpty() || kept.tryGrow(bytes))) {
            pages.add(new Page(open.array(), 0, open.size()));
        } else {
            spill = spill != null ? spill : new SpillFile(resources.spillDirectory());
            pages.add(new Page(null, spill.append(open.array(), open.size()), open.size()));
        }
        open = new ByteSink(open.size() < PAGE_BYTES ? 0 : PAGE_BYTES + 256);
    }

    /** After the last key. Returns a number that is equal for the same keys. */
    long finish() throws IOException {
        closePage();
        return bytes << 32 ^ checksum.getValue();
    }

    int count() {
        return count;
    }

    long bytes() {
        return bytes;
    }

    void forEach(Visitor visitor) throws IOException {
        for (Page page : pages) {
            resources.stop().check();
            byte[] array = page.bytes() != null ? page.bytes() : new byte[page.length() + ByteSink.SLACK];
            if (page.bytes() == null) {
                requireNonNull(spill).read(page.position(), array, 0, page.length());
            }
            int at = 0;
            while (at < page.length()) {
                int keyLength = ByteSink.getInt(array, at + 4);
                int versionLength = ByteSink.getInt(array, at + 8);
                visitor.visit(ByteSink.getInt(array, at), array, at + HEADER, keyLength, versionLength);
                at += HEADER + keyLength + versionLength;
            }
        }
    }

    @Override
    public void close() throws IOException {
        kept.close();
        if (spill != null) {
            spill.close();
        }
    }
}
