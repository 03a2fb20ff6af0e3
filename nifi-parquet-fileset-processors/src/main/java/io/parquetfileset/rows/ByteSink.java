package io.parquetfileset.rows;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.parquetfileset.schema.FileSetException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * A growing byte buffer for hot loops. It keeps {@link #SLACK} spare bytes past its end, so that short values can
 * be read and written as whole words. Not thread-safe.
 */
public final class ByteSink {
    public static final int SLACK = 32;
    private static final int MAX_SIZE = 1 << 29;
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

    private byte[] array;
    private int size;

    public ByteSink(int capacity) {
        array = new byte[capacity + SLACK];
    }

    public static long getLong(byte[] bytes, int at) {
        return (long) LONGS.get(bytes, at);
    }

    public static long getBigEndian(byte[] bytes, int at) {
        return Long.reverseBytes(getLong(bytes, at));
    }

    public static int getInt(byte[] bytes, int at) {
        return (int) INTS.get(bytes, at);
    }

    public static void setLong(byte[] bytes, int at, long value) {
        LONGS.set(bytes, at, value);
    }

    public static void setInt(byte[] bytes, int at, int value) {
        INTS.set(bytes, at, value);
    }

    /** Copies between arrays that both have slack, and may overwrite up to {@link #SLACK} bytes past the copy. */
    public static void copyPadded(byte[] from, int start, byte[] to, int at, int length) {
        if (length <= SLACK) {
            setLong(to, at, getLong(from, start));
            setLong(to, at + 8, getLong(from, start + 8));
            if (length > 16) {
                setLong(to, at + 16, getLong(from, start + 16));
                setLong(to, at + 24, getLong(from, start + 24));
            }
        } else {
            System.arraycopy(from, start, to, at, length);
        }
    }

    public byte[] array() {
        return array;
    }

    public int size() {
        return size;
    }

    /** Moves the end: back to drop bytes, or forward over bytes written into {@link #reserve}d room. */
    public void resize(int newSize) {
        size = newSize;
    }

    /** Makes room for {@code more} bytes and returns the array that has it. */
    public byte[] reserve(long more) {
        if (more > array.length - SLACK - size) {
            grow(size + more);
        }
        return array;
    }

    private void grow(long needed) {
        if (needed > MAX_SIZE) {
            throw new FileSetException("A value or row is larger than the limit of 512 MB.");
        }
        array = Arrays.copyOf(array, (int) Math.max(needed, Math.min(MAX_SIZE, 2L * array.length)) + SLACK);
    }

    public void put(int value) {
        reserve(1)[size++] = (byte) value;
    }

    public void putInt(int value) {
        setInt(reserve(4), size, value);
        size += 4;
    }

    public void putLong(long value) {
        setLong(reserve(8), size, value);
        size += 8;
    }

    public void put(byte[] bytes) {
        put(bytes, 0, bytes.length);
    }

    public void put(byte[] bytes, int start, int length) {
        System.arraycopy(bytes, start, reserve(length), size, length);
        size += length;
    }

    /** As {@link #put(byte[], int, int)}, from an array that has slack. */
    public void putPadded(byte[] bytes, int start, int length) {
        copyPadded(bytes, start, reserve(length), size, length);
        size += length;
    }

    public void put(String text) {
        put(text.getBytes(UTF_8));
    }

    public byte[] toArray() {
        return Arrays.copyOf(array, size);
    }

    @Override
    public String toString() {
        return new String(array, 0, size, UTF_8);
    }
}
