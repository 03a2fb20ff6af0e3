package io.parquetfileset.write;

import io.parquetfileset.rows.Batch;
import io.parquetfileset.rows.ByteSink;
import io.parquetfileset.rows.Bytes;
import io.parquetfileset.rows.DistinctValues;
import io.parquetfileset.rows.Sieve;
import io.parquetfileset.schema.ColumnType;
import java.util.Arrays;
import java.util.BitSet;
import java.util.stream.IntStream;

/** The latest incoming row of each of some keys. One thread fills it; then any may {@link #meet} stored rows. */
final class KeyTable {
    /** About the heap for a key besides its bytes, while the arrays grow. */
    static final int KEY_WEIGHT = 56;

    private final DistinctValues keys;
    private final Bytes versions;
    private int[] rows;
    private int[] versionOf;
    private boolean[] outdated = new boolean[0];
    private Sieve sieve = new Sieve(ColumnType.BINARY, 0);

    KeyTable(int expected, int expectedBytes) {
        keys = new DistinctValues(new Bytes(expected, expectedBytes), expected);
        versions = new Bytes(expected, 0);
        rows = new int[expected + 1];
        versionOf = new int[expected + 1];
    }

    /** As {@link KeySpool.Visitor}. Of two rows that are as late, the one that comes second stays. The other goes in {@code superseded}. */
    void add(int row, byte[] array, int start, int keyLength, int versionLength, BitSet superseded) {
        int known = keys.values().count();
        int key = keys.number(array, start, keyLength);
        if (key == rows.length) {
            rows = Arrays.copyOf(rows, key + key / 4 + 1);
            versionOf = Arrays.copyOf(versionOf, rows.length);
        }
        if (key < known && compare(key, array, start + keyLength, versionLength) < 0) {
            superseded.set(row);
            return;
        }
        if (key < known) {
            superseded.set(rows[key]);
        }
        rows[key] = row;
        versionOf[key] = versions.count();
        versions.addPadded(array, start + keyLength, versionLength);
    }

    /** Negative if the key's row is later than this version. */
    private int compare(int key, byte[] array, int start, int length) {
        return Arrays.compareUnsigned(
                versions.array(),
                versions.start(versionOf[key]),
                versions.end(versionOf[key]),
                array,
                start,
                start + length);
    }

    /** After the last {@link #add}. */
    void seal() {
        outdated = new boolean[keys.values().count()];
        sieve = new Sieve(ColumnType.BINARY, outdated.length);
        for (int key = 0; key < outdated.length; key++) {
            sieve.add(keys.values(), key);
        }
    }

    /** Whether a stored row gives way to an incoming one. If it is the later of the two, that one gives way. */
    boolean meet(Batch stored, int row, KeyColumns columns, ByteSink scratch) {
        scratch.resize(0);
        columns.writeKey(stored, row, scratch);
        int key = sieve.mightHave(scratch.array(), 0, scratch.size())
                ? keys.find(scratch.array(), 0, scratch.size())
                : -1;
        if (key < 0) {
            return false;
        }
        scratch.resize(0);
        columns.writeVersion(stored, row, scratch);
        if (compare(key, scratch.array(), 0, scratch.size()) > 0) {
            outdated[key] = true;
            return false;
        }
        return true;
    }

    /** The incoming rows that have given way to stored ones. */
    IntStream outdatedRows() {
        return IntStream.range(0, outdated.length).filter(key -> outdated[key]).map(key -> rows[key]);
    }
}
