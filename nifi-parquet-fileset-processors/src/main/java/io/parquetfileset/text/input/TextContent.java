package io.parquetfileset.text.input;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.parquetfileset.rows.ByteSink;
import io.parquetfileset.schema.FileSetException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PushbackInputStream;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import org.apache.commons.io.input.ReaderInputStream;
import org.jspecify.annotations.Nullable;

/** Turns a FlowFile's bytes into UTF-8 text, and tells what kind of text that is. */
final class TextContent {
    private static final int GZIP_MAGIC = 0x8B1F;
    private static final int BYTE_ORDER_MARK = 0xBFBBEF;
    private static final int HEAD = 1024;
    private static final Pattern MARKUP =
            Pattern.compile("(?i)\\s*<(!doctype|!--|\\?xml|[a-z][\\w:]*(\\s[^<>]*)?>\\s*(<|[^,;\t|\\s]))");
    private static final Pattern BINARY = Pattern.compile("%PDF|PK\3\4|Obj\1|[^\n\r\0]*\0");
    private static final Pattern WRAPPED_JSON = Pattern.compile("\\s*(```|//|/\\*|#).*\\R\\s*(\\[\\s*)?\\{");
    private static final Pattern JSON_OBJECTS = Pattern.compile("\\s*(\\{|$)");
    private static final Pattern JSON_ARRAY = Pattern.compile("\\s*\\[\\s*([\\[\\]{\"\\d-]|$)");

    private TextContent() {}

    /** Closing the result closes {@code content}. */
    static InputStream decoded(InputStream content, Charset charset) throws IOException {
        PushbackInputStream bytes = new PushbackInputStream(content, 3) {
            // GZIPInputStream looks for a further member only where this says that there may be one.
            @Override
            public int available() {
                return 1;
            }
        };
        InputStream unzipped = (start(bytes) & 0xFFFF) == GZIP_MAGIC ? new GZIPInputStream(bytes, 64 << 10) : bytes;
        if (charset.equals(UTF_8)) {
            return unzipped;
        }
        PushbackInputStream text = new PushbackInputStream(unzipped, 3);
        if (start(text) == BYTE_ORDER_MARK) {
            throw new FileSetException("The content begins with the byte order mark of UTF-8, but Character Set is %s."
                    .formatted(charset));
        }
        return ReaderInputStream.builder()
                .setReader(new InputStreamReader(text, charset.newDecoder()))
                .setCharset(UTF_8)
                .get();
    }

    /** The next three bytes, which are left to be read. */
    private static int start(PushbackInputStream bytes) throws IOException {
        byte[] start = bytes.readNBytes(3);
        bytes.unread(start);
        return ByteSink.getInt(Arrays.copyOf(start, 4), 0);
    }

    /** 3 where a byte order mark stands, else 0. */
    static int markLength(byte[] bytes, int at) {
        return (ByteSink.getInt(bytes, at) & 0xFFFFFF) == BYTE_ORDER_MARK ? 3 : 0;
    }

    /** Goes on from "Line 7". */
    static String undecodable(Charset charset) {
        return "has bytes that are not %s. Set Character Set to the file's own, such as windows-1252 or UTF-16."
                .formatted(charset);
    }

    /** Passes over a byte order mark. Null for CSV. */
    static @Nullable JsonLayout jsonLayout(Blocks blocks, TextOptions options) throws IOException {
        ByteSink start = blocks.peek(HEAD);
        blocks.skip(markLength(start.array(), 0));
        String head = new String(start.array(), 0, Math.min(HEAD, start.size()), ISO_8859_1);
        if (head.startsWith("\u00FF\u00FE") || head.startsWith("\u00FE\u00FF")) {
            throw new TextFault(0, undecodable(options.charset())).after(0);
        }
        if (BINARY.matcher(head).lookingAt()) {
            throw new FileSetException(
                    "The content is no text in %s. Check Character Set and Input Format; unpack an archive first, and give Avro or Excel a Record Reader."
                            .formatted(options.charset()));
        }
        if (MARKUP.matcher(head).lookingAt()) {
            throw new FileSetException(
                    "The content is no table, but HTML or XML, such as an error page: [%s]. For XML, set a Record Reader."
                            .formatted(head.strip()
                                    .lines()
                                    .findFirst()
                                    .map(line -> line.substring(0, Math.min(80, line.length())))
                                    .orElse("")));
        }
        if (options.format() != TextOptions.Format.CSV
                && WRAPPED_JSON.matcher(head).lookingAt()) {
            throw new FileSetException("Line 1 is a comment or a code fence, which JSON does not allow. Remove it.");
        }
        boolean array = JSON_ARRAY.matcher(head).lookingAt();
        boolean json = switch (options.format()) {
            case CSV -> false;
            case JSON -> true;
            case BY_FIRST_BYTES ->
                array || (!head.isBlank() && JSON_OBJECTS.matcher(head).lookingAt());
        };
        return !json ? null : array ? JsonLayout.ARRAY : JsonLayout.SEQUENCE;
    }
}
