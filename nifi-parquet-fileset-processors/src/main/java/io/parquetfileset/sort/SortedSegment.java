package io.parquetfileset.sort;

import static java.util.Objects.requireNonNull;

import io.parquetfileset.rows.ByteSink;
import io.parquetfileset.tasks.SpillFile;
import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A cursor over buffered rows in order of partition and sort key, in memory or in the spill file. They lie as entries: a
 * header of five integers, the key, and a {@link Block}.
 */
final class SortedSegment implements Comparable<SortedSegment> {
    static final int HEADER = 20;

    private static final int PARTITION = 0;
    private static final int ROWS = 4;
    private static final int WEIGHT = 8;
    private static final int KEY_LENGTH = 12;
    private static final int BLOCK_LENGTH = 16;

    /** What a block weighs even without values. */
    private static final int BLOCK_WEIGHT = 32;

    private final int sequence;
    private final @Nullable SpillFile file;
    private byte[] array;
    private int at;
    private int end;
    private long filePosition;
    private final long fileEnd;
    private int partition;
    private int keyLength;

    /** Keeps the entries, in {@code file} if that is given. */
    SortedSegment(ByteSink entries, int sequence, @Nullable SpillFile file) throws IOException {
        this.sequence = sequence;
        this.file = file;
        end = file == null ? entries.size() : 0;
        array = file == null ? entries.array() : new byte[0];
        filePosition = file == null ? 0 : file.append(entries.array(), entries.size());
        fileEnd = filePosition + entries.size() - end;
    }

    /** For the entry at {@code header}, whose block runs from {@code block} to the end of {@code entries}. */
    static void writeHeader(ByteSink entries, int header, int partition, int rows, long weight, int block) {
        byte[] array = entries.array();
        ByteSink.setInt(array, header + PARTITION, partition);
        ByteSink.setInt(array, header + ROWS, rows);
        ByteSink.setInt(array, header + WEIGHT, (int) Math.min(Integer.MAX_VALUE, weight + BLOCK_WEIGHT));
        ByteSink.setInt(array, header + KEY_LENGTH, block - header - HEADER);
        ByteSink.setInt(array, header + BLOCK_LENGTH, entries.size() - block);
    }

    /** Looks at the next entry, if there is one, reading up to {@code readAhead} bytes of a spilled segment. */
    boolean advance(int readAhead) throws IOException {
        if (at == end && filePosition == fileEnd) {
            // The buffer keeps its segments to the end, and a last block can be as large as a whole segment.
            array = new byte[0];
            return false;
        }
        require(HEADER, readAhead);
        partition = ByteSink.getInt(array, at + PARTITION);
        keyLength = ByteSink.getInt(array, at + KEY_LENGTH);
        require(HEADER + keyLength, readAhead);
        return true;
    }

    int partition() {
        return partition;
    }

    int rows() {
        return ByteSink.getInt(array, at + ROWS);
    }

    int weight() {
        return ByteSink.getInt(array, at + WEIGHT);
    }

    /** The block of the entry that {@link #advance} found. Only now is it fetched, since it may be large. */
    Block take(int readAhead) throws IOException {
        int length = HEADER + keyLength + ByteSink.getInt(array, at + BLOCK_LENGTH);
        require(length, readAhead);
        Block block = new Block(array, at + HEADER + keyLength, rows(), weight());
        at += length;
        return block;
    }

    private void require(int length, int readAhead) throws IOException {
        int kept = end - at;
        if (kept >= length) {
            return;
        }
        int size = (int) Math.min(Math.max(length, readAhead), kept + fileEnd - filePosition);
        // Blocks that were taken still point into the old array.
        byte[] room = new byte[size + ByteSink.SLACK];
        System.arraycopy(array, at, room, 0, kept);
        requireNonNull(file).read(filePosition, room, kept, size - kept);
        filePosition += size - kept;
        array = room;
        at = 0;
        end = size;
    }

    /** By the current entries; earlier input first among equals. */
    @Override
    public int compareTo(SortedSegment other) {
        int order = Integer.compare(partition, other.partition);
        if (order == 0 && keyLength > 0) {
            order = Arrays.compareUnsigned(
                    array,
                    at + HEADER,
                    at + HEADER + keyLength,
                    other.array,
                    other.at + HEADER,
                    other.at + HEADER + other.keyLength);
        }
        return order != 0 ? order : Integer.compare(sequence, other.sequence);
    }
}
