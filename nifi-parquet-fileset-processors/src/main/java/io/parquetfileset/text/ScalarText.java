package io.parquetfileset.text;

import static java.util.Objects.requireNonNull;

import io.parquetfileset.rows.Boxing;
import io.parquetfileset.rows.Printer;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.FileSetException;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.temporal.Temporal;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** How scalars are shown: instants in {@code zone}, and timestamps in {@code timestampFormat} or else as ISO-8601. */
public record ScalarText(ZoneId zone, @Nullable DateTimeFormatter timestampFormat) {
    /** Fails for a pattern whose text would need escaping in JSON. */
    public static DateTimeFormatter timestampFormat(String pattern) {
        if (pattern.chars().anyMatch(each -> each == '"' || each == '\\' || each < ' ')) {
            throw new FileSetException("It may not hold a double quote, a backslash or a line break.");
        }
        return DateTimeFormatter.ofPattern(pattern, Locale.US);
    }

    boolean isFormatted(ColumnType type) {
        return timestampFormat != null && type instanceof ColumnType.TimestampType;
    }

    Printer of(ColumnType type) {
        if (!isFormatted(type)) {
            return Printer.of(type, zone);
        }
        DateTimeFormatter format = requireNonNull(timestampFormat);
        return (values, at, out) -> {
            Temporal moment = (Temporal) Boxing.value(type, values, at);
            try {
                out.put(format.format(moment instanceof Instant instant ? instant.atZone(zone) : moment));
            } catch (DateTimeException e) {
                throw new FileSetException(
                        "Timestamp Format cannot show [%s], which has no offset".formatted(moment), e);
            }
        };
    }
}
