package io.parquetfileset.rows;

import java.time.Instant;

/**
 * INT96 timestamps as {@link Bytes} hold them: epoch seconds in 8 bytes and nanoseconds in 4, both big-endian, so that
 * they sort as {@link WideDecimals} do.
 */
public final class WideInstants {
    public static final int BYTES = 12;

    private WideInstants() {}

    public static long second(Bytes instants, int at) {
        return ByteSink.getBigEndian(instants.array(), instants.start(at));
    }

    public static int nano(Bytes instants, int at) {
        return (int) ByteSink.getBigEndian(instants.array(), instants.start(at) + 4);
    }

    public static void set(byte[] array, int start, long second, int nano) {
        ByteSink.setLong(array, start, Long.reverseBytes(second));
        ByteSink.setInt(array, start + 8, Integer.reverseBytes(nano));
    }

    static byte[] of(Instant instant) {
        byte[] bytes = new byte[BYTES];
        set(bytes, 0, instant.getEpochSecond(), instant.getNano());
        return bytes;
    }
}
