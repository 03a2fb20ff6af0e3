package io.parquetfileset.parquet;

import io.parquetfileset.rows.ByteSink;
import io.parquetfileset.rows.Bytes;
import io.parquetfileset.rows.Longs;
import io.parquetfileset.rows.Values;
import io.parquetfileset.rows.Vector;
import io.parquetfileset.tasks.SpillFile;
import io.parquetfileset.tasks.StopDeadline;
import java.io.IOException;

/**
 * A leaf column whose remaining batches were decoded into the spill file, so that its dictionary and page need no
 * heap. A row group of any width can be read that way, at the cost of writing those columns once.
 *
 * <p>A batch lies as a header, the bytes of its values if they are {@link Bytes}, and a body: its levels, and its
 * numbers or lengths. The body and the next header take one read.
 */
final class SpilledLeaf extends LeafBatches {
    private static final int HEADER = 32;

    /** In place of the length of the values' bytes, for {@link Longs}. */
    private static final int NUMBERS = -1;

    private record Header(
            long firstRow, int entries, int values, int weight, int dataBytes, int bodyBytes, int allDefined) {
        static final Header END = new Header(Long.MAX_VALUE, 0, 0, 0, 0, 0, 0);

        static Header at(byte[] bytes, int at) {
            return new Header(
                    ByteSink.getLong(bytes, at),
                    ByteSink.getInt(bytes, at + 8),
                    ByteSink.getInt(bytes, at + 12),
                    ByteSink.getInt(bytes, at + 16),
                    ByteSink.getInt(bytes, at + 20),
                    ByteSink.getInt(bytes, at + 24),
                    ByteSink.getInt(bytes, at + 28));
        }

        void write(ByteSink out) {
            out.putLong(firstRow);
            for (int field : new int[] {entries, values, weight, dataBytes, bodyBytes, allDefined}) {
                out.putInt(field);
            }
        }

        long bodyStart() {
            return Math.max(0, dataBytes);
        }
    }

    private static final int BUFFER_BYTES = 256 << 10;

    private final SpillFile file;
    private Header header;

    /** In the file, just past {@link #header}. */
    private long position;

    /** Takes all that is left of {@code source}, starting with {@code values}, which it has just read for {@code batch}. */
    SpilledLeaf(LeafReader source, Vector values, BatchCursor batch) throws IOException {
        super(source.leaf, source.memory);
        file = memory.spill();
        position = file.size();
        ByteSink out = new ByteSink(0);
        BatchCursor rest = batch.copy();
        write(source, values, rest.first(), out);
        while (rest.advance()) {
            StopDeadline.check();
            memory.startBatch(rest.count());
            write(source, source.read(rest), rest.first(), out);
        }
        Header.END.write(out);
        file.append(out.array(), out.size());
        header = nextHeader(0);
    }

    private void write(LeafReader source, Vector vector, long firstRow, ByteSink out) throws IOException {
        Values values =
                vector.positions() == null ? vector.values() : vector.compact().values();
        ByteSink body = new ByteSink(8 * vector.size() + 64);
        writeLevels(source.repetitions, source.entries, leaf.levels().repetition(), body);
        writeLevels(
                source.definitions,
                source.entries,
                source.allDefined ? 0 : leaf.levels().defined(),
                body);
        for (int i = 0; i < vector.size(); i++) {
            if (values instanceof Bytes bytes) {
                body.putInt(bytes.end(i));
            } else {
                body.putLong(((Longs) values).get(i));
            }
        }
        int dataBytes = values instanceof Bytes bytes ? bytes.start(vector.size()) : NUMBERS;
        new Header(
                        firstRow,
                        source.entries,
                        vector.size(),
                        (int) source.weight(),
                        dataBytes,
                        body.size(),
                        source.allDefined ? 1 : 0)
                .write(out);
        if (values instanceof Bytes bytes) {
            put(bytes.array(), dataBytes, out);
        }
        put(body.array(), body.size(), out);
    }

    private void put(byte[] bytes, int length, ByteSink buffer) throws IOException {
        if (buffer.size() + length <= BUFFER_BYTES) {
            buffer.put(bytes, 0, length);
            return;
        }
        file.append(buffer.array(), buffer.size());
        buffer.resize(0);
        file.append(bytes, length);
    }

    private static void writeLevels(int[] levels, int count, int greatest, ByteSink out) {
        int start = out.size();
        out.putInt(0);
        if (greatest > 0) {
            RunLengthInts.write(levels, 0, count, RunLengthInts.widthOf(greatest), out);
        }
        ByteSink.setInt(out.array(), start, out.size() - start);
    }

    private Header nextHeader(long skipped) throws IOException {
        return Header.at(fetch(skipped, HEADER).array(), 0);
    }

    private ByteSink fetch(long skipped, int length) throws IOException {
        ByteSink bytes = new ByteSink(length);
        file.read(position + skipped, bytes.array(), 0, length);
        bytes.resize(length);
        position += skipped + length;
        return bytes;
    }

    @Override
    Vector read(BatchCursor batch) throws IOException {
        while (header.firstRow() < batch.first()) {
            header = nextHeader(header.bodyStart() + header.bodyBytes());
        }
        Header own = header;
        memory.addToBatch(own.weight());
        ByteSink data = fetch(0, (int) own.bodyStart());
        byte[] body = fetch(0, own.bodyBytes() + HEADER).array();
        header = Header.at(body, own.bodyBytes());
        entries = own.entries();
        allDefined = own.allDefined() == 1;
        repetitions = readLevels(body, 0, leaf.levels().repetition(), repetitions);
        int at = ByteSink.getInt(body, 0);
        definitions = readLevels(body, at, allDefined ? 0 : leaf.levels().defined(), definitions);
        at += ByteSink.getInt(body, at);
        if (own.dataBytes() == NUMBERS) {
            long[] numbers = new long[own.values()];
            for (int i = 0; i < numbers.length; i++) {
                numbers[i] = ByteSink.getLong(body, at + 8 * i);
            }
            return new Vector(new Longs(numbers, numbers.length));
        }
        int[] offsets = new int[own.values() + 1];
        for (int i = 0; i < own.values(); i++) {
            offsets[i + 1] = ByteSink.getInt(body, at + 4 * i);
        }
        return new Vector(new Bytes(data, offsets, own.values()));
    }

    private int[] readLevels(byte[] body, int at, int greatest, int[] old) {
        if (greatest == 0) {
            return old;
        }
        int[] levels = withRoom(old, entries);
        new RunLengthInts(new Slice(body, at + 4, at + ByteSink.getInt(body, at)), RunLengthInts.widthOf(greatest))
                .read(levels, 0, entries);
        return levels;
    }
}
