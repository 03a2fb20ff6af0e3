package io.parquetfileset.text.input;

import io.parquetfileset.rows.ByteSink;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.Month;
import java.time.Year;
import java.time.ZoneOffset;
import java.time.temporal.Temporal;
import java.util.Arrays;
import java.util.List;

/**
 * Reads a date or a timestamp as people write it, without making an object: the year first, the year last after two
 * numbers, or with the month's English name. The fields describe the last one that was scanned. Not thread-safe.
 */
final class MomentScanner {
    private static final List<String> MONTHS =
            Arrays.stream(Month.values()).map(Month::name).toList();
    private static final int LONGEST = 60;

    private byte[] bytes = {};
    private int at;
    private int end;
    private int width;
    private int year;

    /** The month and the day, or where {@link #dependsOnOrder} the two numbers as they stand. */
    private int first;

    private int second;
    private int secondOfDay;
    private int offset;

    int nanos;
    boolean hasTime;
    boolean hasOffset;
    boolean dependsOnOrder;

    /** Its century is not known, nor even which number is the year. */
    boolean shortYear;

    /** True if it has the form of a date, whether or not there is such a day. */
    boolean scan(byte[] text, long token) {
        bytes = text;
        at = Token.start(token);
        end = Token.end(token);
        dependsOnOrder = false;
        shortYear = false;
        hasTime = false;
        hasOffset = false;
        secondOfDay = 0;
        nanos = 0;
        offset = 0;
        if (end - at < 6 || end - at > LONGEST || !(takeIsoDate() || takeDate())) {
            return false;
        }
        if (at < end) {
            while (bytes[end - 1] == ' ') {
                end--;
            }
        }
        return at >= end || (takeTime() && (at == end || takeOffset()) && at == end);
    }

    /** The commonest form, in one look. */
    private boolean takeIsoDate() {
        long word = ByteSink.getLong(bytes, at) ^ 0x2D30302D30303030L;
        int tens = bytes[at + 8] - '0';
        int ones = bytes[at + 9] - '0';
        if (end - at < 10
                || (((word + 0x7F76767F76767676L) | word) & Words.HIGH_BITS) != 0
                || (char) tens > 9
                || (char) ones > 9) {
            return false;
        }
        long pairs = word * 10 + (word >>> 8);
        year = (int) (pairs & 0xFF) * 100 + (int) (pairs >>> 16 & 0xFF);
        first = (int) (pairs >>> 40 & 0xFF);
        second = tens * 10 + ones;
        at += 10;
        return true;
    }

    private boolean takeDate() {
        skipSpaces();
        int lead = number(4);
        int leadWidth = width;
        if (leadWidth == 0) {
            first = monthName();
            return first > 0 && takeGap() && (second = number(2)) > 0 && takeGap() && takeYear(false);
        }
        int separator = at < end ? bytes[at] : 0;
        int afterLead = at;
        if (leadWidth <= 2 && takeGap() && (first = monthName()) > 0) {
            second = lead;
            return takeGap() && takeYear(true);
        }
        at = afterLead;
        if (leadWidth == 3 || !(take('-') || take('/') || take('.'))) {
            return false;
        }
        int middle = number(2);
        // Versions and codes look like short dates, unless they have slashes or are padded.
        boolean padded = leadWidth % 2 == 0 && width == 2;
        boolean surelyADate = separator == '/' || (separator == '.' && padded);
        if (width == 0 || !take(separator)) {
            return false;
        }
        dependsOnOrder = leadWidth <= 2;
        year = lead;
        first = dependsOnOrder ? lead : middle;
        second = dependsOnOrder ? middle : number(2);
        return dependsOnOrder ? takeYear(surelyADate) : separator == '.' ? padded && width == 2 : width > 0;
    }

    private boolean takeYear(boolean mayBeShort) {
        year = number(4);
        shortYear = width == 2;
        return width == 4 || (shortYear && mayBeShort);
    }

    /** What stands beside a month's name. */
    private boolean takeGap() {
        int before = at;
        if (take('.') || take(',') || !(take('-') || take('/'))) {
            skipSpaces();
        }
        return at > before;
    }

    /** 0 if there is none. */
    private int monthName() {
        int from = at;
        while (at < end && (char) ((bytes[at] | 0x20) - 'a') < 26) {
            at++;
        }
        for (int month = 0; month < 12 && at - from >= 3; month++) {
            String name = MONTHS.get(month);
            boolean same = at - from == 3 || at - from == name.length() || (at - from == 4 && month == 8);
            for (int i = from; same && i < at; i++) {
                same = (bytes[i] & ~0x20) == name.charAt(i - from);
            }
            if (same) {
                return month + 1;
            }
        }
        return 0;
    }

