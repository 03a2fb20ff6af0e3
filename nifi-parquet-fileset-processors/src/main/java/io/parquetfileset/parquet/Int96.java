package io.parquetfileset.parquet;

import io.parquetfileset.rows.ByteSink;
import io.parquetfileset.rows.Bytes;
import io.parquetfileset.rows.WideInstants;

/** Between {@link WideInstants} and the INT96 of a file: the nanosecond of the day, then the Julian day, both little-endian. */
final class Int96 {
    private static final long JULIAN_DAY_OF_EPOCH = 2_440_588;
    private static final long DAY_SECONDS = 86_400;
    private static final long DAY_MICROS = DAY_SECONDS * 1_000_000;

    private Int96() {}

    /** In place. */
    static Bytes decode(Bytes stored, LegacyCalendar calendar) {
        byte[] array = stored.array();
        for (int i = 0; i < stored.count(); i++) {
            long nanos = ByteSink.getLong(array, stored.start(i));
            int julianDay = ByteSink.getInt(array, stored.start(i) + 8);
            long days = julianDay - JULIAN_DAY_OF_EPOCH;
            // Spark's microseconds wrap around when it writes the latest years; wrapping again undoes that.
            long micros = days * DAY_MICROS + Math.floorDiv(nanos, 1000);
            boolean wrapped = julianDay < 0 && nanos <= 0 && micros > 0 && days < Long.MIN_VALUE / DAY_MICROS;
            long second = wrapped ? micros / 1_000_000 : days * DAY_SECONDS + Math.floorDiv(nanos, 1_000_000_000);
            int nano = wrapped ? (int) (micros % 1_000_000) * 1000 : Math.floorMod(nanos, 1_000_000_000);
            WideInstants.set(array, stored.start(i), calendar.int96() ? calendar.second(second) : second, nano);
        }
        return stored;
    }

    static void encode(Bytes instants, int at, ByteSink out) {
        long second = WideInstants.second(instants, at);
        out.putLong(Math.floorMod(second, DAY_SECONDS) * 1_000_000_000L + WideInstants.nano(instants, at));
        out.putInt(Math.toIntExact(Math.floorDiv(second, DAY_SECONDS) + JULIAN_DAY_OF_EPOCH));
    }
}
