package io.parquetfileset.rows;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Writes numbers, dates and times as ASCII without making objects: text output spends most of its time here. */
public final class Digits {
    private static final long[] POWERS =
            LongStream.iterate(1, power -> power * 10).limit(19).toArray();
    /** The four digits of each number below 10,000, as they lie in memory. */
    private static final int[] FOURS = IntStream.range(0, 10_000)
            .map(n -> 0x30303030 | n / 1000 | (n / 100 % 10) << 8 | (n / 10 % 10) << 16 | (n % 10) << 24)
            .toArray();

    private static final int FIRST_DAY = (int) LocalDate.of(1, 1, 1).toEpochDay();
    private static final int LAST_DAY = (int) LocalDate.of(9999, 12, 31).toEpochDay();
    private static final int EIGHT_DIGITS = 100_000_000;

    private Digits() {}

    public static void integer(long value, ByteSink out) {
        if (value >= 0 && value < EIGHT_DIGITS) {
            long digits = eight((int) value);
            int zeros = Long.numberOfTrailingZeros((digits & 0x0F0F0F0F0F0F0F0FL) | 1L << 56) >>> 3;
            putLast(digits, 8 - zeros, out);
        } else if (value > 0) {
            integer(value / EIGHT_DIGITS, out);
            putLast(eight((int) (value % EIGHT_DIGITS)), 8, out);
        } else if (value == Long.MIN_VALUE) {
            out.put(Long.toString(value));
        } else {
            out.put('-');
            integer(-value, out);
        }
    }

    /** Exactly {@code width} digits of a number that is not negative. */
    private static void padded(long value, int width, ByteSink out) {
        if (width > 8) {
            padded(value / EIGHT_DIGITS, width - 8, out);
            putLast(eight((int) (value % EIGHT_DIGITS)), 8, out);
        } else {
            putLast(eight((int) value), width, out);
        }
    }

    private static long eight(int value) {
        return FOURS[value / 10_000] | (long) FOURS[value % 10_000] << 32;
    }

    private static void putLast(long digits, int count, ByteSink out) {
        ByteSink.setLong(out.reserve(8), out.size(), digits >>> (64 - 8 * count));
        out.resize(out.size() + count);
    }

    public static void decimal(long unscaled, int scale, ByteSink out) {
        if (scale == 0) {
            integer(unscaled, out);
            return;
        }
        if (scale >= POWERS.length || unscaled == Long.MIN_VALUE) {
            out.put(BigDecimal.valueOf(unscaled, scale).toPlainString());
            return;
        }
        if (unscaled < 0) {
            out.put('-');
        }
        long magnitude = Math.abs(unscaled);
        long whole = magnitude / POWERS[scale];
        integer(whole, out);
        out.put('.');
        padded(magnitude - whole * POWERS[scale], scale, out);
    }

    /** The text of {@link Double#toString}, found directly for the common values with up to six decimals. */
    public static void floating(double value, ByteSink out) {
        double magnitude = Math.abs(value);
        long millionths = (long) Math.rint(value * 1e6);
        if (magnitude >= 1e-3 && magnitude < 1e7 && millionths / 1e6 == value) {
            withoutFinalZeros(millionths, 6, out);
        } else {
            out.put(Double.toString(value));
        }
    }

    /** The text of {@link Float#toString}, found directly for the common values with up to six digits. */
    public static void floating(float value, ByteSink out) {
        double magnitude = Math.abs(value);
        int scale = 6;
        while (scale > 0 && magnitude * POWERS[scale] >= 1e6) {
            scale--;
        }
        double units = Math.rint((double) value * POWERS[scale]);
        if (scale > 0 && magnitude >= 1e-3 && (float) (units / POWERS[scale]) == value) {
            withoutFinalZeros((long) units, scale, out);
        } else {
            out.put(Float.toString(value));
        }
    }

    /** One digit of the fraction always stays. */
    private static void withoutFinalZeros(long unscaled, int scale, ByteSink out) {
        decimal(unscaled, scale, out);
        int end = out.size();
        for (int zeros = 1; zeros < scale && out.array()[end - 1] == '0'; zeros++) {
            end--;
        }
        out.resize(end);
    }

    public static void date(long epochDay, ByteSink out) {
        if (epochDay < FIRST_DAY || epochDay > LAST_DAY) {
            out.put(LocalDate.ofEpochDay(epochDay).toString());
            return;
        }
        // Years that start in March have their leap day last, so that months follow a straight line.
        int quarterDays = 4 * ((int) epochDay + 719_468) + 3;
        int century = quarterDays / 146_097;
        int inCentury = quarterDays % 146_097 | 3;
        int dayOfYear = inCentury % 1461 / 4;
        int fromMarch = (5 * dayOfYear + 2) / 153;
        int year = 100 * century + inCentury / 1461 + (fromMarch >= 10 ? 1 : 0);
        int month = fromMarch >= 10 ? fromMarch - 9 : fromMarch + 3;
        out.putInt(FOURS[year]);
        out.putInt('-' | (int) two(month) << 8 | '-' << 24);
        int day = dayOfYear - (153 * fromMarch + 2) / 5 + 1;
        padded(day, 2, out);
    }

    /** A time of day, with 0, 3, 6 or 9 fraction digits. */
    public static void time(int second, int nanos, ByteSink out) {
        out.putLong(two(second / 3600)
                | (long) ':' << 16
                | two(second / 60 % 60) << 24
                | (long) ':' << 40
                | two(second % 60) << 48);
        if (nanos != 0) {
            out.put('.');
            if (nanos % 1_000_000 == 0) {
                padded(nanos / 1_000_000, 3, out);
            } else if (nanos % 1000 == 0) {
                padded(nanos / 1000, 6, out);
            } else {
                padded(nanos, 9, out);
            }
        }
    }

    private static long two(int value) {
        return (long) FOURS[value] >>> 16;
    }
}
