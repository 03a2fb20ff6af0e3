package io.parquetfileset.pattern;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.parquetfileset.rows.Texts;
import io.parquetfileset.schema.ColumnType;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.time.LocalDate;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How a value is spelled in a path: as Hive spells it, with a few more escapes where that would lose the value. */
public final class PathText {
    public static final String NULL = "__HIVE_DEFAULT_PARTITION__";
    /** Spark cannot list a folder named {@code key=}, and Hive's null would merge two values. */
    public static final String EMPTY = "__FILESET_EMPTY__";

    private static final String SPECIAL = "\"#%'*/:=?\\{[]^";
    private static final HexFormat HEX = HexFormat.of().withUpperCase();

    private PathText() {}

    public static String escape(String text) {
        return escape(text, "");
    }

    static String escape(String text, String alsoEscaped) {
        StringBuilder escaped = new StringBuilder();
        text.codePoints().forEach(character -> {
            if (character < ' '
                    || character == 0x7F
                    || SPECIAL.indexOf(character) >= 0
                    || alsoEscaped.indexOf(character) >= 0) {
                escaped.append(percent(Character.toString(character)));
            } else {
                escaped.appendCodePoint(character);
            }
        });
        return escaped.toString();
    }

    /** A value, spelled so that no tool takes it for null or for empty text. */
    public static String encode(@Nullable String value, String alsoEscaped) {
        if (value == null || value.isEmpty()) {
            return value == null ? NULL : EMPTY;
        }
        String escaped = escape(value, alsoEscaped);
        return escaped.equals(NULL) || escaped.equals(EMPTY) || escaped.equalsIgnoreCase("null")
                ? escapeLast(escaped)
                : escaped;
    }

    /** The key of a {@code key=value} name; null for any other. */
    public static @Nullable String keyOf(String name) {
        return name.indexOf('=') > 0 ? unescape(name.substring(0, name.indexOf('='))) : null;
    }

    /** The name, with its first or last character escaped if readers would skip it or the store refuse it. */
    static String visible(String name, boolean finalDot) {
        String shown = name.startsWith(".") || (name.startsWith("_") && !name.contains("="))
                ? percent(name.substring(0, 1)) + name.substring(1)
                : name;
        return FileNames.hidden(shown) || (!finalDot && shown.endsWith(".")) ? escapeLast(shown) : shown;
    }

    private static String escapeLast(String text) {
        return text.substring(0, text.length() - 1) + percent(text.substring(text.length() - 1));
    }

    private static String percent(String text) {
        return HEX.withPrefix("%").formatHex(text.getBytes(UTF_8));
    }

    /** The end of the mark for null or empty text that starts at {@code at}, else {@code at}. A capture never splits one. */
    static int afterMarker(String name, int at) {
        int rest = name.startsWith("%5F_", at) ? at + 3 : name.startsWith("__", at) ? at + 1 : -1;
        for (String marker : List.of(NULL, EMPTY)) {
            if (name.regionMatches(rest, marker, 1, marker.length() - 1)) {
                return rest + marker.length() - 1;
            }
        }
        return at;
    }

    public static @Nullable String decode(String spelled) {
        String marker = spelled.startsWith("%5F_") ? "_" + spelled.substring(3) : spelled;
        return marker.equals(NULL) ? null : marker.equals(EMPTY) ? "" : unescape(spelled);
    }

    /** Decodes {@code %XX} as UTF-8. Where that is not what was meant, as in {@code 100%}, the text stays. */
    public static String unescape(String spelled) {
        if (spelled.indexOf('%') < 0) {
            return spelled;
        }
        byte[] bytes = spelled.getBytes(UTF_8);
        ByteBuffer decoded = ByteBuffer.allocate(bytes.length);
        int at = 0;
        while (at < bytes.length) {
            boolean escape = bytes[at] == '%'
                    && at + 2 < bytes.length
                    && HexFormat.isHexDigit(bytes[at + 1])
                    && HexFormat.isHexDigit(bytes[at + 2]);
            decoded.put(
                    escape
                            ? (byte)
                                    (HexFormat.fromHexDigit(bytes[at + 1]) << 4 | HexFormat.fromHexDigit(bytes[at + 2]))
                            : bytes[at]);
            at += escape ? 3 : 1;
        }
        try {
            return UTF_8.newDecoder().decode(decoded.flip()).toString();
        } catch (CharacterCodingException e) {
            return spelled;
        }
    }

    /** The type that this text can be read as and written back unchanged. */
    public static ColumnType infer(String text) {
        if (Texts.number(text) instanceof BigDecimal number
                && Long.toString(number.longValue()).equals(text)) {
            return ColumnType.INT64;
        }
        return text.length() == 10 && Texts.moment(text) instanceof LocalDate ? ColumnType.DATE : ColumnType.STRING;
    }
}
