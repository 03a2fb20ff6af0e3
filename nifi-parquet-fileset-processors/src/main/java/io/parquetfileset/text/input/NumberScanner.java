package io.parquetfileset.text.input;

import io.parquetfileset.rows.ByteSink;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.stream.LongStream;

/**
 * Reads a number as people write it, without making an object: with blanks around it, thousands marks, either decimal
 * mark, or an exponent. The fields describe the last number that was scanned. Not thread-safe.
 */
final class NumberScanner {
    private static final long[] POWERS =
            LongStream.iterate(1, power -> power * 10).limit(19).toArray();

    /** Those that a double holds exactly. */
    private static final double[] EXACT_POWERS = java.util.stream.DoubleStream.iterate(1, power -> power * 10)
            .limit(23)
            .toArray();

    /** Of the last digit, for a double to hold it; of the gap between doubles, for it to be the nearest. */
    private static final double SURELY_UNDER_HALF = 0.4999;

    private static final int MAX_LENGTH = 400;
    private static final int MAX_EXPONENT = 400;

    /** The value is {@code digits} times ten to the power of minus {@code scale}; negative where they pass a long. */
    private long digits;

    private boolean negative;
    private byte[] bytes = {};
    private int start;
    private int end;
    private int mark;
    private int at;
    private int digitCount;
    private boolean grouped;

    int scale;

    /** Without a decimal mark or an exponent. */
    boolean integer;

    /** Digits whose spelling matters, as {@link Texts#isLabel} has it. */
    boolean label;

    /** Whether it has a point or a comma, and so depends on which is the decimal mark. */
    boolean marked;

    boolean scan(byte[] text, long token, int decimalMark) {
        bytes = text;
        start = Token.start(token);
        end = Token.end(token);
        mark = decimalMark;
        grouped = false;
        return (end - start <= 8 && end > start && scanWord()) || scanAny();
    }

    /** Most numbers are up to eight digits with at most a decimal mark, and need no loop. */
    private boolean scanWord() {
        int length = end - start;
        long word = (ByteSink.getLong(bytes, start) ^ Words.ONES * '0') << (64 - 8 * length);
        long others = Words.nonDigits(word);
        int whole = length;
        scale = 0;
        if (others != 0) {
            int place = Words.first(others);
            scale = 7 - place;
            whole = length - scale - 1;
            if ((others & (others - 1)) != 0 || scale == 0 || whole == 0 || bytes[start + whole] != mark) {
                return false;
            }
            word = (word & (-256L << (8 * place))) | (word & ~(-1L << (8 * place))) << 8;
        }
        digits = Words.eightDigits(word);
        negative = false;
        integer = others == 0;
        marked = others != 0;
        label = bytes[start] == '0' && whole > 1;
        return true;
    }

    private boolean scanAny() {
        while (start < end && blankAt(start) > 0) {
            start += blankAt(start);
        }
        while (start < end
                && (bytes[end - 1] == ' ' || bytes[end - 1] == '\t' || (end - start > 1 && blankAt(end - 2) == 2))) {
            end -= bytes[end - 1] > 0 ? 1 : 2;
        }
        if (start == end || end - start > MAX_LENGTH) {
            return false;
        }
        boolean oddSign = takeSign();
        at = start;
        digits = 0;
        digitCount = 0;
        marked = false;
        int whole = takeDigits();
        label = whole > 1 && bytes[start] == '0';
        if (at < end && bytes[at] != mark && whole >= 1 && whole <= 3 && bytes[start] != '0' && !takeGroups()) {
            return false;
        }
        integer = at >= end;
        label |= oddSign && integer;
        scale = 0;
        if (at < end && bytes[at] == mark) {
            at++;
            marked = true;
            scale = takeDigits();
            if (scale == 0) {
                return false;
            }
        }
        if (digitCount > 18 && (significantDigits() > 19 || digits < 0)) {
            digits = -1;
        }
        return digitCount > 0 && (at == end || takeExponent());
    }

    /** Returns whether it is one that codes and telephone numbers have too: a plus, brackets, or a minus at the end. */
    private boolean takeSign() {
        byte first = bytes[start];
        byte last = bytes[end - 1];
        if (first == '(' ? last == ')' : last == '-' && end - start > 1) {
            start += first == '(' ? 1 : 0;
            end--;
            negative = true;
            return true;
        }
        negative = first == '-' || startsWith(start, 0xE2, 0x88, 0x92);
        start += first == '+' || first == '-' ? 1 : negative ? 3 : 0;
        return first == '+';
    }

    /** The length of a space, a tab or a space that does not break; else 0. */
    private int blankAt(int index) {
        if (bytes[index] >= 0) {
            return bytes[index] == ' ' || bytes[index] == '\t' ? 1 : 0;
        }
        return bytes[index] == (byte) 0xC2 && bytes[index + 1] == (byte) 0xA0
                ? 2
                : startsWith(index, 0xE2, 0x80, 0xAF) ? 3 : 0;
    }

    private boolean startsWith(int index, int first, int second, int third) {
        return (ByteSink.getInt(bytes, index) & 0xFFFFFF) == (first | second << 8 | third << 16);
    }

