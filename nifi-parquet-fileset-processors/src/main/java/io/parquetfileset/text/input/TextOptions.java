package io.parquetfileset.text.input;

import io.parquetfileset.schema.Resolution;
import java.nio.charset.Charset;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a user has said about the text.
 *
 * @param separator null where the file's own is to be found
 * @param decimalMark null where the file's own is to be found
 * @param timestampUnit for new timestamp columns
 * @param zone for timestamps without an offset
 */
public record TextOptions(
        Format format,
        @Nullable Character separator,
        boolean header,
        Charset charset,
        List<String> nullTexts,
        @Nullable Character decimalMark,
        Resolution timestampUnit,
        ZoneId zone) {
    public static final String NO_NAMES =
            "Header is false, and the target has no columns yet. Name them, in order, in Column Types.";

    public enum Format {
        BY_FIRST_BYTES,
        CSV,
        JSON
    }
}
