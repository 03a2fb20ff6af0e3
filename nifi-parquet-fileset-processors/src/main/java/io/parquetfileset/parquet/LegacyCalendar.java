package io.parquetfileset.parquet;

import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Calendar;
import java.util.GregorianCalendar;
import java.util.Locale;
import java.util.Map;
import java.util.TimeZone;

/** Spark before 3.0, and since on request, stores old dates by the Julian calendar and {@code java.util}'s time zones. */
record LegacyCalendar(boolean dates, boolean int96, ZoneId zone) {
    private static final long FIRST_GREGORIAN_DAY = LocalDate.of(1582, 10, 15).toEpochDay();
    /** From here on, {@code java.util} and {@code java.time} agree on every zone. */
    private static final long AGREEING_SECOND =
            Instant.parse("1900-01-01T00:00:00Z").getEpochSecond();

    static final LegacyCalendar NONE = new LegacyCalendar(false, false, ZoneOffset.UTC);

    static LegacyCalendar of(Map<String, String> footer, ZoneId otherwise) {
        String version = footer.get("org.apache.spark.version");
        String zone = footer.get("org.apache.spark.timeZone");
        return new LegacyCalendar(
                footer.containsKey("org.apache.spark.legacyDateTime")
                        || (version != null && version.matches("[0-2]\\..*")),
                footer.containsKey("org.apache.spark.legacyINT96")
                        || (version != null && version.matches("([0-2]|3\\.0)\\..*")),
                zone == null ? otherwise : ZoneId.of(zone, ZoneId.SHORT_IDS));
    }

    long day(long stored) {
        return stored >= FIRST_GREGORIAN_DAY
                ? stored
                : reading(stored * 86_400, ZoneOffset.UTC).toLocalDate().toEpochDay();
    }

    long second(long stored) {
        return stored >= AGREEING_SECOND
                ? stored
                : reading(stored, zone).atZone(zone).toEpochSecond();
    }

    /** What the writer's clock and calendar showed. A Julian 29 February that Gregory lacks becomes 1 March. */
    private static LocalDateTime reading(long second, ZoneId zone) {
        Calendar hybrid = new GregorianCalendar(TimeZone.getTimeZone(zone), Locale.ROOT);
        hybrid.setTimeInMillis(second * 1000);
        int year = hybrid.get(Calendar.ERA) == GregorianCalendar.BC
                ? 1 - hybrid.get(Calendar.YEAR)
                : hybrid.get(Calendar.YEAR);
        return LocalDateTime.of(
                        year,
                        hybrid.get(Calendar.MONTH) + 1,
                        1,
                        hybrid.get(Calendar.HOUR_OF_DAY),
                        hybrid.get(Calendar.MINUTE),
                        hybrid.get(Calendar.SECOND))
                .plusDays(hybrid.get(Calendar.DAY_OF_MONTH) - 1L);
    }
}