    private int takeDigits() {
        int next = at;
        long value = digits;
        int taken;
        do {
            long values = ByteSink.getLong(bytes, next) ^ Words.ONES * '0';
            taken = Math.clamp(end - next, 0, Words.first(Words.nonDigits(values)));
            value = value * POWERS[taken] + Words.digits(values, taken);
            next += taken;
        } while (taken == 8);
        int count = next - at;
        digits = value;
        digitCount += count;
        at = next;
        return count;
    }

    /** Groups of three digits, all after the same mark. */
    private boolean takeGroups() {
        byte first = bytes[at];
        boolean punctuation = first == '.' || first == ',';
        int width = punctuation || first == '\''
                ? 1
                : startsWith(at, 0xE2, 0x80, 0x99) ? 3 : first == '\t' ? 0 : blankAt(at);
        int markAt = at;
        int groups = 0;
        boolean octets = digits < 256;
        while (width > 0 && at < end && Arrays.equals(bytes, at, at + width, bytes, markAt, markAt + width)) {
            at += width;
            if (takeDigits() != 3) {
                return false;
            }
            octets &= digits % 1000 < 256;
            groups++;
        }
        grouped = groups > 0;
        marked = punctuation;
        boolean internetAddress = first == '.' && groups == 3 && octets && at == end;
        return !internetAddress;
    }

    private boolean takeExponent() {
        if (grouped || (bytes[at] | 0x20) != 'e' || ++at == end) {
            return false;
        }
        int sign = bytes[at] == '-' ? -1 : 1;
        at += bytes[at] == '-' || bytes[at] == '+' ? 1 : 0;
        int first = at;
        int exponent = 0;
        while (at < end && (char) (bytes[at] - '0') <= 9 && exponent <= MAX_EXPONENT) {
            exponent = exponent * 10 + (bytes[at++] - '0');
        }
        scale -= sign * exponent;
        return at == end && at > first && exponent <= MAX_EXPONENT;
    }

    private int significantDigits() {
        int zeros = 0;
        for (int i = start; i < at && (bytes[i] == '0' || bytes[i] == mark); i++) {
            zeros += bytes[i] == '0' ? 1 : 0;
        }
        return digitCount - zeros;
    }

    /** How many digits come before the decimal mark. */
    int wholeDigits() {
        if (digits < 0) {
            return toDecimal().precision() - scale;
        }
        int found = Arrays.binarySearch(POWERS, digits);
        return (found >= 0 ? found + 1 : -found - 1) - scale;
    }

    /** Whether {@link #unscaled} serves, and gives a number of at most that many digits. */
    boolean hasUnscaled(int precision, int wantedScale) {
        int shift = wantedScale - scale;
        return digits >= 0 && shift >= 0 && shift <= precision && digits < POWERS[precision - shift];
    }

    long unscaled(int wantedScale) {
        return (negative ? -digits : digits) * POWERS[wantedScale - scale];
    }

    /** Whether it is written as an integer, and {@code unscaled(0)} serves. */
    boolean isLong() {
        return integer && digits >= 0;
    }

    /** The double that holds every digit, where that is quickly known; else NaN, and {@link Fitting} has to decide. */
    double toDouble() {
        long value = digits;
        int places = scale;
        while (value >= POWERS[15] && places > 0 && value % 10 == 0) {
            value /= 10;
            places--;
        }
        if (value < 0 || places < 0 || places >= EXACT_POWERS.length) {
            return Double.NaN;
        }
        double power = EXACT_POWERS[places];
        double nearest = value / power;
        if (value >= POWERS[15]) {
            if (places == 0 || value >= POWERS[18]) {
                return Double.NaN;
            }
            // The division began with rounded digits. What it is off by corrects it, and then proves the result.
            nearest -= excess(nearest, power, value) / power;
            double error = Math.abs(excess(nearest, power, value));
            if (error > SURELY_UNDER_HALF * Math.min(1, Math.ulp(Math.nextDown(nearest)) * power)) {
                return Double.NaN;
            }
        }
        return negative ? -nearest : nearest;
    }

    /** {@code number * power - digits}, all but exactly: the fused product has what rounding loses. */
    private static double excess(double number, double power, long digits) {
        double product = number * power;
        return (double) ((long) product - digits) + (product - Math.floor(product)) + Math.fma(number, power, -product);
    }

    BigDecimal toDecimal() {
        if (digits >= 0) {
            return BigDecimal.valueOf(negative ? -digits : digits, scale);
        }
        StringBuilder all = new StringBuilder(negative ? "-" : "");
        for (int i = start, left = digitCount; left > 0; i++) {
            if ((char) (bytes[i] - '0') <= 9) {
                all.append((char) bytes[i]);
                left--;
            }
        }
        return new BigDecimal(new BigInteger(all.toString()), scale);
    }

    /** As {@link Fitting} takes it. A decimal has no negative zero. */
    Object toObject() {
        return negative && digits == 0 ? "-0" : toDecimal();
    }
}