    private boolean takeTime() {
        if (!take('T')) {
            take(',');
            if (!take(' ')) {
                return false;
            }
            skipSpaces();
        }
        long word = ByteSink.getLong(bytes, at) ^ 0x30303A30303A3030L;
        boolean padded = end - at >= 8 && (((word + 0x76767F76767F7676L) | word) & Words.HIGH_BITS) == 0;
        long pairs = word * 10 + (word >>> 8);
        int hour = padded ? (int) (pairs & 0xFF) : number(2);
        int minute = padded ? (int) (pairs >>> 24 & 0xFF) : width > 0 && take(':') ? twoDigits() : -1;
        boolean withSeconds = padded || take(':');
        int seconds = padded ? (int) (pairs >>> 48 & 0xFF) : withSeconds ? twoDigits() : 0;
        at += padded ? 8 : 0;
        if (withSeconds && (take('.') || take(',')) && !takeFraction()) {
            return false;
        }
        skipSpaces();
        boolean afternoon = takeWord("PM");
        if (afternoon || takeWord("AM")) {
            hour = hour < 1 || hour > 12 ? 24 : hour % 12 + (afternoon ? 12 : 0);
            skipSpaces();
        }
        hasTime = true;
        secondOfDay = hour * 3600 + minute * 60 + seconds;
        return hour < 24 && (char) minute < 60 && (char) seconds < 60;
    }

    private boolean takeFraction() {
        long values = ByteSink.getLong(bytes, at) ^ Words.ONES * '0';
        int count = Math.min(end - at, Words.first(Words.nonDigits(values)));
        at += count;
        nanos = 10 * (int) Words.eightDigits(values & ~(-1L << (4 * count) << (4 * count)))
                + (count == 8 ? number(1) : 0);
        return count > 0;
    }

    private boolean takeOffset() {
        hasOffset = true;
        if (takeWord("Z") || takeWord("UTC") || takeWord("GMT")) {
            return true;
        }
        int sign = take('+') ? 1 : take('-') ? -1 : 0;
        int hours = twoDigits();
        int minutes = take(':') || at < end ? twoDigits() : 0;
        offset = sign * (hours * 3600 + minutes * 60);
        return sign != 0 && (char) hours <= 18 && (char) minutes < 60;
    }

    private int twoDigits() {
        int value = number(2);
        return width == 2 ? value : -1;
    }

    private int number(int most) {
        int value = 0;
        for (width = 0; width < most && at < end && (char) (bytes[at] - '0') <= 9; width++) {
            value = value * 10 + (bytes[at++] - '0');
        }
        return value;
    }

    private boolean take(int character) {
        boolean there = at < end && bytes[at] == character;
        at += there ? 1 : 0;
        return there;
    }

    private boolean takeWord(String word) {
        for (int i = 0; i < word.length(); i++) {
            if (at + i >= end || (bytes[at + i] & ~0x20) != word.charAt(i)) {
                return false;
            }
        }
        at += word.length();
        return true;
    }

    private void skipSpaces() {
        while (at < end && bytes[at] == ' ') {
            at++;
        }
    }

    /** Whether there is such a day. {@code dayFirst} counts only where it {@link #dependsOnOrder}. */
    boolean isDay(boolean dayFirst) {
        int month = dependsOnOrder && dayFirst ? second : first;
        int day = dependsOnOrder && dayFirst ? first : second;
        return month >= 1
                && month <= 12
                && day >= 1
                && (day <= 28 || day <= Month.of(month).length(Year.isLeap(year)));
    }

    boolean isAmbiguous() {
        return dependsOnOrder && first != second && isDay(true) && isDay(false);
    }

    /** Only if it {@link #isDay}. Years that start in March have their leap day last, so that months follow a straight line. */
    long epochDay(boolean dayFirst) {
        int month = dependsOnOrder && dayFirst ? second : first;
        int day = dependsOnOrder && dayFirst ? first : second;
        int early = (month - 3) >> 31;
        int years = year + 400 + early;
        return 365L * years
                + years / 4
                - years / 100
                + years / 400
                + (153 * (month - 3 + (12 & early)) + 2) / 5
                + day
                - 865_566;
    }

    /** Without an offset, as if it were in UTC. */
    long epochSecond(boolean dayFirst) {
        return epochDay(dayFirst) * 86_400 + secondOfDay - offset;
    }

    /** As {@link Fitting} takes it. */
    Temporal toObject(boolean dayFirst) {
        if (hasOffset) {
            return Instant.ofEpochSecond(epochSecond(dayFirst), nanos);
        }
        return hasTime
                ? LocalDateTime.ofEpochSecond(epochSecond(dayFirst), nanos, ZoneOffset.UTC)
                : LocalDate.ofEpochDay(epochDay(dayFirst));
    }
}
